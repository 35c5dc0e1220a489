"""The circuits and edits of the equivalence grid, each with an answer from outside qverdict."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from mqt.bench import BenchmarkLevel, get_benchmark
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import CircuitInstruction
from qiskit.circuit.library import HGate, RYGate, RZGate, get_standard_gate_name_mapping
from qiskit.quantum_info import Operator
from qiskit.transpiler import CouplingMap

FAMILIES = ["ghz", "qft", "qaoa", "vqe_real_amp", "wstate", "cdkm_ripple_carry_adder"]
CIRCUITS = [(family, width) for family in FAMILIES for width in (12, 20, 40, 100)]
CIRCUITS += [("randomcircuit", width) for width in (12, 20, 40)]

STANDARD = get_standard_gate_name_mapping()
LOCAL_EDITS = ["deleted", "angle 1e-3", "angle 1e-6", "refactored", "global phase"]


class Case(NamedTuple):
    kind: str
    edited: QuantumCircuit
    same: bool | None
    """Whether the unitaries agree to the tolerance; None where only a simulation can say."""
    tolerance: float = 1e-6


def golden_circuit(family: str, width: int) -> QuantumCircuit:
    """Return the benchmark in standard gates, with no measurement and no layout."""
    source = get_benchmark(family, BenchmarkLevel.ALG, width)
    source.remove_final_measurements()
    while custom := [name for name in source.count_ops() if name not in STANDARD]:
        source = source.decompose(custom)
    circuit = QuantumCircuit(width)
    circuit.compose(source, inplace=True)
    return circuit


def _with(golden: QuantumCircuit, steps: list[CircuitInstruction]) -> QuantumCircuit:
    circuit = golden.copy_empty_like()
    for step in steps:
        circuit._append(step)
    return circuit


def _size(step: CircuitInstruction) -> float:
    """Return roughly how far a gate is from doing nothing."""
    values = np.linalg.eigvals(Operator(step.operation).data)
    return float(np.abs(values[:, None] - values).max()) / 2


def _pick(steps: list[CircuitInstruction], rng: random.Random, low: float, high: float) -> int:
    """Return a gate in this part of the circuit whose loss is well above the tolerance."""
    while _size(steps[k := int(rng.uniform(low, high) * len(steps))]) < 1e-4:
        pass
    return k


def _turned(steps: list[CircuitInstruction], at: int, angle: float) -> list[CircuitInstruction]:
    rotations = ("rx", "ry", "rz", "rzz", "cp", "p")
    for k in range(at, len(steps)):
        if steps[k].name in rotations:
            gate = steps[k].operation.base_class(steps[k].params[0] + angle)
            return [*steps[:k], steps[k].replace(operation=gate), *steps[k + 1 :]]
    return [*steps[:at], CircuitInstruction(RZGate(angle), steps[at].qubits[:1]), *steps[at:]]


def _refactored(steps: list[CircuitInstruction], places: list[int]) -> list[CircuitInstruction]:
    """Replace each of these gates by its definition, and pad the first with two Hadamards."""
    steps = list(steps)
    for k in sorted(set(places), reverse=True):
        step, body = steps[k], steps[k].operation.definition
        pair = [CircuitInstruction(HGate(), step.qubits[:1])] * 2
        if body is None:
            steps[k:k] = pair
        else:
            qubits = dict(zip(body.qubits, step.qubits, strict=True))
            steps[k : k + 1] = [s.replace(qubits=[qubits[q] for q in s.qubits]) for s in body.data]
    return steps


def _reordered(steps: list[CircuitInstruction], rng: random.Random) -> list[CircuitInstruction]:
    """Return the gates in a random order that keeps the order on each qubit."""
    finish: dict[object, float] = {}
    times = []
    for step in steps:
        times.append(max(finish.get(q, 0.0) for q in step.qubits) + rng.expovariate(1))
        finish.update(dict.fromkeys(step.qubits, times[-1]))
    return [steps[k] for k in np.argsort(times)]


def edits(golden: QuantumCircuit, seed: str) -> Iterator[Case]:
    rng = random.Random(seed)
    steps = list(golden.data)
    at = _pick(steps, rng, 0.3, 0.7)
    yield Case("deleted", _with(golden, steps[:at] + steps[at + 1 :]), False)
    yield Case("angle 1e-3", _with(golden, _turned(steps, at, 1e-3)), False)
    yield Case("angle 1e-6", _with(golden, _turned(steps, at, 1e-6)), False, 1e-9)
    places = [_pick(steps, rng, low, low + 0.2) for low in (0.1, 0.4, 0.7)]
    yield Case("refactored", _with(golden, _refactored(steps, places)), True)
    shifted = golden.copy()
    shifted.global_phase += math.pi / 5
    yield Case("global phase", shifted, True)
    gone = {_pick(steps, rng, 0.15, 0.35), _pick(steps, rng, 0.65, 0.85)}
    yield Case("two bugs", _with(golden, [s for k, s in enumerate(steps) if k not in gone]), None)
    yield Case("reordered", _with(golden, _reordered(_refactored(steps, places), rng)), True)


def transpiled(golden: QuantumCircuit) -> Iterator[Case]:
    """Yield the circuit routed onto a line, and that with a turn of 0.01 on its way in."""
    routed = transpile(
        golden,
        coupling_map=CouplingMap.from_line(golden.num_qubits),
        basis_gates=["rz", "sx", "x", "cx"],
        optimization_level=2,
        seed_transpiler=1,
    )
    yield Case("transpiled", routed, None, 1e-3)
    # On |0>, this moves the state by sin(0.005), five times the tolerance.
    bug = CircuitInstruction(RYGate(0.01), routed.data[len(routed.data) // 2].qubits[:1])
    yield Case("transpiled, bug", _with(routed, [bug, *routed.data]), False, 1e-3)
