"""How many shots are taken, and what a snapshot keeps of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

METHODS = ("echo", "probes")
MOST_BLAME_RUNS = 8
"""Edits that are run alone for one regression. The rest are estimated."""

Tallies = tuple[tuple[int, ...], ...]
"""For each circuit of an experiment, the shots that fell in each group of outcomes."""


@dataclass(frozen=True, kw_only=True)
class Sampling:
    shots: int = 4096
    """For each circuit and seed."""
    seeds: int = 5
    seed: int = 0
    method: str = "echo"
    false_alarm_rate: float = 1e-3
    """For the whole run."""
    comparisons: int = 1
    """How many circuits share that rate."""
    rerun_golden: bool | None = None
    """By default it is run beside each edit; True runs it for an unchanged circuit too."""

    @property
    def tail(self) -> float:
        """The chance allowed for one bound to be wrong. A false alarm needs one of two to be."""
        return self.false_alarm_rate / self.comparisons / 2


class Baseline(NamedTuple):
    """The golden's shots when it was recorded."""

    experiment: str
    """A digest of the circuits that were run. Tallies of different circuits are never compared."""
    tallies: Tallies


class Calibration(NamedTuple):
    """The depolarizing probabilities that would explain what an `x` and a `cx` were seen to do."""

    p1: float
    p2: float
