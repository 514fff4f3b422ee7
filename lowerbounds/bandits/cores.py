"""Running independent jobs on all cores, with the results and the errors that one core would give."""

import os
import pickle
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any

from lowerbounds.core.budget import Budget
from lowerbounds.submissions import calls

_POLL_SECONDS = 0.05
_PATIENCE, _LEAST_WAIT = 3, 2.0
"""A forked process gets so many times as long as this one's own share took, and so many seconds more."""
_LAST_WAIT = 0.3
"""Seconds for handing in what it has, once the budget is spent."""


def usable_cores() -> int:
    """1 where forking is not safe: on Windows, beside other threads, and on macOS outside the command line."""
    safe = calls.is_supervised() or (sys.platform == "linux" and threading.active_count() == 1)
    return (os.process_cpu_count() or 1) if safe else 1


def on_all_cores[T](jobs: Sequence[Callable[[], T]], budget: Budget | None) -> list[T]:
    """The values of the jobs. This process takes a share of them, and forks for the others.

    If a forked process fails or is late, its share is done again here. So submitted code that raises, crashes or
    hangs does so where it is supervised, and is reported as usual.
    """
    cores = min(usable_cores(), len(jobs))
    shares = [jobs[first::cores] for first in range(cores)]
    values: list[Any] = [None] * len(jobs)
    with ExitStack() as stack:
        forks = [stack.enter_context(closing(_Fork(share))) for share in shares[1:]]
        started = time.monotonic()
        values[::cores] = [job() for job in shares[0]]
        deadline = time.monotonic() + _PATIENCE * (time.monotonic() - started) + _LEAST_WAIT
        for first, fork in enumerate(forks, 1):
            values[first::cores] = fork.values(deadline, budget) or [job() for job in shares[first]]
    return values


class _Fork:
    def __init__(self, jobs: Sequence[Callable[[], object]]) -> None:
        reading, writing = os.pipe()
        self._pipe, self._pid = os.fdopen(reading, "rb"), None
        sys.stdout.flush()
        sys.stderr.flush()
        with suppress(OSError):  # with no process, the pipe is empty and the caller does the jobs
            self._pid = os.fork()
        if self._pid == 0:
            try:
                self._pipe.close()
                calls.attach(memoryview(bytearray(16)).cast("q"), {})  # the supervisor watches the parent's calls
                values = [job() for job in jobs]
                sys.stdout.flush()
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump(values, pipe)
            finally:
                os._exit(0)
        os.close(writing)

    def values(self, deadline: float, budget: Budget | None) -> list[Any] | None:
        """None if the process fails, or has no answer by the deadline. Either way it is ended."""
        with closing(self), suppress(EOFError, pickle.UnpicklingError):
            while not select.select([self._pipe], [], [], _POLL_SECONDS)[0]:
                if budget is not None and budget.spent():
                    deadline = min(deadline, time.monotonic() + _LAST_WAIT)
                if time.monotonic() > deadline:
                    return None
            return list(pickle.load(self._pipe))
        return None

    def close(self) -> None:
        self._pipe.close()
        if self._pid is not None:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)
            self._pid = None
