import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Operator

from qverdict.circuit import GATES
from qverdict.circuit.gates import CONTROLLED

QISKIT = {
    "gphase" if name == "global_phase" else name: gate
    for name, gate in get_standard_gate_name_mapping().items()
    if name not in ("measure", "reset", "delay")
}


def test_the_table_has_exactly_qiskits_standard_gates():
    assert {name: (gate.num_qubits, gate.num_params) for name, gate in GATES.items()} == {
        name: (gate.num_qubits, len(gate.params)) for name, gate in QISKIT.items()
    }


@pytest.mark.parametrize("name", GATES)
@settings(max_examples=12)
@given(angles=st.lists(st.floats(-15, 15), min_size=4, max_size=4, unique=True))
def test_each_matrix_is_qiskits_phase_included(name, angles):
    gate = GATES[name]
    params = angles[: gate.num_params]
    step = 2**gate.num_controls
    matrix = np.eye(2**gate.num_qubits, dtype=complex)
    matrix[step - 1 :: step, step - 1 :: step] = gate.target(*params)
    expected = Operator(QISKIT[name].base_class(*params)).data
    np.testing.assert_allclose(matrix, expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("name", CONTROLLED)
def test_controlled_gates_have_qiskits_base_and_control_count(name):
    assert CONTROLLED[name] == (QISKIT[name].base_gate.name, QISKIT[name].num_ctrl_qubits)
