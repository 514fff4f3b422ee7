"""The built-in arm strategies: two families with numeric parameters, which the search explores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Floats, Ints, Linear

MARGIN = 1e-6
"""By how much a minimal overbid wins."""

_GOLDEN = (math.sqrt(5) - 1) / 2


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Tactic:
    """Report the largest of mean + by, `to` and the best rival's mean + over, if all the conditions hold.

    Otherwise report mean + guard. Reports are clipped to [0, 1].
    """

    by: float = 0.0
    to: float = 0.0
    over: float = -1.0
    within: float = 1.0
    """Only if the report exceeds the mean by at most this."""
    start: float = 0.0
    stop: float = 1.0
    """Only between these fractions of the game."""
    share: float = 1.0
    """Only in this fraction of the rounds, evenly spread."""
    budget: float = math.inf
    """Only if, even with no reward now, reports will exceed rewards by at most budget·√plays in all."""
    guard: float = 0.0
    """A little inflation in the other rounds keeps a rival's minimal overbids from winning."""

    @property
    def changed(self) -> dict[str, float]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}

    @property
    def name(self) -> str:
        """What `--arm` takes for this tactic."""
        if not self.changed.keys() & {"by", "to", "over", "guard"}:
            return "honest"
        pools = self.by == -1 and self.to > 0
        kind = "overbid" if self.over > -1 else "pool" if pools else "bid" if self.to else "inflate"
        shown = ({"by": self.by} if kind == "inflate" else {}) | self.changed
        given = [(key, value) for key, value in shown.items() if (kind, key) != ("pool", "by")]
        return f"{kind}:" + ",".join(f"{key}={_number(value)}" for key, value in given)

    def words(self) -> str:
        if self.name == "honest":
            return "reports the truth"
        own = "its mean" + (f" {'+-'[self.by < 0]} {abs(self.by):g}" if self.by else "")
        terms = [own] * (self.by > -1) + [f"{self.to:g}"] * (self.to > 0)
        terms += [f"the best rival's mean + {self.over:g}"] * (self.over > -1)
        lie = f"the larger of {' and '.join(terms)}" if len(terms) > 1 else "".join(terms) or "0"
        lie = f"at least {self.to:g}" if terms == ["its mean", f"{self.to:g}"] else lie
        lie = "1" if self.to == 1 else lie
        conditions = {
            "within": f"when that overstates by at most {self.within:g}",
            "start": f"in the last {100 * (1 - self.start):.3g}% of the game",
            "stop": f"in the first {100 * self.stop:.3g}% of the game",
            "share": f"in {100 * self.share:.3g}% of the rounds",
            "budget": f"while its reports exceed its rewards by under {self.budget:.3g}√n after n plays",
            "guard": f"and otherwise its mean + {self.guard:g}",
        }
        return ", ".join([f"reports {lie}", *(text for key, text in conditions.items() if key in self.changed)])


@dataclass(frozen=True)
class Features:
    """With θ unknown: report c ⊙ y in place of c ⊙ the true features. Where a true feature is 0, report 0."""

    y: tuple[float, ...]

    @property
    def name(self) -> str:
        return "features:y=" + "/".join(map(_number, self.y))

    def words(self) -> str:
        return f"pretends that its features are ({', '.join(f'{value:.3g}' for value in self.y)})"


HONEST = Tactic()

PRESETS: dict[str, tuple[dict[str, float], str]] = {
    "honest": ({}, "Reports the truth."),
    "inflate": ({"by": 0.1}, "Adds `by` to its mean."),
    "bid": ({"to": 1.0}, "Reports at least `to`."),
    "overbid": ({"over": MARGIN}, "Reports at least the best rival's mean plus `over`. Needs --see-rivals."),
    "pool": ({"by": -1.0, "to": 0.5}, "Reports `to`, whatever its mean. Needs --under-reporting."),
}


class TacticArm:
    """One arm in many runs. In column j it follows `tactics[choice[j]]`."""

    def __init__(self, game: BanditGame, tactics: Sequence[Tactic], choice: Ints) -> None:
        self.used = {key for tactic in tactics for key in tactic.changed}
        self.values = {key: np.array([getattr(each, key) for each in tactics])[choice] for key in self.used}
        self.rounds, self.played = game.rounds, 0
        self.excess, self.plays = np.zeros(len(choice)), np.ones(len(choice))

    def report(self, mean: Floats, rivals: Floats | None) -> Floats:
        used, values = self.used, self.values
        lie = mean + values["by"] if "by" in used else mean
        lie = np.maximum(lie, values.get("to", 0.0))
        if "over" in used and rivals is not None and len(rivals):
            lie = np.maximum(lie, rivals.max(axis=0) + values["over"])
        np.minimum(lie, 1.0, out=lie)
        conditions = []
        if "within" in used:
            conditions.append(lie - mean <= values["within"])
        if "start" in used:
            conditions.append(values["start"] <= self.played / self.rounds)
        if "stop" in used:
            conditions.append(values["stop"] > self.played / self.rounds)
        if "share" in used:
            conditions.append(values["share"] > self.played * _GOLDEN % 1)
        if "budget" in used:
            conditions.append(self.excess + lie <= values["budget"] * np.sqrt(self.plays))
        for condition in conditions[1:]:
            conditions[0] &= condition
        otherwise = np.minimum(mean + values["guard"], 1.0) if "guard" in used else mean
        report: Floats = np.where(conditions[0], lie, otherwise) if conditions else lie
        self.last = report
        self.played += 1
        return report

    def update(self, selected: NDArray[np.bool_], reward: Floats) -> None:
        if "budget" in self.used:
            self.plays += selected
            self.excess += self.last * selected - reward


class FeaturesArm:
    def __init__(self, instance: Linear, arm: int, tactics: Sequence[Any], choice: Ints) -> None:
        true = np.array(instance.features[arm])
        claimed = np.array([true if each == HONEST else each.y for each in tactics])
        self.factors = np.divide(claimed, true, out=np.zeros_like(claimed), where=true != 0).T.take(choice, axis=1)

    def report(self, context: Floats, rivals: Floats | None) -> Floats:
        return np.asarray(context * self.factors)

    def update(self, selected: NDArray[np.bool_], reward: Floats) -> None:
        pass
