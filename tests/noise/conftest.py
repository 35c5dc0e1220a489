import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def noise_view():
    """The trials of benchmarks/noise_view.py."""
    script = Path(__file__).parents[2] / "benchmarks" / "noise_view.py"
    return SimpleNamespace(**runpy.run_path(str(script)))
