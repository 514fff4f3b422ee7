"""Prune a bipartite hypothesis-node graph and label the nodes that still have a supporter."""

import networkx as nx


class SupportGraph:
    def __init__(self, problem):
        self.G = nx.DiGraph(problem.graph)
        nx.set_node_attributes(self.G, 0, "visits")
        self.B = nx.Graph()
        self.B.add_nodes_from(self.G, bipartite=0)
        for i, h in enumerate(problem.hypotheses):
            self.B.add_node(i, bipartite=1)
            self.B.add_edges_from((i, v) for v in sorted(h))

    def classifier(self):
        return (v for v in self.G if self.B.degree(v) > 0)

    def update(self, node, label):
        self.G.nodes[node]["visits"] += 1
        if label == 0:
            # wherever the agent came from, all of its options are negative
            options = [set(self.G[x]) for x in self.G.predecessors(node)]
            cleared = set.intersection(*options)
            self.B.remove_nodes_from(nx.node_boundary(self.B, cleared))

    def busiest(self, k=3):
        visits = nx.get_node_attributes(self.G, "visits")
        return sorted(visits, key=visits.get, reverse=True)[:k]
