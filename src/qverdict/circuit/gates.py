"""The standard gates, with Qiskit's names, phases and bit order."""

from __future__ import annotations

from cmath import exp
from collections.abc import Callable, Sequence
from math import cos, pi, sin, sqrt
from typing import NamedTuple

Rows = Sequence[Sequence[complex]]


class Gate(NamedTuple):
    """`target(*params)` acts on the last qubits when the first `num_controls` are all 1."""

    num_qubits: int
    num_params: int
    target: Callable[..., Rows]
    num_controls: int = 0


def _u(theta: float, phi: float, lam: float, gamma: float = 0.0) -> Rows:
    c, s = exp(1j * gamma) * cos(theta / 2), exp(1j * gamma) * sin(theta / 2)
    return [[c, -exp(1j * lam) * s], [exp(1j * phi) * s, exp(1j * phi) * exp(1j * lam) * c]]


def _phase(lam: float) -> Rows:
    return [[1, 0], [0, exp(1j * lam)]]


def _kron(high: Rows, low: Rows) -> Rows:
    return [[a * b for a in upper for b in lower] for upper in high for lower in low]


def _rotation(pauli: Rows) -> Callable[[float], Rows]:
    def matrix(theta: float) -> Rows:
        c, s = cos(theta / 2), -1j * sin(theta / 2)
        return [[c * (i == j) + s * p for j, p in enumerate(row)] for i, row in enumerate(pauli)]

    return matrix


def _r(theta: float, phi: float) -> Rows:
    return _rotation([[0, exp(-1j * phi)], [exp(1j * phi), 0]])(theta)


def _embedded(size: int, *blocks: tuple[tuple[int, int], Rows]) -> Rows:
    """Return the identity, except for each 2x2 block on its pair of basis states."""
    rows = [[complex(i == j) for j in range(size)] for i in range(size)]
    for states, block in blocks:
        for i, row in zip(states, block, strict=True):
            for j, entry in zip(states, row, strict=True):
                rows[i][j] = entry
    return rows


def _fixed(rows: Rows) -> Gate:
    return Gate(len(rows).bit_length() - 1, 0, lambda: rows)


_H = sqrt(0.5)
_X: Rows = [[0, 1], [1, 0]]
_Y: Rows = [[0, -1j], [1j, 0]]
_Z: Rows = [[1, 0], [0, -1]]

GATES: dict[str, Gate] = {
    "gphase": Gate(0, 1, lambda gamma: [[exp(1j * gamma)]]),
    "id": _fixed([[1, 0], [0, 1]]),
    "x": _fixed(_X),
    "y": _fixed(_Y),
    "z": _fixed(_Z),
    "h": _fixed([[_H, _H], [_H, -_H]]),
    "s": _fixed([[1, 0], [0, 1j]]),
    "sdg": _fixed([[1, 0], [0, -1j]]),
    "t": _fixed(_phase(pi / 4)),
    "tdg": _fixed(_phase(-pi / 4)),
    "sx": _fixed([[0.5 + 0.5j, 0.5 - 0.5j], [0.5 - 0.5j, 0.5 + 0.5j]]),
    "sxdg": _fixed([[0.5 - 0.5j, 0.5 + 0.5j], [0.5 + 0.5j, 0.5 - 0.5j]]),
    "rx": Gate(1, 1, _rotation(_X)),
    "ry": Gate(1, 1, _rotation(_Y)),
    "rz": Gate(1, 1, _rotation(_Z)),
    "r": Gate(1, 2, _r),
    "p": Gate(1, 1, _phase),
    "u": Gate(1, 3, _u),
    "u1": Gate(1, 1, _phase),
    "u2": Gate(1, 2, lambda phi, lam: _u(pi / 2, phi, lam)),
    "u3": Gate(1, 3, _u),
    "swap": _fixed(_embedded(4, ((1, 2), _X))),
    "iswap": _fixed(_embedded(4, ((1, 2), [[0, 1j], [1j, 0]]))),
    "dcx": _fixed([[1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]]),
    "ecr": _fixed(
        [
            [0, _H, 0, 1j * _H],
            [_H, 0, -1j * _H, 0],
            [0, 1j * _H, 0, _H],
            [-1j * _H, 0, _H, 0],
        ]
    ),
    "rxx": Gate(2, 1, _rotation(_kron(_X, _X))),
    "ryy": Gate(2, 1, _rotation(_kron(_Y, _Y))),
    "rzz": Gate(2, 1, _rotation(_kron(_Z, _Z))),
    "rzx": Gate(2, 1, _rotation(_kron(_X, _Z))),
    "xx_plus_yy": Gate(2, 2, lambda theta, beta: _embedded(4, ((1, 2), _r(theta, beta)))),
    "xx_minus_yy": Gate(2, 2, lambda theta, beta: _embedded(4, ((0, 3), _r(theta, beta)))),
    "cu": Gate(2, 4, _u, 1),
    "rccx": _fixed(_embedded(8, ((3, 7), _Y), ((1, 5), _Z))),
    "rcccx": _fixed(_embedded(16, ((3, 11), [[1j, 0], [0, -1j]]), ((7, 15), [[0, 1], [-1, 0]]))),
}

CONTROLLED: dict[str, tuple[str, int]] = {
    **{
        f"c{base}": (base, 1)
        for base in ("x", "y", "z", "h", "s", "sdg", "sx", "rx", "ry", "rz", "p", "u1", "u3")
    },
    "cswap": ("swap", 1),
    "ccx": ("x", 2),
    "ccz": ("z", 2),
    "c3sx": ("sx", 3),
}
"""The standard gates that are another one under this many controls."""

GATES.update(
    (name, GATES[base]._replace(num_qubits=GATES[base].num_qubits + count, num_controls=count))
    for name, (base, count) in CONTROLLED.items()
)
