"""What all applications in a run share: the clock, the links and the numbering of requests."""

from __future__ import annotations

from itertools import count
from random import Random

from qverdict.network.engine.clock import Clock
from qverdict.network.engine.link import Link
from qverdict.network.engine.supply import ReferenceSupply
from qverdict.network.topology import Topology


class Network:
    def __init__(
        self, topology: Topology, *, seed: int, coherence: float | None, pair_age: float | None
    ) -> None:
        self.topology = topology
        self.seed = seed
        self.coherence = coherence
        self.pair_age = pair_age
        self.clock = Clock()
        self.request_ids = count()
        self._links = {
            ends: Link(
                self.clock, ReferenceSupply(settings, self.random("link", *ends)), settings.buffer
            )
            for ends, settings in topology.links.items()
        }

    def random(self, *purpose: str) -> Random:
        """Return a stream of its own for each purpose, so that no draw moves another's."""
        return Random(ascii((self.seed, *purpose)))

    def link(self, a: str, b: str) -> Link:
        self.topology.settings(a, b)
        return self._links[min(a, b), max(a, b)]
