"""Make a circuit smaller for as long as it still shows a fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import ControlFlowOp, Store

_MOST_FOR_PAIRS = 16


def shrink(circuit: Any, fails: Callable[[Any], bool]) -> Iterator[Any]:
    """Yield ever smaller circuits that fail, so that the caller can stop at any time."""
    size = len(circuit.data)
    while True:
        for circuit in _thinned(circuit, size, fails):  # noqa: B020
            yield circuit
        smaller = next(filter(fails, _simpler(circuit)), None)
        if smaller is None:
            return
        yield (circuit := smaller)
        size = len(circuit.data)


def _thinned(circuit: Any, size: int, fails: Callable[[Any], bool]) -> Iterator[Any]:
    """Drop runs of instructions, of half the length each time, until no single one can go."""
    while size:
        start, dropped = 0, False
        while start < len(circuit.data):
            rest = _holding(circuit, [*circuit.data[:start], *circuit.data[start + size :]])
            if fails(rest):
                circuit, dropped = rest, True
                yield circuit
            else:
                start += size
        size = 1 if size == 1 and dropped else min(size, len(circuit.data)) // 2


def _simpler(circuit: Any) -> Iterator[Any]:
    data = list(circuit.data)
    for k, instruction in enumerate(data):
        if (body := _body(instruction)) is not None:
            opened = _holding(circuit, data[:k])
            opened.compose(body, instruction.qubits, instruction.clbits, inplace=True)
            for later in data[k + 1 :]:
                opened.append(later)
            yield opened
    if (narrower := _without_idle_wires(circuit)) is not None:
        yield narrower
    # Two gates that undo each other may be needed together or not at all.
    for pair in combinations(range(len(data)), 2) if len(data) <= _MOST_FOR_PAIRS else ():
        yield _holding(circuit, [item for k, item in enumerate(data) if k not in pair])


def _body(instruction: Any) -> Any:
    if instruction.is_standard_gate():
        return None
    operation = instruction.operation
    body = operation.blocks[0] if isinstance(operation, ControlFlowOp) else None
    body = getattr(operation, "definition", None) if body is None else body
    if body is None or body.num_vars:
        return None
    jumps = isinstance(operation, ControlFlowOp) and operation.name.endswith("_loop")
    return None if jumps else body


def _holding(circuit: Any, data: Sequence[Any]) -> Any:
    copy = circuit.copy_empty_like()
    for instruction in data:
        copy._append(instruction)
    return copy


def _without_idle_wires(circuit: Any) -> Any:
    if circuit.num_vars or any(
        isinstance(i.operation, ControlFlowOp | Store) for i in circuit.data
    ):
        return None
    used = {wire for item in circuit.data for wire in (*item.qubits, *item.clbits)}
    qubits, bits = ([w for w in wires if w in used] for wires in (circuit.qubits, circuit.clbits))
    if not qubits or len(used) == circuit.width():
        return None
    narrow = QuantumCircuit(len(qubits), len(bits), global_phase=circuit.global_phase)
    place = dict(zip([*qubits, *bits], [*narrow.qubits, *narrow.clbits], strict=True)).get
    for item in circuit.data:
        narrow.append(item.operation, [*map(place, item.qubits)], [*map(place, item.clbits)])
    return narrow
