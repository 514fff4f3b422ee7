"""The built-in strategies for a known θ, where a report is a number."""

import math
from dataclasses import dataclass

lazy import numpy as np

from lowerbounds.bandits.instances import LARGEST, Floats
from lowerbounds.bandits.strategies.ledger import Ledger
from lowerbounds.bandits.strategies.parameters import Columns, Flags, count, number, spelled
from lowerbounds.bandits.strategies.timing import Timer, Timing, evenly_spread

MARGIN = 1e-6
"""By how much a minimal overbid wins."""

LEDGER = frozenset({"slack", "caution", "window", "memory", "epoch", "doubling", "cooloff"})
"""The parameters that refine `budget`."""
FORGETTING = frozenset({"window", "memory", "epoch", "doubling", "cooloff"})
"""The ways in which a ledger can forget. A tactic has at most one."""


@dataclass(frozen=True, kw_only=True)
class Tactic(Timing):
    """Report the largest of mean + by, `to` and the best rival's mean + over, if all the conditions hold.

    Otherwise report mean + guard. Reports are clipped to [0, 1].
    """

    REPORT = frozenset({"by", "to", "over"})

    by: float = number(0.0, "ratio", low=-1)
    to: float = number(0.0, "level")
    over: float = number(-1.0, "level")
    wobble: float = number(0.0, "ratio")
    """Add up to this much, a different amount in each round."""
    ramp: float = number(1.0, "ratio")
    """A lie exceeds the last report by at most this."""
    within: float = number(1.0, "ratio")
    """Only if the report exceeds the mean by at most this."""
    below: float = number(1.0, "level")
    """Only if the mean is at most this."""
    budget: float = number(math.inf, "ratio", high=LARGEST)
    """Only if, even with no reward now, reports will exceed rewards by at most budget·√plays + slack in all."""
    slack: float = number(0.0, "signed", -LARGEST, LARGEST)
    caution: float = number(0.0, "ratio", high=LARGEST)
    """A lie must leave so many times its own size of the budget unused, which favours small lies."""
    window: int = count(high=10_000)
    """The ledger of reports and rewards holds only so many of the latest steps."""
    memory: float = number(0.0, "ratio", 1, LARGEST)
    """The ledger shrinks by 1/memory of itself with each step."""
    epoch: int = count()
    """The ledger starts anew after every so many steps."""
    doubling: int = count()
    """The ledger starts anew after so many steps, and whenever their number has doubled since."""
    cooloff: int = count()
    """When the budget is spent, the arm does not lie for so many steps, and the ledger starts anew."""
    guard: float = number(0.0, "ratio", low=-1)
    """A little inflation in the other rounds keeps a rival's minimal overbids from winning."""
    fallback: float = number(0.0, "level")
    """In the other rounds, report at least this."""

    @property
    def name(self) -> str:
        """What `--arm` takes for this tactic."""
        if not self.changed.keys() & {*self.REPORT, "wobble", "guard", "fallback"}:
            return "honest"
        pools = self.by == -1 and self.to > 0
        kind = "overbid" if self.over > -1 else "pool" if pools else "bid" if self.to else "inflate"
        shown = ({"by": self.by} if kind == "inflate" else {}) | self.changed
        return spelled(kind, {key: value for key, value in shown.items() if (kind, key) != ("pool", "by")})

    def words(self) -> str:
        if self.name == "honest":
            return "reports the truth"
        terms = [_mean_plus(self.by)] * (self.by > -1) + [f"{self.to:.7g}"] * (self.to > 0)
        terms += [f"the best rival's mean + {self.over:g}"] * (self.over > -1)
        lie = f"the larger of {' and '.join(terms)}" if len(terms) > 1 else "".join(terms) or "0"
        lie = f"at least {self.to:.7g}" if terms == ["its mean", f"{self.to:.7g}"] else lie
        return self.sentence(f"reports {'1' if self.to == 1 else lie}")

    def conditions(self) -> dict[str, str]:
        slack = f" {'+-'[self.slack < 0]} {abs(self.slack):.3g}" if self.slack else ""
        limit = f"{self.budget:.3g}√n{slack} after n plays" if self.budget else f"{self.slack:.3g}"
        return super().conditions() | {
            "wobble": f"plus a varying amount of up to {self.wobble:g}",
            "ramp": f"rising by at most {self.ramp:g} a round",
            "within": f"when that overstates by at most {self.within:g}",
            "below": f"when its mean is at most {self.below:g}",
            "budget": f"while its reports exceed its rewards by under {limit}",
            "caution": f"with {self.caution:.3g} times the overstatement to spare",
            "window": f"counting only the last {self.steps(self.window)}",
            "memory": f"forgetting 1/{self.memory:.4g} of that count with each {self.clock[:-1]}",
            "epoch": f"counting anew every {self.steps(self.epoch)}",
            "doubling": f"counting anew after {self.steps(self.doubling)} and whenever their number has doubled",
            "cooloff": f"then waiting for {self.steps(self.cooloff)} and counting anew",
            "guard": f"and otherwise {_mean_plus(self.guard) if self.guard > -1 else 0}",
            "fallback": f"and otherwise at least {self.fallback:.7g}",
        }


