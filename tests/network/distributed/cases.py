"""Circuits to split, and wrong versions of split ones."""

from dataclasses import replace
from random import Random

from qiskit import QuantumCircuit
from qiskit.circuit.library import MCXGate, get_standard_gate_name_mapping
from qiskit.quantum_info import random_unitary

import qverdict as qv

STANDARD = [
    gate
    for name, gate in sorted(get_standard_gate_name_mapping().items())
    if name not in ("measure", "reset", "delay", "global_phase")
]


def qasm(body, qubits=4):
    return qv.loads(f'include "stdgates.inc"; qubit[{qubits}] q; bit[{qubits}] c;\n{body}')


def any_gates(seed, width=4, count=8):
    """Standard gates, matrices and open controls, as a Qiskit circuit."""
    random, circuit = Random(seed), QuantumCircuit(width, width)
    unusual = [random_unitary(4, seed).to_instruction(), MCXGate(3, ctrl_state=5)]
    for _ in range(count):
        gate = random.choice(STANDARD + unusual * 2)
        if gate.params and gate.name != "unitary":
            gate = gate.base_class(*(random.uniform(-4, 4) for _ in gate.params))
        circuit.append(gate, random.sample(range(width), gate.num_qubits))
    return circuit


def dynamic(seed):
    random, lines = Random(seed), ["h q;"]
    for _ in range(14):
        a, b, c = random.sample(range(3), 3)
        gates = [f"cx q[{a}], q[{b}];", f"cp(0.9) q[{a}], q[{b}];", f"ry(1.1) q[{a}];"]
        plain = random.choice([*gates, *gates, f"c[{b}] = measure q[{a}];", f"reset q[{a}];"])
        forms = [f"if (c[{c}]) {plain}", f"if (c == 2) {plain} else h q[{c}];"]
        lines.append(random.choice([plain] * 3 + forms + [f"c[{a}] = c[{b}] ^ c[{c}]; {plain}"]))
    return qasm("\n".join([*lines, "c = measure q;"]), 3)


def removals(split):
    """Yield the split circuit less each remote gate, each correction and each pair in turn."""
    ops, width = split.circuit.ops, split.original.num_qubits
    for index, op in enumerate(ops):
        on_link = len(op.qubits) == 2 and max(op.qubits) >= width
        if on_link or op.name == "if":
            yield replace(split.circuit, ops=ops[:index] + ops[index + 1 :])
