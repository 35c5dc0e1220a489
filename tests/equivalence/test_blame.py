import pytest
from logic import compare, lines
from qiskit import QuantumCircuit

import qverdict as qv

GHZ = ["qubit[4] q;", "h q[0];", "cx q[0], q[1];", "cx q[1], q[2];", "cx q[2], q[3];"]


def edited(changes, golden=GHZ):
    """Return the text with each numbered line (from 2) replaced."""
    return "\n".join(changes.get(k, line) for k, line in enumerate(golden, 2))


def harmless(report):
    return [edit["line"] for edit in report.to_dict()["harmless"]]


def test_bug_is_named_and_a_refactor_beside_it_is_cleared():
    report = compare(
        edited({}), edited({3: "h q[0];\nh q[1]; h q[1];", 6: "cx q[2], q[3];\nz q[2];"})
    )
    assert (lines(report), harmless(report)) == ([8], [4])


def test_bug_is_told_from_a_refactor_on_the_next_line():
    report = compare(edited({}), edited({6: "h q[3];\ncz q[2], q[3];\nh q[3];\ns q[0];"}))
    assert (lines(report), harmless(report)) == ([9], [6])


def test_two_edits_that_are_harmless_alone_are_both_named():
    golden = ["qubit[3] q;", "p(0) q[0];", "h q[2];", "x q[1];", "t q[2];", "id q[0];", "h q[2];"]
    changes = {3: "h q[1]; h q[1];", 4: "h q[2];\nrz(1.2e-6) q[2];", 8: "rz(1.2e-6) q[2];\nh q[2];"}
    report = compare(edited({}, golden), edited(changes, golden))
    assert (lines(report), harmless(report)) == ([5, 9], [3])
    assert all("only with" in edit.note for edit in report.blame)


def test_edits_that_undo_each_other_are_not_blamed():
    changes = {3: "h q[0];\nt q[0];", 5: "cx q[1], q[2];\ntdg q[0];", 6: "cx q[2], q[3];\nx q[3];"}
    report = compare(edited({}), edited(changes))
    assert (lines(report), harmless(report)) == ([9], [4, 7])


def test_two_separate_bugs_are_both_named_the_larger_first():
    report = compare(
        edited({}), edited({3: "h q[0];\nrz(0.1) q[0];", 6: "cx q[2], q[3];\nx q[3];"})
    )
    assert lines(report) == [8, 4]


NESTED = [
    "gate inner(a) x {",
    "  ry(a) x;",
    "  t x;",
    "}",
    "gate outer x, y { inner(0.3) x; cx x, y; inner(0.5) y; }",
]
NESTED += [
    "qubit[3] q;",
    "outer q[0], q[1];",
    "for int i in [0:1] {",
    "  rx(0.2) q[i];",
    "}",
    "outer q[1], q[2];",
]


@pytest.mark.parametrize(
    ("line", "text", "inside"),
    [
        (4, "  s x;", "inner"),
        (3, "", "inner"),
        (8, "outer q[1], q[0];", None),
        (10, "  ry(0.2) q[i];", None),
    ],
)
def test_a_statement_that_runs_many_times_is_one_edit_on_its_own_line(line, text, inside):
    report = compare(edited({}, NESTED), edited({line: text}, NESTED))
    assert [(edit.line, edit.inside) for edit in report.blame] == [(line, inside)]


def test_deletion_is_placed_where_the_line_stood():
    golden = ["qubit q;", "h q;", "// then a phase", "t q;", "", "// and back", "h q;"]
    assert lines(compare("\n".join(golden), "\n".join(golden[:3] + golden[4:]))) == [5]


def test_added_swap_is_blamed_rather_than_the_measurements():
    golden = "qubit[2] q; bit[2] c;\nx q[0];\n{}c = measure q;"
    assert lines(compare(golden.format(""), golden.format("swap q[0], q[1];\n"))) == [4]


