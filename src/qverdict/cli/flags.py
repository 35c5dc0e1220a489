"""Each flag, defined once for all the commands that take it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qverdict.budget import DEFAULT_MEMORY, DEFAULT_TIMEOUT
from qverdict.noise import LocalNoise
from qverdict.regression import options

Command = Callable[..., None]
Flags = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)


def _together(*flags: Flags) -> Flags:
    def add(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return add


def _value(name: str, metavar: str, default: Any, text: str) -> Flags:
    return click.option(name, metavar=metavar, default=default, show_default=True, help=text)


def _path(name: str, text: str, *, required: bool = False) -> Flags:
    return click.option(name, metavar="PATH", type=PATH, required=required, help=text)


def switch(name: str, text: str) -> Flags:
    return click.option(name, is_flag=True, help=text)


suite = _together(
    _path("--suite", "A folder of .qasm files, or a .py file with circuits().", required=True),
    _path("--snapshots", "The folder of snapshots.  [default: snapshots/ in the suite's folder]"),
    click.option("--only", metavar="NAME", multiple=True, help="Just this circuit. Repeatable."),
    click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(min=1),
        help="How many circuits at once: by default one, then every core if the suite is slow.",
    ),
)

judging = _together(
    _value("--equivalence", "MODE", "state", "One of state, unitary, outcomes and probes."),
    _value(
        "--logic-tol",
        "DISTANCE",
        options.DEFAULT_LOGIC_TOL,
        "The largest distance that counts as the same.",
    ),
    switch("--global-phase", "In unitary mode, count the global phase too."),
    _value(
        "--bases",
        "LIST",
        options.DEFAULT_BASES,
        "The bases of probes mode. XZY gives each qubit its own.",
    ),
    _value("--random-bases", "N", 0, "In probes mode, add N seeded bases."),
    _value(
        "--param-points",
        "N",
        options.DEFAULT_PARAM_POINTS,
        "At how many seeded values free parameters are checked.",
    ),
    switch("--no-noise", "Skip the noise view."),
    _value(
        "--noise-margin",
        "FRACTION",
        options.DEFAULT_NOISE_MARGIN,
        "The relative rise in error that is a regression.",
    ),
    switch("--strict", "Exit 1 on NOISE_REGRESSION too."),
    _value("--timeout", "SECONDS", DEFAULT_TIMEOUT, "The time allowed for each circuit."),
    _value(
        "--memory", "SIZE", f"{DEFAULT_MEMORY // 2**30}G", "The memory allowed for each circuit."
    ),
)

backend = _together(
    _value("--backend", "NAME", "local", "Whose noise to judge under."),
    _value("--p1", "P", LocalNoise.p1, "Depolarizing probability of a one-qubit gate."),
    _value("--p2", "P", LocalNoise.p2, "Depolarizing probability of a two-qubit gate."),
    _value("--readout", "P", LocalNoise.readout, "Probability of misreading a bit."),
)

views = _together(
    _path("--markdown", "Write a Markdown report; - prints it instead of the text."),
    _path("--plot", "Plot logic against noise: .png, .svg or .pdf."),
)

output = _together(
    _path("--json", "Write a JSON report; - prints it and nothing else."),
    click.option(
        "--verbose",
        "-v",
        is_flag=True,
        help="Show every edit, and each method tried with its time.",
    ),
)
