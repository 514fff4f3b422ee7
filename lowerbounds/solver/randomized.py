"""The best randomized learner against agents that see the classifier.

If the learner is told each agent's origin, both sides know the position. Its value is then that of one matrix game: the
learner mixes classifiers, and the adversary names an agent and a label, which costs the chance of a mistake plus the
value of the next position. A move that changes nothing can be repeated, so it must never be a mistake.

If origins are hidden, that value is only a lower bound. The same recursion on what the learner can know, with the next
position depending on the draw, gives a strategy and an upper bound.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from lowerbounds.core.bits import mask_of, members
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.game.distributions import Distribution, coupled
from lowerbounds.game.engines import EVERY_VARIANT, Engine
from lowerbounds.game.lives import Lives
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import Variant
from lowerbounds.solver.base import deep_recursion
from lowerbounds.solver.matrix_game import least_worst_cost

RANDOMIZED_SOLVER = Engine("The solver for randomized learners", ("revealed-std", "revealed-arb"), EVERY_VARIANT)

MOST_CLASSIFIERS = 4096
_GRID = 60
"""With hidden origins, a position's upper bound is a multiple of 1 over this, unless it meets the lower one."""


class Stage(NamedTuple):
    lives: Lives
    rounds: int | None
    """The rounds that are left."""


class _Cost(NamedTuple):
    """What one classifier costs against one agent and label, before the value of the position itself is known."""

    wrong: int
    onward: Fraction | None
    """The greatest value of a new position that may follow."""
    may_stay: bool

    def given(self, value: Fraction) -> Fraction:
        return self.wrong + max(self.onward or Fraction(0), value if self.may_stay else Fraction(0))


