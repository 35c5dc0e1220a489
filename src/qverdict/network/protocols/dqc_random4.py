"""One random circuit of six layers across two nodes, mirrored about a layer of Paulis."""

from __future__ import annotations

from collections.abc import Iterator

from qverdict.network.protocols.parts.circuits import Gate, split_circuit, twisted_mirror

# In each layer: for every qubit, None for H or an angle for RZ; then two CNOTs.
LAYERS: list[tuple[list[float | None], list[tuple[int, int]]]] = [
    ([4.7, 1.6, 1.8, None], [(2, 0), (3, 1)]),
    ([2.5, 0.7, None, 2.2], [(3, 0), (2, 1)]),
    ([None, 1.7, None, None], [(1, 0), (2, 3)]),
    ([None, 2.4, 5.9, 0.6], [(0, 1), (3, 2)]),
    ([4.7, None, 1.7, 3.0], [(1, 0), (3, 2)]),
    ([None, 1.7, None, None], [(1, 0), (2, 3)]),
]


def _gates() -> Iterator[Gate]:
    for angles, cnots in LAYERS:
        for q, angle in enumerate(angles):
            yield Gate("h", (q,)) if angle is None else Gate("rz", (q,), angle)
        for qubits in cnots:
            yield Gate("cx", qubits)


GATES, OUTPUT = twisted_mirror(list(_gates()), "ZZZX")

APPLICATION = split_circuit("dqc_random4", "A random circuit split over two nodes", GATES, OUTPUT)
