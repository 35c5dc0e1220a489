"""Reading the text files that a user gives a run."""

from __future__ import annotations

from qverdict.errors import QverdictError
from qverdict.qasm.decoding import read_text


def read_source(file: str, language: str) -> str:
    """Return the text in whatever encoding an editor saved it."""
    try:
        return read_text(file)
    except QverdictError as error:
        if "OpenQASM" in (error.remedy or ""):  # that reader's advice is for circuits
            raise QverdictError(f"this is not {language} text", file=file) from None
        raise
