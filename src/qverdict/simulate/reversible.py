"""Run a circuit of classical reversible gates on many basis states at once."""

from __future__ import annotations

from collections.abc import Iterable, MutableMapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qverdict.circuit import Op
from qverdict.simulate.matrices import action, is_unitary

_SWAP = np.eye(4)[[0, 2, 1, 3]]


class Flip(NamedTuple):
    """Where the controls hold, negate one target or exchange two. With none, only a phase."""

    controls: tuple[tuple[int, int], ...]
    targets: tuple[int, ...]
    phased: bool


def as_flip(op: Op) -> Flip | None:
    """Return what a gate does to basis states, or None if it does not simply permute them."""
    shape = _shape(op.name, op.params, op.power) if is_unitary(op) else None
    if shape is None:
        return None
    controls, targets, _ = action(op)
    moves, phased = shape
    return Flip(controls, targets if moves else (), phased)


@lru_cache(maxsize=1024)
def _shape(name: str, params: tuple[Any, ...], power: float) -> tuple[bool, bool] | None:
    matrix = action(Op(name, (), params, power=power)).matrix
    size = len(matrix)
    moving = {2: np.eye(2)[::-1], 4: _SWAP}.get(size)
    for moves, pattern in ((False, np.eye(size)), (True, moving)):
        if pattern is not None and np.abs(matrix[pattern == 0]).max(initial=0) < 1e-15:
            return moves, bool(np.abs(matrix - pattern).max() >= 1e-15)
    return None


def run(flips: Iterable[Flip], values: MutableMapping[int, int], lanes: int) -> None:
    """Apply gates in place. Bit k of `values[q]` is qubit q in the k-th state; `lanes` is all 1."""
    for controls, targets, _ in flips:
        if not targets:
            continue
        active = lanes
        for qubit, value in controls:
            active &= values[qubit] if value else lanes ^ values[qubit]
        if len(targets) == 2:
            active &= values[targets[0]] ^ values[targets[1]]
        for qubit in targets:
            values[qubit] ^= active
