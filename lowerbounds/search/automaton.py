"""A learner as an automaton that is discovered on demand, so that no update of it is run twice."""

from collections.abc import Iterable

from lowerbounds.core.errors import SubmissionError
from lowerbounds.game.player import Diverged, Observation, Player
from lowerbounds.game.referee import Played
from lowerbounds.runtime.freezing import Frozen

START = 0


class _State:
    __slots__ = (
        "checked",
        "classifier",
        "fingerprint",
        "idle",
        "observation",
        "parent",
        "snapshot",
        "successors",
        "unchanged",
    )

    def __init__(self, parent: "_State | None", observation: Observation, fingerprint: Frozen | None) -> None:
        self.parent = parent
        self.observation = observation
        self.fingerprint = fingerprint
        self.classifier: int | None = None
        self.snapshot: Frozen | None = None
        """The learner after it has given its classifier; None if it must be reached by replay."""
        self.checked = False
        self.unchanged = False
        """True if the fingerprint is the whole state, and giving the classifier leaves it as it is."""
        self.successors: dict[Observation, int] = {}
        self.idle = 0
        """The observations that lead back here, which are most, at the bits 2 * node + label."""

    def known(self, observation: Observation, own_number: int) -> int | None:
        if self.idle >> 2 * observation[0] + observation[1] & 1:
            return own_number
        return self.successors.get(observation)


class Automaton:
    """States are numbers. Two histories share one only if their whole fingerprints are equal.

    A state is reached again from a copy if a faithful one can be made, else by replay. Without
    fingerprints every history is a state of its own and is replayed, which assumes determinism alone.
    """

    def __init__(self, player: Player) -> None:
        self._player = player
        self.assumed = False
        """True once a fingerprint was relied on, to merge two histories or to copy the learner."""
        player.start()
        root = _State(None, (0, 0), self._player.fingerprint())
        self._states = [root]
        self._numbers: dict[Frozen, int] = {} if root.fingerprint is None else {root.fingerprint: START}
        self._running: _State | None = None
        self._compares = player.opaque is None

    def lend(self) -> None:
        """Note that others may use the player now."""
        self._running = None

    def classifier(self, number: int) -> int:
        state = self._states[number]
        if state.classifier is None:
            try:
                self._resume(state)
            except SubmissionError as error:
                raise self._player.annotate(error, []) from error.__cause__
        assert state.classifier is not None
        return state.classifier

    def after(self, number: int, observation: Observation) -> int:
        """The next state. An error that it raises lists only this observation."""
        state = self._states[number]
        successor = state.known(observation, number)
        if successor is None:
            try:
                if self._running is not state:
                    self._resume(state)
                self._running = None
                self._player.update(observation)
                fingerprint = self._player.fingerprint()
            except SubmissionError as error:
                raise self._player.annotate(error, [observation]) from error.__cause__
            if self._player.missed_state and self._compares:  # what is known here may be wrong: start again
                raise Diverged(_history(state), state.classifier or 0, state.classifier or 0)
            if fingerprint is not None and fingerprint == state.fingerprint:
                state.idle |= 1 << 2 * observation[0] + observation[1]
                self.assumed = True
                self._running = state if state.unchanged else None  # then the next update needs no copy
                return number
            successor = len(self._states)
            if fingerprint is not None:
                successor = self._numbers.setdefault(fingerprint, successor)
            if successor == len(self._states):
                self._states.append(_State(state, observation, fingerprint))
            else:
                self.assumed = True
            state.successors[observation] = successor
        return successor

    def confirm(self, rounds: Iterable[Played]) -> None:
        """Raise `Diverged` if a game that a real learner played contradicts what is known here."""
        number: int | None = START
        observations: list[Observation] = []
        for classifier, step, _ in rounds:
            if number is None:
                return
            state = self._states[number]
            if state.classifier not in (None, classifier):
                raise Diverged(observations, state.classifier or 0, classifier)
            observations.append((step.node, step.label))
            number = state.known(observations[-1], number)

    def _resume(self, goal: _State) -> None:
        """Make the running learner one that is in this state and has given its classifier."""
        player, route = self._player, []
        state: _State | None = goal
        while state is not None and state is not self._running and not self._copied(state):
            route.append(state)
            state = state.parent
        self._running = None
        for state in reversed(route):
            if state.parent is None:
                player.start()
            else:
                player.update(state.observation)
            classifier = player.classifier()
            if state.classifier is None:
                state.classifier = classifier
                snapshot = player.snapshot()
                state.unchanged = snapshot == state.fingerprint
                state.snapshot = state.fingerprint if state.unchanged else snapshot
            elif classifier != state.classifier:
                raise Diverged(_history(state), state.classifier, classifier)
        self._running = goal

    def _copied(self, state: _State) -> bool:
        if state.snapshot is None:
            return False
        self._running = None
        if self._player.restore(state.snapshot, check=not state.checked):
            state.checked = self.assumed = True
            return True
        state.snapshot = None
        return False


def _history(state: _State) -> list[Observation]:
    observations = []
    while state.parent is not None:
        observations.append(state.observation)
        state = state.parent
    return observations[::-1]
