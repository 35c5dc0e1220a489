"""Slow, plain meanings of a circuit, which share nothing with the reader or the simulators."""

from collections import defaultdict

import numpy as np
import scipy.linalg
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Operator, Statevector

from qverdict.circuit.expr import evaluate
from qverdict.qasm import loads

HEADER_2 = 'OPENQASM 2.0; include "qelib1.inc"; '
HEADER_3 = 'OPENQASM 3.0; include "stdgates.inc"; '
QISKIT_GATES = get_standard_gate_name_mapping()


def read2(text):
    return loads(HEADER_2 + text)


def read3(text):
    return loads(HEADER_3 + text)


def gate_matrix(op):
    size = len(op.qubits) - len(op.controls)
    if op.name == "call":
        target = matrix(op.blocks[0], size)
    elif op.name == "unitary":
        target = np.reshape(op.params, (2**size, 2**size))
    elif op.name == "gphase":
        target = np.array([[np.exp(1j * op.params[0])]])
    else:
        target = Operator(QISKIT_GATES[op.name].base_class(*op.params)).data
    if op.power != 1:
        diagonal, basis = scipy.linalg.schur(target, output="complex")
        phases = np.angle(np.diag(diagonal))
        phases[phases < 1e-9 - np.pi] = np.pi
        target = basis @ np.diag(np.exp(1j * op.power * phases)) @ basis.conj().T
    on = np.zeros(2 ** len(op.controls))
    on[sum(state << k for k, state in enumerate(op.controls))] = 1
    return np.kron(target, np.diag(on)) + np.kron(np.eye(2**size), np.diag(1 - on))


def matrix(ops, num_qubits):
    total = Operator(np.eye(2**num_qubits))
    for op in ops:
        if op.name in ("barrier", "delay"):
            continue
        if op.name == "block":
            total = total.compose(Operator(matrix(op.blocks[0], num_qubits)))
        elif op.qubits:
            total = total.compose(Operator(gate_matrix(op)), list(op.qubits))
        else:
            total = total * gate_matrix(op)[0, 0]
    return total.data


def unitary(circuit):
    return matrix(circuit.ops, circuit.num_qubits)


def outcomes(circuit):
    """Return the probability of each value of the circuit's bits, read as one integer."""
    start = Statevector.from_int(0, 2**circuit.num_qubits)
    found = defaultdict(float)
    for bits, state in _run(circuit.ops, [({}, start)]):
        found[sum(value << bit for bit, value in bits.items() if bit >= 0)] += _weight(state)
    return dict(found)


def _weight(state):
    return np.vdot(state.data, state.data).real


def _run(ops, branches):
    for op in ops:
        branches = [after for before in branches for after in _step(op, *before)]
    return branches


def _step(op, bits, state):
    if op.name in ("measure", "reset"):
        for result in (0, 1):
            kraus = np.zeros((2, 2))
            kraus[result if op.name == "measure" else 0, result] = 1
            after = state.evolve(Operator(kraus), list(op.qubits))
            if _weight(after) > 1e-9:
                yield bits | dict.fromkeys(op.bits, result), after
    elif op.name == "store":
        value = evaluate(op.params[0], bits)
        yield bits | {bit: value >> k & 1 for k, bit in enumerate(op.bits)}, state
    elif op.name in ("if", "block"):
        taken = op.name == "block" or evaluate(op.condition, bits)
        yield from _run(op.blocks[0 if taken else 1], [(bits, state)])
    elif op.name == "while" and evaluate(op.condition, bits):
        yield from _run((*op.blocks[0], op), [(bits, state)])
    elif op.name in ("while", "barrier", "delay") or not op.qubits:
        yield bits, state
    else:
        yield bits, state.evolve(Operator(gate_matrix(op)), list(op.qubits))
