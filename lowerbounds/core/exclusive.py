"""Running a command safely inside another Python program, which may have several threads and may get Ctrl-C."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from lowerbounds.core import budget

_lock = threading.RLock()


def _renew_lock() -> None:
    """The thread that held the lock does not exist in a forked child."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def exclusive() -> Iterator[None]:
    """Let one thread in at a time, and end with `KeyboardInterrupt` if Ctrl-C was pressed. It may be nested.

    Threads take turns because a search changes and restores much that belongs to the whole process: the globals of
    a learner's module, the random generators, `sys.path` and the recursion limit.
    """
    with _lock, _remembering_ctrl_c():
        yield


def _raise_interrupt() -> NoReturn:
    raise KeyboardInterrupt


@contextmanager
def _remembering_ctrl_c() -> Iterator[None]:
    """Python drops an exception that is raised in a `__del__`, ctypes wraps one, and a learner may catch one.

    So Ctrl-C is also noted, and raised again by the next budget that is consulted, or at the end.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = False

    def note(number: int, frame: object) -> None:
        nonlocal pressed
        pressed = True
        budget.interrupt("Ctrl-C", _raise_interrupt)
        raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGINT, note)
        yield
    except Exception:
        if not pressed:
            raise
    finally:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        finally:
            if pressed:
                budget.resume()
    if pressed:
        raise KeyboardInterrupt
