"""One step from a circuit towards its split form, small enough to be proved by itself."""

from __future__ import annotations

from typing import NamedTuple

from qverdict.circuit import Op


class Rewrite(NamedTuple):
    """`new` stands for `old`. Both are on the circuit's own qubit and bit numbers."""

    old: tuple[Op, ...]
    new: tuple[Op, ...]
    opens: tuple[int, int] | None = None
    """A link qubit, and the qubit whose Z value it holds a copy of from here on."""
    closes: int | None = None
    """A link qubit that is back in zero from here on."""
