"""Six tasks in Q#, each with a right solution that passes and a shortcut that fails.

Run with `pytest examples/qsharp`.
"""

from pathlib import Path

import numpy as np
import pytest

import qverdict as qv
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


def phi_minus(name):
    assert_state(qv.load(HERE / "phi_minus.qs", entry=f"{name}(Qubit[2])"), {"00": 1, "11": -1})


def compound_gate(name):
    solution = qv.load(HERE / "compound_gate.qs", entry=f"{name}(Qubit[3])")
    s, y = np.diag([1, 1j]), np.array([[0, -1j], [1j, 0]])
    assert_same_operation(solution, np.kron(y, np.kron(np.eye(2), s)))


def is_seven(name):
    solution = qv.load(HERE / "is_seven.qs", entry=f"{name}(Qubit[3])")
    assert_oracle(solution, lambda x: x == 7, inputs=[0, 1, 2], kind="phase")
    assert_within(solution, qubits=3)


def deutsch_jozsa(name):
    for oracle, answer in (("Balanced", "0"), ("Constant", "1")):
        solution = qv.load(HERE / "deutsch_jozsa.qs", entry=f"{name}(3, {oracle})")
        assert_distribution(solution, {answer: 1})
        assert_within(solution, calls={oracle: 1})


def marking_oracle(name):
    solution = qv.load(HERE / "marking_oracle.qs", entry=f"{name}(Qubit[2], Qubit)")
    assert_oracle(solution, lambda x: x == 3, inputs=[0, 1], outputs=[2])


def joint_cnot(name):
    solution = qv.load(HERE / "joint_cnot.qs", entry=name)
    assert_same_operation(solution, np.eye(4)[[0, 3, 2, 1]])
    assert_within(solution, multi_qubit=0, joint=True)


@pytest.mark.parametrize(
    ("task", "mistake"),
    [
        (phi_minus, Mistake.RELATIVE_PHASE),
        (compound_gate, Mistake.RELATIVE_PHASE),
        (is_seven, Mistake.BROKEN_LIMIT),
        (deutsch_jozsa, Mistake.BROKEN_LIMIT),
        (marking_oracle, Mistake.MEASURED_INPUT),
        (joint_cnot, Mistake.BROKEN_LIMIT),
    ],
)
def test_the_right_solution_passes_and_the_shortcut_fails(task, mistake):
    task("Right")
    with pytest.raises(CheckFailedError) as failure:
        task("Shortcut")
    print(failure.value)
    assert failure.value.finding.mistake == mistake
