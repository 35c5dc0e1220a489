"""What `state` mode must say about two OpenQASM 2 texts, worked out with Qiskit and Aer alone."""

from functools import cache
from itertools import takewhile

import numpy as np
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit import Gate
from qiskit.quantum_info import Pauli, Statevector, random_statevector
from qiskit_aer import AerSimulator
from qiskit_truth import branches, joint_distance, split_finals

_WIDE = 10


@cache
def _aer() -> AerSimulator:
    return AerSimulator(method="statevector", max_parallel_threads=1)


class Side:
    """One circuit, as the steps before its final measurements and {bit: qubit} for those."""

    def __init__(self, text: str) -> None:
        self.circuit = qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
        self.steps, self.finals = split_finals(self.circuit)
        self.mid = {self._index(s.clbits[0]) for s in self.steps if s.name == "measure"}
        self.measures = bool(self.mid or self.finals)

    def _index(self, wire: object) -> int:
        return self.circuit.find_bit(wire).index

    def measure_early(self, bit: int) -> None:
        if bit in self.finals:
            step = self.circuit.copy_empty_like()
            step.measure(self.finals.pop(bit), bit)
            self.steps.append(step.data[0])

    def outputs(self) -> dict[int, int]:
        """Return {bit: qubit} for each qubit that ends as it was measured into that bit."""
        last_on_qubit = {q: step for step in self.steps for q in step.qubits}
        last_on_bit = {step.clbits[0]: step for step in self.steps if step.name == "measure"}
        early = {
            self._index(bit): self._index(step.qubits[0])
            for bit, step in last_on_bit.items()
            if last_on_qubit[step.qubits[0]] is step
        }
        return {b: q for b, q in early.items() if q not in self.finals.values()} | self.finals

    def run(self, start: Statevector | None = None) -> list[tuple[int, Statevector]]:
        """Return (mid-circuit bits, unnormalised state) for each branch."""
        if self.circuit.num_qubits < _WIDE:
            return branches(self.circuit, start, self.steps)
        gates = list(takewhile(lambda step: isinstance(step.operation, Gate), self.steps))
        head = QuantumCircuit(self.circuit.qubits)
        for step in gates:
            head.append(step)
        while custom := set(head.count_ops()) - set(_aer().configuration().basis_gates):
            head = head.decompose(list(custom))
        job = QuantumCircuit(self.circuit.qubits)
        if start is not None:
            job.set_statevector(start)
        job.compose(head, inplace=True)
        job.save_statevector()
        state = _aer().run(job, shots=1).result().get_statevector()
        return branches(self.circuit, state, self.steps[len(gates) :])


class Truth:
    """The two circuits, which declare the same registers, matched by the rules of `state` mode."""

    def __init__(self, golden: str, edited: str) -> None:
        self.golden, self.edited = a, b = Side(golden), Side(edited)
        for bare, other in ((a, b), (b, a)):
            if not bare.measures:
                bare.finals = dict(other.finals)
        for bit in sorted(a.mid | b.mid):
            roles = [(bit in side.mid, bit in side.finals) for side in (a, b)]
            if roles[0] != roles[1] and all(map(any, roles)):
                a.measure_early(bit)
                b.measure_early(bit)
        self.same_measurements = a.finals.keys() == b.finals.keys()
        ends_a, ends_b = a.outputs(), b.outputs()
        partner = {ends_a[bit]: ends_b[bit] for bit in ends_a.keys() & ends_b.keys()}
        qubits = set(range(a.circuit.num_qubits))
        rests = sorted(qubits - partner.keys()), sorted(qubits - set(partner.values()))
        self._partner = partner | dict(zip(*rests, strict=True))

    def distance(self, start: Statevector | None = None) -> float:
        """Return the trace distance of the mid-circuit bits and the matched qubits together."""
        top = len(self._partner) - 1
        axes = [top - self._partner[top - axis] for axis in range(top + 1)]
        edited = [
            (bits, Statevector(state.data.reshape((2,) * len(axes)).transpose(axes).ravel()))
            for bits, state in self.edited.run(start)
        ]
        return float(joint_distance(self.golden.run(start), edited))

    def distance_on_random_input(self) -> float:
        """Return a lower bound on the distance in `unitary` mode, which is 0 only if that is."""
        return self.distance(random_statevector(2 ** len(self._partner), seed=1))

    def replay(self, witness) -> tuple[float, float]:
        """Return what each circuit reads in a witness's experiment."""
        inputs = witness.input, witness.edited_input or witness.input
        starts = [Statevector.from_label(label) for label in inputs]
        if witness.prepare:
            starts = [start.evolve(qasm3.loads(witness.prepare)) for start in starts]
        runs = self.golden.run(starts[0]), self.edited.run(starts[1])
        if witness.kind == "echo":
            ((_, ideal),), ((_, actual),) = runs
            return 0.0, float(np.linalg.norm((actual - ideal.inner(actual) * ideal).data) ** 2)
        return (
            _reading(witness, witness.measure, runs[0], self.golden),
            _reading(witness, witness.edited_measure or witness.measure, runs[1], self.edited),
        )


def _reading(witness, measure: str, run: list[tuple[int, Statevector]], side: Side) -> float:
    if witness.kind == "measured":
        return float(measure[::-1].index("1") in side.finals)
    total = 0.0
    for bits, state in run:
        if witness.kind == "observable":
            value = state.expectation_value(Pauli(measure)).real
            total += value * _score(np.array(bits), witness.given, witness.parity)
            continue
        index = np.arange(len(state.data))
        outcomes = np.full_like(index, bits)
        for bit, qubit in side.finals.items():
            outcomes = outcomes & ~(1 << bit) | (index >> qubit & 1) << bit
        pattern = {"outcome": measure, "parity": None}[witness.kind]
        total += np.abs(state.data) ** 2 @ _score(outcomes, pattern, witness.parity)
    return float(total)


def _score(values: np.ndarray, pattern: str | None, parity: str | None) -> np.ndarray:
    """Return 0 where the bits do not match the pattern, and otherwise the sign of their parity."""
    pattern = pattern or "x"
    fixed = int(pattern.replace("0", "1").replace("x", "0"), 2)
    matches = values & fixed == int(pattern.replace("x", "0"), 2)
    return matches * (-1.0) ** np.bitwise_count(values & int(parity or "0", 2))
