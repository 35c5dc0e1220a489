"""Scenarios, through the commands that also take one protocol."""

from pathlib import Path
from statistics import fmean

import pytest

from qverdict.report.console import ProgressLine

MIX = """\
duration = 0.05
topology = "line3"
network = { fidelity = 0.97 }
tenants = [
    { app = "bqc", rounds = 2, priority = 2, demand = { min_fidelity = 0.5 } },
    { app = "qkd", name = "slow", nodes = ["n0", "n1"], rounds = 5000 },
]
"""


@pytest.fixture(autouse=True)
def mix(qverdict):
    Path("mix.toml").write_text(MIX)


def test_list_describes_a_scenario(qverdict):
    text = qverdict("net list mix.toml").out
    assert "bqc: bqc, with alice on n0, bob on n2" in text
    assert "min_fidelity 0.5, priority 2.0" in text
    found = qverdict("net list mix.toml --json -").json["scenario"]
    assert (found["duration"], found["network"]) == (0.05, {"fidelity": 0.97})
    assert found["tenants"]["slow"]["roles"] == {"alice": "n0", "bob": "n1"}
    assert len(qverdict("net list deadline_heavy --json -").json["scenario"]["tenants"]) == 8


def test_seeds_give_intervals_for_the_scores_of_contention(qverdict):
    series = qverdict("net run mix.toml --seeds 3 --json -").json
    for score in "contracts_met", "throughput", "staleness", "fairness":
        mean = fmean(run["contention"][score] for run in series["runs"])
        assert series["intervals"][score]["mean"] == pytest.approx(mean)


def test_a_tenant_that_ran_out_of_time_is_not_said_to_have_failed(qverdict):
    assert "slow: finished no session" in qverdict("net run mix.toml").out


@pytest.mark.parametrize("app", ["qkd", "teleportation", "dqc_ghz4", "mix.toml"])
def test_a_trace_gives_every_figure_of_its_run_in_every_view(qverdict, app):
    live = qverdict(f"net run {app} --out t.jsonl --json -").json
    assert qverdict("net report t.jsonl --json -").json == live | {"complete": True}
    text = qverdict(f"net run {app} --html live.html").out
    assert qverdict("net report t.jsonl --html read.html").out.startswith(text)
    for page in "live.html", "read.html":
        html = Path(page).read_text(encoding="utf-8")
        assert "of no entanglement" in html
        assert ("contracts met" in html) == (app == "mix.toml")


def test_characterize_says_that_it_takes_no_scenario(qverdict):
    done = qverdict("net characterize mix.toml")
    assert (done.status, "mix.toml is a scenario" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("command", "total"),
    [("contention mix.toml --arbitration native", 2), ("characterize bqc --rounds 1", 3)],
)
def test_long_commands_count_their_work(qverdict, monkeypatch, command, total):
    seen = []
    monkeypatch.setattr(ProgressLine, "__call__", lambda _, *count: seen.append(count))
    assert qverdict(f"net {command} --seeds 2 --jobs 1").status == 0
    assert seen == [(done + 1, total) for done in range(total)]
