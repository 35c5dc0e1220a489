"""Qiskit's readers and exporters as the reference, global phase included."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from qasm_oracle import HEADER_2, HEADER_3, QISKIT_GATES, outcomes, unitary
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3
from qiskit.circuit import Gate, Parameter, ParameterVector
from qiskit.circuit.classical import expr
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator

from qverdict.qasm import loads

LEGACY = {"custom_instructions": qasm2.LEGACY_CUSTOM_INSTRUCTIONS}
QELIB = [g for g in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if g.name != "delay"]
STDGATES = qasm3.STDGATES_INC_GATES
STANDARD = [g for g in QISKIT_GATES.values() if isinstance(g, Gate) and g.num_qubits]
angles = st.floats(-7, 7)


def application(gate, qubits, params=(1, 0.7, -2.3, 0.4)):
    arguments = f"({', '.join(map(str, params[: gate.num_params]))})" if gate.num_params else ""
    return f"{gate.name}{arguments} {', '.join(qubits)};"


@pytest.mark.parametrize("gate", QELIB, ids=lambda gate: gate.name)
def test_each_qelib1_gate_means_what_it_does_in_qiskit(gate):
    text = HEADER_2 + "qreg q[5];" + application(gate, [f"q[{k}]" for k in range(gate.num_qubits)])
    assert np.allclose(unitary(loads(text)), Operator(qasm2.loads(text, **LEGACY)).data)


@pytest.mark.parametrize("gate", STDGATES, ids=lambda gate: gate.name)
def test_each_stdgates_gate_means_what_it_does_in_qiskit(gate):
    text = HEADER_3 + "qubit[3] q;" + application(gate, [f"q[{k}]" for k in range(gate.num_qubits)])
    assert np.allclose(unitary(loads(text)), Operator(qasm3.loads(text)).data)


formulas = st.recursive(
    st.sampled_from(["pi", "1", "2", "3", "0.5", "1.5e-1", ".25", "2."]),
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from("+-*/^"), inner),
        st.builds(
            "{}({})".format, st.sampled_from(["", "-", "sin", "cos", "exp", "ln", "sqrt"]), inner
        ),
        inner.map("-{}".format),
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(formulas)
def test_openqasm_2_arithmetic_agrees_with_qiskit(formula):
    text = f"{HEADER_2} qreg q[1]; rz({formula}) q[0];"
    try:
        expected = qasm2.loads(text).data[0].operation.params[0]
    except qasm2.QASM2ParseError:
        return
    if np.isfinite(expected) and 1e-100 < abs(expected) < 1e6:
        assert loads(text).ops[0].params[0] == pytest.approx(expected)


@st.composite
def modified_gates(draw, qubits):
    gate = draw(st.sampled_from([g for g in STDGATES if g.num_qubits < 3]))
    words = draw(st.lists(st.sampled_from(["ctrl", "negctrl", "inv", "pow(2)"]), max_size=2))
    count = gate.num_qubits + sum("ctrl" in word for word in words)
    params = draw(st.lists(angles, min_size=4, max_size=4))
    chosen = draw(st.permutations(qubits))[:count]
    return "".join(f"{word} @ " for word in words) + application(gate, chosen, params)


@settings(max_examples=60)
@given(
    st.lists(modified_gates(["a", "b", "c", "d"]), max_size=3),
    st.lists(modified_gates(["q[0]", "q[1]", "r[0]", "r[1]"]), max_size=3),
    st.sampled_from(["", "inv @"]),
)
def test_modifiers_and_definitions_agree_with_qiskit(inside, outside, modifier):
    # Qiskit inverts a controlled `cu` without negating its fourth angle.
    inverted = [f"{modifier} {call}" for call in inside] + outside
    assume(not any(all(word in call for word in ("inv", "ctrl", "cu(")) for call in inverted))
    text = f"""{HEADER_3} gate g(w) a, b, c, d {{ gphase(w / 2); {" ".join(inside)} }}
        qubit[2] q; qubit[2] r; {" ".join(outside)} {modifier} g(0.3) r[1], q[0], r[0], q[1];
        cx q, r; ry(0.4) q;"""
    assert np.allclose(unitary(loads(text)), Operator(qasm3.loads(text)).data, atol=1e-6)


@st.composite
def qiskit_circuits(draw):
    circuit = QuantumCircuit(QuantumRegister(1, "a"), QuantumRegister(3, "b"))
    for template in draw(st.lists(st.sampled_from(STANDARD), min_size=1, max_size=5)):
        gate = template.base_class(*(draw(angles) for _ in template.params))
        if gate.num_qubits == 1 and draw(st.booleans()):
            gate = gate.control(1, ctrl_state=draw(st.integers(0, 1)), annotated=False)
        circuit.append(gate, draw(st.permutations(range(4)))[: gate.num_qubits])
    return circuit


@settings(max_examples=60)
@given(qiskit_circuits(), st.sampled_from([qasm2.dumps, qasm3.dumps]))
def test_what_qiskit_exports_reads_as_qiskit_meant_it(circuit, export):
    read = loads(export(circuit))
    # The exporters drop global phase.
    assert Operator(unitary(read)).equiv(Operator(circuit), atol=1e-7)
    assert not read.warnings


def test_exported_parameters_keep_their_names():
    vector, other = ParameterVector("θ", 2), Parameter("b")
    circuit = QuantumCircuit(1)
    circuit.rx(2 * vector[0] - other / 3, 0)
    circuit.ry(vector[1].sin() * (other / 2).arccos(), 0)
    values = {"θ[0]": 0.3, "θ[1]": 1.1, "b": -0.8}
    read = loads(qasm3.dumps(circuit)).bind(values)
    assert np.allclose(unitary(read), Operator(circuit.assign_parameters(values)).data)


@settings(max_examples=40)
@given(st.integers(0, 7), st.integers(0, 7), st.integers(0, 7))
def test_exported_conditions_agree_with_aer(prepared, constant, which):
    bits, result = ClassicalRegister(3, "c"), ClassicalRegister(2, "r")
    circuit = QuantumCircuit(QuantumRegister(5), bits, result)
    for k in range(3):
        circuit.rx(np.pi * (prepared >> k & 1), k)
    circuit.measure(range(3), bits)
    condition = [
        (bits, constant),
        (bits[constant % 3], False),
        expr.less(bits, constant),
        expr.equal(expr.bit_and(bits, constant), constant),
        expr.greater(expr.bit_not(bits), constant),
        expr.logic_or(bits[0], expr.logic_not(bits[2])),
        expr.bit_xor(bits[0], bits[1]),
        expr.not_equal(expr.bit_xor(bits, 5), constant),
    ][which]
    with circuit.if_test(condition) as otherwise:
        circuit.x(3)
    with otherwise:
        circuit.z(3)
    with circuit.switch(bits) as case:
        with case(constant, constant ^ 3):
            circuit.x(4)
        with case(case.DEFAULT):
            circuit.x(3)
    circuit.measure([3, 4], result)
    (key,) = AerSimulator().run(circuit, shots=1, seed_simulator=1).result().get_counts()
    assert outcomes(loads(qasm3.dumps(circuit))) == pytest.approx({int(key.replace(" ", ""), 2): 1})
