"""Run each job at a large size and at ten times that, as whole processes.

Run: python benchmarks/scale.py
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

QUBITS = 1000
HEADER = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{QUBITS}];"]
BELL = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nh q[0];\ncx q[0], q[1];\n'
# A small process in between, because a child's peak memory starts from its parent's.
WATCHER = """
import os, subprocess, sys
usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)[2]
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def gates(count: int) -> list[str]:
    rng = random.Random(0)
    lines = []
    for _ in range(count):
        a, b = rng.sample(range(QUBITS), 2)
        rotation = f"r{rng.choice('xyz')}({rng.uniform(0.1, 3):.6f}) q[{a}];"
        lines.append(rng.choice([f"cx q[{a}],q[{b}];", f"h q[{a}];", rotation]))
    return lines


def measure(folder: Path, words: str) -> tuple[dict, float, float]:
    """Return one command's JSON, its processor seconds, and its peak megabytes."""
    command = [sys.executable, "-m", "qverdict", *words.split(), "--json", "report.json"]
    cost = subprocess.check_output([sys.executable, "-c", WATCHER, *command], cwd=folder)
    return json.loads((folder / "report.json").read_text()), *map(float, cost.split())


def one_edit(mode: str, folder: Path, count: int) -> tuple[float, float]:
    lines = HEADER + gates(count)
    (folder / "golden.qasm").write_text("\n".join(lines))
    at = len(lines) // 2
    lines.insert(at, "t q[500];")
    (folder / "edited.qasm").write_text("\n".join(lines))
    words = f"compare golden.qasm edited.qasm --equivalence {mode} --timeout 300"
    report, *cost = measure(folder, words)
    (result,) = report["results"]
    assert [edit["line"] for edit in result["blame"]] == [at + 1], result
    print(f"{count:,} gates, {mode}: {result['verdict']}", file=sys.stderr)
    return tuple(cost)


def write_bells(folder: Path, count: int, tail: str) -> None:
    """Every tenth ends with `tail`."""
    folder.mkdir(exist_ok=True)
    for k in range(count):
        (folder / f"bell{k}.qasm").write_text(f"// {k}\n{BELL}{tail * (k % 10 == 0)}")


def suite(folder: Path, count: int) -> tuple[float, float]:
    write_bells(folder / "suite", count, "")
    measure(folder, "record --suite suite --jobs 1")
    write_bells(folder / "suite", count, "z q[0];")
    report, *cost = measure(folder, "check --suite suite --jobs 1")
    assert sum(result["verdict"] == "LOGIC_BUG" for result in report["results"]) == count // 10
    return tuple(cost)


def submissions(folder: Path, count: int) -> tuple[float, float]:
    write_bells(folder / "class", count, "z q[0];")
    report, *cost = measure(folder, "grade bell-pair class --jobs 1")
    assert sum(not result["passed"] for result in report["results"]) == count // 10
    return tuple(cost)


def rounds(folder: Path, count: int) -> tuple[float, float]:
    report, *cost = measure(folder, f"net run qkd --rounds {count} --out trace.jsonl")
    assert report["app_success"]
    return tuple(cost)


JOBS: dict[str, tuple[Callable[[Path, int], tuple[float, float]], int]] = {
    "Gates, `unitary`": (partial(one_edit, "unitary"), 100_000),
    "Gates, `state`": (partial(one_edit, "state"), 100_000),
    "Suite entries": (suite, 1_000),
    "Submissions": (submissions, 1_000),
    "Rounds, with a trace": (rounds, 100_000),
}


def main() -> None:
    print("| Job | Size | Seconds | Peak MB | At ten times the size |\n" + "|---" * 5 + "|")
    for title, (job, size) in JOBS.items():
        costs = []
        for count in (size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                costs.append(job(Path(folder), count))
        (seconds, memory), (longer, more) = costs
        growth = f"{longer / seconds:.1f}× the time, {more / memory:.1f}× the memory"
        print(f"| {title} | {size:,} | {seconds:.1f} | {memory:.0f} | {growth} |", flush=True)


if __name__ == "__main__":
    main()
