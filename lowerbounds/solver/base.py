"""What the solvers for deterministic learners share: the bracket on the value, and how it is narrowed."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.collector import rare_collections
from lowerbounds.game.referee import Referee, Step

Reply = tuple[Step, Hashable]
"""The adversary's step, and its next plan."""

_FIRST_EFFORT = 4_000


@dataclass(frozen=True)
class Reductions:
    """Shortcuts that never change a value. Tests switch each off."""

    equal_hypotheses: bool = True
    """Hypotheses that give every agent the same label count as one."""
    size_bound: bool = True
    """n hypotheses cost at most n - 1 mistakes against revealed agents."""
    drop_bound: bool = True
    """If every classifier allows a mistake that drops at most k of n hypotheses, they cost at least n/k - 1."""
    single_drops: bool = True
    """A mistake that drops only one hypothesis never helps the learner, so what follows it needs no search."""
    packing: bool = True
    """Hypotheses that can only be ruled out one at a time cost one mistake each: see `packing`."""
    inclusion: bool = True
    """What holds for a version space carries over to its subsets or supersets."""
    covered_nodes: bool = True
    """A false negative that only some of another node's agents can cause needs no look of its own."""


class _Paused(Exception):
    pass


class Solver(ABC):
    """Proves bounds on the most mistakes of the best deterministic learner, and keeps a strategy for each.

    Once `narrow` has returned, both strategies are fixed: playing them searches nothing.
    """

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.stopped: str | None = None
        """The limit that ended the search, if it did not finish."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[int, int]:
        """What the adversary's strategy forces, and a count that the value cannot exceed."""

    @property
    def bracket(self) -> tuple[int, int]:
        """`bounds`, tightened by any argument that needs no search."""
        return self.bounds

    @property
    def solved(self) -> bool:
        """True if the search finished, so that both strategies are optimal."""
        return self.stopped is None

    @property
    def has_learner(self) -> bool:
        """True if the learner's strategy keeps to the upper end of the bracket."""
        return self.solved

    @property
    def sources(self) -> tuple[str, str]:
        """What shows each end of the bracket."""
        return "the search", "the search"

    @abstractmethod
    def narrow(self, enough: int | None = None) -> None:
        """Search until the bounds meet or the budget ends, or for a little longer once `enough` is decided."""

    @abstractmethod
    def opening(self) -> Hashable:
        """The learner's first state."""

    @abstractmethod
    def classifier(self, state: Any, origin: int | None = None) -> int:
        """`origin` is the next agent, in a game where the learner is told that first."""

    @abstractmethod
    def after(self, state: Any, node: int, label: int, origin: int | None = None) -> Hashable:
        """The learner's state once it has played `classifier(state)` and seen this."""

    @abstractmethod
    def first_plan(self) -> Hashable:
        """The adversary's first state."""

    @abstractmethod
    def owed(self, plan: Any) -> int:
        """The mistakes that the adversary can still force."""

    def origin(self, plan: Any) -> int:
        """The agent that the adversary sends next, in a game where it must say so first."""
        raise NotImplementedError

    @abstractmethod
    def reply(self, plan: Any, classifier: int) -> Reply:
        """The adversary's answer, while something is owed."""

    @abstractmethod
    def resume(self, referee: Referee) -> None:
        """Make the position after this game the one that is solved."""


class CountByCountSolver(Solver):
    """Tests single counts, each with a limited effort, and remembers what a test that was paused has proved."""

    _effort = 0

    @abstractmethod
    def _test(self, share: float) -> None:
        """Decide whether the learner can keep to a count this share of the way up the bracket."""

    def narrow(self, enough: int | None = None) -> None:
        """Attempts at the low end alternate with attempts further up, so that both bounds move."""
        effort, grace = _FIRST_EFFORT, 3
        try:
            with deep_recursion(), rare_collections():
                while self.bounds[0] < self.bounds[1]:
                    if not self._attempt(0, effort) and not self._attempt(0.5, effort // 4):
                        self._attempt(0.9, effort // 8)
                        effort *= 2
                        grace -= enough is not None and not self.bracket[0] < enough <= self.bracket[1]
                        if not grace:
                            raise OutOfBudget("the answer to --at-least")
        except OutOfBudget as limit:
            self.stopped = str(limit)

    def _attempt(self, share: float, effort: int) -> bool:
        self._effort = effort
        try:
            if self.bounds[0] < self.bounds[1]:
                self._test(share)
        except _Paused:
            return False
        return True

    def _spend(self) -> None:
        self._effort -= 1
        if self._effort < 0:
            raise _Paused
        self.budget.add_state()
        self.budget.tick()


def between(low: int, high: int, share: float) -> int:
    """A count from `low` to `high` - 1."""
    return low + int((high - low) * share)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The solvers recurse once for each round of a game, through Python frames alone."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 1_000_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
