"""Gates and measurements on plain state vectors. Qubit 0 is the lowest bit of an index."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.complex128]
Gate = str | tuple[str, float]
"""A name such as "h", or a rotation such as ("rz", 0.3)."""

TO_Z = {"Z": (), "X": ("h",), "Y": ("sdg", "h")}
"""The gates that turn a measurement in each basis into one in Z."""

_NAMED = {
    name: np.array(rows, dtype=np.complex128)
    for name, rows in {
        "i": [[1, 0], [0, 1]],
        "x": [[0, 1], [1, 0]],
        "y": [[0, -1j], [1j, 0]],
        "z": [[1, 0], [0, -1]],
        "h": [[0.5**0.5, 0.5**0.5], [0.5**0.5, -(0.5**0.5)]],
        "s": [[1, 0], [0, 1j]],
        "sdg": [[1, 0], [0, -1j]],
        "t": [[1, 0], [0, cmath.exp(0.25j * math.pi)]],
        "tdg": [[1, 0], [0, cmath.exp(-0.25j * math.pi)]],
    }.items()
}


def width(vector: Vector) -> int:
    return len(vector).bit_length() - 1


def apply(vector: Vector, gate: Gate, qubit: int) -> Vector:
    if isinstance(gate, str):
        matrix = _NAMED[gate]
    else:
        name, angle = gate
        matrix = math.cos(angle / 2) * _NAMED["i"] - 1j * math.sin(angle / 2) * _NAMED[name[1]]
    halves = vector.reshape(-1, 2, 1 << qubit)
    turned: Vector = halves[:, :1] * matrix[:, :1] + halves[:, 1:] * matrix[:, 1:]
    return turned.reshape(-1)


def control(vector: Vector, gate: str, source: int, target: int) -> Vector:
    """Apply "x" or "z" to the target where the source is 1."""
    indices = np.arange(len(vector))
    on = indices >> source & 1
    if gate == "x":
        flipped: Vector = vector[indices ^ on << target]
        return flipped
    signed: Vector = vector * (1 - 2 * (on & indices >> target))
    return signed


def split(vector: Vector, basis: str, qubit: int) -> tuple[float, Vector, Vector]:
    """Return the chance of 0, and what is left, not normalised, after 0 and after 1."""
    for gate in TO_Z[basis]:
        vector = apply(vector, gate, qubit)
    if 2 << qubit < len(vector):
        vector = vector.reshape(2, -1, 2, 1 << qubit).swapaxes(0, 2)
    zero, one = vector.reshape(2, -1)
    weight, other = float(np.vdot(zero, zero).real), float(np.vdot(one, one).real)
    chance = weight / (weight + other)
    # What rounding leaves of an impossible outcome is no state at all.
    return (float(round(chance)) if min(chance, 1 - chance) < 1e-15 else chance), zero, one


def product(low: Vector, high: Vector) -> Vector:
    both: Vector = high[:, None] * low
    return both.reshape(-1)


def rescaled(vector: Vector) -> Vector:
    """Remove norm and global phase: a stabilizer state then holds only 0, ±1 and ±i."""
    sizes = np.abs(vector)
    # Not the largest amplitude itself, since rounding would choose among equal ones.
    scaled: Vector = vector / vector[(sizes > 0.6 * sizes.max()).argmax()]
    return scaled
