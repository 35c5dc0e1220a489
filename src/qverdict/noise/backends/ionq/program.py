"""A circuit as IonQ runs it: a list of gates, after which every qubit is read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from qverdict.circuit import Circuit, Op
from qverdict.noise.backends.protocol import Counts, UnsupportedCircuitError
from qverdict.simulate.finals import split_final_measurements
from qverdict.simulate.flatten import flatten
from qverdict.simulate.matrices import inverse, is_unitary

MAX_GATES = 150_000

_DYNAMIC = {
    "measure": "a mid-circuit measurement",
    "reset": "a reset",
    "store": "a classical assignment",
    "while": "a while loop",
}
_ELSEWHERE = "Its noise can be judged with --backend local."


class Program(NamedTuple):
    """Flat gates on qubits numbered without gaps, and the (qubit, bit) of each measurement."""

    width: int
    gates: tuple[Op, ...]
    readings: tuple[tuple[int, int], ...] = ()

    @property
    def outward(self) -> Program | None:
        """The first half, if this is an echo: some gates and then their inverse."""
        half = self.gates[: len(self.gates) // 2]
        echoes = half and self.gates == (*half, *inverse(half))
        return Program(self.width, half) if echoes else None

    def read(self, outcomes: Mapping[int, int]) -> Counts:
        """Turn counts of the qubits' values into counts of the bits' values."""
        counts: Counter[int] = Counter()
        for outcome, count in outcomes.items():
            counts[sum((outcome >> qubit & 1) << bit for qubit, bit in self.readings)] += count
        return dict(counts)


def program_of(circuit: Circuit, model: str, widest: int) -> Program:
    rest, finals = split_final_measurements(flatten(circuit))
    gates: list[Op] = []
    busy: set[int] = set()
    for op in rest:
        if is_unitary(op):
            gates += [op] if op.qubits else []
            busy.update(op.qubits)
        elif op.name != "reset" or op.condition is not None or busy.intersection(op.qubits):
            raise UnsupportedCircuitError(
                "the ionq backend does not run dynamic circuits, and this one has "
                + _DYNAMIC.get(op.name, "a conditional gate"),
                file=op.source and op.source.file,
                line=op.source and op.source.line,
                remedy=_ELSEWHERE,
            )
    if len(busy) > widest:
        raise UnsupportedCircuitError(
            f"IonQ simulates at most {widest} qubits with {model}, and this uses {len(busy)}",
            remedy=_ELSEWHERE,
        )
    if len(gates) > MAX_GATES:
        raise UnsupportedCircuitError(
            f"the ionq backend sends at most {MAX_GATES:,} gates in a circuit, not {len(gates):,}",
            remedy=_ELSEWHERE,
        )
    finals = [op for op in finals if op.bits[0] >= 0]
    wanted = busy.union(op.qubits[0] for op in finals)
    # Idle qubits read 0, so they are the ones to leave out for lack of room.
    place = {qubit: k for k, qubit in enumerate(sorted(busy if len(wanted) > widest else wanted))}
    return Program(
        len(place),
        tuple(
            Op(g.name, tuple([place[q] for q in g.qubits]), g.params, (), g.controls, g.power)
            for g in gates
        ),
        tuple((place[op.qubits[0]], op.bits[0]) for op in finals if op.qubits[0] in place),
    )
