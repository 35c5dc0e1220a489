"""A Qiskit circuit as Python that builds it again, with nothing but Qiskit."""

from __future__ import annotations

import base64
import io
import textwrap
from typing import Any

from qiskit import QuantumCircuit, qpy


def python_text(circuit: Any) -> str:
    """Return statements that set `circuit`: a call for each gate, or else its QPY."""
    calls = [_call(circuit, instruction) for instruction in circuit.data]
    if None in calls or circuit.parameters or circuit.num_vars:
        return _packed(circuit)
    sizes = [circuit.num_qubits, *([circuit.num_clbits] if circuit.num_clbits else [])]
    phase = f", global_phase={float(circuit.global_phase)!r}" if circuit.global_phase else ""
    head = f"circuit = QuantumCircuit({', '.join(map(str, sizes))}{phase})"
    return "\n".join(["from qiskit import QuantumCircuit", "", head, *filter(None, calls), ""])


def _call(circuit: Any, instruction: Any) -> str | None:
    name = instruction.name
    plain = instruction.is_standard_gate() or name in ("measure", "reset", "barrier")
    if not plain or not hasattr(QuantumCircuit, name) or name in ("mcx", "global_phase"):
        return None
    if instruction.is_parameterized():
        return None
    wires = [circuit.find_bit(wire).index for wire in (*instruction.qubits, *instruction.clbits)]
    return f"circuit.{name}({', '.join(map(repr, [*map(float, instruction.params), *wires]))})"


def _packed(circuit: Any) -> str:
    stream = io.BytesIO()
    qpy.dump(circuit, stream)
    rows = textwrap.wrap(base64.b64encode(stream.getvalue()).decode(), 88)
    data = "".join(f'    "{row}"\n' for row in rows)
    return (
        "import base64\nimport io\n\nfrom qiskit import qpy\n\n"
        f"packed = (\n{data})\n(circuit,) = qpy.load(io.BytesIO(base64.b64decode(packed)))\n"
    )
