"""Converting instances and games, whose nodes are numbered, to and from the data of files, whose nodes are named."""

lazy import networkx as nx

from lowerbounds.core.bits import members
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.formats.trace_file import Annotations, Round, Trace
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules


def data_of(instance: Instance, agents: Agents | None = None) -> InstanceData:
    numbered = instance.numbered
    names = numbered.names if instance.copies > 1 else instance.names
    edges = [(names[x], names[v]) for x, nodes in enumerate(numbered.successors) for v in nodes if v != x]
    positives = [list(map(names.__getitem__, members(nodes))) for nodes in numbered.hypotheses]
    hypotheses = {name: positives[number] for name, number in numbered.hypothesis_numbers.items()}
    return InstanceData(list(names), edges, hypotheses, instance.copies, agents)


def instance_from(data: InstanceData) -> Instance:
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(data.nodes)
    graph.add_edges_from(data.edges)
    return Instance(graph, data.hypotheses, copies=data.copies, agents=data.agents)


def rules_in(trace: Trace, instance: Instance | None = None) -> Rules:
    """Give the `instance` if its nodes are not the trace's strings."""
    return Rules(instance or instance_from(trace.instance), trace.agents, trace.variant)


def trace_of(
    referee: Referee,
    learner: str | None = None,
    *,
    passes: int = 1,
    data: InstanceData | None = None,
    annotations: Annotations | None = None,
) -> Trace:
    """The game as a trace, with its target and true agents chosen.

    A loop is written out `passes` times, and the last pass is the one marked.
    """
    instance = referee.instance
    played = list(zip(referee.rounds, referee.true_agents(), strict=True))
    loop = referee.loop
    if loop is not None:
        cycle = played[loop:]
        played += cycle * (passes - 1)
        loop = len(played) - len(cycle)
    rounds, before = [], 0
    for (classifier, step, _), agent in played:
        added, removed = instance.named(classifier & ~before), instance.named(before & ~classifier)
        rounds.append(Round(added, removed, instance.names[agent], instance.names[step.node], step.label, step.case))
        before = classifier
    target = instance.joined(instance.numbered.hypotheses[number] for number in referee.target())
    data = data or data_of(instance)
    told, variant = annotations or Annotations(), referee.rules.variant
    return Trace(data, referee.agents, rounds, instance.named(target), loop, learner, told, variant)
