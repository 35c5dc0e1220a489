"""Reporting what goes wrong in a protocol's own code."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from qverdict.errors import QverdictError
from qverdict.network.engine.whereabouts import protocol_frames
from qverdict.plaintext import printable
from qverdict.status import NOT_DONE


@contextmanager
def as_itself() -> Iterator[None]:
    """Show a protocol's own exception as Python would, without the engine's frames."""
    try:
        yield
    except QverdictError as error:
        notes = ", ".join(getattr(error, "__notes__", ()))
        error.remedy = " ".join(filter(None, (error.remedy, notes and f"({notes})")))
        raise
    except (Exception, SystemExit) as error:
        shown = traceback.TracebackException.from_exception(error)
        shown.stack = traceback.StackSummary.from_list(protocol_frames(shown.stack))
        if not (shown.stack or isinstance(error, SyntaxError) or hasattr(error, "__notes__")):
            raise
        lines = "".join(shown.format()).rstrip().split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        sys.exit(NOT_DONE)
