"""Agents that see the classifier and move to a best neighbour, with ties broken by the adversary."""

from collections.abc import Sequence

from lowerbounds.game.agents.base import Agents
from lowerbounds.game.memory import Memory, NoMemory
from lowerbounds.game.numbered import NumberedInstance


class RevealedArb(Agents):
    model = "revealed-arb"
    meaning = "move to any neighbour that maximises the current classifier"
    sees_classifier = finite_state = takes_any_best_response = True

    def blank_memory(self, numbered: NumberedInstance) -> Memory:
        return NoMemory(numbered)

    def later_passes(self, memory: Memory, cycle: Sequence[int]) -> tuple[()]:
        """With nothing remembered, every pass is like the first."""
        return ()
