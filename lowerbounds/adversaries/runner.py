"""Playing a construction's table of cases in a real game, on each of its d copies in turn."""

import math
from collections.abc import Callable, Hashable, Sequence
from numbers import Real
from random import Random
from typing import Any, Protocol

from lowerbounds.adversaries.construction import Construction, Move
from lowerbounds.adversaries.game_view import GameView
from lowerbounds.adversaries.view import View
from lowerbounds.core.bits import lowest
from lowerbounds.core.errors import IllegalMove, InputError, LowerboundsError, SubmissionError
from lowerbounds.game.agents import Agents
from lowerbounds.game.distributions import Distribution, certain
from lowerbounds.game.engines import Engine
from lowerbounds.game.referee import Referee, Step
from lowerbounds.submissions import calls
from lowerbounds.submissions.ownership import failure, submitted

CONSTRUCTIONS = Engine(
    "A construction's adversary",
    ("revealed-std", "revealed-arb", "weighted", "mult-weights", "eps-greedy"),
    ("errors", "origin"),
)
"""A view speaks of weights and of heaviest nodes, which have a meaning for these."""


class Adversary(Protocol):
    """Chooses the rounds of one game, whose referee it was given."""

    def finished(self) -> bool:
        """Asked before each round."""

    def step(self, classifier: int) -> Step | None:
        """The round to play, or None to stop. It may raise `IllegalMove`."""


class NoCase(IllegalMove):
    """The table does not cover the state."""


def guarantee_of(construction: Construction, agents: Agents, rounds: int | None) -> int | float | None:
    """The guarantee for all copies together."""
    with submitted(f"{type(construction).__name__}.guarantee()"):
        each = construction.guarantee(agents, rounds)
    if each is None:
        return None
    if not isinstance(each, Real) or not abs(each) < 10**15:
        raise SubmissionError(f"{type(construction).__name__}.guarantee() must give a number or None, not {each!r}.")
    return construction.d * (float(each) if agents.random or construction.hides_target else math.ceil(each))


def next_move(construction: Construction, view: View, is_node: Callable[[Any], bool] | None = None) -> Move:
    """The adversary's move, which is well formed but may yet be illegal. `is_node` is for a graph that is not built."""
    move = construction.move(view)
    if move is None:
        raise NoCase("no case of the adversary applies")
    if not isinstance(move, Move) or move.label not in (0, 1) or (move.agent is None and move.observed is None):
        raise SubmissionError(f"An adversary answers with observe(node, 0 or 1) or send(agent, 0 or 1), not {move!r}.")
    if not isinstance(move.then, Hashable):
        raise SubmissionError(f"A phase must be hashable, and a {type(move.then).__name__} is not.")
    for node in (move.agent, move.observed):
        if node is not None and not (is_node(node) if is_node else node in construction.one_copy.numbers):
            raise IllegalMove(f"{node!r} is not a node")
    return move


class ProofAdversary:
    """Plays the copies in turn, each until the construction is finished with it.

    `spared` names hypotheses, for each copy, that must stay possible. The adversary is done with a copy
    when its move would rule them out.
    """

    def __init__(
        self,
        construction: Construction,
        referee: Referee,
        *,
        rounds: int | None = None,
        random: Random | None = None,
        spared: Sequence[int] | None = None,
    ) -> None:
        CONSTRUCTIONS.require(referee.rules)
        self._construction = construction
        self._referee = referee
        self._rounds = rounds
        self._random = random or Random(0)
        self._spared = spared
        self._move: Move | None = None
        self._view = self._view_of(0)

    def _view_of(self, copy: int) -> GameView:
        construction = self._construction
        view = GameView(self._referee, construction.one_copy, copy, construction.first_phase, self._rounds)
        if construction.hides_target:
            view.target = self._random.randrange(len(construction.one_copy.numbered.hypotheses))
        if self._spared and copy < len(self._spared):
            view.spared = construction.one_copy.numbered.hypotheses[lowest(self._spared[copy])]
        return view

    @property
    def phase(self) -> Hashable:
        return self._view.phase

    @phase.setter
    def phase(self, phase: Hashable) -> None:
        self._view.phase = phase

    def finished(self) -> bool:
        self._view.classifier, copies = None, self._referee.instance.copies
        try:
            while self._view.copy < copies and calls.call(self._construction.finished, self._view):
                self._view = self._view_of(self._view.copy + 1)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None
        return self._view.copy == copies

    def name_agent(self, distribution: Distribution) -> None:
        """Before a randomized learner's draw. `step` then moves that agent."""
        try:
            self._move = self._chosen(distribution)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None

    def _chosen(self, distribution: Distribution) -> Move:
        view, instance = self._view, self._referee.instance
        view.classifier = None
        view.distribution = tuple((chance, instance.part(each, view.copy)) for chance, each in distribution)
        move = calls.call(next_move, self._construction, view)
        if move.observed is not None:
            raise SubmissionError(
                "An adversary that hides its target moves before the draw, so it must send(agent, label)."
            )
        return move

    def step(self, classifier: int) -> Step | None:
        view = self._view
        try:
            if self._construction.hides_target:
                move, self._move = self._move or self._chosen(certain(classifier)), None
            view.classifier = self._referee.instance.part(classifier, view.copy)
            if not self._construction.hides_target:
                move = calls.call(next_move, self._construction, view)
            step = self._resolved(move)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from None
        if self._spared and not self._referee.survivors(classifier, step)[1] & self._spared[view.copy]:
            self._view = self._view_of(view.copy + 1)
            return None if self.finished() else self.step(classifier)
        if move.then is not None:
            view.phase = move.then
        return step

    def _failure(self, error: BaseException) -> LowerboundsError:
        if isinstance(error, LowerboundsError):
            return error
        return failure(f"The adversary of {type(self._construction).__name__}", error)

    def _resolved(self, move: Move) -> Step:
        view, referee, numbers = self._view, self._referee, self._construction.one_copy.numbers
        if not referee.agents.random:
            node = numbers[view.destination(move.agent) if move.observed is None else move.observed]
        elif move.observed is None:
            rate = referee.agents.rate_at(view.round, self._rounds or view.round)
            chances = referee.agents.chances(referee.memory[view.copy], numbers[move.agent], float(rate))
            nodes, odds = zip(*chances, strict=True)
            node = self._random.choices(nodes, odds)[0]
        else:
            raise InputError(
                f"This adversary chooses where its agents go, but {referee.agents.model} agents draw that "
                "themselves. Use deterministic agents, or `verify --rounds T`."
            )
        first = view.copy * referee.instance.numbered.size
        agent = None if move.agent is None else first + numbers[move.agent]
        return Step(first + node, int(move.label), agent, move.case)
