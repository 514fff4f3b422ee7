"""The generic argument at every size. `proofs/generic.py` says what it is."""

from functools import partial

from lowerbounds.proofs.all_sizes.boxes import Element, every, some
from lowerbounds.proofs.all_sizes.declaration import Declaration
from lowerbounds.proofs.all_sizes.moves import Moves
from lowerbounds.proofs.all_sizes.unbuilt import Unbuilt
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.responses import INDUCTION, no_better
from lowerbounds.proofs.terms import conjunction, negation

MOST_DROPS = 3


def fewest_drops(unbuilt: Unbuilt, declaration: Declaration) -> int | None:
    """The least k for which z3 shows that every classifier allows a mistake that drops at most k hypotheses."""
    INDUCTION.require_agents(unbuilt.agents)
    queries = unbuilt.queries
    moves = Moves(declaration, unbuilt.agents_on(Path(queries, [], [])))

    def drops_more(most: int, node: Element, *, open_to_all: bool = False) -> str:
        """The fact that the mistake at this node does."""

        def with_label(label: int) -> str:
            return declaration.several(
                most + 1, lambda h: negation(moves.fits(h, node, label, open_to_all=open_to_all))
            )

        return f"(ite {node.under('h')} {with_label(0)} {with_label(1)})"

    def is_best(node: Element) -> str:
        return every(declaration.nodes, lambda other: no_better(moves.agents, moves.score(other), moves.score(node)))

    def best_node_drops_more(most: int, node: Element) -> str:
        simple = f"(=> {moves.open_to_all(node)} {drops_more(most, node, open_to_all=True)})"
        return conjunction([is_best(node), simple])

    for most in range(1, MOST_DROPS + 1):
        # z3 does not think of trying a best node of the whole graph, and cannot show that there is one.
        at_best = some(declaration.nodes, partial(best_node_drops_more, most))
        everywhere = every(declaration.nodes, partial(drops_more, most))
        for facts in ([at_best], [everywhere], [at_best, everywhere]):
            if not queries.possible(facts, f"generic: some mistake drops at most {most}"):
                return most
    return None
