"""A seventh construction, written against the public API.

n sources point to one sink, and each hypothesis labels one source. With `revealed-arb` agents every
deterministic learner makes n - 1 mistakes, although no agent has more than one place to go: the
in-degree alone costs a factor. With `revealed-std` agents one mistake is enough.

    lowerbounds attack experts examples/funnel.py:n=5
    lowerbounds prove examples/funnel.py
"""

from dataclasses import dataclass
from typing import ClassVar

from lowerbounds import Agents, Case, HypothesisFamily, IndexedConstruction, NodeFamily, observe, send


@dataclass(frozen=True)
class Funnel(IndexedConstruction):
    """n sources that point to one sink; the hypotheses are the sources."""

    n: int

    promise = "d*(n - 1)"
    agents = Agents("revealed-arb")
    least: ClassVar = {"n": 1}

    sink = NodeFamily("sink")
    sources = NodeFamily("s{}", "n", to=lambda self, i: self.sink)
    targets = HypothesisFamily("s{}", "n", positive=lambda self, i: self.sources[i])

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        return self.n - 1 if agents == self.agents else None

    def cases(self) -> list[Case]:
        return [
            Case(
                "positive sink",
                when=lambda view: view.label(self.sink),
                move=lambda view: send(self.sink, 0),
                says="The sink is negative under every hypothesis.",
            ),
            Case(
                "positive source",
                when=lambda view: view.some_positive(self.sources),
                move=lambda view: send(view.positive(self.sources), 0),
                says="That source is not the target, which rules out one hypothesis at most.",
                drops=1,
            ),
            Case(
                "all negative",
                when=lambda view: True,
                move=lambda view: observe(self.sink, 1),
                says="The target breaks its tie towards the sink, and the learner cannot tell who came.",
            ),
        ]
