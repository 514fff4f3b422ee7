"""Where the agents of each model may go, in z3's terms. The proofs at one size and for all sizes share these rules.

An agent goes to a neighbour of the best score. A score is a real weight, or a truth value: the node's label for agents
that see the classifier, and its previous label at γ = 0.
"""

from collections.abc import Callable
from fractions import Fraction

from lowerbounds.core.unknowns import Unknown
from lowerbounds.game.agents import Agents
from lowerbounds.game.engines import Engine
from lowerbounds.proofs.terms import negation


def has_real_scores(agents: Agents) -> bool:
    """A discount that is unknown lies strictly between 0 and 1."""
    return not agents.sees_classifier and (isinstance(agents.discount, Unknown) or agents.discount != 0)


def has_long_memory(agents: Agents) -> bool:
    """The discount's powers then have so many digits that a proof is quicker if it treats them as unknowns."""
    return agents.weighs_past and Fraction(31, 32) < agents.discount < 1


def no_better(agents: Agents, score: str, other: str) -> str:
    return f"(<= {score} {other})" if has_real_scores(agents) else f"(=> {score} {other})"


_MAY_LEAVE: dict[str, Callable[[str], str]] = {
    "revealed-std": lambda there: there,
    "revealed-arb": lambda there: "true",
    "weighted": lambda there: "true",
}
INDUCTION = Engine("The proof by z3", _MAY_LEAVE)


def may_leave(agents: Agents, home: str, there: str) -> str:
    """The fact that an agent may leave a node with the score `home` for a best neighbour with the score `there`."""
    return negation(no_better(agents, there, home)) if agents.ties == "stay" else _MAY_LEAVE[agents.model](there)
