"""Choosing the methods for a proof, and weighing what they find."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, Undecided
from lowerbounds.game.rules import Rules
from lowerbounds.learners.conservative import Conservative
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.proofs.enumeration import by_enumeration, reach_failure
from lowerbounds.proofs.escapes import Escape, escapes, scripted
from lowerbounds.proofs.generic import by_generic_argument
from lowerbounds.proofs.induction import by_induction
from lowerbounds.proofs.one_size import OneSize
from lowerbounds.proofs.queries import OneSizeQueries, Query
from lowerbounds.proofs.report import Attempt, CountIs, Failure
from lowerbounds.proofs.responses import has_long_memory
from lowerbounds.search.attacking import attack_often, attack_once
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle
from lowerbounds.search.playing import play
from lowerbounds.search.question import Question, Witness
from lowerbounds.search.solving import game_value
lazy from lowerbounds.proofs.all_sizes.prover import at_one_size
lazy from lowerbounds.proofs.all_sizes.queries import IndexedQueries
lazy from lowerbounds.proofs.dynamic import by_dynamic_programme

METHODS = ("auto", "z3", "play")

_SECOND_OPINION = 20_000
"""The rounds that play may take to confirm what z3 has proved."""
_LAST_RESORT = 400_000
_SUGGESTED = 40_000
_ESCAPE_SECONDS = 8.0
_MANY_NODES = 200
"""From here on, the proof that does not look at each node is the quicker one."""
_MOST_NODES_SOLVED = 40
_SOLVING_SECONDS = 2.0
_SOLVING_STATES = 5_000


@dataclass
class Proof:
    """It holds if `holds`, fails if `refuted`, and is otherwise open."""

    attempts: list[Attempt]
    holds: bool = False
    refuted: bool = False
    failure: Failure | None = None
    count_is: CountIs | None = None
    escapes: list[Escape] = field(default_factory=list)
    witness: Witness | None = None
    notes: list[str] = field(default_factory=list)


def prove_count(question: Question, count: Fraction, method: str, asked: dict[str, Query], budget: Budget) -> Proof:
    """Does the construction's adversary force `count` mistakes, over all its copies, from every learner?"""
    construction = question.construction
    assert construction is not None
    if question.agents.random:
        return _expected(question, construction, count, budget)
    each = math.ceil(count / construction.d)
    symbolic = played = Attempt()
    if method != "play":
        symbolic = _by_z3(construction, question, each, asked, budget)
    if method != "z3":
        effort = math.inf if method == "play" else _SECOND_OPINION if symbolic.proved else _LAST_RESORT
        played = by_enumeration(construction, question.agents, each, budget, effort)
    if played.failure is None and (symbolic.proved or played.proved):
        proof = Proof([attempt for attempt in (symbolic, played) if attempt.proved], holds=True)
        if method == "auto" and not symbolic.proved:
            why = f"it stopped at {symbolic.stopped}" if symbolic.failure is None else symbolic.failure.reason
            proof.notes.append(f"Play settles this size, but z3's induction does not go through: {why}.")
        proof.witness = example_game(question, count)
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
    missing = None if played.failure or proof.escapes else missing_argument(type(construction), proof.failure)
    proof.count_is = _count_is(question, count, proof.escapes, budget)
    proof.refuted = missing is None or proof.count_is == "false"
    if not proof.refuted:
        proof.notes.append(
            f"No game was found that breaks the proof. The construction may only need to define {missing}."
        )
    return proof


def forces(question: Question, count: int, budget: Budget) -> bool:
    """True if z3 proves that the construction's adversary forces the count. A failure is not looked into."""
    assert question.construction is not None
    return _by_z3(question.construction, question, math.ceil(count / question.construction.d), {}, budget).proved


def _one_size_queries(question: Question, asked: dict[str, Query], budget: Budget) -> OneSizeQueries:
    return OneSizeQueries(question.agents, len(question.instance.numbered.hypotheses), budget, asked)


