"""Making a witness short: drop a block of rounds, replay, and keep what is still legal and as bad."""

import time
from collections.abc import Callable

from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.playing import follow

_MOST_ROUNDS = 60_000
"""The rounds that all replays together may take."""


def trimmed(game: Referee) -> Referee:
    """The same game, cut after its last mistake unless it ends in a loop."""
    while game.loop is None and game.rounds and not game.rounds[-1].mistake:
        game.rounds.pop()
    return game


def shrink(game: Referee, handle: LearnerHandle, new_referee: Callable[[], Referee], seconds: float) -> Referee:
    """A game that is no longer, with as many mistakes or with a loop. It is locally minimal if time allows."""
    deadline, allowance = time.monotonic() + seconds, _MOST_ROUNDS
    block, improved = max(1, len(game.rounds) // 2), False
    while block:
        start = 0
        while start < len(game.rounds):
            rounds, loop = game.rounds, game.loop
            end = min(start + block, len(rounds))
            left = len(rounds) - (end - start)
            if loop is not None:
                loop -= max(0, min(end, loop) - start)
            if left > loop if loop is not None else left >= game.mistakes:
                if allowance <= 0 or time.monotonic() > deadline:
                    return game
                shorter = new_referee()
                steps = [Step(played.step.node, played.step.label) for played in rounds[:start] + rounds[end:]]
                follow(handle, shorter, steps, loop)  # an illegal step cuts the game short
                allowance -= len(shorter.rounds) + 10
                if shorter.loop is not None if loop is not None else shorter.mistakes >= game.mistakes:
                    game, improved = trimmed(shorter), True
                    continue
            start = end
        block, improved = (1, False) if block == 1 and improved else (block // 2, improved and block > 1)
    return game
