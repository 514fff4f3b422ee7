"""The proof against random agents: the fewest expected mistakes over all sequences of classifiers.

The adversary sees the classifiers but not the agents' draws, so no learner does better than the best fixed
sequence. A state is the adversary's phase and survivors, with the differences between the nodes' counts;
those form a grid, and each round of the backward induction is a few operations on arrays.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import total_ordering
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.game_view import GameView
from lowerbounds.adversaries.runner import NoCase, next_move
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import IllegalMove, InputError
from lowerbounds.game.agents import Agents
from lowerbounds.game.engines import Engine
from lowerbounds.game.rules import Rules
from lowerbounds.game.weights import Weights
from lowerbounds.proofs.position import NotInPosition, RefereeAt
from lowerbounds.proofs.report import STATELESS, Attempt, Failure, Script, judged
from lowerbounds.submissions.ownership import submitted

Array = NDArray[Any]
_MOST_CELLS = 2 * 10**8
_ROUNDING = 1e-9
"""Far above the relative error of the induction, all of whose terms are positive."""


class _Mode(NamedTuple):
    phase: Hashable
    alive: int


class _Sent(NamedTuple):
    agent: int
    label: int
    following: _Mode


_Decision = _Sent | IllegalMove | None
"""None once the adversary is finished."""


@total_ordering
class _Rank:
    """A weight that can only be compared with another, so that one answer of the table serves a whole order."""

    def __init__(self, rank: int) -> None:
        self._rank = rank

    def _other(self, other: object) -> int:
        if not isinstance(other, _Rank):
            raise NotInPosition
        return other._rank

    def __eq__(self, other: object) -> bool:
        return self._rank == self._other(other)

    def __lt__(self, other: object) -> bool:
        return self._rank < self._other(other)

    def _refuse(self, *_: object) -> Any:
        raise NotInPosition

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __neg__ = _refuse
    __bool__ = __int__ = __float__ = __hash__ = _refuse


class _Ranks(Weights):
    def weight(self, node: int) -> Any:
        return _Rank(self.numerator(node))


def _mult_weights(counts: Sequence[Array], rate: float) -> list[Array]:
    top = np.maximum.reduce(counts)
    odds = [np.exp(rate * (count - top)) for count in counts]
    return [each / sum(odds) for each in odds]


def _eps_greedy(counts: Sequence[Array], rate: float) -> list[Array]:
    top = np.maximum.reduce(counts)
    best = [count == top for count in counts]
    return [rate / len(counts) + (1 - rate) * each / np.sum(best, axis=0) for each in best]


CHANCES = {"mult-weights": _mult_weights, "eps-greedy": _eps_greedy}
"""`Agents.chances` for a whole grid at once: the probability of each neighbour, given their counts."""
DYNAMIC_PROGRAMME = Engine("The proof against random agents", CHANCES)


def by_dynamic_programme(
    construction: Construction, agents: Agents, count: Fraction, rounds: int, budget: Budget
) -> tuple[Attempt, Script | None]:
    """Prove `count` mistakes in expectation. The script is the learner's best reply to the adversary."""
    DYNAMIC_PROGRAMME.require(Rules(construction.one_copy, agents))
    if construction.d > 1:
        raise InputError("Against random agents, prove takes one copy only.")
    size = construction.one_copy.numbered.size
    if size > 8 or rounds * (2 * rounds) ** (size - 1) * 2**size > _MOST_CELLS * size:
        return Attempt(stopped=f"the size limit of the dynamic programme, for {size} nodes and {rounds:,} rounds"), None
    try:
        return _Programme(construction, agents, rounds, budget).run(count)
    except OutOfBudget as limit:
        return Attempt(stopped=str(limit)), None
    except NotInPosition:
        return Attempt(stopped="an adversary that does more with weights than compare them"), None


