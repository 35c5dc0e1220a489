"""Grade one submission."""

from __future__ import annotations

from qverdict.budget import Budget, OutOfBudgetError
from qverdict.errors import QverdictError
from qverdict.exercises.exercise import Exercise
from qverdict.exercises.judge import Trial, require_runnable
from qverdict.exercises.reading import as_typed
from qverdict.exercises.result import Grade, inconclusive, invalid
from qverdict.exercises.rubric import rubric_of

TIMEOUT = 20.0
MAX_QUBITS = 24


def grade_text(exercise: Exercise, source: str, *, timeout: float = TIMEOUT) -> Grade:
    """Grade OpenQASM text. It is never taken for a path, and can include no file."""
    rubric, budget = rubric_of(exercise), Budget.of(timeout)
    try:
        circuit = rubric.read(as_typed(source, "submission"), "submission")
        require_runnable(circuit, max(MAX_QUBITS, rubric.frame.num_qubits + 8))
    except QverdictError as error:
        return invalid(error)
    try:
        return Grade(diagnostics=tuple(Trial(rubric, circuit, budget).diagnostics()))
    except OutOfBudgetError as error:
        return inconclusive(error)
