"""Feed two different gate lists into a residual, in an order that keeps its clusters small."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from qverdict.budget import Budget
from qverdict.circuit import Op
from qverdict.circuit.op import meaning
from qverdict.circuit.wires import wires
from qverdict.equivalence.finding import NotApplicableError
from qverdict.equivalence.residual import EDITED, GOLDEN, Residual, factor, off_identity
from qverdict.simulate.fuse import Block, fuse
from qverdict.simulate.matrices import NOT_GATES, is_unitary, matrix, product
from qverdict.simulate.swaps import renamed

WIDEST_CLUSTER = 7


class _Swap(NamedTuple):
    qubits: tuple[int, ...]


class _Event(NamedTuple):
    """What is not a plain gate must meet its twin. Gates under one condition count as one."""

    qubits: tuple[int, ...]
    ops: tuple[Op, ...]


_Step = Block | _Swap | _Event


def zip_into(
    residual: Residual,
    golden: Sequence[Op],
    edited: Sequence[Op],
    budget: Budget,
    *,
    backward: bool = False,
) -> None:
    """Absorb both lists, or raise `NotApplicableError`. `backward` starts at their ends."""
    sides = [list(_steps(ops, residual, budget)) for ops in (golden, edited)]
    if backward:
        sides = [[_undone(step) for step in reversed(steps)] for steps in sides]
    _Zipper(residual, [_Front(steps) for steps in sides]).close(budget)


def _undone(step: _Step) -> _Step:
    return Block(step.qubits, step.matrix.conj().T) if isinstance(step, Block) else step


def _steps(ops: Sequence[Op], residual: Residual, budget: Budget) -> Iterator[_Step]:
    held: _Event | None = None
    for step in fuse(ops, 2):
        budget.check_time()
        if isinstance(step, Op) and is_unitary(step):
            if len(step.qubits) > WIDEST_CLUSTER:
                raise NotApplicableError(f"an edited gate acts on {len(step.qubits)} qubits")
            step = Block(step.qubits, matrix(step))
        if held is not None:
            qubits = tuple(dict.fromkeys(held.qubits + step.qubits))
            if isinstance(step, Op):
                gate = step.name not in NOT_GATES and step.condition == held.ops[0].condition
                if gate and len(qubits) <= 3:
                    held = _Event(qubits, (*held.ops, step))
                    continue
            if isinstance(step, Op) or not set(held.qubits).isdisjoint(step.qubits):
                yield held
                held = None
        if isinstance(step, Block):
            yield from _unswapped(step, residual) if residual.permute else (step,)
        elif step.name in NOT_GATES:
            yield _Event(step.qubits, (step,))
        else:
            held = _Event(step.qubits, (step,))
    if held is not None:
        yield held


def _unswapped(block: Block, residual: Residual) -> Sequence[_Step]:
    """Take a two-qubit block apart if it is only one-qubit gates, and perhaps a swap."""
    if len(block.qubits) == 2:
        low, high = block.qubits
        tensor = block.matrix.reshape(2, 2, 2, 2)
        for order, then in (((0, 2, 1, 3), ()), ((1, 2, 0, 3), (_Swap(block.qubits),))):
            if found := factor(tensor.transpose(order), residual.slack):
                residual.error += found[2]
                return (Block((high,), found[0]), Block((low,), found[1]), *then)
    return (block,)


class _Front:
    def __init__(self, steps: Sequence[_Step]) -> None:
        self.steps = steps
        self.taken = 0
        self._wires: list[Sequence[Hashable]] = [
            tuple({w for op in step.ops for w in wires(op)})
            if isinstance(step, _Event)
            else step.qubits
            for step in steps
        ]
        self._lanes: dict[Hashable, deque[int]] = {}
        for k, used in enumerate(self._wires):
            for wire in used:
                self._lanes.setdefault(wire, deque()).append(k)
        self.ready = {k for k in range(len(steps)) if self._is_ready(k)}

    def next_on(self, wires: Sequence[Hashable]) -> list[int]:
        firsts = (lane[0] for wire in wires if (lane := self._lanes.get(wire)))
        return [k for k in dict.fromkeys(firsts) if k in self.ready]

    def take(self, k: int) -> list[int]:
        self.ready.remove(k)
        self.taken += 1
        freed = []
        for wire in self._wires[k]:
            lane = self._lanes[wire]
            lane.popleft()
            if lane and self._is_ready(lane[0]):
                freed.append(lane[0])
        self.ready.update(freed)
        return freed

    def _is_ready(self, k: int) -> bool:
        return all(self._lanes[wire][0] == k for wire in self._wires[k])


class _Zipper:
    def __init__(self, residual: Residual, fronts: Sequence[_Front]) -> None:
        self.residual = residual
        self.fronts = fronts
        self.to_try = [(side, k) for side in (GOLDEN, EDITED) for k in sorted(fronts[side].ready)]

    def close(self, budget: Budget) -> None:
        while any(front.ready for front in self.fronts):
            budget.check_time()
            if self.to_try:
                side, k = self.to_try.pop()
                if k in self.fronts[side].ready:
                    self._try(side, k)
            else:
                self._grow()

    def _try(self, side: int, k: int) -> None:
        """Take a step if that makes no cluster larger, at least once its twin is taken too."""
        step = self.fronts[side].steps[k]
        clusters = self.residual.touched(side, step.qubits)
        facing = [wire for cluster in clusters for wire in cluster.wires[1 - side]]
        other = self.fronts[1 - side]
        if isinstance(step, _Swap):
            self.residual.swap(side, *step.qubits)
            self._taken(side, step.qubits, (side, k))
        elif isinstance(step, _Event):
            for j in other.next_on(facing) if facing else other.ready:
                twin = other.steps[j]
                if isinstance(twin, _Event) and self._meet(side, step, twin, facing):
                    self._taken(side, step.qubits, (side, k), (1 - side, j))
                    return
        elif len(clusters) <= 1:
            self._absorb((side, k))
        elif len(facing) == len(clusters):
            for j in other.next_on(facing):
                twin = other.steps[j]
                if isinstance(twin, Block) and sorted(twin.qubits) == sorted(facing):
                    self._absorb((side, k), (1 - side, j))

    def _grow(self) -> None:
        options = []
        for side, front in enumerate(self.fronts):
            other = self.fronts[1 - side]
            for k in front.ready:
                if isinstance(step := front.steps[k], Block):
                    clusters = self.residual.touched(side, step.qubits)
                    facing = [wire for cluster in clusters for wire in cluster.wires[1 - side]]
                    answered = any(
                        set(other.steps[j].qubits) <= set(facing) for j in other.next_on(facing)
                    )
                    if len(facing) <= WIDEST_CLUSTER:
                        options.append((not answered, len(facing), k / len(front.steps), side, k))
        if not options:
            raise NotApplicableError(
                f"the difference spreads over more than {WIDEST_CLUSTER} qubits, "
                "or reaches a measurement"
            )
        self._absorb(min(options)[-2:])

    def _absorb(self, *moves: tuple[int, int]) -> None:
        blocks = [(side, self.fronts[side].steps[k]) for side, k in moves]
        side, first = blocks[0]
        joined = [w for c in self.residual.touched(side, first.qubits) for w in c.wires[side]]
        self.residual.absorb(*((s, b) for s, b in blocks if isinstance(b, Block)))
        self._taken(side, joined, *moves)

    def _taken(self, side: int, changed: Sequence[int], *moves: tuple[int, int]) -> None:
        for mover, k in moves:
            self.to_try += ((mover, freed) for freed in self.fronts[mover].take(k))
        for cluster in self.residual.touched(side, changed):
            for s, front in enumerate(self.fronts):
                self.to_try += ((s, k) for k in front.next_on(cluster.wires[s]))

    def _meet(self, side: int, event: _Event, twin: _Event, facing: Sequence[int]) -> bool:
        if sorted(facing) != sorted(twin.qubits) or len(facing) != len(event.qubits):
            return False
        ops = renamed(event.ops, dict(zip(event.qubits, facing, strict=True)))
        first, error = ops[0], 0.0
        if list(map(meaning, ops)) != list(map(meaning, twin.ops)):
            if {first.name, twin.ops[0].name} & NOT_GATES or len(facing) > WIDEST_CLUSTER:
                return False
            if first.condition != twin.ops[0].condition:
                return False
            error = off_identity(product(ops, facing) @ product(twin.ops, facing).conj().T)[1]
        if error > self.residual.slack:
            return False
        up_to_z = first.name in ("measure", "reset") and first.condition is None
        clusters = self.residual.touched(side, event.qubits)
        if not all(self.residual.clear(cluster, up_to_z=up_to_z) for cluster in clusters):
            return False
        self.residual.error += error
        return True
