"""Wide circuits with little entanglement, as matrix product states with a bounded error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from qverdict.budget import Budget
from qverdict.equivalence.finding import (
    Evidence,
    Finding,
    NotApplicableError,
    around,
    echo,
    rounding,
)
from qverdict.equivalence.options import Equivalence
from qverdict.equivalence.problem import Problem
from qverdict.equivalence.provers import states
from qverdict.isolate import isolated
from qverdict.simulate.matrices import PAULIS, Array
from qverdict.simulate.mps import Mps, chain_order, extend, trace_distance

_IN_PROCESS_BOND = 64
_Chains = Sequence[list[Array]]


@dataclass(frozen=True)
class MatrixProduct:
    max_bond: int
    name: str = "mps"

    def attempt(self, problem: Problem, budget: Budget) -> Finding:
        if not problem.static:
            raise NotApplicableError("the circuit measures or resets part-way")
        if self.max_bond > _IN_PROCESS_BOND:
            return isolated(self._attempt, problem, budget, budget=budget)
        return self._attempt(problem, budget)

    def _attempt(self, problem: Problem, budget: Budget) -> Finding:
        if problem.mode == Equivalence.OUTCOMES:
            return states.outcomes_or_state(self.compare_from_zero, problem, problem.routed, budget)
        if problem.from_zero:
            return states.by_light_cone(self.compare_from_zero, problem, budget)
        return states.by_trial_inputs(self.compare_from_zero, problem, budget, 4)

    def compare_from_zero(self, problem: Problem, budget: Budget) -> Finding:
        order = chain_order(*problem.sides)
        if problem.mode == Equivalence.OUTCOMES:
            if problem.readouts[0] != problem.readouts[1]:
                raise NotApplicableError("the two circuits measure different qubits")
        elif not order:
            return Finding(upper=0.0)
        cutoff = max(1e-14, min(problem.tolerance, 1e-6) / (100 * (problem.size + 100)))
        widest = int((budget.memory / (128 * (len(order) + 16))) ** 0.5)
        chains, lost = [], 0.0
        for ops in problem.sides:
            state = Mps(order, cutoff=cutoff, max_bond=min(self.max_bond, widest))
            state.run(ops, budget)
            chains.append(state.tensors())
            lost += state.error
        error = 2 * lost + 4 * rounding(problem.size)
        distance = trace_distance(*chains)
        if distance + error <= problem.tolerance:
            return replace(around(distance, error), lower=0.0)
        if problem.mode == Equivalence.OUTCOMES:
            bit_of = {wire: bit for bit, wire in problem.readouts[0].items()}
            return _outcomes(chains, [bit_of.get(w) for w in order], error, problem.tolerance)
        evidence = None
        if problem.explain:
            paulis, a, b = _telling(chains, ["ZXY"] * len(order))
            evidence = Evidence(
                kind="observable", golden=a, edited=b, paulis={order[k]: paulis[k] for k in paulis}
            )
            if abs(a - b) < max(distance**2 / 20, 10 * error):
                evidence = echo(max(0.0, distance - error), exact=error < 1e-9, input={})
        return around(distance, error, evidence)


def _telling(chains: _Chains, letters: Sequence[str]) -> tuple[dict[int, str], float, float]:
    """Return the Pauli on one qubit or two neighbours on which the states differ most."""
    best: tuple[dict[int, str], float, float] = ({}, 0.0, 0.0)
    for k, (a, b) in enumerate(zip(*map(_pair_states, chains), strict=True)):
        following = letters[k + 1] if len(a) == 4 else ""
        for first, second in product(letters[k], ["I", *following]):
            pauli = np.kron(PAULIS[first], PAULIS[second]) if len(a) == 4 else PAULIS[first]
            x, y = (float(np.vdot(pauli, state).real) for state in (a, b))
            if abs(x - y) > (1.01 if second == "I" else 1.5) * abs(best[1] - best[2]):
                best = ({k: first} if second == "I" else {k: first, k + 1: second}), x, y
    return best


def _pair_states(tensors: list[Array]) -> Iterator[Array]:
    """Yield the density matrix of each qubit together with the next one."""
    left = np.ones((1, 1), dtype=complex)
    for k, tensor in enumerate(tensors):
        pair = np.tensordot(tensor, tensors[k + 1], 1) if k + 1 < len(tensors) else tensor
        pair = pair.reshape(len(tensor), -1, pair.shape[-1])
        yield np.tensordot(np.tensordot(left, pair, 1), pair.conj(), ((0, 2), (0, 2)))
        left = extend(left, tensor, tensor)


def _outcomes(chains: _Chains, bits: list[int | None], error: float, tolerance: float) -> Finding:
    """`bits` gives the bit that each qubit of the chain is measured into."""
    paulis, a, b = _telling(chains, ["" if bit is None else "Z" for bit in bits])
    parity = [bit for k in paulis if (bit := bits[k]) is not None]
    lower, evidence = abs(a - b) / 2, Evidence(kind="parity", golden=a, edited=b, parity=parity)
    rng = np.random.default_rng(0)
    for trial in range(8):
        values = _sample(chains[trial % 2], rng)
        a, b = (_probability(tensors, values, bits) for tensors in chains)
        if abs(a - b) > lower:
            outcome = {bit: v for bit, v in zip(bits, values, strict=True) if bit is not None}
            lower, evidence = abs(a - b), Evidence(kind="outcome", golden=a, edited=b, bits=outcome)
    if lower - error > tolerance:
        return Finding(lower=lower - error, evidence=evidence)
    return Finding(upper=min(1.0, _distance_up_to_phases(chains[0], chains[1], bits) + error))


def _sample(tensors: list[Array], rng: np.random.Generator) -> list[int]:
    left, values = np.ones(1), []
    for tensor in tensors:
        rows = np.tensordot(left, tensor, 1)
        weights = np.linalg.norm(rows, axis=1)
        values.append(int(rng.random() * (weights**2).sum() >= weights[0] ** 2))
        left = rows[values[-1]] / weights[values[-1]]
    return values


def _probability(tensors: list[Array], values: list[int], bits: list[int | None]) -> float:
    left = np.ones((1, 1), dtype=complex)
    for tensor, value, bit in zip(tensors, values, bits, strict=True):
        part = tensor if bit is None else tensor[:, value : value + 1]
        left = extend(left, part, part)
    return float(left.real.item())


def _distance_up_to_phases(a: list[Array], b: list[Array], bits: list[int | None]) -> float:
    """Turn each qubit of `b` towards `a` in a way that no outcome can show, then compare.

    That is a phase on a measured qubit, and any gate on one that is not measured.
    """
    b = list(b)
    distance = trace_distance(a, b)
    for _ in range(40):
        rights = [np.ones((1, 1), dtype=complex)]
        for x, y in zip(a[:0:-1], b[:0:-1], strict=True):
            rights.append(extend(rights[-1], x.transpose(2, 1, 0), y.transpose(2, 1, 0)))
        left = np.ones((1, 1), dtype=complex)
        for k, bit in enumerate(bits):
            ket = np.tensordot(left, b[k], 1) @ rights[-1 - k].T
            pull = np.tensordot(a[k], ket.conj(), ((0, 2), (0, 2)))
            if bit is None:
                u, _, vh = np.linalg.svd(pull)
                b[k] = u @ vh @ b[k]
            else:
                b[k] = np.exp(1j * np.angle(np.diag(pull)))[:, None] * b[k]
            left = extend(left, a[k], b[k])
        before, distance = distance, trace_distance(a, b)
        if distance < 1e-12 or 0.9 * before < distance < 1 - 1e-9:
            break
    return distance
