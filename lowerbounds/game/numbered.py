"""One copy of an instance, with nodes and hypotheses as integers and their sets as bitmasks."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.littlestone import Littlestone


class NumberedInstance:
    """A graph with self-loops and a class of distinct hypotheses."""

    def __init__(
        self, names: Sequence[str], edges: Iterable[tuple[int, int]], hypotheses: Mapping[str, Sequence[int]]
    ) -> None:
        self.names = tuple(names)
        self.size = len(names)
        self.all_nodes = (1 << self.size) - 1

        reach = [{node} for node in range(self.size)]
        for source, destination in edges:
            reach[source].add(destination)
        self.successors = tuple(tuple(sorted(nodes)) for nodes in reach)
        self.reach = tuple(map(mask_of, self.successors))
        """For each agent, the nodes that it can move to."""
        sources: list[list[int]] = [[] for _ in names]
        for source, destinations in enumerate(self.successors):
            for destination in destinations:
                sources[destination].append(source)
        self.predecessors = tuple(map(tuple, sources))

        numbers: dict[int, int] = {}
        first_names: list[str] = []
        labelling = [0] * self.size
        self.hypothesis_numbers: dict[str, int] = {}
        """By name. Two names for one set of positives share a number."""
        for name, positives in hypotheses.items():
            number = self.hypothesis_numbers[name] = numbers.setdefault(mask_of(positives), len(numbers))
            if number == len(first_names):
                first_names.append(name)
                bit = 1 << number
                for node in positives:
                    labelling[node] |= bit
        self.hypothesis_names = tuple(first_names)
        self.hypotheses = tuple(numbers)
        """For each hypothesis, its positive nodes."""
        self.all_hypotheses = (1 << len(numbers)) - 1
        self.labelling = tuple(labelling)
        """For each node, the hypotheses that label it positive."""
        self.qualifying = tuple(self.labelling_any(nodes) for nodes in self.successors)
        """For each agent, the hypotheses under which its true label is 1."""

    def labelling_any(self, nodes: Iterable[int]) -> int:
        """The hypotheses that label at least one of the nodes positive."""
        hypotheses = 0
        for node in nodes:
            hypotheses |= self.labelling[node]
        return hypotheses

    def union(self, hypotheses: int) -> int:
        """The nodes that at least one of the hypotheses labels positive."""
        nodes = 0
        for number in members(hypotheses):
            nodes |= self.hypotheses[number]
        return nodes

    def fitting(self, agents: Iterable[int], label: int) -> int:
        """The hypotheses under which at least one of the agents has this true label."""
        hypotheses = 0
        for agent in agents:
            hypotheses |= self.qualifying[agent] if label else self.all_hypotheses ^ self.qualifying[agent]
        return hypotheses

    @cached_property
    def numbers(self) -> Mapping[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def neighbourhoods(self) -> tuple[int, ...]:
        """The distinct sets of two or more nodes among which some agent chooses."""
        return tuple(nodes for nodes in dict.fromkeys(self.reach) if nodes & (nodes - 1))

    @cached_property
    def littlestone(self) -> Littlestone:
        return Littlestone(self.labelling)
