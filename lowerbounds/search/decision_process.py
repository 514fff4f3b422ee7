"""The game against one randomized learner, as a Markov decision process for the adversary.

A state is the learner's state, the agents' memory, and the hypotheses that fit the true agents. The adversary sees the
distribution and names an agent with its label. Then the classifier is drawn, and the adversary breaks any tie.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from lowerbounds.core.bits import members
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.game.lives import Lives
from lowerbounds.game.memory import Memory
from lowerbounds.learners.handle import LearnerHandle, Observation
from lowerbounds.search.automaton import START, Automaton
from lowerbounds.search.question import Question

Option = tuple[int, int]
"""1 for a mistake, and the number of the next state."""


class Draw(NamedTuple):
    chance: Fraction
    classifier: int
    options: dict[Option, int]
    """The adversary's choices, each with a node that the agent may then go to."""


class Action(NamedTuple):
    agent: int
    label: int
    draws: list[Draw]
    outcomes: list[tuple[Fraction, tuple[Option, ...]]]
    """The draws, with those that offer the same choices taken together."""


class _State(NamedTuple):
    learner: int
    memories: tuple[Memory, ...]
    lives: Lives
    origin: tuple[_State, Observation] | None


class DecisionProcess:
    """States are numbered breadth first, from 0."""

    def __init__(self, question: Question, handle: LearnerHandle, budget: Budget) -> None:
        self._rules, self._handle, self._budget = question.rules, handle, budget
        self.automaton = Automaton(handle, budget)
        lives, memories = question.rules.start(question.targets)
        self._states = [_State(START, memories, lives, None)]
        self._numbers: dict[Hashable, int] = {(START, _key(memories), lives): 0}
        self.actions: list[list[Action]] = []
        """Of each state that has been expanded."""
        self.within = [1]
        """For each number of rounds, how many states can be reached within it. All but the last have been expanded."""

    def __len__(self) -> int:
        return len(self._states)

    @property
    def is_closed(self) -> bool:
        return len(self.actions) == len(self._states)

    def expand(self, rounds: int | None, enough: float = math.inf) -> None:
        """Find the actions of every state in which one of so many rounds may be played, or of `enough` states."""
        while not self.is_closed and len(self.within) - 1 != rounds and len(self.actions) < enough:
            while len(self.actions) < self.within[-1]:
                state = self._states[len(self.actions)]
                try:
                    distinct = {frozenset(each.outcomes): each for each in reversed(list(self._actions(state)))}
                except SubmissionError as error:
                    earlier = list[Observation]()
                    while state.origin is not None:
                        state, observation = state.origin
                        earlier.append(observation)
                    self._handle.annotate(error, earlier[::-1] + error.history)
                    raise
                self.actions.append(list(distinct.values())[::-1])
            self.within.append(len(self._states))

    def _actions(self, state: _State) -> Iterator[Action]:
        rules, instance, numbered = self._rules, self._rules.instance, self._rules.instance.numbered
        for choosing, origin in self.automaton.prompts(state.learner):
            distribution = self.automaton.classifier(choosing)
            memories = [rules.memories_after(state.memories, classifier) for _, classifier in distribution]
            keys = list(map(_key, memories))
            for agent in range(len(instance.nodes)) if origin is None else [origin]:
                self._budget.tick()
                copy, place = divmod(agent, numbered.size)
                ends = [state.memories[copy].destinations(place, instance.part(each, copy)) for _, each in distribution]
                for label in (0, 1):
                    if (lives := rules.errors.after(state.lives, copy, numbered.fitting([place], label))) is None:
                        continue
                    draws, outcomes = [], defaultdict[tuple[Option, ...], Fraction](Fraction)
                    for (chance, classifier), nodes, after, key in zip(distribution, ends, memories, keys, strict=True):
                        options: dict[Option, int] = {}
                        for node in members(nodes << agent - place):
                            seen = self._handle.observation_of_draw(node, label, agent, classifier)
                            (learner,) = self.automaton.after(choosing, [seen])
                            if (number := self._numbers.get((learner, key, lives))) is None:
                                self._budget.add_state()
                                number = self._numbers[learner, key, lives] = len(self._states)
                                self._states.append(_State(learner, after, lives, (state, seen)))
                            options.setdefault((classifier >> node & 1 ^ label, number), node)
                        draws.append(Draw(chance, classifier, options))
                        outcomes[tuple(options)] += chance
                    yield Action(agent, label, draws, [(chance, options) for options, chance in outcomes.items()])


def _key(memories: tuple[Memory, ...]) -> Hashable:
    return tuple([memory.key for memory in memories])
