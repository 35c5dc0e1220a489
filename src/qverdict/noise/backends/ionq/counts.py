"""Recover whole counts from the shares of the shots that IonQ reports."""

from __future__ import annotations

from collections.abc import Mapping

from qverdict.noise.backends.protocol import BackendError

ROUNDING = 5e-4
"""IonQ may give a share to only three decimals."""


def whole_counts(shares: Mapping[int, float], shots: int) -> dict[int, int]:
    """Return counts that add up to `shots`, each as near to its share as rounding allows.

    Shares that cannot be explained so are refused: scaling them up would hide lost errors.
    """
    counts = {k: round(share * shots) for k, share in shares.items() if 0 < share <= 1}
    missing = shots - sum(counts.values())
    valid = all(outcome >= 0 and 0 <= share <= 1 for outcome, share in shares.items())
    if not valid or abs(missing) > len(counts) * (ROUNDING * shots + 0.5) or not counts:
        raise BackendError(
            f"IonQ's counts add up to {shots - missing:,} for {shots:,} shots",
            remedy="If it rounds rare outcomes away, use --shots 999 and more --seeds.",
        )
    step = 1 if missing > 0 else -1
    # Those that rounding moved furthest are moved back first.
    order = sorted(counts, key=lambda k: step * (counts[k] - shares[k] * shots))
    while missing:
        for outcome in order:
            if missing and counts[outcome] + step >= 0:
                counts[outcome] += step
                missing -= step
    return {outcome: count for outcome, count in counts.items() if count}
