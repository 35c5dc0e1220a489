"""A run as a picture: what happened on each link and when, above fidelity and latency."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qverdict.network.metrics.report import RunReport
from qverdict.network.metrics.timeline import Timeline
from qverdict.report.network.canvas import label, picture
from qverdict.report.network.run import time_unit, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LANE_COLOURS = {
    "requests": "#666666",
    "pairs": "#0072b2",
    "qubits": "#009e73",
    "violations": "#c1272d",
    "messages": "#e69f00",
}


def timeline_plot(timeline: Timeline, report: RunReport, suffix: str) -> bytes:
    series = [name for name in ("fidelity", "latency") if name in timeline.series]
    heights = [0.3 * max(len(timeline.lanes), 2), *[1.4] * len(series)]
    unit, size = time_unit(report.sim_duration)

    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
        panels = list(grid[:, 0])
        _lanes(panels[0], timeline, size)
        for axes, name in zip(panels[1:], series, strict=True):
            _series(axes, timeline, name, size)
        span = report.sim_duration / size or 1.0
        start = timeline.origin / size
        panels[-1].set_xlim(start - span / 100, start + span * 1.01)
        panels[-1].set_xlabel(f"Simulated time ({unit})")
        figure.suptitle(f"{label(report.app)}: {verdict(report)}")

    return picture(draw, (10, sum(heights) + 1.1), suffix)


def slice_time(timeline: Timeline, index: int) -> float:
    return timeline.origin + (index + 0.5) * timeline.width


def _lanes(axes: Axes, timeline: Timeline, size: float) -> None:
    """A tick for each busy slice, as tall as its share of the lane's busiest."""
    order = list(LANE_COLOURS)
    lanes = sorted(timeline.lanes, key=lambda lane: (order.index(lane.kind), lane.name))
    for row, lane in enumerate(lanes):
        counts = timeline.lanes[lane]
        most = max(counts.values())
        times = [slice_time(timeline, index) / size for index in counts]
        tops = [row + 0.4 - 0.8 * max(count / most, 0.1) for count in counts.values()]
        axes.vlines(times, row + 0.4, tops, colors=LANE_COLOURS[lane.kind], linewidth=0.9)
    names = [
        f"{lane.kind}: {label(lane.name)} ({timeline.lanes[lane].total():,})" for lane in lanes
    ]
    axes.set_yticks(range(len(lanes)), names)
    axes.set_ylim(max(len(lanes), 1) - 0.3, -0.6)
    axes.tick_params(axis="y", length=0)


def _series(axes: Axes, timeline: Timeline, name: str, size: float) -> None:
    """A dot at each slice's mean, on a line from its least value to its greatest."""
    spreads = timeline.series[name].values()
    unit, scale = time_unit(max(s.high for s in spreads)) if name == "latency" else ("", 1)
    times = [slice_time(timeline, index) / size for index in timeline.series[name]]
    lows, highs = [s.low / scale for s in spreads], [s.high / scale for s in spreads]
    axes.vlines(times, lows, highs, colors="#b7d7ea", linewidth=0.9)
    # Rounded, or the axis would zoom in on the rounding error of a constant's mean.
    means = [round(s.total / s.n / scale, 9) for s in spreads]
    axes.plot(times, means, ".", color="#0072b2", markersize=6 if len(times) < 100 else 2.5)
    axes.set_ylabel(f"{name.capitalize()} ({unit})" if unit else name.capitalize())
    axes.ticklabel_format(axis="y", useOffset=False)
    if name == "latency":
        axes.set_ylim(bottom=0)
    elif axes.get_ylim()[1] > 1:
        axes.set_ylim(top=1 + (1 - axes.get_ylim()[0]) / 20)
