"""What the random models share: they count how often each node was labelled positive, and explore at a rate ε."""

from typing import Any, ClassVar

from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import exact
from lowerbounds.game.agents.base import Agents
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.weights import Weights

_SCHEDULES = ("1/sqrt(T)", "1/sqrt(t)")


class _CountsOfExplorers(Weights):
    def destinations(self, agent: int, classifier: int) -> int:
        return self.numbered.reach[agent]


class MeanBased(Agents):
    parameters = ("rate",)
    random = weighs_past = True

    greatest_rate: ClassVar[int]

    def read_parameters(self, **given: Any) -> dict[str, Any]:
        text = _SCHEDULES[0] if given["rate"] is None else str(given["rate"]).replace(" ", "")
        if text in _SCHEDULES:
            return {"rate": text}
        try:
            rate = exact(text, "rate")
        except InputError:
            raise InputError(f"rate must be {', '.join(_SCHEDULES)} or a number, not {text!r}.") from None
        if not 0 <= rate <= self.greatest_rate:
            raise InputError(
                f"The rate of {self.model} agents must lie between 0 and {self.greatest_rate}, not {text}."
            )
        return {"rate": rate}

    def blank_memory(self, numbered: NumberedInstance) -> Weights:
        return (_CountsOfExplorers if self.may_go_anywhere else Weights)(numbered, (1, 1))

    def later_passes(self, memory: object, cycle: object) -> None:
        """Nobody can make chance repeat itself."""
