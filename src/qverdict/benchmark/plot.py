"""The benchmark's results as a picture: what each test calls a bug, and when noise is flagged."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qverdict.benchmark.tables import Share, Table, detection, overview
from qverdict.benchmark.trials import Results
from qverdict.report.canvas import picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = ("#999999", "#e69f00", "#56b4e9", "#00664b")


def to_plot(results: Results, suffix: str) -> bytes:
    def draw(figure: Figure) -> None:
        axes = figure.subplot_mosaic([["logic", "logic"], ["exact", "sampled"]])
        _bars(axes["logic"], overview(results))
        _grid(axes["exact"], detection(results))
        _grid(axes["sampled"], detection(results, sampled=True))
        figure.suptitle(f"{len(results.mutants)} mutants, seed {results.seed}")

    return picture(draw, (11, 8), suffix, style={"svg.fonttype": "path"})


def _percent(share: Share) -> float:
    return 100 * share.hits / max(share.total, 1)


def _bars(axes: Axes, table: Table) -> None:
    width = 0.84 / len(table.columns)
    for k, (test, colour) in enumerate(zip(table.columns, _COLOURS, strict=True)):
        shares = [row[k] for row in table.rows.values()]
        places = [group + (k + 0.5) * width - 0.42 for group in range(len(shares))]
        bars = axes.bar(places, list(map(_percent, shares)), width, color=colour, label=test)
        axes.bar_label(bars, list(map(str, shares)), fontsize=9, padding=2)
    labels = [f"{label}\n({row[0].total})" for label, row in table.rows.items()]
    axes.set_xticks(range(len(labels)), labels, fontsize=9)
    axes.set_ylim(0, 108)
    axes.set_ylabel("% of edits")
    axes.set_title(f"{table.title}: right for the first two groups, wrong for the last two")
    axes.legend(frameon=False, loc="upper right")
    axes.spines[["top", "right"]].set_visible(False)


def _grid(axes: Axes, table: Table) -> None:
    rows = list(table.rows.values())
    shades = [list(map(_percent, row)) for row in rows]
    axes.imshow(shades, cmap="Greens", vmin=0, vmax=115, aspect="auto")
    for y, row in enumerate(rows):
        for x, share in enumerate(row):
            ink = "white" if _percent(share) > 65 else "black"
            axes.text(x, y, str(share), ha="center", va="center", fontsize=8, color=ink)
    axes.set_xticks(range(len(table.columns)), table.columns)
    axes.set_xlabel("CX pairs added")
    axes.set_yticks(range(len(rows)), list(table.rows))
    axes.set_title(table.title)
