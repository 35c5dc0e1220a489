"""The public test files, which live beside the checkout and not in it."""

from pathlib import Path

import pytest

CIRCUITS = Path(__file__).resolve().parents[2] / "shared" / "circuits"

needs_shared = pytest.mark.skipif(
    not CIRCUITS.is_dir(), reason="the public circuits in ../shared are absent"
)
