"""The one place where independent tasks are spread over processes."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")

_WORTH_A_POOL = 1.0
"""Seconds of work, both done and still expected, that repay starting processes."""
_PR_SET_PDEATHSIG = 1


def run_tasks(
    tasks: Sequence[Callable[[], T]], *, jobs: int | None, memory: int
) -> Generator[tuple[int, T | None]]:
    """Yield each task's index and result as it ends; None if the task's process died.

    With `jobs` unset, tasks run in this process until they prove slow, and then in as many
    processes as there are cores, with `memory` bytes for each.
    """
    workers = jobs or _affordable_workers(memory)
    start = time.monotonic()
    for done, task in enumerate(tasks):
        left, spent = len(tasks) - done, time.monotonic() - start
        slow = done > 0 and min(spent, spent / done * left) > _WORTH_A_POOL
        if min(workers, left) > 1 and (jobs or slow):
            yield from _in_pool(dict(enumerate(tasks[done:], done)), min(workers, left))
            return
        yield done, task()


def _in_pool(tasks: Mapping[int, Callable[[], T]], workers: int) -> Iterator[tuple[int, T | None]]:
    from concurrent.futures import BrokenExecutor, as_completed

    left = dict(tasks)
    while left:
        with _pool(workers) as pool, suppress(BrokenExecutor):
            with _interrupts_held():
                futures = {pool.submit(task): index for index, task in left.items()}
            # Alone, tasks end in order, and taking them so tells which one broke the pool.
            for future in as_completed(futures) if workers > 1 else futures:
                result = future.result()
                del left[futures[future]]
                yield futures[future], result
        if left and workers == 1:
            fatal = min(left)
            del left[fatal]
            yield fatal, None
        workers = 1


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    # Not fork: a suite may have started Qiskit's threads, whose locks a child would inherit.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker)
    try:
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Keep Ctrl-C from workers that are still starting, which would each print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if sys.platform == "linux":
        import ctypes

        # The kernel can end a worker even while native code keeps the thread below from running.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _affordable_workers(memory: int) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if sys.platform == "win32":
        return min(cores, 4)
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, installed // memory))
