"""The commands. Each imports its own work, so that none pays for another's at start-up."""

from __future__ import annotations

import importlib
import pkgutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from qverdict import __version__
from qverdict.cli import commands, flags
from qverdict.cli.output import Output, announce, guarded, last_word
from qverdict.errors import QverdictError
from qverdict.regression.options import Options, make_options
from qverdict.regression.run import Progress, Run
from qverdict.report.console import suite_lines, verdict_lines

_BACKEND = ("backend", *flags.BACKEND_OPTIONS)
_OUTPUT = ("verbose", "json", "markdown", "plot", "junit", "annotations")


def main() -> None:
    with guarded(), last_word():
        app(prog_name="qverdict")


class _Commands(click.Group):
    """The commands below, and those in `commands/`, which are imported only when named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        further = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return [*self.commands, *further]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self.list_commands(ctx):
            return self.commands.get(cmd_name)
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(
    cls=_Commands,
    epilog="Exit status: 0 fine, 1 a failed verdict, 2 the job could not be done, 3 inconclusive.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="qverdict %(version)s")
def app() -> None:
    """Tell whether an edited quantum circuit has a logic bug or is just noisier."""


@app.command()
@click.argument("golden", type=flags.PATH)
@click.argument("edited", type=flags.PATH)
@flags.entry
@flags.judging
@flags.backend
@flags.sampling
@flags.false_alarms
@flags.views
@flags.continuous_integration
@flags.output
def compare(golden: Path, edited: Path, entry: str | None, strict: bool, **given: Any) -> None:
    """Judge one OpenQASM or Q# file against another."""

    def job(_: Progress) -> Run:
        from qverdict.regression.judge import judge_pair

        result = judge_pair(golden, edited, _options(given), announce, entry=entry)
        return Run(results=(result,), strict=strict)

    Output(verdict_lines, **_output(given)).deliver(job)


@app.command()
@flags.suite
@flags.entry
@flags.switch("--update", "Replace snapshots that differ.")
@flags.switch("--calibrate", "Measure and store the backend's gate costs.")
@flags.backend
@flags.sampling
@flags.timeout
@flags.output
def record(
    suite: Path,
    snapshots: Path | None,
    only: tuple[str, ...],
    jobs: int | None,
    update: bool,
    **given: Any,
) -> None:
    """Save each circuit of a suite as its golden snapshot."""

    def job(progress: Progress) -> Run:
        from qverdict.regression.workflow import Project, record_suite

        project = Project.at(suite, snapshots, flags.as_typed(given))
        return record_suite(
            project,
            _options(given),
            only=only,
            entry=given["entry"],
            update=update,
            calibrate=given["calibrate"],
            jobs=jobs,
            progress=progress,
            announce=announce,
        )

    Output(suite_lines, **_output(given)).deliver(job)


@app.command()
@flags.suite
@flags.entry
@click.option(
    "--against",
    metavar="GIT_REF",
    help="Judge a folder against itself at this commit, branch or tag, with no snapshots.",
)
@flags.judging
@flags.backend
@flags.sampling
@flags.false_alarms
@flags.rerun
@flags.views
@flags.continuous_integration
@flags.output
def check(
    suite: Path,
    snapshots: Path | None,
    only: tuple[str, ...],
    jobs: int | None,
    against: str | None,
    strict: bool,
    **given: Any,
) -> None:
    """Judge each circuit of a suite against its snapshot, or a Git commit."""

    def job(progress: Progress) -> Run:
        from qverdict.regression.workflow import Project, check_suite

        if against is None:
            work = partial(check_suite, Project.at(suite, snapshots, flags.as_typed(given)))
        elif snapshots:
            raise QverdictError("--against uses no snapshots", remedy="Leave out --snapshots.")
        else:
            from qverdict.regression.against import check_against

            work = partial(check_against, suite, against)
        options, entry = _options(given), given["entry"]
        run = work(options, only=only, entry=entry, jobs=jobs, progress=progress, announce=announce)
        return replace(run, strict=strict)

    Output(suite_lines, **_output(given)).deliver(job)


@app.command()
@flags.switch("--assert-all", "Exit 1 if any verdict is not the known one.")
@flags.backend
@flags.sampling
@flags.false_alarms
@flags.timeout
@flags.views
@flags.output
def demo(assert_all: bool, **given: Any) -> None:
    """Judge twelve built-in edits."""

    def job(_: Progress) -> Run:
        from qverdict.regression.demo import run_demo

        return run_demo(_options(given), announce, assert_all=assert_all)

    Output(suite_lines, **_output(given)).deliver(job)


def _options(given: dict[str, Any]) -> Options:
    """The remaining flags have the names of the Python options."""
    others = ("entry", *_BACKEND, *_OUTPUT)
    named = {key: value for key, value in given.items() if key not in others}
    noise = not named.pop("no_noise", False)
    return make_options(backend=flags.chosen_backend(given), noise=noise, **named)


def _output(given: dict[str, Any]) -> dict[str, Any]:
    return {key: given[key] for key in _OUTPUT if key in given}
