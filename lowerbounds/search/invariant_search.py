"""Calling a learner's invariant in every state that some game reaches, breadth first.

A state is the learner's state, the agents' memory and the version space. For γ > 1/2 the memory takes endless values,
so a second search runs on rounded weights. That one may reach states that no game does, and its complaints count
only once a real game repeats them.
"""

import math
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lowerbounds.core.budget import Budget, Interrupted, OutOfBudget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.game.memory import Memory
from lowerbounds.game.problem import space_at
from lowerbounds.game.referee import Step
from lowerbounds.learners.handle import LearnerHandle, Observation
from lowerbounds.search.automaton import START, Automaton
from lowerbounds.search.invariant_watch import InvariantReport
from lowerbounds.search.playing import play_steps
from lowerbounds.search.question import Question
from lowerbounds.search.relaxation import possible_fits, relaxations

_TURN = 200
"""The states that one search expands before the other has its turn."""
_MOST_FALSE_ALARMS = 8
_STATES_WITH_ENDLESS_WEIGHTS = 30_000
"""Such a search may never close, so unless the user limits the states, it stops here."""


class _NeedsWeights(BaseException):
    """The invariant has asked about the agents' weights, which a search on rounded ones does not know."""


class _State(NamedTuple):
    learner: int
    memories: tuple[Memory, ...]
    alive: tuple[int, ...]
    rounds: int
    origin: tuple[_State, Observation] | None

    def observations(self) -> list[Observation]:
        state, seen = self, []
        while state.origin is not None:
            state, observation = state.origin
            seen.append(observation)
        return seen[::-1]


