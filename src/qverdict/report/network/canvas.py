"""What every network plot shares."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qverdict.plaintext import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_LABEL = 48
_SETTINGS: Any = {
    # Names are users' text: a `$` in one must not start a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def picture(draw: Callable[[Figure], None], inches: tuple[float, float], suffix: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=inches, dpi=150, layout="constrained")
        draw(figure)
        image = io.BytesIO()
        figure.savefig(image, format=suffix[1:].lower())
    return image.getvalue()


def label(name: str) -> str:
    shown = printable(name)
    return shown if len(shown) <= _LONGEST_LABEL else f"{shown[: _LONGEST_LABEL - 1]}…"
