"""Seeded single-line edits of an OpenQASM 2 file, made on its text with no reader of ours."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

KINDS = (
    "deleted line",
    "swapped operands",
    "wrong qubit",
    "wrong gate",
    "large angle error",
    "small angle error",
    "stray gate",
    "cancelling pair",
    "exchanged lines",
    "wrong bit or value",
)
# Most lines are plain gates; drawing the site first keeps the rare sites from being missed.
SITES = {"gate": 4, "definition": 6, "condition": 6, "measurement": 1}

_STATEMENT = re.compile(
    r"(?P<indent>\s*)(?P<test>if\s*\(\w+==(?P<value>\d+)\)\s*)?(?P<name>\w+)(?:\((?P<angles>.*)\))?"
    r"\s+(?P<qubits>[^;>]*?)(?:\s*->\s*(?P<bit>[^;]*))?;"
)
_NOT_OPERATIONS = {"OPENQASM", "include", "qreg", "creg", "gate"}
_FAMILIES = (
    ("id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "sx", "reset"),
    ("rx", "ry", "rz", "u1"),
    ("cx", "cy", "cz", "ch", "swap"),
    ("cu1", "crz", "crx", "rzz"),
    ("ccx", "cswap", "majority", "unmaj"),
)
_STRAYS = ("x", "y", "z", "h", "s", "t", "rz(0.3)", "ry(0.01)")
_PAIRS = (("h", "h"), ("x", "x"), ("s", "sdg"), ("rx(0.7)", "rx(-0.7)"), ("cx", "cx"))


class TextEdit(NamedTuple):
    """The lines `old`, which stand between `before` and `after`, become `new`."""

    kind: str
    site: str
    before: tuple[str, ...]
    old: tuple[str, ...]
    new: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def golden(self) -> str:
        return "".join(self.before + self.old + self.after)

    @property
    def edited(self) -> str:
        return "".join(self.before + self.new + self.after)

    @property
    def lines(self) -> set[int]:
        """The edited line, with any other whose edit would have given the very same file."""
        first = last = len(self.before) + 1
        if self.old and self.new:
            return set(range(first, first + len(self.new)))
        (line,) = self.old + self.new
        while first > 1 and self.before[first - 2] == line:
            first -= 1
        for following in self.after:
            if following != line:
                break
            last += 1
        end = self.edited.rstrip("\r\n").count("\n") + 1
        return {min(number, end) for number in range(first, last + 1)}


class _Line(NamedTuple):
    index: int
    site: str
    parts: re.Match[str]
    in_scope: list[str]


def is_operation(line: str) -> bool:
    parts = _STATEMENT.match(line)
    return parts is not None and parts["name"] not in _NOT_OPERATIONS


def draw(text: str, kind: str, rng: Random) -> TextEdit | None:
    """Return an edit of this kind, if the file has a line for one. It may be invalid OpenQASM."""
    lines = tuple(text.splitlines(keepends=True))
    bits = _declared("creg", text)
    operations = list(_operations(lines, _declared("qreg", text)))
    # Each line's turn comes at a random time, at a rate that its site shares among its lines.
    crowd = {site: sum(line.site == site for line in operations) for site in SITES}
    turns = [rng.expovariate(SITES[line.site] / crowd[line.site]) for line in operations]
    for _, line in sorted(zip(turns, operations, strict=True), key=lambda pair: pair[0]):
        if change := _change(kind, line, lines, bits, rng):
            count, new = change
            at, end = line.index, line.index + count
            if new != lines[at:end]:
                return TextEdit(kind, line.site, lines[:at], lines[at:end], new, lines[end:])
    return None


def _declared(keyword: str, text: str) -> list[str]:
    registers = re.findall(rf"^{keyword} (\w+)\[(\d+)\]", text, re.MULTILINE)
    return [f"{name}[{k}]" for name, size in registers for k in range(int(size))]


def _operations(lines: tuple[str, ...], qubits: list[str]) -> Iterator[_Line]:
    arguments: list[str] = []
    for index, line in enumerate(lines):
        if line.startswith("gate "):
            arguments = re.findall(r"\w+", line)[2:]
        elif line.startswith("}"):
            arguments = []
        elif is_operation(line) and (parts := _STATEMENT.match(line))["name"] != "barrier":
            site = "condition" if parts["test"] else "measurement" if parts["bit"] else "gate"
            yield _Line(index, "definition" if arguments else site, parts, arguments or qubits)


def _change(
    kind: str, line: _Line, lines: tuple[str, ...], bits: list[str], rng: Random
) -> tuple[int, tuple[str, ...]] | None:
    """Return how many lines go, from this one on, and the lines that come in their place."""
    parts, text = line.parts, lines[line.index]
    operands = [operand.strip() for operand in parts["qubits"].split(",")]

    def replaced(part: str, new: str) -> tuple[int, tuple[str, ...]]:
        return 1, (text[: parts.start(part)] + new + text[parts.end(part) :],)

    def inserted(*statements: str) -> tuple[int, tuple[str, ...]]:
        body = " ".join(f"{parts['test'] or ''}{statement};" for statement in statements)
        return 0, (parts["indent"] + body + ("\r\n" if text.endswith("\r\n") else "\n"),)

    match kind:
        case "deleted line":
            return 1, ()
        case "swapped operands" if len(operands) > 1:
            i, j = rng.sample(range(len(operands)), 2)
            operands[i], operands[j] = operands[j], operands[i]
            return replaced("qubits", ",".join(operands))
        case "wrong qubit" if others := [q for q in line.in_scope if q not in operands]:
            operands[rng.randrange(len(operands))] = rng.choice(others)
            return replaced("qubits", ",".join(operands))
        case "wrong gate" if family := next((f for f in _FAMILIES if parts["name"] in f), None):
            return replaced("name", rng.choice([name for name in family if name != parts["name"]]))
        case "large angle error" | "small angle error" if parts["angles"]:
            size = rng.uniform(0.1, 3.1) if "large" in kind else 10 ** rng.uniform(-7, -2)
            angles = parts["angles"].split(",")
            angles[rng.randrange(len(angles))] += f"{rng.choice((size, -size)):+.3e}"
            return replaced("angles", ",".join(angles))
        case "stray gate":
            return inserted(f"{rng.choice(_STRAYS)} {rng.choice(line.in_scope)}")
        case "cancelling pair":
            pair = rng.choice(_PAIRS)
            qubits = ",".join(rng.sample(line.in_scope, 2 if "cx" in pair else 1))
            return inserted(*(f"{gate} {qubits}" for gate in pair))
        case "exchanged lines" if (below := "".join(lines[line.index + 1 :][:1])).endswith("\n"):
            return (2, (below, text)) if is_operation(below) else None
        case "wrong bit or value" if parts["test"]:
            value = int(parts["value"])
            return replaced("value", str(value ^ 1 << rng.randrange(max(1, value.bit_length()))))
        case "wrong bit or value" if parts["bit"]:
            return replaced("bit", rng.choice(bits))
    return None
