import os
import re
import signal

import pytest

from qverdict.budget import Budget, OutOfBudgetError
from qverdict.isolate import isolated


def hang(path):
    path.write_text(str(os.getpid()))
    re.match("(a+)+$", "a" * 64 + "b")


def test_deadline_ends_native_code_and_leaves_no_process(tmp_path):
    with pytest.raises(OutOfBudgetError, match="ran out of time"):
        isolated(hang, tmp_path / "pid", budget=Budget.of(1.5))
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_crash_is_a_reason_to_step_aside():
    with pytest.raises(OutOfBudgetError, match="died"):
        isolated(signal.raise_signal, signal.SIGKILL, budget=Budget.of(30))


def test_memory_limit_holds_for_a_library_that_ignores_it():
    with pytest.raises(OutOfBudgetError, match="memory"):
        isolated(bytearray, 2**31, budget=Budget.of(30, memory=2**28), contain=True)


def test_result_and_error_come_back():
    assert isolated(divmod, 7, 2, budget=Budget()) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        isolated(divmod, 7, 0, budget=Budget())
