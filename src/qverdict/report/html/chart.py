"""A chart with two axes, in SVG. Places are percentages, so text keeps its size on a phone."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from qverdict.report.html.markup import Content, Html, tag
from qverdict.report.html.widgets import Tone

XY = tuple[float, float]

_MOST_TICKS = 5
_SHAPES: dict[Tone, str] = {
    "plain": "M-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0",
    "good": "M-4.5-4.5h9v9h-9z",
    "warn": "M0-7l7 12h-14z",
    "bad": "M-6-3l3-3 3 3 3-3 3 3-3 3 3 3-3 3-3-3-3 3-3-3 3-3z",
    "open": "M0-7l7 7-7 7-7-7z",
}


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    scale: Callable[[float], float] = float

    @classmethod
    def linear(cls, label: str, low: float, high: float) -> Axis:
        if high - low <= 1e-9 * abs(high):
            low, high = low - abs(low) / 20, high + (abs(high) / 20 or 1)
        decade = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
        step = next(decade * k for k in (1, 2, 5, 10, 20) if high - low <= decade * k * _MOST_TICKS)
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return cls(label, low, high, [(k * step, f"{k * step:.10g}") for k in multiples])

    @classmethod
    def logarithmic(cls, label: str, low: float, high: float) -> Axis:
        """An axis from 0 is linear up to a hundredth of its top, since 0 has no logarithm."""
        least = low or high / 100
        decades = range(
            math.ceil(math.log10(least) - 1e-9), math.floor(math.log10(high) + 1e-9) + 1
        )
        values = [10.0**d for d in decades[:: 1 + len(decades) // (_MOST_TICKS + 1)]] or [high]
        ticks = [(value, f"{value:g}") for value in ([] if low else [0.0]) + values]
        return cls(label, low, high, ticks, math.log if low else lambda x: math.asinh(x / least))

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        low, high = self.scale(self.low), self.scale(self.high)
        return (self.scale(min(max(value, self.low), self.high)) - low) / (high - low or 1)


class Chart:
    """Each method but `figure` returns a layer, for `figure` to draw in order."""

    def __init__(self, x: Axis, y: Axis) -> None:
        self.x, self.y = x, y

    def figure(self, description: str, *layers: Content, height: int = 150) -> Html:
        """`description` stands for the picture, to a reader who cannot see it."""
        axes = []
        for value, text in self.y.ticks:
            y = self._y(value)
            axes.append(tag("line.grid", x1=0, x2="100%", y1=y, y2=y))
            axes.append(tag("text", text, x=-8, y=y, dy=4, text_anchor="end"))
        for value, text in self.x.ticks:
            x = self._x(value)
            axes.append(tag("line.grid", x1=x, x2=x, y1=0, y2="100%"))
            axes.append(tag("text", text, x=x, y="100%", dy=18, text_anchor="middle"))
        drawing = tag("svg", axes, layers, height=height, role="img", aria_label=description)
        return tag(
            "figure.chart",
            tag("figcaption", self.y.label),
            tag("div.plot", drawing),
            tag("p.axis", self.x.label),
        )

    def curve(self, points: Iterable[XY]) -> Html:
        return self._path("curve", f"M{self._through(points)}")

    def dots(self, points: Iterable[XY]) -> Html:
        return self._path("dots", "".join(f"M{self._through([point])}h0" for point in points))

    def band(self, lows: Sequence[XY], highs: Sequence[XY]) -> Html:
        return self._path("band", f"M{self._through([*lows, *reversed(highs)])}z")

    def spans(self, spans: Iterable[tuple[float, float, float]]) -> Html:
        """Draw an upright stroke for each x, low and high."""
        strokes = (f"M{self._through([(x, low), (x, high)])}" for x, low, high in spans)
        return self._path("spans", "".join(strokes))

    def upright(self, value: float, label: str = "") -> list[Html]:
        x = self._x(value)
        name = tag("text.name", label, x=x, y=12, dx=5)
        return [tag("line.level", x1=x, x2=x, y1=0, y2="100%"), name]

    def level(self, value: float, label: str = "") -> list[Html]:
        y = self._y(value)
        name = tag("text.name", label, x="55%", y=y, dy=-5, text_anchor="middle")
        return [tag("line.level", x1=0, x2="100%", y1=y, y2=y), name]

    def mark(self, point: XY, tone: Tone, name: str) -> Html:
        shape = tag(f"path.mark.{tone}", tag("title", name), d=_SHAPES[tone])
        return tag("svg", shape, x=self._x(point[0]), y=self._y(point[1]))

    def _x(self, value: float) -> str:
        return f"{self.x.share(value) * 100:.2f}%"

    def _y(self, value: float) -> str:
        return f"{100 - self.y.share(value) * 100:.2f}%"

    def _through(self, points: Iterable[XY]) -> str:
        shares = ((self.x.share(x), 1 - self.y.share(y)) for x, y in points)
        return " ".join(f"{x * 1000:.0f},{y * 1000:.0f}" for x, y in shares)

    def _path(self, look: str, steps: str) -> Html:
        path = tag(f"path.{look}", d=steps)
        return tag("svg", path, viewBox="0 0 1000 1000", preserveAspectRatio="none")


def key(entries: Iterable[tuple[Tone, str]]) -> Html:
    """Say what each shape of `Chart.mark` stands for."""

    def icon(tone: Tone) -> Html:
        shape = tag(f"path.mark.{tone}", d=_SHAPES[tone])
        return tag("svg", shape, viewBox="-9 -9 18 18", width=16, height=16, aria_hidden="true")

    return tag("p.key", (tag("span", icon(tone), name) for tone, name in entries))
