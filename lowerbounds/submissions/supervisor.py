"""Running a job in a worker, within limits on each call of submitted code and on memory."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from lowerbounds.core.budget import DEFAULT_MEMORY
from lowerbounds.core.errors import Cancelled, InputError, SubmissionError, Undecided
from lowerbounds.core.numbers import whole
from lowerbounds.submissions.calls import CHECKSUM, RUNNING, Stopped

if TYPE_CHECKING:
    from lowerbounds.submissions.worker import Worker

T = TypeVar("T")

DEFAULT_CALL_TIMEOUT = 10.0

_POLL = 0.04
_CENSUS = 0.25
"""Seconds between two looks for new processes."""
_INSIST, _GIVE_UP, _LAST_CHECKS = 0.4, 1.2, 10.0
"""Seconds after Ctrl-C: to break into a call, to kill a job that has not obeyed, and to kill one that has."""
_HEADROOM = 1.5
"""A job over its memory limit is asked to stop, and at this multiple of the limit it is killed."""
_MOST_RERUNS = 3


@dataclass(frozen=True)
class Limits:
    call_timeout: float
    max_memory: int
    """Megabytes, for the worker and every process that it starts."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Limits":
        """Remove the limits from a command's options. By default, memory leaves room for the search's budget."""
        seconds, megabytes = options.pop("call_timeout", None), options.pop("max_memory", None)
        if seconds is not None and not seconds > 0:
            raise InputError(f"call-timeout must be a positive number of seconds, not {seconds}.")
        if megabytes is None:
            megabytes = 2 * max(DEFAULT_MEMORY, options.get("memory") or 0)
        return cls(seconds or DEFAULT_CALL_TIMEOUT, whole(megabytes, "max-memory", 1))


class _Failed(Exception):
    def __init__(self, call: int, stop: Stopped) -> None:
        self.call = call
        self.stop = stop


def supervised(job: Callable[[], T], limits: Limits, *, quiet: bool = False, wanted: Callable[[], bool]) -> T:
    """The job's value, from a forked worker. No process that it started outlives the call.

    If a call of submitted code does not return, the job is run again with that call raising `Stopped`, so that
    the job can say what led there. `quiet` cuts it off from the standard streams. It ends once it is not `wanted`.
    """
    from lowerbounds.submissions.worker import Worker

    stops: dict[int, Stopped] = {}
    with _signals() as presses:
        while True:
            with closing(Worker(job, stops, quiet=quiet or bool(stops))) as worker:
                try:
                    answer: T = _Watch(worker, limits, presses, wanted).answer()
                    return answer
                except _Failed as failed:
                    if not failed.call or failed.call in stops or len(stops) == _MOST_RERUNS:
                        stop = next(iter(stops.values()), failed.stop)
                        raise SubmissionError(f"The submitted code {stop}", traceback=stop.traceback) from None
                    stops[failed.call] = failed.stop


@contextmanager
def _signals() -> Iterator[list[float]]:
    """Collects the times of Ctrl-C. Other requests to end unwind the stack, so that workers are closed."""
    presses: list[float] = []
    handlers: dict[int, Any] = dict.fromkeys([signal.SIGTERM, signal.SIGHUP], lambda number, _: sys.exit(128 + number))
    handlers[signal.SIGINT] = lambda *_: presses.append(time.monotonic())
    before = {n: signal.signal(n, handler) for n, handler in handlers.items() if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield presses
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Watch:
    def __init__(self, worker: "Worker", limits: Limits, presses: list[float], wanted: Callable[[], bool]) -> None:
        self._worker, self._limits, self._presses, self._wanted = worker, limits, presses, wanted
        self._call = 0
        self._seconds = 0.0
        """How long the call has been seen to run."""
        self._slowest = 0.0
        """The longest that a call which returned before Ctrl-C was seen to run."""
        self._built_in = 0
        """A call that was found to be our own code, which has no limit."""
        self._asked = False

    def answer(self) -> Any:
        worker = self._worker
        worker.descendants()  # also pays for importing psutil while the job is busy anyway
        last = census = time.monotonic()
        while not worker.has_answered(_POLL):
            if worker.status is not None:
                raise self._death(worker.status)
            if not self._wanted():
                raise Cancelled("Nobody waits for the result.")
            now, call = time.monotonic(), worker.board[RUNNING]
            if call != self._call and not self._presses:
                self._slowest = max(self._slowest, self._seconds)
            self._seconds = self._seconds + min(now - last, 1) if call and call == self._call else 0
            self._call, last = call, now
            if now - census > _CENSUS:
                census = now
                worker.descendants()
            if self._presses:
                self._pass_on_ctrl_c(now - self._presses[0])
            else:
                self._check_limits()
        return worker.answer()

    def _pass_on_ctrl_c(self, waited: float) -> None:
        worker = self._worker
        overdue = min(self._seconds, waited) - 2 * self._slowest  # a learner that is only slow has its witness checked
        if len(self._presses) > 1 or overdue > _GIVE_UP or waited > (_LAST_CHECKS if worker.heeded else _GIVE_UP):
            raise Cancelled
        if not worker.heeded:
            worker.ask_to_stop(ctrl_c=True, insist=self._asked and waited > _INSIST)
            self._asked = True
        elif overdue > _INSIST:
            worker.break_into(self._call)

    def _check_limits(self) -> None:
        seconds, megabytes = self._limits.call_timeout, self._limits.max_memory
        if self._seconds > seconds:
            self._blame(f"ran for more than {seconds:g} s. If it is only slow, raise --call-timeout.")
        used = self._worker.megabytes()
        if used <= megabytes:
            return
        excess = f"took more than {megabytes:,} MB of memory. If it needs that much, raise --max-memory."
        if self._seconds or used > _HEADROOM * megabytes:
            self._blame(excess)
        if used > _HEADROOM * megabytes:
            raise Undecided(f"The job {excess}")
        self._worker.ask_to_stop(ctrl_c=False)

    def _blame(self, deed: str) -> None:
        """Fail the call under way, unless it is built-in code or has just ended."""
        from lowerbounds.submissions.stacks import Stack

        if self._call in (0, self._built_in):
            return
        checksum, stack = self._worker.board[CHECKSUM], Stack(self._worker.dump())
        if stack.is_built_in() and not self._worker.descendants():
            self._built_in = self._call
        elif self._worker.board[RUNNING] == self._call:
            raise _Failed(self._call, Stopped(deed, stack.traceback(), checksum))

    def _death(self, status: int) -> Exception:
        from lowerbounds.submissions.stacks import Stack

        board, stack = self._worker.board, Stack(self._worker.dump())
        deed = f"ended the process with exit status {status}."
        if status < 0:
            deed = f"crashed with signal {-status} ({signal.strsignal(-status)})."
        if self._presses:
            return Cancelled()
        if status < 0 and not board[RUNNING] and not stack.traceback():
            return Undecided(f"The job {deed} No submitted code was running; the system may be out of memory.")
        return _Failed(board[RUNNING], Stopped(deed, stack.traceback(), board[CHECKSUM]))
