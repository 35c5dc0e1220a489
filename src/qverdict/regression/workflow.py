"""Recording and checking suites. One circuit's error stops no other."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from qverdict.budget import Budget
from qverdict.errors import QverdictError
from qverdict.interrupt import Overdue, interrupted_at
from qverdict.noise.backends.protocol import BackendError
from qverdict.parallel import run_tasks
from qverdict.regression.findings import Findings
from qverdict.regression.judge import judge, runs_needed, unread
from qverdict.regression.options import Options
from qverdict.regression.plan import Announce, announce_plan
from qverdict.regression.recording import measure_costs, take_snapshot
from qverdict.regression.run import Failure, Progress, Recorded, Run
from qverdict.regression.snapshot import Snapshot
from qverdict.regression.snapshot.folder import snapshot_path, unused_snapshots
from qverdict.regression.snapshot.reader import NewerVersionError
from qverdict.regression.suite import Entry, default_snapshots, read_suite

T = TypeVar("T")

Goldens = Callable[[str], Snapshot]
"""Gives the golden of the circuit that has this name."""


@dataclass(frozen=True)
class Project:
    """A suite, its snapshots, and the flags that say how they are recorded."""

    suite: Path
    snapshots: Path
    flags: Sequence[str] = ()

    @classmethod
    def at(cls, suite: Path, snapshots: Path | None, flags: Sequence[str] = ()) -> Project:
        snapshots = snapshots or default_snapshots(suite)
        if os.path.exists(snapshots) and not os.path.isdir(snapshots):
            raise QverdictError("--snapshots must name a folder, not a file", file=str(snapshots))
        return cls(suite, snapshots, flags)

    def record_command(self, name: str, *flags: str) -> str:
        """Return the shell command that records one circuit."""
        words = ["qverdict", "record", "--suite", str(self.suite)]
        if self.snapshots != default_snapshots(self.suite):
            words += ["--snapshots", str(self.snapshots)]
        return shlex.join([*words, "--only", name, *self.flags, *flags])


class _Draft(NamedTuple):
    """What recording one circuit comes to. `snapshot` is still to be written, if there is one."""

    recorded: Recorded
    snapshot: Snapshot | None = None


def record_suite(
    project: Project,
    options: Options,
    *,
    only: Sequence[str],
    entry: str | None,
    update: bool,
    calibrate: bool,
    jobs: int | None,
    progress: Progress,
    announce: Announce,
) -> Run:
    names, entries = read_suite(project.suite, only, entry=entry)
    unused = unused_snapshots(project.snapshots, names)
    work = partial(_draft, project, options, update, calibrate)
    if not options.sampling:
        recorded, failures = _for_each(entries, partial(_write, work), jobs, options, progress)
        return Run(recorded=recorded, failures=failures, unused=unused)
    drafts, failures = _for_each(entries, work, 1, options, progress)
    goldens = sum(draft.snapshot is not None for draft in drafts)
    calibrate = calibrate and goldens > 0
    announce_plan(announce, options, goldens=goldens, calibration=calibrate)
    try:
        # Every job ends before any file is written, so that a failure leaves them all as they were.
        measured = list(_measured(drafts, options, calibrate))
    except BackendError as error:
        return Run(failures=(*failures, Failure(None, error)), unused=unused)
    outcomes = [_guarded(draft.recorded.name, partial(_save, draft)) for draft in measured]
    return Run(
        recorded=tuple(outcome for outcome in outcomes if isinstance(outcome, Recorded)),
        failures=(*failures, *(outcome for outcome in outcomes if isinstance(outcome, Failure))),
        unused=unused,
    )


def check_suite(
    project: Project,
    options: Options,
    *,
    only: Sequence[str],
    entry: str | None,
    jobs: int | None,
    progress: Progress,
    announce: Announce,
) -> Run:
    names, entries = read_suite(project.suite, only, entry=entry)
    options.require_known(names)
    run = check_entries(
        entries, partial(_stored, project), options, jobs=jobs, progress=progress, announce=announce
    )
    edited = (result.name for result in run.results if not result.unchanged)
    return replace(
        run,
        unused=unused_snapshots(project.snapshots, names),
        accept={name: project.record_command(name, "--update") for name in edited},
    )


def check_entries(
    entries: Sequence[Entry],
    goldens: Goldens,
    options: Options,
    *,
    jobs: int | None,
    progress: Progress,
    announce: Announce,
) -> Run:
    if options.sampling:
        needs, _ = _for_each(entries, partial(_runs_needed, goldens, options), 1, options, progress)
        edited, alone = (sum(need[k] for need in needs) for k in range(2))
        announce_plan(announce, options, edited=edited, goldens=alone)
        options = options.shared_by(edited + alone)
    work = partial(_check, goldens, options)
    results, failures = _for_each(entries, work, jobs, options, progress)
    return Run(results=results, failures=failures)


def _draft(
    project: Project, options: Options, update: bool, calibrate: bool, entry: Entry
) -> _Draft:
    assert options.backend
    circuit, _ = entry.read()
    path = snapshot_path(project.snapshots, entry.name)
    new = Snapshot(entry.name, circuit, options.backend.settings)
    if not os.path.lexists(path):
        return _Draft(Recorded(entry.name, path, "recorded", circuit.warnings), new)
    try:
        old = _stored(project, entry.name)
    except QverdictError as error:
        if not update or isinstance(error, NewerVersionError):
            raise
    else:
        same = old.circuit.same_operations(circuit)
        stale = old.backend != new.backend or options.sampling is not None
        if same and not (calibrate or (update and stale)):
            return _Draft(Recorded(entry.name, path, "unchanged", circuit.warnings))
        if not (same or update):
            raise QverdictError(
                "the snapshot holds a different circuit, and was left as it is",
                file=str(path),
                remedy=f"To replace it: {project.record_command(entry.name, '--update')}",
            )
        if old.backend == new.backend:
            new = replace(new, calibration=old.calibration)
    return _Draft(Recorded(entry.name, path, "updated", circuit.warnings), new)


def _measured(drafts: Sequence[_Draft], options: Options, calibrate: bool) -> Iterator[_Draft]:
    costs, doubts = measure_costs(options) if calibrate else (None, [])
    for recorded, new in drafts:
        if new:
            new, more = take_snapshot(new.name, new.circuit, options, costs or new.calibration)
            warnings = (*recorded.warnings, *doubts, *more)
            recorded = replace(recorded, warnings=warnings, calibration=costs)
        yield _Draft(recorded, new)


def _write(draft: Callable[[Entry], _Draft], entry: Entry) -> Recorded:
    return _save(draft(entry))


def _save(draft: _Draft) -> Recorded:
    if draft.snapshot:
        draft.snapshot.save(draft.recorded.file)
    return draft.recorded


def _runs_needed(goldens: Goldens, options: Options, entry: Entry) -> tuple[int, int]:
    return runs_needed(goldens(entry.name), entry.read()[0], options)


def _check(goldens: Goldens, options: Options, entry: Entry) -> Findings:
    options = options.of_circuit(entry.name)
    budget = Budget.of(options.timeout, options.memory)
    try:
        with interrupted_at(budget):
            circuit, mode = entry.read()
            snapshot = goldens(entry.name)
    except Overdue:
        return unread(entry.name, options)
    own = options.in_mode(mode) if mode and mode != options.logic.equivalence else options
    findings = judge(entry.name, snapshot.circuit, circuit, own, budget, snapshot)
    if findings.unchanged or own is options:
        return findings
    note = f"The suite sets {mode} mode for this circuit, which outranks --equivalence."
    return findings.remarking(notes=[note])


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
    options: Options,
    progress: Progress,
) -> tuple[tuple[T, ...], tuple[Failure, ...]]:
    """Return the results and the failures, each in the suite's order."""
    if options.backend and options.backend.remote:
        jobs = 1  # so that the first failure stops the rest
    prepared = [_guarded(entry.name, entry.portable) for entry in entries]
    ready = [entry for entry in prepared if isinstance(entry, Entry)]
    outcomes: dict[str | None, T | Failure] = {
        f.name: f for f in prepared if isinstance(f, Failure)
    }
    tasks: list[Callable[[], T | Failure]] = [
        partial(_guarded, entry.name, partial(work, entry)) for entry in ready
    ]
    progress(len(outcomes), len(entries))
    with closing(run_tasks(tasks, jobs=jobs, memory=options.memory)) as finished:
        for index, outcome in finished:
            name = ready[index].name
            outcomes[name] = _died(name) if outcome is None else outcome
            progress(len(outcomes), len(entries))
    ordered = [outcomes[entry.name] for entry in entries]
    return (
        tuple(outcome for outcome in ordered if not isinstance(outcome, Failure)),
        tuple(outcome for outcome in ordered if isinstance(outcome, Failure)),
    )


def _guarded(name: str, work: Callable[[], T]) -> T | Failure:
    try:
        return work()
    except Exception as error:
        return Failure.of(name, error)


def _died(name: str) -> Failure:
    remedy = "If the system ended it for want of memory, lower --memory."
    return Failure(name, QverdictError("the process that was working on it died", remedy=remedy))
