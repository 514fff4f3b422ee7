"""Learners as users write them: plain containers, and no thought of the search."""


class Cautious:
    """Labels whatever some remaining hypothesis labels."""

    def __init__(self, problem):
        self.possible = list(problem.hypotheses)

    def classifier(self):
        return {node for hypothesis in self.possible for node in hypothesis}

    def update(self, node, label):
        if label == 0:
            self.possible = [hypothesis for hypothesis in self.possible if node not in hypothesis]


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
    """Labels what most hypotheses label, and after a false positive plays a hypothesis that avoids it."""

    def __init__(self, problem):
        self.hypotheses = problem.hypotheses
        self.positives = {v for v in problem.graph if 2 * sum(v in h for h in self.hypotheses) > problem.size}

    def classifier(self):
        return self.positives

    def update(self, node, label):
        if label == 0 and node in self.positives:
            self.positives = next((h for h in self.hypotheses if node not in h), self.positives)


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
