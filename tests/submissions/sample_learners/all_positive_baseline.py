"""Baseline: start with every node positive and drop a node when it is seen with label 0."""


class Optimist:
    """Ignores the hypothesis class; at most one mistake per node."""

    name = "optimist"

    def __init__(self, problem):
        self.positive = set(problem.graph.nodes())
        self.bound = len(self.positive)

    def classifier(self):
        return self.positive

    def update(self, node, label):
        if not label:
            self.positive.discard(node)

    def mistakes(self):
        return self.bound - len(self.positive)
