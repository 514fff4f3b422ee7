"""Accepts what any remaining hypothesis accepts. Each mistake is a false positive, and rules one of them out."""


class Learner:
    def __init__(self, problem):
        self.remaining = list(problem.hypotheses)

    def classifier(self):
        return set().union(*self.remaining)

    def update(self, node, label):
        if label == 0:
            self.remaining = [each for each in self.remaining if node not in each]
