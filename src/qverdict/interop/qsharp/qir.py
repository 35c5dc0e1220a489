"""The QIR that the QDK writes for the Adaptive_RIF profile: blocks that only branch forward."""

from __future__ import annotations

import re
from typing import NamedTuple

_CALL = re.compile(r"(?:%\w+ = )?call [^@]*@([^(]+)\((.*)\)")
_ADDRESS = re.compile(r"inttoptr \(i64 (\d+) to [^)]*\)")
_NOTE = re.compile(r", !dbg .*")


class Call(NamedTuple):
    name: str
    arguments: list[str]
    """Each is a number, the number of a qubit or of a result, or a variable such as `%var_1`."""


class Block(NamedTuple):
    lines: list[str]
    test: str | None
    targets: list[str]


def parse(text: str) -> dict[str, Block]:
    """Return the entry point's blocks, each before those that it branches to."""
    body = text.partition("\ndefine ")[2].partition("\n}")[0]
    _, *parts = re.split(r"(?m)^(\w+):$", _NOTE.sub("", _ADDRESS.sub(r"\1", body)))
    blocks = {}
    for label, code in zip(parts[::2], parts[1::2], strict=True):
        *lines, last = (line.strip() for line in code.strip().split("\n"))
        test = re.match(r"br i1 ([^,]+),", last)
        blocks[label] = Block(lines, test and test[1], re.findall(r"label %(\w+)", last))
    return blocks


def as_call(line: str) -> Call | None:
    match = _CALL.fullmatch(line)
    if match is None:
        return None
    name = match[1].removeprefix("__quantum__qis__").removeprefix("__quantum__rt__")
    return Call(name, [part.split()[-1] for part in match[2].split(",") if part])


def joins(blocks: dict[str, Block]) -> dict[str, str | None]:
    """Return for each block the first one that every path from it goes through."""
    order = {label: k for k, label in enumerate(blocks)}
    after: dict[str, str | None] = {}
    for label, block in reversed(blocks.items()):
        ends: list[str | None] = [*block.targets]
        while len(set(ends)) > 1 and None not in ends:
            earliest = min(ends, key=lambda end: order[end or ""])
            ends = [after[end] if end and end == earliest else end for end in ends]
        after[label] = ends[0] if len(set(ends)) == 1 else None
    return after
