"""The value of the game against weighted agents, squeezed between the best strategies that several methods find.

No one method is best everywhere, and none can tell beforehand how large its diagrams will grow. So all get a small
space, then one four times as large, and so on until the two ends meet.

| Method | Gives | Good at |
|---|---|---|
| The endless game on an exact encoding, for γ ≤ 1/2 | Both ends | Many nodes in small neighbourhoods |
| The endless game on a coarser encoding | The upper end | Large neighbourhoods, and γ > 1/2 |
| A game of a few rounds | The lower end | The same |

The value does not add over copies: rounds in one copy give the learner time in the others.
"""

import copy
import math
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.game.littlestone import Littlestone
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import Reply, Solver, deep_recursion
from lowerbounds.solver.symbolic.diagrams import MOST_VARIABLES, NODES_OF_A_STATE, OUT_OF_SPACE
from lowerbounds.solver.symbolic.encodings import Differences, Encoding, History, LastClassifier
from lowerbounds.solver.symbolic.games import EndlessGame, FiniteGame, Start, SymbolicGame
from lowerbounds.solver.symbolic.layout import Layout, distinct

_LADDER = ((LastClassifier, False), (LastClassifier, True), (Differences, 0))
"""The encodings for γ ≤ 1/2, coarsest first. At γ = 0 the first is exact."""
_BY_DROPS = "counting the hypotheses that one mistake can drop"
_FIRST_SPACE = 1 << 19
_BYTES_OF_A_NODE = 128
"""With its share of the caches, and of the spaces that the two best strategies hold."""
_NODES_A_SECOND = 400_000
"""One operation cannot be interrupted, so a space may have only so many nodes for each second that is left."""


class _End(NamedTuple):
    mistakes: int
    player: SymbolicGame | None
    """The game whose strategy shows it, or None."""
    source: str


