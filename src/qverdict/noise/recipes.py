"""Each standard gate in one-qubit gates and `cx`, at the cost that Qiskit's translator gives it."""

from __future__ import annotations

from collections.abc import Callable
from math import pi

from qverdict.circuit import Op

PULSES = {
    **dict.fromkeys(("id", "z", "s", "sdg", "t", "tdg", "rz", "p", "u1"), 0),
    **dict.fromkeys(("x", "y", "h", "sx", "sxdg", "u2"), 1),
    **dict.fromkeys(("rx", "ry", "r"), 2),
}
"""How many `sx` and `x` gates each one-qubit gate takes, between free `rz` gates.

The cost of `u` and `u3` depends on their first angle.
"""


def _gates(text: str, *angles: float) -> list[Op]:
    """Read "h1 cx01 rz1": names, each followed by its qubits. Rotations take `angles` in turn."""
    remaining = iter(angles)
    ops = []
    for word in text.split():
        name = word.rstrip("0123")
        count = {"rz": 1, "ry": 1, "p": 1, "u": 3}.get(name, 0)
        params = tuple(next(remaining) for _ in range(count))
        ops.append(Op(name, tuple(map(int, word[len(name) :])), params))
    return ops


def _cp(lam: float) -> list[Op]:
    return _gates("p0 cx01 p1 cx01 p1", lam / 2, -lam / 2, lam / 2)


def _cu(theta: float, phi: float, lam: float, gamma: float = 0.0) -> list[Op]:
    mean = (lam + phi) / 2
    angles = (gamma + mean, lam - mean, -theta / 2, 0.0, -mean, theta / 2, phi, 0.0)
    return _gates("p0 p1 cx01 u1 cx01 u1", *angles)


def _c3sx() -> list[Op]:
    ops: list[Op] = []
    parities = ("", "cx01", "cx01", "cx12", "cx02", "cx12", "cx02")
    for k, (parity, control) in enumerate(zip(parities, "0112222", strict=True)):
        half = (-1) ** k * pi / 16
        root = f"h3 p{control} cx{control}3 p3 cx{control}3 p3 h3"
        ops += _gates(f"{parity} {root}", half, -half, half)
    return ops


def _fixed(text: str) -> Callable[[], list[Op]]:
    return lambda: _gates(text)


_CCX = "h2 cx12 tdg2 cx02 t2 cx12 tdg2 cx02 t1 t2 h2 cx01 t0 tdg1 cx01"
_CS = "t0 cx01 tdg1 cx01 t1"
_MARGOLUS = "h3 t3 cx23 tdg3 h3"

RECIPES: dict[str, Callable[..., list[Op]]] = {
    "cx": _fixed("cx01"),
    "cy": _fixed("sdg1 cx01 s1"),
    "cz": _fixed("h1 cx01 h1"),
    "ch": _fixed("s1 h1 t1 cx01 tdg1 h1 sdg1"),
    "cs": _fixed(_CS),
    "csdg": _fixed("tdg0 cx01 t1 cx01 tdg1"),
    "csx": _fixed(f"h1 {_CS} h1"),
    "crx": lambda a: _gates("h1 rz1 cx01 rz1 cx01 h1", a / 2, -a / 2),
    "cry": lambda a: _gates("ry1 cx01 ry1 cx01", a / 2, -a / 2),
    "crz": lambda a: _gates("rz1 cx01 rz1 cx01", a / 2, -a / 2),
    "cp": _cp,
    "cu1": _cp,
    "cu": _cu,
    "cu3": _cu,
    "swap": _fixed("cx01 cx10 cx01"),
    "iswap": _fixed("s0 s1 h0 cx01 cx10 h1"),
    "dcx": _fixed("cx01 cx10"),
    "ecr": _fixed("s0 sx1 cx01 x0"),
    "rxx": lambda a: _gates("h0 h1 cx01 rz1 cx01 h0 h1", a),
    "ryy": lambda a: _gates("sxdg0 sxdg1 cx01 rz1 cx01 sx0 sx1", a),
    "rzz": lambda a: _gates("cx01 rz1 cx01", a),
    "rzx": lambda a: _gates("h1 cx01 rz1 cx01 h1", a),
    "xx_plus_yy": lambda a, b: _gates(
        "rz0 sdg1 sx1 s1 s0 cx10 ry1 ry0 cx10 sdg0 sdg1 sxdg1 s1 rz0", b, -a / 2, -a / 2, -b
    ),
    "xx_minus_yy": lambda a, b: _gates(
        "rz1 sdg0 sx0 s0 s1 cx01 ry0 ry1 cx01 sdg1 sdg0 sxdg0 s0 rz1", -b, a / 2, -a / 2, b
    ),
    "ccx": _fixed(_CCX),
    "ccz": _fixed(f"h2 {_CCX} h2"),
    "cswap": _fixed(f"cx21 {_CCX} cx21"),
    "rccx": _fixed("h2 t2 cx12 tdg2 cx02 t2 cx12 tdg2 h2"),
    "rcccx": _fixed(f"{_MARGOLUS} cx03 t3 cx13 tdg3 cx03 t3 cx13 tdg3 {_MARGOLUS}"),
    "c3sx": _c3sx,
}
"""Each is right up to global phase."""
