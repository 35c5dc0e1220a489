"""OpenQASM 2 and 3 in, with a source position on every operation; OpenQASM 3 out."""

from qverdict.qasm.reader import load, loads
from qverdict.qasm.writer import dumps

__all__ = ["dumps", "load", "loads"]
