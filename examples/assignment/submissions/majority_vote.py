"""The halving algorithm, which is right only for agents who do not move."""


class Learner:
    def __init__(self, problem):
        self.nodes = list(problem.graph)
        self.remaining = list(problem.hypotheses)

    def classifier(self):
        return {node for node in self.nodes if 2 * sum(node in each for each in self.remaining) > len(self.remaining)}

    def update(self, node, label):
        self.remaining = [each for each in self.remaining if (node in each) == label]
