"""`attack`: what does the proof's adversary do to this learner?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import GameResult, Verdict, shown
from lowerbounds.commands.assumptions import STOPPED_AT_INVARIANT, assumption_fields, state_notes
from lowerbounds.commands.error_budgets import at_each_budget, over_budgets
from lowerbounds.commands.names import InstanceLike, LearnerLike, Trust, learner_factory
from lowerbounds.commands.setting import (
    GameOptions,
    note_if_nothing_is_random,
    question_about,
    with_horizon,
)
from lowerbounds.core.betting import RISK
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import within_limit
from lowerbounds.core.numbers import Number, whole
from lowerbounds.game.variant import PLAIN
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.search.attacking import attack_often, attack_once
from lowerbounds.search.audit import audit
from lowerbounds.search.broken_invariant import refutation
from lowerbounds.search.invariant_watch import BrokenInvariant, InvariantReport
from lowerbounds.search.question import Question
from lowerbounds.search.replay import unrolled
from lowerbounds.search.solving import Solved, solved
from lowerbounds.views.text import counted

DEFAULT_RUNS = 100
DEFAULT_RANDOM_ROUNDS = 1000

_SOLVING_SHARE = 0.8


@dataclass(frozen=True, kw_only=True)
class AttackResult(GameResult):
    """`rounds` is the length of the game, or of each game with random agents."""

    scope: Literal["at-least", "unbounded", "sample"]
    ending: Literal["finished", "loop", "cap", "illegal", "invariant"]
    """The adversary was done, found a loop, was stopped, had no legal move, or broke the learner's invariant."""
    guarantee_met: bool | None
    """None if nothing is promised, or if the game was stopped, or a sample fell, short of it."""
    cut_short: bool = False
    """True if a limit other than the user's `rounds` stopped the game short of the guarantee."""
    runs: int | None = None
    seed: int | None = None

    @property
    def exit_code(self) -> int:
        if self.guarantee_met is False:
            return 1
        return super().exit_code or (3 if self.cut_short else 0)

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("scope", "ending", "guarantee_met", "runs", "seed")}
        return super().to_dict() | own

    def _findings(self) -> list[tuple[str, object]]:
        rounds = counted(self.rounds or 0, "round")
        if self.scope == "sample":
            error = "" if self.stderr is None else f" ± {self.stderr:.2g} (standard error)"
            games = f"{counted(self.runs or 0, 'game')} of {rounds}, seed {self.seed}"
            count = f"{shown(self.mistakes)}{error}, the mean of a sample: {games}; the worst is shown"
        elif self.scope == "unbounded":
            count = f"unbounded: {shown(self.mistakes)} in {rounds}, and the loop adds more for ever"
        else:
            count = f"{shown(self.mistakes)} in {rounds}, a lower bound on this learner's worst case"
        guarantee = "none for these agents and options"
        if self.guarantee is not None:
            outcome = {True: "reached", False: "MISSED", None: "not reached"}[self.guarantee_met]
            guarantee = f"{shown(self.guarantee)}{' in expectation' * (self.scope == 'sample')}, {outcome}"
        return [("mistakes", count), ("guarantee", guarantee)]


@command(
    *shared.LEARNER_IN_A_GAME,
    shared.HASH_SEED,
    Parameter("optimal", help="Play the solver's adversary, and not the construction's.", type=bool),
    Parameter("runs", "N", "Games to play against random agents. Default: 100.", type=int),
    replace(shared.TIMEOUT, help="Seconds to play. Default: no limit."),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds attack experts layered-tree:k1=3,k2=4",
    sweepable=True,
)
def attack(
    learner: LearnerLike,
    instance: InstanceLike,
    *,
    claim: Number | None = None,
    parameters: Mapping[str, Any] | None = None,
    trust: Trust = (),
    ignore_state_key: bool = False,
    optimal: bool = False,
    runs: int | None = None,
    timeout: float | None = None,
    **game: Unpack[GameOptions],
) -> AttackResult:
    """Play a construction's adversary against a learner, and check the game.

    With `optimal`, or on an instance without a construction, the adversary is the solver's.
    One adversary can refute a claim but never establish it. Where chance has a part, the result is the mean of
    `runs` seeded games, by default 100. `parameters` are keyword arguments for the learner.
    """
    if runs is not None:
        within_limit("runs", whole(runs, "runs", 1))
    budget = Budget(math.inf if timeout is None else timeout)
    name, question = question_about(instance, **game)
    factory = learner_factory(learner, parameters, trust, ignore_state_key)
    with budget.shared(), LearnerHandle(with_horizon(factory, question), question.rules) as handle:
        question = question.against(handle)
    note_if_nothing_is_random(question, runs=runs, seed=game.get("seed"))
    if question.randomized and (optimal or question.agents.random):
        what = "--optimal" if optimal else f"{question.agents.model} agents"
        raise InputError(f"attack does not support {what} with a randomized learner, as {factory.name} is.")
    solves = not question.randomized and (optimal or _needs_solver(question))
    if question.has_chance and not solves and question.rounds is None:
        question = replace(question, rounds=DEFAULT_RANDOM_ROUNDS)
    factory = with_horizon(factory, question)

    def run(question: Question, share: Budget) -> AttackResult:
        if solves:
            question = solved(question, Budget() if timeout is None else share.part(_SOLVING_SHARE))
        return _attacked(name, question, factory, runs or DEFAULT_RUNS, share)

    return over_budgets(at_each_budget(question, claim, factory), budget, run)


