"""Edit one line of a QASMBench file at a time, and hold each verdict to Qiskit's simulation.

Run: python benchmarks/qasmbench_edits.py [--edits N] [--seed N] [--keep FOLDER]
Exits with 1 on any disagreement, or if blame finds the line in under 95% of the bugs.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from qasmbench_text import KINDS, SITES, TextEdit, draw, is_operation
from qasmbench_truth import Side, Truth
from qiskit.qasm2 import QASM2ParseError
from shared_data import CIRCUITS

import qverdict as qv

FOLDER = CIRCUITS / "qasmbench"
TOLERANCE = 1e-6
BLAME_TARGET = 0.95
CHECKS = ("verdict", "distance", "witness", "blame", "warning")


class Trial(NamedTuple):
    name: str
    edit: TextEdit
    bug: bool
    checks: dict[str, str]
    """For each check that applies, what went wrong, or nothing."""

    @property
    def faults(self) -> dict[str, str]:
        return {check: fault for check, fault in self.checks.items() if fault}


def edits(seed: int, max_qubits: int) -> Iterator[tuple[str, TextEdit]]:
    """Yield valid edits for ever: the files take turns, and so do the kinds."""
    index = json.loads((FOLDER / "index.json").read_text())["files"]
    names = [
        n for n, file in index.items() if file["qiskit_loads"] and file["qubits"] <= max_qubits
    ]
    texts = {name: (FOLDER / name).read_bytes().decode() for name in sorted(names)}
    # Few files define gates, so those take more turns.
    turns = [name for name, text in texts.items() for _ in range(4 if "\ngate " in text else 1)]
    for lap in count():
        for place, name in enumerate(turns):
            kind = KINDS[(lap + place) % len(KINDS)]
            edit = draw(texts[name], kind, Random(f"{seed} {lap} {place}"))
            if edit and _is_valid(edit.edited):
                yield name, edit


def _is_valid(text: str) -> bool:
    try:
        Side(text)
    except QASM2ParseError:
        return False
    return True


def judge(name: str, edit: TextEdit) -> Trial:
    truth = Truth(edit.golden, edit.edited)
    # A lost or added final measurement is a bug by rule, and has no distance.
    distance = truth.distance() if truth.same_measurements else None
    bug = distance is None or distance > TOLERANCE
    with tempfile.TemporaryDirectory() as folder:
        report = qv.compare(*_save(edit, Path(folder)), noise=False)
    fields = report.to_dict()
    right = report.verdict == qv.Verdict.LOGIC_BUG if bug else bool(report)
    checks = {"verdict": "" if right else f"{report.verdict}; Qiskit's distance is {distance}"}
    if right and distance is not None:
        checks["distance"] = _distance_fault(report.distance, fields["bound"], distance)
    if right and bug:
        checks["witness"] = _witness_fault(report.witness, truth)
        named = [culprit.line for culprit in report.blame]
        found = bool(named) and named[0] in edit.lines
        checks["blame"] = "" if found else f"names lines {named}, not {sorted(edit.lines)}"
    elif right:
        checks |= _warning_check(fields["unitary_difference"] is not None, truth)
    return Trial(name, edit, bug, checks)


def _distance_fault(ours: float, bound: str, true: float) -> str:
    slack = 1e-9 + 1e-6 * true
    too_low = ours < true - slack and bound != "lower"
    too_high = ours > true + slack and bound != "upper"
    return f"{ours} ({bound}); Qiskit's is {true}" if too_low or too_high else ""


def _witness_fault(witness, truth: Truth) -> str:
    if witness is None:
        return "there is none"
    golden, edited = truth.replay(witness)
    if witness.at_least:
        edited = min(edited, witness.edited)
    error = max(abs(golden - witness.golden), abs(edited - witness.edited))
    if error < min(abs(witness.golden - witness.edited) / 10, 1e-5):
        return ""
    return f"Qiskit reads {golden} and {edited} in {witness}"


def _warning_check(warned: bool, truth: Truth) -> dict[str, str]:
    """An edit that is harmless only from all zeros must be warned of, and no other."""
    distance = truth.distance_on_random_input()
    if 1e-10 < distance <= TOLERANCE:  # the worst input may be on either side of the tolerance
        return {}
    right = warned == (distance > TOLERANCE)
    return {"warning": "" if right else f"warned: {warned}; on a random input: {distance}"}


def _save(edit: TextEdit, folder: Path) -> tuple[Path, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    golden, edited = folder / "golden.qasm", folder / "edited.qasm"
    golden.write_bytes(edit.golden.encode())
    edited.write_bytes(edit.edited.encode())
    return golden, edited


def shrink(trial: Trial) -> Trial:
    """Drop operations that the edit does not touch, for as long as the same checks fail."""
    for part in ("after", "before"):
        size = len(getattr(trial.edit, part))
        while size:
            for at in reversed(range(0, len(getattr(trial.edit, part)), size)):
                lines = getattr(trial.edit, part)
                kept = tuple(line for line in lines[at : at + size] if not is_operation(line))
                fewer = lines[:at] + kept + lines[at + size :]
                if fewer != lines:
                    smaller = judge(trial.name, trial.edit._replace(**{part: fewer}))
                    trial = smaller if smaller.faults.keys() == trial.faults.keys() else trial
            size //= 2
    return trial


def measure(number: int, *, seed: int, max_qubits: int = 20) -> Iterator[Trial]:
    return (judge(name, edit) for name, edit in islice(edits(seed, max_qubits), number))


def score(trials: Sequence[Trial], check: str) -> tuple[int, int]:
    """Return how many trials pass a check, and to how many it applies."""
    faults = [trial.checks[check] for trial in trials if check in trial.checks]
    return faults.count(""), len(faults)


def _table(trials: Sequence[Trial]) -> str:
    groups = {kind: [t for t in trials if t.edit.kind == kind] for kind in KINDS}
    groups |= {f"at a {site}": [t for t in trials if t.edit.site == site] for site in SITES}
    rows = [("edit", "bugs", *CHECKS)]
    for label, group in (*groups.items(), ("all", trials)):
        scores = ("{}/{}".format(*score(group, check)) for check in CHECKS)
        rows.append((label, str(sum(trial.bug for trial in group)), *scores))
    return "\n".join(f"{label:20}" + "".join(f"{c:>11}" for c in cells) for label, *cells in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-qubits", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="shrink each failing pair, and save it here")
    given = parser.parse_args()
    if not FOLDER.is_dir():
        parser.error(f"the QASMBench files are not in {FOLDER}")
    trials = []
    for k, trial in enumerate(measure(given.edits, seed=given.seed, max_qubits=given.max_qubits)):
        trials.append(trial)
        for check, fault in trial.faults.items():
            print(f"#{k} {trial.name}, {trial.edit.kind}: {check}: {fault}", flush=True)
        if trial.faults and given.keep:
            small = shrink(trial)
            folder = given.keep / "-".join([*small.faults, str(given.seed), str(k)])
            _save(small.edit, folder)
            (folder / "fault.txt").write_text(f"{small.name}, {small.edit.kind}: {small.faults}\n")
    print(f"{len(trials)} edits of {len({t.name for t in trials})} files, seed {given.seed}")
    print(_table(trials))
    found, bugs = score(trials, "blame")
    return any(t.faults.keys() - {"blame"} for t in trials) or found < BLAME_TARGET * bugs


if __name__ == "__main__":
    sys.exit(main())
