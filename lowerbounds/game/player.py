"""The one handle through which engines reach a learner."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from lowerbounds.core.errors import LowerboundsError, SubmissionError, abridged
from lowerbounds.game.agents import Agents
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.instance import Instance, NodeSet
from lowerbounds.game.problem import Problem, VersionSpace, constants_of
from lowerbounds.runtime import calls
from lowerbounds.runtime.freezing import Freezer, Frozen, Opaque, attributes, layout, slot_value
from lowerbounds.runtime.ownership import failure, is_ours
from lowerbounds.runtime.surroundings import Surroundings
from lowerbounds.runtime.thawing import Thawer

Observation = tuple[int, int]
"""A node's number and a label."""


class Learner(Protocol):
    def classifier(self) -> Any:
        """The nodes labelled positive in this round, as any iterable."""

    def update(self, node: Any, label: int) -> object:
        """Called after every round with the observed node and the true label."""


@dataclass(frozen=True)
class Entrant:
    """How to make a learner: `factory(problem, **parameters)`."""

    name: str
    factory: Callable[..., Learner]
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, problem: Problem) -> Learner:
        return self.factory(problem, **self.parameters)

    def parts(self) -> Iterator[object]:
        """The code and the objects that the learner starts from."""
        yield self.factory
        for value in self.parameters.values():
            yield from value.parts() if isinstance(value, Entrant) else [value]


class Diverged(Exception):
    """A learner played another classifier than was recorded for the same observations."""

    def __init__(self, observations: list[Observation], expected: int, played: int) -> None:
        self.observations = observations
        self.expected = expected
        self.played = played


