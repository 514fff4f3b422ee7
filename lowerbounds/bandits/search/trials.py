"""Playing the profiles that a search wants compared, within its budget."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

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


class Comparison(NamedTuple):
    selections: Floats
    """(profiles, arms, runs)."""
    rounds: Floats
    """For each profile, how many were played."""

    def changes(self) -> Floats:
        """The selections of each later profile less those of the first, over the rounds that both played."""
        rounds = np.maximum(self.rounds, 1)[:, None, None]
        both = np.minimum(rounds[1:], rounds[:1])
        return self.selections[1:] * (both / rounds[1:]) - self.selections[:1] * (both / rounds[:1])


def timeout_of(budget: Budget) -> str:
    """The words for a timeout that has not passed yet, but leaves too little time."""
    return f"the timeout of {budget.timeout:g} s"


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
        self._listener, self._activity = progress, ""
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
        self.reserved = 0.0
        """So many comparisons' worth of time is kept for a later search, where the current one can do without."""
        self.stopped: str | None = None
        """The limit that cut the search short."""

    def progress(self, activity: str) -> None:
        self._activity = activity
        if self._listener is not None:
            self._listener(activity)

    def on_rounds(self, played: int) -> None:
        if self._listener is not None:
            self._listener(f"{self._activity}, round {played:,} of {self.game.rounds:,}")

    def is_spent(self) -> bool:
        """True if not even one more profile can be played."""
        try:
            self.budget.tick()
            if self.budget.states >= self.budget.max_states:
                self.budget.add_state()
        except OutOfBudget as limit:
            self.stopped = str(limit)
        return self.stopped is not None

    def fresh_seed(self) -> tuple[int, int, int]:
        self.draws += 1
        return self.seed, SEARCHING, self.draws

    def has_time(self, comparisons: float) -> bool:
        """For so many more like the latest, and for those that are reserved."""
        return self.budget.left >= (comparisons + self.reserved) * self.seconds

    def compare(self, profiles: Sequence[Profile], runs: int) -> Comparison:
        """On paired runs, with luck not used before. If the budget ends, games are cut short and profiles left out."""
        game, seed, started = self.game, self.fresh_seed(), time.monotonic()
        selections, rounds = [np.empty((0, game.instance.arms, runs))], [np.empty(0)]
        afforded = [] if self.is_spent() else self._afforded(profiles)
        size = self._batch_size(max(1, len(afforded)), runs)
        for first in range(0, len(afforded), at_once := size * usable_cores()):
            group = afforded[first : first + at_once]
            padded = group + group[-1:] * (-len(group) % size)  # batches of equal width meet the same luck
            outcome = simulate(
                game,
                padded,
                runs,
                seed,
                budget=self.budget,
                searching=True,
                offset=first,
                together=size,
                parallel=True,
                on_rounds=self.on_rounds,
            )
            selections.append(outcome.selections[: len(group)])
            rounds.append(outcome.rounds[: len(group)])
            self.played += len(group)
            if outcome.rounds.min() < game.rounds:
                break
        result = Comparison(np.concatenate(selections), np.concatenate(rounds))
        if result.rounds.sum() < len(profiles) * game.rounds and not self.is_spent():
            self.stopped = f"the memory budget of {self.budget.memory:,} MB"  # a batch's memory is free again
        self.seconds = time.monotonic() - started
        return result

    def means(self, profiles: Sequence[Profile], runs: int) -> Floats:
        """As (profiles, arms), where `runs` is what a batched mechanism gets at the usual effort.

        They mean nothing if the search has `stopped`.
        """
        runs = math.ceil(runs * math.sqrt(self.effort) / (1 if self.batched else _PLAIN_SHARE))
        return np.asarray(self.compare(profiles, runs).selections.mean(axis=2))

    def _afforded(self, profiles: Sequence[Profile]) -> list[Profile]:
        group = []
        with suppress(OutOfBudget):
            for profile in profiles:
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
