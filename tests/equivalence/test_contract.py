import math
import random

import numpy as np
import pytest
from qiskit import AncillaRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import SparsePauliOp, Statevector, partial_trace, random_pauli_list
from qiskit.transpiler import CouplingMap

import qverdict as qv

BUG, SAME = "LOGIC_BUG", "REFACTOR_OK"


def compare(golden, edited, **options):
    return qv.compare(golden, edited, noise=False, **options)


def qasm(text):
    return qv.loads('OPENQASM 3.0; include "stdgates.inc";\n' + text)


def plain_mcx(width):
    circuit = QuantumCircuit(width)
    circuit.mcx([0, 1, 2, 3], 4)
    return circuit


def ladder(*, ancillas_first=False, dirty=False):
    q, anc = QuantumRegister(5, "q"), AncillaRegister(2, "anc")
    circuit = QuantumCircuit(anc, q) if ancillas_first else QuantumCircuit(q, anc)
    circuit.ccx(q[0], q[1], anc[0])
    circuit.ccx(q[2], anc[0], anc[1])
    circuit.ccx(q[3], anc[1], q[4])
    circuit.ccx(q[2], anc[0], anc[1])
    if not dirty:
        circuit.ccx(q[0], q[1], anc[0])
    return circuit


@pytest.mark.parametrize(
    ("width", "first", "ancillas"),
    [
        (7, False, [5, 6]),
        (7, False, "anc"),
        (7, False, "anc[0], 6"),
        (5, True, [0, 1]),
        (5, True, ["anc"]),
    ],
)
def test_a_ladder_is_the_plain_gate_once_its_ancillas_are_declared(width, first, ancillas):
    golden, clean = plain_mcx(width), ladder(ancillas_first=first)
    declared = {"equivalence": "unitary", "ancillas": ancillas}
    assert compare(golden, clean, equivalence="unitary").verdict == BUG
    assert compare(golden, clean, **declared).verdict == SAME
    assert compare(clean, golden, **declared).verdict == SAME
    assert compare(golden, ladder(ancillas_first=first, dirty=True), **declared).verdict == BUG


def test_declaring_ancillas_leaves_every_other_input_checked():
    edited = ladder()
    edited.cz(0, 3)
    report = compare(ladder(), edited, equivalence="unitary", ancillas="anc")
    assert (report.verdict, report.blame[0].instruction) == (BUG, 5)
    assert report.witness.input[:2] == "00"


def test_ancillas_are_followed_through_a_layout():
    routed = transpile(ladder(), coupling_map=CouplingMap.from_line(9), seed_transpiler=1,
                       basis_gates=["u", "cx"], optimization_level=1)  # fmt: skip
    assert compare(plain_mcx(7), routed, equivalence="unitary").verdict == BUG
    assert compare(plain_mcx(7), routed, equivalence="unitary", ancillas=[5, 6]).verdict == SAME


@pytest.mark.parametrize("seed", range(8))
def test_a_qubit_map_undoes_a_relabelling_and_blame_sees_past_it(seed):
    golden = random_circuit(4, 6, seed=seed)
    places = random.Random(seed).choice([[1, 2, 3, 0], [4, 0, 2, 1], [3, 2, 1, 0]])
    edited = QuantumCircuit(5).compose(golden, places)
    assert compare(golden, edited, equivalence="unitary").verdict == BUG
    typed = ",".join(f"{old}:{new}" for old, new in enumerate(places))
    for given in (places, dict(enumerate(places)), typed):
        assert compare(golden, edited, equivalence="unitary", qubit_map=given).verdict == SAME
    edited.t(places[1])
    report = compare(golden, edited, equivalence="unitary", qubit_map=places)
    assert [edit.instruction for edit in report.blame] == [len(edited) - 1]


@pytest.mark.parametrize("seed", range(25))
def test_ignored_qubits_are_traced_out_as_qiskit_does(seed):
    rng = random.Random(seed)
    golden = random_circuit(4, 4, seed=seed)
    edited = golden.copy()
    edited.cry(1.0, *rng.sample(range(4), 2))
    ignored = rng.sample(range(4), 2)
    a, b = (partial_trace(Statevector(c), ignored).data for c in (golden, edited))
    truth = sum(abs(value) for value in np.linalg.eigvalsh(a - b)) / 2
    report = compare(golden, edited, ignore_qubits=ignored)
    assert report.verdict == (BUG if truth > 1e-6 else SAME)
    assert report.distance == pytest.approx(truth, abs=1e-8)


READ = "qubit[2] q; bit[2] c; h q[0]; {} c[0] = measure q[0]; c[1] = measure q[1];"


