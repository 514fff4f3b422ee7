"""A learner as an automaton that is discovered on demand, so that no update of it is run twice."""

from collections.abc import Iterable
from typing import Any

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import SubmissionError
from lowerbounds.learners.handle import Choice, Diverged, LearnerHandle, Observation
from lowerbounds.submissions.state.memos import ImpureMemo
from lowerbounds.submissions.state.snapshots import Fingerprint, Snapshot

START = 0
_NOT_YET_ASKED = -1


class _State:
    __slots__ = ("classifier", "learner", "observation", "parent", "ready", "snapshot", "successors")

    def __init__(self, parent: _State | None, observation: Observation) -> None:
        self.parent = parent
        self.observation = observation
        self.classifier: Choice = None
        self.ready: Fingerprint | None = None
        """The fingerprint once the learner has given its classifier."""
        self.learner: Any = None
        self.snapshot: Snapshot | None = None
        """Of the learner at that time. None if it must be reached by replay."""
        self.successors: dict[Observation, int] = {}


class Automaton:
    """States are numbers. Two histories share one only if their fingerprints are equal.

    A state is reached again from a snapshot if it can be, else by replay. Without fingerprints every history is a
    state of its own and is replayed, which assumes determinism alone.

    A learner that is told the agent's origin first chooses in a further state for each origin, whose `observation`
    is that origin alone.
    """

    def __init__(self, handle: LearnerHandle, budget: Budget) -> None:
        self._handle, self._budget = handle, budget
        handle.start(replace_memos=True)
        self._states = [_State(None, (0, 0))]
        fingerprint = handle.fingerprint()
        self._numbers: dict[Fingerprint, int] = {} if fingerprint is None else {fingerprint: START}
        self._ready: dict[Fingerprint, _State] = {}
        self._running: _State | None = None
        self._updated: _State | None = None
        """The state of the running learner, if it has not yet given its classifier."""

    def release_learner(self) -> None:
        """Other code may use the handle now, so the state of its learner is no longer known here."""
        self._running = self._updated = None

    def go_before_classifier(self, number: int) -> None:
        """Make the running learner one that is in this state and has not yet given its classifier."""
        if (state := self._states[number]) is self._updated:
            return
        try:
            if state.parent is None:
                self._handle.start(replace_memos=True)
            else:
                self._resume(state.parent)
                self._running = None
                self._handle.update(state.observation)
        except SubmissionError as error:
            raise self._handle.annotate(error, []) from error.__cause__
        self._running, self._updated = None, state

    def prompts(self, number: int) -> Iterable[tuple[int, int | None]]:
        """The states in which the learner chooses next, each with the origin that it was told."""
        if not self._handle.protocol.asks_origin:
            return [(number, None)]
        return ((self.told(number, origin), origin) for origin in range(len(self._handle.instance.nodes)))

    def told(self, number: int, origin: int) -> int:
        state = self._states[number]
        if (origin,) not in state.successors:
            state.successors[origin,] = len(self._states)
            self._states.append(_State(state, (origin,)))
        return state.successors[origin,]

    def classifier(self, number: int) -> Choice:
        state = self._states[number]
        if state.classifier is None:
            try:
                self._resume(state)
            except SubmissionError as error:
                raise self._handle.annotate(error, []) from error.__cause__
        assert state.classifier is not None
        return state.classifier

    def after(self, number: int, observations: Iterable[Observation]) -> list[int]:
        """The state that follows each of these. An error that one raises lists only that observation."""
        state, handle, states = self._states[number], self._handle, self._states
        known, numbers, found = state.successors, self._numbers, []
        tick, update, fingerprint_now = self._budget.tick, handle.update, handle.fingerprint
        for observation in observations:
            successor = known.get(observation)
            if successor is None:
                tick()
                try:
                    if self._running is not state:
                        self._resume(state)
                    self._running = self._updated = None
                    update(observation)
                    fingerprint = fingerprint_now()
                except SubmissionError as error:
                    raise handle.annotate(error, [observation]) from error.__cause__
                successor = len(states)
                if fingerprint is not None:
                    successor = numbers.setdefault(fingerprint, successor)
                    if fingerprint == state.ready:  # then the next update needs no restoring
                        self._running = state
                if successor == len(states):
                    states.append(_State(state, observation))
                known[observation], self._updated = successor, states[successor]
            found.append(successor)
        return found

    def require_pure_memos(self) -> None:
        if self._handle.has_impure_memo:
            raise ImpureMemo

    def confirm(self, rounds: Iterable[tuple[Choice, Observation]]) -> None:
        """Raise `Diverged` if a game that a real learner played contradicts what is known here."""
        self.require_pure_memos()
        numbers = [START]
        observations: list[Observation] = []
        for choice, observation in rounds:
            state = self._states[numbers[-1]]
            if self._handle.protocol.asks_origin:
                self._handle.origin = observation[2]
                state = self._states[self.told(numbers[-1], observation[2])]
            if state.classifier is not None and state.classifier != choice:
                raise Diverged(observations, state.classifier, choice, lambda n: _history(self._states[numbers[n]]))
            observations.append(observation)
            if (number := state.successors.get(observation)) is None:
                return
            numbers.append(number)

    def _resume(self, goal: _State) -> None:
        """Make the running learner one that is in this state and has given its classifier."""
        handle, route, self._updated = self._handle, [], None
        state: _State | None = goal
        while state is not None and state is not self._running:
            self._running = None
            if state.snapshot is not None and handle.restore(state.learner, state.snapshot):
                break
            state.snapshot = None
            route.append(state)
            state = state.parent
        self._running = None
        for state in reversed(route):
            if state.parent is None:
                handle.start(replace_memos=True)
            elif len(state.observation) > 1:
                handle.update(state.observation)
            if not handle.protocol.asks_origin:
                classifier = handle.choice()
            else:
                classifier = handle.choice(state.observation[0]) if len(state.observation) == 1 else _NOT_YET_ASKED
            if state.classifier is None:
                self._discover(state, classifier)
            elif classifier != state.classifier:
                raise Diverged(_history(state), state.classifier, classifier)
        self._running = goal

    def _discover(self, state: _State, classifier: Choice) -> None:
        handle = self._handle
        state.classifier = classifier
        if (fingerprint := handle.model.fingerprint(handle.learner)) is None:
            return
        state.learner, state.snapshot = handle.learner, handle.model.snapshot(handle.learner)
        if not handle.keyed:  # states that differ only until `classifier()` has run share their updates
            state.ready = fingerprint
            state.successors = self._ready.setdefault(fingerprint, state).successors


def _history(state: _State) -> list[Observation]:
    observations = []
    while state.parent is not None:
        observations += [state.observation] * (len(state.observation) > 1)
        state = state.parent
    return observations[::-1]
