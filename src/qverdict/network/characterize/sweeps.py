"""The three sweeps. Each varies one thing, on a link that is otherwise perfect."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from qverdict.network.characterize.curves import (
    Crossing,
    Curve,
    Point,
    half_of_first,
    midway,
    midway_from_first,
)
from qverdict.network.characterize.signature import TraceSignature, trace_signature
from qverdict.network.runner import run
from qverdict.network.trace import read_trace

_FIDELITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
_AGES = (0.0, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
"""In coherence times."""
_RATES = (0.01, 0.1, 1.0, 10.0, 100.0)
"""In pairs for each coherence time."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """What every run of a characterization shares."""

    seeds: range
    coherence: float
    rounds: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def utilities(self, app: str, **link: Any) -> list[float]:
        size: dict[str, Any] = {"rounds": self.rounds, "parameters": self.parameters}
        return [run(app, seed=seed, **size, **link).app_utility for seed in self.seeds]


class Sweep(NamedTuple):
    points: tuple[Point, ...]
    crossings: Mapping[str, Crossing | None]


def default_signature(app: str, study: Study) -> TraceSignature:
    with TemporaryDirectory() as folder:
        trace = Path(folder, "trace.jsonl")
        run(app, seed=study.seeds[0], rounds=study.rounds, parameters=study.parameters, out=trace)
        return trace_signature(read_trace(trace))


def fidelity_sweep(app: str, study: Study) -> Sweep:
    curve = Curve(
        lambda fidelity: study.utilities(app, fidelity=fidelity),
        _FIDELITIES,
        rising=True,
        resolved=lambda low, high: high - low <= 0.01,
    )
    crossings = {"fidelity_threshold": curve.crossing(midway)}
    return Sweep(curve.points(), crossings)


def rate_sweep(app: str, study: Study) -> Sweep:
    """A slow link costs what waits in memory meanwhile, and whatever misses a deadline."""
    coherence = study.coherence
    curve = Curve(
        lambda rate: study.utilities(app, fidelity=1.0, latency=1 / rate, coherence=coherence),
        [rate / coherence for rate in _RATES],
        rising=True,
        resolved=lambda low, high: high <= 2 * low,
        logarithmic=True,
    )
    crossings = {"rate_threshold": curve.crossing(midway)}
    return Sweep(curve.points(), crossings)


def staleness_sweep(app: str, study: Study) -> Sweep:
    coherence = study.coherence
    # So fast a link that nothing decays after delivery: that loss belongs to the rate sweep.
    link = {"fidelity": 1.0, "latency": coherence * 1e-6, "coherence": coherence}
    curve = Curve(
        lambda age: study.utilities(app, pair_age=age, **link),
        [age * coherence for age in _AGES],
        rising=False,
        resolved=lambda low, high: high - low <= max(0.01 * coherence, 0.05 * high),
    )
    crossings = {
        "staleness_halflife": curve.crossing(half_of_first),
        "staleness_halflife_range": curve.crossing(midway_from_first),
    }
    return Sweep(curve.points(), crossings)
