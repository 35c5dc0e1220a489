"""A GHZ state made across two nodes, marked with Paulis, and undone to read the mark."""

from __future__ import annotations

from qverdict.network.protocols.parts.circuits import Gate, split_circuit, twisted_mirror

GATES, OUTPUT = twisted_mirror(
    [Gate("h", (0,)), Gate("cx", (0, 1)), Gate("cx", (1, 2)), Gate("cx", (2, 3))], "XXXZ"
)

APPLICATION = split_circuit("dqc_ghz4", "A GHZ circuit split over two nodes", GATES, OUTPUT)