def _by_z3(
    construction: Construction, question: Question, each: int, asked: dict[str, Query], budget: Budget
) -> Attempt:
    """Only the proof that looks at each node can show a state that fails."""
    is_slow = question.instance.numbered.size > _MANY_NODES or has_long_memory(question.agents)
    if is_slow and isinstance(construction, IndexedConstruction):
        queries = IndexedQueries(budget.part(1 / 2), asked)
        if (general := at_one_size(construction, question.agents, Fraction(each * construction.d), queries)).proved:
            return general
    return by_induction(OneSize(construction, each, _one_size_queries(question, asked, budget)))


def prove_generically(
    question: Question, count: Fraction | None, asked: dict[str, Query], budget: Budget
) -> tuple[Proof, Fraction]:
    """The proof without a table of cases, and the count: the one asked about, or else the one that it gives."""
    attempt = by_generic_argument(question.instance, _one_size_queries(question, asked, budget))
    given = Fraction(question.instance.copies * (attempt.value or 0))
    count = given if count is None else count
    proof = Proof([replace(attempt, value=None)], holds=attempt.proved and given >= count)
    if not attempt.proved:
        proof.notes.append(f"z3 stopped at {attempt.stopped}.")
        return proof, count
    proof.notes.append(f"There is no table of cases. The generic argument gives {given}; solve may find more.")
    if proof.holds:
        proof.witness = example_game(question, given)
    else:
        proof.count_is = _count_is(question, count, [], budget)
        proof.refuted = proof.count_is == "false"
    return proof, count


def _count_is(question: Question, count: Fraction, found: list[Escape], budget: Budget) -> CountIs:
    """After a failed proof: can any adversary at all force the count?"""
    instance, sees = question.instance, question.agents.sees_classifier
    if any(each.from_every_adversary for each in found) and (sees or instance.copies == 1):
        return "false"
    if sees and count > instance.copies * (len(instance.numbered.hypotheses) - 1):
        return "false"  # each mistake of the best learner drops a hypothesis
    if len(instance.nodes) <= _MOST_NODES_SOLVED:
        with suppress(InputError):  # the solver does not take every game
            value = game_value(question, budget.at_most(_SOLVING_SECONDS, _SOLVING_STATES), count)
            return "false" if value.high < count else "true" if value.low >= count else "unknown"
    return "unknown"


def missing_argument(kind: type[Construction], failure: Failure) -> str | None:
    """What a step that z3 rejects rests on and the construction leaves at its default, if anything."""
    needs = {"start": ["owed"], "termination": ["progress"], "count": ["owed", "holds"], "end": ["owed", "holds"]}
    names = needs.get(failure.obligation, ["holds"])
    return " or ".join(f"{n}()" for n in names if getattr(kind, n) is getattr(Construction, n)) or None


def _find_escapes(proof: Proof, question: Question, count: float, budget: Budget) -> None:
    assert proof.failure is not None
    proof.escapes = escapes(question, count, proof.failure, budget.at_most(_ESCAPE_SECONDS))
    if proof.escapes:
        proof.witness = proof.escapes[0].witness
    else:
        proof.notes.append("No learner was found that escapes this adversary.")


def example_game(question: Question, count: Fraction) -> Witness:
    """A real game, which a sound proof cannot contradict."""
    with LearnerHandle(LearnerFactory("conservative", Conservative), question.rules) as handle:
        if question.construction is not None and question.construction.has_adversary():
            witness, ending = attack_once(question, handle, Budget(math.inf))
            ended = ending.kind in ("finished", "illegal")
        else:  # the generic argument's adversary takes the mistake that keeps the most hypotheses
            referee, ended = question.referee(), True
            play(handle, referee, GreedyAdversary(referee, GreedyStyle(), quiet=1), rounds=math.ceil(count))
            witness = question.witness(referee, handle)
    if witness.mistakes < count and ended:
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
