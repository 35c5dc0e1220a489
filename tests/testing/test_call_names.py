import pytest
from qiskit import QuantumCircuit

import qverdict as qv
from qverdict.testing import CheckFailedError, assert_within


def labelled():
    inner = QuantumCircuit(1)
    inner.x(0)
    circuit = QuantumCircuit(1)
    for _ in range(2):
        circuit.append(inner.to_gate(label="oracle"), [0])
    return circuit


def empty():
    return qv.loads("OPENQASM 3.0; def oracle(qubit a) {} qubit q; oracle(q); oracle(q);")


@pytest.mark.parametrize("program", [labelled, empty])
def test_a_labelled_gate_and_an_empty_subroutine_are_counted(program):
    assert_within(program(), calls={"oracle": 2})
    with pytest.raises(CheckFailedError):
        assert_within(program(), calls={"oracle": 1})
    assert qv.to_qiskit(program()).num_qubits == 1
    assert qv.compare(program(), QuantumCircuit(1))
