"""Pairs from SeQUeNCe: two memories, and its single-heralded protocol at a station midway."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf, log10
from typing import Any

import gmpy2
from sequence.components.memory import Memory
from sequence.components.optical_channel import ClassicalChannel, QuantumChannel
from sequence.constants import BELL_DIAGONAL_STATE_FORMALISM, SINGLE_HERALDED, SPEED_OF_LIGHT
from sequence.entanglement_management.generation import (
    EntanglementGenerationA,
    EntanglementGenerationB,
)
from sequence.kernel.quantum_manager import QuantumManager
from sequence.kernel.timeline import Timeline
from sequence.topology.node import BSMNode, Node
from sequence.utils import log, metrics

from qverdict.network.supplies.protocol import SuppliedLink
from qverdict.network.supplies.simulated import borrowed, check_loss, source_fidelity

_PICOSECONDS = 10**12
_STATION = "station"
# An attempt takes six trips over half the link (two each to ask and agree, one for the photons
# and one for the herald), and linear optics lets one attempt in two succeed.
_TRIPS_PER_PAIR = 12
# Any shorter, and the detectors (40 ns) would still be dead from the attempt before.
_SHORTEST_TRIP = 10_000


class SequenceSupply:
    def __init__(self, link: SuppliedLink) -> None:
        settings, random, coherence = link.settings, link.random, link.coherence
        check_loss("sequence", settings)
        self._link = link
        trip = max(round(settings.latency * _PICOSECONDS / _TRIPS_PER_PAIR), _SHORTEST_TRIP)
        arm = trip * SPEED_OF_LIGHT
        # Each arm takes half of the loss, in decibels.
        attenuation = -5 * log10(1 - settings.loss) / arm
        with _configured():
            timeline = self._timeline = Timeline(stop_time=inf)
            detectors = [{"efficiency": 1}] * 2
            parts = {
                "encoding_type": SINGLE_HERALDED,
                "SingleHeraldedBSM": {"detectors": detectors},
            }
            station = BSMNode(_STATION, timeline, ["a", "b"], random.getrandbits(128), parts)
            a, b = (_End(name, timeline, random.getrandbits(128), coherence) for name in "ab")
            self._ends = ((a, b), (b, a))
            for end, other in self._ends:
                name = end.name
                fibre = QuantumChannel(f"{name}.fibre", timeline, attenuation, arm)
                fibre.set_ends(end, _STATION)
                ClassicalChannel(f"{name}.herald", timeline, arm).set_ends(station, name)
                ClassicalChannel(f"{name}.return", timeline, arm).set_ends(end, _STATION)
                ClassicalChannel(f"{name}.talk", timeline, 2 * arm).set_ends(end, other.name)
            timeline.init()

    def next_pair(self) -> tuple[float, float]:
        fidelity = source_fidelity(self._link)
        start = self._timeline.now()
        with _configured():
            while not self._attempt(fidelity):
                pass
        end = self._ends[0][0]
        return (end.heralded - start) / _PICOSECONDS, end.memory.get_bds_fidelity()

    def _attempt(self, fidelity: float) -> bool:
        for end, other in self._ends:
            end.prepare(other, fidelity)
        for end, _ in self._ends:
            end.protocols[0].start()
        self._timeline.run()
        return all(end.entangled for end, _ in self._ends)


class _End(Node):  # type: ignore[misc]
    """A node with one memory, which it manages itself, so that nothing needs reserving."""

    def __init__(self, name: str, timeline: Timeline, seed: int, coherence: float | None) -> None:
        super().__init__(name, timeline, seed)
        self.resource_manager = self
        self.entangled = False
        self.heralded = 0
        self.memory = Memory(
            f"{name}.memory",
            timeline,
            fidelity=1,
            frequency=0,
            efficiency=1,
            # Its time constant is that of Pauli errors, which depolarise 4/3 as fast.
            coherence_time=-1 if coherence is None else 4 * coherence / 3,
            wavelength=500,
            decoherence_errors=None if coherence is None else [1 / 3] * 3,
            cutoff_flag=False,
        )
        self.add_component(self.memory)
        self.memory.add_receiver(self)

    def prepare(self, other: _End, fidelity: float) -> None:
        protocol = EntanglementGenerationA.create(self, "pair", _STATION, other.name, self.memory)
        # Its constructor refuses a fidelity below 1/2, but pure noise is a control that we need.
        protocol.raw_fidelity = fidelity
        protocol.set_others("pair", other.name, [other.memory.name])
        self.protocols = [protocol]
        self.entangled = False

    def get(self, photon: Any, **route: str) -> None:
        """Called by the memory with each photon that it emits."""
        self.send_qubit(route["dst"], photon)

    def update(self, protocol: Any, memory: Memory, state: str) -> None:
        """Called by the protocol when an attempt ends."""
        self.entangled = state == "ENTANGLED"
        # The timeline runs on: after a success the protocol sends one more message, for nobody.
        self.heralded = self.timeline.now()
        self.protocols = []


@contextmanager
def _configured() -> Iterator[None]:
    with (
        borrowed(
            (QuantumManager, "_global_formalism", BELL_DIAGONAL_STATE_FORMALISM),
            (EntanglementGenerationA, "_global_type", SINGLE_HERALDED),
            (EntanglementGenerationB, "_global_type", SINGLE_HERALDED),
            (metrics, "time_provider", None),
            (metrics, "_enabled", False),
            (log.logger, "disabled", True),
        ),
        # SeQUeNCe raises the precision of its clock only for the greenlet that imports it.
        gmpy2.context(precision=128),
    ):
        yield
