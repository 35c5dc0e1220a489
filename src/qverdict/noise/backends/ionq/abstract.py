"""Spell gates in IonQ's abstract gate set, each by itself."""

from __future__ import annotations

from cmath import phase
from collections.abc import Iterator, Sequence
from math import atan2

from qverdict.circuit import Op
from qverdict.noise.lowering import lower
from qverdict.simulate.matrices import matrix

_OWN_INVERSES = ("x", "y", "z", "h", "cx", "cy", "cz", "ch", "swap", "ccx")
_ROTATIONS = ("rx", "ry", "rz", "crx", "cry", "crz", "rxx", "ryy", "rzz")
_INVERSES = {
    **{name: name for name in (*_OWN_INVERSES, *_ROTATIONS)},
    **{name: f"{name}dg" for name in ("s", "t", "sx")},
    **{f"{name}dg": name for name in ("s", "t", "sx")},
}
"""The gates that are sent as they are. Not `p` or `cp`: qiskit-ionq sends `z` with an angle."""
_ROUNDING = 1e-12


def to_abstract(gates: Sequence[Op]) -> Iterator[Op]:
    """Yield standard gates, without modifiers, that equal these flat ones up to global phase."""
    for gate in gates:
        name, qubits = gate.name, gate.qubits
        if name in _INVERSES and not gate.controls:
            angles = tuple([gate.power * angle for angle in gate.params])
            yield Op(name if gate.power == 1 else _INVERSES[name], qubits, angles)
        elif name in ("cp", "cu1") and not gate.controls:
            angle = gate.power * gate.params[0]
            yield from (Op("rz", qubits[:1], (angle / 2,)), Op("crz", qubits, (angle,)))
        elif len(qubits) == 1:
            yield from _euler_rotations(gate)
        else:
            yield from to_abstract(lower([gate]))


def _euler_rotations(gate: Op) -> Iterator[Op]:
    (a, b), (c, d) = matrix(gate).tolist()
    scale = (a * d - b * c) ** 0.5
    mean, half_gap = phase(d / scale), phase(c / scale)
    tilt = 2 * atan2(abs(c), abs(a))
    turns = [("rz", mean - half_gap), ("ry", tilt), ("rz", mean + half_gap)]
    for name, angle in turns if tilt > _ROUNDING else [("rz", 2 * mean)]:
        if abs(angle) > _ROUNDING:
            yield Op(name, gate.qubits, (angle,))
