import linecache

import pytest
from qiskit import QuantumCircuit

import qverdict as qv
from qverdict.testing import Mistake, check_within

PROGRAM = qv.loads("""OPENQASM 3; include "stdgates.inc"; qubit[4] q; bit c;
gate oracle a, b { t a; cx a, b; }
def step(qubit[4] r) {
    h r[0];
    ctrl @ oracle r[0], r[1], r[2];
}
step(q);
inv @ oracle q[0], q[1];
c = measure q[0];
""")


def program(text):
    return qv.loads(f'OPENQASM 3; include "stdgates.inc"; qubit[3] q; bit c;\n{text}')


@pytest.mark.parametrize(
    ("limit", "most", "line"),
    [
        ("qubits", 4, None),
        ("measurements", 1, 9),
        ("depth", 6, 9),
        ("operations", 6, 9),
        ("multi_qubit", 3, 2),
        ("widest_gate", 3, 2),
    ],
)
def test_each_limit_holds_at_its_count_and_breaks_below_it(limit, most, line):
    assert check_within(PROGRAM, **{limit: most})
    found = check_within(PROGRAM, **{limit: most - 1})
    assert (found.mistake, found.line) == (Mistake.BROKEN_LIMIT, line)


def test_calls_count_under_controls_and_inverses():
    assert check_within(PROGRAM, calls={"oracle": 2, "t": 2, "cx": 2})
    assert check_within(PROGRAM, calls={"oracle": 1}).line == 8
    assert check_within(PROGRAM, calls={"oracle": 0}).line == 5
    assert check_within(PROGRAM, calls={"t": 1}).passed is False
    assert (
        check_within(program("qubit r; ctrl @ ccx q[0], q[1], q[2], r;"), calls={"cx": 0}).passed
        is False
    )


def test_a_limit_can_cover_a_subroutine_or_some_lines():
    assert check_within(PROGRAM, inside="step", calls={"oracle": 1}, measurements=0, qubits=3)
    assert check_within(PROGRAM, inside="step", qubits=2).passed is False
    assert check_within(PROGRAM, inside=range(8, 10), widest_gate=2)
    assert check_within(PROGRAM, inside=range(8, 10), measurements=0).line == 9


def test_a_gate_set_can_leave_out_what_an_oracle_does():
    assert check_within(PROGRAM, gates=["h"], opaque=["oracle"], calls={"oracle": 2})
    assert check_within(PROGRAM, gates=["h"]).passed is False
    assert check_within(PROGRAM, gates=[], opaque=["oracle"]).line == 4


def test_qubits_that_were_released_do_not_count():
    marks = "gate allocate a {} gate release a {}"
    turns = "".join(f"allocate q[{k}]; cz q[0], q[{k}]; release q[{k}];" for k in (1, 2))
    assert check_within(program(marks + turns), qubits=2)
    assert check_within(program(marks + turns), qubits=1).passed is False


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("gate oracle a { x a; } oracle q[0];", {"calls": {"orcale": 1}}),
        ("h q[0];", {"inside": "step", "depth": 1}),
        ("while (!c) { h q[0]; c = measure q[0]; }", {"measurements": 5}),
        ("while (!c) { h q[0]; c = measure q[0]; }", {"calls": {"h": 5}}),
        ("while (!c) { h q[0]; tdg q[0]; c = measure q[0]; }", {"calls": {"t": 5}}),
        ("ccx q[0], q[1], q[2];", {"t_count": 0}),
    ],
)
def test_a_limit_that_cannot_be_counted_does_not_pass(text, limits):
    assert check_within(program(text), **limits).passed is None


def test_a_qiskit_circuit_is_blamed_by_instruction_and_python_line():
    oracle, circuit = QuantumCircuit(1, name="oracle"), QuantumCircuit(2)
    oracle.t(0)
    circuit.append(oracle.to_gate(), [0])
    circuit.h(0)
    circuit.append(oracle.to_gate().inverse().control(1), [0, 1])
    found = check_within(circuit, calls={"oracle": 1})
    assert found.source.instruction == 2
    assert ".inverse()" in linecache.getline(__file__, found.line)


@pytest.mark.parametrize("limits", [{}, {"depth": -1}, {"gates": "h"}, {"calls": ["oracle"]}])
def test_limits_that_mean_nothing_are_refused(limits):
    with pytest.raises(qv.QverdictError):
        check_within(PROGRAM, **limits)
