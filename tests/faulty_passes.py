"""Transpiler passes with one mistake each, hidden in Qiskit's level-2 pipeline."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import CXGate, RZGate, SGate
from qiskit.transpiler import CouplingMap, PassManager, TransformationPass
from qiskit.transpiler.preset_passmanagers import generate_preset_pass_manager


class TAsS(TransformationPass):
    def run(self, dag):
        for node in dag.named_nodes("t"):
            dag.substitute_node(node, SGate())
        return dag


class DropsSmallAngles(TransformationPass):
    def run(self, dag):
        for node in dag.named_nodes("rz", "ry"):
            if abs(node.params[0]) < 0.1:
                dag.remove_op_node(node)
        return dag


class ForgetsASwap(TransformationPass):
    def run(self, dag):
        for node in dag.named_nodes("swap")[:1]:
            dag.remove_op_node(node)
        return dag


class TurnsCxRound(TransformationPass):
    def run(self, dag):
        turned = dag.copy_empty_like()
        for node in dag.topological_op_nodes():
            wrong = isinstance(node.op, CXGate) and dag.find_bit(node.qargs[0]).index > 1
            turned.apply_operation_back(node.op, node.qargs[:: -1 if wrong else 1], node.cargs)
        return turned


class WrapsAtPi(TransformationPass):
    def run(self, dag):
        for node in dag.named_nodes("rz"):
            dag.substitute_node(node, RZGate(node.params[0] % 3.141592653589793))
        return dag


FAULTS = {
    TAsS: "pre_init",
    DropsSmallAngles: "pre_layout",
    ForgetsASwap: "post_routing",
    TurnsCxRound: "post_translation",
    WrapsAtPi: "post_optimization",
}


def level_two(fault=None, *, level=2, seed=7, width=6, **options):
    manager = generate_preset_pass_manager(
        level,
        coupling_map=CouplingMap.from_line(width),
        basis_gates=["rz", "sx", "x", "cx"],
        seed_transpiler=seed,
        **options,
    )
    if fault:
        setattr(manager, FAULTS[fault], PassManager([fault()]))
    return manager


def workload(*, measured=True):
    qc = QuantumCircuit(5, name="workload")
    for layer in range(3):
        for q in range(5):
            qc.ry(0.4 + 0.3 * q + layer, q)
        qc.t(layer)
        qc.cx(0, 4)
        qc.swap(1, 3)
        qc.ry(0.07, 4)
        qc.cx(4, 2)
        qc.cp(0.9, 2, 0)
        qc.ccx(1, 2, 3)
        qc.h(layer)
    if measured:
        qc.measure_all()
    return qc
