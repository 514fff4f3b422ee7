"""Binary decision diagrams over named variables, in a space of limited size."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from itertools import islice

from oxidd.bcdd import BCDDFunction, BCDDManager, BCDDSubstitution
from oxidd.util import BooleanOperator, DDMemoryError

from lowerbounds.core.budget import Budget

type Diagram = BCDDFunction
type Name = Hashable

MOST_VARIABLES = 8_000
"""An operation recurses once for each variable, on the caller's stack."""
NODES_OF_A_STATE = 64
"""So many nodes take about the memory of one state of the other searches."""
_LARGEST_CACHE = 1 << 22


class TooLarge(Exception):
    """The diagrams do not fit their space."""


OUT_OF_SPACE = TooLarge, DDMemoryError


class Diagrams:
    """The variables are ordered as `names` gives them. The space holds `capacity` nodes."""

    def __init__(self, names: Iterable[Name], capacity: int, budget: Budget) -> None:
        self._names = list(islice(names, MOST_VARIABLES + 1))
        if len(self._names) > MOST_VARIABLES:
            raise TooLarge
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._capacity, self._budget = capacity, budget
        self._manager = BCDDManager(capacity, min(capacity // 4, _LARGEST_CACHE), 1)
        self._manager.add_vars(len(self._names))
        self.true, self.false = self._manager.true(), self._manager.false()

    def __getitem__(self, name: Name) -> Diagram:
        return self._manager.var(self._numbers[name])

    def tick(self) -> None:
        """Between operations, since one cannot be interrupted. Only the size of the space limits its time."""
        self._budget.tick()
        if 2 * self._manager.approx_num_inner_nodes() > self._capacity:
            self._manager.gc()
            if 3 * self._manager.num_inner_nodes() > self._capacity:
                raise TooLarge

    def kept(self, positions: Diagram) -> Diagram:
        """A set of positions that a strategy needs. It counts towards the limit on states."""
        self._budget.states += positions.node_count() // NODES_OF_A_STATE
        self._budget.add_state()
        return positions

    def every(self, parts: Iterable[Diagram]) -> Diagram:
        result = self.true
        for part in parts:
            self.tick()
            result &= part
        return result

    def some(self, parts: Iterable[Diagram]) -> Diagram:
        return ~self.every(~part for part in parts)

    def substitution(self, replacements: Mapping[Name, Diagram]) -> BCDDSubstitution:
        return BCDDFunction.make_substitution((self._numbers[name], new) for name, new in replacements.items())

    def wherever(self, premise: Diagram, conclusion: Diagram, variables: Diagram) -> Diagram:
        """That the premise implies the conclusion for all values of these variables, which are given as a product."""
        self.tick()
        return premise.apply_forall(BooleanOperator.IMP, conclusion, variables)

    def holds(self, diagram: Diagram, true: Set[Name]) -> bool:
        """Every variable that is not named is false."""
        while (number := diagram.node_var()) is not None:
            diagram = _branch(diagram, self._names[number] in true)
        return diagram.valid()

    def completion(
        self, diagram: Diagram, true: Set[Name], preferred: Callable[[Name], bool | None]
    ) -> dict[Name, bool] | None:
        """Values of the free variables that make it hold, or None. Those that do not matter are left out.

        A variable is free if it has a `preferred` value. No node is made here, so this works in a space that is full.
        """
        reached: dict[Diagram, tuple[Diagram, bool] | None] = {}
        pending: list[tuple[Diagram, tuple[Diagram, bool] | None]] = [(diagram, None)]
        while pending and self.true not in reached:
            node, source = pending.pop()
            if node not in reached:
                reached[node] = source
                if (number := node.node_var()) is not None:
                    first = preferred(self._names[number])
                    values = [self._names[number] in true] if first is None else [not first, first]
                    pending += ((_branch(node, value), (node, value)) for value in values)
        if self.true not in reached:
            return None
        chosen, node = {}, self.true
        while (source := reached[node]) is not None:
            node, value = source
            chosen[self._names[node.node_var() or 0]] = value
        return chosen


def _branch(diagram: Diagram, value: bool) -> Diagram:
    branch = diagram.cofactor_true() if value else diagram.cofactor_false()
    assert branch is not None
    return branch
