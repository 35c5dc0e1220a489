"""A suite of Qiskit circuits. Edit one, then run: qverdict check --suite examples/suite.py"""

from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector

# From all zeros a QFT's angles do nothing, so it is checked on every input.
EQUIVALENCE = {"qft3": "unitary"}


def circuits() -> dict[str, QuantumCircuit]:
    return {"bell": bell(), "qft3": qft(3), "ansatz": ansatz(3)}


def bell() -> QuantumCircuit:
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    circuit.measure_all()
    return circuit


def qft(width: int) -> QuantumCircuit:
    circuit = QuantumCircuit(width)
    for target in reversed(range(width)):
        circuit.h(target)
        for control in reversed(range(target)):
            circuit.cp(pi / 2 ** (target - control), control, target)
    for qubit in range(width // 2):
        circuit.swap(qubit, width - 1 - qubit)
    return circuit


def ansatz(width: int) -> QuantumCircuit:
    circuit = QuantumCircuit(width)
    for qubit, angle in enumerate(ParameterVector("theta", width)):
        circuit.ry(angle, qubit)
    for qubit in range(width - 1):
        circuit.cx(qubit, qubit + 1)
    return circuit