class InvariantSearch:
    def __init__(self, question: Question, handle: LearnerHandle, automaton: Automaton) -> None:
        self._game = question, handle, automaton
        self._question = question
        self._exact = _BreadthFirst(*self._game, question.rules.blank_memory, exact=True)
        self._grids = relaxations(question.rules)
        self._relaxed = self._next_relaxation()
        self._states = self._covered = 0

    def _next_relaxation(self) -> _BreadthFirst | None:
        blank = next(self._grids, None)
        return None if blank is None else _BreadthFirst(*self._game, blank, exact=False)

    def run(self, budget: Budget) -> None:
        """Go on until every state is covered or the budget is spent. Raises `BrokenInvariant`."""
        question, budget = self._question, budget.part()
        budget.states = self._states
        if budget.max_states == math.inf and not question.agents.finite_state and question.rounds is None:
            budget.max_states = _STATES_WITH_ENDLESS_WEIGHTS
        try:
            while not self.closed and (self._exact.pending or self._relaxed is not None):
                self._advance(self._exact, budget, _TURN if self._relaxed is None else _TURN // 4)
                if self._relaxed is not None and not self.closed:
                    self._advance_relaxed(self._relaxed, budget)
        except Interrupted:
            raise
        except OutOfBudget:
            return
        finally:
            self._states = budget.states

    def _advance(self, search: _BreadthFirst, budget: Budget, effort: int) -> None:
        try:
            search.advance(budget, effort)
        finally:
            self._covered = max(self._covered, search.covered)

    def _advance_relaxed(self, search: _BreadthFirst, budget: Budget) -> None:
        try:
            self._advance(search, budget, _TURN)
        except _NeedsWeights:
            self._relaxed = None
        except SubmissionError:  # the learner may rightly refuse a move that real agents would not make
            self._relaxed = self._next_relaxation()
        else:
            if search.false_alarms > _MOST_FALSE_ALARMS or (search.false_alarms and not search.pending):
                self._relaxed = self._next_relaxation()

    @property
    def closed(self) -> bool:
        return any(each is not None and each.closed for each in (self._exact, self._relaxed))

    def report(self) -> InvariantReport:
        if self.closed:
            return InvariantReport("horizon" if self._question.rounds else "exact", self._question.rounds)
        return InvariantReport("horizon", self._covered) if self._covered else InvariantReport("sample")


class _BreadthFirst:
    def __init__(
        self, question: Question, handle: LearnerHandle, automaton: Automaton, blank: Memory, *, exact: bool
    ) -> None:
        self._question, self._handle, self._automaton, self._is_exact = question, handle, automaton, exact
        self._pooled = handle.invariant_is_for_each_target
        """If so, a state's first copy holds only those hypotheses that have not reached it before."""
        alive = question.rules.start(question.targets if self._pooled else None).alive
        self._first = _State(START, (blank,) * len(alive), alive, 0, None)
        self.pending = deque([self._first])
        self.false_alarms = self.covered = 0
        """`covered`: the invariant is true in every game of this many rounds."""
        self._reached: dict[Hashable, int] = {}
        self._weight_numbers: dict[Hashable, int] = {}
        self._true_whatever_the_weights: set[Hashable] = set()

    @property
    def closed(self) -> bool:
        return not self.pending and not self.false_alarms

    def advance(self, budget: Budget, effort: int) -> None:
        """A state stays pending until all that follow it are known, so a spent budget loses nothing."""
        self._automaton.release_learner()
        if not self._reached and self._admitted(self._first, budget) is None:
            self.pending.clear()
        for _ in range(effort):
            if not self.pending:
                return
            state = self.pending[0]
            self.covered = self.covered if self.false_alarms else state.rounds
            budget.tick()
            try:
                for successor in self._successors(state) if state.rounds != self._question.rounds else ():
                    if (new := self._admitted(successor, budget)) is not None:
                        self.pending.append(new)
            except SubmissionError as error:
                if error.call not in ("invariant()", "replay"):
                    self._handle.annotate(error, state.observations() + error.history)
                raise
            self.pending.popleft()

    def _successors(self, state: _State) -> Iterator[_State]:
        """Those that have not been reached before."""
        for choosing, origin in self._automaton.prompts(state.learner):
            yield from self._after_choosing(state, choosing, origin)

    def _after_choosing(self, state: _State, choosing: int, origin: int | None) -> Iterator[_State]:
        rules, instance, targets = self._question.rules, self._question.instance, self._question.targets
        classifier = self._automaton.classifier(choosing)
        memories = rules.memories_after(state.memories, classifier)
        weights, after, reached = self._weights(memories), self._automaton.after, self._reached
        fits_are_known, charged = self._is_exact or self._pooled or rules.tells_origin, rules.errors.charged
        for copy, (memory, alive) in enumerate(zip(state.memories, state.alive, strict=True)):
            first = copy * instance.numbered.size
            for node, label, fitting, agent in rules.moves(memory, instance.part(classifier, copy)):
                observation = (first + node, label) if agent is None else (first + node, label, first + agent)
                if not charged(alive, fitting) & targets[copy] or (origin is not None and observation[-1] != origin):
                    continue
                (learner,) = after(choosing, [observation])
                for fit in [fitting] if fits_are_known else possible_fits(memory, node, label):
                    kept = charged(alive, fit)
                    left = state.alive if kept == alive else (*state.alive[:copy], kept, *state.alive[copy + 1 :])
                    if kept & targets[copy] and left[0] & ~reached.get((learner, weights, left[self._pooled :]), 0):
                        yield _State(learner, memories, left, state.rounds + 1, (state, observation))

    def _weights(self, memories: tuple[Memory, ...]) -> int:
        """A number for what the agents remember."""
        key = () if self._question.agents.may_go_anywhere else tuple(memory.key for memory in memories)
        return self._weight_numbers.setdefault(key, len(self._weight_numbers))

    def _admitted(self, state: _State, budget: Budget) -> _State | None:
        """The state with only its new hypotheses, if the invariant is true in it."""
        key = state.learner, self._weights(state.memories), state.alive[self._pooled :]
        if not (known := self._reached.get(key, 0)):
            budget.add_state()
        state = state._replace(alive=(state.alive[0] & ~known, *state.alive[1:]))
        is_true = self._is_true(state)
        self._reached[key] = state.alive[0] | known
        if is_true:
            return state
        self._automaton.release_learner()
        try:
            steps = [Step.of(observation) for observation in state.observations()]
            play_steps(self._handle, self._question.referee(), steps)
        except SubmissionError as error:
            error.call = error.call if error.call == "invariant()" else "replay"
            raise
        self.false_alarms += 1
        return None

    def _is_true(self, state: _State) -> bool:
        """False also if the invariant raises, which a real game then shows with its history."""
        if (key := (state.learner, state.alive)) in self._true_whatever_the_weights:
            return True
        asked: list[int] = []

        def memory(copy: int) -> Memory:
            if not self._is_exact:
                raise _NeedsWeights
            asked.append(copy)
            return state.memories[copy]

        self._automaton.go_before_classifier(state.learner)
        with suppress(SubmissionError):
            if self._handle.objection(space_at(self._handle.problem, state.alive, memory)) is None:
                self._true_whatever_the_weights.update(() if asked else [key])
                return True
        return False
