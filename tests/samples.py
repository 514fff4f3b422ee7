"""Seeded random instances and learners."""

from fractions import Fraction
from random import Random

import networkx as nx

from lowerbounds import Agents

FINITE_MODELS = [
    Agents("revealed-std"),
    Agents("revealed-arb"),
    *(Agents("weighted", gamma=g, ties=ties) for g in ("0", "1/100", "1/2") for ties in ("arbitrary", "stay")),
]
LONG_MEMORY_MODELS = [
    Agents("weighted", gamma=g, ties=ties) for g in ("2/3", "9/10", "1") for ties in ("arbitrary", "stay")
]


def model_of(agents):
    """The agents as the arguments that `brute` takes."""
    return agents.model, None if agents.gamma is None else Fraction(agents.gamma), agents.ties


def random_instance(seed, most_nodes=5, most_hypotheses=5):
    random = Random(seed)
    nodes = [f"n{i}" for i in range(random.randint(2, most_nodes))]
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    density = random.choice([0.2, 0.35, 0.6])
    graph.add_edges_from((x, v) for x in nodes for v in nodes if x != v and random.random() < density)
    drawn = [tuple(v for v in nodes if random.random() < 0.35) for _ in range(random.randint(2, most_hypotheses))]
    return graph, [frozenset(h) for h in dict.fromkeys(drawn)]


def copies_of(graph, hypotheses, d):
    """d copies with their product class, listed in full."""
    whole, product = nx.DiGraph(), [frozenset()]
    for c in range(1, d + 1):
        whole.update(nx.relabel_nodes(graph, {v: f"{v}@{c}" for v in graph}))
        product = [earlier | {f"{v}@{c}" for v in h} for earlier in product for h in hypotheses]
    return whole, product


class Automaton:
    """A random classifier in each of a few states, and a random next state for each observation."""

    def __init__(self, problem, seed=0, states=4, density=0.4):
        random = Random(seed)
        self.nodes = tuple(sorted(problem.graph))
        self.outputs = tuple(tuple(v for v in self.nodes if random.random() < density) for _ in range(states))
        self.moves = tuple(tuple(random.randrange(states) for _ in 2 * self.nodes) for _ in range(states))
        self.state = 0

    def classifier(self):
        return self.outputs[self.state]

    def update(self, node, label):
        self.state = self.moves[self.state][2 * self.nodes.index(node) + label]


class Settling(Automaton):
    """An automaton that a few mistakes turn into Algorithm 2, so that its worst case is mostly finite.

    Until then it also reacts to rounds without a mistake.
    """

    def __init__(self, problem, seed=0):
        super().__init__(problem, seed, states=3, density=0.2)
        self.state = (0, seed % 4, tuple(problem.hypotheses))

    def classifier(self):
        mood, whims, alive = self.state
        return set().union(*alive) ^ set(self.outputs[mood] if whims else ())

    def update(self, node, label):
        mood, whims, alive = self.state
        whims = max(0, whims - ((node in self.classifier()) != label))
        mood = self.moves[mood][2 * self.nodes.index(node) + label] if whims else 0
        self.state = (mood, whims, tuple(h for h in alive if label or node not in h))


class Doubting:
    """Plays the hypotheses that have erred least, perturbed until a few mistakes. It uses any origin it is told."""

    def __init__(self, problem, seed=0):
        random, self.nodes = Random(seed), tuple(sorted(problem.graph))
        self.hypotheses, self.most = tuple(problem.hypotheses), problem.errors + 1
        self.whims = tuple(frozenset(v for v in self.nodes if random.random() < 0.25) for _ in range(5))
        self.state = (0, seed % 3, (0,) * len(self.hypotheses))

    def playing(self, origin):
        mood, whims, errors = self.state
        best = [h for h, count in zip(self.hypotheses, errors, strict=True) if count == min(errors)]
        place = 0 if origin is None else self.nodes.index(origin)
        return best, self.whims[(mood + place) % 5] if whims else frozenset()

    def learn(self, node, label, origin, positives):
        mood, whims, errors = self.state
        whims = max(0, whims - ((node in positives) != label))
        mood = (mood + self.nodes.index(node if origin is None else origin) + len(positives)) % 5 if whims else 0
        charged = (count + (not label and node in h) for h, count in zip(self.hypotheses, errors, strict=True))
        self.state = (mood, whims, tuple(min(count, self.most) for count in charged))


class DoubtingUnion(Doubting):
    def classifier(self, origin=None):
        best, whim = self.playing(origin)
        return frozenset().union(*best) ^ whim

    def update(self, node, label, origin=None):
        self.learn(node, label, origin, self.classifier())


class DoubtingDraw(Doubting):
    def distribution(self, origin=None):
        best, whim = self.playing(origin)
        return [(Fraction(2, 3), frozenset().union(*best)), (Fraction(1, 3), best[0] ^ whim)]

    def update(self, node, label, drawn, origin=None):
        self.learn(node, label, origin, drawn)
