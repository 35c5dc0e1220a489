"""Cirq circuits in."""

from qverdict.interop.cirq.reader import from_cirq

__all__ = ["from_cirq"]
