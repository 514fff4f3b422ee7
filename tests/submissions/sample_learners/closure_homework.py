"""Closure algorithm: predict the intersection of the hypotheses that are still possible."""

import copy

DEBUG = False


def debug(*args):
    if DEBUG:
        print("[debug]", *args)


class ClosureAlgorithm:
    def __init__(self, problem):
        # part (a): set up the version space
        self.graph = problem.graph
        self.H = [set(h) for h in problem.hypotheses]
        self.history = []

    def classifier(self):
        # part (b): only say yes if everybody agrees
        answer = copy.copy(self.H[0])
        for h in self.H[1:]:
            answer &= h
        return answer

    def update(self, node, label):
        # part (c)
        backup = copy.deepcopy(self.H)
        neighbours = set(self.graph.neighbors(node))
        for h in backup:
            if label == 1 and len(h & neighbours) == 0:
                self.H.remove(h)
            if label == 0 and node in h:
                self.H.remove(h)
        if len(self.H) == 0:
            # this shouldn't happen but sometimes it does??
            debug("empty version space at", node)
            self.H = backup
        self.history.append({"node": node, "label": label, "left": len(self.H)})
