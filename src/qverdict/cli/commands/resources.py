"""`qverdict resources`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from qverdict.budget import Budget
from qverdict.cli import flags
from qverdict.cli.output import deliver_text, guarded


@click.command()
@click.argument("file", type=flags.PATH)
@flags.entry
@flags.timeout
@flags.plain_output
def resources(
    file: Path, entry: str | None, timeout: float, json: Path | None, verbose: bool
) -> None:
    """Count what a program uses, and check its qubits' lifetimes."""
    from qverdict.circuit import resources as counting
    from qverdict.circuit.lifetimes import lifetimes
    from qverdict.regression.loading import load
    from qverdict.regression.options import make_options
    from qverdict.report.resources import exit_status, to_json, to_text

    def job() -> tuple[str, str, int]:
        budget = Budget.of(make_options(timeout=timeout).timeout)
        circuit = load(file, entry=entry, timeout=budget.remaining)
        used, lives = counting.resources(circuit), lifetimes(circuit, budget)
        return to_text(circuit, used, lives), to_json(circuit, used, lives), exit_status(lives)

    with guarded(verbose=verbose):
        status = deliver_text(job, json)
    sys.exit(status)
