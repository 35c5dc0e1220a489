"""A group whose commands are the modules of a package, each imported only when it is named."""

from __future__ import annotations

import importlib
import pkgutil
from types import ModuleType
from typing import Any

import click


class LazyGroup(click.Group):
    """The commands added in the usual way, then the command NAME of each module NAME."""

    def __init__(self, *args: Any, package: ModuleType, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(self._package.__path__))
        return [*self.commands, *(name for name in modules if not name.startswith("_"))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self.list_commands(ctx):
            return self.commands.get(cmd_name)
        module = importlib.import_module(f"{self._package.__name__}.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command
