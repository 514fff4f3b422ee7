"""A construction that is never built: some of its parameters are unknown, and its code runs on terms."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.unknowns import NotSymbolic, no_refusal_caught
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.all_sizes.powers import Discount
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.paths import Impossible, Path, every_path
from lowerbounds.proofs.terms import Term, integer, number
from lowerbounds.proofs.unreadable import unreadable
from lowerbounds.submissions.ownership import submitted


class FailsAt(Exception):
    """An obligation is false wherever these facts are true, and they can be."""

    def __init__(self, obligation: str, reason: str, facts: Sequence[str]) -> None:
        super().__init__(reason)
        self.obligation, self.facts = obligation, list(facts)

    @property
    def is_approximate(self) -> bool:
        """True if z3 was not told all that is true of some number, so that the facts may not really hold."""
        return any(re.search(r"\bq\d", fact) for fact in self.facts)

    @property
    def rests_on_counting(self) -> bool:
        """After the start, z3 knows only in part how the number of living hypotheses follows from which they are."""
        return self.obligation != "start" and any(re.search(r"\ba_", fact) for fact in self.facts)


class _Copies(Term):
    """It has no hash, so a cache never takes the unbuilt construction for a built one with the same parameters."""

    __slots__ = ()

    def __hash__(self) -> int:
        raise NotSymbolic("the construction, or its d, as the key of a cache; use cached_property")


@dataclass(frozen=True)
class Unbuilt:
    kind: type[IndexedConstruction]
    fixed: Mapping[str, Any]
    free: Mapping[str, int]
    """The other parameters, with their least values."""
    agents: Agents
    unknown_gamma: bool
    """If so, the discount of `agents` means nothing."""
    queries: IndexedQueries
    """Its premises are the conditions on the parameters."""

    def variable(self, parameter: str) -> str:
        return f"size_{parameter if parameter.isascii() else list(self.free).index(parameter)}"

    def assuming(self, *facts: str) -> Unbuilt:
        return replace(self, queries=self.queries.assuming(*facts))

    def at_gamma(self, gamma: Fraction) -> Unbuilt:
        """With this value in place of the unknown discount, in the conditions too."""
        queries = self.queries.assuming()
        queries.premises = [re.sub(r"\bgamma\b", number(gamma), fact) for fact in queries.premises]
        return replace(self, agents=self.agents.overridden(gamma=gamma), unknown_gamma=False, queries=queries)

    def parameters(self, path: Path) -> dict[str, Any]:
        return {**self.fixed, **{name: Term(self.variable(name), path, "whole") for name in self.free}}

    def construction(self, path: Path) -> IndexedConstruction:
        """Its `d` is always a term, which is how its families know that they are in a proof."""
        parameters = self.parameters(path)
        parameters["d"] = _Copies(integer(parameters["d"]), path, "whole")
        return self.kind(**parameters)

    def agents_on(self, path: Path) -> Agents:
        if not self.unknown_gamma:
            return self.agents
        agents = copy.copy(self.agents)
        vars(agents)["gamma"] = Discount(path)
        return agents

    def explored[T](self, run: Callable[[Path], T]) -> list[tuple[Path, T]]:
        """The result of some of the construction's code, for each way through it."""
        results = []
        for path in every_path(self.queries):
            path.eager = True
            error: Exception | None = None
            try:
                with submitted(f"The declaration of {self.kind.__name__}"):
                    try:
                        with no_refusal_caught():
                            result = run(path)
                        results.append((path, result))
                    except Exception as raised:
                        error = raised
            except Impossible:
                continue
            if isinstance(error, OutOfBudget | Undecided | InputError):
                raise error
            if isinstance(error, TypeError | AttributeError):
                raise unreadable(error)
            if error is not None and path.allows("true", "declaration: is this size possible?"):
                raise FailsAt("declaration", f"the construction raises {error!r}", path.facts)
        return results
