"""The command tree, read once for both the reference and the pinned surface."""

from collections.abc import Iterator

import click

from qverdict.cli.app import app


def commands(context: click.Context | None = None) -> Iterator[click.Context]:
    """Yield a context for `qverdict` and for every command below it, in the order of `--help`."""
    context = context or click.Context(app, info_name="qverdict", **app.context_settings)
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            yield from commands(click.Context(command, context, name, **command.context_settings))


def options_of(context: click.Context) -> list[click.Option]:
    return [item for item in context.command.params if isinstance(item, click.Option)]
