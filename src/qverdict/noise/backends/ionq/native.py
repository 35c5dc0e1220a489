"""Translate gates into IonQ's native ones, each by itself, so that none cancels another.

Rotations about Z take no pulse: they turn the frame that later pulses on that qubit are phased in.
"""

from __future__ import annotations

from cmath import phase
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import atan2, pi, sqrt, tau
from typing import Literal, NamedTuple

import numpy as np

from qverdict.circuit import Op
from qverdict.noise.lowering import lower, shape
from qverdict.simulate.matrices import PAULIS, Array, matrix

Entangler = Literal["ms", "zz"]

_ROUNDING = 1e-10
_ONE, _X = PAULIS["I"], PAULIS["X"]
_H = (_X + PAULIS["Z"]) / sqrt(2)
_AXES_TO_Z = (_ONE, _H, _H @ np.diag([1, -1j]))


class Pulse(NamedTuple):
    """A native gate. Its `params` are in turns, in the order that qiskit-ionq takes them."""

    name: str
    qubits: tuple[int, ...]
    params: tuple[float, ...]


class _Step(NamedTuple):
    """A native gate of phase 0, or a free `z`. The angle is in radians."""

    name: str
    qubits: tuple[int, ...]
    angle: float = 0.0


def to_native(gates: Sequence[Op], entangler: Entangler) -> tuple[list[Pulse], dict[int, float]]:
    """Return the pulses for some flat gates, and the `rz` angle that each qubit is still owed.

    A measurement cannot see what is owed.
    """
    pulses = []
    frames: dict[int, float] = defaultdict(float)
    for gate in gates:
        for name, places, angle in _steps(shape(gate), entangler):
            qubits = tuple([gate.qubits[k] for k in places])
            if name == "z":
                frames[qubits[0]] = (frames[qubits[0]] + angle) % tau
                continue
            phases = () if name == "zz" else tuple([0.0 - frames[q] / tau for q in qubits])
            pulses.append(Pulse(name, qubits, (*phases, angle / tau) if places[1:] else phases))
    return pulses, dict(frames)


@lru_cache(maxsize=1024)
def _steps(gate: Op, entangler: Entangler) -> tuple[_Step, ...]:
    if len(gate.qubits) == 1:
        return tuple(_one_qubit(matrix(gate), 0))
    if len(gate.qubits) == 2 and (steps := _one_entangler(matrix(gate), entangler)):
        return steps
    return tuple(
        step._replace(qubits=tuple([part.qubits[k] for k in step.qubits]))
        for part in lower([gate])
        for step in _steps(shape(part), entangler)
    )


def _one_qubit(unitary: Array, qubit: int) -> Iterator[_Step]:
    (a, b), (c, d) = unitary.tolist()
    on = (qubit,)
    if abs(c) < _ROUNDING:
        yield _Step("z", on, phase(d / a))
    elif abs(a) < _ROUNDING:
        yield from (_Step("gpi", on), _Step("z", on, phase(c / b)))
    elif abs(abs(a) - abs(c)) < _ROUNDING:
        yield _Step("z", on, phase(-b / a) - pi / 2)
        yield from (_Step("gpi2", on), _Step("z", on, phase(c / a) + pi / 2))
    else:
        yield _Step("z", on, phase(-b / a))
        yield from (_Step("gpi2", on), _Step("z", on, 2 * atan2(abs(c), abs(a)) + pi))
        yield from (_Step("gpi2", on), _Step("z", on, phase(c / a) + pi))


def _one_entangler(unitary: Array, entangler: Entangler) -> tuple[_Step, ...]:
    """Translate a gate that is diagonal along some Pauli axis of each qubit; otherwise ()."""
    for bases in product(_AXES_TO_Z, repeat=2):
        change = np.kron(bases[1], bases[0])
        turned = change @ unitary @ change.conj().T
        entries = np.diag(turned)
        if np.abs(turned - np.diag(entries)).max() < _ROUNDING:
            break
    else:
        return ()
    angle = phase(entries[1] * entries[2] / (entries[0] * entries[3])) / 2
    if angle < _ROUNDING - pi / 2:
        angle = pi / 2
    local = entries * np.exp(0.5j * angle * np.array([1, -1, -1, 1]))
    # IonQ takes angles from 0 to a quarter turn. Flipping one qubit changes the sign.
    flips = (_X if angle < -_ROUNDING else _ONE, _ONE)
    axis = _H if entangler == "ms" else _ONE
    before: list[_Step] = []
    after: list[_Step] = []
    for qubit, (basis, flip) in enumerate(zip(bases, flips, strict=True)):
        own = np.diag([local[0], local[1 << qubit]])
        before += _one_qubit(axis @ flip @ basis, qubit)
        after += _one_qubit(basis.conj().T @ own @ flip @ axis, qubit)
    return (*before, _Step(entangler, (0, 1), abs(angle)), *after)
