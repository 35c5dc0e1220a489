"""What the network's own operations do to the fidelity of Werner pairs."""

from __future__ import annotations

from collections.abc import Iterable
from math import exp, prod


def chained(fidelities: Iterable[float]) -> float:
    """Return the fidelity after swapping along these pairs, or sending through these links."""
    return 0.25 + 0.75 * prod((4 * fidelity - 1) / 3 for fidelity in fidelities)


def decayed(fidelity: float, held: float, coherence: float | None) -> float:
    """`held` is the sum of the times for which the two halves have waited."""
    return 0.25 + (fidelity - 0.25) * exp(-held / coherence) if coherence and held else fidelity


def purified(f: float, g: float) -> tuple[float, float]:
    """Return the chance that a BBPSSW step succeeds, and the fidelity of the pair that it keeps."""
    f_error, g_error = (1 - f) / 3, (1 - g) / 3
    chance = f * g + f * g_error + f_error * g + 5 * f_error * g_error
    return chance, (f * g + f_error * g_error) / chance
