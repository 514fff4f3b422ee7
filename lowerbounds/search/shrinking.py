"""Making a witness short: drop a block of rounds, replay, and keep what is still legal and as bad."""

import time
from collections.abc import Callable

from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.playing import follow

_MOST_ROUNDS = 60_000
"""The rounds that all replays together may take."""

Attempt = Callable[[Referee, list[Step], int | None], tuple[Referee, bool] | None]
"""Given the best game, fewer steps and the start of their loop: their game and whether it is as bad, or None if it
cannot be."""


def trimmed(game: Referee) -> Referee:
    """The same game, cut after its last mistake unless it ends in a loop."""
    while game.loop is None and game.rounds and not game.rounds[-1].mistake:
        game.rounds.pop()
    return game


def shrink(game: Referee, handle: LearnerHandle, new_referee: Callable[[], Referee], seconds: float) -> Referee:
    """A game that is no longer, with as many mistakes or with a loop."""
    if game.loop is None and game.mistakes == len(game.rounds):
        return game

    def attempt(best: Referee, steps: list[Step], loop: int | None) -> tuple[Referee, bool] | None:
        if len(steps) <= loop if loop is not None else len(steps) < best.mistakes:
            return None
        shorter = new_referee()
        follow(handle, shorter, steps, loop)  # an illegal step cuts the game short
        is_as_bad = shorter.loop is not None if loop is not None else shorter.mistakes >= best.mistakes
        return trimmed(shorter) if is_as_bad else shorter, is_as_bad

    return shortened(game, attempt, seconds)


def shortened(game: Referee, attempt: Attempt, seconds: float) -> Referee:
    """The game without the blocks of rounds that it can do without. It is locally minimal if time allows."""
    deadline, allowance = time.monotonic() + seconds, _MOST_ROUNDS
    block, improved = max(1, len(game.rounds) // 2), False
    steps = _steps_of(game)
    while block:
        start = 0
        while start < len(steps):
            end, loop = min(start + block, len(steps)), game.loop
            if loop is not None:
                loop -= max(0, min(end, loop) - start)
            if allowance <= 0 or time.monotonic() > deadline:
                return game
            if (outcome := attempt(game, steps[:start] + steps[end:], loop)) is not None:
                shorter, is_as_bad = outcome
                allowance -= len(shorter.rounds) + 10
                if is_as_bad:
                    game, steps, improved = shorter, _steps_of(shorter), True
                    continue
            start = end
        block, improved = (1, False) if block == 1 and improved else (block // 2, improved and block > 1)
    return game


def _steps_of(game: Referee) -> list[Step]:
    return [Step.of(game.observation(played.step)) for played in game.rounds]
