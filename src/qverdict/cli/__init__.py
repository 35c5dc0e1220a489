"""The `qverdict` command. It reads flags and prints results, and decides nothing."""

from qverdict.cli.app import main

__all__ = ["main"]
