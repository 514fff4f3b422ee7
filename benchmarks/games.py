"""Instances from fresh seeds, under shuffled names, and the rules as the peers need them."""

import networkx as nx

import lowerbounds


def shuffled(graph, hypotheses, random):
    """The same instance with new names, and its nodes and hypotheses in a new order."""
    nodes = random.sample(list(graph), len(graph))
    names = {node: f"v{number}" for node, number in zip(nodes, random.sample(range(10**6), len(nodes)), strict=True)}
    renamed = nx.DiGraph()
    renamed.add_nodes_from(names.values())
    renamed.add_edges_from((names[x], names[v]) for x, v in graph.edges)
    distinct = list(dict.fromkeys(frozenset(names[v] for v in each) for each in hypotheses))
    return renamed, random.sample(distinct, len(distinct))


def unstructured(random, nodes, hypotheses):
    """Mean out-degree 2, and distinct hypotheses of 1 to 3 positives."""
    graph, drawn = nx.gnm_random_graph(nodes, 2 * nodes, seed=random, directed=True), {}
    while len(drawn) < hypotheses:
        drawn[frozenset(random.sample(range(nodes), random.randint(1, 3)))] = None
    return shuffled(graph, drawn, random)


def catalogued(name, random):
    """A construction's instance, without its adversary."""
    data = lowerbounds.export(name).instance
    return shuffled(nx.DiGraph(data.edges), data.hypotheses.values(), random)


class Rules:
    """Neighbours, and for each agent the numbers of the hypotheses that give it each label."""

    def __init__(self, graph, hypotheses):
        self.nodes = list(graph)
        self.everything = frozenset(range(len(hypotheses)))
        self.out = {x: frozenset([x, *graph.successors(x)]) for x in graph}
        self.into = {v: [v, *graph.predecessors(v)] for v in graph}
        ones = {x: frozenset(n for n, h in enumerate(hypotheses) if h & self.out[x]) for x in graph}
        self.giving = {x: (self.everything - ones[x], ones[x]) for x in graph}

    def best(self, agent, score):
        top = max(map(score, self.out[agent]))
        return sorted(v for v in self.out[agent] if score(v) == top)

    def observations(self, alive, score, stays=False):
        """Each (node, label) with its survivors, where agents maximise `score` and break ties at will, or stay."""
        seen = {}
        for agent in self.nodes:
            best = self.best(agent, score)
            for node in [agent] if stays and agent in best else best:
                for label in (0, 1):
                    if left := alive & self.giving[agent][label]:
                        seen[node, label] = seen.get((node, label), left) | left
        return seen
