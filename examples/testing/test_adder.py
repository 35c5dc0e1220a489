"""A 64-bit adder, far too wide for a state vector, against Python's `+`."""

import pytest
from qiskit import QuantumCircuit, QuantumRegister

from qverdict.testing import CheckFailedError, assert_oracle


def adder(size):
    """Cuccaro's ripple-carry adder: b becomes a + b, with the last carry in its own qubit."""
    a, b = QuantumRegister(size, "a"), QuantumRegister(size, "b")
    carry, spare = QuantumRegister(1, "carry"), QuantumRegister(1, "spare")
    circuit = QuantumCircuit(a, b, carry, spare)
    columns = list(zip([*spare, *a[:-1]], b, a, strict=True))
    for below, digit, top in columns:
        circuit.cx(top, digit)
        circuit.cx(top, below)
        circuit.ccx(below, digit, top)
    circuit.cx(a[-1], carry)
    for below, digit, top in reversed(columns):
        circuit.ccx(below, digit, top)
        circuit.cx(top, below)
        circuit.cx(below, digit)
    return circuit


def assert_adds(circuit):
    return assert_oracle(
        circuit, lambda a, b: a + b, inputs=["a", "b"], outputs=["b", "carry"], samples=4096
    )


def test_the_adder_adds():
    assert "a sample of" in assert_adds(adder(64)).method


def test_one_wrong_toffoli_gives_a_small_input():
    circuit = adder(64)
    toffoli = circuit.data[122]
    below, _, top = toffoli.qubits
    circuit.data[122] = toffoli.replace(qubits=(below, circuit.qubits[64 + 41], top))
    with pytest.raises(CheckFailedError) as failure:
        assert_adds(circuit)
    assert failure.value.finding.counterexample.startswith(f"input ({2**40}, 0) gives")
