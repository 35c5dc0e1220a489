"""Runs of gates that share a control, and so can share one pair.

A copy of a qubit's Z value stays true for as long as everything done to the qubit commutes with Z.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush

from qverdict.circuit import GATES, Op

_DIAGONAL = frozenset(
    {"id", "z", "s", "sdg", "t", "tdg", "rz", "p", "u1", "rzz", "ccz", "crz", "gphase"}
)
_SYMMETRIC = frozenset({"cz", "cp", "cu1", "cs", "csdg", "rzz"})


def control_runs(ops: Sequence[Op], *, share: bool) -> list[list[int]]:
    """Return the indices of the two-qubit gates among native operations, grouped in runs."""
    gates = [index for index, op in enumerate(ops) if len(op.qubits) == 2]
    if not share:
        return [[index] for index in gates]
    return list(_stretches(ops, {index: ops[index].qubits[:1] for index in gates}).values())


def turned_gates(ops: Sequence[Op]) -> set[int]:
    """Return the symmetric gates whose second qubit makes the better control.

    This is a vertex cover, taken greedily: the stretch with most gates left claims them all.
    """
    symmetric = {
        index: op.qubits
        for index, op in enumerate(ops)
        if op.name in _SYMMETRIC and not op.controls
    }
    stretches = _stretches(ops, symmetric)
    # Of two equals, the one that ends first holds its link qubit for less time.
    waiting = [(-len(gates), gates[-1], key) for key, gates in stretches.items()]
    heapify(waiting)
    controls: dict[int, int] = {}
    while waiting:
        claimed, last, key = heappop(waiting)
        left = stretches[key] = [index for index in stretches[key] if index not in controls]
        if len(left) == -claimed:
            controls.update(dict.fromkeys(left, key[0]))
        elif left:
            heappush(waiting, (-len(left), last, key))
    return {index for index, control in controls.items() if control != symmetric[index][0]}


def _stretches(
    ops: Sequence[Op], wanted: dict[int, tuple[int, ...]]
) -> dict[tuple[int, int], list[int]]:
    """Group the wanted gates by each wanted qubit, and how often its Z value has changed."""
    changes: dict[int, int] = defaultdict(int)
    found: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, op in enumerate(ops):
        for qubit in wanted.get(index, ()):
            found[qubit, changes[qubit]].append(index)
        if op.name not in _DIAGONAL and op.name not in _SYMMETRIC:
            held = len(op.controls) + (GATES[op.name].num_controls if op.name in GATES else 0)
            for qubit in op.qubits[held:]:
                changes[qubit] += 1
    return found
