"""`prove` for one built instance."""

from dataclasses import replace
from fractions import Fraction

from lowerbounds.adversaries.runner import guarantee_of
from lowerbounds.api.result import shown
from lowerbounds.commands.prove.result import ProveResult, theorem_about
from lowerbounds.commands.setting import lower_bound_for
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import Number
from lowerbounds.proofs.prover import prove_count, prove_generically
from lowerbounds.proofs.queries import Query
from lowerbounds.proofs.report import Argument
from lowerbounds.search.question import Question

DEFAULT_RANDOM_ROUNDS = 100
NO_ROUNDS = "With deterministic agents a proof covers every length, so prove takes no --rounds."


def prove_one_size(
    name: str, question: Question, at_least: Number | None, method: str, asked: dict[str, Query], budget: Budget
) -> ProveResult:
    construction, agents = question.construction, question.agents
    if construction is not None and construction.hides_target:
        raise InputError(f"prove does not support {name}, whose adversary draws its target. attack samples it.")
    if agents.random:
        question = replace(question, rounds=question.rounds or DEFAULT_RANDOM_ROUNDS)
    elif question.rounds is not None:
        raise InputError(NO_ROUNDS)
    claim = None if at_least is None else lower_bound_for(question, at_least)
    count, notes = question.guarantee if claim is None else claim.value, []
    if count is None and construction is not None and agents.random == construction.agents.random:
        count = guarantee_of(construction, construction.agents, question.rounds)
        notes += [f"Nothing is promised for these agents. The count is the one for {construction.agents}."] * bool(
            count is not None
        )
    if construction is None or not construction.has_adversary():
        if method == "play":
            raise InputError(f"--method play needs a table of cases, and {name} has none.")
        proof, count = prove_generically(question, None if count is None else Fraction(count), asked, budget)
    elif count is None:
        raise InputError(f"{name} promises nothing for {agents} agents. Give a count with --at-least.")
    else:
        proof = prove_count(question, Fraction(count), method, asked, budget)
    number = int(count) if count == int(count) else float(count)
    amount = f"`{shown(number).replace(',', '')}` mistake{'s' * (number != 1)}"
    amount += f" in expectation within `{question.rounds}` rounds" * agents.random
    return ProveResult(
        instance=name,
        agents=agents,
        rounds=question.rounds,
        scope="one-size",
        marked_statement=theorem_about(None, amount, name, str(agents)),
        argument=Argument.of(construction),
        guarantee=question.guarantee,
        count=number,
        claim=claim,
        verdict="holds" if proof.holds else "refuted" if proof.refuted else "inconclusive",
        count_is=proof.count_is,
        value=next((attempt.value for attempt in proof.attempts), None),
        obligations=tuple(each for attempt in proof.attempts for each in attempt.obligations),
        trusted=tuple(dict.fromkeys(each for attempt in proof.attempts for each in attempt.trusted)),
        failure=proof.failure,
        escapes=tuple(proof.escapes),
        witness=proof.witness,
        notes=(*notes, *proof.notes),
    )
