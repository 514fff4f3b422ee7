"""The states of one copy at every size, for the induction in z3.

z3 cannot count a set of unknown size. So the number of hypotheses that a move drops is a variable, of which z3 is told
only what it has shown: at most k are dropped if there are no k + 1 different ones that are.
"""

from collections.abc import Callable, Hashable
from functools import partial
from itertools import combinations
from typing import Any, Literal

from lowerbounds.adversaries.construction import Case
from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.all_sizes.boxes import Element, every
from lowerbounds.proofs.all_sizes.declaration import Declaration
from lowerbounds.proofs.all_sizes.moves import Moves
from lowerbounds.proofs.all_sizes.powers import has_powers
from lowerbounds.proofs.all_sizes.unbuilt import FailsAt, Unbuilt
from lowerbounds.proofs.all_sizes.view import IndexedView, Survivors
from lowerbounds.proofs.one_size import MOST_COMPARED
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.queries import Queries
from lowerbounds.proofs.report import Failure, phase_name
from lowerbounds.proofs.responses import INDUCTION
from lowerbounds.proofs.terms import conjunction, implication, negation

Goal = Callable[[Path, IndexedConstruction, Agents, Any], str]
"""Given the mistakes of one copy, the fact that they are enough."""

MOST_DROPS = 8


class AllSizes:
    """Implements `induction.States`. With `start`, the start of a copy is judged for those agents."""

    def __init__(
        self, unbuilt: Unbuilt, declaration: Declaration, count: str, goal: Goal, start: Agents | None = None
    ) -> None:
        INDUCTION.require_agents(unbuilt.agents)
        self._unbuilt, self._declaration, self._goal, self._start = unbuilt, declaration, goal, start
        self._queries = unbuilt.queries.assuming(f"(and (>= n 1) (<= n {declaration.class_size}))")
        self.queries: Queries = self._queries
        self.count = count
        self.agents = unbuilt.agents_on(Path(self.queries, [], []))
        self._moves = Moves(declaration, self.agents)
        self._built: dict[Path, IndexedConstruction] = {}
        self.failed: FailsAt | None = None

    def construction(self, path: Path) -> IndexedConstruction:
        if path not in self._built:
            self._built[path] = self._unbuilt.construction(path)
        return self._built[path]

    @property
    def used_powers(self) -> bool:
        return any(map(has_powers, self._built))

    def _view(
        self,
        path: Path,
        phase: Hashable,
        when: Literal["blank", "between", "in round", "after"],
        survivors: Survivors | None = None,
        agents: Agents | None = None,
    ) -> IndexedView:
        agents = agents or self._unbuilt.agents_on(path)
        return IndexedView(path, self._declaration, self.construction(path), agents, phase, when, survivors)

    def view(self, path: Path, phase: Hashable, *, in_round: bool = False) -> IndexedView:
        return self._view(path, phase, "in round" if in_round else "between")

    def first_view(self, path: Path, phase: Hashable) -> IndexedView:
        path.assume(f"(= n {self._declaration.class_size})")
        path.assume(self._all_alive())
        return self._view(path, phase, "blank" if self.construction(path).d == 1 else "between", agents=self._start)

    def _all_alive(self) -> str:
        return every(self._declaration.hypotheses, lambda each: each.under("a"))

    def covers_count(self, path: Path, owed: Any) -> str:
        return self._goal(path, self.construction(path), self._start or self._unbuilt.agents_on(path), owed)

    def view_after(
        self, path: Path, phase: Hashable, agent: Any, node: Any, label: int, case: Case | None
    ) -> IndexedView:
        moves, reached = self._moves, self._declaration.element(node)
        fits: Callable[[Element], str]
        if agent is None:
            simple = self._queries.implied(path.facts, moves.open_to_all(reached), "may every agent go there?")
            fits = partial(moves.fits, node=reached, label=label, open_to_all=simple)
        elif path.decide(moves.may_move(mover := self._declaration.element(agent), reached)):
            fits = partial(moves.has_label, agent=mover, label=label)
        else:
            return self._view(path, phase, "after", Survivors("0", lambda _: "false"))
        return self._view(path, phase, "after", self._survivors(path, fits, case))

    def _survivors(self, path: Path, fits: Callable[[Element], str], case: Case | None) -> Survivors:
        def at_least(count: int, fitting: bool) -> str:
            def fact(each: Element) -> str:
                return conjunction([each.under("a"), fits(each) if fitting else negation(fits(each))])

            return conjunction([f"(>= n {count})", self._declaration.several(count, fact)])

        def shown_false(counted: str, reason: str, purpose: str) -> bool:
            """`counted` is true only if `reason` is. Tell z3 that, or that it is false if `reason` cannot be true."""
            ruled_out = self._queries.implied(path.facts, negation(reason), purpose)
            path.assume(negation(counted) if ruled_out else implication(counted, reason))
            return ruled_out

        dropped, name = path.name("dropped", "i"), "the move" if case is None else case.name
        path.assume(f"(and (<= 0 {dropped}) (<= {dropped} n))")
        claimed = None if case is None else case.drops
        for most in (0, 1) if claimed is None else sorted({min(claimed, 1), min(claimed, MOST_DROPS)}):
            if shown_false(
                f"(> {dropped} {most})", at_least(most + 1, False), f"effect: {name}, how many are dropped?"
            ):
                if not most:
                    return Survivors()
                break
        else:
            shown_false(f"(>= n (+ {dropped} 2))", at_least(2, True), f"effect: {name}, how many are kept?")
        if case is None or not case.mistake:
            path.assume(implication(f"(= {dropped} 0)", negation(at_least(1, False))))
        if not self._queries.implied(path.facts, f"(< {dropped} n)", f"legal: {name}, by counting"):
            alive = [self._declaration.several(count, lambda each: each.under("a")) for count in (1, 2)]
            all_alive = implication(f"(= n {self._declaration.class_size})", self._all_alive())
            none_kept = conjunction(
                [alive[0], implication("(>= n 2)", alive[1]), all_alive, negation(at_least(1, True))]
            )
            shown_false(f"(= {dropped} n)", none_kept, f"legal: {name}")
        return Survivors(f"(- n {dropped})", fits)

    def distinct_weights(self, after: IndexedView) -> list[str]:
        later = after.weighed
        if len(later) > MOST_COMPARED or not (self._unbuilt.unknown_gamma or 0 < self.agents.discount < 1):
            return []
        return [
            f"(=> (distinct {a.under('w')} {b.under('w')}) (distinct {later[a]} {later[b]}))"
            for a, b in combinations(later, 2)
        ]

    def failure(self, path: Path, phase: Hashable, obligation: str, reason: str, fact: str) -> Failure:
        """The state is left out: a proof at the smallest sizes that fail shows it."""
        self.failed = FailsAt(obligation, reason, [*self._queries.premises, *path.facts, fact])
        return Failure(obligation, reason, phase_name(phase), (), {}, None, reachable=obligation == "start")
