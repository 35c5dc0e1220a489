"""What a newcomer reads first, and what they are told after an ordinary slip."""

import pytest
from programs import GHZ


@pytest.mark.parametrize("group", ["", "kata", "net"])
def test_no_summary_is_cut_short_on_80_columns(qverdict, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = qverdict(f"{group} --help").out.partition("Commands:")[2]
    assert "  " in summaries
    assert "..." not in summaries


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run qkd", "Did you mean 'qverdict net run'?"),
        ("list", "'qverdict kata list' or 'qverdict net list'?"),
        ("help", "Did you mean 'qverdict --help'?"),
        ("version", "Did you mean 'qverdict --version'?"),
        ("nonsense", "No such command 'nonsense'."),
        ("check class", "with --suite"),
        ("record class --update", "with --suite"),
        ("grade class/a.qasm bell-pair", "The exercise comes first"),
        ("grade class bell-pair", "The exercise comes first"),
        ("counts counts.json class/a.qasm", "The circuit comes first"),
        ("compare a.py class/a.qasm", "qverdict.compare(golden, edited)"),
    ],
)
def test_a_slip_is_told_what_to_type(qverdict, write, words, advice):
    write({"class/a.qasm": GHZ, "counts.json": '{"000": 5}', "a.py": "import qiskit"})
    done = qverdict(words)
    assert (done.status, done.out) == (2, "")
    assert advice in done.err


def test_a_folder_of_answers_may_be_named_after_its_exercise(qverdict, write):
    write({"bell-pair/a.qasm": GHZ})
    assert "0 of 1 passed" in qverdict("grade bell-pair bell-pair").out


def test_a_hint_names_the_exercise_that_it_chose(qverdict, monkeypatch):
    monkeypatch.setenv("QVERDICT_PROGRESS", "progress.json")
    qverdict("kata start bell-pair")
    assert qverdict("kata hint").out.startswith("For flip,")
