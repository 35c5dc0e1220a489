"""A link: one supply of pairs, a stock of those made ahead, and one queue of requests."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from qverdict.network.api import Demand
from qverdict.network.engine.clock import Clock
from qverdict.network.engine.supply import Supply

Pair = tuple[float, float]
"""When it was made, and its fidelity then. It has no quantum state until it is handed over."""


@dataclass(slots=True, eq=False)
class Request:
    """What both ends have asked for."""

    id: int
    n: int
    demand: Demand
    asked: float
    """When the first end asked."""
    pairs: list[Pair]
    deliver: Callable[[Request], None]
    """Called once it has all its pairs."""


class Link:
    """Works on one pair at a time, for as long as a request waits or the stock has room."""

    def __init__(self, clock: Clock, supply: Supply, buffer: int) -> None:
        self._clock = clock
        self._supply = supply
        self._buffer = buffer
        self._queue: deque[Request] = deque()
        self._stock: deque[Pair] = deque()
        self._busy = False
        self._serve()

    def submit(self, request: Request) -> None:
        self._queue.append(request)
        self._serve()

    def _made(self, fidelity: float) -> None:
        self._busy = False
        self._stock.append((self._clock.now, fidelity))
        self._serve()

    def _serve(self) -> None:
        """Give the oldest pair to the oldest request, while there are both."""
        queue, stock = self._queue, self._stock
        while stock and queue:
            request = queue[0]
            request.pairs.append(stock.popleft())
            if len(request.pairs) == request.n:
                queue.popleft()
                request.deliver(request)
        if not self._busy and (queue or len(stock) < self._buffer):
            self._busy = True
            wait, fidelity = self._supply.next_pair()
            self._clock.at(self._clock.now + wait, self._made, fidelity)
