"""Calling z3 without touching the context or the signal handler of the program that calls us."""

import functools
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

lazy import z3

from lowerbounds.submissions import calls

_QUICK_STEPS = 200_000
"""A query within so many of z3's steps ends too soon to be worth interrupting."""


@functools.cache
def context() -> Any:
    """Use it only within `exclusive`."""
    ours = z3.Context()
    z3.Z3_enable_concurrent_dec_ref(ours.ref())  # the garbage collector frees terms in whichever thread it runs
    return ours


def answer(solver: Any, assumptions: Sequence[Any] = (), *, most_steps: int = 0) -> str:
    """`sat`, `unsat` or `unknown`. A limit on z3's steps, unlike one on time, gives the same answer on every machine.

    By default z3 takes over SIGINT while it works, and swallows it. A supervisor relies on that to stop a query.
    Anywhere else Ctrl-C belongs to Python, which handles it only outside compiled code.
    """
    if calls.is_supervised():
        solver.set(rlimit=most_steps)
        return str(solver.check(*assumptions))
    solver.set(ctrl_c=False, rlimit=most_steps or _QUICK_STEPS)
    if not most_steps and (quick := str(solver.check(*assumptions))) != "unknown":
        return quick
    solver.set(rlimit=most_steps)
    return _interruptible(solver, assumptions)


def _interruptible(solver: Any, assumptions: Sequence[Any]) -> str:
    """z3 works in another thread, so that this one can take Ctrl-C and stop it."""
    outcome = Future[str]()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(str(solver.check(*assumptions)))
            except Exception as error:
                outcome.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        while not _has_ended(outcome, 0.1):  # Windows cannot interrupt a wait without a limit
            pass
        return outcome.result()
    finally:
        outcome.cancel()
        while not _has_ended(outcome, 0.01):
            solver.interrupt()


def _has_ended(outcome: Future[str], seconds: float) -> bool:
    with suppress(TimeoutError, CancelledError):
        outcome.exception(seconds)
    return outcome.done()
