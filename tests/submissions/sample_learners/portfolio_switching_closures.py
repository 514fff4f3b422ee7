"""Rotate through a portfolio of voting rules, switching whenever a mistake teaches nothing."""

from collections import deque


def at_least(share):
    def rule(votes, total):
        return votes > 0 and votes >= share * total

    rule.__name__ = f"at_least_{share:g}"
    return rule


RULES = {
    "majority": at_least(0.5),
    "quarter": at_least(0.25),
    "anyone": at_least(0),
}


class Portfolio:
    def __init__(self, problem, order=("majority", "quarter", "anyone")):
        self.nodes = problem.graph.nodes
        self.live = dict(enumerate(problem.hypotheses))
        self.queue = deque(order)
        self.blame = {name: 0 for name in order}
        self.notes = ""

    def says(self, v):
        return RULES[self.queue[0]](sum(v in h for h in self.live.values()), len(self.live))

    def classifier(self):
        yield from (v for v in self.nodes if self.says(v))

    def update(self, node, label):
        if self.says(node) == label:
            return
        self.blame[self.queue[0]] += 1
        if label:
            self.queue.rotate(-1)
            self.notes += f"missed {node}, now using {self.queue[0]}\n"
        else:
            for i in [i for i, h in self.live.items() if node in h]:
                del self.live[i]

    def __repr__(self):
        return f"<Portfolio rule={self.queue[0]} live={len(self.live)} blame={self.blame}>"
