"""Draper's adder (2000) across two nodes: a Fourier transform, phases that add, and its inverse."""

from __future__ import annotations

from collections.abc import Iterator
from math import pi

from qverdict.network.protocols.parts.circuits import Gate, inverse, split_circuit

WIDTH, FIRST, SECOND = 4, 7, 1


def _fourier() -> Iterator[Gate]:
    for q in reversed(range(WIDTH)):
        yield Gate("h", (q,))
        for lower in reversed(range(q)):
            half_phase = pi / 2 ** (q - lower + 1)
            yield Gate("rz", (q,), half_phase)
            yield Gate("cx", (q, lower))
            yield Gate("rz", (lower,), -half_phase)
            yield Gate("cx", (q, lower))
            yield Gate("rz", (lower,), half_phase)


GATES = [
    *(Gate("x", (q,)) for q in range(WIDTH) if FIRST >> q & 1),
    *_fourier(),
    *(Gate("rz", (q,), pi * SECOND / 2**q) for q in range(WIDTH)),
    *inverse(list(_fourier())),
]
OUTPUT = [(FIRST + SECOND) >> q & 1 for q in range(WIDTH)]

APPLICATION = split_circuit("dqc_qft4", "A Fourier adder split over two nodes", GATES, OUTPUT)
