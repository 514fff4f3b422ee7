"""Rules out a node after a false positive, and not the hypotheses that hold it. That is enough only for small ones."""


class Learner:
    def __init__(self, problem):
        self.positive = set().union(*problem.hypotheses)

    def classifier(self):
        return self.positive

    def update(self, node, label):
        if label == 0:
            self.positive.discard(node)
