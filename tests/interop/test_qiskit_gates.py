"""Unitary circuits, held to Qiskit's Operator in both directions, phase included."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    ControlledGate,
    ControlModifier,
    Gate,
    InverseModifier,
    Parameter,
    ParameterVector,
    PowerModifier,
)
from qiskit.circuit import library as lib
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import (
    Operator,
    Pauli,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from scipy.linalg import schur

from qverdict.circuit import GATES, Circuit, Expr, Op, Register
from qverdict.circuit.op import meaning
from qverdict.interop.qiskit import from_qiskit, to_qiskit

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def matrix(ops, width):
    """What the operations mean by the contract of `Op`, without the code under test."""
    total = Operator(np.eye(2**width))
    for op in ops:
        size = len(op.qubits) - len(op.controls)
        controls = op.controls
        if op.name == "call":
            base = matrix(op.blocks[0], size)
        elif op.name == "unitary":
            base = np.reshape(op.params, (2**size, 2**size))
        else:
            base = np.array(GATES[op.name].target(*op.params), dtype=complex)
            controls += (1,) * GATES[op.name].num_controls
        if op.power != 1:
            values, vectors = schur(base, output="complex")
            phases = np.angle(np.diag(values) * np.exp(-1e-12j)) + 1e-12
            base = vectors * np.exp(1j * op.power * phases) @ vectors.conj().T
        full = np.eye(2 ** len(op.qubits), dtype=complex)
        on = slice(sum(v << k for k, v in enumerate(controls)), None, 2 ** len(controls))
        full[on, on] = base
        total = total.compose(full, op.qubits) if op.qubits else total * full[0, 0]
    return total.data


def assert_lossless(qc, expected=None):
    expected = Operator(qc).data if expected is None else expected
    circuit = from_qiskit(qc)
    np.testing.assert_allclose(matrix(circuit.ops, qc.num_qubits), expected, rtol=0, atol=1e-12)
    np.testing.assert_allclose(Operator(to_qiskit(circuit)).data, expected, rtol=0, atol=1e-11)


def alone(gate):
    qc = QuantumCircuit(gate.num_qubits)
    qc.append(gate, qc.qubits[1:] + qc.qubits[:1])
    return qc


def custom(angle=0.7, name=None):
    body = QuantumCircuit(2, global_phase=0.4, name=name)
    body.ry(angle, 0)
    body.cx(0, 1)
    body.t(1)
    return body.to_gate()


def controlled(gate, count=1, state=None):
    return gate.control(count, ctrl_state=state, annotated=False)


class MatrixOnly(Gate):
    def __init__(self):
        super().__init__("x", 1, [])

    def __array__(self, dtype=None, copy=None):
        return random_unitary(2, seed=1).data


def mislabelled():
    body = QuantumCircuit(2)
    body.cy(0, 1)
    return ControlledGate("ch", 2, [], definition=body, base_gate=lib.HGate())


ANGLES = list(np.random.default_rng(0).uniform(-3, 3, 8))
LIBRARY = {
    "custom": custom,
    "custom named like a standard gate": lambda: custom(name="cx"),
    "matrix only": MatrixOnly,
    "controlled custom": lambda: controlled(custom(), 2, "01"),
    "twice controlled custom": lambda: controlled(controlled(custom(), 1, 0), 2, "10"),
    "controlled by hand": mislabelled,
    "open cx": lambda: lib.CXGate(ctrl_state=0),
    "open cu keeps its phase": lambda: lib.CUGate(1, 2, 3, 0.5, ctrl_state=0),
    "controlled cu keeps its phase": lambda: controlled(lib.CUGate(1, 2, 3, 0.5)),
    "controlled phase": lambda: controlled(lib.GlobalPhaseGate(0.3), 2, 1),
    "open cswap": lambda: lib.CSwapGate(ctrl_state=0),
    "open c3sx": lambda: lib.C3SXGate(ctrl_state=5),
    "mcx": lambda: lib.MCXGate(4, ctrl_state=6),
    "c4x": lib.C4XGate,
    "mcx with ancillas": lambda: lib.MCXVChain(3),
    "mcphase": lambda: lib.MCPhaseGate(0.3, 3, ctrl_state=2),
    "mcmt": lambda: lib.MCMTGate(lib.HGate(), 2, 2, ctrl_state=1),
    "unitary": lambda: lib.UnitaryGate(random_unitary(8, seed=2)),
    "controlled unitary": lambda: controlled(lib.UnitaryGate(random_unitary(2, seed=2)), 2, 1),
    "hamiltonian": lambda: lib.HamiltonianGate(SparsePauliOp(["XZ", "YI"]).to_matrix(), 0.3),
    "evolution": lambda: lib.PauliEvolutionGate(SparsePauliOp(["XXI", "YYZ", "III"]), 0.3),
    "clifford": lambda: random_clifford(3, seed=4),
    "permutation": lambda: lib.PermutationGate([2, 0, 3, 1]),
    "linear": lambda: lib.LinearFunction([[1, 1, 0], [0, 1, 1], [0, 0, 1]]),
    "diagonal": lambda: lib.DiagonalGate(list(np.exp(1j * np.array(ANGLES)))),
    "ucrx": lambda: lib.UCRXGate(ANGLES),
    "ucry": lambda: lib.UCRYGate(ANGLES[:2]),
    "ucrz": lambda: lib.UCRZGate(ANGLES[:1]),
    "multiplexer": lambda: lib.UCGate([random_unitary(2, seed=k).data for k in range(4)]),
    "qft": lambda: lib.QFTGate(3),
    "pauli": lambda: lib.PauliGate("XYZ"),
    "rv": lambda: lib.RVGate(0.1, 0.2, 0.3),
    "adder": lambda: lib.HalfAdderGate(2),
    "oracle": lambda: lib.PhaseOracleGate("a & ~b | c"),
    "preparation": lambda: lib.StatePreparation(random_statevector(8, seed=1)),
    "inverse preparation": lambda: lib.StatePreparation(random_statevector(4, seed=1)).inverse(),
    "labelled preparation": lambda: lib.StatePreparation("+l"),
    "numbered preparation": lambda: lib.StatePreparation(2, num_qubits=3),
}
if hasattr(lib, "PauliProductRotationGate"):
    LIBRARY["pauli rotation"] = lambda: lib.PauliProductRotationGate(Pauli("XYZ"), 0.3)


@pytest.mark.parametrize("name", LIBRARY)
def test_gates_keep_their_matrix(name):
    assert_lossless(alone(LIBRARY[name]()))


@settings(max_examples=40)
@given(st.integers(0, 2**30))
def test_random_standard_circuits_come_back_equal(seed):
    qc = random_circuit(4, 5, seed=seed)
    qc.global_phase = seed % 3
    assert_lossless(qc)
    assert from_qiskit(to_qiskit(from_qiskit(qc))) == from_qiskit(qc)


MODIFIERS = st.one_of(
    st.just(InverseModifier()),
    st.builds(PowerModifier, st.sampled_from([2, -3, 0, 0.5, -0.3])),
    st.builds(ControlModifier, st.just(1), st.integers(0, 1)),
)


@settings(max_examples=80)
@given(st.sampled_from([lib.RXGate(5.0), lib.CZGate(), custom()]), st.lists(MODIFIERS, max_size=3))
def test_modifiers_apply_in_order(base, modifiers):
    qc = alone(AnnotatedOperation(base, modifiers))
    circuit = from_qiskit(qc)
    assert np.allclose(matrix(circuit.ops, qc.num_qubits), Operator(qc).data, rtol=0, atol=1e-9)
    assert np.allclose(Operator(to_qiskit(circuit)).data, Operator(qc).data, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", GATES)
def test_every_gate_goes_to_qiskit_under_controls_and_inverse(name):
    gate = GATES[name]
    params = tuple(ANGLES[: gate.num_params])
    width = gate.num_qubits + 2
    qubits = tuple(reversed(range(width)))
    ops = (
        Op(name, qubits, params, controls=(1, 0)),
        Op(name, qubits[1:], params, controls=(0,)),
        Op(name, qubits[:-1], params, controls=(1,), power=-1),
    )
    qc = to_qiskit(Circuit((Register("q", width),), (), ops))
    assert_lossless(qc, matrix(ops, width))


def test_a_wide_mcx_is_one_operation_both_ways():
    circuit = from_qiskit(alone(lib.MCXGate(200, ctrl_state=1)))
    (op,) = circuit.ops
    assert (op.name, op.controls, op.blocks) == ("x", (1,) + (0,) * 199, ())
    assert from_qiskit(to_qiskit(circuit)) == circuit


def test_a_users_h_is_not_taken_for_qiskits_on_the_way_back():
    body = QuantumCircuit(1, name="h")
    body.x(0)
    qc = to_qiskit(from_qiskit(alone(body.to_gate())))
    assert qc.data[0].name != "h"
    assert from_qiskit(qc).ops[0].label == "h"


def test_a_diagonal_keeps_a_phase_that_qiskits_synthesis_drops():
    entries = np.ones(64, dtype=complex)
    entries[5] = np.exp(2e-9j)
    qc = QuantumCircuit(6)
    qc.append(lib.DiagonalGate(list(entries)), range(6))
    assert_lossless(qc, np.diag(entries))


@pytest.mark.parametrize(
    ("width", "small"),
    [*((w, small) for w in range(1, 6) for small in (1e-5, 1e-8, 1e-11)), (9, 1e-8), (11, 1e-8)],
)
def test_tiny_amplitudes_are_prepared_exactly(width, small):
    state = np.ones(2**width, dtype=complex) if width % 2 else np.eye(2**width, dtype=complex)[1]
    state += small * random_statevector(2**width, seed=width).data
    state /= np.linalg.norm(state)
    qc = QuantumCircuit(width)
    qc.initialize(state)
    prepared = Statevector(to_qiskit(from_qiskit(qc))).data
    assert np.linalg.norm(prepared - state) < 2e-12


def test_an_evolution_is_the_product_formula_that_runs_and_says_so():
    gate = lib.PauliEvolutionGate(SparsePauliOp(["XZ", "ZZ"]), 0.3)
    assert_lossless(alone(gate), Operator(alone(gate).decompose()).data)
    assert "product formula" in from_qiskit(alone(gate)).warnings[0]
    assert not from_qiskit(alone(LIBRARY["evolution"]())).warnings


A, V = Parameter("a"), ParameterVector("v", 11)
STEPS = [
    lambda x, y: x + y,
    lambda x, y: x - y,
    lambda x, y: y - x.sin(),
    lambda x, y: x * y,
    lambda x, y: x / (2 + y.cos()),
    lambda x, y: 3 / (x.abs() + 1) - y,
    lambda x, y: 2 ** x.arctan() * y.sign(),
    lambda x, y: (x.sin().exp() + 1).log() ** y.cos(),
    lambda x, y: 1 - (x.sin() / 2).arcsin().tan() - (y.cos() / 2).arccos() ** 2,
    lambda x, y: -x.conjugate() + 0 * y,
]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9), st.integers(0, 9)), max_size=3)
)
def test_parameter_expressions_keep_their_value(steps):
    pool = [V[10], V[2], A]
    for step, left, right in steps:
        pool.append(step(pool[-1 - left % len(pool)], pool[-1 - right % len(pool)]))
    qc = QuantumCircuit(1, global_phase=A / 3)
    qc.rx(pool[-1], 0)
    values = {"a": 0.37, "v[2]": -1.2, "v[10]": 0.81}
    expected = Operator(qc.assign_parameters({p: values[p.name] for p in qc.parameters})).data
    circuit = from_qiskit(qc)
    assert np.allclose(matrix(circuit.bind(values).ops, 1), expected, rtol=0, atol=1e-12)
    back = to_qiskit(circuit)
    back = back.assign_parameters({p: values[p.name] for p in back.parameters})
    assert np.allclose(Operator(back).data, expected, rtol=0, atol=1e-12)


def test_a_vector_keeps_its_order():
    qc = QuantumCircuit(1)
    for element in V:
        qc.rx(element, 0)
    assert from_qiskit(qc).ops[10].params == (Expr("param", ("v[10]",)),)
    assert [p.name for p in to_qiskit(from_qiskit(qc)).parameters] == [p.name for p in V]


def test_a_sum_of_a_thousand_parameters_binds():
    vector = ParameterVector("w", 1000)
    qc = QuantumCircuit(1)
    qc.rz(sum(p if k % 2 else -p for k, p in enumerate(vector)), 0)
    bound = from_qiskit(qc).bind({p.name: float(k) for k, p in enumerate(vector)})
    assert bound.ops[0].params == (500.0,)


@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize("assigned", [0.3, 2 * A, V[0]])
def test_a_controlled_custom_gate_follows_its_assigned_parameter(annotated, assigned):
    qc = alone(custom(A).control(1, annotated=annotated)).assign_parameters([assigned])
    values = {p.name: 0.9 for p in qc.parameters}
    expected = Operator(qc.assign_parameters(values)).data
    circuit = from_qiskit(qc)
    assert np.allclose(matrix(circuit.bind(values).ops, 3), expected, rtol=0, atol=1e-12)
    back = to_qiskit(circuit).assign_parameters(values)
    assert np.allclose(Operator(back).data, expected, rtol=0, atol=1e-12)


def test_a_changed_gate_body_is_a_different_operation():
    first, second = (from_qiskit(alone(custom(angle, "g"))).ops[0] for angle in (0.7, 0.7 + 1e-15))
    assert meaning(first) != meaning(second)
