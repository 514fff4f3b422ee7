"""Recording which call of submitted code is running, so that a supervisor can tell when one hangs or crashes.

An engine reaches a learner, an adversary or a mechanism like this:

    try:
        answer = calls.call(mechanism.select, round)
    except (Exception, SystemExit) as error:
        raise failure("Mine.select()", error) from None

`ownership.submitted` does the same for a block, and is for calls that are rare. Calls are numbered, and the number
of the current one is written to memory that the supervising process shares, which is cheaper than a message for each
call. After a hang or a crash the supervisor runs the job again, and that call raises `Stopped` in place of running. So
an engine reports it by the path that it has for exceptions. Without a supervisor, nothing reads the number.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

CURRENT_CALL, CHECKSUM = range(2)
"""Indices in the shared memory: the number of the call under way or 0, and the sum of the details of all calls."""


class Stopped(Exception):
    """Stands for a call that did not return in an earlier run. The text says what it did: `ran for ...`."""

    def __init__(self, description: str, traceback: str, checksum: int) -> None:
        super().__init__(description)
        self.traceback = traceback
        self.checksum = checksum


_shared: Any = [0, 0]
_call_count = 0
_stops: Mapping[int, Stopped] = {}


def attach(shared: memoryview, stops: Mapping[int, Stopped]) -> None:
    """Record calls in a supervisor's shared memory from now on. `stops` has the calls that must raise, by number."""
    global _shared, _call_count, _stops
    _shared, _call_count, _stops = shared, 0, stops


def is_supervised() -> bool:
    return isinstance(_shared, memoryview)


def call[T](function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, within the limits on submitted code."""
    outer = enter()
    try:
        return function(*arguments)
    finally:
        _shared[CURRENT_CALL] = outer


def enter(detail: int = 0) -> int:
    """Start a call. Give the value to `leave`, in a `finally`. A call inside another is part of that one.

    `detail` is a small number that describes the call, so that a second run can be told from the first.
    """
    global _call_count
    outer: int = _shared[CURRENT_CALL]
    if not outer:
        _call_count += 1
        if detail:
            _shared[CHECKSUM] += detail
        if _call_count in _stops:
            _stop(_stops[_call_count])
        _shared[CURRENT_CALL] = _call_count
    return outer


def leave(outer: int) -> None:
    _shared[CURRENT_CALL] = outer


def _stop(stop: Stopped) -> NoReturn:
    if stop.checksum != _shared[CHECKSUM]:
        os._exit(0)  # the job has not repeated itself, so this call is innocent; the supervisor reports what it has
    raise stop
