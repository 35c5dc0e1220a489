"""Could these counts have come from that distribution? Both tests hold at any number of shots."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral

import numpy as np

from qverdict.errors import QverdictError
from qverdict.testing.diagnosis import named
from qverdict.testing.finding import Finding, Mistake, unsettled
from qverdict.testing.states import bit_string, read_bit_strings


def check_counts(
    counts: Mapping[str, int],
    width: int,
    wanted: Mapping[int, float],
    bits: Sequence[int] | None,
    error_rate: float,
    tolerance: float,
) -> Finding:
    if not 0 < error_rate < 1 or not 0 <= tolerance < 1:
        raise QverdictError("error_rate must be between 0 and 1, and tolerance from 0 to below 1")
    seen = _read(counts, width, bits)
    shots = seen.total()
    method = (
        f"a test on {shots:,} shots, which fails a right source at most {error_rate:g} of the time"
    )
    worst = _refuted(seen, wanted, error_rate, tolerance)
    if worst is None:
        # Hoeffding's bound on the gap at which one outcome's own test must fail.
        resolution = tolerance + math.sqrt(
            math.log(4 * (len(wanted) + 1) / error_rate) / (2 * shots)
        )
        if resolution >= 0.5:
            return unsettled(f"{shots:,} shots are too few to tell a right source from a wrong one")
        message = f"the counts fit; a probability off by less than {resolution:.2g} could go unseen"
        return Finding(passed=True, message=message, method=method, proved=False)
    chance = wanted.get(worst, 0.0)
    finding = Finding(
        passed=False,
        mistake=Mistake.WRONG_RESULT,
        message="the counts do not fit the expected distribution",
        counterexample=f"{bit_string(worst, width)} came {seen[worst]:,} times in {shots:,}",
        expected=f"about {chance * shots:,.1f} times (probability {chance:.7g})",
        method=method,
        proved=False,
    )
    mirrored = {int(bit_string(k, width)[::-1], 2): p for k, p in wanted.items()}
    if _refuted(seen, mirrored, error_rate, tolerance) is None:
        return named(finding, Mistake.REVERSED_BIT_ORDER)
    return finding


def _read(counts: Mapping[str, int], width: int, bits: Sequence[int] | None) -> Counter[int]:
    if not all(isinstance(n, Integral) and n >= 0 for n in counts.values()) or not any(
        counts.values()
    ):
        raise QverdictError("counts must be whole numbers of shots, not all of them 0")
    size, outcomes = read_bit_strings(list(counts), "the counts")
    kept = range(size) if bits is None else bits
    if len(kept) != width or len(set(kept).intersection(range(size))) != width:
        raise QverdictError(
            f"the counts have {size} bits, and the expected outcomes {width}",
            remedy="Name one different bit of the counts for each expected one, with bits=[...].",
        )
    seen: Counter[int] = Counter()
    for outcome, count in zip(outcomes, counts.values(), strict=True):
        seen[sum((outcome >> bit & 1) << k for k, bit in enumerate(kept))] += int(count)
    return seen


def _refuted(
    seen: Counter[int], wanted: Mapping[int, float], error_rate: float, tolerance: float
) -> int | None:
    """Return the outcome that fits worst, if the counts refute the distribution.

    Half of the error rate goes to exact binomial tests of each outcome, with all unexpected ones
    taken as one, and half to McDiarmid's bound on the total variation distance, which sees many
    small gaps that add up.
    """
    from scipy.special import bdtr, bdtrc

    shots, strays = seen.total(), [k for k in seen if k not in wanted]
    outcomes = [*wanted, max(strays, key=seen.__getitem__, default=0)]
    observed = np.array([*(seen[k] for k in wanted), sum(seen[k] for k in strays)])
    chances = np.array([*wanted.values(), 0.0])
    too_few = bdtr(observed, shots, np.maximum(chances - tolerance, 0))
    too_many = bdtrc(observed - 1, shots, np.minimum(chances + tolerance, 1))
    tails = np.minimum(too_few, too_many)
    if tails.min() <= error_rate / (4 * len(outcomes)):
        return outcomes[int(tails.argmin())]
    gaps = np.abs(observed / shots - chances)
    # A source within the tolerance has roots that add up to at most this.
    spread = np.sqrt(chances).sum() + math.sqrt(len(chances) * tolerance)
    allowed = tolerance + (spread / 2 + math.sqrt(math.log(2 / error_rate) / 2)) / math.sqrt(shots)
    return outcomes[int(gaps.argmax())] if gaps.sum() / 2 > allowed else None
