"""Agents that do not see the classifier, and go by a sum of past ones in which each round counts γ times the next."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import exact
from lowerbounds.game.agents.base import Agents
from lowerbounds.game.estimates import Estimates
from lowerbounds.game.memory import Memory
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.weights import Order, Weights


class Weighted(Agents):
    model = "weighted"
    meaning = "move to a neighbour of the greatest weight, the discounted sum of past labels"
    parameters = ("gamma", "ties")
    weighs_past = True

    gamma: Fraction

    def read_parameters(self, **given: Any) -> dict[str, Any]:
        if given["gamma"] is None:
            raise InputError("Weighted agents need a discount, such as --gamma 9/10.")
        gamma = exact(given["gamma"], "gamma")
        if not 0 <= gamma <= 1:
            raise InputError(f"gamma must lie between 0 and 1, not {given['gamma']}.")
        return {"gamma": gamma, "ties": given["ties"] or "arbitrary"}

    @property
    def discount(self) -> Fraction:
        return self.gamma

    @property
    def finite_state(self) -> bool:
        return 2 * self.gamma <= 1

    @property
    def takes_any_best_response(self) -> bool:
        return self.ties == "arbitrary"

    def blank_memory(self, numbered: NumberedInstance) -> Memory:
        stays = self.ties == "stay"
        if self.finite_state:
            return Order(numbered, [numbered.all_nodes], forgets=not self.gamma, stays=stays)
        return Weights(numbered, self.gamma.as_integer_ratio(), stays=stays)

    def memory_for_long_games(self, numbered: NumberedInstance) -> Memory:
        blank = self.blank_memory(numbered)
        return Estimates.of(blank) if isinstance(blank, Weights) and self.gamma < 1 else blank

    def later_passes(self, memory: Memory, cycle: Sequence[int]) -> Iterable[tuple[int, Memory]]:
        """From pass to pass, a difference of two weights moves monotonically towards its limit.

        So a move that was legal on the first pass stays legal exactly when it is a best response in the limit. Only
        at γ = 0 is the limit reached, so that a tie there keeps an agent at home.
        """
        blank = Weights(memory.numbered, self.gamma.as_integer_ratio(), stays=self.ties == "stay" and not self.gamma)
        return enumerate(blank.periodic(cycle))
