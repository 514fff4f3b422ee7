"""Fitting measurements, which cannot be cut short, into a timeout."""

import math
import time

from lowerbounds.bandits.cores import usable_cores
from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.simulation import batch_width, simulate
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.profiles import Profile, deviating
from lowerbounds.bandits.strategies.tactics import Tactic

FEWEST_RUNS = 16

_PROBE_ROUNDS, _PROBE_RUNS = 50, 400
_MARGIN = 1.5
"""The timing is short, and a second core may be busy."""


class Pace:
    """How long measurements are expected to take, judging by the opening of one batch in which an arm adapts."""

    def __init__(self, game: BanditGame, profile: Profile) -> None:
        self.game, self.width = game, min(_PROBE_RUNS, batch_width(game))
        costly = Tactic(to=1.0, budget=1.0, window=10) if game.theta_known else Disguise(signs=0.1, push=0.1)
        profile = deviating(profile, [0], [costly])
        rounds = min(game.rounds, max(_PROBE_ROUNDS, game.rounds // 100))
        simulate(game, [profile], 1, (0,), until=1)  # the first game pays for imports
        started = time.monotonic()
        simulate(game, [profile], self.width, (0,), until=rounds)
        self.batch_seconds = _MARGIN * (time.monotonic() - started) * game.rounds / rounds

    def seconds(self, profiles: int, runs: int) -> float:
        widths = profiles * runs / self.width
        if is_batched(self.game.mechanism):  # about half of a batch's time does not depend on its width
            return self.batch_seconds * (1 + widths) / 2
        return self.batch_seconds * widths / min(usable_cores(), math.ceil(widths))

    def runs(self, profiles: int, wanted: int, seconds: float) -> int:
        """As many of the wanted runs as fit into the seconds. Runs are not given up to save only a little."""
        runs, least = wanted, self.seconds(profiles, min(wanted, FEWEST_RUNS))
        while runs > FEWEST_RUNS and self.seconds(profiles, runs) > max(seconds, 2 * least):
            runs = max(FEWEST_RUNS, runs * 3 // 4)
        return runs
