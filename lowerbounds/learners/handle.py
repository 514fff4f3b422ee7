"""The one handle through which engines reach a learner: it starts it, calls it, and compares and restores its state."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.core.errors import InputError, LowerboundsError, SubmissionError
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.distributions import described, read_distribution
from lowerbounds.game.instance import NodeSet
from lowerbounds.game.problem import Learner, Problem, VersionSpace, constants_of
from lowerbounds.game.rules import Observation as Observation, Rules
from lowerbounds.learners.invariant import invariant_of, may_state_invariant, objection
from lowerbounds.learners.protocol import LearnerProtocol, is_randomized, protocol_of
from lowerbounds.submissions import calls
from lowerbounds.submissions.ownership import failure, is_ours
from lowerbounds.submissions.state.model import StateModel
from lowerbounds.submissions.state.obstacles import Obstacle
from lowerbounds.submissions.state.shared_state import SharedState
from lowerbounds.submissions.state.snapshots import Fingerprint, Fingerprinter, Snapshot, Unreadable

_WATCHED_CALLS = 200
"""So many calls of an invariant, and ever fewer after that, are checked for changing the state."""

Choice = Any
"""What a learner plays in a round: a classifier, or if it is randomized a `Distribution`."""


@dataclass(frozen=True)
class LearnerFactory:
    """How to make a learner: `create(problem, **parameters)`."""

    name: str
    create: Callable[..., Any]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    trusted: tuple[str, ...] = ()
    """The modules that the user vouches for."""
    use_state_key: bool = True
    generators: Mapping[str, bytes] = field(default_factory=dict)
    """For code that was sent from another process: the states of the global generators that its module seeded."""

    def __call__(self, problem: Problem) -> Learner:
        learner: Learner = self.create(problem, **self.parameters)
        return learner

    def parts(self) -> Iterator[object]:
        """The code and the objects that the learner starts from."""
        yield self.create
        for value in self.parameters.values():
            yield from value.parts() if isinstance(value, LearnerFactory) else [value]


class Diverged(Exception):
    """A learner played another classifier than was recorded for the same observations."""

    def __init__(
        self,
        observations: list[Observation],
        expected: Choice,
        played: Choice,
        stand_in: Callable[[int], list[Observation]] | None = None,
    ) -> None:
        self.observations = observations
        self.expected = expected
        self.played = played
        self.stand_in = stand_in
        """For a number of rounds, the history whose state was taken to be the same as after that many."""


class LearnerHandle:
    """Holds one running learner at a time. Classifiers are bitmasks and nodes are numbers."""

    def __init__(self, factory: LearnerFactory, rules: Rules, *, with_invariant: bool = False) -> None:
        """`with_invariant`: if the learner states an invariant, it is to be checked, so what it reads is state."""
        self._wants_invariant = with_invariant
        self.has_invariant = self.invariant_is_for_each_target = False
        """Known once a learner has been started."""
        self._invariant_model: StateModel | None = None
        self._invariant_calls = 0
        self.factory = factory
        self.rules = rules
        self.instance = instance = rules.instance
        self.problem = Problem(instance, rules.agents, rules.variant)
        self.protocol = LearnerProtocol()
        """Known once a learner has been started."""
        self.origin = 0
        """The agent that the learner was last told of in advance."""
        self.history: list[Observation] = []
        """What the running learner has been shown since it was started or restored."""
        self.learner: Any = None
        self.keyed = False
        """True while fingerprints come from the learner's own `state_key()`."""
        self.key_refuted = False
        self.wrong_key: Any = None
        """The two histories that refuted it, if they were found."""
        self.restored = False
        """True while the running learner may differ from a real one: it was restored, or its memos are replaced."""
        self._reader = ClassifierReader(instance)
        self.impure: set[str] = set()
        """The functions whose memos have failed their check."""
        self._model: StateModel | None = None
        parts = [*factory.parts(), *instance.nodes]
        may_draw = not isinstance(factory.create, type) or is_randomized(factory.create)
        methods = ["classifier", "update", *["distribution"] * may_draw]
        methods += [*["invariant"] * (with_invariant and may_state_invariant(factory.create))]
        self.shared_state = SharedState(parts, methods, constants_of(self.problem), factory.trusted, factory.generators)
        self._late_imports = self.shared_state.reachable.late_imports

    def __enter__(self) -> LearnerHandle:
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        """Leave the learner's module as it was found."""
        try:
            self.reset()
        except SubmissionError:
            if error is None:  # else the error under way is the one to report
                raise
        finally:
            for part in self.factory.parts():
                if is_ours(type(part).__module__) and hasattr(part, "end_processes"):
                    part.end_processes(self.problem)

    @property
    def model(self) -> StateModel:
        assert self._model is not None, "no learner has been started"
        return self._model

    @property
    def obstacle(self) -> Obstacle | None:
        """Why the learner's states cannot be compared, if they cannot."""
        return None if self.keyed else self.model.obstacle

    @property
    def is_self_contained(self) -> bool:
        """True once it is known that the learner's code reaches nothing but its state."""
        return self._model is not None and self._model.obstacle is None and not self.factory.trusted

    def start(self, *, replace_memos: bool = False) -> None:
        """Replace the running learner by a new one."""
        self._make()
        if self._model is None:
            self._analyse()
        if replace_memos and self.model.memos.all:
            self.model.memos.replace(self.learner)
            self.restored = True

    def reset(self) -> None:
        """Put back all that games have changed outside the learner."""
        if self._model is not None:
            self._model.memos.put_back()
        self.shared_state.reset()

    def _make(self) -> None:
        self.reset()
        self.history, self.restored = [], False
        try:
            self.learner = calls.call(self.factory, self.problem)
        except (Exception, SystemExit) as error:
            raise self._failure("__init__", error) from None
        self._late_imports.check()

    def _analyse(self) -> None:
        """Work out what the state consists of, and check that a second learner starts in the same one."""
        self.keyed = self.factory.use_state_key and not self.key_refuted and hasattr(type(self.learner), "state_key")
        invariant = invariant_of(self.learner) if self._wants_invariant else None
        self.has_invariant = invariant is not None
        self.invariant_is_for_each_target = getattr(invariant, "for_each_target", False) is True
        if self.keyed and self.has_invariant:
            setup = self.shared_state.reachable
            self._invariant_model = StateModel(self.learner, ["invariant"], self.instance.nodes, setup, self.impure)
        self.protocol = protocol_of(self.learner, self.factory.name, self.rules.variant)
        methods = [self.protocol.choosing, "update", *["state_key"] * self.keyed, *["invariant"] * self.has_invariant]
        self._model = model = StateModel(
            self.learner, methods, self.instance.nodes, self.shared_state.reachable, self.impure
        )
        self._keys = Fingerprinter(model.reachable, None)
        if model.obstacle is None and self.shared_state.reachable.bodies:
            _, first = self.learner, model.start_of(self.learner, self.shared_state)  # kept alive, for its addresses
            self.shared_state.disturb_generators()
            self._make()
            model.require_same(first, model.start_of(self.learner, self.shared_state))

    def classifier(self, origin: int | None = None) -> int:
        """`origin` is the next agent, and is needed only if the learner asks for it."""
        if self.protocol.randomized:
            raise InputError(f"{self.factory.name} is randomized, and this needs a deterministic learner.")
        classifier: int = self.choice(origin)
        return classifier

    def choice(self, origin: int | None = None) -> Choice:
        protocol, choice = self.protocol, None
        try:
            outer = calls.enter()
            try:
                if protocol.randomized or protocol.asks_origin:
                    choice = self._chosen(self.origin if origin is None else origin)
                else:
                    choice = self._reader.read(self.learner.classifier())
            finally:
                calls.leave(outer)
        except (Exception, SystemExit) as error:
            raise self._failure(f"{protocol.choosing}()", error) from None
        if self._late_imports.watched:
            self._late_imports.check()
        return choice

    def _chosen(self, origin: int) -> Choice:
        self.origin, protocol = origin, self.protocol
        told = {"origin": self.instance.nodes[origin]} if protocol.asks_origin else {}
        chosen = getattr(self.learner, protocol.choosing)(**told)
        return read_distribution(chosen, self._reader) if protocol.randomized else self._reader.read(chosen)

    def choice_before(self, observation: Observation) -> Choice:
        """In a replay, where the round's observation is already known."""
        return self.choice(observation[2] if self.protocol.asks_origin else None)

    def update(self, observation: Observation) -> None:
        self.history.append(observation)
        node, label = observation[0], observation[1]
        try:
            outer = calls.enter(2 * node + label)
            try:
                if len(observation) == 2:
                    self.learner.update(self.instance.nodes[node], label)
                else:
                    self.learner.update(self.instance.nodes[node], label, **self._also_told(observation))
            finally:
                calls.leave(outer)
        except (Exception, SystemExit) as error:
            raise self._failure("update()", error) from None
        if self._late_imports.watched:
            self._late_imports.check()

    def observation_of_draw(self, node: int, label: int, agent: int, drawn: int) -> Observation:
        """Without what the learner is not told, so that rounds which look alike to it are equal."""
        protocol = self.protocol
        knows_agent = protocol.told_origin or protocol.asks_origin
        return node, label, agent if knows_agent else -1, drawn if protocol.told_drawn else 0

    def _also_told(self, observation: Observation) -> dict[str, object]:
        told: dict[str, object] = {"origin": self.instance.nodes[observation[2]]} if self.protocol.told_origin else {}
        if self.protocol.told_drawn:
            told["drawn"] = frozenset(NodeSet(self.instance, observation[3]))
        return told

    def objection(self, space: VersionSpace) -> str | None:
        """Why the running learner's invariant is broken, or None."""
        self._invariant_calls += 1
        watched = self._invariant_calls <= _WATCHED_CALLS or self._invariant_calls.bit_count() <= 2
        before = self.model.fingerprint(self.learner) if watched and self.shared_state.reachable.bodies else None
        try:
            message = calls.call(objection, self.learner.invariant, space)
        except (Exception, SystemExit) as error:
            raise self._failure("invariant()", error) from None
        if before is not None and before != self.model.fingerprint(self.learner):
            self._invariant_calls = 0  # so that a replay finds it too
            changed = SubmissionError(
                f"{self.factory.name}: invariant() changes the learner's state. It may only read it."
            )
            raise self._failure("invariant()", changed)
        return message

    def _failure(self, call: str, error: BaseException) -> LowerboundsError:
        if not isinstance(error, LowerboundsError):
            cause, error = error, failure(f"{self.factory.name}: {call}", error)
            error.__cause__ = cause
        if isinstance(error, SubmissionError):
            self.annotate(error, self.history).call = call
        return error

    def annotate(self, error: SubmissionError, observations: list[Observation]) -> SubmissionError:
        error.handle = self
        error.history = list(observations)
        error.observations = [(self.instance.names[each[0]], each[1]) for each in observations]
        return error

    def nondeterminism(self, divergence: Diverged) -> SubmissionError:
        first, second = (described(self.instance, each) for each in (divergence.expected, divergence.played))
        advice = (
            "List the chances of each classifier in distribution(), and leave the draw to lowerbounds."
            if self.protocol.randomized
            else "Seed any random generator in __init__, and do not read the clock or files. To play at random on "
            "purpose, replace classifier() by distribution(), which gives pairs (probability, positive nodes)."
        )
        message = (
            f"{self.factory.name} is not deterministic: in round {len(divergence.observations) + 1}, after the "
            f"same observations, it played {first} once and {second} another time. {advice}"
        )
        return self.annotate(SubmissionError(message), divergence.observations)

    @property
    def has_impure_memo(self) -> bool:
        """True if a memo has failed its check, even if the learner swallowed the exception that said so."""
        return self._model is not None and any(memo.failed for memo in self._model.memos.all)

    def forget_model(self) -> None:
        """Have the next start work out the state anew, with each memo that has failed its check as part of it."""
        self.impure.update(each.name for memo in self.model.memos.all if memo.failed for each in memo.holders)
        self.reset()
        self._model = None

    def fingerprint(self) -> Fingerprint | None:
        """Equal for states that behave alike from here on. None if there is an `obstacle`."""
        if not self.keyed:
            return self.model.fingerprint(self.learner)
        try:
            key = calls.call(self.learner.state_key)
        except (Exception, SystemExit) as error:
            raise self._failure("state_key()", error) from None
        try:
            return self._with_what_the_invariant_reads(self._keys(_unordered(key)))
        except Unreadable as unreadable:
            what = f"has a state_key() that holds a {type(unreadable.value).__name__} object"
            self.model.obstacle, self.keyed = Obstacle(None, what, "Return numbers, text, tuples and sets."), False
            return None

    def _with_what_the_invariant_reads(self, key: Fingerprint) -> Fingerprint | None:
        if self._invariant_model is None:
            return key
        if (read := self._invariant_model.fingerprint(self.learner)) is None:
            self.model.obstacle, self.keyed = self._invariant_model.obstacle, False
            return None
        return self._keys((key, read))

    def restore(self, learner: object, snapshot: Snapshot) -> bool:
        """Put a learner back as it was. If that fails, another must be started or restored."""
        self.learner, self.history, self.restored = learner, [], True
        return not snapshot.restore()


def _unordered(key: object) -> object:
    """A `state_key()` means equality, so the order inside its sets must not count."""
    if isinstance(key, set | frozenset | NodeSet):
        return "set", *sorted(map(_unordered, key), key=repr)
    if type(key) in (tuple, list):
        return type(key).__name__, *map(_unordered, key)  # type: ignore[call-overload]
    return key
