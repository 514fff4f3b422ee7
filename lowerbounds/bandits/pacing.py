"""Fitting measurements, which cannot be cut short, into a timeout."""

import time
from typing import NamedTuple

from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.simulation import batch_width, honesty, simulate

FEWEST_RUNS = 16

_PROBE_ROUNDS = 50
_MARGIN = 1.5
"""Arms that lie take longer to play than the honest ones that are timed."""


class Pace(NamedTuple):
    runs: int
    seconds: float
    """What so many runs of a profile and of each arm's reply to it are expected to take."""


def paced(game: BanditGame, runs: int, seconds: float) -> Pace:
    """As many of the runs as fit into the seconds, judging by the opening of one batch."""
    rounds = min(game.rounds, max(_PROBE_ROUNDS, game.rounds // 100))
    columns = runs * (game.instance.arms + 1)
    timed = min(columns, batch_width(game))
    simulate(game, [honesty(game)], 1, (0,), until=1)  # the first game pays for imports
    started = time.monotonic()
    simulate(game, [honesty(game)], timed, (0,), until=rounds)
    expected = _MARGIN * (time.monotonic() - started) * game.rounds / rounds * columns / timed
    if expected <= seconds or (is_batched(game.mechanism) and columns == timed):  # in one batch, fewer runs save little
        return Pace(runs, expected)
    fewer = min(runs, max(FEWEST_RUNS, int(runs * seconds / expected)))
    return Pace(fewer, expected * fewer / runs)