class _Programme:
    def __init__(self, construction: Construction, agents: Agents, rounds: int, budget: Budget) -> None:
        self._construction, self._agents, self._rounds, self._budget = construction, agents, rounds, budget
        self._instance = construction.one_copy
        self._rules, self._numbered = Rules(self._instance, agents), self._instance.numbered
        self._classifiers = range(self._numbered.all_nodes + 1)
        self._first = _Mode(construction.first_phase, self._numbered.all_hypotheses)
        self._orders = np.unique(self._order_codes(self._counts(min(rounds, self._numbered.size))))
        self._decisions: list[dict[_Mode, list[list[_Decision]]]] = []
        """By round, mode, classifier and order."""

    def _counts(self, played: int) -> list[Array]:
        """For each node, its count less node 0's, in every cell."""
        shape = (2 * played + 1,) * (self._numbered.size - 1)
        return [np.zeros(shape, int), *(np.indices(shape) - played)]

    def _order_codes(self, counts: list[Array]) -> Array:
        ranks = [np.sum([count > other for other in counts], axis=0) for count in counts]
        return np.asarray(sum(rank * len(counts) ** node for node, rank in enumerate(ranks)))

    def _decide(self, played: int, mode: _Mode, order: int) -> list[_Decision]:
        numbered, numbers = self._numbered, self._instance.numbers
        ranks = [(order // numbered.size**node % numbered.size, 1 << node) for node in range(numbered.size)]
        referee = RefereeAt(self._rules, mode.alive, _Ranks(numbered, (1, 1), ranks), played)
        view = GameView(referee, self._instance, 0, mode.phase, self._rounds)
        decisions: list[_Decision] = []
        with submitted(f"The adversary of {type(self._construction).__name__}"):
            if self._construction.finished(view):
                return [None] * len(self._classifiers)
            for view.classifier in self._classifiers:
                try:
                    move = next_move(self._construction, view)
                    if move.observed is not None:
                        raise IllegalMove("random agents draw their own destination")
                    alive = mode.alive & numbered.fitting([numbers[move.agent]], move.label)
                    if not alive:
                        raise IllegalMove(f"no surviving hypothesis gives the label {move.label} to {move.agent}")
                    phase = mode.phase if move.then is None else move.then
                    decisions.append(_Sent(numbers[move.agent], move.label, _Mode(phase, alive)))
                except IllegalMove as error:
                    decisions.append(error)
        return decisions

    def run(self, count: Fraction) -> tuple[Attempt, Script]:
        modes = [self._first]
        for played in range(self._rounds):
            self._budget.tick()
            table = {
                mode: list(map(list, zip(*(self._decide(played, mode, int(o)) for o in self._orders), strict=True)))
                for mode in modes
            }
            self._decisions.append(table)
            sent = (each for rows in table.values() for row in rows for each in row if isinstance(each, _Sent))
            modes = list(dict.fromkeys(each.following for each in sent))
        values = {mode: np.zeros(self._counts(self._rounds)[0].shape) for mode in modes}
        policies = []
        for played in reversed(range(self._rounds)):
            values, policy = self._back_up(played, values)
            policies.append(policy)
        return self._conclude(float(values[self._first].flat[0]), policies[::-1], count)

    def _back_up(self, played: int, later: dict[_Mode, Array]) -> tuple[dict[_Mode, Array], dict[_Mode, Array]]:
        numbered, counts = self._numbered, self._counts(played)
        orders = np.searchsorted(self._orders, self._order_codes(counts))
        rate = float(self._agents.rate_at(played + 1, self._rounds))
        chances = [CHANCES[self._agents.model]([counts[v] for v in nodes], rate) for nodes in numbered.successors]
        values, policy = {}, {}
        for mode, rows in self._decisions[played].items():
            self._budget.tick()
            costs = np.zeros((len(rows), *counts[0].shape))
            for classifier, row in enumerate(rows):
                window = tuple(slice(1 + step, 2 + step + 2 * played) for step in self._steps(classifier))
                for decision in dict.fromkeys(row):
                    cost: Any = 0.0 if decision is None else -np.inf  # an illegal move loses the proof outright
                    if isinstance(decision, _Sent):
                        draws = zip(numbered.successors[decision.agent], chances[decision.agent], strict=True)
                        wrong = [chance for node, chance in draws if classifier >> node & 1 != decision.label]
                        cost = sum(wrong, later[decision.following][window])
                    np.copyto(costs[classifier, ...], cost, where=np.array([each == decision for each in row])[orders])
            values[mode], policy[mode] = costs.min(axis=0), costs.argmin(axis=0).astype(np.uint8)
        return values, policy

    def _steps(self, classifier: int) -> list[int]:
        return [(classifier >> node & 1) - (classifier & 1) for node in range(1, self._numbered.size)]

    def _conclude(self, value: float, policies: list[dict[_Mode, Array]], count: Fraction) -> tuple[Attempt, Script]:
        """Follow the best sequence from the start, to its end or to the move that breaks the rules."""
        mode, weights, classifiers = self._first, Weights(self._numbered, (1, 1)), []
        decision: _Decision = None
        for played, policy in enumerate(policies):
            counts = [np.array(weights.numerator(node)) for node in range(self._numbered.size)]
            classifier = int(policy[mode][tuple(int(each - counts[0]) + played for each in counts[1:])])
            classifiers.append(tuple(self._instance.named(classifier)))
            order = int(np.searchsorted(self._orders, self._order_codes(counts)))
            decision = self._decisions[played][mode][classifier][order]
            if not isinstance(decision, _Sent):
                break
            mode, weights = decision.following, weights.after(classifier)
        script = Script(tuple(classifiers), len(classifiers) - 1)
        referee = RefereeAt(self._rules, mode.alive, weights, None)
        attempt = Attempt(trusted=[STATELESS, "Sums are in floating point, with a margin far above their error."])
        failure: Failure | None = None
        if isinstance(decision, IllegalMove):
            name = "cover" if isinstance(decision, NoCase) else "legal"
            failure = referee.failure(name, f"in round {len(classifiers)}, {decision}", mode.phase, classifier, script)
        else:
            attempt.value = value
            if value * (1 + _ROUNDING) + 1e-300 < count:
                reason = f"one sequence of classifiers makes only {value:.4g} mistakes in expectation"
                failure = referee.failure("count", reason, mode.phase, None, script)
            elif value * (1 - _ROUNDING) < count:
                attempt.stopped = "a value too close to the count to tell them apart"
        attempt.failure = failure
        statements = {
            "cover": "Some case applies to every classifier in every state that is reached.",
            "legal": "Every move names an agent whose label a surviving hypothesis allows.",
            "count": f"Every sequence of classifiers makes at least {float(count):.4g} mistakes in expectation.",
        }
        attempt.obligations = judged(statements, f"dynamic programme, {self._rounds:,} rounds", attempt)
        return attempt, script
