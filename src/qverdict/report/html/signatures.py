"""A characterization as a page: the table of signatures, and each application's curves."""

from __future__ import annotations

from collections.abc import Sequence

from qverdict.network.characterize.profile import Profile
from qverdict.network.seeds import CONFIDENCE
from qverdict.report.html.chart import Axis, Chart
from qverdict.report.html.frame import document
from qverdict.report.html.markup import Html, tag
from qverdict.report.html.widgets import card, hint, table
from qverdict.report.network.curves import MARKED, PANELS
from qverdict.report.network.signatures import HEADINGS, signature_cells

_TITLE = "What each protocol demands of a network"


def signatures_page(profiles: Sequence[Profile]) -> str:
    note = (
        f"Brackets and bands are {CONFIDENCE:.0%} intervals over {profiles[0].n_seeds} seeds. "
        "A dash marks no crossing beyond chance, or a protocol that uses no pairs. "
        "A dashed line marks where the utility is midway through its range."
    )
    rows, middle = [HEADINGS, *map(signature_cells, profiles)], HEADINGS.index("F gain")
    traffic = [row[:middle] for row in rows]
    needs = [(row[0], *row[middle:]) for row in rows]
    summary = [
        card("Traffic", table("Traffic", traffic[0], traffic[1:])),
        card("Thresholds", table("Thresholds", needs[0], needs[1:]), hint(note)),
    ]
    curves = (
        card(profile.app, tag("div.halves", (_panel(profile, axis) for axis in PANELS)))
        for profile in profiles
    )
    return document(_TITLE, tag("h1", _TITLE), summary, curves)


def _panel(profile: Profile, axis: str) -> Html:
    if axis not in profile.sweeps:
        return hint("It uses no pairs, so their age does not matter.")
    (name, scale), sweep = PANELS[axis], profile.sweeps[axis]
    points = [point._replace(x=point.x * scale) for point in sweep.points]
    top = max(p.utility_high for s in profile.sweeps.values() for p in s.points)
    across = Axis.linear if axis == "fidelity" else Axis.logarithmic
    chart = Chart(across(name, points[0].x, points[-1].x), Axis.linear("Utility", 0, top))
    means = [(p.x, p.utility) for p in points]
    ends = " to ".join(f"{utility:.3f} at {x:.3g}" for x, utility in (means[0], means[-1]))
    crossings = (c.value * scale for kind, c in sweep.crossings.items() if c and kind in MARKED)
    return chart.figure(
        f"Utility against {name.lower()}: from {ends}.",
        chart.band([(p.x, p.utility_low) for p in points], [(p.x, p.utility_high) for p in points]),
        chart.curve(means),
        chart.dots(means),
        map(chart.upright, crossings),
    )
