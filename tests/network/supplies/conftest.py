from pathlib import Path

import pytest


@pytest.fixture
def metronome(monkeypatch):
    """Install the third party's package, for this process and those that it starts."""
    folder = str(Path(__file__).parent / "metronome")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder)
