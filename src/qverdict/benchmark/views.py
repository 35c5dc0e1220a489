"""The benchmark's results as text, Markdown and JSON."""

from __future__ import annotations

from dataclasses import asdict

from qverdict.benchmark.tables import Table, tables
from qverdict.benchmark.trials import Results
from qverdict.report.json import as_json

FORMAT = "qverdict-benchmark"
VERSION = 1


def to_text(results: Results) -> str:
    blocks = [_opening(results)]
    for table in tables(results):
        rows = _cells(table)
        first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = (
            "  ".join([label.ljust(first), *map(str.rjust, cells, rest)]) for label, *cells in rows
        )
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, *_wrong(results), _closing(results)]) + "\n"


def to_markdown(results: Results) -> str:
    blocks = ["## qverdict benchmark", _opening(results)]
    for table in tables(results):
        head, *rows = _cells(table)
        rule = ["---", *("---:" for _ in head[1:])]
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows)))
    blocks += [f"```text\n{block}\n```" for block in _wrong(results)]
    return "\n\n".join([*blocks, _closing(results)]) + "\n"


def to_json(results: Results) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "seed": results.seed,
        "wrong": len(results.wrong),
        "tables": {
            table.title: {
                label: {c: share._asdict() for c, share in zip(table.columns, row, strict=True)}
                for label, row in table.rows.items()
            }
            for table in tables(results)
        },
        "mutants": [asdict(trial) for trial in results.mutants],
        "padded": [asdict(trial) for trial in results.padded],
    }
    return as_json(document)


def _cells(table: Table) -> list[list[str]]:
    rows = ([label, str(row[0].total), *map(str, row)] for label, row in table.rows.items())
    return [[table.title, "edits", *table.columns], *rows]


def _opening(results: Results) -> str:
    circuits = len({trial.circuit for trial in results.padded})
    return (
        f"{len(results.mutants)} mutants and {len(results.padded)} paddings "
        f"of {circuits} circuits, seed {results.seed}. Ground truth is from Qiskit."
    )


def _wrong(results: Results) -> list[str]:
    lines = [
        f"WRONG  {trial.circuit}, {trial.edit}  {trial.verdict}, not {trial.expected}"
        f" (with shots, {trial.sampled})"
        for trial in results.wrong
    ]
    return ["\n".join(lines)] if lines else []


def _closing(results: Results) -> str:
    total = len(results.mutants) + len(results.padded)
    return f"{total - len(results.wrong)} of {total} verdicts agree with Qiskit."