def _needs_solver(question: Question) -> bool:
    """True if there is no construction, or its adversary cannot keep to the rules or to the target."""
    construction, variant = question.construction, question.rules.variant
    if construction is None or variant.origin_first:
        return True
    return question.target is not None and (variant != PLAIN or construction.hides_target)


def _attacked(name: str, question: Question, factory: LearnerFactory, runs: int, budget: Budget) -> AttackResult:
    common = {"learner": factory.name, "instance": name, "agents": question.agents, "claim": question.claim}
    common["guarantee"] = question.guarantee
    with budget.shared(), LearnerHandle(factory, question.rules, with_invariant=True) as handle:
        try:
            if question.has_chance and not isinstance(question, Solved):
                result = _sampled(question, handle, runs, budget, common)
            else:
                result = _played(question, handle, budget, common)
        except BrokenInvariant as broken:
            return _broken(question, handle, broken, budget, common)
        return replace(result, invariant=InvariantReport("sample")) if handle.has_invariant else result


def _broken(
    question: Question, handle: LearnerHandle, broken: BrokenInvariant, budget: Budget, common: dict[str, Any]
) -> AttackResult:
    witness, report = refutation(question, handle, broken, budget)
    return AttackResult(
        **common,
        mistakes=witness.mistakes,
        rounds=report.rounds,
        verdict="refuted",
        invariant=report,
        witness=witness,
        scope="sample" if question.has_chance else "at-least",
        runs=1 if question.has_chance else None,
        seed=question.seed if question.has_chance else None,
        ending="invariant",
        guarantee_met=None,
        notes=(STOPPED_AT_INVARIANT,),
        **assumption_fields(handle, None, covers=False),
    )


def _verdict(question: Question, refuted: bool) -> Verdict | None:
    return None if question.claim is None else "refuted" if refuted else "inconclusive"


def _played(question: Question, handle: LearnerHandle, budget: Budget, common: dict[str, Any]) -> AttackResult:
    witness, ending = attack_once(question, handle, budget)
    unbounded, rounds, claim = ending.kind == "loop", len(witness.trace.rounds), question.claim
    met: bool | None = None
    if question.guarantee is not None:
        met = unbounded or witness.mistakes >= question.guarantee or (None if ending.kind == "cap" else False)
    verdict = _verdict(question, claim is not None and (unbounded or witness.mistakes > claim.value))
    notes = []
    if isinstance(question, Solved) and question.solver.stopped:
        notes.append(f"The solver stopped at {question.solver.stopped}, so this adversary may not be the best.")
    if ending.kind == "illegal":
        notes.append(f"The adversary had no legal move: {ending.detail}.")
    if ending.kind == "cap":
        notes.append(f"Stopped at {ending.detail or f'the cap of {rounds:,} rounds'} before the adversary was done.")
    if verdict == "inconclusive":
        notes.append("One adversary cannot establish a claim; `verify` searches over all of them.")
    return AttackResult(
        **common,
        mistakes=witness.mistakes,
        rounds=rounds,
        verdict=verdict,
        witness=witness,
        scope="unbounded" if unbounded else "at-least",
        ending=ending.kind,
        guarantee_met=met,
        cut_short=question.guarantee is not None and met is None and rounds != question.rounds,
        notes=(*notes, *(state_notes(handle) if ending.kind == "cap" and question.rounds is None else ())),
        **assumption_fields(
            handle, audit(handle, [unrolled(witness.trace, handle)]) if unbounded else None, covers=unbounded
        ),
    )


def _sampled(
    question: Question, handle: LearnerHandle, runs: int, budget: Budget, common: dict[str, Any]
) -> AttackResult:
    sample = attack_often(question, handle, runs, budget)
    verdict = _verdict(question, question.claim is not None and sample.exceeds(question.claim.value))
    notes = []
    if len(sample.counts) < runs:
        notes.append(f"Stopped after {len(sample.counts):,} of {runs:,} games.")
    if question.randomized and not question.has_adversary:
        notes.append(
            "The adversary is greedy, and stops once it has no chance of a mistake. `verify` finds the best one."
        )
    if verdict == "refuted":
        each = " for each value of OPT" * bool(question.rules.variant.errors)
        notes.append(f"The refutation is statistical: a true claim is refuted with probability at most {RISK}{each}.")
    if verdict == "inconclusive":
        notes.append("A sample cannot establish a claim. More --runs may refute it; `verify --rounds T` decides it.")
    return AttackResult(
        **common,
        mistakes=sample.mean,
        stderr=sample.stderr,
        rounds=question.rounds,
        verdict=verdict,
        witness=sample.worst,
        scope="sample",
        ending="finished",
        guarantee_met=(question.guarantee is not None and sample.mean >= question.guarantee) or None,
        runs=len(sample.counts),
        seed=question.seed,
        **assumption_fields(handle, None, covers=False),
        notes=tuple(notes),
    )
