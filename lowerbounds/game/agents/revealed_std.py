"""Agents that see the classifier, and stay at home if no neighbour is labelled positive."""

from lowerbounds.game.agents.revealed_arb import RevealedArb
from lowerbounds.game.memory import Memory, NoMemory
from lowerbounds.game.numbered import NumberedInstance


class _StaysUnlessAccepted(NoMemory):
    def destinations(self, agent: int, classifier: int) -> int:
        if self.stays and classifier >> agent & 1:
            return 1 << agent
        return self.numbered.reach[agent] & classifier or 1 << agent


class RevealedStd(RevealedArb):
    model = "revealed-std"
    meaning = "move to a neighbour that the current classifier labels positive, else stay"
    takes_any_best_response = False

    def blank_memory(self, numbered: NumberedInstance) -> Memory:
        return _StaysUnlessAccepted(numbered, stays=self.ties == "stay")
