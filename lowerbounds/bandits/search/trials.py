"""Playing the profiles that a search wants compared, within its budget."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from lowerbounds.bandits.cores import usable_cores
from lowerbounds.bandits.game import BanditGame, is_batched
from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.simulation import batch_width, simulate
from lowerbounds.bandits.strategies.profiles import Profile
from lowerbounds.core.budget import Budget, OutOfBudget

SEARCHING, MEASURING = range(2)
"""The second word of a seed, so that what is measured never shares luck with what was searched."""

USUAL_RUNS = 2048
"""The runs that one generation of the search plays, if they are cheap enough."""
_WORK = 4 * 10**7
"""What a generation may cost, counting 1 for each number that the arms report to a batched mechanism."""
_PLAIN_COST = 24
"""What a round of a mechanism that is not batched costs besides."""
_PLAIN_SHARE = 4
"""Such a mechanism gets this many times fewer runs for a small table of payoffs."""
_WORTH_SPLITTING = 15 * 10**6
"""For a cheaper comparison, a second batch costs more than a second core saves."""
_SHORT_GAME = 500
"""Up to so many rounds, a generation plays twice the usual runs."""


class Trials:
    """How much is played depends on the game and the effort alone, and never on the machine's speed or its cores."""

    def __init__(
        self,
        game: BanditGame,
        seed: int,
        budget: Budget,
        effort: float = 1,
        progress: Callable[[str], object] | None = None,
    ) -> None:
        self.game, self.seed, self.budget, self.effort = game, seed, budget, effort
        self.progress = progress or (lambda activity: None)
        self.batched = is_batched(game.mechanism)
        self.cost = game.rounds * (game.instance.arms * game.instance.dimension + _PLAIN_COST * (not self.batched))
        """Of one run."""
        least, most = (384, USUAL_RUNS) if self.batched else (128, USUAL_RUNS // _PLAIN_SHARE)
        most *= 1 + (game.rounds <= _SHORT_GAME)
        self.allowance = math.ceil(effort * min(most, max(least, _WORK / self.cost)))
        """The runs for one generation."""
        self.draws = self.played = 0
        self.seconds = 0.0
        """What the latest comparison took."""
        self.stopped: str | None = None
        """The limit that cut the search short."""

    def fresh_seed(self) -> tuple[int, int, int]:
        self.draws += 1
        return self.seed, SEARCHING, self.draws

    def selections(self, profiles: Sequence[Profile], runs: int) -> Floats:
        """As (profiles, arms, runs), paired, on luck not used before. Profiles are missing if the budget ends."""
        seed, started = self.fresh_seed(), time.monotonic()
        parts = [np.empty((0, self.game.instance.arms, runs))]
        try:
            self.budget.tick()
            afforded = self._afforded(profiles)
            size = self._batch_size(len(afforded), runs)
            at_once = size * usable_cores()
            for first in range(0, len(afforded), at_once):
                group = afforded[first : first + at_once]
                padded = group + group[-1:] * (-len(group) % size)  # batches of equal width meet the same luck
                outcome = simulate(
                    self.game,
                    padded,
                    runs,
                    seed,
                    budget=self.budget,
                    searching=True,
                    offset=first,
                    together=size,
                    parallel=True,
                )
                parts.append(outcome.selections[: len(group)])
                self.played += len(group)
            if len(afforded) < len(profiles):
                self.budget.add_state()
        except OutOfBudget as limit:
            self.stopped = str(limit)
        self.seconds = time.monotonic() - started
        return np.concatenate(parts)

    def means(self, profiles: Sequence[Profile], runs: int) -> Floats:
        """As (profiles, arms), where `runs` is what a batched mechanism gets at the usual effort."""
        runs = math.ceil(runs * math.sqrt(self.effort) / (1 if self.batched else _PLAIN_SHARE))
        return np.asarray(self.selections(profiles, runs).mean(axis=2))

    def _afforded(self, profiles: Sequence[Profile]) -> list[Profile]:
        self.budget.add_state()
        group = list(profiles[:1])
        with suppress(OutOfBudget):
            for profile in profiles[1:]:
                self.budget.add_state()
                group.append(profile)
        return group

    def _batch_size(self, profiles: int, runs: int) -> int:
        """Profiles in a batch. A costly comparison gets an even number of batches, for cores to share."""
        widest = batch_width(self.game)
        batches = math.ceil(profiles / max(1, widest // runs))
        if profiles * runs * self.cost >= _WORTH_SPLITTING:
            batches += batches % 2
        return math.ceil(profiles / batches)