class RandomizedSolver:
    def __init__(self, rules: Rules, budget: Budget) -> None:
        RANDOMIZED_SOLVER.require(rules)
        self._rules, self._numbered, self.budget = rules, rules.instance.numbered, budget
        self._known: dict[Stage, tuple[Fraction, list[list[Distribution]]]] = {}
        """The value, and for each copy a distribution, or one for each agent if that is told first."""
        self.with_origins = self
        """The solver whose values are lower bounds."""
        if not rules.tells_origin:
            told = Rules(rules.instance, rules.agents, Variant(rules.variant.errors, "origin"))
            self.with_origins = RandomizedSolver(told, budget)

    @cached_property
    def _classifiers(self) -> Sequence[int]:
        """With origins told, classifiers that accept the same agents are alike."""
        numbered, by_accepted = self._numbered, {0: 0}
        for node, agents in enumerate(numbered.predecessors):
            accepted = mask_of(agents) if self._rules.tells_origin else 1 << node
            by_accepted = {others | accepted: each | 1 << node for others, each in by_accepted.items()} | by_accepted
            if len(by_accepted) > MOST_CLASSIFIERS:
                raise InputError(
                    f"{RANDOMIZED_SOLVER.name} weighs every classifier of one copy, and takes at most "
                    f"{MOST_CLASSIFIERS:,} that differ. This graph has more."
                )
        return sorted(by_accepted.values(), key=int.bit_count)

    def _parts(self, stage: Stage) -> list[Stage]:
        """Without errors or a last round to share, the values of the copies add."""
        if self._rules.variant.errors or stage.rounds is not None:
            return [stage]
        return [Stage((bits,), None) for bits in stage.lives]

    def value(self, stage: Stage) -> Fraction:
        with deep_recursion():
            return sum((self._solved(part)[0] for part in self._parts(stage)), Fraction(0))

    def lift_limits(self) -> None:
        """Once the game is solved. A learner that is taken past its last round may still meet a new position."""
        self.budget = self.with_origins.budget = Budget(math.inf)

    def distribution(self, stage: Stage, origin: int | None) -> Distribution:
        """After the last round, any will do."""
        stage = stage._replace(rounds=1) if stage.rounds == 0 else stage
        self.value(stage)
        copies = [each for part in self._parts(stage) for each in self._known[part][1]]
        if origin is None:
            return coupled(self._rules.instance, [each[0] for each in copies])
        copy, agent = divmod(origin, self._numbered.size)
        return tuple((chance, each << origin - agent) for chance, each in copies[copy][agent])

    def after(self, stage: Stage, drawn: int, node: int, label: int, origin: int | None) -> Stage:
        rules = self._rules
        copy, place = divmod(node, self._numbered.size)
        agents = rules.movers(rules.blank_memory, rules.instance.part(drawn, copy), place)
        fitting = self._numbered.fitting(agents if origin is None else [origin - node + place], label)
        return Stage(rules.errors.after(stage.lives, copy, fitting) or stage.lives, stage.rounds and stage.rounds - 1)

    def _solved(self, stage: Stage) -> tuple[Fraction, list[list[Distribution]]]:
        if stage.rounds == 0:
            return Fraction(0), []
        if stage not in self._known:
            self.budget.add_state()
            everyone = range(self._numbered.size)
            games: list[tuple[Iterable[int], Sequence[int]]] = [([agent], [0, 1 << agent]) for agent in everyone]
            games = games if self._rules.variant.origin_first else [(everyone, self._classifiers)]
            found = [[self._mixture(stage, copy, *game) for game in games] for copy in range(len(stage.lives))]
            value = max(value for copy in found for value, _ in copy)
            self._known[stage] = value, [[mixture for _, mixture in copy] for copy in found]
        return self._known[stage]

    def _mixture(
        self, stage: Stage, copy: int, agents: Iterable[int], classifiers: Sequence[int]
    ) -> tuple[Fraction, Distribution]:
        """The least value that the learner can keep to against these agents of one copy, and how."""
        errors, fitting = self._rules.errors, self._numbered.fitting
        moves = [(x, y) for x in agents for y in (0, 1) if errors.charged(stage.lives[copy], fitting([x], y))]
        costs = {each: [self._cost(stage, copy, each, *move) for move in moves] for each in classifiers}
        repeatable = [i for i in range(len(moves)) if all(column[i].onward is None for column in costs.values())]
        costs = {
            each: [cost for i, cost in enumerate(column) if i not in repeatable]
            for each, column in costs.items()
            if not any(column[i].wrong for i in repeatable)
        }

        def best_reply(value: Fraction) -> tuple[Fraction, Distribution]:
            table = {each: [cost.given(value) for cost in column] for each, column in costs.items()}
            worst, chances = least_worst_cost(table, self.budget)
            return worst, tuple((chance, each) for each, chance in sorted(chances.items()))

        if not any(cost.may_stay for column in costs.values() for cost in column):
            return best_reply(Fraction(0))
        least, most = self.with_origins.value(stage), sum(bits.bit_count() - 1 for bits in stage.lives)
        values = [least, *(Fraction(i, _GRID) for i in range(math.floor(least * _GRID) + 1, most * _GRID + 1))]
        value = values[bisect_left(values, True, key=lambda each: best_reply(each)[0] <= each)]
        return value, best_reply(value)[1]

    def _cost(self, stage: Stage, copy: int, classifier: int, agent: int, label: int) -> _Cost:
        self.budget.tick()
        rules, memory = self._rules, self._rules.blank_memory
        groups = [[agent]]
        if not rules.tells_origin:
            groups = [
                rules.movers(memory, classifier, node) for node in members(memory.destinations(agent, classifier))
            ]
        rounds = stage.rounds and stage.rounds - 1
        following = {
            Stage(rules.errors.after(stage.lives, copy, self._numbered.fitting(agents, label)) or (), rounds)
            for agents in groups
        }
        onward = max((self._solved(each)[0] for each in following if each != stage), default=None)
        return _Cost(bool(self._numbered.reach[agent] & classifier) != label, onward, stage in following)
