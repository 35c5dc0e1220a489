"""Q# programs as circuits, and their `@Test` operations. Only a child process imports `qdk`."""

from qverdict.interop.qsharp.unit_tests import find_tests, run_test

__all__ = ["find_tests", "run_test"]
