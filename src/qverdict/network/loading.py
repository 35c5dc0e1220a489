"""From what the user names to an `Application`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from qverdict.errors import QverdictError
from qverdict.network.api import Application
from qverdict.network.files import read_source

_MODULE = "__qverdict_protocol__"
_CIRCUITS = (".qasm", ".qasm2", ".qasm3", ".qs")
_SHAPE = 'Write: APPLICATION = Application(name="mine", roles={"alice": alice, "bob": bob})'


@contextmanager
def load(source: Application | str | os.PathLike[str]) -> Iterator[Application]:
    """Within the block, a user's file can import its neighbours, as a script can."""
    if isinstance(source, Application):
        yield source
    elif not is_file(source):
        from qverdict.network import protocols

        yield protocols.find(os.fspath(source))
    elif os.fspath(source).lower().endswith(_CIRCUITS):
        from qverdict.network.distributed import as_application

        yield as_application(source)
    else:
        with users_module(os.fspath(source), _MODULE) as module:
            yield _only_application(module, os.fspath(source))


@contextmanager
def users_module(file: str, name: str) -> Iterator[ModuleType]:
    """Run a user's Python file afresh, with its folder on the import path."""
    folder, no_bytecode = os.path.dirname(os.path.abspath(file)), sys.dont_write_bytecode
    sys.path.insert(0, folder)
    # Cached bytecode hides an edit that keeps a file's size and second.
    sys.dont_write_bytecode = True
    try:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = os.path.abspath(file)
        exec(compile(read_source(file, "Python"), file, "exec", dont_inherit=True), vars(module))
        yield module
    finally:
        sys.dont_write_bytecode = no_bytecode
        with suppress(ValueError):
            sys.path.remove(folder)


def is_file(source: str | os.PathLike[str]) -> bool:
    """Go by the spelling, so that a stray file called qkd cannot stand in for the protocol."""
    return not isinstance(source, str) or any(mark in source for mark in (".", "/", os.sep))


def _only_application(module: ModuleType, file: str) -> Application:
    if isinstance(named := getattr(module, "APPLICATION", None), Application):
        return named
    found = {id(value): value for value in vars(module).values() if isinstance(value, Application)}
    if len(found) != 1:
        cause = "several applications, and none called APPLICATION" if found else "no Application"
        raise QverdictError(f"the file holds {cause}", file=file, remedy=_SHAPE)
    return found.popitem()[1]
