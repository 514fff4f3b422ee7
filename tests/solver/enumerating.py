"""A reference for the symbolic solver: the game against weighted agents, one position at a time.

A classifier also shapes the agents' later moves, so all 2^n of them are weighed, as one array. The
search asks whether the learner can keep to m mistakes from a position. It tries only classifiers that the
lower bounds proved so far do not refute. Coming back to a position without a mistake is a success, since
the learner can then go round for ever.
"""

from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from transitions import Transitions

from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import deep_recursion


class _Position(NamedTuple):
    alive: tuple[int, ...]
    rounds: int | None
    """The rounds that are left."""
    memory: int


class Enumerating:
    def __init__(self, rules: Rules, rounds: int | None = None, after: Referee | None = None) -> None:
        """From the start, or `after` a game."""
        self._instance, self._errors, self._transitions = rules.instance, rules.errors, Transitions(rules)
        after, memory = after or Referee(rules), 0
        for played in after.rounds:
            memory = int(self._transitions.row(memory)[played.classifier])
        self._root = _Position(tuple(after.lives), rounds, memory)
        self._floors: dict[tuple[tuple[int, ...], int | None], NDArray[np.int16]] = {}
        """Proved lower bounds, for each memory."""
        self._wins: dict[_Position, tuple[int, int]] = {}
        """A count that the learner can keep to, and its classifier."""
        self._open: set[tuple[_Position, int]] = set()

    def value(self) -> int:
        with deep_recursion():
            return next(mistakes for mistakes in count() if self._within(self._root, mistakes))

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
        self._open.add((position, mistakes))
        table, moves = self._transitions, self._moves(position)
        row, rounds = table.row(position.memory), position.rounds and position.rounds - 1
        wrong: dict[tuple[int, ...], NDArray[np.int8]] = {}
        for step, alive in moves:
            wrong[alive] = wrong.get(alive, 0) | table.labels[step.node] ^ step.label
        hardest = sorted(wrong, key=lambda alive: -sum(map(int.bit_count, alive)))
        natural = self._natural(position)
        while True:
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