class Player:
    """Holds one running learner at a time. Classifiers are bitmasks and nodes are numbers."""

    def __init__(self, entrant: Entrant, instance: Instance, agents: Agents) -> None:
        self.entrant = entrant
        self.instance = instance
        self.agents = agents
        self.problem = Problem(instance, agents)
        self.history: list[Observation] = []
        """What the running learner has been shown since it was started or restored."""
        self.opaque: str | None = None
        """Why the learner's states cannot be compared, once that is known."""
        self.keyed = False
        """True if a fingerprint has come from the learner's own `state_key()`."""
        self.learner: Any = None
        self._reader = ClassifierReader(instance)
        shared = constants_of(self.problem)
        self._surroundings = Surroundings([*entrant.parts(), *instance.nodes], shared, [VersionSpace])
        self._freezer = Freezer(shared, [VersionSpace], self._surroundings.watches)
        self._freezer.reads_ids = self._surroundings.reads_ids
        self._thawer = Thawer(self._freezer)
        self.copied = False
        """True while the running learner descends from a copy."""
        self._undisturbed = False
        """True if the surroundings were as found when last read, and none of the learner's code has run since."""

    def __enter__(self) -> "Player":
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        """Leave the learner's module as it was found."""
        try:
            self._surroundings.restore()
        except SubmissionError:
            if error is None:  # else the error under way is the one to report
                raise
        finally:
            self._surroundings.forget()
            for part in self.entrant.parts():
                if is_ours(type(part).__module__) and hasattr(part, "end_processes"):
                    part.end_processes(self.problem)

    @property
    def missed_state(self) -> bool:
        """True once state has come to light that earlier fingerprints left out."""
        return self._surroundings.missed

    def start(self) -> None:
        """Replace the running learner by a new one."""
        self._surroundings.restore()
        self.history, self.copied, self._undisturbed = [], False, False
        try:
            self.learner = calls.call(self.entrant, self.problem)
        except (Exception, SystemExit) as error:
            raise self._failure("__init__", error) from None
        self._surroundings.started()

    def classifier(self) -> int:
        self._undisturbed = False
        try:
            outer = calls.enter()
            try:
                return self._reader.read(self.learner.classifier())
            finally:
                calls.leave(outer)
        except (Exception, SystemExit) as error:
            raise self._failure("classifier()", error) from None

    def update(self, observation: Observation) -> None:
        self._undisturbed = False
        self.history.append(observation)
        node, label = observation
        try:
            outer = calls.enter(2 * node + label)
            try:
                self.learner.update(self.instance.nodes[node], label)
            finally:
                calls.leave(outer)
        except (Exception, SystemExit) as error:
            raise self._failure("update()", error) from None

    def _failure(self, call: str, error: BaseException) -> LowerboundsError:
        if not isinstance(error, LowerboundsError):
            cause, error = error, failure(f"{self.entrant.name}: {call}", error)
            error.__cause__ = cause
        if isinstance(error, SubmissionError):
            self.annotate(error, self.history).call = call
        return error

    def annotate(self, error: SubmissionError, observations: list[Observation]) -> SubmissionError:
        error.player = self
        error.observations = [(self.instance.names[node], label) for node, label in observations]
        return error

    def nondeterminism(self, divergence: Diverged) -> SubmissionError:
        first, second = (
            "{" + abridged(self.instance.named(nodes), 12) + "}" for nodes in (divergence.expected, divergence.played)
        )
        message = (
            f"{self.entrant.name} is not deterministic: in round {len(divergence.observations) + 1}, after the "
            f"same observations, it played {first} once and {second} another time. Seed any random generator, and "
            "do not read the clock or files."
        )
        return self.annotate(SubmissionError(message), divergence.observations)

    def distrust(self) -> None:
        """Give no more fingerprints or snapshots, because equal ones have behaved differently."""
        what = "its state_key() leaves out state that matters" if self.keyed else "it has state that cannot be seen"
        self.opaque, self.keyed = self._surroundings.opaque if self.missed_state else what, False

    def fingerprint(self) -> Frozen | None:
        """Equal for states that behave alike from here on. None if the state cannot be read."""
        if self.opaque is not None:
            return None
        if not hasattr(type(self.learner), "state_key"):
            return self.snapshot(or_give_up=True)
        self._undisturbed = False
        try:
            key = calls.call(self.learner.state_key)
        except (Exception, SystemExit) as error:
            raise self._failure("state_key()", error) from None
        self.keyed = True
        try:
            return self._freezer.freeze(_unordered(key)), None
        except Opaque as what:
            self.opaque = f"its state_key() holds {what}"
            return None

    def snapshot(self, *, or_give_up: bool = False) -> Frozen | None:
        """The whole state: the learner, and whatever it has changed outside itself."""
        changes = [] if self.opaque else self._surroundings.changes()
        self._undisturbed = not changes and not self.opaque
        reason = self.opaque or self._surroundings.opaque
        if reason is None:
            try:
                return self._freezer.freeze((self.learner, changes) if changes else self.learner), bool(changes)
            except Opaque as what:
                holder = next((f"`{name}`" for name, state in self.attributes() if state is None), "it")
                reason = f"{holder} holds {what}"
        if or_give_up:
            self.opaque = reason
        return None

    def restore(self, snapshot: Frozen, *, check: bool) -> bool:
        """Replace the running learner by a copy made from a snapshot, if a faithful one can be made.

        A snapshot needs `check` only the first time.
        """
        frozen, outside = snapshot
        if outside:
            return False
        if not self._undisturbed:
            self._surroundings.restore()
        self.history, self.copied = [], True
        try:
            self.learner = self._thawer.thaw(frozen)
            return not check or bool(self._freezer.freeze(self.learner) == frozen)
        except Exception:  # whatever a library's constructor may raise; replay still works
            return False

    def attributes(self) -> Iterator[tuple[str, Frozen | None]]:
        """Each part of the state by name, with its fingerprint if it has one."""
        outside = [(name, contents) for _, name, contents in self._surroundings.changes()]
        for name, value in [*self._parts(self.learner, "", 2), *outside]:
            try:
                yield name, (self._freezer.freeze(value),)
            except Opaque:
                yield name, None

    def _parts(self, owner: object, prefix: str, depth: int) -> Iterator[tuple[str, object]]:
        slots = {slot.__name__: held for slot in layout(type(owner))[1] for held in slot_value(slot, owner)}
        for name, value in {**(attributes(owner) or {}), **slots}.items():
            nested = self._surroundings.watches(type(value)) and layout(type(value))[0] is object
            if depth and (nested or hasattr(type(value), "classifier")):
                yield from self._parts(value, f"{prefix}{name}.", depth - 1)
            else:
                yield prefix + name, value


def _unordered(key: object) -> object:
    """A `state_key()` means equality, so the order inside its sets must not count."""
    if isinstance(key, set | frozenset | NodeSet):
        return "set", *sorted(map(_unordered, key), key=repr)
    if type(key) in (tuple, list):
        return type(key).__name__, *map(_unordered, key)  # type: ignore[call-overload]
    return key
