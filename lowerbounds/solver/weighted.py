"""The value of the game against weighted agents.

A classifier now also shapes the agents' later moves, so all 2^n of them are weighed, as one array. The
search asks whether the learner can keep to m mistakes from a position. It tries only classifiers that the
lower bounds proved so far do not refute. Coming back to a position without a mistake is a success, since
the learner can then go round for ever.

The value does not add over copies: rounds in one copy give the learner time in the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowerbounds.core.bits import members
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.game.littlestone import Littlestone
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import Reply, Solver, between
from lowerbounds.solver.transitions import Transitions

MOST_NODES = 18


class _Position(NamedTuple):
    alive: tuple[int, ...]
    rounds: int | None
    """The rounds that are left."""
    memory: int


class WeightedSolver(Solver):
    def __init__(self, rules: Rules, targets: Sequence[int], rounds: int | None, budget: Budget) -> None:
        super().__init__(budget)
        instance, agents = rules.instance, rules.agents
        self._instance, self._agents = instance, agents
        self._errors, self._tells_origin = rules.errors, rules.tells_origin
        self._root = _Position(rules.errors.at_start(targets), rounds, 0)
        self._table = Transitions(rules, budget) if len(instance.nodes) <= MOST_NODES else None
        self._floors: dict[tuple[tuple[int, ...], int | None], NDArray[np.int16]] = {}
        """Proved lower bounds, for each memory."""
        self._wins: dict[_Position, tuple[int, int]] = {}
        """A count that the learner can keep to, and its classifier."""
        self._open: set[tuple[_Position, int]] = set()
        self._least = sum(map(self._without_search, targets))
        # Algorithm 2, from blank weights. Each false positive costs a hypothesis an error, and each false negative
        # is in round 1, follows a false positive, or has a wrong label.
        self._most = 2 * sum(bits.bit_count() - 1 for bits in self._root.alive) + 1 + rules.variant.errors

    def resume(self, referee: Referee) -> None:
        memory = 0
        for played in referee.rounds:
            memory = int(self._transitions.row(memory)[played.classifier])
        self._root = _Position(tuple(referee.lives), self._root.rounds, memory)
        self._least, self._most = 0, self._most + (self._root.rounds or len(referee.rounds))

    @property
    def _transitions(self) -> Transitions:
        if self._table is None:
            raise OutOfBudget(f"the limit of {MOST_NODES} nodes for weighted agents")
        return self._table

    def _without_search(self, alive: int) -> int:
        """Mistakes forced in one copy, in as many rounds, whatever the weights.

        The adversary can choose each agent's label after seeing its prediction. And with arbitrary ties every
        in-neighbour may move to a heaviest node, where it shows the label that the classifier gets wrong.
        """
        numbered, size = self._instance.numbered, alive.bit_count()
        by_agents = {tuple(q >> number & 1 for q in numbered.qualifying): number for number in members(alive)}
        forced = Littlestone(numbered.qualifying).dimension(sum(1 << number for number in by_agents.values()))
        if self._agents.takes_any_best_response and not self._tells_origin:
            drop = max(
                (alive & ~numbered.fitting(xs, label)).bit_count() for xs in numbered.predecessors for label in (0, 1)
            )
            forced = max(forced, (size - 1) // max(drop, 1))
        return forced

    def _floor(self, alive: tuple[int, ...], rounds: int | None) -> NDArray[np.int16]:
        floor, needed = self._floors.get((alive, rounds)), len(self._transitions)
        if floor is None or len(floor) < needed:
            grown = self._floors[alive, rounds] = np.zeros(needed + needed // 2, np.int16)
            if floor is not None:
                grown[: len(floor)] = floor
            return grown
        return floor

    def owed(self, plan: _Position) -> int:
        floor = self._floors.get(plan[:2])
        return int(floor[plan.memory]) if floor is not None and plan.memory < len(floor) else 0

    @property
    def bounds(self) -> tuple[int, int]:
        """The upper one starts above Algorithm 2's, so that the search also finds the learner a strategy."""
        most = self._wins.get(self._root, (self._most + 1,))[0]
        return self.owed(self._root), min(most, self._root.rounds or most)

    @property
    def bracket(self) -> tuple[int, int]:
        low, high = self.bounds
        return max(low, min(self._least, high)), min(high, self._most)

    def _test(self, share: float) -> None:
        self._open.clear()
        self._within(self._root, between(*self.bounds, share))

    def _moves(self, position: _Position) -> list[tuple[Step, tuple[int, ...]]]:
        """Each step that the adversary can take, with the survivors."""
        alive, after = position.alive, self._errors.after
        observations = self._transitions.observations(position.memory)
        return [(step, left) for step, copy, fitting in observations if (left := after(alive, copy, fitting))]

    def _within(self, position: _Position, mistakes: int) -> bool:
        if self.owed(position) > mistakes:
            return False
        if position.rounds is not None and position.rounds <= mistakes:
            return True
        if self._wins.get(position, (mistakes + 1,))[0] <= mistakes or (position, mistakes) in self._open:
            return True
        self._spend()
        self._open.add((position, mistakes))
        table, moves = self._transitions, self._moves(position)
        row, rounds = table.row(position.memory), position.rounds and position.rounds - 1
        wrong: dict[tuple[int, ...], NDArray[np.int8]] = {}
        for step, alive in moves:
            wrong[alive] = wrong.get(alive, 0) | table.labels[step.node] ^ step.label
        hardest = sorted(wrong, key=lambda alive: -sum(map(int.bit_count, alive)))
        natural = self._natural(position)
        while True:
            self.budget.tick()
            costs = np.maximum.reduce([self._floor(alive, rounds)[row] + wrong[alive] for alive in hardest])
            classifier = natural if costs[natural] <= mistakes else int(costs.argmin())
            if costs[classifier] > mistakes:
                self._floor(*position[:2])[position.memory] = costs[classifier]
                self._open.remove((position, mistakes))
                return False
            # The one reply that can lead back here comes last, so no success rests on a guess that later fails.
            for alive in sorted(hardest, key=lambda each: (not wrong[each][classifier], each == position.alive)):
                left = mistakes - int(wrong[alive][classifier])
                if not self._within(_Position(alive, rounds, int(row[classifier])), left):
                    break
            else:
                if self._wins.get(position, (mistakes + 1,))[0] > mistakes:
                    self._wins[position] = mistakes, classifier
                self._open.remove((position, mistakes))
                return True

    def _natural(self, position: _Position) -> int:
        """Algorithm 2's classifier, which is tried first because it often does."""
        return self._instance.joined(map(self._instance.numbered.union, self._errors.alive(position.alive)))

    def opening(self) -> _Position:
        return self._root

    first_plan = opening

    def classifier(self, state: _Position, origin: int | None = None) -> int:
        """Once the rounds that are left cannot exceed the count, any classifier will do."""
        win = self._wins.get(state)
        return self._natural(state) if win is None else win[1]

    def after(self, state: _Position, node: int, label: int, origin: int | None = None) -> _Position:
        alive = next((left for step, left in self._moves(state) if step == Step(node, label, origin)), None)
        if alive is None or state not in self._wins:
            return state
        memory = int(self._transitions.row(state.memory)[self.classifier(state)])
        return _Position(alive, state.rounds and state.rounds - 1, memory)

    def reply(self, plan: _Position, classifier: int) -> Reply:
        """Waiting comes last. The position that it leads to was then proved before this one, so it must end."""
        memory, rounds = int(self._transitions.row(plan.memory)[classifier]), plan.rounds and plan.rounds - 1
        replies = [(step, _Position(alive, rounds, memory)) for step, alive in self._moves(plan)]

        def merit(reply: tuple[Step, _Position]) -> tuple[bool, bool, bool, int]:
            step, position = reply
            mistake = classifier >> step.node & 1 != step.label
            total = mistake + self.owed(position)
            return total >= self.owed(plan), mistake, not mistake and position.alive != plan.alive, total

        return max(replies, key=merit)
