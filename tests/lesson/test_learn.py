import socket
import webbrowser
from pathlib import Path

import browser
import pytest
from click.testing import CliRunner

from qverdict.cli.app import app
from qverdict.lesson import INDEX, SITE


def learn(*words):
    return CliRunner().invoke(app, ["learn", *map(str, words)])


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("found", [True, False])
def test_learn_opens_the_page_or_says_how_to(monkeypatch, found):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: opened.append(address) or found)
    done = learn()
    assert (done.exit_code, opened) == (0, [INDEX.as_uri()])
    assert done.stdout == f"{INDEX.as_uri()}\n"
    assert ("No browser was found" in done.stderr) != found


def test_an_export_is_the_whole_site_and_can_be_repeated(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert [learn("--export", tmp_path).exit_code for _ in range(2)] == [0, 0]
    assert contents(tmp_path) == contents(SITE) | {Path("notes.txt"): b"mine"}


def test_an_export_works_from_an_odd_folder(page, tmp_path):
    folder = tmp_path / "week #1 (100%)" / "лекция"
    assert learn("--export", folder).exit_code == 0
    page.goto(f"{(folder / 'index.html').as_uri()}#sandbox")
    assert page.locator(".verdict .name").inner_text() == "LOGIC_BUG"


@pytest.mark.parametrize(
    ("mine", "cause"),
    [
        ("out/index.html", "would replace this file"),
        ("out/js/app.js", "would replace this file"),
        ("out/css", "cannot write"),
        ("out", "needs a folder"),
    ],
)
def test_an_export_replaces_nothing(tmp_path, mine, cause):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    done = learn("--export", tmp_path / "out")
    assert done.exit_code == 2
    assert cause in done.stderr
    assert contents(tmp_path) == {Path(mine): b"mine"}


def test_the_watch_on_pages_notices_each_kind_of_fault(chromium):
    with socket.socket() as own, browser.watched(chromium) as (page, faults):
        own.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{own.getsockname()[1]}/a.png"
        page.set_content(f"<img src={address}><script>console.error('said'); missing()</script>")
        assert any("image-alt" in line for line in browser.axe_violations(page))
    assert {f"request: {address}", "console: said", "exception: missing is not defined"} <= {
        *faults
    }


def test_a_missing_tool_skips_unless_tools_are_required(monkeypatch):
    monkeypatch.delenv("QVERDICT_REQUIRE_TOOLS", raising=False)
    with pytest.raises(pytest.skip.Exception, match="needs a browser"):
        browser.missing("a browser")
    monkeypatch.setenv("QVERDICT_REQUIRE_TOOLS", "1")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        browser.missing("a browser")
    assert raised.type is pytest.fail.Exception
