"""`qverdict kata`."""

from __future__ import annotations

import sys

import click

from qverdict.cli.output import guarded


@click.group()
def kata() -> None:
    """Learn quantum programming by exercises."""


@kata.command()
@click.argument("target", required=False)
def validate(target: str | None) -> None:
    """Check a course, or one of its units or exercises."""
    from qverdict.exercises import Course
    from qverdict.exercises.validate import validate

    with guarded(verbose=False):
        results = list(validate(target, Course()))
    for result in results:
        for problem in result.problems:
            click.echo(f"{result.path}: {problem}\n")
    bad = sum(bool(result.problems) for result in results)
    click.echo(f"{len(results) - bad} valid, {bad} not")
    sys.exit(bool(bad))
