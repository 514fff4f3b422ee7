"""The adversary's best policy in a decision process, and its exact value: within a horizon, or at every length."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Protocol

lazy import networkx as nx

from lowerbounds.core.budget import Budget
from lowerbounds.search.decision_process import Action, DecisionProcess, Option

Value = Any
"""A Fraction, or `math.inf`."""
Move = tuple[Action, dict[tuple[Option, ...], Option]]
"""An action, and the adversary's choice among each set of options."""

_LONGEST_DENOMINATOR = 256
"""In bits. Chances that have no shorter one in common are kept as fractions."""


class Policy(Protocol):
    rounds: int | None
    """The horizon that it is best for."""

    def value(self, state: int, played: int) -> Value:
        """After so many rounds."""

    def move(self, state: int, played: int) -> Move:
        """For a state whose value is not 0."""


def _best_move(actions: Sequence[Action], worth: Any) -> tuple[Value, Move]:
    """`worth` gives the value of an option. Of equal actions, the one most likely to be a mistake now is taken."""

    def judged(action: Action) -> tuple[Value, Fraction, Move]:
        chosen = {options: max(options, key=lambda each: (worth(each), each[0])) for _, options in action.outcomes}
        value = sum(chance * worth(chosen[options]) for chance, options in action.outcomes)
        return value, sum((chance for chance, x in action.outcomes if chosen[x][0]), Fraction(0)), (action, chosen)

    value, _, move = max(map(judged, actions), key=lambda each: each[:2])
    return value, move


class WithinHorizon:
    """Backward induction. The values of t rounds are kept as integers, times the t-th power of a common denominator."""

    def __init__(self, process: DecisionProcess) -> None:
        self._process = process
        self._scale = 1
        for denominator in {c.denominator for actions in process.actions for x in actions for c, _ in x.outcomes}:
            if (scale := math.lcm(self._scale, denominator)).bit_length() > _LONGEST_DENOMINATOR:
                self._scale = 0
                break
            self._scale = scale
        self._values: list[Sequence[Any]] = [[0] * len(process)]
        """By the rounds that are left."""
        self.rounds: int | None = 0

    def _terms(self, action: Action) -> tuple[Any, list[tuple[Any, int]], list[tuple[Any, tuple[Option, ...]]]]:
        """The scaled chances of a sure mistake, of each sure next state, and of each choice."""
        mistake, sure, choices = 0, defaultdict[int, Any](int), []
        for chance, options in action.outcomes:
            weight: Any = int(chance * self._scale) if self._scale else chance
            if len(options) > 1:
                choices.append((weight, options))
            else:
                mistake += weight * options[0][0]
                sure[options[0][1]] += weight
        return mistake, [(weight, state) for state, weight in sure.items()], choices

    def extend(self, rounds: int, budget: Budget) -> None:
        """If the budget ends first, the policy is the best for fewer `rounds`."""
        process, unit = self._process, 1
        terms = [list(map(self._terms, actions)) for actions in process.actions]
        for left in range(1, rounds + 1):
            later, values = self._values[-1], []
            for actions in terms[: process.within[min(rounds - left, len(process.within) - 1)]]:
                budget.tick()
                best = 0
                for mistake, sure, choices in actions:
                    value = mistake * unit
                    for weight, state in sure:
                        value += weight * later[state]
                    for weight, options in choices:
                        value += weight * max([wrong * unit + later[state] for wrong, state in options])
                    if value > best:
                        best = value
                values.append(best)
            self._values.append(values)
            self.rounds, unit = left, unit * (self._scale or 1)

    def value(self, state: int, played: int) -> Value:
        left = len(self._values) - 1 - played
        return Fraction(self._values[left][state], (self._scale or 1) ** left)

    def move(self, state: int, played: int) -> Move:
        left = len(self._values) - 2 - played
        later, unit = self._values[left], (self._scale or 1) ** left
        return _best_move(self._process.actions[state], lambda option: option[0] * unit + later[option[1]])[1]


class AtEveryLength:
    """Policy iteration, from the policy that stops at once.

    A move is changed only for a better one, so no policy goes round for ever without mistakes. If one goes round with
    mistakes, the value is infinite. Otherwise the last values satisfy Bellman's equation, and so are the best.
    """

    rounds: int | None = None

    def __init__(self, process: DecisionProcess) -> None:
        self._process = process
        self._values: list[Value] = [Fraction(0)] * len(process)
        self._moves: dict[int, Move] = {}

    def improve(self, budget: Budget) -> None:
        """If the budget ends first, the policy and its values are still those of a real adversary."""
        while self._values[0] < math.inf:
            values, moves = self._values.copy(), self._moves.copy()
            for state in reversed(range(len(values))):
                budget.tick()
                value, move = _best_move(self._process.actions[state], lambda each, v=values: each[0] + v[each[1]])
                if value > values[state]:
                    values[state], moves[state] = value, move
            if values == self._values:
                return
            self._values, self._moves = _evaluated(moves, len(values), budget), moves

    def value(self, state: int, played: int) -> Value:
        return self._values[state]

    def move(self, state: int, played: int) -> Move:
        return self._moves[state]


def _evaluated(moves: dict[int, Move], states: int, budget: Budget) -> list[Value]:
    """The expected mistakes from each state, one strongly connected part at a time, the last first."""
    mistakes, onward = defaultdict[int, Value](Fraction), {state: defaultdict[int, Any](Fraction) for state in moves}
    for state, (action, chosen) in moves.items():
        for chance, options in action.outcomes:
            mistakes[state] += chance * chosen[options][0]
            onward[state][chosen[options][1]] += chance
    parts = nx.condensation(nx.DiGraph({state: list(following) for state, following in onward.items()}))
    values: list[Value] = [Fraction(0)] * states
    for number in reversed(list(nx.topological_sort(parts))):
        if part := sorted(moves.keys() & (members := parts.nodes[number]["members"])):
            for state in part:
                for other in onward[state].keys() - members:
                    mistakes[state] += onward[state].pop(other) * values[other]
            for state, value in _solved({state: onward[state] for state in part}, mistakes, budget).items():
                values[state] = value
    return values


def _solved(onward: dict[int, defaultdict[int, Any]], gains: dict[int, Value], budget: Budget) -> dict[int, Value]:
    """The values v = gains + onward·v of states that can all reach each other, by eliminating one at a time."""
    if any(gains[state] == math.inf for state in onward) or all(sum(row.values()) == 1 for row in onward.values()):
        return dict.fromkeys(onward, math.inf if any(gains[state] for state in onward) else Fraction(0))
    into: dict[int, set[int]] = {state: set() for state in onward}
    for state, row in onward.items():
        for other in row:
            into[other].add(state)
    order = sorted(onward, reverse=True)
    for state in order:
        budget.tick()
        row = onward[state]
        leaving = 1 - row.pop(state, 0)
        gains[state] /= leaving
        for other in row:
            row[other] /= leaving
        for earlier in (each for each in into[state] if each < state):
            share = onward[earlier].pop(state)
            gains[earlier] += share * gains[state]
            for other, chance in row.items():
                onward[earlier][other] += share * chance
                into[other].add(earlier)
    values: dict[int, Value] = {}
    for state in reversed(order):
        values[state] = gains[state] + sum(chance * values[other] for other, chance in onward[state].items())
    return values