def _mean_plus(amount: float) -> str:
    return "its mean" + (f" {'+-'[amount < 0]} {abs(amount):g}" if amount else "")


HONEST = Tactic()

PRESETS: dict[str, tuple[dict[str, float], str]] = {
    "honest": ({}, "Reports the truth."),
    "inflate": ({"by": 0.1}, "Adds `by` to its mean."),
    "bid": ({"to": 1.0}, "Reports at least `to`."),
    "overbid": ({"over": MARGIN}, "Reports at least the best rival's mean plus `over`. Needs --see-rivals."),
    "pool": ({"by": -1.0, "to": 0.5}, "Reports `to`, whatever its mean. Needs --under-reporting."),
}


class TacticPlayers:
    """Many arms in many runs, each with a tactic of its own. Arrays have an entry for each player."""

    def __init__(self, columns: Columns, rounds: int) -> None:
        self.to = columns["to"]
        self.by, self.over, self.wobble, self.ramp = map(columns.get, ("by", "over", "wobble", "ramp"))
        self.within, self.below, self.guard, self.fallback = map(columns.get, ("within", "below", "guard", "fallback"))
        self.timer = Timer(columns, rounds)
        self.ledger = Ledger(columns, self.timer) if "budget" in columns.used else None
        self.looks_at_rivals = self.over is not None
        self.last: Floats | None = None

    def report(self, mean: Floats, rivals: Floats | None) -> Floats:
        lie = self._lie(mean, rivals)
        conditions = []
        if self.within is not None:
            conditions.append(lie - mean <= self.within)
        if self.below is not None:
            conditions.append(mean <= self.below)
        if self.ledger is not None:
            conditions.append(self.ledger.allows(lie, mean))
        lying = self.timer.lying(conditions)
        self.last = lie if lying is None else np.where(lying, lie, self._otherwise(mean))
        return self.last

    def _lie(self, mean: Floats, rivals: Floats | None) -> Floats:
        inflated: Floats = mean if self.by is None else mean + self.by
        lie: Floats = np.maximum(inflated, self.to)
        if self.over is not None and rivals is not None and len(rivals):
            overbid: Floats = rivals.max(axis=0) + self.over
            np.maximum(lie, overbid, out=lie)
        if self.wobble is not None:
            lie += self.wobble * evenly_spread(self.timer.played)
        if self.ramp is not None:
            last: Floats = mean if self.last is None else self.last
            reach: Floats = last + self.ramp
            highest: Floats = np.maximum(mean, reach)
            np.minimum(lie, highest, out=lie)
        return np.minimum(lie, 1.0, out=lie)

    def _otherwise(self, mean: Floats) -> Floats:
        if self.guard is None and self.fallback is None:
            return mean
        report = mean if self.guard is None else np.minimum(mean + self.guard, 1.0)
        return np.maximum(report, 0.0 if self.fallback is None else self.fallback)

    def update(self, selected: Flags, reward: Floats) -> None:
        self.timer.update(selected, reward)
        if self.ledger is not None and self.last is not None:
            self.ledger.update(selected, self.last, reward)
