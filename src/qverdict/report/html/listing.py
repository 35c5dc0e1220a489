"""Two circuits side by side as source: all of it if short, or else windows around the edits."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice

from qverdict.circuit import Circuit, Op
from qverdict.circuit.describe import statement
from qverdict.report.html.marks import Mark
from qverdict.report.html.markup import Html, tag
from qverdict.report.html.rows import LONGEST_LINE, Cell, Row, T, gravest
from qverdict.report.html.widgets import hint

_SHORT = 24
_CONTEXT = 3
_MOST_ROWS = 120
_MOST_FOR_AN_EDIT = 30

_Read = Callable[[Cell[T], Circuit], tuple[str, str]]
"""Gives what stands in a cell's margin, and its text."""


def text_listing(circuits: tuple[Circuit, Circuit], rows: Sequence[Row[str]]) -> Html:
    return _listing(circuits, rows, lambda cell, _: (str(cell.position + 1), cell.content), "line")


def operation_listing(circuits: tuple[Circuit, Circuit], rows: Sequence[Row[Op]]) -> list[Html]:
    legend = "Each row is one operation, numbered by its line of source, or else by its index."
    return [_listing(circuits, rows, _read_operation, "operation"), hint(legend)]


def label(mark: Mark) -> Html:
    return tag(f"span.tag.{mark.role}", f"#{mark.number} {mark.role}")


def _read_operation(cell: Cell[Op], circuit: Circuit) -> tuple[str, str]:
    op, source = cell.content, cell.content.source
    if source and source.line:
        other = "" if source.file == circuit.file else f"{os.path.basename(source.file or '')}:"
        margin = f"{other}{source.line}"
    else:
        index = source.instruction if source and source.instruction is not None else cell.position
        margin = "" if cell.depth or op.name == "gphase" else str(index)
    return margin, "  " * cell.depth + statement(
        op._replace(source=None), circuit, local=cell.local
    )


def _listing(
    circuits: tuple[Circuit, Circuit], rows: Sequence[Row[T]], read: _Read[T], unit: str
) -> Html:
    def side(cell: Cell[T] | None, k: int, *, labelled: bool) -> Html:
        name = ("old", "new")[k]
        if cell is None:
            return tag(f"div.{name}.absent", role="cell")
        margin, text = read(cell, circuits[k])
        return tag(
            f"div.{name}.{cell.marks[0].role if cell.marks else 'same'}.{'differs' * cell.differs}",
            tag("span.number", margin),
            tag("span.change", "−+"[k] * cell.differs),
            tag("code", text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"),
            (label(mark) for mark in cell.marks[:3] if mark.number and labelled),
            role="cell",
        )

    def body() -> Iterator[Html]:
        shown = _chosen(rows)
        for visible, run in groupby(range(len(rows)), shown.__contains__):
            indices = list(run)
            if visible:
                for old, new in (rows[k] for k in indices):
                    told = bool(old and new and old.marks == new.marks)
                    cells = side(old, 0, labelled=not told), side(new, 1, labelled=True)
                    yield tag("div", cells, role="row")
            else:
                changed = sum(gravest(rows[k]) is not None for k in indices)
                count = f"{len(indices):,} {'more' if changed else 'unchanged'} {unit}"
                rest = "s" * (len(indices) > 1) + f", {changed:,} of them changed" * bool(changed)
                yield tag("div", tag("div.gap", f"⋯ {count}{rest}", role="cell"), role="row")

    heads = (
        tag("div", tag("b", name), " ", os.path.basename(c.file or ""), role="columnheader")
        for name, c in zip(("− Golden", "+ Edited"), circuits, strict=True)
    )
    head = tag("div.heads", heads, role="row")
    return tag("div.listing", head, body(), role="table", aria_label="The two circuits' source")


def _chosen(rows: Sequence[Row[T]]) -> set[int]:
    """Return the rows to show. The gravest edits get theirs first."""
    if len(rows) <= _SHORT:
        return set(range(len(rows)))
    marked: dict[Mark, list[int]] = {}
    for k, row in enumerate(rows):
        if mark := gravest(row):
            marked.setdefault(mark, []).append(k)
    shown: set[int] = set()
    for mark in sorted(marked, key=lambda mark: mark.gravity, reverse=True):
        for k in islice(marked[mark], _MOST_FOR_AN_EDIT if mark.number else None):
            if len(shown) >= _MOST_ROWS:
                return shown
            shown.update(range(k - _CONTEXT, k + _CONTEXT + 1))
    return shown or set(range(_SHORT))
