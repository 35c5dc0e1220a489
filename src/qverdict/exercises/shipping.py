"""Grading on a machine that has neither the submissions nor the criteria's file."""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from qverdict.exercises.fields import read_json
from qverdict.exercises.grader import ExerciseLike
from qverdict.exercises.reading import MAX_CHARACTERS
from qverdict.exercises.result import Grade
from qverdict.network.sources import with_imports

Grader = Callable[[ExerciseLike, Path, dict[str, Any]], Grade]

_PAST_THE_LIMIT = 4 * MAX_CHARACTERS + 1
"""As much of a file as it takes to refuse it."""


def shipped(
    grader: Grader, exercise: ExerciseLike, path: Path, options: dict[str, Any]
) -> Callable[[], Grade]:
    """Return a task that holds the submission, and the neighbours that a Python one imports."""
    try:
        files = [path]
        if path.suffix.lower() == ".py" and path.stat().st_size < _PAST_THE_LIMIT:
            files = with_imports(path, path.parent)
        contents = {file.relative_to(path.parent).as_posix(): _head(file) for file in files}
    except OSError:  # the grader has words for that
        return partial(copy.copy, grader(exercise, path, options))
    task = read_json(exercise) if isinstance(exercise, Path) else exercise
    return partial(_grade_copy, grader, task, path.name, contents, options)


def _head(file: Path) -> bytes:
    if not file.is_file():  # a pipe would never end
        raise OSError
    with file.open("rb") as opened:
        return opened.read(_PAST_THE_LIMIT)


def _grade_copy(
    grader: Grader,
    exercise: ExerciseLike,
    name: str,
    contents: Mapping[str, bytes],
    options: dict[str, Any],
) -> Grade:
    with tempfile.TemporaryDirectory() as folder:
        for file, data in contents.items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(data)
        return grader(exercise, Path(folder, name), options)
