"""The time, states and memory that a search may spend."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

lazy import psutil

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import whole

DEFAULT_TIMEOUT = 20.0
DEFAULT_MEMORY = 2048
"""Megabytes that a search may add to its process."""

_MEMORY_CHECK_SECONDS = 0.25
_SECONDS_AFTER_INTERRUPT = 0.5
_LEAST_SECONDS = 0.001


class OutOfBudget(Exception):
    """Raised inside an engine, which then reports what it has. The text says which limit it met."""


class Interrupted(OutOfBudget):
    """Raised inside a call of submitted code that keeps Ctrl-C waiting."""


_interruption: tuple[str, Callable[[], None]] | None = None
_in_use = False


def interrupt(reason: str, on_stop: Callable[[], None]) -> bool:
    """Make every budget of this process run out, now and later. Each calls `on_stop` as it stops its engine.

    The result is false if no budget has been made, in which case nothing may ever notice.
    """
    global _interruption
    _interruption = reason, on_stop
    return _in_use


def resume() -> None:
    """Undo `interrupt`."""
    global _interruption
    _interruption = None


class Budget:
    """One allowance, shared by all the engines that answer one question.

    A limit on states alone switches the default timeout off, so that the result is repeatable.
    """

    def __init__(
        self, timeout: float | None = None, max_states: int | None = None, memory: int = DEFAULT_MEMORY
    ) -> None:
        global _in_use
        _in_use = True
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        self.max_states = math.inf if max_states is None else whole(max_states, "max-states", 1)
        self.timeout = timeout or (DEFAULT_TIMEOUT if max_states is None else math.inf)
        self.memory = whole(memory, "memory", 1)
        self.states = 0
        self._started = time.monotonic()
        self._next_check = self._started
        self._first_resident: int | None = None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def left(self) -> float:
        """The seconds that remain."""
        return max(0.0, self.timeout - self.elapsed)

    def part(self, share: float = 1, *, sparing: float = 0) -> Budget:
        """For one step of a command: this share of the time that is left, less so many seconds for later steps.

        It counts its own states, up to the same limit.
        """
        part = copy.copy(self)
        part.states, part._next_check, part._first_resident = 0, 0.0, None
        if self.timeout < math.inf:
            part._started -= (1 - share) * self.left + sparing
        return part

    def at_most(self, seconds: float, max_states: int | None = None) -> Budget:
        """For a side search with limits of its own, which also ends when this budget's time does."""
        return Budget(max(_LEAST_SECONDS, min(seconds, self.left)), max_states, self.memory)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that the block takes is not counted."""
        before = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - before

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Within the block, `learners_budget` draws on this one's time."""
        token = _shared.set(self)
        try:
            yield
        finally:
            _shared.reset(token)

    def renew(self) -> None:
        """For a search that must start again: no states are spent, and at least a quarter of the time is left."""
        self.states = 0
        self._started = max(self._started, time.monotonic() - 0.75 * self.timeout)

    def add_state(self) -> None:
        if self.states >= self.max_states:
            raise OutOfBudget(f"the limit of {self.max_states:,} states")
        self.states += 1

    def tick(self) -> None:
        """Raise `OutOfBudget` after Ctrl-C, or if time or memory has run out. Cheap enough for every step."""
        if _interruption is not None:
            reason, on_stop = _interruption
            self.timeout = min(
                self.timeout, _SECONDS_AFTER_INTERRUPT
            )  # engines take a share of it to polish their witness
            on_stop()
            raise OutOfBudget(reason)
        now = time.monotonic()
        if now < self._next_check:
            return
        deadline = self._started + self.timeout
        if now >= deadline:
            raise OutOfBudget(f"the timeout of {self.timeout:g} s")
        self._next_check = min(now + _MEMORY_CHECK_SECONDS, deadline)
        if now - self._started >= _MEMORY_CHECK_SECONDS:
            self._check_memory()

    def spent(self) -> bool:
        try:
            self.tick()
        except OutOfBudget:
            return True
        return False

    def _check_memory(self) -> None:
        resident = psutil.Process().memory_info().rss
        self._first_resident = self._first_resident or resident
        if resident - self._first_resident > self.memory << 20:
            self._next_check = 0.0
            raise OutOfBudget(f"the memory budget of {self.memory:,} MB")


_shared = ContextVar[Budget | None]("shared", default=None)


def learners_budget() -> Budget:
    """For a learner that searches, to which no engine can hand a budget: the command's time, or else the default."""
    shared = _shared.get()
    if shared is None or shared.timeout == math.inf:
        return Budget()
    budget = shared.part()
    budget.max_states = math.inf
    return budget
