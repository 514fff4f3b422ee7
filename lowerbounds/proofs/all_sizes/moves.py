"""Which observations the rules allow, and which hypotheses fit them, on a graph of unknown size."""

from lowerbounds.game.agents import Agents
from lowerbounds.proofs.all_sizes.boxes import Element, contains, every, some
from lowerbounds.proofs.all_sizes.declaration import Declaration
from lowerbounds.proofs.all_sizes.unbuilt import Unbuilt
from lowerbounds.proofs.responses import has_real_scores, may_leave, no_better
from lowerbounds.proofs.terms import conjunction, disjunction, negation


def with_state(unbuilt: Unbuilt, declaration: Declaration) -> Unbuilt:
    """The same, with queries that know the functions which make up a state."""
    unbuilt = unbuilt.assuming()
    weight = "Real" if unbuilt.unknown_gamma or has_real_scores(unbuilt.agents) else "Bool"
    for letter, sort, families in (
        ("h", "Bool", declaration.nodes),
        ("w", weight, declaration.nodes),
        ("a", "Bool", declaration.hypotheses),
    ):
        unbuilt.queries.functions |= {f"{letter}_{box.family}": (len(box.coordinates), sort) for box in families}
    return unbuilt


class Moves:
    def __init__(self, declaration: Declaration, agents: Agents) -> None:
        self.declaration, self.agents = declaration, agents

    def score(self, node: Element) -> str:
        return node.under("h" if self.agents.sees_classifier else "w")

    def has_edge(self, agent: Element, node: Element) -> str:
        return contains(self.declaration.neighbours(agent), node)

    def may_move(self, agent: Element, node: Element) -> str:
        agents, there = self.agents, self.score(node)
        best = every(self.declaration.neighbours(agent), lambda other: no_better(agents, self.score(other), there))
        leaves = disjunction([agent.same(node), may_leave(agents, self.score(agent), there)])
        return conjunction([self.has_edge(agent, node), best, leaves])

    def open_to_all(self, node: Element) -> str:
        """The fact that every agent with an edge to the node may go there."""
        return every(
            self.declaration.nodes,
            lambda agent: disjunction([negation(self.has_edge(agent, node)), self.may_move(agent, node)]),
        )

    def has_label(self, hypothesis: Element, agent: Element, label: int) -> str:
        qualifies = self.declaration.qualifies(hypothesis, agent)
        return qualifies if label else negation(qualifies)

    def fits(self, hypothesis: Element, node: Element, label: int, *, open_to_all: bool = False) -> str:
        """The fact that some agent may go to the node and has this label. Knowing `open_to_all` makes it simpler."""
        arrives = self.has_edge if open_to_all else self.may_move
        return some(
            self.declaration.nodes,
            lambda agent: conjunction([arrives(agent, node), self.has_label(hypothesis, agent, label)]),
        )
