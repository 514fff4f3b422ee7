"""Play each hypothesis in turn, moving on to the next after a mistake."""

from itertools import cycle


class Enumerator:
    def __init__(self, problem):
        self._candidates = cycle(problem.hypotheses)
        self.current = next(self._candidates)
        self.rejected = []

    def classifier(self):
        return self.current

    def update(self, node, label):
        if (node in self.current) == label:
            return
        # The target itself never errs, so it can't be this one.
        self.rejected.append(self.current)
        self.current = next(self._candidates)

    def __str__(self):
        return "trying {} ({} rejected)".format(sorted(self.current), len(self.rejected))
