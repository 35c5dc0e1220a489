"""Decide which qubits and bits of two circuits correspond, and pose the problem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from qverdict.budget import Budget
from qverdict.circuit import Circuit, Expr, Layout, Op
from qverdict.circuit.expr import substitute
from qverdict.equivalence.options import Equivalence, LogicOptions
from qverdict.equivalence.problem import Problem
from qverdict.equivalence.residual import Residual
from qverdict.equivalence.steps import Swap, steps_of
from qverdict.simulate.dense import STATES
from qverdict.simulate.finals import split_final_measurements
from qverdict.simulate.flatten import flatten
from qverdict.simulate.fuse import Block
from qverdict.simulate.matrices import Array, is_unitary
from qverdict.simulate.swaps import renamed, swaps_for

_FIRST_COPY = -(2**41)


@dataclass(frozen=True)
class Matching:
    """A wire is the golden's qubit of that number; wires past its last qubit are added as idle."""

    golden: list[Op]
    edited: list[Op]
    shared: tuple[int, ...]
    """The wires whose input both circuits have."""
    outputs: tuple[int, ...]
    """The wires whose output both circuits have, in the golden's order."""
    edited_in: Mapping[int, int]
    edited_out: Mapping[int, int]
    """For each wire, the edited circuit's qubit on which it starts, and on which it ends."""
    bits: frozenset[int]
    readouts: tuple[dict[int, int], dict[int, int]]
    measured: bool
    """Whether either circuit measures. If neither does, `readouts` covers every output."""
    guessed: bool = False
    """The unmeasured qubits were matched by following swaps, not by their order."""

    def problem(self, mode: Equivalence, options: LogicOptions, *, explain: bool) -> Problem:
        golden, edited = self.golden, self.edited
        inputs = frozenset(self.shared if mode == Equivalence.UNITARY else ())
        # A wire that both sides reset first starts in zero, whatever it was given.
        inputs -= _reset_first(golden) & _reset_first(edited)
        golden, edited = (_without_idle_resets(ops, inputs) for ops in (golden, edited))
        dynamic = any(op.name in ("measure", "reset") for op in (*self.golden, *self.edited))
        return Problem(
            golden,
            edited,
            mode,
            options.tolerance,
            inputs,
            self.bits,
            self.readouts,
            global_phase=options.global_phase and mode == Equivalence.UNITARY and not dynamic,
            explain=explain,
        )


class _Side:
    def __init__(self, circuit: Circuit, other: Circuit) -> None:
        self.width = circuit.num_qubits
        self.layout = circuit.layout
        if self.layout and not other.layout and other.num_qubits == self.width:
            # The other circuit is on the device's qubits too, and has only lost its layout.
            self.layout = self.layout if len(self.layout.initial) == self.width else None
        ops = flatten(circuit)
        self.num_bits = circuit.num_bits
        self.measures = bool(_measured_qubits(ops))
        self.ops, finals = split_final_measurements(ops)
        self.ops += [op for op in finals if op.bits[0] < 0]
        self.finals = {op.bits[0]: op.qubits[0] for op in finals if op.bits[0] >= 0}
        self.mid = {bit for op in self.ops for bit in op.bits if bit >= 0}
        if order := self._spare_registers_last(circuit, other):
            self.ops = [_with_bits(op, order) for op in self.ops]
            self.finals = {order[bit]: qubit for bit, qubit in self.finals.items()}
            self.mid = {order[bit] for bit in self.mid}

    @property
    def places(self) -> Layout:
        everywhere = tuple(range(self.width))
        return self.layout or Layout(everywhere, everywhere)

    def _spare_registers_last(self, circuit: Circuit, other: Circuit) -> dict[int, int] | None:
        """Return a new order of bits if the other circuit lacks only mid-circuit registers."""
        common = [register for register in circuit.bit_registers if register in other.bit_registers]
        if circuit.num_bits <= other.num_bits or tuple(common) != other.bit_registers:
            return None
        spare = [r not in common for r in circuit.bit_registers for _ in range(r.size)]
        if any(spare[bit] for bit in self.finals):
            return None
        order = sorted(range(len(spare)), key=spare.__getitem__)
        return {bit: place for place, bit in enumerate(order)}

    def last_measured(self) -> dict[int, int]:
        """Return, for each bit, the qubit that ends holding it."""
        found = dict(self.finals)
        qubits, bits = set(found.values()), set(found)
        for op in reversed(self.ops if self.mid else ()):
            plain = op.name == "measure" and op.condition is None
            if plain and op.qubits[0] not in qubits and op.bits[0] not in bits:
                found[op.bits[0]] = op.qubits[0]
            qubits.update(op.qubits)
            bits.update(op.bits)
        return found

    def active(self) -> tuple[set[int], dict[int, int]]:
        """Return the qubits that end with more than a swapped zero, and where each began."""
        holder: dict[int, int] = {}
        busy: set[int] = set()
        lone: dict[int, Array] = {}
        for step in steps_of(self.ops, Residual(1e-6, permute=True), Budget()):
            qubits = [holder.get(q, q) for q in step.qubits]
            if isinstance(step, Swap):
                holder.update(zip(step.qubits, qubits[::-1], strict=True))
            elif isinstance(step, Block) and len(qubits) == 1:
                lone[qubits[0]] = step.matrix @ lone.get(qubits[0], STATES["0"])
            else:
                busy.update(qubits)
        busy.update(qubit for qubit, state in lone.items() if abs(state[1]) > 1e-6)
        return {q for q in range(self.width) if holder.get(q, q) in busy}, holder


