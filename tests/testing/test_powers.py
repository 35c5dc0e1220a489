import pytest
from qiskit import QuantumCircuit

from qverdict.testing import check_within


def with_oracle(form):
    """Return one call of an oracle that is itself a matrix, and then another form of it."""
    inner, circuit = QuantumCircuit(1, name="oracle"), QuantumCircuit(2)
    inner.unitary([[1, 0], [0, 1j]], [0])
    oracle = inner.to_gate()
    circuit.append(oracle, [0])
    circuit.append(second := form(oracle), range(second.num_qubits))
    return circuit


@pytest.mark.parametrize(
    "form",
    [
        lambda gate: gate.power(3),
        lambda gate: gate.power(3).control(1),
        lambda gate: gate.power(3).inverse(),
    ],
)
def test_a_power_that_qiskit_made_a_matrix_of_is_inconclusive(form):
    assert check_within(with_oracle(form), calls={"oracle": 2}).passed is None


@pytest.mark.parametrize("form", [lambda g: g.power(3, annotated=True), lambda g: g.repeat(3)])
def test_a_power_that_keeps_its_name_is_counted(form):
    verdicts = [check_within(with_oracle(form), calls={"oracle": n}).passed for n in (3, 4)]
    assert verdicts == [False, True]
