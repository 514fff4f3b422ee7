"""What every model of the agents says about itself, and the parameters that models may take."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.numbers import Number
from lowerbounds.game.memory import Memory
from lowerbounds.game.numbered import NumberedInstance

MODELS: dict[str, type[Agents]] = {}
"""Every subclass of `Agents` that names a `model`."""
TIE_RULES = ("arbitrary", "stay")

_MOST_PASSES = 1000


@dataclass(frozen=True, init=False, repr=False)
class Agents:
    """How agents choose where to go: a model with its parameters. Those that the model does not take are None.

    `Agents("weighted", gamma="9/10")` is an object of that model's subclass. A subclass must set `model` and
    `meaning`, and define `blank_memory`. No engine relies on the other members unless the subclass sets them.
    """

    model: str
    gamma: Fraction | None
    ties: str | None
    rate: Fraction | str | None

    meaning: ClassVar[str]
    """What the agents do, as words that follow "They"."""
    parameters: ClassVar[tuple[str, ...]] = ()
    """Those of gamma, ties and rate that the model takes."""
    random: ClassVar[bool] = False
    """True if chance picks an agent's move, and not the adversary."""
    sees_classifier: ClassVar[bool] = False
    """True if the agents respond to the current classifier, and remember nothing."""
    weighs_past: ClassVar[bool] = False
    """True if they go by a node's weight: the sum of its past labels, which each round multiplies by `discount`."""

    def __init_subclass__(cls) -> None:
        if "model" in vars(cls):
            MODELS[vars(cls)["model"]] = cls

    def __new__(cls, model: str = "", **parameters: object) -> Agents:
        if cls is Agents and model not in MODELS:
            raise unknown("agent model", str(model), MODELS)
        return object.__new__(MODELS[model] if cls is Agents else cls)

    def __init__(
        self, model: str, *, gamma: Number | None = None, ties: str | None = None, rate: Number | None = None
    ) -> None:
        if ties is not None and ties not in TIE_RULES:
            raise unknown("tie rule", str(ties), TIE_RULES)
        given = {"gamma": gamma, "ties": ties, "rate": rate}
        for name, value in given.items():
            if value is not None and name not in self.parameters and (name, value) != ("ties", "arbitrary"):
                what = f"ties={ties}" if name == "ties" else name
                takers = " and ".join(each for each, kind in MODELS.items() if name in kind.parameters)
                raise InputError(f"{what} applies to {takers} agents, not to {model}.")
        values = self.read_parameters(**{name: given[name] for name in self.parameters})
        vars(self).update({"model": model, **dict.fromkeys(given), **values})

    def read_parameters(self, **given: Any) -> dict[str, Any]:
        """The model's parameters, checked, with defaults in place of None."""
        return given

    def blank_memory(self, numbered: NumberedInstance) -> Memory:
        """What the agents of one copy remember before the first round. The memory decides where they may go."""
        raise NotImplementedError

    def memory_for_long_games(self, numbered: NumberedInstance) -> Memory:
        """A blank memory that allows the same moves, for a game whose memories are never compared."""
        return self.blank_memory(numbered)

    def later_passes(self, memory: Memory, cycle: Sequence[int]) -> Iterable[tuple[int, Memory]] | None:
        """For a cycle of classifiers that has just left this memory, and now repeats for ever: what keeps it legal.

        A round of the cycle stays legal if each memory that is paired with its index allows the move. The answer
        is None if that cannot be said.
        """
        keys, later = set(), list[tuple[int, Memory]]()
        while memory.key not in keys:
            keys.add(memory.key)
            if len(keys) > _MOST_PASSES:
                return None
            for index, classifier in enumerate(cycle):
                later.append((index, memory))
                memory = memory.after(classifier)
        return later

    @property
    def finite_state(self) -> bool:
        """True if the agents' memory is known to have finitely many keys."""
        return False

    @property
    def discount(self) -> Fraction:
        return Fraction(1)

    @property
    def takes_any_best_response(self) -> bool:
        """True if the adversary may send an agent to any neighbour of the greatest weight, and to no other."""
        return False

    @property
    def may_go_anywhere(self) -> bool:
        """True if every neighbour is a possible move in every round, so that the memory rules nothing out."""
        return False

    def rate_at(self, round_number: int, rounds: int) -> Fraction | float:
        """For random agents, ε in a round counted from 1: a `Fraction` where it is rational."""
        if isinstance(self.rate, Fraction):
            return self.rate
        square = rounds if self.rate == "1/sqrt(T)" else round_number
        root = math.isqrt(square)
        return Fraction(1, root) if root * root == square else 1 / math.sqrt(square)

    def chances(self, memory: Any, agent: int, rate: Fraction | float) -> list[tuple[int, Fraction | float]]:
        """For random agents: each node that can be drawn, with its probability, a `Fraction` where it is rational."""
        raise NotImplementedError

    def least_odds(self, rate: float, behind: int) -> float:
        """For random agents: a node `behind` the heaviest of n neighbours has at least 1/n of this probability."""
        raise NotImplementedError

    def overridden(
        self,
        model: str | Agents | None = None,
        *,
        gamma: Number | None = None,
        ties: str | None = None,
        rate: Number | None = None,
    ) -> Agents:
        """These agents with the given options changed. A `gamma` alone implies `weighted`."""
        if isinstance(model, Agents):
            return model.overridden(gamma=gamma, ties=ties, rate=rate)
        model = model or ("weighted" if gamma is not None and "gamma" not in self.parameters else self.model)
        kept = {name: getattr(self, name) for name in MODELS.get(model, Agents).parameters}
        if model != self.model:  # a tie rule belongs to its model
            kept.pop("ties", None)
        given: dict[str, Any] = {"gamma": gamma, "ties": ties, "rate": rate}
        return Agents(model, **kept | {name: value for name, value in given.items() if value is not None})

    def to_dict(self) -> dict[str, str]:
        return {name: str(value) for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        options = [f"{name}={value}" for name, value in self.to_dict().items() if name != "model"]
        return f"{self.model} ({', '.join(options)})" if options else self.model

    def __repr__(self) -> str:
        return f"Agents({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
