import json
from pathlib import Path
from typing import NamedTuple

import pytest

from qverdict.cli.app import app


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def verdicts(self):
        return {result["name"]: result["verdict"] for result in self.json["results"]}


@pytest.fixture
def qverdict(tmp_path, monkeypatch, capfd):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        with pytest.raises(SystemExit) as leaving:
            app([*words.split(), *more], prog_name="qverdict")
        return Done(leaving.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def write(qverdict):
    def write_files(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, "utf-8")

    return write_files
