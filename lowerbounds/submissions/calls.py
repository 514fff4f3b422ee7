"""Marking the time that is spent in submitted code.

An engine reaches a learner, an adversary or a mechanism like this:

    try:
        answer = calls.call(mechanism.select, round)
    except (Exception, SystemExit) as error:
        raise failure("Mine.select()", error) from None

`ownership.submitted` does the same for a block, and is for calls that are rare. The mark is a number in memory
that a supervisor shares, so it can tell a call that hangs or crashes without a message for each call. It then
runs the job again, and that call raises `Stopped` in place of running. So an engine reports a hang or a crash by
the path that it has for exceptions. Without a supervisor the marks have no effect.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")

RUNNING, CHECKSUM = range(2)
"""The cells of the board: the number of the call under way or 0, and the sum of the details of all calls so far."""


class Stopped(Exception):
    """Stands for a call that did not return in an earlier run. The text says what it did: `ran for ...`."""

    def __init__(self, deed: str, traceback: str, checksum: int) -> None:
        super().__init__(deed)
        self.traceback = traceback
        self.checksum = checksum


_board: Any = [0, 0]
_count = 0
_stops: Mapping[int, Stopped] = {}


def attach(board: memoryview, stops: Mapping[int, Stopped]) -> None:
    """Mark calls on a supervisor's board from now on, and raise `stops` at the calls with their numbers."""
    global _board, _count, _stops
    _board, _count, _stops = board, 0, stops


def is_supervised() -> bool:
    return isinstance(_board, memoryview)


def call(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, within the limits on submitted code."""
    outer = enter()
    try:
        return function(*arguments)
    finally:
        _board[RUNNING] = outer


def enter(detail: int = 0) -> int:
    """Start a call. Give the value to `leave`, in a `finally`. A call inside another is part of that one.

    `detail` is a small number that describes the call, so that a second run can be told from the first.
    """
    global _count
    outer: int = _board[RUNNING]
    if not outer:
        _count += 1
        if detail:
            _board[CHECKSUM] += detail
        if _count in _stops:
            _stop(_stops[_count])
        _board[RUNNING] = _count
    return outer


def leave(outer: int) -> None:
    _board[RUNNING] = outer


def _stop(stop: Stopped) -> NoReturn:
    if stop.checksum != _board[CHECKSUM]:
        os._exit(0)  # the job has not repeated itself, so this call is innocent; the supervisor reports what it has
    raise stop
