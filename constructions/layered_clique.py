"""The layered clique: the layered tree for agents that respond to the previous classifier.

The middle nodes are joined in a clique, so all of them and the root agree on a heaviest inner node.
Every deterministic learner makes k1·k2 - 1 mistakes against weighted agents with γ = 0 and arbitrary
ties. For every γ > 0 old rounds break those ties, and the learner `flash` escapes; `rook` repairs this.
The edges are inferred from the paper's proof.

    lowerbounds attack conservative layered-clique:k1=3,k2=2
"""

from dataclasses import dataclass
from typing import ClassVar

from lowerbounds import Agents, Case, NodeFamily, View, observe, send

from .layered_tree import LayeredTree


@dataclass(frozen=True)
class LayeredClique(LayeredTree):
    """A root x0, `k1` middle nodes that are all joined, and `k2` leaves under each; a hypothesis labels one leaf."""

    source = "Shao, Xie and Yang 2025, Theorem 4.4, first part"
    invariant = (
        "A hypothesis is ruled out only by a mistake, one at a time. The adversary waits only in the round after a "
        "positive leaf, so never twice running. So going from `k1*k2` hypotheses to one costs `k1*k2 - 1` mistakes."
    )
    significance = (
        "It needs `gamma = 0`, where agents respond to the previous classifier alone. With `k2 >= k1` the degrees are "
        "`k_in = k1 + 1` and `k_out <= 2*k2 + 1`, and the Littlestone dimension is `d`. So this is `Ω(k_in*k_out*d)`: "
        "agents that cannot see the current classifier still multiply the mistakes by both degrees."
    )
    glossary: ClassVar = {**LayeredTree.glossary, "Favourite": "The first heaviest inner node."}
    agents = Agents("weighted", gamma=0)

    middle = NodeFamily("x{}", "k1", to=lambda self, i: [self.root, self.middle, self.leaves[i, :]])

    def progress(self, view: View) -> list[bool]:
        return [view.outweighs(self.leaves, self.root | self.middle)]

    def cases(self) -> list[Case]:
        inner = self.root | self.middle
        return [
            self.positive_leaf(),
            Case(
                "wait",
                when=lambda view: view.outweighs(self.leaves, inner),
                move=lambda view: send(self.root, 0),
                says="A leaf outweighs every inner node. The root teaches nothing while that wears off.",
                mistake=False,
            ),
            Case(
                "positive favourite",
                when=lambda view: view.label(view.heaviest(inner)),
                move=lambda view: send(self.root, 0, to=view.heaviest(inner)),
                says="The root's true label is 0 under every hypothesis, and it moves to the heaviest inner node.",
            ),
            Case(
                "negative favourite",
                when=lambda view: True,
                move=lambda view: observe(view.heaviest(inner), 1),
                says="Every middle node may move to the heaviest inner node, the one above the target's leaf too.",
            ),
        ]
