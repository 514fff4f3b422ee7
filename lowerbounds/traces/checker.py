"""The check that every witness passes before its count is reported."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import Undecided
from lowerbounds.game.player import Diverged, Observation, Player
from lowerbounds.traces.legality import Fault, Graph, broken_loop, first_illegal_round
from lowerbounds.traces.realizability import realize
from lowerbounds.traces.trace_file import Trace

_PASSES = 2
_EXTRA_ROUNDS, _SECONDS = 3000, 3.0
"""A loop is replayed for so many more rounds, or for so long, in case its state is not what it seems."""


@dataclass(frozen=True)
class Checked:
    """What a trace that passed is a witness of."""

    mistakes: int
    target: tuple[str, ...]
    """The name of the target hypothesis in each copy."""


class OpenLoop(Exception):
    """The learner plays the trace, but the loop does not bring it back to the same state."""


def check_trace(trace: Trace) -> Checked | Fault:
    graph = Graph(trace.instance)
    if fault := first_illegal_round(trace, graph):
        return fault
    target = realize(trace, graph)
    if isinstance(target, Fault):
        return target
    return broken_loop(trace, graph) or Checked(sum(trace.mistakes_by_round()), tuple(target))


def numbered_rounds(trace: Trace, player: Player) -> Iterator[tuple[int, Observation]]:
    """The classifier and the observation of each round of a legal trace, in the player's numbers."""
    numbers = player.instance.numbers_by_name
    classifier = 0
    for each in trace.rounds:
        if each.added or each.removed:
            classifier ^= mask_of(numbers[name] for name in chain(each.added, each.removed))
        yield classifier, (numbers[each.observed], each.label)


def unrolled(trace: Trace, player: Player) -> list[tuple[int, Observation]]:
    """The numbered rounds, with a loop repeated for thousands more."""
    rounds = list(numbered_rounds(trace, player))
    cycle = [] if trace.loop is None else rounds[trace.loop :]
    return rounds + cycle * (_PASSES + _EXTRA_ROUNDS // max(1, len(cycle)))


def replay(trace: Trace, player: Player) -> None:
    """Show a legal trace to a fresh learner. Raise `Diverged` or `OpenLoop` unless it plays just that.

    A loop is closed if one of its first passes leaves the state as it was. The very first may still fill a memo.
    """
    rounds = unrolled(trace, player)
    start = len(rounds) if trace.loop is None else trace.loop
    length = len(trace.rounds) - start

    def stand_in(count: int) -> list[Observation]:
        return [observation for _, observation in rounds[: min(count, start + (count - start) % length)]]

    player.start()
    marks, deadline = list[object](), math.inf
    for number, (expected, observation) in enumerate(rounds):
        if number >= start and len(marks) <= _PASSES and (number - start) % length == 0:
            marks.append(player.fingerprint())
            deadline = time.monotonic() + _SECONDS if len(marks) > _PASSES else deadline
        if (played := player.classifier()) != expected:
            raise Diverged(player.history, expected, played, stand_in if marks else None)
        player.update(observation)
        if len(marks) > _PASSES and time.monotonic() > deadline:
            break
    if marks and not any(first is not None and first == second for first, second in pairwise(marks)):
        raise OpenLoop


def certify(trace: Trace, player: Player, mistakes: int) -> Checked:
    """Check a witness of our own, which is said to hold this many mistakes, against a fresh learner."""
    checked = check_trace(trace)
    if isinstance(checked, Fault) or checked.mistakes != mistakes:
        reason = (
            checked.reason if isinstance(checked, Fault) else f"It has {checked.mistakes} mistakes, not {mistakes}."
        )
        raise Undecided(f"The checker rejected a witness, which is a fault in lowerbounds; please report it. {reason}")
    replay(trace, player)
    return checked
