"""One circuit of a suite."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace

from qverdict.circuit import Circuit
from qverdict.equivalence.options import Equivalence
from qverdict.errors import QverdictError
from qverdict.regression.loading import CircuitLike, load
from qverdict.regression.options import parse_equivalence

_DIRECTIVE = re.compile(r"^[^\S\n]*//[^\S\n]*qverdict:(.*)$", re.MULTILINE)
_SETTING = re.compile(r"\s*equivalence\s*=\s*(\S+)\s*")


@dataclass(frozen=True)
class Entry:
    name: str
    source: CircuitLike
    equivalence: Equivalence | None = None

    def portable(self) -> Entry:
        """Return the entry in a form that another process can take, whatever classes made it."""
        if isinstance(self.source, str | os.PathLike):
            return self
        return replace(self, source=self.load())

    def load(self) -> Circuit:
        return load(self.source)

    def read(self) -> tuple[Circuit, Equivalence | None]:
        """Return the circuit, and the mode that the suite sets for it."""
        circuit = self.load()
        return circuit, self.equivalence or _mode_in_comment(circuit)


def _mode_in_comment(circuit: Circuit) -> Equivalence | None:
    text = circuit.texts.get(circuit.file or "", "")
    mode = None
    for directive in _DIRECTIVE.finditer(text) if "qverdict:" in text else ():
        line = text.count("\n", 0, directive.start()) + 1
        setting = _SETTING.fullmatch(directive[1])
        if mode or not setting:
            raise QverdictError(
                "the mode is set twice" if setting else "this is not a setting",
                file=circuit.file,
                line=line,
                text=directive[0],
                remedy="Write one comment such as: // qverdict: equivalence=unitary",
            )
        mode = parse_equivalence(setting[1], circuit.file, line)
    return mode
