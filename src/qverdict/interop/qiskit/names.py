"""Names that are the same on every run, although Qiskit numbers what a user leaves unnamed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from qverdict.circuit import Register

SCRATCH = "qverdict_scratch"
"""The classical register that holds scratch bits in a Qiskit circuit."""


def stable_name(name: str) -> str:
    return re.sub(r"circuit(-\d+)+", "circuit", name)


def write_gate_name(label: str) -> str:
    """Return a name that Qiskit's transpiler and Aer will not mistake for a gate of their own."""
    return f"{label}_"


def read_gate_name(operation: Any) -> str:
    label = getattr(operation, "label", None)
    ours = label and operation.name == write_gate_name(label)
    unnamed = label and stable_name(operation.name) == "circuit"
    return stable_name(str(label if ours or unnamed else operation.name))


def read_registers(
    registers: Sequence[Any], bits: Sequence[Any], kind: str
) -> tuple[Register, ...]:
    """Name the qubits (`kind` "q") or bits ("c"); as one register if they overlap or have gaps."""
    if [bit for register in registers for bit in register] != list(bits):
        return (Register(kind, len(bits)),)
    numbered = re.compile(r"[qa]\d+" if kind == "q" else r"c\d+")
    return tuple(
        Register(f"{kind}reg{k}" if numbered.fullmatch(register.name) else register.name, size)
        for k, register in enumerate(registers)
        if (size := len(register))
    )
