"""Multiply neighbouring gates into blocks, so that a large state is traversed less often."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qverdict.circuit import Op
from qverdict.simulate.matrices import Array, is_unitary, matrix, product


class Block(NamedTuple):
    """A matrix on a few qubits, the first of them least significant."""

    qubits: tuple[int, ...]
    matrix: Array


class _Open:
    __slots__ = ("ops", "qubits")

    def __init__(self) -> None:
        self.qubits: dict[int, None] = {}
        self.ops: list[Op] = []

    def close(self) -> Block:
        if len(self.ops) == 1:
            return Block(self.ops[0].qubits, matrix(self.ops[0]))
        qubits = tuple(self.qubits)
        return Block(qubits, product(self.ops, qubits))


def fuse(ops: Iterable[Op], width: int) -> Iterator[Block | Op]:
    """Yield blocks on at most `width` qubits. Wider gates, and all that is not an unconditional
    gate, come through unchanged and in their order."""
    open_on: dict[int, _Open] = {}
    phases = _Open()

    def close(block: _Open) -> Block:
        for qubit in block.qubits:
            del open_on[qubit]
        return block.close()

    for op in ops:
        touched = list({id(b): b for q in op.qubits if (b := open_on.get(q))}.values())
        if len(op.qubits) > width or not is_unitary(op):
            yield from map(close, touched)
            yield op
            continue
        if not op.qubits:
            phases.ops.append(op)
            continue
        touched.sort(key=lambda block: len(block.qubits))
        while len({*op.qubits}.union(*(block.qubits for block in touched))) > width:
            yield close(touched.pop())
        block = touched.pop() if touched else _Open()
        for other in touched:
            block.ops += other.ops
            block.qubits.update(other.qubits)
        block.ops.append(op)
        block.qubits.update(dict.fromkeys(op.qubits))
        for qubit in block.qubits:
            open_on[qubit] = block

    for block in {id(b): b for b in open_on.values()}.values():
        yield block.close()
    if phases.ops:
        yield phases.close()
