"""Qiskit circuits in and out."""

from qverdict.interop.qiskit.reader import from_qiskit
from qverdict.interop.qiskit.writer import to_qiskit

__all__ = ["from_qiskit", "to_qiskit"]
