"""What the protocols should give on Werner pairs, worked out with no help from the engine."""

from math import log2, pi, sqrt

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import (
    DensityMatrix,
    Kraus,
    Pauli,
    Statevector,
    partial_trace,
)

from qverdict.circuit import Op
from qverdict.network.distributed import families


def shrink(fidelity):
    """The factor by which one link shrinks a correlation."""
    return (4 * fidelity - 1) / 3


def flip(fidelity):
    """The chance that one link flips an outcome, in any basis."""
    return 2 * (1 - fidelity) / 3


def parity(fidelity, links):
    """The chance that a parity over this many links is right."""
    return (1 + shrink(fidelity) ** links) / 2


def entropy(p):
    return -p * log2(p) - (1 - p) * log2(1 - p)


def assert_rate(seen, expected, trials):
    """Four standard deviations, and enough trials that neither 0 nor 1 would pass."""
    margin = 4 * sqrt(expected * (1 - expected) / trials)
    assert margin < min(expected, 1 - expected), "too few trials to show anything"
    assert abs(seen - expected) < margin, f"{seen:.4f} is not {expected:.4f} ± {margin:.4f}"


def werner(fidelity):
    bell = np.array([1, 0, 0, 1]) / sqrt(2)
    w = shrink(fidelity)
    return DensityMatrix(w * np.outer(bell, bell) + (1 - w) * np.eye(4) / 4)


def dejmps(fidelity):
    """Return the chance that a step succeeds, and the pair that it leaves."""
    step = QuantumCircuit(4)
    step.rx(pi / 2, [0, 2])
    step.rx(-pi / 2, [1, 3])
    step.cx([0, 1], [2, 3])
    after = werner(fidelity).expand(werner(fidelity)).evolve(step).data
    kept = after[:4, :4] + after[12:, 12:]
    chance = np.trace(kept).real
    return chance, DensityMatrix(kept / chance)


def remote_cnot_share(pair):
    """The share of the four Z and four X inputs that a CNOT over this pair gets right."""
    rights = []
    for x_basis in (False, True):
        for bits in range(4):
            given = QuantumCircuit(2)
            for q in (0, 1):
                if bits >> q & 1:
                    given.x(q)
                if x_basis:
                    given.h(q)
            # Each measurement is deferred, and its correction made a controlled gate.
            gate = QuantumCircuit(4)
            gate.cx([0, 2, 3], [2, 3, 1])
            gate.h(3)
            gate.cz(3, 0)
            after = partial_trace(DensityMatrix(given).expand(pair).evolve(gate), [2, 3])
            given.cx(0, 1)
            ideal = Statevector(given).data
            rights.append((ideal.conj() @ after.data @ ideal).real)
    return np.mean(rights)


def distilled_gate_share(fidelity):
    chance, pair = dejmps(fidelity)
    return chance * remote_cnot_share(pair) + (1 - chance) * remote_cnot_share(werner(fidelity))


def is_remote(gate):
    return len(gate.qubits) == 2 and sum(gate.qubits) % 2 == 1


def catalog_circuit(name):
    """Return its gates, with each controlled phase as two CNOTs, and the bits that it claims."""
    entry, gates = families.workload(name), []
    for op in entry.circuit.ops:
        if op.name == "cp":
            half, (a, b) = op.params[0] / 2, op.qubits
            cx = Op("cx", (a, b))
            gates += [
                Op("p", (a,), (half,)),
                cx,
                Op("p", (b,), (-half,)),
                cx,
                Op("p", (b,), (half,)),
            ]
        elif op.name != "measure":
            gates.append(op)
    return gates, [entry.output >> q & 1 for q in range(entry.circuit.num_qubits)]


def circuit_share(gates, output, fidelity=1.0):
    """A gate over a Werner pair errs by Z on its control, its own Pauli on its target, or both."""
    circuit = QuantumCircuit(len(output))
    for gate in gates:
        getattr(circuit, gate.name)(*gate.params, *gate.qubits)
        if is_remote(gate) and fidelity < 1:
            own = gate.name[1].upper()
            errors = dict.fromkeys(("IZ", own + "I", own + "Z"), (1 - fidelity) / 3)
            terms = [sqrt(p) * Pauli(label).to_matrix() for label, p in errors.items()]
            circuit.append(Kraus([sqrt(fidelity) * np.eye(4), *terms]), gate.qubits)
    state = DensityMatrix(circuit) if fidelity < 1 else Statevector(circuit)
    return np.mean([state.probabilities([q])[bit] for q, bit in enumerate(output)])
