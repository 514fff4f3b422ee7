"""Proving a statement about all sizes, or finding the smallest sizes at which its proof fails."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import InputError, SubmissionError, Undecided
from lowerbounds.game.agents import Agents
from lowerbounds.proofs import generic
from lowerbounds.proofs.all_sizes.declaration import STATEMENT, Declaration
from lowerbounds.proofs.all_sizes.expressions import IRRATIONAL, Expression
from lowerbounds.proofs.all_sizes.generic import MOST_DROPS, fewest_drops
from lowerbounds.proofs.all_sizes.moves import with_state
from lowerbounds.proofs.all_sizes.powers import POWERS, assume_bernoulli
from lowerbounds.proofs.all_sizes.quantities import COUNTING, Quantities
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.all_sizes.smallest import Setting, smallest, total_is_below, total_of
from lowerbounds.proofs.all_sizes.statement import BETWEEN, Statement
from lowerbounds.proofs.all_sizes.states import AllSizes
from lowerbounds.proofs.all_sizes.unbuilt import FailsAt, Unbuilt
from lowerbounds.proofs.all_sizes.view import FINITE
from lowerbounds.proofs.induction import by_induction
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.report import Argument, Attempt, Failure, Obligation, joined_tables
from lowerbounds.proofs.responses import has_long_memory
from lowerbounds.proofs.terms import Term, alike, negation, number

_VALUES_ONLY = (
    "The construction does not test the type of a size or a node, compare two nodes with `is`, or catch a TypeError."
)
_MOST_COPIES_IN_A_POWER = 3
_MOST_QUERIES_FOR_A_FORMULA = 300


@dataclass
class GeneralProof:
    attempt: Attempt
    failed: FailsAt | None = None
    unbuilt: Unbuilt | None = None
    """The part of the statement in which it failed."""
    formulas: dict[str, str] = field(default_factory=dict)
    """For k_in, k_out, H and ldim, where they were proved."""


class Prover:
    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._failed: FailsAt | None = None
        self.most_drops = 0
        """In the generic argument, over all ranges of the discount. 0 if that was not used."""

    @cached_property
    def _declaration(self) -> Declaration:
        return Declaration(self._statement.unbuilt)

    @cached_property
    def _quantities(self) -> Quantities:
        return Quantities(self._declaration, self._statement.unbuilt.queries)

    def prove(self, *conditions: str) -> GeneralProof:
        """The statement, or its part under these further conditions."""
        unbuilt, attempts = self._statement.unbuilt, list[Attempt]()
        try:
            declaration = self._declaration
            for part in self._parts():
                unbuilt = with_state(part.assuming(*conditions), declaration)
                if conditions and not unbuilt.queries.satisfiable(["true"], "the conditions can be met"):
                    continue
                attempts.append(attempt := self._attempt(unbuilt))
                if not attempt.proved:
                    return GeneralProof(attempt, self._failed if attempt.failure else None, unbuilt)
        except FailsAt as failed:
            failure = Failure(failed.obligation, str(failed), "", (), {}, None, reachable=True)
            return GeneralProof(Attempt(failure=failure), failed, unbuilt)
        except (OutOfBudget, Undecided) as limit:
            return GeneralProof(Attempt(stopped=str(limit)))
        if not attempts:
            return GeneralProof(Attempt(stopped="conditions that nothing satisfies"))
        proof = _joined(attempts)
        proof.obligations.insert(0, Obligation("declaration", STATEMENT, "z3", "proved"))
        proof.trust(FINITE)
        proof.trust(_VALUES_ONLY)
        if (claim := self._statement.at_least) is not None and claim.is_irrational:
            proof.trust(IRRATIONAL)
        return GeneralProof(proof)

    def _parts(self) -> Iterator[Unbuilt]:
        unbuilt = self._statement.unbuilt
        if not unbuilt.unknown_gamma:
            yield unbuilt
            return
        for gamma in self._statement.discounts():
            yield unbuilt.assuming(BETWEEN) if gamma is None else unbuilt.at_gamma(gamma)

    def _attempt(self, unbuilt: Unbuilt) -> Attempt:
        if not unbuilt.kind.has_adversary():
            return self._generic(unbuilt)
        unbuilt.explored(lambda path: tuple(unbuilt.construction(path).cases()))  # what cannot be read is no error
        agents = unbuilt.agents
        if not unbuilt.unknown_gamma and has_long_memory(agents):
            pinned = replace(unbuilt.assuming(f"(= gamma {number(agents.discount)})"), unknown_gamma=True)
            attempt = self._by_induction(pinned, agents)
            if attempt.proved or (attempt.failure is not None and attempt.failure.obligation == "start"):
                return attempt
        return self._by_induction(unbuilt)

    def _by_induction(self, unbuilt: Unbuilt, start: Agents | None = None) -> Attempt:
        statement = self._statement
        if statement.formula is None:
            raise InputError(
                f"{unbuilt.kind.__name__} promises nothing for these agents. Give a count with --at-least."
            )
        if statement.at_least is not None:  # outside the induction, so that a claim's errors are not the adversary's
            self._claim_facts(replace(unbuilt, unknown_gamma=False) if start else unbuilt, "0")
        states = AllSizes(unbuilt, self._declaration, "the claimed mistakes per copy", self._is_enough, start)
        attempt = by_induction(states)
        self._failed = states.failed
        if states.used_powers:
            attempt.trust(POWERS)
        return attempt

    def _is_enough(self, path: Path, construction: IndexedConstruction, agents: Agents, each: Any) -> str:
        """The fact that so many mistakes in each copy make the count."""
        statement = self._statement
        if statement.at_least is None:
            forced, count = each, statement.guarantee(construction, agents)
        else:
            variables = statement.variables(path, agents) | self._variables(path, construction.d)
            forced, count = construction.d * each, statement.at_least.term(path, variables)
        assume_bernoulli(path)
        return "(>= {} {})".format(*alike(forced, count)[:2])

    def _claim_facts(self, unbuilt: Unbuilt, each: str) -> list[tuple[Path, str]]:
        """`_is_enough` on each way through the claim."""
        try:
            return unbuilt.explored(
                lambda p: self._is_enough(p, unbuilt.construction(p), unbuilt.agents_on(p), Term(each, p, "whole"))
            )
        except FailsAt as failed:
            if self._statement.at_least is None or (setting := smallest(unbuilt, failed.facts)) is None:
                raise
            at = setting.sizes | ({"gamma": setting.gamma} if unbuilt.unknown_gamma else {})
            raise InputError(
                f"The claim {self._statement.at_least.text!r} may have no value at "
                f"{', '.join(f'{name} = {value}' for name, value in at.items())}: it divides by zero, or takes a root "
                "or logarithm out of range. Leave such values out with --where."
            ) from None

    def _variables(self, path: Path, copies: Any) -> dict[str, Callable[[], Any]]:
        size, quantities = Term(self._declaration.class_size, path, "whole"), self._quantities

        def ldim() -> Any:
            if quantities.most_ldim == 1:
                return copies * Term(quantities.least_ldim, path, "whole")
            each = path.name("ldim", "q")
            path.assume(f"(<= (to_real {quantities.least_ldim}) {each} {number(size - 1)})")
            path.assume("true" if quantities.most_ldim is None else f"(<= {each} {number(quantities.most_ldim)})")
            return copies * Term(each, path)

        def whole_class() -> Any:
            """size**copies, which is no polynomial if there may be many copies."""
            for few in range(1, _MOST_COPIES_IN_A_POWER + 1):
                if copies == few:
                    return size**few
            power = path.name("H", "q")
            path.assume(f"(>= {power} {number(size ** (_MOST_COPIES_IN_A_POWER + 1))})")
            path.assume(f"(>= {power} {number(copies * (size - 1) + 1)})")
            path.assume(f"(=> (= {size.text} 1) (= {power} 1.0))")
            return Term(power, path)

        return {
            "k_in": lambda: Term(quantities.k_in.term, path, "whole"),
            "k_out": lambda: Term(quantities.k_out.term, path, "whole"),
            "ldim": ldim,
            "H": whole_class,
        }

    def _generic(self, unbuilt: Unbuilt) -> Attempt:
        statement, most = self._statement, fewest_drops(unbuilt, self._declaration)
        if most is None:
            raise Undecided(f"the generic argument, which it cannot show for up to {MOST_DROPS} dropped hypotheses")
        each = f"(- {self._declaration.class_size} 1)"
        each = each if most == 1 else f"(div {each} {most})"
        self.most_drops = max(most, self.most_drops)
        if statement.formula is not None:
            for path, enough in self._claim_facts(unbuilt, each):
                if path.allows(negation(enough), "generic: the count is enough"):
                    gives = statement.for_all_copies(self.generic_formula())
                    raise Undecided(f"the generic argument, which gives only {gives} mistakes")
        return generic.attempt(most)

    def argument(self) -> Argument:
        unbuilt = self._statement.unbuilt
        found = [each for _, each in unbuilt.explored(lambda path: Argument.of(unbuilt.construction(path)))]
        return replace(found[0], cases=joined_tables(each.cases for each in found))

    def generic_formula(self) -> str:
        each = self._statement.written(f"(- {self._declaration.class_size} 1)")
        return each if self.most_drops == 1 else f"floor(({each})/{self.most_drops})"

    def add_formulas(self, proof: GeneralProof) -> None:
        """Those of the quantities that can be proved. The claim need not use them, so a few more queries must do."""
        statement = self._statement
        queries = statement.unbuilt.queries.assuming()
        quantities = Quantities(self._declaration, queries)
        for name in ("k_in", "k_out"):
            queries.budget = statement.unbuilt.queries.budget.at_most(math.inf, _MOST_QUERIES_FOR_A_FORMULA)
            with suppress(Undecided, OutOfBudget):
                formulas = list(map(statement.written, getattr(quantities, name).candidates))
                proof.formulas[name] = formulas[0] if len(formulas) == 1 else f"max({', '.join(formulas)})"
        queries.budget = statement.unbuilt.queries.budget
        copies, size = statement.unbuilt.fixed.get("d", "d"), statement.written(self._declaration.class_size)
        proof.formulas["H"] = size if copies == 1 else f"{size if size.isalnum() else f'({size})'}^{copies}"
        if quantities.most_ldim == 1:
            others = statement.written(f"(- {self._declaration.class_size} 1)")
            exact = quantities.least_ldim if quantities.least_ldim in ("0", "1") else f"min(1, {others})"
            proof.formulas["ldim"] = statement.for_all_copies(exact)
        proof.formulas = {name: each for name, each in proof.formulas.items() if name not in statement.ambiguous}
        proof.attempt.obligations += [
            Obligation(name, f"{name} = {formula}.", "z3", "proved") for name, formula in proof.formulas.items()
        ]
        proof.attempt.trust(COUNTING)

    def smallest_failure(self, proof: GeneralProof, *conditions: str) -> tuple[GeneralProof, Setting | None]:
        """Another obligation may fail at smaller sizes than the one that failed first."""
        assert proof.failed is not None and proof.unbuilt is not None
        setting = smallest(proof.unbuilt, proof.failed.facts)
        if setting is None or (total := total_of(setting.sizes)) == total_of(proof.unbuilt.free):
            return proof, setting
        if proof.failed.obligation in ("declaration", "start"):  # the others rest on these
            return proof, setting
        below = *conditions, total_is_below(proof.unbuilt, total)
        if (earlier := self.prove(*below)).failed is not None and (found := self.smallest_failure(earlier, *below))[1]:
            return found
        return proof, setting

    def exceeds_class(self, unbuilt: Unbuilt, setting: Setting) -> bool:
        """True if the count is above one mistake for each hypothesis but the last, in each copy."""
        there = unbuilt.assuming(setting.fact(unbuilt))
        found = self._claim_facts(there, f"(- {self._declaration.class_size} 1)")
        return bool(found) and all(there.queries.implied(p.facts, negation(enough), "count") for p, enough in found)


def at_one_size(built: IndexedConstruction, agents: Agents, count: Fraction, queries: IndexedQueries) -> Attempt:
    """The same proof with every parameter fixed, which takes no longer for a large instance than for a small one."""
    statement = Statement(type(built), built.parameters, {}, agents, queries, at_least=Expression(count, "the count"))
    unbuilt = statement.unbuilt
    try:
        rebuilt = unbuilt.explored(lambda path: unbuilt.construction(path).parameters == built.parameters)
        if not all(is_same for _, is_same in rebuilt):
            raise Undecided("a construction that changes its own parameters")
        return Prover(statement).prove().attempt
    except (FailsAt, OutOfBudget, Undecided, InputError, SubmissionError) as error:  # the built instance may do better
        return Attempt(stopped=str(error))


def _joined(attempts: list[Attempt]) -> Attempt:
    """The proofs for the ranges of the discount, as one. A case is vacuous only if it is so in each."""
    if len(attempts) == 1:
        return attempts[0]
    by_name: dict[str, Obligation] = {}
    for each in (each for attempt in attempts for each in attempt.obligations):
        if each.name not in by_name or each.status == "proved":
            by_name[each.name] = replace(each, method=f"z3, {len(attempts)} ranges of gamma")
    return Attempt(list(by_name.values()), list(dict.fromkeys(x for each in attempts for x in each.trusted)))
