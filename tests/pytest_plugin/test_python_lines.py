from pathlib import Path

TEST = """\
import pytest
from qiskit import QuantumCircuit

@pytest.fixture(scope="module")
def bell():
    qc = QuantumCircuit(2)
    qc.h(0)
    qc.cx(0, 1)
    return qc

def test_bell(bell, circuit_snapshot):
    circuit_snapshot.check(bell)

def test_others_get_plain_qiskit():
    assert "qverdict" not in QuantumCircuit.compose.__code__.co_filename
"""


def test_a_failure_names_the_line_in_a_fixture_and_other_tests_are_left_alone(run_pytest):
    Path("test_it.py").write_text(TEST)
    assert run_pytest("--qverdict-update")[0] == 0
    Path("test_it.py").write_text(TEST.replace("qc.cx", "qc.cz"))
    _, output = run_pytest()
    assert "1 failed, 1 passed" in output
    assert "test_it.py:8   - cx q[0], q[1];" in output
