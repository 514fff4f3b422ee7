"""Running a job in a forked process, with limits on its memory and on the time of each call of submitted code."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from lowerbounds.core.budget import DEFAULT_MEMORY
from lowerbounds.core.errors import Cancelled, InputError, SubmissionError, Undecided
from lowerbounds.core.numbers import whole
from lowerbounds.submissions.calls import CHECKSUM, CURRENT_CALL, Stopped
lazy from lowerbounds.submissions.stacks import Stack
lazy from lowerbounds.submissions.worker import Worker

DEFAULT_CALL_TIMEOUT = 10.0

_POLL_SECONDS = 0.04
_SCAN_SECONDS = 0.25
"""The time between two scans for processes that the job has started."""
_FORCE_AFTER, _KILL_AFTER, _KILL_STOPPING_AFTER = 0.4, 1.2, 10.0
"""Seconds after Ctrl-C until a call is interrupted, until a job that has not acknowledged it is killed, and until a job
that has acknowledged it, and is checking its result, is killed too.
"""
_HEADROOM = 1.5
"""A job over its memory limit is asked to stop, and at this multiple of the limit it is killed."""
_MOST_RERUNS = 3


@dataclass(frozen=True)
class Limits:
    call_timeout: float
    max_memory: int
    """Megabytes, for the worker and every process that it starts."""

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Limits:
        """Remove the limits from a command's options. By default, memory leaves room for the search's budget."""
        seconds, megabytes = options.pop("call_timeout", None), options.pop("max_memory", None)
        if seconds is not None and not seconds > 0:
            raise InputError(f"call-timeout must be a positive number of seconds, not {seconds}.")
        if megabytes is None:
            megabytes = 2 * max(DEFAULT_MEMORY, options.get("memory") or 0)
        return cls(seconds or DEFAULT_CALL_TIMEOUT, whole(megabytes, "max-memory", 1))


class _CallFailed(Exception):
    """The call with this number hung, crashed or took too much memory. The number is 0 if no call was running."""

    def __init__(self, call: int, stop: Stopped) -> None:
        self.call = call
        self.stop = stop


def supervised[T](job: Callable[[], T], limits: Limits, *, quiet: bool = False, wanted: Callable[[], bool]) -> T:
    """The job's value, from a forked worker. No process that it started outlives the call.

    If a call of submitted code does not return, the job is run again with that call raising `Stopped`, so that
    the job can say what led there. `quiet` cuts it off from the standard streams. It ends once it is not `wanted`.
    """
    stops: dict[int, Stopped] = {}
    with _signals() as ctrl_c_times:
        while True:
            with closing(Worker(job, stops, quiet=quiet or bool(stops))) as worker:
                try:
                    answer: T = _Monitor(worker, limits, ctrl_c_times, wanted).answer()
                    return answer
                except _CallFailed as failed:
                    if not failed.call or failed.call in stops or len(stops) == _MOST_RERUNS:
                        stop = next(iter(stops.values()), failed.stop)
                        raise SubmissionError(f"The submitted code {stop}", traceback=stop.traceback) from None
                    stops[failed.call] = failed.stop


@contextmanager
def _signals() -> Iterator[list[float]]:
    """Collects the times of Ctrl-C. Other requests to end unwind the stack, so that workers are closed."""
    ctrl_c_times: list[float] = []
    handlers: dict[int, Any] = dict.fromkeys([signal.SIGTERM, signal.SIGHUP], lambda number, _: sys.exit(128 + number))
    handlers[signal.SIGINT] = lambda *_: ctrl_c_times.append(time.monotonic())
    before = {n: signal.signal(n, handler) for n, handler in handlers.items() if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield ctrl_c_times
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Monitor:
    """Polls one worker until it answers, enforcing the limits and passing on Ctrl-C."""

    def __init__(self, worker: Worker, limits: Limits, ctrl_c_times: list[float], wanted: Callable[[], bool]) -> None:
        self._worker, self._limits, self._ctrl_c_times, self._wanted = worker, limits, ctrl_c_times, wanted
        self._call = 0
        self._seconds = 0.0
        """How long the call has been seen to run."""
        self._slowest = 0.0
        """The longest that a call which returned before Ctrl-C was seen to run."""
        self._built_in_call = 0
        """A call that was found to be our own code, which has no limit."""
        self._asked = False

    def answer(self) -> Any:
        worker = self._worker
        worker.descendants()  # also pays for importing psutil while the job is busy anyway
        last = last_scan = time.monotonic()
        while not worker.has_answered(_POLL_SECONDS):
            if worker.status is not None:
                raise self._exit_error(worker.status)
            if not self._wanted():
                raise Cancelled("Nobody waits for the result.")
            now, call = time.monotonic(), worker.shared[CURRENT_CALL]
            if call != self._call and not self._ctrl_c_times:
                self._slowest = max(self._slowest, self._seconds)
            self._seconds = self._seconds + min(now - last, 1) if call and call == self._call else 0
            self._call, last = call, now
            if now - last_scan > _SCAN_SECONDS:
                last_scan = now
                worker.descendants()
            if self._ctrl_c_times:
                self._pass_on_ctrl_c(now - self._ctrl_c_times[0])
            else:
                self._check_limits()
        return worker.answer()

    def _pass_on_ctrl_c(self, waited: float) -> None:
        worker = self._worker
        overdue = min(self._seconds, waited) - 2 * self._slowest  # a learner that is only slow has its witness checked
        if (
            len(self._ctrl_c_times) > 1
            or overdue > _KILL_AFTER
            or waited > (_KILL_STOPPING_AFTER if worker.acknowledged else _KILL_AFTER)
        ):
            raise Cancelled
        if not worker.acknowledged:
            worker.ask_to_stop(ctrl_c=True, force=self._asked and waited > _FORCE_AFTER)
            self._asked = True
        elif overdue > _FORCE_AFTER:
            worker.interrupt_call(self._call)

    def _check_limits(self) -> None:
        seconds, megabytes = self._limits.call_timeout, self._limits.max_memory
        if self._seconds > seconds:
            self._fail_current_call(f"ran for more than {seconds:g} s. If it is only slow, raise --call-timeout.")
        used = self._worker.megabytes()
        if used <= megabytes:
            return
        excess = f"took more than {megabytes:,} MB of memory. If it needs that much, raise --max-memory."
        if self._seconds or used > _HEADROOM * megabytes:
            self._fail_current_call(excess)
        if used > _HEADROOM * megabytes:
            raise Undecided(f"The job {excess}")
        self._worker.ask_to_stop(ctrl_c=False)

    def _fail_current_call(self, description: str) -> None:
        """Fail the call under way, unless it is built-in code or has just ended."""
        if self._call in (0, self._built_in_call):
            return
        checksum, stack = self._worker.shared[CHECKSUM], Stack(self._worker.dump())
        if stack.is_built_in() and not self._worker.descendants():
            self._built_in_call = self._call
        elif self._worker.shared[CURRENT_CALL] == self._call:
            raise _CallFailed(self._call, Stopped(description, stack.traceback(), checksum))

    def _exit_error(self, status: int) -> Exception:
        """The error for a worker that ended with this status before it answered."""
        shared, stack = self._worker.shared, Stack(self._worker.dump())
        description = f"ended the process with exit status {status}."
        if status < 0:
            description = f"crashed with signal {-status} ({signal.strsignal(-status)})."
        if self._ctrl_c_times:
            return Cancelled()
        if status < 0 and not shared[CURRENT_CALL] and not stack.traceback():
            return Undecided(f"The job {description} No submitted code was running; the system may be out of memory.")
        return _CallFailed(shared[CURRENT_CALL], Stopped(description, stack.traceback(), shared[CHECKSUM]))
