"""The function `prove`: its options, the choice between one size and all sizes, and the files that it writes."""

import os
from dataclasses import replace
from typing import Any

from lowerbounds.adversaries.construction import Construction
from lowerbounds.adversaries.indexed import IndexedConstruction
from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.names import ClassLike, InstanceLike, PartlyNamed, is_data_file, partly_named
from lowerbounds.commands.prove.one_size import prove_one_size
from lowerbounds.commands.prove.result import ProveResult
from lowerbounds.commands.setting import question_about
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, write_text
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.prover import METHODS
from lowerbounds.proofs.queries import Query, save_queries
lazy from lowerbounds.commands.prove.all_sizes import prove_all_sizes
lazy from lowerbounds.views.proof_document import proof_document

DEFAULT_TIMEOUT = 120.0
EVERY_GAMMA = "all"


@command(
    shared.INSTANCE,
    replace(shared.AT_LEAST, help="A lower bound over all learners, such as 'k_in*k_out*ldim/4'."),
    Parameter("where", "EXPR", "A condition on the parameters, such as 'k2 >= k1 and d == 1'."),
    shared.HYPOTHESES,
    shared.AGENT_MODEL,
    replace(shared.GAMMA, help="Discount of weighted agents, such as 9/10, or all for every rational one."),
    shared.TIES,
    shared.RATE,
    replace(shared.ROUNDS, help="The length of a game against random agents. Default: 100."),
    Parameter("method", "NAME", "z3, play (every classifier in every state) or auto (both; default)."),
    Parameter("tex", "FILE", "Write the theorem and its proof as a LaTeX document.", file="output"),
    Parameter("smt2", "DIR", "Write z3's queries to this folder, for another solver."),
    Parameter("escape", "FILE", "If a fixed sequence of classifiers escapes, write it as a learner.", file="output"),
    replace(shared.TIMEOUT, help="Seconds for the proof. Default: 120."),
    replace(shared.MAX_STATES, help="Distinct queries to z3; the result is repeatable."),
    replace(shared.MEMORY, only="python"),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="A parameter that is left out stands for every value.\n\n\b\n"
    "Examples: lowerbounds prove rook:m=16 --gamma 9/10\n"
    "          lowerbounds prove rook --gamma all --at-least 'k_in*k_out*ldim/4'",
    sweepable=True,
)
def prove(
    instance: InstanceLike | type[Construction],
    *,
    at_least: Number | None = None,
    where: str | None = None,
    hypotheses: ClassLike | None = None,
    method: str = "auto",
    tex: PathLike | None = None,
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

    With every required parameter given and no `where`, the proof is for that size. Otherwise each parameter that is
    left out stands for every value, as does `gamma="all"`. Without a table of cases, the generic argument is tried.

    `method` is "z3", "play" (every classifier in every state) or "auto" (both, as far as they reach). `tex` is a file
    for the proof in LaTeX, `smt2` a folder for z3's queries, and `escape` a Python file for a learner that escapes.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    budget = Budget(DEFAULT_TIMEOUT if timeout is None and max_states is None else timeout, max_states, memory)
    asked: dict[str, Query] = {}
    if smt2 is not None:
        save_queries(asked, smt2)  # a folder that cannot be made fails now, not after the proof
    named = None if hypotheses is not None else _named(instance)
    game: dict[str, Any] = {"agents": agents, "gamma": gamma, "ties": ties, "rate": rate, "rounds": rounds}
    every_gamma = str(gamma).strip() == EVERY_GAMMA
    if where is not None or every_gamma or (named is not None and named.missing):
        if named is None or not issubclass(named.kind, IndexedConstruction):
            raise _not_indexed(instance, named, "--gamma all" if every_gamma else "--where")
        if method == "play":
            raise InputError("--method play needs one size and one discount. Give them, or leave the method out.")
        result = prove_all_sizes(named, at_least, where, every_gamma, game, method, asked, budget)
    else:
        source: Any = instance if named is None else named.built()
        name, question = question_about(source, hypotheses=hypotheses, **game)
        result = prove_one_size(name if named is None else named.name(), question, at_least, method, asked, budget)
    return _with_files(result, asked, tex, smt2, escape)


def _named(instance: object) -> PartlyNamed | None:
    """The construction with the parameters that were given, unless the instance is no construction."""
    if isinstance(instance, Construction):
        return PartlyNamed(type(instance), instance.parameters, given_as=instance)
    if isinstance(instance, type) and issubclass(instance, Construction):
        return PartlyNamed(instance, {})
    if isinstance(instance, str | os.PathLike) and not is_data_file(os.fspath(instance)):
        return partly_named(os.fspath(instance))
    return None


def _not_indexed(instance: object, named: PartlyNamed | None, option: str) -> InputError:
    advice = "an IndexedConstruction, which declares its graph for every size"
    if named is None or not named.missing:
        return InputError(f"{option} needs {advice}. {instance if named is None else named.name()} is not one.")
    example = ",".join(f"{name}=..." for name in named.missing)
    return InputError(
        f"{named.head} needs a value for {' and '.join(named.missing)}: {named.head}:{example}. "
        f"A proof for all sizes needs {advice}."
    )


def _with_files(
    result: ProveResult, asked: dict[str, Query], tex: PathLike | None, smt2: PathLike | None, escape: PathLike | None
) -> ProveResult:
    notes = list(result.notes)
    if smt2 is not None:
        save_queries(asked, smt2)
        notes.append(f"Wrote {len(asked):,} queries to {smt2}.")
    if tex is not None and result.verdict == "holds":
        write_text(tex, proof_document(result.marked_statement, result.argument, result.obligations, result.trusted))
        notes.append(f"Wrote the proof to {tex}.")
    elif tex is not None:
        no_effect("--tex", "nothing was proved")
    script = next((each.script for each in result.escapes if each.script), None)
    if escape is not None and script is not None:
        write_text(escape, script.source())
        notes.append(f"Wrote the escaping learner to {escape}.")
    elif escape is not None:
        no_effect("--escape", "no fixed sequence of classifiers was found to escape")
    return replace(result, notes=tuple(notes))
