"""Run native code in a child process, so that a deadline can end it whatever it is doing."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from qverdict.budget import Budget, OutOfBudgetError

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
_LONGEST_WAIT = 1e6


def isolated(function: Callable[..., T], *args: Any, budget: Budget, contain: bool = False) -> T:
    """Return `function(*args)`, or raise what it raised, or `OutOfBudgetError`.

    `contain` caps the child's memory and silences it, for libraries that mind neither.
    """
    if multiprocessing.current_process().daemon:
        return function(*args)
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(
        target=_serve, args=(sender, function, args, budget, contain), daemon=True
    )
    try:
        with warnings.catch_warnings():
            # The other threads are BLAS's and Qiskit's pools, and the child waits on neither.
            warnings.simplefilter("ignore", DeprecationWarning)
            child.start()
        sender.close()
        if not receiver.poll(min(budget.remaining, _LONGEST_WAIT)):
            raise OutOfBudgetError("ran out of time")
        failed, value = receiver.recv()
    except (EOFError, OSError):
        raise OutOfBudgetError("its process died, most likely for lack of memory") from None
    finally:
        if child.pid is not None:
            child.kill()
            child.join()
        receiver.close()
    if failed:
        raise value
    result: T = value
    return result


def _serve(
    sender: Connection,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    budget: Budget,
    contain: bool,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _end_with_parent(budget)
    if contain:
        _contain(budget)
    try:
        sender.send((False, function(*args)))
    except MemoryError:
        sender.send((True, OutOfBudgetError("ran out of memory")))
    except Exception as error:
        sender.send((True, error))


def _end_with_parent(budget: Budget) -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, min(budget.remaining, _LONGEST_WAIT) + 1)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _contain(budget: Budget) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as status:
            used = int(status.read().split()[0]) * resource.getpagesize()
        with contextlib.suppress(ValueError):  # a lower limit is in force already
            hard = resource.getrlimit(resource.RLIMIT_AS)[1]
            resource.setrlimit(resource.RLIMIT_AS, (used + budget.memory, hard))
