"""Time `qverdict compare` on two 4-qubit files against a Qiskit script, as whole processes.

Run: python benchmarks/startup.py [RUNS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GOLDEN = """\
OPENQASM 2.0;
include "qelib1.inc";
qreg q[4];
h q[0];
cx q[0], q[1];
cx q[1], q[2];
cx q[2], q[3];
"""
EDITS = {"logic bug": ("z q[2];\n", 1), "refactor": ("h q[1];\nh q[1];\n", 0)}

# OpenQASM 2, because that is Qiskit's fast reader.
QISKIT = """\
import sys
from qiskit import qasm2
from qiskit.quantum_info import Statevector
golden, edited = (Statevector(qasm2.load(path)) for path in sys.argv[1:])
sys.exit(0 if golden.equiv(edited) else 1)
"""


def seconds(command: list[str], status: int, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    spent = time.perf_counter() - start
    if done.returncode != status or "Traceback" in done.stderr:
        sys.exit(f"wrong answer (status {done.returncode}) from {command}\n{done.stderr}")
    return spent


def main(runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        golden, edited = Path(folder, "golden.qasm"), Path(folder, "edited.qasm")
        golden.write_text(GOLDEN)
        # Both sides run from compiled bytecode, as they do once installed.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        commands = [
            [sys.executable, *words, str(golden), str(edited)]
            for words in (["-m", "qverdict", "compare"], ["-c", QISKIT])
        ]
        print(f"Median of {runs} alternating runs, after one to warm the caches")
        for name, (added, status) in EDITS.items():
            edited.write_text(GOLDEN + added)
            times = [
                [seconds(command, status, environment) for command in commands]
                for _ in range(runs + 1)
            ]
            ours, qiskit = map(statistics.median, zip(*times[1:], strict=True))
            print(
                f"{name:9}  qverdict {ours:.3f} s  Qiskit {qiskit:.3f} s  "
                f"Qiskit / qverdict = {qiskit / ours:.2f}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 9)
