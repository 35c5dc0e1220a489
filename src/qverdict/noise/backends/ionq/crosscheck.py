"""Compare IonQ's rounded ideal output with an exact local simulation. This can only warn."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from qverdict.noise.backends.ionq.counts import ROUNDING
from qverdict.noise.backends.ionq.program import Program
from qverdict.simulate.matrices import action, apply_action

MAX_WORK = 2**26
"""Gates times amplitudes, for the local simulation of one circuit."""
MAX_WIDTH = 20

_TOLERANCE = ROUNDING + 1e-4  # and a little for the service's own arithmetic
_STANDS = "Logic verdicts are computed locally and stand, but distrust the noise figures."


def affordable(program: Program) -> bool:
    return program.width <= MAX_WIDTH and len(program.gates) << program.width <= MAX_WORK


def disagreement(program: Program, remote: Mapping[int, float]) -> str | None:
    """Return a warning if some outcome's probability is further off than rounding explains."""
    exact = _probabilities(program)
    if not all(0 <= outcome < exact.size for outcome in remote):
        return f"IonQ's ideal output has outcomes on qubits that were not used. {_STANDS}"
    reported = np.zeros_like(exact, order="C")
    np.put(reported, list(remote), list(remote.values()))
    gap = np.abs(reported - exact).max()
    if gap <= _TOLERANCE:
        return None
    if np.abs(reported.T - exact).max() <= _TOLERANCE:
        return f"IonQ's ideal output has its bit order reversed. {_STANDS}"
    return (
        f"IonQ's ideal output differs from exact simulation by {gap:.2g} in a probability, "
        f"where rounding explains {ROUNDING}. {_STANDS}"
    )


def _probabilities(program: Program) -> NDArray[np.float64]:
    state = np.zeros((2,) * program.width, dtype=complex)
    state[(0,) * program.width] = 1
    axis_of = {qubit: program.width - 1 - qubit for qubit in range(program.width)}
    for gate in program.gates:
        state = apply_action(state, action(gate), axis_of)
    probabilities: NDArray[np.float64] = np.abs(state) ** 2
    return probabilities
