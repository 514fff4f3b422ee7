"""What a proof for all sizes is to show: for which parameters, and how many mistakes."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.numbers import exact, is_number
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.all_sizes.expressions import Expression
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.all_sizes.smallest import smallest
from lowerbounds.proofs.all_sizes.unbuilt import FailsAt, Unbuilt
from lowerbounds.proofs.all_sizes.wording import Wording, times_copies
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.terms import Term, conjunction, disjunction, integer, negation, number

BETWEEN = "(and (< 0.0 gamma) (< gamma 1.0))"
_RANGES = {Fraction(0): "(= gamma 0.0)", None: BETWEEN, Fraction(1): "(= gamma 1.0)"}
"""The agents' rules differ at the two ends, so each of these ranges of the discount has a proof of its own."""


class Statement:
    def __init__(
        self,
        kind: type[IndexedConstruction],
        fixed: Mapping[str, Any],
        free: Mapping[str, int],
        agents: Agents,
        queries: IndexedQueries,
        *,
        every_gamma: bool = False,
        at_least: Expression | None = None,
    ) -> None:
        unbuilt = Unbuilt(kind, fixed, free, agents, every_gamma, queries)
        least = [f"(>= {unbuilt.variable(name)} {integer(value)})" for name, value in free.items()]
        self.unbuilt = unbuilt.assuming(*least, *["(and (<= 0.0 gamma) (<= gamma 1.0))"] * every_gamma)
        self.at_least = at_least
        self.ambiguous = {*free, *fixed} & {"k_in", "k_out", "H", "ldim", "gamma"}
        """Parameters whose names have another meaning in a claim."""
        self._refuse_ambiguous({"gamma"} if every_gamma else set())
        self._refuse_ambiguous(set() if at_least is None else at_least.names)
        self.conditions: list[str] = []
        """For people."""
        self.promising: Agents | None = None
        """The construction's own agents, if the count is theirs because nothing is promised for those asked about."""
        self.formula: str | None = None if at_least is None else at_least.text
        """The count over all copies, for people. None if there is none to prove."""
        self.definitions: list[str] = []
        """Of the symbols that the formula brings in."""
        self._wording = Wording(queries, {unbuilt.variable(name): name for name in free})

    def _refuse_ambiguous(self, used: set[str]) -> None:
        if both := used & self.ambiguous:
            raise InputError(
                f"{min(both)} is a parameter of {self.unbuilt.kind.__name__}, and also a quantity of every game, so "
                "the theorem could be read in two ways. Give the parameter another name."
            )

    def variables(self, path: Path, agents: Agents) -> dict[str, Callable[[], Any]]:
        """The names that a condition may use."""
        named = self.unbuilt.parameters(path) | {"gamma": agents.gamma}
        return {
            name: partial(lambda value: value, value) if isinstance(value, Term | int) else partial(exact, value, name)
            for name, value in named.items()
            if isinstance(value, Term) or is_number(str(value))
        }

    def require(self, where: Expression) -> None:
        """Narrow the statement to the parameters that meet a user's condition."""
        unbuilt = self.unbuilt
        self._refuse_ambiguous(where.names & {"gamma"})
        try:
            ((_, fact),) = unbuilt.explored(
                lambda path: where.fact(path, self.variables(path, unbuilt.agents_on(path)))
            )
        except FailsAt:
            raise InputError(f"--where {where.text!r} divides by zero for some values. Multiply it out.") from None
        self.unbuilt = unbuilt.assuming(fact)
        self.conditions.append(f"`{where.text}`")
        self._require_some_setting(f"No values of the parameters satisfy --where {where.text!r}")

    def _require_some_setting(self, otherwise: str) -> None:
        unbuilt = self.unbuilt
        if not unbuilt.queries.satisfiable(["true"], "the conditions can be met"):
            ranges = [f"{name} >= {least}" for name, least in unbuilt.free.items()]
            ranges += [f"{name} = {value}" for name, value in unbuilt.fixed.items()]
            raise InputError(f"{otherwise}{', with ' * bool(ranges)}{', '.join(ranges)}.")
        if smallest(unbuilt, ["true"]) is None:
            raise Undecided("conditions for which z3 finds no whole sizes and rational discount")

    def guarantee(self, construction: IndexedConstruction, agents: Agents) -> Any:
        promised = construction.guarantee(self.promising or agents, None)
        if promised is not None:
            number(promised)  # it refuses a float, and what is no number
        return promised

    def read_promise(self) -> None:
        """Narrow the statement to the parameters for which the construction promises a count."""
        if self.at_least is not None and not self.unbuilt.unknown_gamma:
            return
        everywhere = self._guarantees(self.unbuilt)
        if all(value is None for _, value in everywhere):
            if self.at_least is not None or self.promising is not None or self.unbuilt.kind.agents.random:
                return
            self.promising = self.unbuilt.kind.agents
            self.read_promise()
            return
        silent = [path for path, value in everywhere if value is None]
        if any(path.names for path in silent):
            raise Undecided("a guarantee that is None depending on a power of gamma")
        unpromised, before = disjunction(conjunction(path.facts) for path in silent), self.unbuilt
        self.unbuilt = before.assuming(negation(unpromised))
        ranges = disjunction(_RANGES[each] for each in self.discounts()) if before.unknown_gamma else "true"
        if not before.queries.implied([ranges], negation(unpromised), "the range of the guarantee"):
            self.conditions.append("its guarantee() is not None")
        if self.at_least is None:
            self.formula = self.for_all_copies(self._guarantee_in_words([x for x in everywhere if x[1] is not None]))

    def _guarantees(self, unbuilt: Unbuilt) -> list[tuple[Path, Any]]:
        return unbuilt.explored(lambda path: self.guarantee(unbuilt.construction(path), unbuilt.agents_on(path)))

    def _guarantee_in_words(self, found: list[tuple[Path, Any]]) -> str:
        """Python's `min` and `max` fork the run, so they are recognised by what they give."""
        names = found[0][0].names
        if any(path.names != names for path, _ in found) or any(re.search(r"\bq\d", number(x)) for _, x in found):
            return "guarantee()"
        counts = [
            (key[1], name) for key, name in names.items() if isinstance(key, tuple) and key[0] == "rounds above one"
        ]
        if any(re.search(r"\bq\d", value) for value, _ in counts):
            return "guarantee()"
        letter = "J"
        while any(name.startswith(letter) for name in (*self.unbuilt.free, *self.unbuilt.fixed)):
            letter += "J"
        for place, (value, name) in enumerate(counts):
            symbol = self._wording.names[name] = f"{letter}{place + 1}" if len(counts) > 1 else letter
            self.definitions.append(f"`{symbol}` is the number of `j >= 0` with `gamma^j*({self.written(value)}) > 1`")
        values = {number(value): value for _, value in found}
        formulas = [self.written(x.text) if isinstance(x, Term) else str(x + 0) for x in values.values()]
        if len(formulas) == 1:
            return formulas[0]
        for name, order in (("min", "<="), ("max", ">=")):
            if all(
                self.unbuilt.queries.implied(path.facts, f"({order} {number(value)} {other})", "wording")
                for path, value in found
                for other in values
            ):
                return f"{name}({', '.join(reversed(formulas))})"
        return "guarantee()"

    def written(self, term: str) -> str:
        return self._wording.formula(term)

    def for_all_copies(self, each: str) -> str:
        return times_copies(str(self.unbuilt.fixed.get("d", "d")), each)

    def discounts(self) -> list[Fraction | None]:
        """The ranges of an unknown discount that the statement covers: 0, None for those in between, and 1."""
        return [
            each for each, fact in _RANGES.items() if self.unbuilt.queries.satisfiable([fact], "the discount's range")
        ]

    def for_which(self) -> str:
        """The start of the theorem's sentence, with its formulas between backticks."""
        unbuilt = self.unbuilt
        sizes = [f"`{name} >= {least}`" for name, least in unbuilt.free.items()]
        parts = [f"all whole numbers {_listed(sizes)}"] * bool(sizes)
        if unbuilt.unknown_gamma:
            ranges = self.discounts()
            low, high = ("<=" if end in ranges else "<" for end in (0, 1))
            ends = " or ".join(f"`gamma = {end}`" for end in ranges)
            parts.append(f"every rational `0 {low} gamma {high} 1`" if None in ranges else ends)
        values = [f"{name} = {value}".replace("`", "'") for name, value in unbuilt.fixed.items()]
        parts += [_listed([f"`{each}`" for each in values])] * bool(values)
        conditions = [f"({each})" if " or " in each and len(self.conditions) > 1 else each for each in self.conditions]
        return f"For {', and '.join(parts)}{' such that ' * bool(conditions)}{' and '.join(conditions)}"


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
