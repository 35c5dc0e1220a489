"""Writing a file so that a kill, a full disk or a second writer leaves it whole."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from qverdict.errors import QverdictError


def write_atomically(path: Path, data: bytes) -> None:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".qverdict-{os.urandom(8).hex()}.tmp"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise QverdictError(f"cannot write the file: {error.strerror}", file=str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
