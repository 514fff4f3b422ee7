"""What the built-in strategies share: parameters that declare their ranges, and a name that spells them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray

from lowerbounds.bandits.instances import LARGEST, Ints

type Flags = NDArray[np.bool_]
type Scale = Literal["level", "ratio", "late", "count", "signed"]
"""How the search varies a number: a `level` of reports by small sums, a `ratio` or a whole `count` by factors, a
`late` fraction of the game by factors of what remains, and a `signed` number by factors that pass through 0.
"""


class Range(NamedTuple):
    low: float
    high: float
    scale: Scale


def number(default: float, scale: Scale, low: float = 0, high: float = 1) -> Any:
    """Declare a numeric parameter."""
    return field(default=default, metadata={"range": Range(low, high, scale)})


def count(default: int = 0, low: int = 0, high: float = LARGEST) -> Any:
    return number(default, "count", low, high)


def ranges(family: type) -> dict[str, Range]:
    """The numeric parameters of a family of strategies."""
    return _ranges(family)


@cache
def _ranges(family: type) -> dict[str, Range]:
    return {each.name: each.metadata["range"] for each in fields(family) if each.metadata}


@cache
def _defaults(family: type[Parameters]) -> dict[str, Any]:
    ordered = sorted(fields(family), key=lambda each: each.name not in family.REPORT)
    return {each.name: each.default for each in ordered}


@dataclass(frozen=True, kw_only=True)
class Parameters:
    REPORT = frozenset[str]()
    """The parameters that say what the arm reports. The others say when."""

    @cached_property
    def changed(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        values = vars(self)
        family: type = type(self)
        return {key: values[key] for key, default in _defaults(family).items() if values[key] != default}


def spelled(kind: str, values: dict[str, Any]) -> str:
    """The name that `--arm` takes."""
    return f"{kind}:" + ",".join(f"{key}={_text(value)}" for key, value in values.items())


def _text(value: object) -> str:
    match value:
        case tuple():
            return "/".join(map(_text, value))
        case range():
            return f"{value[0]}..{value[-1]}" if len(value) > 1 else str(value[0])
        case int() | float():
            return repr(float(value)).removesuffix(".0")
    return str(value)


class Columns:
    """The parameters of many players as arrays: player j follows `strategies[choice[j]]`."""

    def __init__(self, strategies: Sequence[Any], choice: Ints) -> None:
        self.strategies, self.choice = strategies, choice
        self.used = {key for each in strategies for key in each.changed}
        """A parameter that no player has changed need not be looked at in any round."""

    def of_strategies(self, key: str) -> NDArray[Any]:
        return np.array([getattr(each, key) for each in self.strategies])

    def __getitem__(self, key: str) -> NDArray[Any]:
        return np.asarray(self.of_strategies(key)[self.choice])

    def get(self, key: str) -> NDArray[Any] | None:
        return self[key] if key in self.used else None
