"""The gates that the language and its two standard include files provide."""

from __future__ import annotations

from typing import NamedTuple

from qverdict.circuit import GATES


class LibraryGate(NamedTuple):
    """The operation `name` under `controls`; `num_qubits` counts those too."""

    name: str
    num_params: int
    num_qubits: int
    controls: tuple[int, ...] = ()


def _gates(names: str, **renamed: str) -> dict[str, LibraryGate]:
    keys = {name: name for name in names.split()} | renamed
    return {
        name: LibraryGate(key, GATES[key].num_params, GATES[key].num_qubits)
        for name, key in keys.items()
    }


_COMMON = "p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu"
_COMMON += " id u1 u2 u3"

BUILT_IN = {2: _gates("", U="u", CX="cx"), 3: _gates("gphase", U="u")}

LIBRARIES = {
    "stdgates.inc": _gates(_COMMON, CX="cx", phase="p", cphase="cp"),
    "qelib1.inc": {
        **_gates(
            f"{_COMMON} u sxdg cu1 cu3 csx rxx rzz rccx", CX="cx", rc3x="rcccx", c3sqrtx="c3sx"
        ),
        "u0": LibraryGate("id", 1, 1),
        "c3x": LibraryGate("x", 0, 4, (1, 1, 1)),
        "c4x": LibraryGate("x", 0, 5, (1, 1, 1, 1)),
    },
}

DELAY = LibraryGate("delay", 1, 1)
"""What Qiskit means when it writes `opaque delay(t) q;`."""

DISPUTED_PHASE = frozenset({"u", "u2", "u3"})
"""The gates to which Qiskit and the OpenQASM 3 specification give different global phases."""
