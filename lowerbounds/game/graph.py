"""The graph that a learner is given. It is no part of the learner's state, so it must not change."""

from typing import Any, NoReturn

import networkx as nx

from lowerbounds.game.instance import Instance


def _refuse(*arguments: object, **options: object) -> NoReturn:
    raise TypeError("problem.graph is read-only; keep data in the learner, or in problem.graph.copy()")


class _NoAttributes(dict[str, Any]):
    __slots__ = ()
    __setitem__ = __ior__ = setdefault = update = _refuse

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return dict, ()


class ManipulationGraph(nx.DiGraph):  # type: ignore[type-arg]
    """Copies and views, which networkx makes of the same class, are not sealed."""

    def __setattr__(self, name: str, value: object) -> None:
        if vars(self).get("_sealed") == id(self):
            _refuse()
        super().__setattr__(name, value)


def sealed_graph(instance: Instance) -> Any:
    nodes, numbered = instance.nodes, instance.numbered
    graph: Any = ManipulationGraph()
    graph.graph = _NoAttributes()
    graph.add_nodes_from(nodes)
    graph._node.update({node: _NoAttributes() for node in nodes})
    for first in range(0, len(nodes), numbered.size):
        for source, destinations in zip(nodes[first : first + numbered.size], numbered.successors, strict=True):
            for node in destinations:
                destination = nodes[first + node]
                graph._succ[source][destination] = graph._pred[destination][source] = _NoAttributes()
    nx.freeze(graph)._sealed = id(graph)
    return graph
