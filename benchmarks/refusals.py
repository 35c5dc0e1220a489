"""Give `qverdict compare` each oversized program as both of its files, with 4 GB of memory.

    python benchmarks/refusals.py [PART OF A NAME ...]

Each must exit with status 2 and name a limit, within five seconds of processor time.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from oversized import PROJECTS, write

SECONDS = 5


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def used() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> int:
    names = [name for name in PROJECTS if any(part in name for part in sys.argv[1:] or [""])]
    missed = 0
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            path, before = write(name, Path(folder)), used()
            command = [sys.executable, "-m", "qverdict", "compare", path, path]
            run = subprocess.run(
                command, capture_output=True, text=True, preexec_fn=cap, check=False
            )
        limit = run.stderr.partition("limit of ")[2].partition("\n")[0]
        refused = run.returncode == 2 and limit
        missed += not refused
        outcome = limit[:50] if refused else f"MISSED: {run.returncode} {run.stderr[:150]!r}"
        print(f"{name:42}{used() - before:4.1f} s  {outcome}", flush=True)
    print(f"{len(names) - missed} of {len(names)} refused in time")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
