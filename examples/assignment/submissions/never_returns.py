"""Forgets to advance its index, so the loop in `update` may never end."""


class Learner:
    def __init__(self, problem):
        self.remaining = list(problem.hypotheses)

    def classifier(self):
        return set().union(*self.remaining)

    def update(self, node, label):
        index = 0
        while label == 0 and index < len(self.remaining):
            if node in self.remaining[index]:
                del self.remaining[index]
