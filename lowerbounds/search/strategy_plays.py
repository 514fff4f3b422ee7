"""Playing an adversary's strategy against a real learner, whose distributions must be those that it records."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from random import Random

from lowerbounds.core.bits import mask_of
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.numbers import fraction_in
from lowerbounds.formats.strategy_file import AdversaryStrategy
from lowerbounds.game.distributions import Distribution, certain, drawn
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import Choice, Diverged, LearnerHandle, Observation
from lowerbounds.search.automaton import START, Automaton
from lowerbounds.search.playing import play_draws

_PLAYS = 24
_LONGEST_PLAY = 60
"""Of a strategy without a horizon."""
_MOST_ROUNDS_REPLAYED = 20_000


class _Turns:
    """A strategy that the checker has accepted, in the instance's numbers."""

    def __init__(self, strategy: AdversaryStrategy, handle: LearnerHandle) -> None:
        self.turns, self._handle, self._numbers = strategy.turns, handle, handle.instance.numbers_by_name
        self._classifiers = [mask_of(self._numbers[name] for name in nodes) for nodes in strategy.classifiers]
        self.outcomes = cache(self._outcomes)

    def agent(self, turn: int) -> int:
        return self._numbers[self.turns[turn].agent]

    def _outcomes(self, turn: int) -> dict[int, tuple[Fraction, Step, int | None]]:
        """By the classifier that is drawn: its chance, the adversary's step and the next turn."""
        agent, label = self.agent(turn), self.turns[turn].label
        return {
            self._classifiers[x.classifier]: (
                fraction_in(x.chance) or Fraction(0),
                Step(self._numbers[x.observed], label, agent),
                x.next,
            )
            for x in self.turns[turn].outcomes
        }

    def require(self, turn: int, played: Choice, history: list[Observation] | None = None) -> None:
        expected = tuple((chance, each) for each, (chance, _, _) in sorted(self.outcomes(turn).items()))
        if (certain(played) if isinstance(played, int) else played) != expected:
            raise Diverged(self._handle.history if history is None else history, expected, played)


class _Follower:
    """An adversary that follows the turns."""

    def __init__(self, turns: _Turns) -> None:
        self._turns, self._turn = turns, 0 if turns.turns else None

    def finished(self) -> bool:
        return self._turn is None

    def origin(self) -> int:
        return self._turns.agent(self._turn or 0)

    def name_agent(self, distribution: Distribution) -> None:
        self._turns.require(self._turn or 0, distribution)

    def step(self, classifier: int) -> Step:
        _, step, self._turn = self._turns.outcomes(self._turn or 0)[classifier]
        return step


def sampled_plays(
    new_referee: Callable[[], Referee], handle: LearnerHandle, strategy: AdversaryStrategy, random: Random
) -> list[tuple[Referee, list[tuple[Choice, Observation]]]]:
    turns, rounds, plays = _Turns(strategy, handle), strategy.rounds or _LONGEST_PLAY, []
    for _ in range(max(2, min(_PLAYS, _MOST_ROUNDS_REPLAYED // rounds))):
        referee = new_referee()
        plays.append((referee, play_draws(handle, referee, _Follower(turns), lambda each: drawn(each, random), rounds)))
    return plays


def replay_strategy(strategy: AdversaryStrategy, handle: LearnerHandle) -> None:
    """Take a fresh learner along every outcome of every turn, the earliest first, for as many rounds as are allowed."""
    turns, allowance = _Turns(strategy, handle), _MOST_ROUNDS_REPLAYED
    for draws in _routes(turns):
        if (allowance := allowance - len(draws) - 1) < 0:
            return
        handle.start()
        turn = 0
        for classifier in [*draws, None]:
            turns.require(turn, handle.choice(turns.agent(turn)))
            if classifier is not None:
                _, step, following = turns.outcomes(turn)[classifier]
                handle.update(handle.observation_of_draw(step.node, step.label, turns.agent(turn), classifier))
                turn = following or 0


def fits_every_play(strategy: AdversaryStrategy, handle: LearnerHandle, budget: Budget) -> bool:
    """True if the learner has the strategy's distributions however a turn is reached, and false if the budget ends."""
    turns, automaton = _Turns(strategy, handle), Automaton(handle, budget)
    pending, seen = [(0, START, list[Observation]())] * bool(turns.turns), {(0, START)}
    try:
        for turn, state, history in pending:  # it grows, breadth first
            budget.add_state()
            state = automaton.told(state, turns.agent(turn)) if handle.protocol.asks_origin else state
            turns.require(turn, automaton.classifier(state), history)
            for classifier, (_, step, following) in turns.outcomes(turn).items():
                told = handle.observation_of_draw(step.node, step.label, turns.agent(turn), classifier)
                if following is not None and (pair := (following, automaton.after(state, [told])[0])) not in seen:
                    seen.add(pair)
                    pending.append((*pair, [*history, told]))
    except OutOfBudget:
        return False
    return True


def _routes(turns: _Turns) -> Iterator[list[int]]:
    """The draws that lead along each outcome which has a next turn, by a shortest way."""
    pending, seen = [(0, list[int]())] * bool(turns.turns), {0}
    yield from (draws for _, draws in pending.copy())
    for turn, draws in pending:
        for classifier, (_, _, following) in turns.outcomes(turn).items():
            if following is not None:
                yield [*draws, classifier]
                if following not in seen:
                    seen.add(following)
                    pending.append((following, [*draws, classifier]))
