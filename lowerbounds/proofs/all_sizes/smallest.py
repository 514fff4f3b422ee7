"""Choosing values of the parameters: the smallest sizes, and a simple discount, for which some facts can hold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from lowerbounds.proofs.all_sizes.unbuilt import Unbuilt
from lowerbounds.proofs.terms import conjunction, integer, number

_SIMPLE_DISCOUNTS = tuple(map(Fraction, ("1/2", "2/3", "1/3", "3/4", "9/10", "1/10", "0", "1", "99/100", "1/100")))


@dataclass(frozen=True)
class Setting:
    sizes: dict[str, int]
    """Of the parameters that were free."""
    gamma: Fraction | None
    """None if the agents have none."""

    def fact(self, unbuilt: Unbuilt) -> str:
        facts = [f"(= {unbuilt.variable(name)} {integer(size)})" for name, size in self.sizes.items()]
        return conjunction([*facts, f"(= gamma {number(self.gamma)})" if unbuilt.unknown_gamma else "true"])


def _summed(parameters: Iterable[str]) -> list[str]:
    """The copies count twice, as a counterexample with one copy is easier to read."""
    return [name for name in parameters for _ in range(1 + (name == "d"))]


def total_of(sizes: Mapping[str, int]) -> int:
    """What "smallest" goes by."""
    return sum(sizes[name] for name in _summed(sizes))


def total_is_below(unbuilt: Unbuilt, total: int) -> str:
    return f"(< (+ 0 0 {' '.join(map(unbuilt.variable, _summed(unbuilt.free)))}) {integer(total)})"


def smallest(unbuilt: Unbuilt, facts: Sequence[str]) -> Setting | None:
    """As far as z3 can tell. None if it finds no sizes, or no rational discount."""
    example = unbuilt.queries.example

    def sizes(values: dict[str, Fraction]) -> dict[str, int]:
        return {name: int(values.get(unbuilt.variable(name), least)) for name, least in unbuilt.free.items()}

    if (best := example(facts)) is None:
        return None
    low, stride = total_of(unbuilt.free), 1
    while low < (high := total_of(sizes(best))):  # failures tend to be small, so the strides start short
        limit = min(low + stride, (low + high) // 2 + 1)
        if (found := example([*facts, total_is_below(unbuilt, limit)])) is None:
            low, stride = limit, 4 * stride
        else:
            best = found
    if not unbuilt.unknown_gamma:
        return Setting(sizes(best), unbuilt.agents.gamma)
    near = [best.get("gamma", Fraction(0)).limit_denominator(10**digits) for digits in (1, 2, 3, 4, 6, 9, 18)]
    settings = (Setting(sizes(best), gamma) for gamma in dict.fromkeys([*_SIMPLE_DISCOUNTS, *near]))
    return next((each for each in settings if example([*facts, each.fact(unbuilt)]) is not None), None)
