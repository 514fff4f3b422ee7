"""One arm's exact best reply to the grim trigger, by dynamic programming over (round, plays, excess)."""

import math
from fractions import Fraction

import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Floats, Means
from lowerbounds.bandits.mechanisms import GrimTrigger, safe_width
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError

MOST_STEPS = 3 * 10**10
QUICK_STEPS = 4 * 10**8
_FEWEST_ROUNDS = 10


class BestReply:
    """The most selections that an arm can expect against honest rivals, over all strategies.

    The arm sees its rivals' means and its own rewards, and wins ties, which is the limit of ever smaller
    overbids. So no strategy gains more. To win a round it reports the least that wins, since a lower excess is
    never worse. Honest arms are taken to survive: each is eliminated with probability below T^-7.
    """

    def __init__(self, game: BanditGame, arm: int) -> None:
        instance = game.instance
        default = game.mechanism.create is GrimTrigger and game.mechanism.parameters.get("width") in (None, "log")
        if not (default and isinstance(instance, Means) and instance.noise is None and instance.arms > 1):
            raise InputError(
                "The exact best reply is for ggtm at its default width, with rivals and Bernoulli rewards."
            )
        if game.rounds < _FEWEST_ROUNDS:
            raise InputError(f"The exact best reply needs at least {_FEWEST_ROUNDS} rounds.")
        self.rounds, self.width = game.rounds, safe_width(game.rounds)
        table, chances = instance.table, instance.chances
        own, rival = table[arm], np.delete(table, arm, axis=0).max(axis=0)
        leads = table == table.max(axis=0)
        self.honest = game.rounds * float(chances @ (leads[arm] / leads.sum(axis=0)))
        bids = [Fraction(str(bid)) for bid in (rival if game.under_reporting else np.maximum(own, rival)).tolist()]
        self.unit = math.lcm(*(bid.denominator for bid in bids))
        """The excess is a whole multiple of 1/unit."""
        forced = (own > rival) & (not game.under_reporting)
        self.cases = list(zip(chances, own, [int(bid * self.unit) for bid in bids], forced, strict=True))
        self.fall = self.unit - min(bid for _, _, bid, _ in self.cases)
        """The most that one play can lower the excess."""
        span = self.fall * self.rounds // 3 + self._cap(self.rounds) // 2
        self.steps = len(self.cases) * self.rounds**2 // 2 * span

    def _cap(self, plays: int) -> int:
        return math.floor(self.unit * self.width * math.sqrt(plays))

    def gain(self, budget: Budget | None = None) -> float:
        if self.steps > MOST_STEPS:
            raise InputError(
                f"The exact best reply would take {self.steps:.0e} steps, and the limit is {MOST_STEPS:.0e}. "
                "Use fewer rounds, or means with fewer digits."
            )
        # value[n][j]: the selections still to come after n plays, with an excess of (j - n·fall) / unit
        value = [np.zeros(plays * self.fall + self._cap(plays) + 1) for plays in range(self.rounds + 1)]
        for played in reversed(range(self.rounds)):
            if budget is not None:
                budget.tick()
            value = [self._step(value[plays], value[plays + 1]) for plays in range(played + 1)]
        return float(value[0][0]) - self.honest

    def _step(self, passing: Floats, playing: Floats) -> Floats:
        size = len(passing)
        after = np.zeros(size + self.unit + self.fall)  # 0 past the threshold, where the arm is eliminated
        after[: len(playing)] = playing[: len(after)]
        value = np.zeros(size)
        for chance, mean, bid, forced in self.cases:
            paid, unpaid = bid + self.fall - self.unit, bid + self.fall
            win = 1 + mean * after[paid : paid + size] + (1 - mean) * after[unpaid : unpaid + size]
            value += chance * (win if forced else np.maximum(win, passing))
        return value
