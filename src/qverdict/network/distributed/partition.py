"""Deal qubits evenly to nodes so that few pairs are needed.

A net is the qubits of one run of gates, and costs a pair for each node it reaches past the first.
Several starts are each improved by Fiduccia and Mattheyses' passes, two nodes at a time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations, islice
from random import Random

Nets = Mapping[tuple[int, ...], int]
"""How many runs there are on each set of qubits."""
Homes = dict[int, int]

_WORK = 24_000
_STARTS = 3, 24
_PATIENCE = 40
"""How many moves a pass makes beyond its best, in search of a better one."""


def cost(nets: Nets, homes: Mapping[int, int]) -> int:
    return sum(weight * (len({homes[q] for q in net}) - 1) for net, weight in nets.items())


def round_robin(qubits: Sequence[int], nodes: int) -> Homes:
    return {qubit: place % nodes for place, qubit in enumerate(qubits)}


def min_cut(qubits: Sequence[int], nets: Nets, nodes: int) -> Homes:
    """Return a cheap partition whose sizes differ by one at most. It is never above round robin."""
    touching: dict[int, list[tuple[int, ...]]] = {qubit: [] for qubit in qubits}
    for net in nets:
        for qubit in net:
            touching[qubit].append(net)
    size = nodes * (len(qubits) + sum(map(len, nets)))
    count = max(_STARTS[0], min(_STARTS[1], _WORK // size))
    starts = islice(_starts(touching, nets, nodes), count)
    best = min((_improved(homes, touching, nets) for homes in starts), key=lambda h: cost(nets, h))
    numbers = {node: k for k, node in enumerate(dict.fromkeys(best[q] for q in qubits))}
    return {qubit: numbers[best[qubit]] for qubit in qubits}


Touching = Mapping[int, Sequence[tuple[int, ...]]]


def _starts(touching: Touching, nets: Nets, nodes: int) -> Iterator[Homes]:
    def blocks(order: Sequence[int]) -> Homes:
        return {qubit: place * nodes // len(order) for place, qubit in enumerate(order)}

    order, random = list(touching), Random(0)
    yield blocks(order)
    yield round_robin(order, nodes)
    # A qubit with few neighbours is likely to be at the rim, where a sweep should begin.
    order.sort(key=lambda qubit: len(touching[qubit]))
    while True:
        yield blocks(_grown(order, touching, nets))
        order.sort(key=lambda _: random.random())
        yield blocks(order)


def _grown(seeds: Sequence[int], touching: Touching, nets: Nets) -> list[int]:
    """Order the qubits so that each is the one most tied to those before it."""
    pull = dict.fromkeys(seeds, 0)
    waiting = [(0, place, qubit) for place, qubit in enumerate(seeds)]
    order: list[int] = []
    reached = set()
    while waiting:
        if (qubit := heappop(waiting)[2]) not in pull:
            continue
        del pull[qubit]
        order.append(qubit)
        for net in touching[qubit]:
            if net not in reached:
                reached.add(net)
                for other in filter(pull.__contains__, net):
                    pull[other] += nets[net]
                    heappush(waiting, (-pull[other], len(order), other))
    return order


def _improved(homes: Homes, touching: Touching, nets: Nets) -> Homes:
    members: dict[int, list[int]] = defaultdict(list)
    for qubit, node in homes.items():
        members[node].append(qubit)
    changed = set(members)
    while changed:
        spans = {tuple(sorted({homes[q] for q in net})) for net in nets}
        ends = {pair for span in spans for pair in combinations(span, 2)}
        todo, changed = sorted(pair for pair in ends if not changed.isdisjoint(pair)), set()
        for a, b in todo:
            sides = dict.fromkeys(members[a], 0) | dict.fromkeys(members[b], 1)
            if moves := _Pass(sides, touching, nets).best_moves():
                for qubit in moves:
                    homes[qubit] = a + b - homes[qubit]
                members[a], members[b] = ([q for q in sides if homes[q] == n] for n in (a, b))
                changed |= {a, b}
    return homes


class _Pass:
    """Moves each qubit of two nodes once, best first, even where that makes things worse."""

    def __init__(self, sides: Mapping[int, int], touching: Touching, nets: Nets) -> None:
        self._sides, self._touching, self._nets = sides, touching, nets
        self._counts: dict[tuple[int, ...], list[int]] = defaultdict(lambda: [0, 0])
        for qubit, side in sides.items():
            for net in touching[qubit]:
                self._counts[net][side] += 1
        self._gains = {
            qubit: sum(nets[net] * _saves(self._counts[net], side) for net in touching[qubit])
            for qubit, side in sides.items()
        }
        self._waiting = [[(-g, q) for q, g in self._gains.items() if sides[q] == s] for s in (0, 1)]
        for heap in self._waiting:
            heapify(heap)

    def best_moves(self) -> list[int]:
        """Return the first moves that together save most and leave the sizes even."""
        sizes = [len(heap) for heap in self._waiting]
        least = min(sizes)
        moves: list[int] = []
        saved = best = kept = 0
        while len(moves) < kept + _PATIENCE:
            tops = [top for side in (0, 1) if sizes[side] >= least and (top := self._top(side))]
            if not tops:
                break
            qubit = min(tops)[1]
            side = self._sides[qubit]
            saved += self._move(qubit, side)
            moves.append(qubit)
            sizes[side] -= 1
            sizes[1 - side] += 1
            if saved > best and min(sizes) >= least:
                best, kept = saved, len(moves)
        return moves[:kept]

    def _top(self, side: int) -> tuple[int, int] | None:
        heap = self._waiting[side]
        while heap and self._gains.get(heap[0][1]) != -heap[0][0]:
            heappop(heap)
        return heap[0] if heap else None

    def _move(self, qubit: int, side: int) -> int:
        gains = self._gains
        gain = gains.pop(qubit)
        for net in self._touching[qubit]:
            count = self._counts[net]
            before = _saves(count, 0), _saves(count, 1)
            count[side] -= 1
            count[1 - side] += 1
            change = _saves(count, 0) - before[0], _saves(count, 1) - before[1]
            for other in filter(gains.__contains__, net if any(change) else ()):
                if step := change[self._sides[other]]:
                    gains[other] += step * self._nets[net]
                    heappush(self._waiting[self._sides[other]], (-gains[other], other))
        return gain


def _saves(count: Sequence[int], side: int) -> int:
    """Return the pairs that one net saves when one of its qubits leaves this side."""
    return (count[side] == 1) - (count[1 - side] == 0)
