"""How long a chain of classical messages gets, when each is sent after the one before arrived."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush

_ROUNDING = 1e-14
"""The relative gap below which two times are taken as one, however each was summed."""


class Chains:
    """A logical clock for each node. Only the messages in flight are remembered."""

    def __init__(self) -> None:
        self.longest = 0
        self._heard: defaultdict[str, int] = defaultdict(int)
        self._coming: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        self._deepest_sent: dict[tuple[str, str], int] = {}

    def heard(self, node: str, t: float) -> int:
        """Return the length of the longest chain that has reached the node by this time."""
        depth, coming = self._heard[node], self._coming[node]
        while coming and coming[0][0] <= t:
            arrived = heappop(coming)[1]
            if arrived > depth:
                depth = self._heard[node] = arrived
        return depth

    def send(self, t: float, src: str, dst: str, delay: float | None) -> None:
        depth = self.heard(src, t) + 1
        # A channel keeps its order, so a message no deeper than an earlier one adds nothing.
        if depth <= self._deepest_sent.get((src, dst), 0):
            return
        self._deepest_sent[src, dst] = depth
        if depth > self.longest:
            self.longest = depth
        coming = self._coming[dst]
        if coming:
            self.heard(dst, t)  # or they would pile up at a node that only listens
        # With no delay on record, all that is known is that it arrives after it was sent.
        arrival = t + (t or 1e-9) * _ROUNDING if delay is None else (t + delay) * (1 - _ROUNDING)
        heappush(coming, (arrival, depth))
