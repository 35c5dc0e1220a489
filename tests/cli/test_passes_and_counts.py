from pathlib import Path

import pytest

CIRCUIT = """OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg c[2];
h q[0]; t q[0]; t q[0]; t q[0]; t q[0]; h q[0]; measure q -> c;"""
PIPELINE = """\
from faulty_passes import TAsS, level_two
good = level_two()
def bad():
    return level_two(TAsS)
number = 3
"""


@pytest.fixture(autouse=True)
def files(write):
    counts = {"right.json": '{"01": 998, "00": 2}', "turned.json": '{"10": 998, "00": 2}'}
    write({"c.qasm": CIRCUIT, "pipeline.py": PIPELINE, "few.json": '{"01": 2}', **counts})


def test_passes_names_the_pass_and_writes_a_reproducer_once(qverdict):
    assert qverdict("passes c.qasm --pass-manager pipeline.py:good").status == 0
    words = "passes c.qasm --pass-manager pipeline.py:bad --reproducer bug.py --json -"
    done = qverdict(words)
    assert (done.status, done.json["results"][0]["pass_name"]) == (1, "TAsS")
    assert "circuit.t(0)" in Path("bug.py").read_text()
    assert "this file exists" in qverdict(words).err


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("pipeline.py", "does not name"),
        ("gone.py:good", "no such file"),
        ("pipeline.py:other", "nothing for other"),
        ("pipeline.py:number", "not int"),
    ],
)
def test_a_bad_pass_manager_is_an_error(qverdict, spec, cause):
    done = qverdict("passes c.qasm --pass-manager", spec)
    assert done.status == 2
    assert cause in done.err


@pytest.mark.parametrize(
    ("file", "verdict", "status"),
    [
        ("right.json", "EXPLAINED", 0),
        ("turned.json", "REVERSED", 1),
        ("few.json", "INCONCLUSIVE", 3),
    ],
)
def test_counts_gives_a_verdict_and_its_status(qverdict, file, verdict, status):
    done = qverdict("counts c.qasm --json -", file)
    assert (done.status, done.verdicts) == (status, {"c": verdict})


def test_flags_outrank_a_snapshots_noise(qverdict):
    qverdict("record --suite . --readout 0.2")
    assert qverdict("counts snapshots/c.json right.json").status == 1
    assert qverdict("counts snapshots/c.json right.json --readout 0").status == 0


def test_the_report_never_replaces_the_counts(qverdict):
    assert qverdict("counts c.qasm right.json --json ./right.json").status == 2
    assert "998" in Path("right.json").read_text()
