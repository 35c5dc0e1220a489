"""A network run, or a series of seeds, as a page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qverdict.network.metrics.report import RunReport
from qverdict.network.metrics.timeline import Lane, Timeline
from qverdict.network.scores import scores
from qverdict.network.trace.reader import read_trace, replay
from qverdict.report.html.chart import Axis, Chart
from qverdict.report.html.frame import document
from qverdict.report.html.markup import Content, Html, tag
from qverdict.report.html.widgets import Bar, badge, bars, card, facts, hint, table
from qverdict.report.network.run import run_rows, time_unit
from qverdict.report.network.scores import score_rows
from qverdict.report.network.tenants import contention_rows
from qverdict.report.network.timeline import LANE_COLOURS, slice_time

if TYPE_CHECKING:
    from qverdict.network.runner import Result
    from qverdict.network.seeds import Series

_BINS = 10


def run_page(
    report: RunReport,
    timeline: Timeline,
    more: Iterable[tuple[str, str]] = (),
    *,
    baseline: float | None = None,
) -> str:
    """`more` adds rows to the figures, each a label and its text."""
    word = "succeeded" if report.app_success else "failed"
    title = [badge("good" if report.app_success else "bad", word), " ", tag("span", report.app)]
    both = [("this run", report.app_utility), ("no entanglement", baseline)]
    utility = _utilities((name, value) for name, value in both if value is not None)
    summary = card(title, utility, facts([*run_rows(report), *more]), level=1)
    drawn = card("Timeline", _timeline(timeline, report)) if timeline.lanes else None
    return document(f"{report.app} {word}", summary, drawn)


def live_page(result: Result, trace: Path) -> str:
    """The timeline is read back from the run's trace, unless that went to a pipe or a device."""
    timeline = Timeline()
    if trace.is_file():
        replay(read_trace(trace), timeline)
    more = [*score_rows(scores(result.report, result.config)), *contention_rows(result.contention)]
    return run_page(result.report, timeline, more, baseline=result.config.get("baseline"))


def series_page(series: Series) -> str:
    runs, first = series.runs, series.runs[0]
    successes = sum(run["app_success"] for run in runs)
    title = f"{first['app']}: {successes:,} of {len(runs):,} runs succeeded"
    rows = (
        (name, f"{mean:.4g}", f"{low:.4g} to {high:.4g}")
        for name, (mean, low, high) in series.intervals.items()
    )
    counts = Counter(min(int(run["app_utility"] * _BINS + 1e-9), _BINS - 1) for run in runs)
    histogram = (
        (
            f"{k / _BINS:.1f} to {(k + 1) / _BINS:.1f}",
            [Bar(counts[k] / len(runs), f"{counts[k]:,}")],
        )
        for k in reversed(range(_BINS))
    )
    mean = series.intervals["app_utility"].mean
    return document(
        title,
        card(
            title,
            hint(f"On {first['topology']}, seeds {first['seed']} to {runs[-1]['seed']}."),
            _utilities([("mean", mean), ("no entanglement", first["baseline"])]),
            bars("Runs, by their utility", histogram),
            level=1,
        ),
        card(
            "Figures", table("Means", ("figure", "mean", f"{series.confidence:.0%} interval"), rows)
        ),
    )


def _utilities(named: Iterable[tuple[str, float]]) -> Html:
    rows = ((name, [Bar(value, f"{value:.3f}")]) for name, value in named)
    return bars("Utility, from 0 to 1", rows)


def _timeline(timeline: Timeline, report: RunReport) -> Iterator[Content]:
    unit, size = time_unit(report.sim_duration)
    start = timeline.origin / size
    time = Axis.linear(f"Simulated time ({unit})", start, start + report.sim_duration / size)
    kinds = list(LANE_COLOURS)
    lanes = sorted(timeline.lanes, key=lambda lane: (kinds.index(lane.kind), lane.name))

    def times(slices: Iterable[int]) -> list[float]:
        return [slice_time(timeline, index) / size for index in slices]

    yield hint("A stroke for each busy moment, as tall as its share of the row's busiest.")
    yield tag(
        "div.lanes",
        (_lane(lane, timeline.lanes[lane], times(timeline.lanes[lane]), time) for lane in lanes),
    )
    for name in ("fidelity", "latency"):
        if spreads := timeline.series.get(name):
            values = spreads.values()
            low, high = min(s.low for s in values), max(s.high for s in values)
            if name == "latency":
                suffix, scale = time_unit(high)
                axis = Axis.linear(f"Latency ({suffix})", 0, high / scale)
            else:
                reach = max((high - low) / 10, 0.01)
                scale, axis = 1, Axis.linear("Fidelity", low - reach, min(high + reach, 1))
            chart, points = Chart(time, axis), list(zip(times(spreads), values, strict=True))
            yield chart.figure(
                f"{axis.label} over time, from {low / scale:.4g} to {high / scale:.4g}.",
                chart.spans((t, s.low / scale, s.high / scale) for t, s in points),
                chart.dots((t, s.total / s.n / scale) for t, s in points),
                height=120,
            )


def _lane(lane: Lane, counts: Mapping[int, int], times: Sequence[float], time: Axis) -> Html:
    total, most = sum(counts.values()), max(counts.values())
    chart = Chart(time, Axis(f"{lane.kind}: {lane.name} ({total:,})", 0, most, ()))
    heights = (max(count, most / 10) for count in counts.values())
    strokes = chart.spans((t, 0, height) for t, height in zip(times, heights, strict=True))
    return chart.figure(f"{total:,} {lane.kind} over time.", strokes, height=20)
