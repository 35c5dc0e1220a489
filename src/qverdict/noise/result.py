"""What the noise view found."""

from __future__ import annotations

import math
from dataclasses import dataclass

from qverdict.circuit.edit import Edit


@dataclass(frozen=True, kw_only=True)
class NoiseResult:
    """Each error is -ln of that circuit's fidelity with its own ideal, and is finite."""

    golden_error: float
    edited_error: float
    regression: bool
    exact: bool
    method: str
    blame: tuple[Edit, ...] = ()
    """For a regression, the edits that added noise, costliest first. Empty after a rewrite."""
    notes: tuple[str, ...] = ()

    @property
    def change(self) -> float:
        """The relative change in error: 0.25 is a quarter more; infinite if it rose from 0."""
        if self.golden_error == 0:
            return math.inf if self.edited_error else 0.0
        return self.edited_error / self.golden_error - 1


@dataclass(frozen=True)
class NaiveResult:
    """A plain test: are noisy counts within `threshold` of the golden's ideal distribution?"""

    passed: bool
    distance: float
    threshold: float
    shots: int
