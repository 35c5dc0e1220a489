"""The fields of each command's JSON and CSV, found by running it."""

import csv
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qverdict.cli.app import app

ROOT = Path(__file__).parents[1]
HEADER = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'
BELL = f"{HEADER}qubit[2] q;\nh q[0];\ncx q[0], q[1];\n"
FILES = {
    "bell.qasm": BELL,
    "bug.qasm": BELL.replace("h q[0];", "x q[1]; x q[1];\nh q[0];") + "z q[0];\n",
    "latent.qasm": BELL.replace("h q[0];", "z q[1];\nh q[0];"),
    "dirty.qasm": f"{HEADER}gate release a {{}}\nqubit q;\nx q;\nrelease q;\n",
    "class/ada.qasm": BELL + "z q[0];\n",
    "suite/bell.qasm": BELL,
    "counts.json": '{"01": 500, "11": 500}',
    "passes.py": "from qiskit.transpiler import PassManager\nmanager = PassManager()\n",
    "runs.py": "from qverdict.network import NetworkRun\n"
    "def circuits():\n    return {'run': NetworkRun('teleportation', rounds=2, seeds=30)}\n",
}

# Between them, a command's runs must fill each field that can be null or empty.
RUNS = [
    ("compare", "bell.qasm bug.qasm"),
    ("compare", "bell.qasm latent.qasm --shots 100 --seeds 1"),
    ("compare", "bell.qasm absent.qasm"),
    ("record", "--suite suite --shots 1000 --seeds 1 --calibrate"),
    ("check", "--suite suite --shots 1000 --seeds 1 --rerun-golden"),
    ("record", "--suite runs.py"),
    ("check", "--suite runs.py"),
    ("check", "--suite examples/circuits --against HEAD"),
    ("demo", ""),
    ("doctor", ""),
    ("benchmark", "--mutants 8"),
    ("counts", "bell.qasm counts.json"),
    ("passes", "bell.qasm --pass-manager passes.py:manager"),
    ("resources", "dirty.qasm"),
    ("mutate", "examples/mutation/test_counts.py --mutants 1"),
    ("grade", "bell-pair bug.qasm"),
    ("grade", "bell-pair class --csv out.csv"),
    *(
        (f"kata {name}", f"{words} --progress progress.json")
        for name, words in [
            ("list", ""),
            ("show", "flip"),
            ("show", "gates"),
            ("start", "flip"),
            ("check", "flip"),
            ("hint", "flip"),
            ("solution", "flip"),
            ("progress", ""),
        ]
    ),
    ("kata validate", "flip"),
    ("net list", ""),
    ("net list", "qkd"),
    ("net run", "teleportation --rounds 2 --seeds 2"),
    ("net run", "examples/network/campus.toml --out run.jsonl"),
    ("net report", "run.jsonl"),
    ("net split", "bell.qasm"),
    ("net sweep", "teleportation --rounds 2 --seeds 2 --csv out.csv"),
    ("net contention", "examples/network/campus.toml --seeds 2"),
    ("net characterize", "teleportation --rounds 4 --seeds 2 --csv out.csv"),
]

# The keys of these objects are data, not fields. In the first kind, so is all that is below them.
OPAQUE = {"calls", "counts", "failed", "gates", "payloads", "tables", "violations"}
BY_NAME = {"mixes", "parameters", "policies", "tenants"}


def fields() -> Iterator[tuple[str, list[str]]]:
    with TemporaryDirectory() as folder, chdir(folder):
        _set_up()
        for command, words in RUNS:
            _run(f"{command} {words} --json out.json")
            yield from _objects(json.loads(_take("out.json")), f"json {command}", "")
            if "--csv" in words:
                yield f"csv {command}", next(csv.reader(_take("out.csv").splitlines()))


def _set_up() -> None:
    shutil.copytree(ROOT / "examples", "examples")
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for words in ("init -q", "add examples", "-c user.name=q -c user.email= commit -qm Add"):
        subprocess.run(["git", *words.split()], check=True)
    ghz = Path("examples/circuits/ghz4.qasm").read_text()
    Path("examples/circuits/added.qasm").write_text(BELL)
    Path("examples/circuits/ghz4.qasm").write_text(ghz.replace("c = ", "z q[2]; c = "))


def _run(words: str) -> None:
    try:
        app(words.split(), prog_name="qverdict")
    except SystemExit:
        if not Path("out.json").exists():
            sys.exit(f"qverdict {words} wrote no JSON")


def _take(name: str) -> str:
    text = Path(name).read_text("utf-8-sig")
    Path(name).unlink()
    return text


def _objects(value: Any, title: str, path: str) -> Iterator[tuple[str, list[str]]]:
    name = path.rpartition(".")[2]
    if isinstance(value, list):
        for item in value:
            yield from _objects(item, title, f"{path}[]")
    elif isinstance(value, dict) and name not in OPAQUE:
        if name not in BY_NAME:
            names = [f"{key}={item}" if key == "format" else key for key, item in value.items()]
            yield f"{title} {path}".strip(), names
        alike = name in BY_NAME or name == "intervals"
        for key, item in value.items():
            yield from _objects(item, title, f"{path}.{'*' if alike else key}")
