"""Agents that see the classifier and move to a best neighbour, with ties broken by the adversary."""

from collections.abc import Sequence
from typing import Any

from lowerbounds.game.agents.base import Agents
from lowerbounds.game.memory import Memory, NoMemory
from lowerbounds.game.numbered import NumberedInstance


class RevealedArb(Agents):
    model = "revealed-arb"
    meaning = "move to a neighbour that the current classifier labels positive, else to any neighbour"
    parameters = ("ties",)
    sees_classifier = finite_state = True

    def read_parameters(self, **given: Any) -> dict[str, Any]:
        """Unless they stay, the model's name says how ties are broken."""
        return {"ties": "stay" if given["ties"] == "stay" else None}

    @property
    def takes_any_best_response(self) -> bool:
        return self.ties is None

    def blank_memory(self, numbered: NumberedInstance) -> Memory:
        return NoMemory(numbered, stays=self.ties == "stay")

    def later_passes(self, memory: Memory, cycle: Sequence[int]) -> tuple[()]:
        """With nothing remembered, every pass is like the first."""
        return ()
