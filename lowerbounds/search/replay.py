"""Showing a trace to a fresh learner, which must play the classifiers that the trace records."""

import math
import time
from collections.abc import Iterator
from itertools import chain, pairwise

from lowerbounds.checker.legality import Fault
from lowerbounds.checker.trace_check import Checked, check_trace
from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.referee import Step
from lowerbounds.learners.handle import Diverged, LearnerHandle, Observation
from lowerbounds.search.strategy_plays import replay_strategy

_PASSES = 2
_EXTRA_ROUNDS, _SECONDS = 3000, 3.0
"""A loop is replayed for so many more rounds, or for so long, in case its state is not what it seems."""


class OpenLoop(Exception):
    """The learner plays the trace, but the loop does not bring it back to the same state."""


def numbered_rounds(trace: Trace, handle: LearnerHandle) -> Iterator[tuple[int, Observation]]:
    """The classifier and the observation of each round of a legal trace, in the instance's numbers."""
    numbers = handle.instance.numbers_by_name
    classifier = 0
    for each in trace.rounds:
        if each.added or each.removed:
            classifier ^= mask_of(numbers[name] for name in chain(each.added, each.removed))
        told = [numbers[each.agent]] * handle.rules.tells_origin
        yield classifier, (numbers[each.observed], each.label, *told)


def unrolled(trace: Trace, handle: LearnerHandle) -> list[tuple[int, Observation]]:
    """The numbered rounds, with a loop repeated for thousands more."""
    rounds = list(numbered_rounds(trace, handle))
    cycle = [] if trace.loop is None else rounds[trace.loop :]
    return rounds + cycle * (_PASSES + _EXTRA_ROUNDS // max(1, len(cycle)))


def replay(trace: Trace, handle: LearnerHandle) -> None:
    """Show a legal trace to a fresh learner. Raise `Diverged` or `OpenLoop` unless it plays just that.

    A loop is closed if one of its first passes leaves the state as it was. The very first may still fill a memo.
    """
    handle.start()
    if trace.strategy is not None:
        replay_strategy(trace.strategy, handle)
    if handle.protocol.randomized:
        return _replay_draws(trace, handle)
    rounds = unrolled(trace, handle)
    start = len(rounds) if trace.loop is None else trace.loop
    length = len(trace.rounds) - start

    def stand_in(count: int) -> list[Observation]:
        return [observation for _, observation in rounds[: min(count, start + (count - start) % length)]]

    if trace.strategy is not None:
        handle.start()
    marks, deadline = list[object](), math.inf
    for number, (expected, observation) in enumerate(rounds):
        if number >= start and len(marks) <= _PASSES and (number - start) % length == 0:
            marks.append(handle.fingerprint())
            deadline = time.monotonic() + _SECONDS if len(marks) > _PASSES else deadline
        if (played := handle.classifier(observation[2] if handle.protocol.asks_origin else None)) != expected:
            raise Diverged(handle.history, expected, played, stand_in if marks else None)
        handle.update(observation)
        if len(marks) > _PASSES and time.monotonic() > deadline:
            break
    if marks and not any(first is not None and first == second for first, second in pairwise(marks)):
        raise OpenLoop


def steps_in(trace: Trace, handle: LearnerHandle) -> list[tuple[int, Step]]:
    """The classifier and the step of each round, with its agent."""
    numbers, rounds = handle.instance.numbers_by_name, zip(numbered_rounds(trace, handle), trace.rounds, strict=True)
    return [(classifier, Step(seen[0], seen[1], numbers[each.agent])) for (classifier, seen), each in rounds]


def _replay_draws(trace: Trace, handle: LearnerHandle) -> None:
    """Each classifier must be one that the learner can draw."""
    if trace.loop is not None:
        raise InputError(f"{handle.factory.name} is randomized, so it cannot be held to a trace with a loop.")
    handle.start()
    for classifier, (node, label, agent, _) in steps_in(trace, handle):
        distribution = handle.choice(agent)
        if all(each != classifier for _, each in distribution):
            raise Diverged(handle.history, classifier, distribution)
        handle.update(handle.observation_of_draw(node, label, agent or 0, classifier))


def certify(trace: Trace, handle: LearnerHandle, mistakes: int) -> Checked:
    """Check a witness of our own, which is said to hold this many mistakes, against a fresh learner."""
    checked = check_trace(trace)
    if isinstance(checked, Fault) or checked.mistakes != mistakes:
        reason = (
            checked.reason if isinstance(checked, Fault) else f"It has {checked.mistakes} mistakes, not {mistakes}."
        )
        raise Undecided(f"The checker rejected a witness, which is a fault in lowerbounds; please report it. {reason}")
    replay(trace, handle)
    return checked
