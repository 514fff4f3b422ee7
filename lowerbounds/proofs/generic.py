"""The generic argument, for a graph and a class that come with no table of cases.

Suppose that every classifier, under any weights, allows a mistake that drops at most k hypotheses of the whole class.
The adversary can then play one while more than k are alive. So H hypotheses cost floor((H - 1)/k) mistakes.
"""

from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import Undecided
from lowerbounds.game.instance import Instance
from lowerbounds.proofs.induction import BY_INDUCTION
from lowerbounds.proofs.queries import OneSizeQueries
from lowerbounds.proofs.report import Attempt, Obligation
from lowerbounds.proofs.responses import INDUCTION
from lowerbounds.proofs.symbolic import may_move
from lowerbounds.proofs.terms import disjunction, number

_LONGEST_QUERY = 20_000_000


def attempt(most_drops: int) -> Attempt:
    statement = f"Every classifier allows a mistake that drops at most {most_drops:,} of the hypotheses."
    return Attempt([Obligation("generic", statement, "z3", "proved")], [BY_INDUCTION])


def by_generic_argument(instance: Instance, queries: OneSizeQueries) -> Attempt:
    """The attempt's `value` is the count for one copy, with the least k for which the argument holds."""
    INDUCTION.require_agents(queries.agents)
    size = len(instance.numbered.hypotheses)
    fails, holds = 0, size  # any mistake drops at most all
    try:
        dropped, length = list[str](), 0
        for node in range(instance.numbered.size):
            queries.budget.tick()
            dropped.append(_dropped_by_mistake(instance, queries, node))
            if (length := length + len(dropped[-1])) > _LONGEST_QUERY:
                raise Undecided(f"a query of more than {_LONGEST_QUERY:,} characters")
        while fails + 1 < holds:
            most = min(2 * fails + 1, (fails + holds) // 2)
            facts = [f"(> {each} {number(most)})" for each in dropped]
            if queries.satisfiable(facts, f"generic: every mistake drops more than {most}"):
                fails = most
            else:
                holds = most
    except (OutOfBudget, Undecided) as limit:
        if holds == size:
            return Attempt(stopped=str(limit))
    proof = attempt(holds)
    proof.value = (size - 1) // holds
    return proof


def _dropped_by_mistake(instance: Instance, queries: OneSizeQueries, node: int) -> str:
    """How many hypotheses do not fit the node with the label that the classifier does not give it."""
    numbered, agents = instance.numbered, instance.numbered.predecessors[node]
    counts = []
    for label in (0, 1):
        alike = {numbered.all_hypotheses: list[str]()}  # hypotheses, by the agents that have the label under them
        for agent in agents:
            fitting = numbered.fitting([agent], label)
            inside = {part & fitting: [*goers, f"goes{agent}"] for part, goers in alike.items() if part & fitting}
            alike = inside | {part & ~fitting: goers for part, goers in alike.items() if part & ~fitting}
        terms = [f"(ite {disjunction(goers)} 0.0 {number(part.bit_count())})" for part, goers in alike.items()]
        counts.append(f"(+ 0.0 {' '.join(terms)})")
    goes = " ".join(f"(goes{agent} {may_move(instance, queries.agents, [agent], node)})" for agent in agents)
    return f"(let ({goes}) (ite h{node} {counts[0]} {counts[1]}))"