class WeightedSolver(Solver):
    def __init__(self, rules: Rules, targets: Sequence[int], rounds: int | None, budget: Budget) -> None:
        super().__init__(budget)
        self._rules, self._rounds = rules, rounds
        self.shown_elsewhere: tuple[int, float] = 0, math.inf
        """The search also ends when it meets one of these bounds, though it then has only one strategy."""
        dimension, drops = zip(*map(cache(self._without_search), targets), strict=True)
        self._least = sum(map(max, dimension, drops))
        self._least_source = "the Littlestone dimension" if self._least == sum(dimension) else _BY_DROPS
        # Algorithm 2, from blank weights. Each false positive costs a hypothesis an error, and each false negative
        # is in round 1, follows a false positive, or has a wrong label.
        lives = rules.errors.at_start(targets)
        self._begin(Start(lives), 2 * sum(bits.bit_count() - 1 for bits in lives) + 1 + rules.variant.errors)

    def _begin(self, start: Start, most: int) -> None:
        self._start, self._most, self._enlargements = start, most, 0
        self._low = _End(0, None, "no search")
        self._high = _End(min(most + 1, self._rounds or most + 1), None, "the number of rounds")
        """It starts above Algorithm 2's bound, so that the search also finds the learner a strategy."""
        self._refinements = self._length = 0
        """The encodings that have been solved, and the length of the next finite game."""

    def resume(self, referee: Referee) -> None:
        self._least = 0
        self._begin(
            Start(tuple(referee.lives), [each.classifier for each in referee.rounds]), self._most + len(referee.rounds)
        )

    def _without_search(self, alive: int) -> tuple[int, int]:
        """Two counts that can be forced in one copy, in as many rounds, whatever the weights.

        The adversary can choose each agent's label after seeing its prediction. And with arbitrary ties every
        in-neighbour may move to a heaviest node, where it shows the label that the classifier gets wrong.
        """
        numbered, size = self._rules.instance.numbered, alive.bit_count()
        forced = Littlestone(numbered.qualifying).dimension(distinct(numbered, alive))
        if self._rules.agents.takes_any_best_response and not self._rules.tells_origin:
            drop = max(
                (alive & ~numbered.fitting(xs, label)).bit_count() for xs in numbered.predecessors for label in (0, 1)
            )
            return forced, (size - 1) // max(drop, 1)
        return forced, 0

    @property
    def bounds(self) -> tuple[int, int]:
        return self._low.mistakes, self._high.mistakes

    @property
    def bracket(self) -> tuple[int, int]:
        low, high = self.bounds
        return max(low, min(self._least, high)), min(high, self._most)

    @property
    def sources(self) -> tuple[str, str]:
        (low, high), (least, most) = self.bounds, self.bracket
        lenient = ", changed to drop a hypothesis only once it has erred too often" * bool(self._rules.variant.errors)
        return (
            self._low.source if low == least else self._least_source,
            self._high.source if high == most else f"the bound of Algorithm 2{lenient}",
        )

    @property
    def _is_open(self) -> bool:
        low, high = self.shown_elsewhere
        return max(self._low.mistakes, low) < min(self._high.mistakes, high)

    def narrow(self, enough: int | None = None, pause_after: float = math.inf) -> None:
        """It begins no new space after `pause_after` seconds, and may then be called again with a new `budget`."""
        self.stopped, grace = None, 2
        try:
            with deep_recursion():
                while self._is_open and self.budget.elapsed < pause_after:
                    if len(self._rules.instance.nodes) * 2 > MOST_VARIABLES:
                        raise OutOfBudget(f"the limit of {MOST_VARIABLES // 2:,} nodes for weighted agents")
                    self._refining()
                    grace -= enough is not None and not self.bracket[0] < enough <= self.bracket[1]
                    if self._is_open:
                        self._enlarge(grace)
        except OutOfBudget as limit:
            self.stopped = str(limit)

    @property
    def solved(self) -> bool:
        return self._low.mistakes == self._high.mistakes and self.has_learner

    @property
    def has_learner(self) -> bool:
        return self._high.player is not None or self._high.mistakes == self._rounds

    def _enlarge(self, grace: int) -> None:
        if not grace:
            raise OutOfBudget("the answer to --at-least")
        if self._space >= self._largest_space:
            raise OutOfBudget("the largest diagrams that --timeout and --memory allow")
        self._enlargements += 1

    @property
    def _space(self) -> int:
        return _FIRST_SPACE << 2 * self._enlargements

    @property
    def _largest_space(self) -> int:
        budget = self.budget
        most = min(
            (budget.memory << 20) // _BYTES_OF_A_NODE,
            budget.left * _NODES_A_SECOND,
            4 * NODES_OF_A_STATE * budget.max_states,
        )
        return max(_FIRST_SPACE, int(most))

    @cached_property
    def _layout(self) -> Layout:
        """`resume` comes before any search, so the hypotheses are settled by now."""
        return Layout(self._rules, self._rules.errors.alive(self._start.lives), self.budget)

    def _encoded[E: Encoding](self, kind: Callable[..., E], *more: object) -> E:
        return kind(self._layout, min(self._space, self._largest_space), self.budget, *more)

    def _endless(self, kind: Callable[..., Encoding], *more: object) -> None:
        game = EndlessGame(self._encoded(kind, *more), self._start)
        source = "the search" if game.encoding.is_exact else "a strategy that reads only part of the weights"
        while self._is_open and game.next_count < min(self._high.mistakes, self.shown_elsewhere[1]):
            game.try_next_count()
            if game.kept_to is not None:
                self._high = _End(game.kept_to, game, source)
            elif game.forced > self._low.mistakes and game.length <= (self._rounds or game.length):
                self._low = _End(game.forced, copy.copy(game), source)

    def _refining(self) -> None:
        """Finer encodings and longer games take turns, until each has outgrown the space or had its share."""
        steps = deque(
            [self._finer_encoding, self._longer_game][: 2 if self._rules.agents.discount or self._rounds else 1]
        )
        while steps and self._is_open:
            with suppress(*OUT_OF_SPACE):
                step, forced = steps.popleft(), self._low.mistakes
                if step():  # one that has raised the lower end keeps its turn
                    steps.insert(0 if self._low.mistakes > forced else 1, step)

    def _finer_encoding(self) -> bool:
        """True if another should follow in this space."""
        agents = self._rules.agents
        if not agents.finite_state:
            self._endless(Differences, self._refinements)
        elif self._refinements < len(ladder := _LADDER if agents.discount else _LADDER[:1]):
            self._endless(*ladder[self._refinements])
        self._refinements += 1
        return self._refinements < len(_LADDER) + self._enlargements

    def _longer_game(self) -> bool:
        """True if another should follow in this space."""
        length = min(max(self._length, self._low.mistakes + 1), self._rounds or MOST_VARIABLES)
        game = FiniteGame(self._encoded(History, length, self._start.played), self._start, length)
        while self._is_open and game.kept_to is None:
            game.try_count(self._low.mistakes)
            if game.kept_to is None:
                self._low = _End(game.forced, game, f"the game of {length} rounds")
            elif length == self._rounds:
                self._high = _End(game.kept_to, game, "the search")
        self._length = length + 1
        return length <= self._low.mistakes + (1 << self._enlargements)

    def opening(self) -> Hashable:
        return None if self._high.player is None else self._high.player.opening()

    def classifier(self, state: Any, origin: int | None = None) -> int:
        """Without a player, the rounds cannot exceed the count, so any classifier will do."""
        return 0 if self._high.player is None else self._high.player.classifier(state, origin)

    def after(self, state: Any, node: int, label: int, origin: int | None = None) -> Hashable:
        return None if self._high.player is None else self._high.player.after(state, node, label, origin)

    def first_plan(self) -> Hashable:
        return None if self._low.player is None else self._low.player.first_plan()

    def owed(self, plan: Any) -> int:
        return 0 if self._low.player is None else self._low.player.owed(plan)

    def origin(self, plan: Any) -> int:
        assert self._low.player is not None
        return self._low.player.origin(plan)

    def reply(self, plan: Any, classifier: int) -> Reply:
        assert self._low.player is not None
        return self._low.player.reply(plan, classifier)
