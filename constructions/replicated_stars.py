"""Replicated stars: agents with a long memory cost a factor of 1/(1 - γ).

There are n stars L - B - R. Hypothesis i labels the R of star i and the L of every other star. The
adversary waits until L far outweighs R on one star, makes that star the target, and collects a mistake
in every round until the agents have forgotten. Every deterministic learner makes min(n - 1, K(γ))
mistakes, for 0 < γ < 1 and either tie rule, where K(γ) is about ln(3/2)/(1 - γ).

The table of cases replaces the case analysis of the paper's Appendix B.3, whose last phase leaves out the
case that L outweighs B.

    lowerbounds attack left-first replicated-stars:n=50 --gamma 99/100
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from lowerbounds import (
    Agents,
    Case,
    HypothesisFamily,
    IndexedConstruction,
    NodeFamily,
    View,
    cache_numbers,
    rounds_above_one,
    send,
)


@cache_numbers
def forced_after_commit(gamma: Fraction) -> int:
    """k: the number of j ≥ 0 with γ^j·(2 + γ) > 1 + γ. K(γ) is k + 1."""
    return rounds_above_one(gamma, (2 + gamma) / (1 + gamma))


@cache_numbers
def lead_needed(gamma: Fraction) -> Fraction:
    """θ: a lead of L over R above this is there for k rounds. It is below 1/(1 - γ²)."""
    return (gamma ** (1 - forced_after_commit(gamma)) - 1) / (1 - gamma)


def discount(view: View) -> Fraction:
    gamma = view.agents.gamma
    if gamma is None or not 0 < gamma < 1:
        raise ValueError("the argument needs weighted agents with 0 < gamma < 1")
    return gamma


@dataclass(frozen=True)
class ReplicatedStars(IndexedConstruction):
    """`n` stars L - B - R; hypothesis number `i` labels R in star `i` and L in all the others."""

    n: int

    source = "Shao, Xie and Yang 2025, Theorem 4.4, second part"
    promise = "d*min(n - 1, K(gamma))"
    invariant = (
        "While open, a star is ruled out only by a mistake, and waiting builds the lead of L over R until it is "
        "too large to undo in `K(gamma) - 1` rounds. Committing is a mistake, and so is every round after it "
        "until that lead is gone. So the learner pays once for each of `n - 1` stars, or `K(gamma)` times for one."
    )
    significance = (
        "This holds for `0 < gamma < 1`. Both degrees are 3 and the Littlestone dimension is `d`, so only the agents' "
        "memory is to blame. With `n > K(gamma)` the count is `Ω(d/(1 - gamma))`: it has no bound as `gamma` nears 1."
    )
    glossary: ClassVar = {
        "`K(gamma)`": "The mistakes that one star costs before agents forget: 1 plus the number of whole `j >= 0` "
        "with `gamma^j*(2 + gamma) > 1 + gamma`. It is 2 at `gamma = 1/2`, 6 at `gamma = 9/10` and 42 at "
        "`gamma = 99/100`, and near 1 it is about `ln(3/2)/(1 - gamma)`.",
        "L, B, R": "The left node, the centre and the right node of the star that the adversary is working on.",
        "Lead": "The weight of L less the weight of R. While it is positive, the agent at B does not go to R.",
        "Threshold": "A lead above it stays positive for `K(gamma) - 1` rounds, even if the learner labels only R.",
    }
    lesson_example: ClassVar = {"n": 7, "gamma": "9/10"}
    agents = Agents("weighted", gamma="1/2")
    least: ClassVar = {"n": 1}

    lefts = NodeFamily("L{}", "n", to=lambda self, i: self.centres[i])
    centres = NodeFamily("B{}", "n", to=lambda self, i: [self.lefts[i], self.rights[i]])
    rights = NodeFamily("R{}", "n", to=lambda self, i: self.centres[i])
    targets = HypothesisFamily(
        "h{}", "n", positive=lambda self, i: [self.lefts[:i], self.rights[i], self.lefts[i + 1 :]]
    )

    def layout(self) -> dict[str, tuple[float, float]]:
        offsets = {"L": (0, 1), "B": (0.5, 0), "R": (1, 1)}
        return {f"{role}{i + 1}": (2.5 * i + x, y) for i in range(self.n) for role, (x, y) in offsets.items()}

    def guarantee(self, agents: Agents, rounds: int | None) -> int | None:
        if agents.gamma is None or not 0 < agents.gamma < 1:
            return None
        return min(self.n - 1, forced_after_commit(agents.gamma) + 1)

    def left(self, view: View) -> Any:
        """The adversary works on the star of the first hypothesis that is alive."""
        return self.lefts[view.first_alive()]

    def centre(self, view: View) -> Any:
        return self.centres[view.first_alive()]

    def right(self, view: View) -> Any:
        return self.rights[view.first_alive()]

    def lead(self, view: View) -> Fraction | int:
        return view.weight(self.left(view)) - view.weight(self.right(view))

    def ripe(self, view: View) -> bool:
        """True if B goes to L, and after this round the lead of L over R will exceed θ."""
        gamma = view.agents.gamma
        if view.destination(self.centre(view)) != self.left(view):
            return False
        if gamma is None or not 0 < gamma < 1:  # nothing is promised, and there is nothing to wait for
            return True
        return gamma * self.lead(view) + 1 - view.label(self.right(view)) > lead_needed(gamma)

    def finished(self, view: View) -> bool:
        if view.phase == "open":
            return view.alive <= 1
        return not view.agents.gamma or self.lead(view) <= 0

    def owed(self, view: View) -> int:
        gamma = discount(view)
        k = forced_after_commit(gamma)
        if view.phase == "open":
            return min(view.alive - 1, k + 1)
        # A lead falls from x to no less than γx - 1, so 1 + (1 - γ)x keeps at least the share γ in each round.
        return rounds_above_one(gamma, 1 + (1 - gamma) * self.lead(view), most=k)

    def holds(self, view: View) -> bool:
        """A tie of L and B would spare the learner a round. They differ on committing, and so for ever."""
        if view.phase == "open":
            return True
        return (view.alive == 1) & (view.weight(self.left(view)) != view.weight(self.centre(view)))

    def progress(self, view: View) -> list[Fraction | int]:
        """Waiting passes through three stages.

        A tie of B and R on top lasts one round. Then any excess of B over R fades to at most 1. From there
        the learner cannot label R twice running, so the peaks of the lead climb towards 1/(1 - γ²), past θ.
        """
        gamma = discount(view)
        excess = view.weight(self.centre(view)) - view.weight(self.right(view))
        peak = (excess <= 0) * (gamma * self.lead(view)) + (excess > 0) * (gamma**2 * self.lead(view)) + 1
        climb = min(1 - (1 - gamma**2) * lead_needed(gamma), gamma**3 / (1 + gamma))
        return [
            (excess == 0) & (self.lead(view) <= 0),
            (excess > 1) * excess / (1 - gamma),
            2 * (1 / (1 - gamma) - peak) / climb + (excess > 0),
        ]

    def cases(self) -> list[Case]:
        return [
            Case(
                "centre is missed",
                phase="open",
                when=lambda view: not view.label(view.destination(self.centre(view))),
                move=lambda view: send(self.centre(view), 1),
                says="B's true label is 1 under every hypothesis, and it goes to a node labelled negative.",
            ),
            Case(
                "right is accepted",
                phase="open",
                when=lambda view: view.label(view.destination(self.right(view))),
                move=lambda view: send(self.right(view), 0),
                says="R goes to a positive node, and label 0 rules out this star's hypothesis. On to the next.",
                drops=1,
            ),
            Case(
                "commit",
                phase="open",
                when=self.ripe,
                move=lambda view: send(self.left(view), 0, then="committed"),
                says="The formula is the lead after this round, and the number is the threshold. Giving L the label 0 "
                "makes this star's hypothesis the target.",
                drops=None,
            ),
            Case(
                "wait",
                phase="open",
                when=lambda view: True,
                move=lambda view: send(self.centre(view), 1),
                says="The learner is safe only while it adds to the lead of L over R.",
                mistake=False,
            ),
            Case(
                "left is accepted",
                phase="committed",
                when=lambda view: view.label(view.destination(self.left(view))),
                move=lambda view: send(self.left(view), 0),
                says="L's true label is 0, and it goes to a node labelled positive.",
            ),
            Case(
                "right is missed",
                phase="committed",
                when=lambda view: not view.label(view.destination(self.right(view))),
                move=lambda view: send(self.right(view), 1),
                says="R's true label is 1, and it goes to a node labelled negative.",
            ),
            Case(
                "centre follows left",
                phase="committed",
                when=lambda view: True,
                move=lambda view: send(self.centre(view), 1),
                says="While L outweighs R, B goes where L goes, and that node is labelled negative.",
            ),
        ]
