import pytest

from qverdict.exercises import grade

Q2, Q3 = "qubit[2] q;", "qubit[3] q;"
READ = "qubit[2] q; bit[2] c;"
AND = 'kind = "oracle"\ninputs = { x = [0, 1] }\noutputs = 2\nfunction = "x == 3"'
BELL = 'kind = "state"\nexpected = { "00" = 1, "11" = 1 }'
QFT = "h q[1]; cp(pi / 2) q[0], q[1]; h q[0]; swap q[0], q[1];"


def operation(gates, more=""):
    return f'kind = "operation"\ncircuit = "{gates}"\n{more}'


def counts(table):
    return f'kind = "distribution"\nexpected = {table}'


def answered(exercise, code):
    return grade(exercise, exercise.starter.replace("// Your code here", code))


MISTAKES = [
    (Q2, 'kind = "state"\nexpected = "01"', "x q[1];", "reversed_bit_order", "bit order"),
    (READ, counts('{ "01" = 1 }'), "x q[1]; c = measure q;", "reversed_bit_order", "bit order"),
    (
        Q3,
        'kind = "oracle"\ninputs = { x = [0, 1] }\noutputs = 2\ntable = [0, 1, 0, 0]',
        "x q[0]; ccx q[0], q[1], q[2]; x q[0];",
        "reversed_bit_order",
        "bit order",
    ),
    (Q2, BELL, "x q[0]; h q[0]; cx q[0], q[1];", "relative_phase", "relative phase"),
    ("qubit q;", operation("s q;"), "t q;", "relative_phase", "relative phase"),
    (Q3, AND, "ccx q[0], q[1], q[2]; z q[0];", "relative_phase", "relative phase"),
    (Q2, operation("cp(1) q[0], q[1];"), "crz(1) q[0], q[1];", "relative_phase", "phase"),
    ("qubit q;", operation("z q;", "global_phase = true"), "rz(pi) q;", "global_phase", "global"),
    (Q2, BELL, "h q[0]; cx q[1], q[0];", "control_target_swapped", "control"),
    (Q2, operation("cx q[0], q[1];"), "cx q[1], q[0];", "control_target_swapped", "control"),
    (Q3, AND, "ccx q[0], q[2], q[1];", "control_target_swapped", "control"),
    ("qubit q;", operation("s q;"), "sdg q;", "inverse", "inverse"),
    (Q2, operation(QFT), QFT.replace("pi", "-pi"), "inverse", "inverse"),
    (Q3, AND, "qubit a; ccx q[0], q[1], a; cx a, q[2];", "dirty_ancilla", "dirty ancilla"),
    (Q2, BELL, "qubit a; h a; cx a, q[0]; cx a, q[1];", "dirty_ancilla", "dirty ancilla"),
    (READ, counts('{ "11" = 1 }'), "x q;", "missing_measurement", "measurement is missing"),
    (READ, counts('{ "11" = 1 }'), "x q; c[0] = measure q[0];", "missing_measurement", "c[1]"),
    (READ, 'kind = "success"\nwhen = "c == 3"', "x q;", "missing_measurement", "measurement"),
    (Q3, AND, "ccx q[0], q[1], q[2]; x q[0];", "changed_input", "q[0]"),
    (
        Q2,
        operation("cx q[0], q[1];"),
        "bit b = measure q[0]; if (b) x q[1];",
        "measured_input",
        "measur",
    ),
    (Q3, AND, "cx q[0], q[2];", "ignored_qubit", "ignores q[1]"),
    (
        Q2,
        BELL,
        "h q; bit b = measure q[0]; if (b) x q[0]; cx q[1], q[0]; if (b) z q[0];",
        "wrong_branch",
        "measured",
    ),
    (Q2, 'kind = "entangled"\nqubits = 0', "h q; cx q[0], q[1];", "not_entangled", "entangled"),
    (Q2, 'kind = "separable"\nqubits = 0', "h q; cz q[0], q[1];", "entangled", "entangled"),
    (Q2, 'kind = "zero"\nqubits = 1', "cx q[0], q[1];", "dirty_ancilla", "dirty ancilla"),
]


@pytest.mark.parametrize(("declared", "check", "code", "mistake", "words"), MISTAKES)
def test_feedback_names_the_mistake(make, declared, check, code, mistake, words):
    result = answered(make(declared, f"[[checks]]\n{check}"), code)
    (diagnostic,) = result.diagnostics
    assert (result.verdict, diagnostic.mistake) == ("WRONG", mistake)
    assert words in diagnostic.message
    assert diagnostic.counterexample
    assert "check passes" not in str(result.to_dict())


def test_a_learners_own_ancilla_is_no_part_of_the_task(make):
    entangle = make(Q2, '[[checks]]\nkind = "entangled"\nqubits = 0')
    assert not answered(entangle, "qubit a; h a; cx a, q[0];")
    assert answered(make(Q2, '[[checks]]\nkind = "zero"\nqubits = 1'), "qubit a; cx a, q[1];")


def test_feedback_keeps_the_expected_state_to_itself(make):
    exercise = make("qubit q;", '[[checks]]\nkind = "state"\nexpected = [0.28, 0.96]')
    shown = str(answered(exercise, "h q;").to_dict())
    assert "0.7071" in shown
    assert "0.96" not in shown


@pytest.mark.parametrize(("setting", "line"), [("true", 4), ("false", None)])
def test_the_wrong_line_can_be_withheld(make, setting, line):
    exercise = make(Q2, f"show_line = {setting}\n[[checks]]\n{BELL}")
    assert answered(exercise, "h q[0]; cx q[1], q[0];").diagnostics[0].line == line


@pytest.mark.parametrize(
    ("code", "verdict", "kinds"),
    [
        ("h q[0]; cx q[0], q[1]; swap q[0], q[1];", "OVER_LIMIT", ["limit"]),
        ("cx q[0], q[1]; swap q[0], q[1];", "WRONG", ["limit", "result"]),
        (
            "bit b = 1; while (b) { reset q; cx q[0], q[1]; h q[0]; b = measure q[0]; }"
            " h q[0]; cx q[0], q[1];",
            "OVER_LIMIT",
            ["limit"],
        ),
        (
            "bit b; h q[0]; b = measure q[0];"
            " while (b) { cz q[0], q[1]; h q[0]; b = measure q[0]; } h q[0];",
            "WRONG",
            ["inconclusive", "result"],
        ),
    ],
)
def test_a_broken_limit_is_reported_apart(make, code, verdict, kinds):
    result = answered(make(Q2, f"[limits]\nmulti_qubit = 1\n[[checks]]\n{BELL}"), code)
    assert (result.verdict, [d.kind for d in result.diagnostics]) == (verdict, kinds)


def test_a_limit_that_cannot_be_settled_is_no_pass(make):
    exercise = make(Q3, f"[limits]\nt_count = 7\n[[checks]]\n{AND}")
    result = answered(exercise, "ccx q[0], q[1], q[2];")
    assert (result.passed, result.verdict, result.proved) == (False, "INCONCLUSIVE", False)


def test_a_pass_on_sampled_inputs_is_no_pass(make):
    rules = (
        'kind = "oracle"\ninputs = { x = "q" }\noutputs = "out"\nfunction = "x[0] & (x != 12345)"'
    )
    exercise = make("qubit[40] q; qubit out;", f"[[checks]]\n{rules}")
    assert answered(exercise, "cx q[0], out;").verdict == "INCONCLUSIVE"
