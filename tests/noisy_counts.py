"""Circuits, and their counts from Aer under the local model."""

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, ReadoutError, depolarizing_error

NOISE = {"p1": 0.002, "p2": 0.02, "readout": 0.02}


def scrambled(width, depth=3, seed=0):
    rng, qc = np.random.default_rng(seed), QuantumCircuit(width)
    for layer in range(depth):
        for q in range(width):
            qc.sx(q)
            qc.rz(rng.uniform(0, 6), q)
            qc.sx(q)
        for q in range(layer % 2, width - 1, 2):
            qc.cx(q, q + 1)
    qc.measure_all()
    return qc


def chain(width):
    """A GHZ state with its first two qubits flipped, so that it has an order."""
    qc = QuantumCircuit(width)
    qc.sx(0)
    for q in range(width - 1):
        qc.cx(q, q + 1)
    qc.x([0, 1])
    qc.measure_all()
    return qc


def shots_of(circuit, shots, *, seed=1, p1=NOISE["p1"], p2=NOISE["p2"], readout=NOISE["readout"]):
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(p1, 1), ["sx", "x"])
    model.add_all_qubit_quantum_error(depolarizing_error(p2, 2), ["cx"])
    model.add_all_qubit_readout_error(
        ReadoutError([[1 - readout, readout], [readout, 1 - readout]])
    )
    simulator = AerSimulator(noise_model=model, max_parallel_threads=1)
    return (
        simulator.run(circuit, shots=shots, seed_simulator=seed, memory=True).result().get_memory()
    )
