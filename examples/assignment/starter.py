"""Complete this learner, so that it makes at most H - 1 mistakes."""


class Learner:
    def __init__(self, problem):
        """`problem.hypotheses` holds H sets of positive nodes, and `problem.graph` is a networkx.DiGraph."""
        self.hypotheses = list(problem.hypotheses)

    def classifier(self):
        """Return the nodes that you label positive in this round."""
        return set()

    def update(self, node, label):
        """The agent arrived at `node`, and its true label is `label`, 0 or 1."""
