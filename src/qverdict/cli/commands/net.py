"""`qverdict net`: the door to the commands in `cli/net/`."""

from __future__ import annotations

import click

from qverdict.cli import net as subcommands
from qverdict.cli.lazy import LazyGroup


@click.group(cls=LazyGroup, package=subcommands)
def net() -> None:
    """Run and measure quantum-network protocols."""