def matchings(golden: Circuit, edited: Circuit) -> Iterator[Matching]:
    """Yield the matching that the rules give, then any that fit a circuit placed on a device."""
    a, b = _Side(golden, edited), _Side(edited, golden)
    bits: frozenset[int] = frozenset()
    if a.measures == b.measures:
        bits = frozenset(bit for bit in a.mid | b.mid if bit < min(a.num_bits, b.num_bits))
        for bit in sorted(bits):
            uses = [(bit in side.mid, bit in side.finals) for side in (a, b)]
            if uses[0] != uses[1] and all(map(any, uses)):
                for side in (a, b):
                    if bit in side.finals:
                        side.ops.append(Op("measure", (side.finals.pop(bit),), bits=(bit,)))

    if a.layout or b.layout:
        yield _match(a, b, dict(zip(a.places.final, b.places.final, strict=False)), bits)
        return
    ends_a, ends_b = a.last_measured(), b.last_measured()
    by_bit = {
        ends_a[bit]: ends_b[bit]
        for bit in sorted(ends_a.keys() & ends_b.keys())
        if bit in bits or bit in a.finals
    }
    taken = set(by_bit.values())
    rest_a = [q for q in range(a.width) if q not in by_bit]
    rest_b = [q for q in range(b.width) if q not in taken]
    in_order = by_bit | dict(zip(rest_a, rest_b, strict=False))
    yield _match(a, b, in_order, bits)

    if a.width == b.width or all(x == y for x, y in by_bit.items()):
        return
    (busy_a, _), (busy_b, _) = found = a.active(), b.active()
    rests = [q for q in rest_a if q in busy_a], [q for q in rest_b if q in busy_b]
    if rests[0] and len(rests[0]) == len(rests[1]):
        by_start = [
            sorted(rest, key=lambda q, began=began: began.get(q, q))  # type: ignore[misc]
            for rest, (_, began) in zip(rests, found, strict=True)
        ]
        tried = [in_order]
        for left, right in (by_start, rests):
            outputs = by_bit | dict(zip(left, right, strict=True))
            if not any(outputs.items() <= earlier.items() for earlier in tried):
                tried.append(outputs)
                yield _match(a, b, outputs, bits, guessed=True)


def _match(
    a: _Side, b: _Side, outputs: dict[int, int], bits: frozenset[int], *, guessed: bool = False
) -> Matching:
    """`outputs` maps the golden's qubits to the edited circuit's; the rest are spare."""
    shared = dict(zip(a.places.initial, b.places.initial, strict=False))
    edited_in = _extended(shared, max(a.width, b.width), {})
    edited_out = _extended(outputs, max(a.width, b.width), edited_in)
    wire_in = {qubit: wire for wire, qubit in edited_in.items()}
    wire_out = {qubit: wire for wire, qubit in edited_out.items()}

    golden = _clear_spares(a.ops, set(range(a.width)) - set(outputs))
    edited = _clear_spares(b.ops, set(range(b.width)) - set(outputs.values()))
    edited = renamed(edited, wire_in)
    edited += swaps_for({wire_in[qubit]: wire for qubit, wire in wire_out.items()})

    ordered = tuple(q for q in a.places.final if q in outputs)
    readouts = a.finals, {bit: wire_out[qubit] for bit, qubit in b.finals.items()}
    if not a.measures and not b.measures:
        readouts = (dict(enumerate(ordered, max(bits, default=-1) + 1)),) * 2
    elif not a.measures or not b.measures:
        readouts = (readouts[b.measures],) * 2
    return Matching(
        golden=golden,
        edited=edited,
        shared=tuple(shared),
        outputs=ordered,
        edited_in=edited_in,
        edited_out=edited_out,
        bits=bits,
        readouts=readouts,
        measured=a.measures or b.measures,
        guessed=guessed,
    )