def test_reordering_does_not_hide_the_bug():
    golden = [f"{gate} q[{k}];" for gate in ("h", "t", "sx") for k in range(30)]
    shuffled = sorted(golden, key=lambda line: -int(line.split("[")[1][:-2]))
    shuffled[40] = shuffled[40].replace("t ", "s ")
    report = compare("qubit[30] q;\n" + "\n".join(golden), "qubit[30] q;\n" + "\n".join(shuffled))
    assert (lines(report), harmless(report)) == ([43], [])


def test_rewritten_circuit_gets_no_guess():
    other = "qubit[4] q;\nry(0.3) q[3];\ncz q[3], q[0];\nsx q[1];\nswap q[1], q[3];\nt q[3];"
    report = compare(edited({}), other)
    assert report.verdict == qv.Verdict.LOGIC_BUG
    assert not report.blame
    assert "rewritten" in str(report)


def test_the_same_slip_on_most_gates_is_not_a_rewrite():
    golden = (
        "qubit[4] q;\n" + "".join(f"ry(0.{k + 1}) q[{k}];\n" for k in range(4)) + "cx q[0], q[1];"
    )
    assert sorted(lines(compare(golden, golden.replace("ry", "rx")))) == [3, 4, 5, 6]


def test_qiskit_circuit_is_blamed_by_instruction_index():
    def build(angle):
        part = QuantumCircuit(1, name="part")
        part.h(0)
        part.p(angle, 0)
        circuit = QuantumCircuit(2)
        circuit.h(0)
        circuit.cx(0, 1)
        circuit.append(part.to_gate(), [1])
        return circuit

    (edit,) = compare(build(0.1), build(0.2)).blame
    assert (edit.instruction, edit.inside, edit.line) == (2, "part", None)


def test_moved_line_is_one_edit_at_its_new_place():
    report = compare(edited({}), edited({4: GHZ[3], 5: GHZ[2]}))
    assert len(report.blame) == 1
    assert report.blame[0].line in (4, 5)
    assert report.blame[0].note.startswith("moved here")


LOOPED = [
    "const float angle_ = 0.3;",
    "const int unused = 1;",
    "qubit[4] q;",
    "for int i in [0:2] {",
]
LOOPED += ["  ry(angle_) q[i];", "}", "h q[3];", "rx(2 * angle_) q[0];"]


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({2: "const float angle_ = 0.4;", 3: "const int unused = 2;"}, 2),
        ({5: "for int i in [0:1] {"}, 5),
        ({5: "for int i in [0:3] {"}, 5),
        ({3: "const int unused = 2;", 8: "x q[3];"}, 8),
        ({3: "const int unused = 2;", 8: ""}, 8),
    ],
)
def test_edited_constant_or_loop_is_named_rather_than_the_gates_it_moves(changes, line):
    assert lines(compare(edited({}, LOOPED), edited(changes, LOOPED))) == [line]


def test_an_added_line_that_repeats_the_one_above_is_the_one_named():
    text = 'include "stdgates.inc";\nqubit[2] q;\nh q[0]; {}\ncx q[0], q[1];\n{}'
    golden, edited = (
        qv.loads(text.format(*parts))
        for parts in (("", ""), ("h q[1]; h q[1];", "cx q[0], q[1]; cx q[0], q[1];"))
    )
    assert qv.compare(golden, edited).blame[0].line == 5


def test_a_stray_gate_beside_a_long_correct_rewrite_is_named_alone():
    head = ['include "stdgates.inc";', "qubit[3] q;", "t q;"]
    flipped = ["h q[0];", "h q[1];", "cx q[1], q[0];", "h q[0];", "h q[1];"] * 7
    golden = qv.loads("\n".join([*head, "cx q[0], q[1];"]))
    edited = qv.loads("\n".join([*head, *flipped, "ry(0.3) q[2];"]))
    report = qv.compare(golden, edited, equivalence="unitary", noise=False)
    assert [edit.line for edit in report.blame] == [len(head) + len(flipped) + 1]


def test_an_inconclusive_verdict_lists_the_edits_and_blames_none():
    text = 'include "stdgates.inc";\nqubit q;\npow({}) @ x q;'
    report = qv.compare(*(qv.loads(text.format(turns)) for turns in (2, 2**40)), noise=False)
    assert (report.verdict, report.blame) == ("INCONCLUSIVE", ())
    assert ":3" in str(report)
