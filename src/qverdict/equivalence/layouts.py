"""Whether a circuit's layout applies in a comparison."""

from __future__ import annotations

from dataclasses import replace

from qverdict.circuit import Circuit, Layout


def layout_against(circuit: Circuit, other: Circuit) -> Layout | None:
    """Return None if the other is on the device's qubits too, and has only lost its layout."""
    layout = circuit.layout
    if not layout or other.layout:
        return layout
    physical = any(register.name == "$" for register in other.qubit_registers)
    if len(layout.initial) < other.num_qubits and (
        physical or other.num_qubits == circuit.num_qubits
    ):
        return None
    return None if physical and replace(circuit, layout=None).same_operations(other) else layout
