"""One request's way through the network: memory reserved, pairs purified, and swapped."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from qverdict.network.engine.clock import Clock
from qverdict.network.engine.link import Link
from qverdict.network.engine.queues import Pair, Request
from qverdict.network.engine.store import Store
from qverdict.network.engine.werner import chained, decayed, purified


class Equipment(NamedTuple):
    """What is the same for every request."""

    clock: Clock
    stores: Mapping[str, Store]
    """For the nodes whose memory is finite."""
    coherence: float | None
    purify: int
    draw: Callable[[], float]


class Route:
    """A path, with its links and their delays."""

    def __init__(
        self, nodes: tuple[str, ...], links: Sequence[Link], delays: Sequence[float]
    ) -> None:
        self.nodes = nodes
        self.links = links
        self.delays = delays
        *along, total = accumulate(delays)
        self.notice = [max(time, total - time) for time in along]
        """How long each repeater's result takes to reach the farther end."""


class Job:
    """Makes the request's pairs one after another, with all links at work on each at once."""

    def __init__(self, equipment: Equipment, route: Route, request: Request) -> None:
        self._equipment = equipment
        self._clock = equipment.clock
        self._route = route
        self._request = request
        self._ready: dict[int, tuple[float, Pair]] = {}
        """By hop: when its pair could first be swapped, and the pair."""
        self._known = 0.0
        """When both ends will have heard of every swap so far."""
        at_end, between = request.n + equipment.purify, 2 * (1 + equipment.purify)
        # Every job reserves in one order of nodes, so none can wait for another that waits for it.
        self._room = [
            (equipment.stores[node], at_end if node in (request.src, request.dst) else between)
            for node in sorted(route.nodes)
            if node in equipment.stores
        ]
        self._to_reserve = iter(self._room)

    def start(self, _: object = None) -> None:
        for store, places in self._to_reserve:
            if not store.take(self._request.part(places, self.start)):
                return
        self._next_pair()

    def _next_pair(self) -> None:
        for hop, (link, delay) in enumerate(
            zip(self._route.links, self._route.delays, strict=True)
        ):
            _Hop(self._equipment, self._request, link, delay, hop, self._hop_done).fetch()

    def _hop_done(self, hop: int, pair: Pair) -> None:
        self._ready[hop] = self._clock.now, pair
        if len(self._ready) < len(self._route.links):
            return
        self._request.pairs.append(self._swap())
        self._ready.clear()
        if len(self._request.pairs) < self._request.n:
            self._next_pair()
        else:
            self._clock.at(max(self._clock.now, self._known), self._finish)

    def _swap(self) -> Pair:
        """Each repeater swapped as soon as it had both pairs, which ended its qubits' decay."""
        hops = [self._ready[hop] for hop in range(len(self._ready))]
        pairs = [pair for _, pair in hops]
        if len(pairs) == 1:
            return pairs[0]
        held = 0.0
        for (left, right), notice in zip(pairwise(hops), self._route.notice, strict=True):
            (left_ready, (left_made, _)), (right_ready, (right_made, _)) = left, right
            swapped = max(left_ready, right_ready)
            held += (swapped - left_made) + (swapped - right_made)
            self._known = max(self._known, swapped + notice)
        fidelity = decayed(chained(f for _, f in pairs), held, self._equipment.coherence)
        # The two halves that remain decay as a pair of their mean age does.
        return (pairs[0][0] + pairs[-1][0]) / 2, fidelity

    def _finish(self, _: None) -> None:
        if len(self._route.links) > 1:
            self._request.route = self._route.nodes
        self._request.deliver(self._request)
        for store, places in self._room:
            store.release(places)


class _Hop:
    """Gets one pair from one link. Two pairs of a level are purified into one of the next."""

    def __init__(
        self,
        equipment: Equipment,
        request: Request,
        link: Link,
        delay: float,
        index: int,
        done: Callable[[int, Pair], None],
    ) -> None:
        self._equipment = equipment
        self._request = request
        self._link = link
        self._delay = delay
        self._index = index
        self._done = done
        self._held: dict[int, Pair] = {}

    def fetch(self, _: None = None) -> None:
        self._link.submit(self._request.part(1, self._fetched))

    def _fetched(self, part: Request) -> None:
        # An event of its own: a link with a full stock would otherwise recurse once for each pair.
        clock = self._equipment.clock
        clock.at(clock.now, self._keep, (0, part.pairs[0]))

    def _keep(self, arrival: tuple[int, Pair]) -> None:
        (level, pair), equipment = arrival, self._equipment
        if level == equipment.purify:
            self._done(self._index, pair)
        elif level not in self._held:
            self._held[level] = pair
            self.fetch()
        else:
            clock, both = equipment.clock, (self._held.pop(level), pair)
            f, g = (decayed(f, 2 * (clock.now - made), equipment.coherence) for made, f in both)
            chance, fidelity = purified(f, g)
            compared = clock.now + self._delay
            if equipment.draw() < chance:
                clock.at(compared, self._keep, (level + 1, (clock.now, fidelity)))
            else:
                clock.at(compared, self.fetch)
