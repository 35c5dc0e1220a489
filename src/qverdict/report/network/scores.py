"""A live run with its scores, and a series of seeds with its intervals, as text and as JSON."""

from __future__ import annotations

import json

from qverdict.network.runner import Result
from qverdict.network.seeds import CONFIDENCE, Series, scores
from qverdict.regression.text import printable
from qverdict.report.network.run import run_json, run_text

_FORMAT = "qverdict-network-seeds"
_VERSION = 1


def result_views(result: Result) -> tuple[str, str]:
    gain = f"{result.above_baseline:+.3f} over the {result.baseline:.3f} of no entanglement"
    rows = [("score", gain)]
    if result.secret_fraction is not None:
        rows.append(("secret key", f"{result.secret_fraction:.3f} of the sifted bits"))
    return run_text(result.report, rows), run_json(result.report, **scores(result))


def series_views(series: Series) -> tuple[str, str]:
    runs, first, intervals = series.runs, series.runs[0], series.intervals
    successes = sum(run["app_success"] for run in runs)
    lines = [
        f"{first['app']}: {successes:,} of {len(runs):,} runs succeeded, "
        f"on {first['topology']}, seeds {first['seed']} to {runs[-1]['seed']}",
        "",
        f"  {'':16} {'mean':>9}   {CONFIDENCE:.0%} interval",
        *(
            f"  {name:16} {mean:9.4g}   {low:.4g} to {high:.4g}"
            for name, (mean, low, high) in intervals.items()
            if low or high or name in ("app_utility", "above_baseline", "secret_fraction")
        ),
    ]
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "app": first["app"],
        "app_success": successes == len(runs),
        "app_utility": intervals["app_utility"].mean,
        "baseline": first["baseline"],
        "n_seeds": len(runs),
        "confidence": CONFIDENCE,
        "intervals": {name: interval._asdict() for name, interval in intervals.items()},
        "runs": runs,
    }
    text = "".join(printable(line) + "\n" for line in lines)
    return text, json.dumps(document, indent=2, allow_nan=False) + "\n"
