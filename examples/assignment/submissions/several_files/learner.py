"""Keeps its hypotheses in a module of its own, which expects every negative agent to rule one out."""

import candidates


class Learner:
    def __init__(self, problem):
        self.remaining = list(problem.hypotheses)

    def classifier(self):
        return set().union(*self.remaining)

    def update(self, node, label):
        if label == 0:
            candidates.drop_one(self.remaining, node)