@pytest.mark.parametrize("mode", ["state", "unitary", "outcomes", "probes"])
@pytest.mark.parametrize("ignored", [{"ignore_bits": "c[1]"}, {"ignore_qubits": [1]}])
def test_a_final_measurement_ties_an_ignored_bit_to_its_qubit(mode, ignored):
    golden = qasm(READ.format(""))
    for edit, verdict in (("x q[1];", SAME), ("ry(1) q[0];", BUG)):
        assert compare(golden, qasm(READ.format(edit)), equivalence=mode).verdict == BUG
        report = compare(golden, qasm(READ.format(edit)), equivalence=mode, **ignored)
        assert report.verdict == verdict


def test_an_edit_cannot_hide_a_qubit_by_measuring_it_into_an_ignored_bit():
    crossed = qasm("qubit[2] q; bit[2] c; h q[0]; c[1] = measure q[0]; c[0] = measure q[1];")
    assert compare(qasm(READ.format("")), crossed, ignore_bits=[1], qubit_map=[0, 1]).verdict == BUG


def test_an_ignored_mid_circuit_bit_is_summed_out():
    text = (
        "qubit[2] q; bit[2] c; ry({}) q[0]; c[0] = measure q[0]; reset q[0]; c[1] = measure q[1];"
    )
    golden, edited = qasm(text.format(1)), qasm(text.format(2))
    assert compare(golden, edited).verdict == BUG
    assert compare(golden, edited, ignore_bits=[0]).verdict == SAME


def ghz(width):
    circuit = QuantumCircuit(width)
    circuit.h(0)
    for q in range(1, width):
        circuit.cx(q - 1, q)
    return circuit


@pytest.mark.parametrize("width", [3, 120])
def test_only_declared_expectation_values_count(width):
    golden, edited = ghz(width), ghz(width)
    edited.rz(0.5, 1)
    assert compare(golden, edited).verdict == BUG
    assert compare(golden, edited, observables=["Z0 Z1", "2*Z1*Z2 - 1"]).verdict == SAME
    report = compare(golden, edited, observables=["Z0 Z1", f"3 - 2*{'X' * width}"])
    assert (report.verdict, report.blame[0].instruction) == (BUG, width)
    assert report.witness.golden == pytest.approx(1)
    assert report.witness.edited == pytest.approx(3 - 2 * math.cos(0.5))
    assert "Golden gives +1, edited gives +1.24" in " ".join(str(report).split())


@pytest.mark.parametrize("seed", range(10))
def test_expectation_values_are_qiskits_also_after_routing(seed):
    rng = random.Random(seed)
    golden, edited = random_circuit(4, 5, seed=seed), random_circuit(4, 5, seed=seed + 99)
    labels = random_pauli_list(4, 200, seed=seed, phase=False)
    observable = SparsePauliOp(labels, [rng.uniform(-1, 1) for _ in labels])
    routed = transpile(edited, coupling_map=CouplingMap.from_line(6), seed_transpiler=seed,
                       basis_gates=["u", "cx"], optimization_level=1)  # fmt: skip
    routed.rx(0.3, routed.layout.final_index_layout()[0])
    edited.rx(0.3, 0)
    witness = compare(golden, routed, observables=observable).witness
    truth = [Statevector(c).expectation_value(observable).real for c in (golden, edited)]
    assert [witness.golden, witness.edited] == pytest.approx(truth, abs=1e-9)


def test_a_local_observable_is_settled_in_a_wide_entangled_circuit():
    rng = random.Random(0)
    golden = QuantumCircuit(60)
    for _ in range(2):
        order = rng.sample(range(60), 60)
        for a, b in zip(order[::2], order[1::2], strict=True):
            golden.ry(rng.random(), a)
            golden.cx(a, b)
    edited = golden.copy()
    edited.x(7)
    assert compare(golden, edited, observables="Z8 + Z30").verdict == SAME
    witness = compare(golden, edited, observables="Z7").witness
    assert witness.edited == pytest.approx(-witness.golden)


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ({"ancillas": [9]}, "neither circuit has a qubit 9"),
        ({"ancillas": "scratch"}, r"in q\[3\]"),
        ({"ancillas": [-1]}, "numbers from 0"),
        ({"ignore_bits": [0]}, "neither circuit has a bit 0"),
        ({"ignore_qubits": "q"}, "nothing to compare"),
        ({"qubit_map": [1, 1]}, "twice"),
        ({"qubit_map": {0: 7}}, "the edited circuit has no qubit 7"),
        ({"observables": "ZZ"}, "on 2 qubits, but the golden has 3"),
        ({"observables": "Z5"}, "on 6 qubits"),
        ({"observables": "III"}, "checks nothing"),
        ({"observables": "ZZI XXI"}, "cannot read"),
        ({"observables": ""}, "cannot read"),
        ({"observables": {"ZZI": 1j}}, "real number"),
        ({"observables": "ZZZ", "equivalence": "unitary"}, "cannot go with unitary"),
    ],
)
def test_a_contract_that_does_not_fit_is_refused(declared, words):
    edited = ghz(3)
    edited.x(0)
    with pytest.raises(qv.QverdictError, match=words):
        compare(ghz(3), edited, **declared)
