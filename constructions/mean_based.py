"""Mean-based agents: two hypotheses, and Ω(√T) mistakes in expectation.

The graph is L - B - R, and the hypotheses label L or R. For T/2 rounds the adversary sends B, which fits
both. Then the leaf that the learner has favoured becomes a decoy, and the other one the target. From
then on each round is a mistake with probability at least σ_t: exp(-ε_t(t - 1 - T/2))/3 for
multiplicative weights, and ε_t/3 for ε-greedy. The 3 is the out-degree of B, and the exponent uses the
sum of past classifiers; the paper has 2 and their average.

    lowerbounds attack conservative mean-based --rounds 1000
"""

import math
from dataclasses import dataclass
from typing import ClassVar

lazy import networkx as nx

from lowerbounds import Agents, Case, Construction, InputError, Move, View, send

OTHER = {"L": "R", "R": "L"}


def first_half(view: View) -> bool:
    return view.round <= (view.rounds or 0) // 2


def decoy(view: View) -> str:
    """The leaf that weighed more at half time. The phase remembers it."""
    if view.phase in OTHER:
        return str(view.phase)
    return "L" if view.weight("L") >= view.weight("R") else "R"


def centre_leads(view: View) -> bool:
    return view.weight("B") > view.weight(decoy(view))


def send_decoy(view: View) -> Move:
    return send(decoy(view), 0, then=decoy(view))


@dataclass(frozen=True)
class MeanBased(Construction):
    """Three nodes L - B - R; the hypothesis left labels L, and right labels R."""

    source = "Shao, Xie and Yang 2025, Observation C.1"
    promise = "Ω(sqrt(T)) in expectation"
    invariant = (
        "In round `t` of the second half the target outweighs the decoy by at most `t - 1 - T/2`. So the agent "
        "makes a move that the learner gets wrong with probability at least `σ_t`. Their sum is the count."
    )
    significance = (
        "At the rate `1/sqrt(T)`, the terms `σ_t` of the second half sum to a fixed multiple of `sqrt(T)`. So two "
        "hypotheses and three nodes are enough for mistakes that grow with the length of the game."
    )
    glossary: ClassVar = {
        "Decoy": "Of L and R, the one with more weight at half time, or L on a tie. The target labels the other. "
        "The adversary's phase is the decoy's name.",
        "`σ_t`": "The least chance of a mistake in round `t`: `exp(-rate*(t - 1 - T/2))/3` for `mult-weights` agents. "
        "For `eps-greedy` agents, who take a uniform neighbour with probability `rate`, it is `rate/3`.",
    }
    agents = Agents("mult-weights")

    def __post_init__(self) -> None:
        if self.d != 1:
            raise InputError("mean-based has one copy only, so it takes no d.")
        super().__post_init__()

    def graph(self) -> nx.Graph[str]:
        return nx.Graph([("L", "B"), ("B", "R")])

    def hypotheses(self) -> dict[str, list[str]]:
        return {"left": ["L"], "right": ["R"]}

    def layout(self) -> dict[str, tuple[float, float]]:
        return {"L": (0, 1), "B": (0.5, 0), "R": (1, 1)}

    def guarantee(self, agents: Agents, rounds: int | None) -> float | None:
        if not agents.random or rounds is None:
            return None
        half = rounds // 2
        rates = [float(agents.rate_at(t, rounds)) for t in range(half + 1, rounds + 1)]
        return math.fsum(agents.least_odds(rate, lag) for lag, rate in enumerate(rates)) / 3

    def finished(self, view: View) -> bool:
        return False

    def cases(self) -> list[Case]:
        return [
            Case(
                "first half",
                when=first_half,
                move=lambda view: send("B", 1),
                says="B's true label is 1 under both hypotheses, so the learner must guess a side.",
                mistake=False,
            ),
            Case(
                "centre leads, positive",
                when=lambda view: centre_leads(view) and view.label("B"),
                move=send_decoy,
                says="The decoy's true label is 0, and it most likely moves to B.",
                mistake=False,
                drops=1,
            ),
            Case(
                "centre leads, negative",
                when=centre_leads,
                move=lambda view: send(OTHER[decoy(view)], 1, then=decoy(view)),
                says="The agent at the target's node has true label 1, and has a fair chance of moving to B.",
                mistake=False,
                drops=1,
            ),
            Case(
                "centre trails, decoy positive",
                when=lambda view: view.label(decoy(view)),
                move=send_decoy,
                says="The decoy's true label is 0, and it most likely stays.",
                mistake=False,
                drops=1,
            ),
            Case(
                "centre trails, decoy negative",
                when=lambda view: True,
                move=lambda view: send("B", 1, then=decoy(view)),
                says="B's true label is 1, and it may still be drawn to the decoy, which is labelled negative.",
                mistake=False,
            ),
        ]
