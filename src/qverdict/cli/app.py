"""The commands."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from qverdict import __version__
from qverdict.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from qverdict.cli import flags
from qverdict.cli.output import Output, guarded, last_word
from qverdict.noise import LocalNoise
from qverdict.regression import options as defaults
from qverdict.regression.backends import make_backend
from qverdict.regression.demo import run_demo
from qverdict.regression.options import make_options
from qverdict.regression.run import Run
from qverdict.regression.workflow import Progress, Project, check_suite, compare_files, record_suite
from qverdict.report.console import suite_lines, verdict_lines

_MEMORY = f"{DEFAULT_MEMORY // 2**30}G"

app = typer.Typer(
    help="Tell whether an edited quantum circuit has a logic bug or is just noisier.",
    epilog="Exit status: 0 fine, 1 a failed verdict, 2 the job could not be done, 3 inconclusive.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main() -> None:
    with guarded(), last_word():
        app(prog_name="qverdict")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"qverdict {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Carry the flags that come before a command."""


@app.command()
def compare(
    golden: Annotated[Path, typer.Argument(help="The OpenQASM file that is known to be right.")],
    edited: Annotated[Path, typer.Argument(help="The OpenQASM file to judge.")],
    equivalence: flags.Equivalence = "state",
    logic_tol: flags.LogicTol = defaults.DEFAULT_LOGIC_TOL,
    global_phase: flags.GlobalPhase = False,
    bases: flags.Bases = defaults.DEFAULT_BASES,
    random_bases: flags.RandomBases = 0,
    param_points: flags.ParamPoints = defaults.DEFAULT_PARAM_POINTS,
    no_noise: flags.NoNoise = False,
    noise_margin: flags.NoiseMargin = defaults.DEFAULT_NOISE_MARGIN,
    strict: flags.Strict = False,
    backend: flags.Backend = "local",
    p1: flags.P1 = LocalNoise.p1,
    p2: flags.P2 = LocalNoise.p2,
    readout: flags.Readout = LocalNoise.readout,
    timeout: flags.Timeout = DEFAULT_TIMEOUT,
    memory: flags.Memory = _MEMORY,
    json: flags.Json = None,
    markdown: flags.Markdown = None,
    plot: flags.Plot = None,
    verbose: flags.Verbose = False,
) -> None:
    """Judge one file against another."""

    def job(_: Progress) -> Run:
        options = make_options(
            backend=make_backend(backend, p1=p1, p2=p2, readout=readout),
            equivalence=equivalence,
            logic_tol=logic_tol,
            global_phase=global_phase,
            bases=bases,
            random_bases=random_bases,
            param_points=param_points,
            noise=not no_noise,
            noise_margin=noise_margin,
            timeout=timeout,
            memory=memory,
        )
        return replace(compare_files(golden, edited, options), strict=strict)

    Output(verdict_lines, verbose, json, markdown, plot).deliver(job)


@app.command()
def record(
    suite: flags.Suite,
    snapshots: flags.Snapshots = None,
    only: flags.Only = None,
    update: flags.Update = False,
    backend: flags.Backend = "local",
    p1: flags.P1 = LocalNoise.p1,
    p2: flags.P2 = LocalNoise.p2,
    readout: flags.Readout = LocalNoise.readout,
    jobs: flags.Jobs = None,
    json: flags.Json = None,
    verbose: flags.Verbose = False,
) -> None:
    """Save each circuit of a suite as its golden snapshot."""

    def job(progress: Progress) -> Run:
        project = Project.at(suite, snapshots, make_backend(backend, p1=p1, p2=p2, readout=readout))
        return record_suite(project, only=only or (), update=update, jobs=jobs, progress=progress)

    Output(suite_lines, verbose, json).deliver(job)


@app.command()
def check(
    suite: flags.Suite,
    snapshots: flags.Snapshots = None,
    only: flags.Only = None,
    equivalence: flags.Equivalence = "state",
    logic_tol: flags.LogicTol = defaults.DEFAULT_LOGIC_TOL,
    global_phase: flags.GlobalPhase = False,
    bases: flags.Bases = defaults.DEFAULT_BASES,
    random_bases: flags.RandomBases = 0,
    param_points: flags.ParamPoints = defaults.DEFAULT_PARAM_POINTS,
    no_noise: flags.NoNoise = False,
    noise_margin: flags.NoiseMargin = defaults.DEFAULT_NOISE_MARGIN,
    strict: flags.Strict = False,
    backend: flags.Backend = "local",
    p1: flags.P1 = LocalNoise.p1,
    p2: flags.P2 = LocalNoise.p2,
    readout: flags.Readout = LocalNoise.readout,
    timeout: flags.Timeout = DEFAULT_TIMEOUT,
    memory: flags.Memory = _MEMORY,
    jobs: flags.Jobs = None,
    json: flags.Json = None,
    markdown: flags.Markdown = None,
    plot: flags.Plot = None,
    verbose: flags.Verbose = False,
) -> None:
    """Judge each circuit of a suite against its snapshot."""

    def job(progress: Progress) -> Run:
        project = Project.at(suite, snapshots, make_backend(backend, p1=p1, p2=p2, readout=readout))
        options = make_options(
            backend=project.backend,
            equivalence=equivalence,
            logic_tol=logic_tol,
            global_phase=global_phase,
            bases=bases,
            random_bases=random_bases,
            param_points=param_points,
            noise=not no_noise,
            noise_margin=noise_margin,
            timeout=timeout,
            memory=memory,
        )
        run = check_suite(project, options, only=only or (), jobs=jobs, progress=progress)
        return replace(run, strict=strict)

    Output(suite_lines, verbose, json, markdown, plot).deliver(job)


@app.command()
def demo(
    assert_all: Annotated[
        bool, typer.Option("--assert-all", help="Exit 1 if any verdict is not the known one.")
    ] = False,
    backend: flags.Backend = "local",
    p1: flags.P1 = LocalNoise.p1,
    p2: flags.P2 = LocalNoise.p2,
    readout: flags.Readout = LocalNoise.readout,
    json: flags.Json = None,
    markdown: flags.Markdown = None,
    plot: flags.Plot = None,
    verbose: flags.Verbose = False,
) -> None:
    """Judge twelve built-in edits."""

    def job(_: Progress) -> Run:
        options = make_options(backend=make_backend(backend, p1=p1, p2=p2, readout=readout))
        return run_demo(options, assert_all=assert_all)

    Output(suite_lines, verbose, json, markdown, plot).deliver(job)
