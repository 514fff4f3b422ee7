"""A seventh construction, written against the public API.

n sources point to one sink, and each hypothesis labels one source. With `revealed-arb` agents every
deterministic learner makes n - 1 mistakes, although no agent has more than one place to go: the
in-degree alone costs a factor. With `revealed-std` agents one mistake is enough.

    lowerbounds attack experts examples/funnel.py:n=5
"""

from dataclasses import dataclass
from typing import ClassVar

import networkx as nx

from lowerbounds import Agents, Case, Construction, observe, send


@dataclass(frozen=True)
class Funnel(Construction):
    """n sources that point to one sink; the hypotheses are the sources."""

    n: int

    promise = "d(n - 1)"
    agents = Agents("revealed-arb")
    least: ClassVar = {"n": 1}

    def sources(self) -> list[str]:
        return [f"s{i + 1}" for i in range(self.n)]

    def graph(self) -> nx.DiGraph:
        return nx.DiGraph((source, "sink") for source in self.sources())

    def hypotheses(self) -> dict[str, list[str]]:
        return {source: [source] for source in self.sources()}

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.n - 1 if agents == self.agents else None

    def cases(self) -> list[Case]:
        sources = frozenset(self.sources())
        return [
            Case(
                "positive sink",
                when=lambda view: view.label("sink"),
                move=lambda view: send("sink", 0),
                says="The sink is negative under every hypothesis.",
            ),
            Case(
                "positive source",
                when=lambda view: view.some_positive(sources),
                move=lambda view: send(view.positive(sources), 0),
                says="That source is not the target, which rules out one hypothesis at most.",
                drops=1,
            ),
            Case(
                "all negative",
                when=lambda view: True,
                move=lambda view: observe("sink", 1),
                says="The target breaks its tie towards the sink, and the learner cannot tell who came.",
            ),
        ]