def _extended(pairs: Mapping[int, int], size: int, preferred: Mapping[int, int]) -> dict[int, int]:
    """Complete some pairs to a permutation, moving as little as possible."""
    result = dict(pairs)
    open_qubits = set(range(size)) - set(pairs.values())
    for wire in range(size):
        if wire not in result and (qubit := preferred.get(wire, wire)) in open_qubits:
            result[wire] = qubit
            open_qubits.remove(qubit)
    left = (wire for wire in range(size) if wire not in result)
    return result | dict(zip(left, sorted(open_qubits), strict=True))


def _clear_spares(ops: Sequence[Op], spares: set[int]) -> list[Op]:
    """Return the operations, with each spare qubit put to zero if it holds what was measured."""
    last = {q: k for k, op in enumerate(ops if spares else ()) for q in op.qubits if q in spares}
    plain = {q for q, k in last.items() if ops[k].condition is None and not is_unitary(ops[k])}
    measured = (last.keys() - plain) & _measured_qubits(ops if last else ())
    extra: dict[int, list[Op]] = {}
    for qubit, k in last.items():
        if qubit in measured:
            was_one = Expr("bits", (_FIRST_COPY - qubit,))
            extra.setdefault(k, []).append(Op("reset", (qubit,), condition=was_one))
        elif qubit in plain and ops[k].name == "measure":
            extra.setdefault(k, []).append(Op("reset", (qubit,)))
    if not extra:
        return list(ops)
    return [new for k, op in enumerate(ops) for new in (*_noted(op, measured), *extra.get(k, ()))]


def _noted(op: Op, qubits: set[int]) -> list[Op]:
    """Return an operation, with what it measures on these qubits also kept in a scratch bit."""
    if op.name == "while":
        body = tuple(new for inner in op.blocks[0] for new in _noted(inner, qubits))
        bits = tuple(sorted({bit for inner in body for bit in inner.bits}))
        return [op._replace(bits=bits, blocks=(body,))]
    if op.name != "measure" or op.qubits[0] not in qubits:
        return [op]
    return [op._replace(bits=(_FIRST_COPY - op.qubits[0],)), op]


def _measured_qubits(ops: Sequence[Op]) -> set[int]:
    found = {op.qubits[0] for op in ops if op.name == "measure"}
    return found.union(*(_measured_qubits(op.blocks[0]) for op in ops if op.blocks))


def _with_bits(op: Op, order: Mapping[int, int]) -> Op:
    def moved(leaf: Expr) -> Expr:
        return Expr("bits", tuple(order.get(bit, bit) for bit in leaf.args))

    if not op.bits and op.condition is None:
        return op
    return op._replace(
        bits=tuple(order.get(bit, bit) for bit in op.bits),
        params=tuple(substitute(param, moved) for param in op.params),
        condition=substitute(op.condition, moved),
        blocks=tuple(tuple(_with_bits(inner, order) for inner in body) for body in op.blocks),
    )


def _idle_resets(ops: Sequence[Op]) -> list[int]:
    """Return the indices of the resets that come before anything else on their qubit."""
    last = next((k for k in range(len(ops) - 1, -1, -1) if ops[k].name == "reset"), -1)
    touched: set[int] = set()
    found = []
    for k in range(last + 1):
        op = ops[k]
        if op.name == "reset" and op.condition is None and op.qubits[0] not in touched:
            found.append(k)
        else:
            touched.update(op.qubits)
    return found


def _reset_first(ops: Sequence[Op]) -> set[int]:
    return {ops[k].qubits[0] for k in _idle_resets(ops)}


def _without_idle_resets(ops: list[Op], inputs: frozenset[int]) -> list[Op]:
    idle = {k for k in _idle_resets(ops) if ops[k].qubits[0] not in inputs}
    return [op for k, op in enumerate(ops) if k not in idle] if idle else ops
