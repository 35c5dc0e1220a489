"""A run's events counted in slices of time, in memory that does not grow with the run."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from qverdict.network.trace.events import Header, ViolationKind
from qverdict.network.trace.sink import Sink, Terms

_MOST_SLICES = 1024
_MOST_LANES_OF_A_KIND = 8


class Lane(NamedTuple):
    kind: str
    """One of requests, pairs, qubits, violations and messages."""
    name: str


class Spread(NamedTuple):
    """Of the values in one slice."""

    n: int
    total: float
    low: float
    high: float

    def joined(self, other: Spread) -> Spread:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Spread(self.n + other.n, self.total + other.total, low, high)


class Timeline(Sink):
    """Slices double in width whenever the run outgrows them."""

    def __init__(self) -> None:
        self.origin = 0.0
        self.width = 2.0**-50
        self.lanes: dict[Lane, Counter[int]] = {}
        self.series: defaultdict[str, dict[int, Spread]] = defaultdict(dict)
        """The fidelity and the latency, by slice."""
        self._open: dict[int, tuple[str, int]] = {}
        self._lanes_of_kind: Counter[str] = Counter()

    def start(self, header: Header, /) -> None:
        self.origin = header.t

    def requested(self, t: float, req_id: int, src: str, dst: str, n: int, demand: Terms) -> None:
        link = " – ".join(sorted((src, dst)))
        self._open[req_id] = link, n
        self._count(t, "requests", link)

    def delivered(
        self,
        t: float,
        req_id: int,
        fidelity: float,
        latency: float,
        pair_age: float,
        route: tuple[str, ...] | None = None,
    ) -> None:
        link, owed = self._open.pop(req_id)
        if owed > 1:
            self._open[req_id] = link, owed - 1
        self._count(t, "pairs", link)
        self._note(t, "fidelity", fidelity)
        self._note(t, "latency", latency)

    def violated(self, t: float, req_id: int, violation: ViolationKind) -> None:
        self._count(t, "violations", violation)

    def message(self, t: float, src: str, dst: str, n_bytes: int, delay: float | None) -> None:
        self._count(t, "messages", f"{src} → {dst}")

    def qubit_sent(self, t: float, src: str, dst: str, fidelity: float, lost: bool = False) -> None:
        self._count(t, "qubits", f"{src} → {dst}")
        self._note(t, "fidelity", fidelity)

    def _count(self, t: float, kind: str, name: str) -> None:
        index, lane = self._slice(t), Lane(kind, name)
        if lane not in self.lanes:
            if self._lanes_of_kind[kind] == _MOST_LANES_OF_A_KIND:
                lane = Lane(kind, "(all others)")
            else:
                self._lanes_of_kind[kind] += 1
            self.lanes.setdefault(lane, Counter())
        self.lanes[lane][index] += 1

    def _note(self, t: float, name: str, value: float) -> None:
        index = self._slice(t)
        _join(self.series[name], index, Spread(1, value, value, value))

    def _slice(self, t: float) -> int:
        elapsed = t - self.origin
        if elapsed >= self.width * _MOST_SLICES:
            width = 2.0 ** math.frexp(elapsed / _MOST_SLICES)[1]
            self._widen(round(math.log2(width) - math.log2(self.width)))
            self.width = width
        return int(elapsed / self.width)

    def _widen(self, doublings: int) -> None:
        for lane, counts in self.lanes.items():
            merged: Counter[int] = Counter()
            for index, count in counts.items():
                merged[index >> doublings] += count
            self.lanes[lane] = merged
        for name, spreads in self.series.items():
            self.series[name] = {}
            for index, spread in spreads.items():
                _join(self.series[name], index >> doublings, spread)


def _join(spreads: dict[int, Spread], index: int, spread: Spread) -> None:
    spreads[index] = spreads[index].joined(spread) if index in spreads else spread
