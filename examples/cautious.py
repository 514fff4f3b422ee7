"""A learner as a user writes one: no base class and no import.

lowerbounds verify examples/cautious.py layered-tree:k1=2,k2=3 --claim 'H - 1'
"""


class Cautious:
    """Labels a node positive as long as some hypothesis that is still possible does."""

    def __init__(self, problem):
        self.possible = list(problem.hypotheses)

    def classifier(self):
        return {node for hypothesis in self.possible for node in hypothesis}

    def update(self, node, label):
        if label == 0:
            self.possible = [hypothesis for hypothesis in self.possible if node not in hypothesis]
