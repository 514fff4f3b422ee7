"""Games of a real randomized learner along the decision process, in which hidden state shows as a difference."""

import time
from random import Random

from lowerbounds.game.distributions import Distribution, drawn
from lowerbounds.game.referee import Step
from lowerbounds.learners.handle import Diverged, LearnerHandle
from lowerbounds.search.audit import NumberedRounds
from lowerbounds.search.decision_process import Action, DecisionProcess
from lowerbounds.search.playing import play_draws
from lowerbounds.search.question import Question

_SHORT_WALKS = ((8, 0.0),) * 12
"""The rounds of a game, and the chance that the adversary repeats its last choice."""
_LONG_WALKS = ((1_000, 0.0), (2_000, 0.99))
_WALK_OF_A_KEY = (12_000, 0.9)
_SECONDS = 3.0


class _Walker:
    """An adversary that takes any move of the process."""

    def __init__(self, process: DecisionProcess, handle: LearnerHandle, random: Random, repeating: float) -> None:
        self._actions, self._handle, self._random, self._repeating = process.actions, handle, random, repeating
        self._state, self._choice, self._deadline = 0, random.random(), time.monotonic() + _SECONDS

    @property
    def _action(self) -> Action:
        return self._actions[self._state][int(self._choice * len(self._actions[self._state]))]

    def finished(self) -> bool:
        return self._state >= len(self._actions) or time.monotonic() > self._deadline

    def origin(self) -> int:
        return self._action.agent

    def name_agent(self, distribution: Distribution) -> None:
        if distribution != (expected := tuple((draw.chance, draw.classifier) for draw in self._action.draws)):
            raise Diverged(self._handle.history, expected, distribution)

    def step(self, classifier: int) -> Step:
        action, random = self._action, self._random
        options = next(draw.options for draw in action.draws if draw.classifier == classifier)
        (_, self._state), node = random.choice(list(options.items()))
        self._choice = self._choice if random.random() < self._repeating else random.random()
        return Step(node, action.label, action.agent)


def random_walks(
    question: Question, handle: LearnerHandle, process: DecisionProcess, *, long: bool
) -> list[NumberedRounds]:
    """Raises `Diverged` or `BrokenInvariant`. A built-in learner takes only the short ones."""
    random, games = Random(question.seed), list[NumberedRounds]()
    longer = (*_LONG_WALKS * bool(handle.shared_state.reachable.bodies), *[_WALK_OF_A_KEY] * handle.keyed)
    for rounds, repeating in _SHORT_WALKS + longer * long:
        walker, length = _Walker(process, handle, random, repeating), min(rounds, question.rounds or rounds)
        games.append(play_draws(handle, question.referee(), walker, lambda each: drawn(each, random), length))
    return games
