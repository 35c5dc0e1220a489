"""Six tasks, each with a right solution that passes and shortcuts that fail for their true cause.

Run with `pytest examples/testing`.
"""

from pathlib import Path

import numpy as np
import pytest

from qverdict.testing import (
    CheckFailedError,
    Mistake,
    assert_distribution,
    assert_oracle,
    assert_same_operation,
    assert_state,
    assert_within,
)

HERE = Path(__file__).parent


def phi_minus(solution):
    assert_state(solution, {"00": 1, "11": -1})


def compound_gate(solution):
    s, y = np.diag([1, 1j]), np.array([[0, -1j], [1j, 0]])
    assert_same_operation(solution, np.kron(y, np.kron(np.eye(2), s)))


def is_seven(solution):
    assert_oracle(solution, lambda x: x == 7, inputs=[0, 1, 2], kind="phase")
    assert_within(solution, qubits=3)


def deutsch_jozsa(solution):
    assert_distribution(solution, {"100": 1})
    assert_within(solution, calls={"oracle": 1})


def marking_oracle(solution):
    assert_oracle(solution, lambda x: x == 3, inputs=[0, 1], outputs=[2])


def joint_cnot(solution):
    cnot = np.eye(4)[[0, 3, 2, 1]]
    assert_same_operation(solution, cnot, inputs=[0])
    assert_within(solution, multi_qubit=0, joint=True)


@pytest.mark.parametrize(
    "task", [phi_minus, compound_gate, is_seven, deutsch_jozsa, marking_oracle, joint_cnot]
)
def test_the_right_solution_passes(task):
    task(HERE / task.__name__ / "right.qasm")


@pytest.mark.parametrize(
    ("task", "shortcut", "mistake", "line"),
    [
        (phi_minus, "same_counts", Mistake.RELATIVE_PHASE, None),
        (compound_gate, "only_from_zeros", Mistake.RELATIVE_PHASE, None),
        (is_seven, "kickback", Mistake.BROKEN_LIMIT, 8),
        (deutsch_jozsa, "many_calls", Mistake.BROKEN_LIMIT, 9),
        (deutsch_jozsa, "ignores_a_qubit", Mistake.IGNORED_QUBIT, 13),
        (marking_oracle, "stray_z", Mistake.RELATIVE_PHASE, 6),
        (marking_oracle, "measures", Mistake.MEASURED_INPUT, 7),
        (joint_cnot, "plain_cnot", Mistake.BROKEN_LIMIT, 5),
        (joint_cnot, "disguised_cnot", Mistake.BROKEN_LIMIT, 5),
    ],
)
def test_the_shortcut_fails(task, shortcut, mistake, line):
    with pytest.raises(CheckFailedError) as failure:
        task(HERE / task.__name__ / f"{shortcut}.qasm")
    print(failure.value)
    assert (failure.value.finding.mistake, failure.value.finding.line) == (mistake, line)
