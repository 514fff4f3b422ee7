"""`prove`: does this construction force its count from every learner?"""

from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

from lowerbounds.adversaries.runner import guarantee_of
from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import Judged, Traced, Verdict, shown
from lowerbounds.commands.names import InstanceLike
from lowerbounds.commands.setting import lower_bound_for, question_about
from lowerbounds.core.budget import DEFAULT_MEMORY, Budget
from lowerbounds.core.claims import Claim
from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.files import PathLike, write_text
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.escapes import Escape
from lowerbounds.proofs.prover import METHODS, prove_count
from lowerbounds.proofs.queries import OneSizeQueries, save_queries
from lowerbounds.proofs.report import Failure, Obligation
from lowerbounds.search.question import Witness
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields, printable, table

DEFAULT_RANDOM_ROUNDS = 100
DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True, kw_only=True)
class ProveResult(Judged, Traced):
    instance: str
    agents: Agents
    rounds: int | None
    guarantee: int | float | None
    """What the construction promises for these agents; None where it promises nothing."""
    count: int | float
    """What was tested: `at_least`, else the guarantee, else the guarantee for the construction's own agents."""
    claim: Claim | None
    verdict: Verdict
    value: float | None
    """With random agents, the fewest expected mistakes of any learner against this adversary."""
    obligations: tuple[Obligation, ...]
    trusted: tuple[str, ...]
    """The steps that no machine checked."""
    failure: Failure | None
    escapes: tuple[Escape, ...]
    witness: Witness | None
    """A checked game: of an escape, or of the adversary against one learner."""
    notes: tuple[str, ...]

    @property
    def trace(self) -> Trace | None:
        return None if self.witness is None else self.witness.trace

    def to_dict(self) -> dict[str, Any]:
        plain = ("instance", "rounds", "guarantee", "count", "verdict", "value", "trusted", "notes")
        return {name: getattr(self, name) for name in plain} | {
            "agents": self.agents.to_dict(),
            "claim": self.claim and self.claim.to_dict(),
            "obligations": [asdict(each) for each in self.obligations],
            "failure": self.failure and asdict(self.failure),
            "escapes": [
                {
                    "learner": each.learner,
                    "mistakes": each.witness.mistakes,
                    "from_every_adversary": each.from_every_adversary,
                    "script": each.script and asdict(each.script),
                }
                for each in self.escapes
            ],
        }

    def text(self, *, full: bool = False) -> str:
        rows = [(each.name, each.status, each.method, each.statement) for each in self.obligations]
        blocks = [fields([("instance", self.instance), ("agents", self.agents)])]
        blocks += [table(["obligation", "status", "by", "statement"], rows)] if rows else []
        blocks += [] if self.failure is None else [_failure(self.failure)]
        blocks += [self._escape(each, full) for each in self.escapes]
        count = shown(self.count) + (f" in expectation, within {counted(self.rounds, 'round')}" if self.rounds else "")
        meaning = {
            "holds": "the adversary forces the count from every deterministic learner",
            "refuted": "the proof fails",
            "inconclusive": "the proof was neither completed nor refuted",
        }[self.verdict]
        summary = [
            ("count", count),
            ("best reply", None if self.value is None else f"{shown(self.value)}, over all sequences of classifiers"),
            ("verdict", f"{self.verdict}: {meaning}"),
            *(("on trust", each) for each in self.trusted if self.verdict == "holds"),
            *(("note", each) for each in self.notes),
        ]
        return "\n\n".join([*blocks, fields(summary)])

    def _escape(self, escape: Escape, full: bool) -> str:
        mistakes = counted(escape.witness.mistakes, "mistake")
        if escape.from_every_adversary:
            heading = f"The learner {escape.learner} escapes every adversary: at most {mistakes} in one copy."
        elif self.agents.random:
            heading = f"This adversary is escaped by {escape.learner}. One game:"
        else:
            heading = f"This adversary is escaped by {escape.learner}, with {mistakes} in one copy."
        return f"{printable(heading)}\n{rounds_table(escape.witness.trace, escape.witness.target, full=full)}"


def _failure(failure: Failure) -> str:
    weights = abridged((f"{node} = {weight}" for node, weight in failure.weights.items()), 12)
    known = "yes" if failure.reachable else "not known: the state may be one that a stronger invariant rules out"
    return fields(
        [
            ("fails", f"{failure.obligation}: {failure.reason}"),
            ("phase", failure.phase),
            ("alive", abridged(failure.alive, 12)),
            ("weights", f"{weights}; others 0" if weights else None),
            ("classifier", None if failure.classifier is None else "{" + abridged(failure.classifier, 12) + "}"),
            ("reachable", known),
        ]
    )


@command(
    shared.INSTANCE,
    shared.AT_LEAST,
    *shared.AGENTS,
    replace(shared.ROUNDS, help="The length of a game against random agents. Default: 100."),
    Parameter("method", "NAME", "z3, play (every classifier in every state) or auto (both; default)."),
    Parameter("smt2", "DIR", "Write z3's queries to this folder, for another solver."),
    Parameter("escape", "FILE", "If a fixed sequence of classifiers escapes, write it as a learner.", file="output"),
    replace(shared.TIMEOUT, help="Seconds for the proof. Default: 120."),
    replace(shared.MAX_STATES, help="Distinct queries to z3; the result is repeatable."),
    replace(shared.MEMORY, only="python"),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds prove rook:m=16 --gamma 9/10",
    sweepable=True,
)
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
    name, question = question_about(instance, agents=agents, gamma=gamma, ties=ties, rate=rate, rounds=rounds)
    construction = question.construction
    if construction is None:
        raise InputError(f"prove needs a construction's adversary, and {name} has none. Use solve --at-least.")
    if question.agents.random:
        question = replace(question, rounds=question.rounds or DEFAULT_RANDOM_ROUNDS)
    elif rounds is not None:
        raise InputError("With deterministic agents a proof covers every length, so prove takes no --rounds.")
    claim = None if at_least is None else lower_bound_for(question, at_least)
    count, notes = question.guarantee if claim is None else claim.value, []
    if count is None and question.agents.random == construction.agents.random:
        count = guarantee_of(construction, construction.agents, question.rounds)
        notes.append(f"Nothing is promised for these agents. The count is the one for {construction.agents}.")
    if count is None:
        raise InputError(f"{name} promises nothing for {question.agents} agents. Give a count with --at-least.")
    budget = Budget(DEFAULT_TIMEOUT if timeout is None and max_states is None else timeout, max_states, memory)
    queries = OneSizeQueries(question.agents, len(question.instance.numbered.hypotheses), budget)
    if smt2 is not None:
        save_queries(queries.asked, smt2)  # a folder that cannot be made fails now, not after the proof
    proof = prove_count(question, Fraction(count), method, queries, budget)
    if smt2 is not None:
        save_queries(queries.asked, smt2)
        notes.append(f"Wrote {len(queries.asked):,} queries to {smt2}.")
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
