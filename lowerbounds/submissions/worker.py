"""A forked process that runs one job, and the handle through which its supervisor watches and ends it."""

import atexit
import faulthandler
import fcntl
import gc
import io
import mmap
import os
import pickle
import resource
import select
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Any, NoReturn

lazy import psutil

from lowerbounds.core import budget
from lowerbounds.submissions import calls

_CTRL_C, _ACKNOWLEDGED, _STUCK_CALL = 2, 3, 4
"""Indices in the shared memory, after those that `calls` uses. They hold whether Ctrl-C is why the job must stop,
whether the job has acknowledged the request, and the number of a call to interrupt.
"""
_WRITERS = frozenset({io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom})


class Worker:
    """The job runs in a session of its own, so that Ctrl-C reaches only the supervisor, and one signal ends it all."""

    def __init__(self, job: Callable[[], object], stops: Mapping[int, calls.Stopped], *, quiet: bool) -> None:
        self.shared = memoryview(mmap.mmap(-1, 40)).cast("q")
        """Five integers that both processes can read and write."""
        self.status: int | None = None
        """Once the process has ended: its exit status, or minus the signal."""
        self._descendants: list[Any] = []
        self._resources = ExitStack()
        self._answer = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._dump = self._resources.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._done, done = os.pipe()
        watched_end, held_end = os.pipe()  # the worker ends when the supervisor no longer holds this pipe open
        _flush([sys.stdout, sys.stderr])
        self._pid = os.fork()
        if not self._pid:
            try:
                os.close(held_end)
                self._detach(watched_end, quiet)
                calls.attach(self.shared, stops)
                self._work(job, done)
            finally:
                os._exit(1)
        for descriptor in (done, watched_end):
            os.close(descriptor)
        for descriptor in (self._done, held_end):
            self._resources.callback(os.close, descriptor)

    def _detach(self, watched_end: int, quiet: bool) -> None:
        """In the new process: leave the terminal's session, and set up the signals and the dumps of the stack."""
        os.setsid()
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGIO):
            signal.signal(number, signal.SIG_DFL)
        signal.signal(signal.SIGUSR1, self._asked_to_stop)
        signal.signal(signal.SIGINT, self._asked_to_stop)
        with suppress(OSError):  # if the supervisor is killed, the pipe closes, and on Linux SIGIO ends the group
            fcntl.fcntl(watched_end, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(watched_end, fcntl.F_SETFL, os.O_ASYNC)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.enable(self._dump, all_threads=False)
        faulthandler.register(signal.SIGUSR2, self._dump, all_threads=False)
        if quiet:
            nowhere = os.open(os.devnull, os.O_RDWR)
            for descriptor in range(3):
                os.dup2(nowhere, descriptor)
        atexit._clear()  # the supervisor's own
        gc.freeze()

    def _work(self, job: Callable[[], object], done: int) -> NoReturn:
        pickle.dump(job(), self._answer)
        self._answer.flush()
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(calls.Stopped):  # what a normal exit would do for the logs that submitted code keeps
            calls.call(atexit._run_exitfuncs)
        _flush([sys.stdout, sys.stderr, *(each for each in gc.get_objects() if type(each) in _WRITERS)])
        os.write(done, b".")
        while True:
            signal.pause()  # while this process lives, its descendants can be found

    def _asked_to_stop(self, number: int, frame: object) -> None:
        def acknowledge() -> None:
            self.shared[_ACKNOWLEDGED] = 1

        reason = "Ctrl-C" if self.shared[_CTRL_C] else "the limit of --max-memory"
        if not budget.interrupt(reason, acknowledge) and self.shared[_CTRL_C]:
            acknowledge()
            raise KeyboardInterrupt
        call = self.shared[calls.CURRENT_CALL]
        if number == signal.SIGINT and call and (not self.acknowledged or call == self.shared[_STUCK_CALL]):
            acknowledge()
            raise budget.Interrupted(reason)

    @property
    def acknowledged(self) -> bool:
        """True once the job has noticed a request to stop."""
        return bool(self.shared[_ACKNOWLEDGED])

    def ask_to_stop(self, *, ctrl_c: bool, force: bool = False) -> None:
        """Make the job's budgets run out. `force` also interrupts submitted code, and z3, which listens for SIGINT."""
        self.shared[_CTRL_C] |= ctrl_c
        os.kill(self._pid, signal.SIGINT if force else signal.SIGUSR1)

    def interrupt_call(self, call: int) -> None:
        """Interrupt a call in which the job got stuck after it had acknowledged Ctrl-C."""
        if self.shared[_STUCK_CALL] != call:
            self.shared[_STUCK_CALL] = call
            self.ask_to_stop(ctrl_c=True, force=True)

    def has_answered(self, seconds: float) -> bool:
        """Wait for the answer, or for the end of the process, which sets `status`."""
        if select.select([self._done], [], [], seconds)[0]:
            if os.read(self._done, 1):
                return True
            time.sleep(0.005)  # the pipe closes just before the process is gone
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        if pid:
            self.status = os.waitstatus_to_exitcode(status)
        return False

    def answer(self) -> Any:
        self._answer.seek(0)
        return pickle.load(self._answer)

    def dump(self) -> bytes:
        """The worker's stack as `faulthandler` writes it: at the crash if there was one, or else now."""
        if self.status is None:
            start = self._dump.tell()
            os.kill(self._pid, signal.SIGUSR2)
            size = start
            for _ in range(40):
                time.sleep(0.05)
                size, before = self._dump.tell(), size
                if size == before > start:
                    break
            return os.pread(self._dump.fileno(), size - start, start)
        return os.pread(self._dump.fileno(), self._dump.tell(), 0).partition(b"Fatal Python error")[2]

    def descendants(self) -> list[Any]:
        """The processes that the job has started and that still run, even if their parent has gone."""
        with suppress(psutil.Error):
            if self.status is None:
                self._descendants += psutil.Process(self._pid).children(recursive=True)
        self._descendants = [each for each in dict.fromkeys(self._descendants) if each.is_running()]
        return self._descendants

    def megabytes(self) -> float:
        """The resident memory of the worker and of the descendants that were last seen."""
        total = 0
        for process in [psutil.Process(self._pid), *self._descendants]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def close(self) -> None:
        for process in self.descendants():
            with suppress(psutil.Error):
                process.kill()
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        if self.status is None:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        self._resources.close()


def _flush(files: list[Any]) -> None:
    for file in files:
        with suppress(OSError, ValueError, AttributeError):
            file.flush()
