"""Recording and checking suites. One circuit's error stops no other."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from qverdict.budget import DEFAULT_MEMORY, Budget
from qverdict.errors import QverdictError
from qverdict.noise import LocalNoise
from qverdict.regression.backends import backend_settings, make_backend
from qverdict.regression.findings import Findings
from qverdict.regression.judge import judge_against
from qverdict.regression.options import Options
from qverdict.regression.parallel import run_tasks
from qverdict.regression.run import Failure, Progress, Recorded, Run
from qverdict.regression.snapshot import Snapshot
from qverdict.regression.snapshot.folder import snapshot_path, unused_snapshots
from qverdict.regression.snapshot.reader import NewerVersionError
from qverdict.regression.suite import Entry, default_snapshots, read_suite

T = TypeVar("T")


@dataclass(frozen=True)
class Project:
    """A suite, its snapshots, and the backend that they are judged on."""

    suite: Path
    snapshots: Path
    backend: LocalNoise

    @classmethod
    def at(cls, suite: Path, snapshots: Path | None, backend: LocalNoise) -> Project:
        snapshots = snapshots or default_snapshots(suite)
        if os.path.exists(snapshots) and not os.path.isdir(snapshots):
            raise QverdictError("--snapshots must name a folder, not a file", file=str(snapshots))
        return cls(suite, snapshots, backend)

    def record_command(self, name: str, *flags: str) -> str:
        """Return the shell command that records one circuit."""
        options = {"suite": str(self.suite), "snapshots": str(self.snapshots), "only": name}
        if self.snapshots == default_snapshots(self.suite):
            del options["snapshots"]
        usual = backend_settings(make_backend())
        options |= {k: str(v) for k, v in backend_settings(self.backend).items() if v != usual[k]}
        words = [f"--{key} {shlex.quote(value)}" for key, value in options.items()]
        return " ".join(["qverdict record", *words, *flags])


def record_suite(
    project: Project, *, only: Sequence[str], update: bool, jobs: int | None, progress: Progress
) -> Run:
    names, entries = read_suite(project.suite, only)
    work = partial(_record, project, update)
    recorded, failures = _for_each(entries, work, jobs, DEFAULT_MEMORY, progress)
    unused = unused_snapshots(project.snapshots, names)
    return Run(recorded=recorded, failures=failures, unused=unused)


def check_suite(
    project: Project, options: Options, *, only: Sequence[str], jobs: int | None, progress: Progress
) -> Run:
    names, entries = read_suite(project.suite, only)
    work = partial(_check, project, options)
    results, failures = _for_each(entries, work, jobs, options.memory, progress)
    return Run(
        results=results,
        failures=failures,
        unused=unused_snapshots(project.snapshots, names),
        accept={
            r.name: project.record_command(r.name, "--update") for r in results if not r.unchanged
        },
    )


def _record(project: Project, update: bool, entry: Entry) -> Recorded:
    circuit, _ = entry.read()
    path = snapshot_path(project.snapshots, entry.name)
    new = Snapshot(entry.name, circuit, project.backend)
    if not os.path.lexists(path):
        new.save(path)
        return Recorded(entry.name, path, "recorded", circuit.warnings)
    try:
        old = _stored(project, entry.name)
    except QverdictError as error:
        if not update or isinstance(error, NewerVersionError):
            raise
    else:
        same = old.circuit.same_operations(circuit)
        if same and (old.backend == new.backend or not update):
            return Recorded(entry.name, path, "unchanged", circuit.warnings)
        if not update:
            raise QverdictError(
                "the snapshot holds a different circuit, and was left as it is",
                file=str(path),
                remedy=f"To replace it: {project.record_command(entry.name, '--update')}",
            )
    new.save(path)
    return Recorded(entry.name, path, "updated", circuit.warnings)


def _check(project: Project, options: Options, entry: Entry) -> Findings:
    budget = Budget.of(options.timeout, options.memory)
    circuit, mode = entry.read()
    snapshot = _stored(project, entry.name)
    if mode is None or mode == options.logic.equivalence:
        return judge_against(entry.name, snapshot, circuit, options, budget)
    findings = judge_against(entry.name, snapshot, circuit, options.in_mode(mode), budget)
    if findings.unchanged:
        return findings
    note = f"The suite sets {mode} mode for this circuit, which outranks --equivalence."
    return replace(findings, notes=(*findings.notes, note))


def _stored(project: Project, name: str) -> Snapshot:
    path = snapshot_path(project.snapshots, name)
    if not os.path.lexists(path):
        raise QverdictError(
            "there is no snapshot",
            file=str(path),
            remedy=f"If the circuit is right as it stands: {project.record_command(name)}",
        )
    snapshot = Snapshot.load(path)
    if snapshot.name != name:
        raise QverdictError(
            f"this is the snapshot of {snapshot.name!r}, not of {name!r}",
            file=str(path),
            remedy=f"To replace it: {project.record_command(name, '--update')}",
        )
    return snapshot


def _for_each(
    entries: Sequence[Entry],
    work: Callable[[Entry], T],
    jobs: int | None,
    memory: int,
    progress: Progress,
) -> tuple[tuple[T, ...], tuple[Failure, ...]]:
    """Return the results and the failures, each in the suite's order."""
    prepared = [_guarded(Entry.portable, entry) for entry in entries]
    ready = [entry for entry in prepared if isinstance(entry, Entry)]
    outcomes: dict[str | None, T | Failure] = {
        f.name: f for f in prepared if isinstance(f, Failure)
    }
    tasks: list[Callable[[], T | Failure]] = [partial(_guarded, work, entry) for entry in ready]
    progress(len(outcomes), len(entries))
    with closing(run_tasks(tasks, jobs=jobs, memory=memory)) as finished:
        for index, outcome in finished:
            name = ready[index].name
            outcomes[name] = _died(name) if outcome is None else outcome
            progress(len(outcomes), len(entries))
    ordered = [outcomes[entry.name] for entry in entries]
    return (
        tuple(outcome for outcome in ordered if not isinstance(outcome, Failure)),
        tuple(outcome for outcome in ordered if isinstance(outcome, Failure)),
    )


def _guarded(work: Callable[[Entry], T], entry: Entry) -> T | Failure:
    try:
        return work(entry)
    except Exception as error:
        return Failure.of(entry.name, error)


def _died(name: str) -> Failure:
    remedy = "If the system ended it for want of memory, lower --memory."
    return Failure(name, QverdictError("the process that was working on it died", remedy=remedy))
