"""Named circuits, from a folder of OpenQASM files or from a Python file."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from pathlib import Path

from qverdict.errors import QverdictError
from qverdict.regression.suite.entry import Entry
from qverdict.regression.suite.folder import read_folder
from qverdict.regression.suite.script import read_script

__all__ = ["Entry", "default_snapshots", "read_suite"]


def read_suite(path: Path, only: Sequence[str] = ()) -> tuple[list[str], list[Entry]]:
    """Return the name of every circuit, and the entries that `only` selects (all, if empty)."""
    if os.path.isdir(path):
        entries = read_folder(path)
        remedy = "A folder's circuits are its .qasm files, at any depth."
    elif not os.path.exists(path):
        raise QverdictError("there is no such suite", file=str(path))
    elif path.suffix.lower() == ".py":
        entries = read_script(path)
        remedy = "circuits() must return at least one."
    else:
        raise QverdictError(
            "a suite must be a folder of .qasm files, or a .py file with circuits()",
            file=str(path),
            remedy="To judge one file against another, use qverdict compare.",
        )
    names = [entry.name for entry in entries]
    if not names:
        raise QverdictError("the suite has no circuits", file=str(path), remedy=remedy)
    wanted = set(only)
    if unknown := wanted.difference(names):
        name = min(unknown)
        near = difflib.get_close_matches(name, names, n=10, cutoff=0)
        raise QverdictError(
            f"the suite has no circuit {name!r}",
            file=str(path),
            remedy=f"The nearest names are: {', '.join(near)}.",
        )
    return names, [entry for entry in entries if not wanted or entry.name in wanted]


def default_snapshots(suite: Path) -> Path:
    """Return the folder `snapshots` among the suite's files."""
    return (suite if os.path.isdir(suite) else suite.parent) / "snapshots"
