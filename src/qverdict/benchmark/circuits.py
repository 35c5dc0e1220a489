"""The circuits that are mutated. None measures, so each is read as measuring every qubit."""

from __future__ import annotations

from qverdict import qasm
from qverdict.circuit import Circuit

_PROGRAMS = {
    "ghz4": (4, "h q[0]; cx q[0], q[1]; cx q[1], q[2]; cx q[2], q[3];"),
    # Its counts are uniform whether both qubits are measured in Z, in X or in Y.
    "bell": (2, "h q[0]; cx q[0], q[1]; h q[1]; s q[1];"),
    "w3": (
        3,
        """ry(1.9106332362490186) q[0]; cry(pi / 2) q[0], q[1];
        cx q[1], q[2]; cx q[0], q[1]; x q[0];""",
    ),
    "parity4": (
        4,
        """x q[3]; h q[0]; h q[1]; h q[2]; h q[3]; cx q[0], q[3]; cx q[2], q[3];
        h q[0]; h q[1]; h q[2]; h q[3];""",
    ),
    "qft3": (
        3,
        """x q[0]; x q[1]; h q[2]; cp(pi / 2) q[1], q[2]; cp(pi / 4) q[0], q[2];
        h q[1]; cp(pi / 2) q[0], q[1]; h q[0]; swap q[0], q[2];""",
    ),
    "grover3": (
        3,
        """h q[0]; h q[1]; ccx q[0], q[1], q[2]; z q[2]; ccx q[0], q[1], q[2];
        h q[0]; h q[1]; z q[0]; z q[1]; cz q[0], q[1]; h q[0]; h q[1];""",
    ),
    "adder4": (
        4,
        """h q[0]; x q[1]; h q[2]; ccx q[0], q[1], q[3]; cx q[0], q[1];
        ccx q[1], q[2], q[3]; cx q[1], q[2]; cx q[0], q[1];""",
    ),
    "ansatz4": (
        4,
        """ry(0.4) q[0]; ry(1.3) q[1]; ry(2.1) q[2]; ry(0.9) q[3];
        cx q[0], q[1]; cx q[2], q[3]; rz(0.7) q[1]; rx(1.7) q[2]; cx q[1], q[2];
        rx(0.5) q[0]; ry(1.1) q[1]; rz(2.3) q[2]; rz(1.9) q[3];""",
    ),
}


def goldens() -> dict[str, Circuit]:
    """Return each circuit, read from a text with one statement on each line."""
    circuits = {}
    for name, (width, gates) in _PROGRAMS.items():
        text = f'OPENQASM 3.0; include "stdgates.inc"; qubit[{width}] q; {gates}'
        lines = " ".join(text.split()).replace("; ", ";\n")
        circuits[name] = qasm.loads(lines, file=f"{name}.qasm")
    return circuits
