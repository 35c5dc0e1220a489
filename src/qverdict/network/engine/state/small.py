"""States of a few qubits, which remember where each operation leads.

A protocol passes through the same few states round after round, so after the first rounds a gate
is one dictionary look-up, Clifford or not. Amplitudes are rounded to a fixed grid, which makes
each step a function of the state's bytes alone: what is remembered never changes a result.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from qverdict.network.engine.state import vectors
from qverdict.network.engine.state.vectors import Gate, Vector

MAX_SMALL = 8
_GRID = 2.0**44
_MEMO_BYTES = 16_000_000
_BYTES_PER_STEP = 800
"""Besides amplitudes: a key, a state and their dictionary entries."""


class Small:
    """Immutable, and shared by every cluster that is in this state."""

    __slots__ = ("size", "steps", "vector")

    def __init__(self, amplitudes: bytes) -> None:
        self.vector: Vector = np.frombuffer(amplitudes, np.complex128)
        self.size = vectors.width(self.vector)
        self.steps: dict[object, Any] = {}

    def apply(self, gate: Gate, qubit: int) -> Small:
        after: Small | None = self.steps.get((gate, qubit))
        if after is None:
            after = small(vectors.apply(self.vector, gate, qubit))
            _memo.note(self, (gate, qubit), after)
        return after

    def control(self, gate: str, source: int, target: int) -> Small:
        after: Small | None = self.steps.get((gate, source, target))
        if after is None:
            after = small(vectors.control(self.vector, gate, source, target))
            _memo.note(self, (gate, source, target), after)
        return after

    def measure(self, basis: str, qubit: int, draw: float) -> tuple[int, Small]:
        """`draw` is uniform in [0, 1)."""
        fork: tuple[float, tuple[int, Small], tuple[int, Small]] | None
        fork = self.steps.get((qubit, basis))
        if fork is None:
            chance, zero, one = vectors.split(self.vector, basis, qubit)
            fork = (
                chance,
                (0, small(zero if chance else one)),
                (1, small(one if chance < 1 else zero)),
            )
            _memo.note(self, (qubit, basis), fork)
        return fork[1] if draw < fork[0] else fork[2]

    def beside(self, other: Small) -> Small:
        after: Small | None = self.steps.get(other)
        if after is None:
            after = small(vectors.product(self.vector, other.vector))
            _memo.note(self, other, after)
        return after


class _Memo:
    """Forgets everything when full, which only a protocol with ever new angles brings about."""

    def __init__(self) -> None:
        self.states: dict[bytes, Small] = {}
        self.with_steps: list[Small] = []
        self.bytes = 0

    def state(self, amplitudes: bytes) -> Small:
        if amplitudes not in self.states:
            self._spend(len(amplitudes))
            self.states[amplitudes] = Small(amplitudes)
        return self.states[amplitudes]

    def note(self, state: Small, step: object, result: object) -> None:
        self._spend(_BYTES_PER_STEP)
        if not state.steps:
            self.with_steps.append(state)
        state.steps[step] = result

    def _spend(self, cost: int) -> None:
        self.bytes += cost
        if self.bytes > _MEMO_BYTES:
            for state in self.with_steps:
                state.steps.clear()
            self.with_steps.clear()
            self.states.clear()
            self.bytes = 0


_memo = _Memo()


def small(vector: Vector) -> Small:
    parts = vectors.rescaled(vector).view(np.float64)
    # Adding 0.0 turns -0.0, whose bytes differ, into 0.0.
    return _memo.state((np.rint(parts * _GRID) / _GRID + 0.0).tobytes())


ZERO = small(np.array([1, 0], np.complex128))
BELL = small(np.array([1, 0, 0, 1], np.complex128))
