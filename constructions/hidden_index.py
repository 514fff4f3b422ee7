"""The hidden index: even a randomized learner makes Ω(min(n, √T)) mistakes, with a Littlestone dimension of 1.

Each u_i is joined to every p_j but p_i. L is joined to every u_i, R to every p_j, and z to R. Each hypothesis
labels one p_j, and the target p_t is drawn uniformly and kept hidden. The agent u_t would give t away at once, but
only to a classifier that risks a mistake on L, z or R. So the adversary punishes any such risk that has probability
θ or more, and otherwise sends u_t, about whom the learner then learns too slowly. The count is an average over the
n targets: against any one of them, a learner can be lucky.

This is our reading of Theorem 6 of Hutton, Melrod and Shao. The count is theirs, and is sampled here, not proved.

    lowerbounds attack uniform-mix hidden-index:n=8 --rounds 200
"""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

lazy import networkx as nx

from lowerbounds import Agents, Case, Construction, InputError, View, send


def threshold(rounds: int) -> Fraction:
    """θ, which is about 1/√(12T)."""
    return Fraction(1, math.isqrt(12 * rounds - 1) + 1)


def likely(event: Callable[[Set[str]], bool]) -> Callable[[Any], bool]:
    return lambda view: bool(view.chance(event) >= threshold(view.rounds))


@dataclass(frozen=True)
class HiddenIndex(Construction):
    """`n` nodes u and `n` nodes p, all joined unless their numbers agree, and L, R, z; a hypothesis labels one p."""

    n: int

    source = "Hutton, Melrod and Shao 2026, Theorem 6"
    promise = "Ω(min(n, sqrt(T))) in expectation, also for randomized learners"
    invariant = (
        "A round of the first three cases is a mistake with probability `theta` or more. In the last case the "
        "learner is unlikely to find the target, and until it does, it errs there more often than not."
    )
    significance = (
        "It holds on average over the `n` targets, so drawing does not keep the mistakes near the "
        "Littlestone dimension, which is 1. The count is our source's. We have tested it on samples, and not proved it."
    )
    glossary: ClassVar = {
        "`theta`": "`1/ceil(sqrt(12*T))`. The adversary acts on any event that is at least this likely."
    }
    agents = Agents("revealed-arb", ties="stay")
    hides_target = True
    least: ClassVar = {"n": 2}

    def __post_init__(self) -> None:
        if self.d != 1:
            raise InputError("hidden-index has one copy only, so it takes no d.")
        super().__post_init__()

    def size(self) -> dict[str, int]:
        return {"nodes": 2 * self.n + 3, "edges": 2 * self.n * (self.n + 1) + 2}

    def row(self, letter: str) -> list[str]:
        return [f"{letter}{i + 1}" for i in range(self.n)]

    def graph(self) -> nx.Graph[str]:
        graph: nx.Graph[str] = nx.Graph()
        graph.add_nodes_from([*self.row("p"), *self.row("u"), "L", "R", "z"])  # ties go to the first in this order
        graph.add_edges_from((u, p) for u in self.row("u") for p in self.row("p") if u[1:] != p[1:])
        graph.add_edges_from([*(("L", u) for u in self.row("u")), *(("R", p) for p in self.row("p")), ("z", "R")])
        return graph

    def hypotheses(self) -> dict[str, list[str]]:
        return {p: [p] for p in self.row("p")}

    def layout(self) -> dict[str, tuple[float, float]]:
        middle = (self.n - 1) / 2
        rows = {
            name: (float(x), y) for y, letter in ((1.0, "u"), (2.5, "p")) for x, name in enumerate(self.row(letter))
        }
        return rows | {"L": (middle, 0), "R": (middle, 3.5), "z": (middle + 1.5, 3.5)}

    def guarantee(self, agents: Agents, rounds: int | None) -> float | None:
        if rounds is None or not (agents.sees_classifier and agents.ties == "stay"):
            return None
        theta = threshold(rounds)
        tries = min(self.n // 2, math.floor(1 / (6 * theta)), rounds // 2)
        return float(min(theta * rounds / 2, Fraction(tries, 4)))

    def finished(self, view: View) -> bool:
        return False

    def cases(self) -> list[Case]:
        left, right = {"L", *self.row("u")}, {"R", "z"}
        positive_side = right.union(self.row("p"))

        def hidden(view: Any) -> str:
            return f"u{view.target + 1}"

        return [
            Case(
                "left is risked",
                when=likely(lambda positives: not positives.isdisjoint(left)),
                move=lambda view: send("L", 0),
                says="L's true label is 0 under every hypothesis, and it reaches any positive u.",
                mistake=False,
            ),
            Case(
                "right is risked",
                when=likely(lambda positives: not positives.isdisjoint(right)),
                move=lambda view: send("z", 0),
                says="z's true label is 0 under every hypothesis, and it reaches R.",
                mistake=False,
            ),
            Case(
                "nothing is offered",
                when=likely(lambda positives: positives.isdisjoint(positive_side)),
                move=lambda view: send("R", 1),
                says="R's true label is 1 under every hypothesis, and with no positive neighbour it stays.",
                mistake=False,
            ),
            Case(
                "the hidden agent",
                when=lambda view: True,
                move=lambda view: send(hidden(view), 0),
                says="Only this u cannot reach the target. It moves to any other positive p, unrecognised.",
                mistake=False,
                drops=None,
            ),
        ]
