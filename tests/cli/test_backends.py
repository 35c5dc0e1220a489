"""Backends, sampling, calibration and `doctor`, as the command gives them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from qverdict.noise import LocalNoise
from qverdict.noise.backends.protocol import Backend, BackendError, Samples

BELL = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nh q[0];\ncx q[0], q[1];\n'
PADDED = BELL + "h q[0]; h q[0];\nbarrier q;\n" + "cz q[0], q[1]; " * 8 + "\n"
SUITE = {f"suite/{name}.qasm": BELL for name in "abc"}


class Service(Backend):
    """A remote backend that counts what it is asked for, and can fail or reverse its bits."""

    remote = True

    def __init__(self):
        self.jobs = self.shots = self.calls = 0
        self.fails_from, self.reverses = 10**6, False

    @property
    def settings(self):
        return {"name": "service"}

    def run(self, circuits, *, shots, seeds, budget):
        self.calls += 1
        if self.calls >= self.fails_from:
            raise BackendError("the service is down", remedy="Try later.")
        self.jobs += len(seeds)
        self.shots += len(seeds) * len(circuits) * shots
        jobs = LocalNoise().run(circuits, shots=shots, seeds=seeds, budget=budget).counts
        if self.reverses:
            jobs = [[{int(f"{v:03b}"[::-1], 2): n for v, n in c.items()} for c in j] for j in jobs]
        return Samples(jobs)


@pytest.fixture
def service(monkeypatch):
    made = Service()
    monkeypatch.setattr("qverdict.cli.flags.make_backend", lambda *_, **__: made)
    return made


def stored():
    return {path.name: path.read_bytes() for path in Path("suite/snapshots").glob("*")}


def test_the_jobs_and_shots_announced_are_those_used(qverdict, write, service):
    write(SUITE)
    done = qverdict("record --suite suite --calibrate --seeds 2")
    assert f"at most {service.jobs} jobs and {service.shots:,} shots on service." in done.err
    write({"suite/a.qasm": BELL + "z q[0];", "suite/b.qasm": BELL + "barrier q;"})
    for flag in ("", "--rerun-golden", "--noise-method probes"):
        service.jobs = service.shots = 0
        done = qverdict(f"check --suite suite --seeds 2 {flag}")
        assert f"at most {service.jobs} jobs and {service.shots:,} shots on service," in done.err


def test_the_false_alarm_rate_is_shared_by_the_edited_circuits(qverdict, write):
    write(SUITE)
    qverdict("record --suite suite")
    write(dict.fromkeys(SUITE, PADDED))

    def statistics(flags):
        done = qverdict(f"check --suite suite --shots 4096 --json - {flags}")
        return done.json["results"][0]["noise"]["statistics"]

    together = statistics("--false-alarm-rate 0.003")
    assert " ".join(together) == (
        "shots seed false_alarm_rate golden_rerun golden_interval edited_interval "
        "detectable_error change_interval"
    )
    assert together["false_alarm_rate"] == 0.003
    assert together["edited_interval"] == pytest.approx(statistics("--only a")["edited_interval"])


def test_a_failed_backend_exits_2_with_every_logic_verdict(qverdict, write, service):
    write(SUITE)
    qverdict("record --suite suite")
    write({"suite/a.qasm": PADDED, "suite/b.qasm": BELL + "z q[0];"})
    service.calls, service.fails_from = 0, 1
    done = qverdict("check --suite suite --json -")
    assert (done.status, service.calls) == (2, 1)
    assert done.verdicts == {"a": "REFACTOR_OK", "b": "LOGIC_BUG", "c": "PASS"}
    assert [error["message"] for error in done.json["errors"]] == ["the service is down"]
    assert done.json["results"][0]["noise"] is None
    assert "noise was not judged" in done.json["results"][0]["warnings"][0]
    assert "the service is down\n  Try later." in done.err


def test_a_failure_during_blame_keeps_the_verdict_and_estimates_the_blame(qverdict, write, service):
    write(
        {"old.qasm": BELL, "new.qasm": PADDED.replace("h q[0];\n", "x q[1]; x q[1];\nh q[0];\n", 1)}
    )
    service.fails_from = 2
    done = qverdict("compare old.qasm new.qasm")
    assert done.status == 2
    assert done.out.startswith("NOISE_REGRESSION")
    assert "estimated from gate counts" in done.out


def test_a_failure_midway_through_recording_writes_nothing(qverdict, write, service):
    write(SUITE)
    qverdict("record --suite suite")
    before = stored()
    write(dict.fromkeys(SUITE, PADDED))
    service.calls, service.fails_from = 0, 3
    done = qverdict("record --suite suite --update")
    assert (done.status, stored()) == (2, before)
    assert "the service is down" in done.err


def test_calibration_is_stored_shown_and_kept_by_an_update(qverdict, write):
    write(SUITE)
    qverdict("record --suite suite --p2 0.01")
    done = qverdict("record --suite suite --p2 0.01 --calibrate")
    costs = json.loads(stored()["a.json"])["calibration"]
    assert costs == pytest.approx({"p1": 5e-4, "p2": 0.01}, rel=0.15)
    assert f"a two-qubit gate by {costs['p2']}" in done.out
    write({"suite/a.qasm": PADDED})
    advice = qverdict("check --suite suite --p2 0.01 --shots 999").out
    assert "--only a --p2 0.01 --shots 999 --update" in advice
    qverdict("record --suite suite --only a --p2 0.01 --shots 999 --update")
    assert json.loads(stored()["a.json"])["calibration"] == costs


@pytest.mark.parametrize(
    "damage",
    [
        {"baseline": {"experiment": "x", "tallies": [[0, 0]]}},
        {"baseline": {"experiment": "x", "tallies": [[5, -1]]}},
        {"calibration": {"p1": 2, "p2": 0}},
        {"backend": {"name": "other", "nested": []}},
    ],
)
def test_damaged_measurements_in_a_snapshot_are_refused(qverdict, write, damage):
    write(SUITE)
    qverdict("record --suite suite")
    write({"suite/snapshots/a.json": json.dumps(json.loads(stored()["a.json"]) | damage)})
    done = qverdict("check --suite suite")
    assert done.status == 2
    assert "the snapshot is damaged" in done.err


@pytest.mark.parametrize(
    "flag", ["--shots 0", "--seeds 0", "--seed -1", "--noise-method x", "--false-alarm-rate 1"]
)
def test_bad_sampling_options_exit_2(qverdict, flag):
    done = qverdict(f"demo {flag}")
    assert done.status == 2
    assert " must be " in done.err


def test_a_missing_extra_gets_the_command_that_installs_it_by_path(qverdict, monkeypatch):
    monkeypatch.setitem(sys.modules, "qiskit_ibm_runtime", None)
    done = qverdict("demo --backend fake_torino")
    assert done.status == 2
    assert "[devices]" in done.err
    assert "qverdict[" not in done.err.replace("/qverdict[", "")


def test_doctor_passes_a_sound_backend_and_names_what_is_wrong_with_another(qverdict, service):
    def failed():
        done = qverdict("doctor --json -")
        return done.status, [c["name"] for c in done.json["checks"] if not c["passed"]]

    assert failed() == (0, [])
    service.reverses = True
    assert failed() == (2, ["bit order"])
    service.fails_from = 0
    assert failed() == (2, ["backend"])


def test_local_shots_need_no_qiskit():
    code = (
        "import sys, qverdict as qv;"
        f"qv.compare(qv.loads({BELL!r}), qv.loads({PADDED!r}), shots=100);"
        "sys.exit('qiskit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
