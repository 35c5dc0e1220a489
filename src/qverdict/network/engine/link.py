"""A link: one supply of pairs, a stock of those made ahead, and one queue of requests."""

from __future__ import annotations

from collections import deque

from qverdict.network.engine.clock import Clock
from qverdict.network.engine.queues import Pair, Queue, Request
from qverdict.network.policy import Policy
from qverdict.network.supplies.protocol import OutOfPairsError, Supply


class Link(Queue):
    """Works on one pair at a time, for as long as a request waits or the stock has room."""

    def __init__(
        self,
        clock: Clock,
        nodes: tuple[str, str],
        policy: Policy | None,
        supply: Supply,
        buffer: int,
    ) -> None:
        super().__init__(clock, nodes, policy)
        self._supply = supply
        self._buffer = buffer
        self._stock: deque[Pair] = deque()
        self._busy = False
        self._serve()

    def submit(self, request: Request) -> None:
        self.requests.append(request)
        self._serve()

    def _made(self, fidelity: float) -> None:
        self._busy = False
        self._stock.append((self._clock.now, fidelity))
        self._serve()

    def _serve(self) -> None:
        """Give the oldest pair to the first request, while there are both."""
        queue, stock, policy = self.requests, self._stock, self._policy
        while stock and queue:
            if policy is None:
                request = queue[0]
            else:
                request = self._first(policy)
                policy.served(request.whole or request, self, 1)
            request.pairs.append(stock.popleft())
            if len(request.pairs) == request.n:
                queue.remove(request)
                request.deliver(request)
        if not self._busy and (queue or len(stock) < self._buffer):
            try:
                wait, fidelity = self._supply.next_pair()
            except OutOfPairsError:
                if queue:
                    raise
                return  # it was only for the stock, and may never be asked for
            self._busy = True
            self._clock.at(self._clock.now + wait, self._made, fidelity)
