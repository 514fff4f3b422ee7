"""Union of the version space, as a left fold over observations."""

from collections import namedtuple
from functools import partial, reduce
from operator import or_

Obs = namedtuple("Obs", "shown node label")


def origins(succ, obs):
    return (ns for ns in succ if obs.node in ((ns & obs.shown) or ns))


def explains(succ, obs, h):
    return any(bool(ns & h) == obs.label for ns in origins(succ, obs))


def refine(succ, space, obs):
    return tuple(filter(partial(explains, succ, obs), space))


def union(sets):
    return reduce(or_, sets, frozenset())


class Fold:
    def __init__(self, problem):
        succ = tuple(frozenset(problem.graph[x]) for x in problem.graph)
        self.replay = lambda trace: reduce(partial(refine, succ), trace, problem.hypotheses)
        self.trace = ()

    def classifier(self):
        return union(self.replay(self.trace))

    def update(self, node, label):
        self.trace += (Obs(self.classifier(), node, label),)
