"""Choosing the methods for a proof, and weighing what they find."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lowerbounds.adversaries.construction import Construction
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import Undecided
from lowerbounds.game.rules import Rules
from lowerbounds.learners.conservative import Conservative
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.proofs.enumeration import by_enumeration, reach_failure
from lowerbounds.proofs.escapes import Escape, escapes, scripted
from lowerbounds.proofs.induction import by_induction
from lowerbounds.proofs.one_size import OneSize
from lowerbounds.proofs.queries import OneSizeQueries
from lowerbounds.proofs.report import Attempt, Failure
from lowerbounds.search.attacking import attack_often, attack_once
from lowerbounds.search.question import Question, Witness
lazy from lowerbounds.proofs.dynamic import by_dynamic_programme

METHODS = ("auto", "z3", "play")

_SECOND_OPINION = 20_000
"""The rounds that play may take to confirm what z3 has proved."""
_LAST_RESORT = 400_000
_SUGGESTED = 40_000
_ESCAPE_SECONDS = 8.0


@dataclass
class Proof:
    """It holds if `holds`, fails if `refuted`, and is otherwise open."""

    attempts: list[Attempt]
    holds: bool = False
    refuted: bool = False
    failure: Failure | None = None
    escapes: list[Escape] = field(default_factory=list)
    witness: Witness | None = None
    notes: list[str] = field(default_factory=list)


def prove_count(question: Question, count: Fraction, method: str, queries: OneSizeQueries, budget: Budget) -> Proof:
    """Does the construction's adversary force `count` mistakes, over all its copies, from every learner?"""
    construction = question.construction
    assert construction is not None
    if question.agents.random:
        return _expected(question, construction, count, budget)
    each = math.ceil(count / construction.d)
    symbolic = played = Attempt()
    if method != "play":
        symbolic = by_induction(OneSize(construction, each, queries))
    if method != "z3":
        effort = math.inf if method == "play" else _SECOND_OPINION if symbolic.proved else _LAST_RESORT
        played = by_enumeration(construction, question.agents, each, budget, effort)
    if played.failure is None and (symbolic.proved or played.proved):
        proof = Proof([attempt for attempt in (symbolic, played) if attempt.proved], holds=True)
        if method == "auto" and not symbolic.proved:
            why = f"it stopped at {symbolic.stopped}" if symbolic.failure is None else symbolic.failure.reason
            proof.notes.append(f"Play settles this size, but z3's induction does not go through: {why}.")
        proof.witness = _example(question, count)
        return proof
    if symbolic.failure is not None and played.failure is None:
        played = reach_failure(construction, question.agents, each, symbolic.failure, budget, _SUGGESTED) or played
    proof = Proof([played if played.failure else symbolic], failure=played.failure or symbolic.failure)
    if proof.failure is None:
        names = {"z3": symbolic, "Play": played}
        proof.notes += [f"{name} stopped at {attempt.stopped}." for name, attempt in names.items() if attempt.stopped]
        return proof
    single = construction.single()
    _find_escapes(
        proof,
        replace(question, rules=Rules(single.instance, question.agents), construction=single, claim=None),
        each,
        budget,
    )
    missing = None if played.failure or proof.escapes else _missing_argument(construction, proof.failure)
    proof.refuted = missing is None
    if missing is not None:
        proof.notes.append(
            f"No game was found that breaks the proof. The construction may only need to define {missing}."
        )
    return proof


def _missing_argument(construction: Construction, failure: Failure) -> str | None:
    """What a step that z3 rejects rests on and the construction leaves at its default, if anything."""
    needs = {"start": ["owed"], "termination": ["progress"], "count": ["owed", "holds"], "end": ["owed", "holds"]}
    names = needs.get(failure.obligation, ["holds"])
    return " or ".join(f"{n}()" for n in names if getattr(type(construction), n) is getattr(Construction, n)) or None


def _find_escapes(proof: Proof, question: Question, count: float, budget: Budget) -> None:
    assert proof.failure is not None
    proof.escapes = escapes(question, count, proof.failure, budget.at_most(_ESCAPE_SECONDS))
    if proof.escapes:
        proof.witness = proof.escapes[0].witness
    else:
        proof.notes.append("No learner was found that escapes, so the count itself may still be true.")


def _example(question: Question, count: Fraction) -> Witness:
    """A real game, which a sound proof cannot contradict."""
    with LearnerHandle(LearnerFactory("conservative", Conservative), question.rules) as handle:
        witness, ending = attack_once(question, handle, Budget(math.inf))
    if witness.mistakes < count and ending.kind in ("finished", "illegal"):
        raise Undecided(
            f"The proof went through, but a real game ends after {witness.mistakes} mistakes. "
            "An adversary must have no memory but its phase."
        )
    return witness


def _expected(question: Question, construction: Construction, count: Fraction, budget: Budget) -> Proof:
    assert question.rounds is not None
    attempt, best_reply = by_dynamic_programme(construction, question.agents, count, question.rounds, budget)
    proof = Proof([attempt], holds=attempt.proved, refuted=attempt.failure is not None, failure=attempt.failure)
    if attempt.failure is not None:
        _find_escapes(proof, question, float(count), budget)
    elif attempt.stopped is not None:
        proof.notes.append(f"The proof stopped at {attempt.stopped}.")
    elif best_reply is not None:
        with LearnerHandle(scripted(best_reply), question.rules) as handle:
            proof.witness = attack_often(question, handle, 1, budget).worst
    return proof
