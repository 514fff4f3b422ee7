"""`prove` for every value of some parameters.

A proof that holds comes with a real game at a small size. One that fails is tried again at the smallest sizes that
fail, on the built instance, which gives the counterexample.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.adversaries.runner import guarantee_of
from lowerbounds.commands.names import PartlyNamed
from lowerbounds.commands.prove.one_size import NO_ROUNDS, prove_one_size
from lowerbounds.commands.prove.result import ProveResult, theorem_about
from lowerbounds.commands.setting import agents_for, bound_for, question_about
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.core.limits import TooLarge
from lowerbounds.core.numbers import Number, whole
from lowerbounds.proofs.all_sizes.expressions import Expression
from lowerbounds.proofs.all_sizes.prover import GeneralProof, Prover
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.all_sizes.smallest import Setting, smallest, total_is_below, total_of
from lowerbounds.proofs.all_sizes.statement import Statement
from lowerbounds.proofs.all_sizes.unbuilt import FailsAt
from lowerbounds.proofs.enumeration import by_enumeration
from lowerbounds.proofs.prover import example_game, missing_argument
from lowerbounds.proofs.queries import Query
from lowerbounds.proofs.responses import INDUCTION
from lowerbounds.proofs.terms import negation
from lowerbounds.search.question import Question

_PLAY_DISAGREES = (
    "z3's proof went through, but the real adversary fails. Its code must act otherwise on unknown sizes and nodes: "
    "look for `is`, a test of a type, an `except`, or memory other than the phase."
)
_ROUNDS_OF_PLAY = 2_000
_MOST_SIZES_TRIED = 4
_SECONDS_AT_ONE_SIZE = 20.0
_MOST_NODES_IN_AN_EXAMPLE = 2_000
_MOST_MEMORY_IN_AN_EXAMPLE = 1_000
"""In rounds: 1/(1 - γ)."""


def prove_all_sizes(
    named: PartlyNamed,
    at_least: Number | None,
    where: str | None,
    every_gamma: bool,
    game: dict[str, Any],
    method: str,
    asked: dict[str, Query],
    budget: Budget,
) -> ProveResult:
    kind = named.kind
    assert issubclass(kind, IndexedConstruction)
    gamma = Fraction(1, 2) if every_gamma else game["gamma"]  # any value: it only selects the model
    agents = agents_for(kind.agents, game["agents"], gamma, game["ties"], game["rate"])
    INDUCTION.require_agents(agents)
    if game["rounds"] is not None:
        raise InputError(NO_ROUNDS)
    one_size = where is None and not named.missing
    least = {**kind.least, "d": 1}
    if unbounded := [name for name in named.missing if name not in least]:
        raise InputError(
            f"{named.head} needs a value for {unbounded[0]}. To prove it for every whole number, "
            f"give the class its least value, as in least = {{{unbounded[0]!r}: 1}}."
        )
    free = {} if one_size else {name: value for name, value in least.items() if name not in named.parameters}
    fixed = {name: value for name, value in named.with_defaults.items() if name not in free}
    fixed |= {name: whole(value, name, least[name]) for name, value in fixed.items() if name in least}
    claim = None if at_least is None else Expression(at_least, "--at-least")
    queries = IndexedQueries(budget, asked)
    statement = Statement(kind, fixed, free, agents, queries, every_gamma=every_gamma, at_least=claim)
    empty = ProveResult(
        instance=named.name(),
        agents=agents,
        every_gamma=every_gamma,
        scope="one-size" if one_size else "all-sizes",
        marked_statement="",
        verdict="inconclusive",
    )
    try:
        if where is not None:
            statement.require(Expression(where, "--where"))
        statement.read_promise()
        return _Run(named, statement, at_least, method, asked, budget).result(empty)
    except FailsAt as failed:
        setting = smallest(statement.unbuilt, failed.facts)
        raise InputError(f"At {named.name(setting.sizes if setting else {})}, {failed}.") from None
    except (OutOfBudget, Undecided) as limit:
        return replace(empty, notes=(f"z3 stopped at {limit}.",))


class _Run:
    def __init__(
        self,
        named: PartlyNamed,
        statement: Statement,
        at_least: Number | None,
        method: str,
        asked: dict[str, Query],
        budget: Budget,
    ) -> None:
        self._named, self._statement, self._at_least, self._method = named, statement, at_least, method
        self._asked, self._budget = asked, budget
        self._prover = Prover(statement)

    def result(self, empty: ProveResult) -> ProveResult:
        statement, prover = self._statement, self._prover
        proof = prover.prove()
        if proof.attempt.proved and statement.formula is None:
            statement.formula = statement.for_all_copies(prover.generic_formula())
        described = f"weighted (ties={empty.agents.ties})" if empty.every_gamma else str(empty.agents)
        amount = f"`{statement.formula}` mistakes"
        sentence = theorem_about(statement.for_which(), amount, self._named.head, described, statement.definitions)
        promising = statement.promising if statement.formula and not prover.most_drops else None
        result = replace(
            empty,
            marked_statement=sentence if statement.formula else "",
            formula=statement.formula,
            obligations=tuple(proof.attempt.obligations),
            trusted=tuple(proof.attempt.trusted),
            notes=(f"Nothing is promised for these agents. The count is the one for {promising}.",) * bool(promising),
        )
        if proof.attempt.proved:
            return self._holding(result, proof)
        if proof.failed is None:
            return replace(result, notes=(*result.notes, f"z3 stopped at {proof.attempt.stopped}."))
        return self._failing(result, proof)

    def _question(self, setting: Setting) -> Question:
        agents = self._statement.unbuilt.agents
        agents = agents if setting.gamma is None else agents.overridden(gamma=setting.gamma)
        return question_about(self._named.built(setting.sizes), agents=agents)[1]

    def _at(self, result: ProveResult, setting: Setting) -> ProveResult:
        sizes = setting.sizes | ({"gamma": str(setting.gamma)} if result.every_gamma else {})
        return replace(result, sizes=sizes, example=self._named.name(setting.sizes))

    def _holding(self, result: ProveResult, proof: GeneralProof) -> ProveResult:
        unbuilt, attempt = self._statement.unbuilt, proof.attempt
        with suppress(OutOfBudget):  # the theorem does not rest on them
            self._prover.add_formulas(proof)
        result = replace(
            result,
            verdict="holds",
            formulas=proof.formulas,
            obligations=tuple(attempt.obligations),
            trusted=tuple(attempt.trusted),
            argument=self._prover.argument(),
        )
        with suppress(OutOfBudget, TooLarge):
            not_trivial = [f"(>= {unbuilt.variable(name)} 2)" for name in unbuilt.free if name != "d"]
            setting = smallest(unbuilt, not_trivial) or smallest(unbuilt, [])
            if setting is not None and self._is_small(setting):
                question = self._question(setting)
                return self._checked_in_play(self._at(result, setting), question)
        return replace(result, notes=(*result.notes, "No example game was played: the smallest is too large."))

    def _checked_in_play(self, result: ProveResult, question: Question) -> ProveResult:
        """The real adversary runs on real numbers and names, and so shows code that acts otherwise on unknown ones."""
        construction, count = question.construction, self._count_in(question)
        assert construction is not None
        if construction.has_adversary():
            each = math.ceil(count / construction.d)
            played = by_enumeration(construction, question.agents, each, Budget(math.inf), _ROUNDS_OF_PLAY)
            if played.failure is not None:
                failed = replace(result, verdict="inconclusive", obligations=(), failure=played.failure)
                return _noted(failed, _PLAY_DISAGREES)
        return replace(result, witness=example_game(question, count))

    def _is_small(self, setting: Setting) -> bool:
        if setting.gamma is not None and 0 < (1 - setting.gamma) * _MOST_MEMORY_IN_AN_EXAMPLE < 1:
            return False
        built = self._named.built(setting.sizes)
        return built.size().get("nodes", 0) * built.d <= _MOST_NODES_IN_AN_EXAMPLE

    def _count_in(self, question: Question) -> Fraction:
        """The statement's count at this size, computed from the built instance and not from z3's formulas."""
        assert question.construction is not None
        if self._at_least is not None:
            return bound_for(question, self._at_least).value
        promised = guarantee_of(question.construction, self._statement.promising or question.agents, None)
        if promised is not None:
            return Fraction(promised)
        instance = question.instance
        return Fraction(instance.copies * ((len(instance.numbered.hypotheses) - 1) // self._prover.most_drops))

    def _failing(self, result: ProveResult, proof: GeneralProof) -> ProveResult:
        """z3's induction may fail at a size where play still proves the count. Then larger ones are tried."""
        tried: list[str] = []
        first = None
        for attempt in range(_MOST_SIZES_TRIED):
            proof, setting = self._prover.smallest_failure(proof, *tried)
            failure, unbuilt = proof.attempt.failure, proof.unbuilt
            assert failure is not None and unbuilt is not None
            failed = replace(result, obligations=tuple(proof.attempt.obligations), failure=failure)
            if setting is None:
                return first or _noted(failed, "z3 found no whole sizes and rational discount at which it fails.")
            failed = self._at(failed, setting)
            concrete = self._at_one_size(setting)
            if concrete is None or (concrete.verdict != "holds" and concrete.failure is None):
                return self._not_confirmed(failed, proof, setting, built=concrete is not None)
            if concrete.verdict != "holds":
                shown = ("verdict", "count", "guarantee", "claim", "count_is", "failure", "escapes", "witness")
                found = {name: getattr(concrete, name) for name in shown}
                return replace(failed, **found, notes=tuple(dict.fromkeys((*failed.notes, *concrete.notes))))
            failed = _noted(failed, f"The induction fails, but {failed.example_in_words} by itself has a proof.")
            first = failed if first is None else replace(first, notes=(*first.notes, failed.notes[-1]))
            total = total_of(setting.sizes)
            tried.append(negation(total_is_below(unbuilt, total + 1 + attempt * total)))
            if (proof := self._prover.prove(*tried)).failed is None:
                break
        assert first is not None and first.failure is not None
        if missing := missing_argument(self._named.kind, first.failure):
            return _noted(first, f"The construction may only need to define {missing}.")
        return first

    def _at_one_size(self, setting: Setting) -> ProveResult | None:
        """None if the instance is too large to build."""
        try:
            question = self._question(setting)
            budget = self._budget.at_most(_SECONDS_AT_ONE_SIZE if self._budget.timeout < math.inf else math.inf)
            return prove_one_size("", question, self._at_least, self._method, self._asked, budget)
        except TooLarge:
            return None

    def _not_confirmed(self, result: ProveResult, proof: GeneralProof, setting: Setting, *, built: bool) -> ProveResult:
        """z3's word must do. It refutes the proof only if no fact was left out of the query."""
        assert proof.failed is not None and proof.unbuilt is not None and result.failure is not None
        failure, why = (
            result.failure,
            "The proof at that size did not finish" if built else "That size is too large to build",
        )
        result = _noted(result, f"{why}, so no game is shown.")
        if proof.failed.obligation == "declaration":
            return result
        if result.agents.sees_classifier and self._prover.exceeds_class(proof.unbuilt, setting):
            return replace(result, verdict="refuted", count_is="false")
        result = replace(result, count_is="unknown")
        if proof.failed.is_approximate:
            return _noted(
                result, "z3 knows only some facts about powers and logarithms, so the failure may not be real."
            )
        if failure.obligation != "start" and (missing := missing_argument(self._named.kind, failure)):
            return _noted(result, f"The construction may only need to define {missing}.")
        if proof.failed.rests_on_counting:
            return _noted(result, "z3 can count hypotheses only in part, so the failure may not be real.")
        return replace(result, verdict="refuted")


def _noted(result: ProveResult, note: str) -> ProveResult:
    return replace(result, notes=(*result.notes, note))
