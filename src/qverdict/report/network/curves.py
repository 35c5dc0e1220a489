"""The sweeps as a picture: a row for each application, and a column for each sweep."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from qverdict.network.characterize.profile import Profile
from qverdict.network.characterize.sweeps import Sweep
from qverdict.network.seeds import CONFIDENCE
from qverdict.report.network.canvas import label, picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS = {
    "fidelity": ("Link fidelity", 1.0),
    "rate": ("Link rate (/s)", 1.0),
    "staleness": ("Pair age (ms)", 1e3),
}
MARKED = ("fidelity_threshold", "rate_threshold", "staleness_halflife_range")


def curves_plot(profiles: Sequence[Profile], suffix: str) -> bytes:
    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(profiles), len(PANELS), sharey="row", squeeze=False)
        for row, profile in zip(grid, profiles, strict=True):
            row[0].set_title(label(profile.app), loc="left", fontweight="bold")
            row[0].set_ylabel("Utility")
            for axes, axis in zip(row, PANELS, strict=True):
                if axis in profile.sweeps:
                    _panel(axes, axis, profile.sweeps[axis])
                else:
                    axes.set_axis_off()
                    axes.text(0.5, 0.5, "Uses no pairs", ha="center", transform=axes.transAxes)
            top = max(p.utility_high for s in profile.sweeps.values() for p in s.points) or 1.0
            row[0].set_ylim(-0.04 * top, 1.06 * top)
        figure.suptitle(
            f"Mean utility over {profiles[0].n_seeds} seeds, with {CONFIDENCE:.0%} intervals. "
            "A dashed line marks where it is midway through its range."
        )

    return picture(draw, (10, 0.5 + 1.9 * len(profiles)), suffix)


def _panel(axes: Axes, axis: str, sweep: Sweep) -> None:
    name, scale = PANELS[axis]
    points = sweep.points
    xs = [point.x * scale for point in points]
    lows, highs = [p.utility_low for p in points], [p.utility_high for p in points]
    axes.fill_between(xs, lows, highs, color="#b7d7ea", linewidth=0)
    axes.plot(xs, [point.utility for point in points], ".-", color="#0072b2", linewidth=1)
    for kind, crossing in sweep.crossings.items():
        if crossing and kind in MARKED:
            axes.axvline(crossing.value * scale, color="#c1272d", linestyle="--", linewidth=1)
    if axis == "rate":
        axes.set_xscale("log")
    elif axis == "staleness":
        # Linear near an age of 0, which a logarithmic axis could not show.
        axes.set_xscale("symlog", linthresh=xs[-1] / 100, linscale=0.5)
        axes.set_xticks([0, xs[-1] / 100, xs[-1] / 10, xs[-1]])
        axes.set_xlim(-xs[-1] / 1000, xs[-1] * 1.15)
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(name)
