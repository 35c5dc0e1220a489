"""A run's scores beyond its utility, from what its trace holds."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from qverdict.network.metrics import RunReport


def scores(report: RunReport, config: Mapping[str, Any] | None) -> dict[str, float | None]:
    """`config` is the header's. A score is None where the trace does not give it."""
    baseline = _fraction((config or {}).get("baseline"))
    given = (_fraction(payload.get("secret_fraction")) for payload in report.payloads.values())
    secret = [fraction for fraction in given if fraction is not None]
    return {
        "baseline": baseline,
        "above_baseline": None if baseline is None else report.app_utility - baseline,
        "secret_fraction": fmean(secret) if secret else None,
    }


def _fraction(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value <= 1 else None
