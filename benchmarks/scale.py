"""Decide and blame one edit among 100,000 and 1,000,000 gates on 1,000 qubits, as whole processes.

Run: python benchmarks/scale.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUBITS = 1000
HEADER = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{QUBITS}];"]


def gates(count: int) -> list[str]:
    rng = random.Random(0)
    lines = []
    for _ in range(count):
        a, b = rng.sample(range(QUBITS), 2)
        rotation = f"r{rng.choice('xyz')}({rng.uniform(0.1, 3):.6f}) q[{a}];"
        lines.append(rng.choice([f"cx q[{a}],q[{b}];", f"h q[{a}];", rotation]))
    return lines


def measure(folder: Path, mode: str, line: int) -> tuple[str, float, float]:
    """Return the verdict, the seconds and the peak megabytes of one `compare`."""
    files = [str(folder / name) for name in ("golden.qasm", "edited.qasm")]
    report = folder / "report.json"
    command = [sys.executable, "-m", "qverdict", "compare", *files, "--equivalence", mode]
    start = time.perf_counter()
    process = subprocess.Popen(
        [*command, "--timeout", "300", "--json", str(report)], stdout=subprocess.DEVNULL
    )
    _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    (result,) = json.loads(report.read_text())["results"]
    if [edit["line"] for edit in result["blame"]] != [line]:
        sys.exit(f"expected line {line}, not {result['verdict']} with {result['blame']}")
    return result["verdict"], seconds, usage.ru_maxrss / 1024


def main() -> None:
    print("| Gates | Mode | Verdict | Seconds | Peak MB | Times the first |\n" + "|---" * 6 + "|")
    first: dict[str, tuple[float, float]] = {}
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            folder, lines = Path(name), HEADER + gates(count)
            (folder / "golden.qasm").write_text("\n".join(lines))
            at = len(lines) // 2
            lines.insert(at, "t q[500];")
            (folder / "edited.qasm").write_text("\n".join(lines))
            for mode in ("unitary", "state"):
                verdict, seconds, memory = measure(folder, mode, at + 1)
                base = first.setdefault(mode, (seconds, memory))
                growth = f"{seconds / base[0]:.1f} in time, {memory / base[1]:.1f} in memory"
                print(
                    f"| {count:,} | {mode} | {verdict} | {seconds:.1f} | {memory:.0f} | {growth} |"
                )


if __name__ == "__main__":
    main()
