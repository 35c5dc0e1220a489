"""Exercises, their grader, and the course."""

from qverdict.exercises.catalog import Course
from qverdict.exercises.exercise import Exercise
from qverdict.exercises.grader import grade, grade_text
from qverdict.exercises.progress import Progress
from qverdict.exercises.result import Diagnostic, Grade

__all__ = ["Course", "Diagnostic", "Exercise", "Grade", "Progress", "grade", "grade_text"]
