"""The game that a command asks about, and the checked witness that comes back."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from msgspec import structs

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.runner import CONSTRUCTIONS, guarantee_of
from lowerbounds.core.budget import Budget
from lowerbounds.core.claims import Claim
from lowerbounds.core.collector import rare_collections
from lowerbounds.core.errors import SubmissionError
from lowerbounds.core.numbers import is_number
from lowerbounds.formats.convert import data_of, trace_of
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.formats.trace_file import Annotations, Trace
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import PLAIN
from lowerbounds.learners.handle import Diverged, LearnerHandle
from lowerbounds.search.collision import collision
from lowerbounds.search.replay import OpenLoop, certify
from lowerbounds.submissions.calls import Stopped
from lowerbounds.submissions.ownership import submitted
from lowerbounds.submissions.state.memos import ImpureMemo
from lowerbounds.submissions.state.obstacles import Obstacle

Scope = Literal["exact", "horizon", "at-least", "unbounded"]

LONGEST_GAME = 100_000
"""Where the user sets no number of rounds, no guess is played and no loop is unrolled past this."""


@dataclass(frozen=True)
class Witness:
    """A trace that the checker has accepted, and that a fresh learner has played again."""

    trace: Trace
    mistakes: int
    target: tuple[str, ...]
    """The name of the target hypothesis in each copy."""


@dataclass(frozen=True)
class Question:
    """A game, with what the user has said about it: its length, its target and a claim."""

    rules: Rules
    construction: Construction | None = None
    rounds: int | None = None
    target: str | None = None
    claim: Claim | None = None
    seed: int = 0
    title: str | None = None
    """What users type for the construction, without its parameters."""
    randomized: bool = False
    """True if the learner draws its classifiers, so that a bound for deterministic ones says nothing."""

    @property
    def instance(self) -> Instance:
        return self.rules.instance

    @property
    def agents(self) -> Agents:
        return self.rules.agents

    @cached_property
    def targets(self) -> tuple[int, ...]:
        return self.instance.targets(self.target)

    @cached_property
    def guarantee(self) -> int | float | None:
        """What the construction promises. It promises nothing once the target is fixed, or in a variant of the game."""
        construction = self.construction
        if construction is None or self.target is not None or not self.has_adversary or self.rules.variant != PLAIN:
            return None
        return guarantee_of(construction, self.agents, self.rounds)

    @property
    def has_adversary(self) -> bool:
        """True if the construction's adversary can play this game, with or without a guarantee."""
        construction = self.construction
        if construction is None or not CONSTRUCTIONS.supports(self.rules):
            return False
        if construction.hides_target:
            return self.target is None and self.rounds is not None
        return not self.randomized and (self.target is None or self.rules.variant == PLAIN)

    @cached_property
    def _data(self) -> InstanceData:
        return data_of(self.instance)

    @cached_property
    def annotations(self) -> Annotations:
        """What lets a trace of this game be shown as the proof sees it."""
        construction, claim = self.construction, self.claim
        allowed = math.floor(claim.value) if claim and abs(claim.value) < 10**15 else None
        told = Annotations(claim=None if claim is None else str(claim), allowed=allowed)
        if construction is None:
            return told
        kind = type(construction).__name__
        with submitted(f"{kind}.layout()"):
            places = construction.layout()
            nodes = construction.one_copy.nodes
            layout = None
            if places and all(node in places for node in nodes):
                layout = tuple((float(x), float(y)) for x, y in map(places.__getitem__, nodes))
        with submitted(f"{kind}.cases()"):
            cases = {str(case.name): str(case.says) for case in construction.table}
        given = [f"{name}={value}" for name, value in construction.parameters.items() if (name, value) != ("d", 1)]
        title = (self.title or kind) + f":{','.join(given)}" * bool(given)
        guarantee = self.guarantee if isinstance(self.guarantee, int | None) else float(self.guarantee)
        numbers = {name: str(value) for name, value in construction.parameters.items() if is_number(str(value))}
        return structs.replace(told, parameters=numbers, title=title, layout=layout, cases=cases, guarantee=guarantee)

    def trace(self, game: Referee, learner: str | None, passes: int = 1) -> Trace:
        """The game as a trace, not yet checked."""
        trace = trace_of(game, learner, passes=passes, data=self._data, annotations=self.annotations)
        return structs.replace(trace, randomized=self.randomized)

    def against(self, handle: LearnerHandle) -> Self:
        """The question about this learner, which is started to see whether it is randomized."""
        handle.start()
        return replace(self, randomized=True) if handle.protocol.randomized else self

    @property
    def has_chance(self) -> bool:
        """True if the agents, the learner or the construction's adversary draw at random."""
        return (
            self.agents.random or self.randomized or (self.construction is not None and self.construction.hides_target)
        )

    def referee(self) -> Referee:
        return Referee(self.rules, self.targets)

    @property
    def enough(self) -> int:
        """The mistakes that pass the claim and reach the guarantee."""
        return max(math.ceil(self.guarantee or 0), math.floor(self.claim.value) + 1 if self.claim else 0)

    def witness(self, game: Referee, handle: LearnerHandle) -> Witness:
        """Check the game. A loop is unrolled until it has `enough` mistakes, or the trace is too long."""
        passes, mistakes = 1, game.mistakes
        if game.loop is not None:
            cycle = game.rounds[game.loop :]
            each = sum(played.mistake for played in cycle)
            room = (LONGEST_GAME - len(game.rounds)) // len(cycle)
            passes += max(0, min(-((mistakes - self.enough) // each), room))
            mistakes += (passes - 1) * each
        trace = self.trace(game, handle.factory.name, passes)
        return Witness(trace, mistakes, certify(trace, handle, mistakes).target)


@contextmanager
def deterministic(handle: LearnerHandle) -> Iterator[None]:
    """Around games played by fresh learners only, where a divergence can have no other cause."""
    try:
        yield
    except Diverged as divergence:
        raise handle.nondeterminism(divergence) from None


@rare_collections()
def retried[T](handle: LearnerHandle, budget: Budget, attempt: Callable[[], T]) -> T:
    """Make the attempt, and again with less taken for granted each time that a real learner contradicts it."""
    while True:
        try:
            return attempt()
        except (ImpureMemo, Diverged, OpenLoop, SubmissionError) as error:
            if not (handle.has_impure_memo or _distrust(handle, error)):
                raise
            if handle.has_impure_memo or (handle.keyed and handle.key_refuted):
                handle.forget_model()
        budget.renew()


def _distrust(handle: LearnerHandle, error: BaseException) -> bool:
    """Stop relying on the `state_key()`, or else on fingerprints. False if neither can be the cause."""
    if isinstance(error, Diverged):
        require_determinism(handle, error)
        if handle.obstacle is not None:
            raise handle.nondeterminism(error) from None
    elif isinstance(error, SubmissionError):
        if error.handle is not handle or not handle.restored or isinstance(error.__cause__, Stopped):
            return False
        _fail_afresh(handle, error)
    if handle.keyed and not isinstance(error, SubmissionError):
        handle.wrong_key = collision(handle, error) if isinstance(error, Diverged) else None
        handle.key_refuted = True
        return True
    known = handle.model.obstacle
    advice = "It keeps state that cannot be seen, perhaps in a trusted module."
    handle.model.obstacle = known or Obstacle(None, "has played differently in two states that look alike", advice)
    return known is None


def _fail_afresh(handle: LearnerHandle, error: SubmissionError) -> None:
    """A restored learner has failed. Raise if a fresh one fails too."""
    origin = handle.origin
    handle.start()
    for observation in error.history:
        handle.choice_before(observation)
        handle.update(observation)
        handle.fingerprint()
    handle.choice(origin)


def require_determinism(handle: LearnerHandle, divergence: Diverged) -> None:
    """Raise if fresh learners, shown the observations that led to a divergence, disagree with each other."""
    first, origin = list[object](), handle.origin
    for _ in range(max(2, min(50, 5000 // (1 + len(divergence.observations))))):
        handle.start()
        for index, observation in enumerate([*divergence.observations, None]):
            classifier = handle.choice(origin) if observation is None else handle.choice_before(observation)
            if index == len(first):
                first.append(classifier)
            if classifier != first[index]:
                raise handle.nondeterminism(Diverged(handle.history, first[index], classifier))
            if observation is not None:
                handle.update(observation)
