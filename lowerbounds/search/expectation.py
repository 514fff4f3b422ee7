"""The most expected mistakes that any adversary gets from one learner against random agents.

The adversary names each agent before its move is drawn, sees the outcome, and keeps the target open.
All reachable states are listed round by round, and their values follow by backward induction.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import NamedTuple

from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.game.engines import Engine
from lowerbounds.game.memory import Memory
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle, Observation
from lowerbounds.search.audit import NumberedRounds
from lowerbounds.search.automaton import START, Automaton
from lowerbounds.search.invariant_search import InvariantSearch
from lowerbounds.search.invariant_watch import InvariantReport
from lowerbounds.search.question import Question, Witness, retried

EXPECTATION = Engine("The search for a worst expectation", ("mult-weights", "eps-greedy"))
"""The bound on rounding errors was worked out for these."""

Real = Fraction | float


class _State(NamedTuple):
    learner: int
    counts: tuple[Memory, ...]
    alive: tuple[int, ...]
    origin: tuple[_State, Observation] | None


class _Action(NamedTuple):
    agent: int
    label: int
    outcomes: list[tuple[Real, int, int, int]]
    """(probability, node, 1 for a mistake, index of the next state)."""


@dataclass(frozen=True)
class Expectation:
    value: float
    low: Fraction
    high: Fraction
    """Bounds on the true value that allow for rounding."""
    rounds: int
    """The rounds that the value covers: fewer than were asked for if the budget ran out."""
    witness: Witness
    """One game of the best adversary."""
    stopped: str | None
    games: list[NumberedRounds]
    """Those in which a real learner played as the search says."""
    invariant: InvariantReport | None


def worst_expectation(question: Question, handle: LearnerHandle, budget: Budget) -> Expectation:
    EXPECTATION.require(question.rules)
    return retried(handle, budget, lambda: _BackwardInduction(question, handle, budget).run())


class _BackwardInduction:
    def __init__(self, question: Question, handle: LearnerHandle, budget: Budget) -> None:
        self._question, self._handle, self._budget = question, handle, budget
        self._automaton = Automaton(handle, budget)
        self._layers: list[list[list[_Action]]] = []
        self._rational = True
        self._any_mistake = False

    def run(self) -> Expectation:
        question, stopped = self._question, None
        start = question.rules.start(question.targets)
        states = [_State(START, start.memories, start.alive, None)]
        invariant = InvariantSearch(question, self._handle, self._automaton) if self._handle.has_invariant else None
        try:
            if invariant is not None:
                invariant.run(self._budget.part(1 / 3))
                self._automaton.release_learner()
            while len(self._layers) != question.rounds:
                states = self._expand(states)
        except OutOfBudget as limit:
            stopped = str(limit)
        value, policy = self._induce(len(states), float)
        low = high = Fraction(value)
        if self._any_mistake:  # every term is positive, so rounding errors are relative, and add over rounds
            error = low * len(self._layers) * (question.instance.k_out + 1500) / 2**50 + Fraction(1, 2**1000)
            low, high = max(low - error, Fraction(0)), min(high + error, Fraction(len(self._layers)))
        if self._rational and question.claim and low <= question.claim.value < high:
            low = high = Fraction(self._induce(len(states), Fraction)[0])
        games = self._sample(policy)
        witness = question.witness(max(games, key=lambda game: game.mistakes), self._handle)
        played: list[NumberedRounds] = [each.observations() for each in games]
        report = None if invariant is None else invariant.report()
        return Expectation(float(value), low, high, len(self._layers), witness, stopped, played, report)

    def _expand(self, states: list[_State]) -> list[_State]:
        question = self._question
        assert question.rounds is not None
        rate = question.agents.rate_at(len(self._layers) + 1, question.rounds)
        following: dict[Hashable, tuple[int, _State]] = {}
        layer = []
        for state in states:
            try:
                layer.append(self._actions(state, rate, following))
            except SubmissionError as error:
                earlier = list[Observation]()
                while state.origin is not None:
                    earlier.append(state.origin[1])
                    state = state.origin[0]
                self._handle.annotate(error, earlier[::-1] + error.history)
                raise
        self._layers.append(layer)
        return [state for _, state in following.values()]

    def _actions(self, state: _State, rate: Real, following: dict[Hashable, tuple[int, _State]]) -> list[_Action]:
        instance, numbered = self._question.instance, self._question.instance.numbered
        classifier = self._automaton.classifier(state.learner)
        counts = self._question.rules.memories_after(state.counts, classifier)
        counts_key = tuple(each.key for each in counts)
        actions = []
        for agent in range(len(instance.nodes)):
            self._budget.tick()
            copy, place = divmod(agent, numbered.size)
            draws = self._question.agents.chances(state.counts[copy], place, rate)
            self._rational &= all(isinstance(chance, Fraction) for _, chance in draws)
            for label in (0, 1):
                if not (survivors := state.alive[copy] & numbered.fitting([place], label)):
                    continue
                alive, outcomes = (*state.alive[:copy], survivors, *state.alive[copy + 1 :]), []
                for destination, chance in draws:
                    node = agent - place + destination
                    (learner,) = self._automaton.after(state.learner, [(node, label)])
                    key = learner, counts_key, alive
                    if key not in following:
                        self._budget.add_state()
                        following[key] = (
                            len(following),
                            _State(learner, counts, alive, (state, (node, label))),
                        )
                    mistake = (classifier >> node & 1) ^ label
                    self._any_mistake |= bool(mistake)
                    outcomes.append((chance, node, mistake, following[key][0]))
                actions.append(_Action(agent, label, outcomes))
        return actions

    def _induce(self, final_states: int, number: type[Real]) -> tuple[Real, list[list[_Action]]]:
        """The value of the first state, and the best action of every state."""
        values: list[Real] = [number(0)] * final_states
        policy = []
        for layer in reversed(self._layers):
            best = [
                max(
                    (
                        (sum(number(p) * (mistake + values[n]) for p, _, mistake, n in each.outcomes), each)
                        for each in actions
                    ),
                    key=lambda scored: scored[0],
                )
                for actions in layer
            ]
            values = [value for value, _ in best]
            policy.append([action for _, action in best])
        return values[0], policy[::-1]

    def _sample(self, policy: list[list[_Action]]) -> list[Referee]:
        """Play the policy against real learners, which also tests the automaton."""
        random, handle, games = Random(self._question.seed), self._handle, []
        for _ in range(max(1, min(20, 2000 // (1 + len(policy))))):
            referee, index = self._question.referee(), 0
            handle.start()
            for actions in policy:
                agent, label, outcomes = actions[index]
                _, node, _, index = random.choices(outcomes, [float(each[0]) for each in outcomes])[0]
                classifier = handle.classifier()
                referee.play(classifier, Step(node, label, agent))
                handle.update((node, label))
            self._automaton.confirm(referee.observations())
            games.append(referee)
        return games
