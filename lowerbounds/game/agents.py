"""The five models of how agents choose where to go."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.numbers import Number, exact

MODELS = {
    "revealed-std": "move to a neighbour that the current classifier labels positive, else stay",
    "revealed-arb": "move to any neighbour that maximises the current classifier",
    "weighted": "move to a neighbour that maximises the gamma-discounted sum of past classifiers",
    "mult-weights": "draw a neighbour with probability proportional to exp(rate * sum of past classifiers)",
    "eps-greedy": "draw any neighbour with probability rate, else one that maximises the sum of past classifiers",
}
TIE_RULES = ("arbitrary", "stay")
_SCHEDULES = ("1/sqrt(T)", "1/sqrt(t)")
_RANDOM = ("mult-weights", "eps-greedy")


@dataclass(frozen=True, init=False)
class Agents:
    """A model with its parameters. Those that do not apply to the model are None."""

    model: str
    gamma: Fraction | None
    ties: str | None
    rate: Fraction | str | None

    def __init__(
        self, model: str, *, gamma: Number | None = None, ties: str | None = None, rate: Number | None = None
    ) -> None:
        if model not in MODELS:
            raise unknown("agent model", str(model), MODELS)
        if ties is not None and ties not in TIE_RULES:
            raise unknown("tie rule", str(ties), TIE_RULES)
        if model != "weighted" and (gamma is not None or ties == "stay"):
            what = "ties=stay" if gamma is None else "gamma"
            raise InputError(f"{what} applies to weighted agents, not to {model}.")
        if model not in _RANDOM and rate is not None:
            raise InputError(f"rate applies to {' and '.join(_RANDOM)} agents, not to {model}.")
        object.__setattr__(self, "model", model)
        object.__setattr__(self, "gamma", _discount(gamma) if model == "weighted" else None)
        object.__setattr__(self, "ties", (ties or "arbitrary") if model == "weighted" else None)
        object.__setattr__(self, "rate", _rate(model, rate) if model in _RANDOM else None)

    @property
    def random(self) -> bool:
        return self.model in _RANDOM

    @property
    def finite_state(self) -> bool:
        """True if the agents' memory takes finitely many values that matter."""
        return not self.random and (self.gamma is None or 2 * self.gamma <= 1)

    def overridden(
        self,
        model: "str | Agents | None" = None,
        *,
        gamma: Number | None = None,
        ties: str | None = None,
        rate: Number | None = None,
    ) -> "Self | Agents":
        """These agents with the given options changed. A `gamma` alone implies `weighted`."""
        if isinstance(model, Agents):
            return model.overridden(gamma=gamma, ties=ties, rate=rate)
        model = model or ("weighted" if gamma is not None else self.model)
        if model == "weighted":
            gamma, ties = self.gamma if gamma is None else gamma, ties or self.ties
        if model in _RANDOM and rate is None:
            rate = self.rate
        return Agents(model, gamma=gamma, ties=ties, rate=rate)

    def rate_at(self, round_number: int, rounds: int) -> Fraction | float:
        """ε in a round counted from 1: a `Fraction` where it is rational."""
        if isinstance(self.rate, Fraction):
            return self.rate
        square = rounds if self.rate == "1/sqrt(T)" else round_number
        root = math.isqrt(square)
        return Fraction(1, root) if root * root == square else 1 / math.sqrt(square)

    def to_dict(self) -> dict[str, str]:
        fields = {"model": self.model, "gamma": self.gamma, "ties": self.ties, "rate": self.rate}
        return {name: str(value) for name, value in fields.items() if value is not None}

    def __str__(self) -> str:
        options = [f"{name}={value}" for name, value in self.to_dict().items() if name != "model"]
        return f"{self.model} ({', '.join(options)})" if options else self.model


def _discount(gamma: Number | None) -> Fraction:
    if gamma is None:
        raise InputError("Weighted agents need a discount, such as --gamma 9/10.")
    discount = exact(gamma, "gamma")
    if not 0 <= discount <= 1:
        raise InputError(f"gamma must lie between 0 and 1, not {gamma}.")
    return discount


def _rate(model: str, rate: Number | None) -> Fraction | str:
    text = _SCHEDULES[0] if rate is None else str(rate).replace(" ", "")
    if text in _SCHEDULES:
        return text
    try:
        value = exact(text, "rate")
    except InputError:
        raise InputError(f"rate must be {', '.join(_SCHEDULES)} or a number, not {text!r}.") from None
    most = 1 if model == "eps-greedy" else 1000
    if not 0 <= value <= most:
        raise InputError(f"The rate of {model} agents must lie between 0 and {most}, not {text}.")
    return value
