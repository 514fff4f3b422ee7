"""`prove`: does this construction force its count from every learner?"""

from dataclasses import replace
from fractions import Fraction

from lowerbounds.adversaries.runner import guarantee_of
from lowerbounds.api.command import command
from lowerbounds.api.names import InstanceLike
from lowerbounds.api.setting import pose
from lowerbounds.api.solve import lower_bound
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, write_text
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.oracle import Oracle
from lowerbounds.proofs.prover import METHODS, prove_count
from lowerbounds.results.prove import ProveResult

DEFAULT_RANDOM_ROUNDS = 100
DEFAULT_TIMEOUT = 120.0


@command
def prove(
    instance: InstanceLike,
    *,
    at_least: Number | None = None,
    method: str = "auto",
    smt2: PathLike | None = None,
    escape: PathLike | None = None,
    agents: str | Agents | None = None,
    gamma: Number | None = None,
    ties: str | None = None,
    rate: Number | None = None,
    rounds: int | None = None,
    timeout: float | None = None,
    max_states: int | None = None,
    memory: int = DEFAULT_MEMORY,
) -> ProveResult:
    """Prove that a construction's adversary forces its guarantee, or `at_least`, from every deterministic learner.

    `method` is "z3", "play" (every classifier in every state) or "auto" (both, as far as they reach). `smt2` is
    a folder for z3's queries, and `escape` a Python file for a learner that escapes, if one is found.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    name, question = pose(instance, agents=agents, gamma=gamma, ties=ties, rate=rate, rounds=rounds)
    construction = question.construction
    if construction is None:
        raise InputError(f"prove needs a construction's adversary, and {name} has none. Use solve --at-least.")
    if question.agents.random:
        question = replace(question, rounds=question.rounds or DEFAULT_RANDOM_ROUNDS)
    elif rounds is not None:
        raise InputError("With deterministic agents a proof covers every length, so prove takes no --rounds.")
    claim = None if at_least is None else lower_bound(question, at_least)
    count, notes = question.guarantee if claim is None else claim.value, []
    if count is None and question.agents.random == construction.agents.random:
        count = guarantee_of(construction, construction.agents, question.rounds)
        notes.append(f"Nothing is promised for these agents. The count is the one for {construction.agents}.")
    if count is None:
        raise InputError(f"{name} promises nothing for {question.agents} agents. Give a count with --at-least.")
    budget = Budget(DEFAULT_TIMEOUT if timeout is None and max_states is None else timeout, max_states, memory)
    oracle = Oracle(question.agents, len(question.instance.board.hypotheses), budget)
    if smt2 is not None:
        oracle.save(smt2)  # a folder that cannot be made fails now, not after the proof
    proof = prove_count(question, Fraction(count), method, oracle, budget)
    if smt2 is not None:
        oracle.save(smt2)
        notes.append(f"Wrote {len(oracle.queries):,} queries to {smt2}.")
    script = next((each.script for each in proof.escapes if each.script), None)
    if escape is not None and script is not None:
        write_text(escape, script.source())
        notes.append(f"Wrote the escaping learner to {escape}.")
    elif escape is not None:
        no_effect("--escape", "no fixed sequence of classifiers was found to escape")
    return ProveResult(
        instance=name,
        agents=question.agents,
        rounds=question.rounds,
        guarantee=question.guarantee,
        count=int(count) if count == int(count) else float(count),
        claim=claim,
        verdict="holds" if proof.holds else "refuted" if proof.refuted else "inconclusive",
        value=next((attempt.value for attempt in proof.attempts), None),
        obligations=tuple(each for attempt in proof.attempts for each in attempt.obligations),
        trusted=tuple(dict.fromkeys(each for attempt in proof.attempts for each in attempt.trusted)),
        failure=proof.failure,
        escapes=tuple(proof.escapes),
        witness=proof.witness,
        notes=(*notes, *proof.notes),
    )
