import subprocess
import sys
from pathlib import Path

import pytest

from qverdict import QverdictError
from qverdict.exercises import Course
from qverdict.exercises.progress import Progress

SAMPLE = Path(__file__).parents[1] / "samples/progress-v1.json"


def test_the_frozen_sample_still_loads():
    assert Progress(Course(), SAMPLE).records() == {"flip": (True, 3, 1, False)}


def test_runs_at_the_same_time_lose_nothing(tmp_path):
    script = (
        "import sys; from qverdict.exercises import Course\n"
        "from qverdict.exercises.progress import Progress\n"
        "course = Course(); exercise = course.exercises()[0]\n"
        "for _ in range(40): Progress(course, sys.argv[1]).add_attempt(exercise, passed=False)"
    )
    runs = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "p.json"]) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    (record,) = Progress(Course(), tmp_path / "p.json").records().values()
    assert record.attempts == 120


def test_courses_keep_apart_and_solved_stays_solved(make, tmp_path):
    exercise = make("qubit q;", "", name="flip")
    own = Progress(Course(tmp_path), tmp_path / "p.json")
    own.add_attempt(exercise, passed=True)
    assert own.add_attempt(exercise, passed=False) == (True, 2, 0, False)
    assert Progress(Course(), tmp_path / "p.json").records() == {}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "progress format 2"),
        ("}\n}", "", "not valid JSON"),
        ("qverdict-progress", "other", "not a progress file"),
        ("3", '"3"', "whole number"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_as_it_is(make, tmp_path, old, new, cause):
    path, text = tmp_path / "p.json", SAMPLE.read_text("utf-8").replace(old, new)
    path.write_text(text, "utf-8")
    with pytest.raises(QverdictError, match=cause):
        Progress(Course(), path).next_hint(make("qubit q;", ""))
    assert path.read_text("utf-8") == text
