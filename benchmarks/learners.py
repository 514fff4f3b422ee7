"""Learners as users write them: plain containers, and no thought of the search."""

import sys
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"
sys.path.append(str(EXAMPLES))

from cautious import Cautious as Cautious  # noqa: E402


class Voting:
    """Weighted majority with a low threshold, which gives a hypothesis two chances."""

    def __init__(self, problem):
        self.graph = problem.graph
        self.weights = dict.fromkeys(problem.hypotheses, 2)
        self.positives = self.vote()

    def vote(self):
        return sorted({node for hypothesis, weight in self.weights.items() if weight for node in hypothesis})

    def classifier(self):
        return self.positives

    def update(self, node, label):
        if label == 0 and node in self.positives:
            for hypothesis, weight in self.weights.items():
                if weight and node in hypothesis:
                    self.weights[hypothesis] = weight - 1
            self.positives = self.vote()


class OneAtATime:
    """Plays a hypothesis until it errs, and then the next."""

    def __init__(self, problem):
        self.hypotheses = problem.hypotheses
        self.index = 0

    def classifier(self):
        return self.hypotheses[self.index]

    def update(self, node, label):
        if (node in self.hypotheses[self.index]) != label:
            self.index = min(self.index + 1, len(self.hypotheses) - 1)


class Eager:
    """Labels what most hypotheses label, until a mistake points to one of them. Its worst case needs a long wait."""

    def __init__(self, problem):
        self.hypotheses = problem.hypotheses
        self.positives = {v for v in problem.graph if 2 * sum(v in h for h in self.hypotheses) > problem.size}
        self.settled = False

    def classifier(self):
        return self.positives

    def update(self, node, label):
        if not self.settled and (node in self.positives) != label:
            agreeing = [h for h in self.hypotheses if (node in h) == label]
            if len(agreeing) == 1:
                self.positives, self.settled = agreeing[0], True


class Restless:
    """Never settles: it labels a window of the nodes that moves on in every round."""

    def __init__(self, problem, width=8):
        self.nodes, self.width = sorted(problem.graph), width
        self.round = 0

    def classifier(self):
        start = self.round % len(self.nodes)
        return set(self.nodes[start : start + self.width])

    def update(self, node, label):
        self.round += 1
