"""Store observations as clauses and label positive every node that some model makes true."""

from functools import cached_property


class Unsatisfiable(Exception):
    pass


class KnowledgeBase:
    def __init__(self):
        self.false = set()
        self.clauses = set()

    def deny(self, atom):
        self.false.add(atom)
        self.clauses = {c - {atom} for c in self.clauses}

    def require_any(self, atoms):
        new = frozenset(atoms) - self.false
        if not any(c <= new for c in self.clauses):  # subsumption
            self.clauses = {c for c in self.clauses if not new <= c} | {new}

    def satisfied_by(self, model):
        return self.false.isdisjoint(model) and all(c & model for c in self.clauses)


class BraveReasoner:
    def __init__(self, problem):
        self.problem = problem
        self.kb = KnowledgeBase()

    @cached_property
    def siblings(self):
        g = self.problem.graph
        return {v: {u for x in g.predecessors(v) for u in g.successors(x)} for v in g}

    @cached_property
    def models(self):
        found = [h for h in self.problem.hypotheses if self.kb.satisfied_by(h)]
        if not found:
            raise Unsatisfiable("no hypothesis fits the observations")
        return found

    def classifier(self):
        return {atom for model in self.models for atom in model}

    def update(self, node, label):
        if label:
            self.kb.require_any(self.siblings[node])
        else:
            self.kb.deny(node)
        self.__dict__.pop("models", None)
