"""The check that every witness passes before its count is reported."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from lowerbounds.core.bits import mask_of
from lowerbounds.core.errors import Undecided
from lowerbounds.game.player import Diverged, Observation, Player
from lowerbounds.traces.legality import Fault, Graph, broken_loop, first_illegal_round
from lowerbounds.traces.realizability import realize
from lowerbounds.traces.trace_file import Trace

_EXTRA_ROUNDS = 256
"""A loop is replayed for this many rounds past its end, in case the fingerprint misses some state."""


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


def replay(trace: Trace, player: Player) -> None:
    """Show a legal trace to a fresh learner. Raise `Diverged` or `OpenLoop` unless it plays just that."""

    def follow(rounds: list[tuple[int, Observation]]) -> None:
        for expected, observation in rounds:
            if (played := player.classifier()) != expected:
                raise Diverged(player.history, expected, played)
            player.update(observation)

    rounds = list(numbered_rounds(trace, player))
    player.start()
    follow(rounds[: trace.loop])
    if trace.loop is not None:
        cycle = rounds[trace.loop :]
        before = player.fingerprint()
        follow(cycle)
        restored = before is not None and before == player.fingerprint()
        follow(cycle * (1 + _EXTRA_ROUNDS // len(cycle)))
        if not restored:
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
