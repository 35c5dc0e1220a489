"""A suite that is a Python file with a function `circuits()`."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from qverdict.decoding import read_bytes, wide_encoding
from qverdict.errors import QverdictError
from qverdict.regression.options import parse_equivalence
from qverdict.regression.suite.entry import Entry
from qverdict.regression.tracing import collecting_lines
from qverdict.scripts import as_a_script

_MODULE = "__qverdict_suite__"
_SHAPE = "Write: def circuits(): return {'name': circuit, ...}"


def read_script(path: Path) -> list[Entry]:
    file = str(path)
    with collecting_lines(), running(path, "the suite") as module:
        function = getattr(module, "circuits", None)
        circuits = function() if callable(function) else None
    if not callable(function):
        raise QverdictError("the suite has no function circuits()", file=file, remedy=_SHAPE)
    if not isinstance(circuits, Mapping):
        kind = type(circuits).__name__
        raise QverdictError(f"circuits() returned {kind}, not a dict", file=file, remedy=_SHAPE)
    for name in circuits:
        if not isinstance(name, str) or not name:
            raise QverdictError(f"a circuit's name must be text, not {name!r:.60}", file=file)

    modes = getattr(module, "EQUIVALENCE", {})
    if not isinstance(modes, Mapping):
        raise QverdictError(
            "EQUIVALENCE must be a dict", file=file, remedy="Write: {'name': 'unitary', ...}"
        )
    for name in modes:
        if name not in circuits:
            raise QverdictError(f"EQUIVALENCE names {name!r}, which is not a circuit", file=file)
    return [
        Entry(name, source, parse_equivalence(modes[name], file) if name in modes else None)
        for name, source in circuits.items()
    ]


@contextmanager
def running(path: Path, role: str) -> Iterator[ModuleType]:
    """Run a user's file. What it raises, or what is called in it meanwhile, names its line."""
    code = read_bytes(str(path))
    if encoding := wide_encoding(code):
        cause = f"{role} is saved as {encoding[:6].upper()}, which Python cannot run"
        raise QverdictError(cause, file=str(path), remedy="Save it as UTF-8.")
    try:
        with as_a_script(_MODULE, path) as module:
            exec(compile(code, str(path), "exec", dont_inherit=True), vars(module))
            yield module
    except (Exception, SystemExit) as error:
        raise _failure(error, str(path), role) from error


def _failure(error: BaseException, file: str, role: str) -> QverdictError:
    """Return the error as a message at the file's own line."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    line, text = (frames[-1].lineno, frames[-1].line) if frames else (None, None)
    if isinstance(error, SyntaxError) and error.filename == file:
        line, text = error.lineno, (error.text or "").strip()
    cause = f"{role} raised {type(error).__name__}: {error}"
    return QverdictError(cause, file=file, line=line, text=text)
