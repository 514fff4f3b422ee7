"""After a failed proof: is there a learner that really makes fewer mistakes?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import IllegalMove, InputError, Undecided
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.proofs.report import Failure, Script
from lowerbounds.search.attacking import attack_often, attack_once
from lowerbounds.search.built_in_bounds import deterministic_learners, ever_better
from lowerbounds.search.question import Question, Witness

_MOST_NODES = 40
_STATES = 2_000
_SECONDS = 2.0


@dataclass(frozen=True)
class Escape:
    learner: str
    from_every_adversary: bool
    """True if even its exact worst case is below the count, so that no adversary can repair the proof."""
    witness: Witness
    """Its worst game, or else its game against the construction's adversary, in one copy."""
    script: Script | None = None


def scripted(script: Script) -> LearnerFactory:
    """The learner is run from the same source that users can save."""
    namespace: dict[str, Any] = {"__name__": "escape"}
    exec(script.source(), namespace)
    return LearnerFactory("a fixed sequence of classifiers", namespace["Escape"])


def escapes(question: Question, count: float, failure: Failure, budget: Budget) -> list[Escape]:
    """At most one learner that escapes every adversary, and one that escapes this one. `question` has one copy."""
    if question.agents.random:
        return list(_sampled(question, failure))
    found = [next(_outright(question, count, budget), None), next(_slipping(question, count, failure, budget), None)]
    return [escape for escape in found if escape is not None]


def _outright(question: Question, count: float, budget: Budget) -> Iterator[Escape]:
    if question.instance.numbered.size <= _MOST_NODES and question.rounds is None:
        yield from (Escape(x.name, True, witness) for x, witness in ever_better(question, count, budget, _STATES))


def _slipping(question: Question, count: float, failure: Failure, budget: Budget) -> Iterator[Escape]:
    if failure.script is not None:
        rounds = 2 * len(failure.script.classifiers) - failure.script.repeat + 1
        with LearnerHandle(scripted(failure.script), question.rules) as handle:
            witness, _ = attack_once(replace(question, rounds=rounds), handle, Budget())
        if witness.mistakes < count and failure.obligation != "effect":
            yield Escape(handle.factory.name, False, witness, failure.script)
    stubborn = [] if failure.classifier is None else [Script((failure.classifier,), 0)]
    for learner, script in [
        *((scripted(each), each) for each in stubborn),
        *((each, None) for each in deterministic_learners()),
    ]:
        if budget.spent():
            return
        with suppress(InputError, Undecided), LearnerHandle(learner, question.rules) as handle:
            witness, ending = attack_once(question, handle, budget.at_most(_SECONDS))
            if ending.kind in ("finished", "illegal") and witness.mistakes < count:
                yield Escape(learner.name, False, witness, script)


def _sampled(question: Question, failure: Failure) -> Iterator[Escape]:
    if failure.script is not None:
        learner = scripted(failure.script)
        with suppress(IllegalMove), LearnerHandle(learner, question.rules) as handle:
            yield Escape(learner.name, False, attack_often(question, handle, 1, Budget()).worst, failure.script)
