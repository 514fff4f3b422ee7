"""A new agent model, whole, in one file: agents that maximise the classifier of two rounds ago."""

from lowerbounds.game.agents import Agents
from lowerbounds.game.memory import Memory


class LastTwo(Memory):
    def __init__(self, numbered, older, newer):
        super().__init__(numbered)
        self.older, self.newer = older, newer

    @property
    def key(self):
        return self.older, self.newer

    def after(self, classifier):
        return LastTwo(self.numbered, self.newer, classifier)

    def ranking(self, classifier):
        return self.older, self.numbered.all_nodes ^ self.older


class TwoBack(Agents):
    model = "two-back"
    meaning = "move to any neighbour that maximises the classifier of two rounds ago"

    def blank_memory(self, numbered):
        return LastTwo(numbered, 0, 0)
