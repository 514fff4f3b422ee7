"""Games played by a plain loop, with a real learner that is never copied. It imports nothing from lowerbounds."""

from random import Random
from types import SimpleNamespace

import brute
import networkx as nx


def problem_of(graph, hypotheses, ldim):
    looped = nx.DiGraph(graph)
    looped.add_edges_from((x, x) for x in graph)
    k_in, k_out = (max(degree for _, degree in degrees) for degrees in (looped.in_degree, looped.out_degree))
    hypotheses = tuple(map(frozenset, hypotheses))
    return SimpleNamespace(
        graph=nx.freeze(looped), hypotheses=hypotheses, size=len(hypotheses), ldim=ldim, k_in=k_in, k_out=k_out
    )


def mistakes_in_a_game(learner, problem, target, rounds, model, seed=None):
    """Without a seed, the agents force a mistake whenever they can. With one, they often do not."""
    neighbours, random, mistakes, options = brute.neighbours_of(problem.graph), Random(seed), 0, {}
    for _ in range(rounds):
        classifier = frozenset(learner.classifier())
        if classifier not in options:
            options[classifier] = sorted(brute.shown(neighbours, target, classifier, None, model, None))
        wrong = [(node, label) for node, label in options[classifier] if (node in classifier) != label]
        node, label = random.choice(wrong if wrong and (seed is None or random.random() < 0.5) else options[classifier])
        mistakes += (node in classifier) != label
        learner.update(node, label)
    return mistakes


def follows_the_loop(learner, trace, rounds):
    """True if the learner plays the classifiers of a trace, as JSON, with its loop repeated up to so many rounds."""
    listed, classifier = [], set()
    for each in trace["rounds"]:
        classifier = classifier - set(each["removed"]) | set(each["added"])
        listed.append((classifier, each["observed"], each["label"]))
    cycle = listed[trace["loop"] :]
    for expected, node, label in listed + cycle * (rounds // len(cycle)):
        if set(learner.classifier()) != expected:
            return False
        learner.update(node, label)
    return True
