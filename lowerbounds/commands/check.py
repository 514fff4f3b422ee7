"""`check`: is this trace legal and realizable, and is it this learner's?"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import Judged, Verdict, shown_exactly
from lowerbounds.checker.legality import Fault
from lowerbounds.checker.trace_check import check_trace
from lowerbounds.commands.assumptions import state_notes
from lowerbounds.commands.names import InstanceLike, LearnerLike, Trust, instance_named, learner_factory
from lowerbounds.commands.setting import bound_for
from lowerbounds.core.budget import Budget
from lowerbounds.core.claims import Claim
from lowerbounds.core.errors import InputError, abridged
from lowerbounds.core.files import PathLike
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number, fraction_in
from lowerbounds.formats.convert import data_of, instance_from, rules_in
from lowerbounds.formats.trace_file import Trace, read_trace
from lowerbounds.game.distributions import described
from lowerbounds.game.instance import Instance
from lowerbounds.game.referee import Referee
from lowerbounds.learners.handle import Diverged, LearnerHandle
from lowerbounds.search.invariant_watch import BrokenInvariant
from lowerbounds.search.playing import play_given_draws, play_steps
from lowerbounds.search.question import Question, require_determinism
from lowerbounds.search.rematch import rematch
from lowerbounds.search.replay import OpenLoop, replay, steps_in
from lowerbounds.search.strategy_plays import fits_every_play
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields

_STATES_OF_A_STRATEGY = 5_000


@dataclass(frozen=True, kw_only=True)
class CheckResult(Judged):
    trace: Trace
    """The trace that was checked or, with a claim, the game that its agents now play against the learner."""
    mistakes: int | None
    """None if the trace is not legal and realizable."""
    fault: Fault | None
    target: tuple[str, ...] = ()
    learner: str | None = None
    claim: Claim | None = None
    notes: tuple[str, ...] = ()
    settled: bool = True
    """False if the learner was within the claim, but still making mistakes, when the trace's loop was stopped."""

    @property
    def verdict(self) -> Verdict:
        return "refuted" if self.fault else "holds" if self.settled else "inconclusive"

    @property
    def fraction(self) -> str | None:
        """The expected mistakes of the trace's strategy, or "inf", if it has one and passed."""
        return None if self.trace.strategy is None or self.mistakes is None else self.trace.strategy.expected

    def to_dict(self) -> dict[str, Any]:
        fault = self.fault
        return {
            "verdict": self.verdict,
            "mistakes": self.mistakes,
            "rounds": len(self.trace.rounds),
            "loop": self.trace.loop,
            "agents": self.trace.agents.to_dict(),
            **asdict(self.trace.variant),
            "fraction": self.fraction,
            "target": list(self.target),
            "learner": self.learner,
            "claim": None if self.claim is None else self.claim.to_dict(),
            "fault": fault and {"kind": fault.kind, "rounds": list(fault.rounds), "reason": fault.reason},
            "notes": list(self.notes),
        }

    def text(self, *, full: bool = False) -> str:
        fault, trace = self.fault, self.trace
        if fault is not None:
            meaning = fault.reason
        elif not self.settled:
            meaning = "the learner is within the claim so far, but the trace's loop still makes it err"
        elif self.claim is not None:
            meaning = "on this trace's agents the learner stays within the claim; `verify` covers all others"
        else:
            meaning = "every move is legal and the target fits every round"
            meaning += "" if self.learner is None else ", and the learner plays just these classifiers"
        count = None if self.mistakes is None else f"{self.mistakes:,} in {counted(len(trace.rounds), 'round')}"
        exact = None if self.fraction is None else fraction_in(self.fraction)
        expected = self.fraction and ("endless" if exact is None else shown_exactly(exact))
        summary = [
            ("agents", trace.agents),
            ("rules", str(trace.variant) or None),
            ("learner", self.learner),
            ("mistakes", count),
            ("strategy", expected and f"every play is legal and realizable, with {expected} mistakes in expectation"),
            ("claim", self.claim),
        ]
        summary += [("verdict", f"{self.verdict}: {meaning}"), *(("note", each) for each in self.notes)]
        stop = None if fault is None or fault.kind == "claim" else max(fault.rounds, default=len(trace.rounds))
        return f"{rounds_table(trace, self.target, full=full, stop=stop)}\n\n{fields(summary)}"


@command(
    Parameter("trace", positional=True, file="input"),
    replace(
        shared.LEARNER,
        positional=False,
        metavar="LEARNER",
        help="A learner that must play just the trace's classifiers.",
    ),
    replace(shared.CLAIM, help="Instead, let the learner meet the trace's agents within this bound."),
    replace(shared.INSTANCE, positional=False, only="python"),
    *shared.LEARNER_OPTIONS,
    shared.HASH_SEED,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds check trace.json --learner mine.py",
    replayed=False,
)
def check(
    trace: Trace | PathLike,
    *,
    learner: LearnerLike | None = None,
    claim: Number | None = None,
    parameters: Mapping[str, Any] | None = None,
    trust: Trust = (),
    ignore_state_key: bool = False,
    instance: InstanceLike | None = None,
) -> CheckResult:
    """Validate a trace with logic that the search does not share.

    With `learner`, a fresh one must play just the trace's classifiers. With a `claim` as well, it may play
    others: it meets the trace's agents, and the verdict says whether it stays within the claim. A trace
    holds nodes as strings; pass the `instance` that it came from if the learner needs the original nodes.
    """
    if not isinstance(trace, Trace):
        trace = read_trace(trace)
    if claim is not None and (learner is None or trace.agents.random or trace.randomized):
        raise InputError("A claim is checked against a --learner, on a trace with deterministic agents and learner.")
    for option, given in {"--trust": trust, "--ignore-state-key": ignore_state_key, "parameters": parameters}.items():
        if given and learner is None:
            no_effect(option, "no --learner is given")
    factory = None if learner is None else learner_factory(learner, parameters, trust, ignore_state_key)
    checked = check_trace(trace)
    if isinstance(checked, Fault):
        return CheckResult(trace=trace, mistakes=None, fault=checked)
    result = CheckResult(trace=trace, mistakes=checked.mistakes, fault=None, target=checked.target)
    if factory is None:
        return result
    question = Question(rules_in(trace, _instance_of(trace, instance)))
    if claim is not None:
        named = None if trace.annotations is None else trace.annotations.parameters
        question = replace(question, claim=bound_for(question, claim, factory, named))
    result = replace(result, learner=factory.name, claim=question.claim)
    with LearnerHandle(factory, question.rules, with_invariant=question.claim is None) as handle:
        if question.claim is None:
            result = _replayed(result, handle)
            return _with_invariant(result, handle) if handle.has_invariant and result.fault is None else result
        game, settled = rematch(question, trace, handle)
    fault = None
    if game.trace.loop is not None or game.mistakes > question.claim.value:
        fault = Fault("claim", (), "On this trace's agents the learner still exceeds the claim.")
    return replace(result, trace=game.trace, mistakes=game.mistakes, target=game.target, fault=fault, settled=settled)


def _instance_of(trace: Trace, source: InstanceLike | None) -> Instance:
    recorded = instance_from(trace.instance)
    if source is None:
        return recorded
    _, given, _ = instance_named(source)
    if data_of(given) != data_of(recorded):
        raise InputError("The instance is not the one that the trace holds.")
    return given


def _with_invariant(result: CheckResult, handle: LearnerHandle) -> CheckResult:
    played, referee = steps_in(result.trace, handle), Referee(handle.rules)
    try:
        if handle.protocol.randomized:
            play_given_draws(handle, referee, played)
        else:
            play_steps(handle, referee, [step for _, step in played])
    except BrokenInvariant as broken:
        rounds = len(broken.game.rounds)
        when = f"After round {rounds}" if rounds else "At the start"
        reason = f"{when} the learner's invariant is broken: {broken}."
        return replace(result, fault=Fault("invariant", (rounds,) if rounds else (), reason))
    return result


def _replayed(result: CheckResult, handle: LearnerHandle) -> CheckResult:
    try:
        replay(result.trace, handle)
        strategy = result.trace.strategy
        if strategy is not None and not fits_every_play(strategy, handle, Budget(max_states=_STATES_OF_A_STRATEGY)):
            note = f"The learner fits the first {_STATES_OF_A_STRATEGY:,} states of the strategy's plays. It has more."
            return replace(result, settled=False, notes=(note, *state_notes(handle)))
    except Diverged as divergence:
        require_determinism(handle, divergence)
        number = len(divergence.observations) + 1
        if not (isinstance(divergence.played, int) and isinstance(divergence.expected, int)):
            played, recorded = (described(handle.instance, x) for x in (divergence.played, divergence.expected))
            reason = f"In round {number} of some play the learner has {played}, where the trace has {recorded}."
            return replace(result, fault=Fault("learner", (number,), reason))
        extra, missing = divergence.played & ~divergence.expected, divergence.expected & ~divergence.played
        differences = [
            f"labels {abridged(handle.instance.named(nodes))} {label}"
            for nodes, label in ((extra, "positive"), (missing, "negative"))
            if nodes
        ]
        where = " (on a later pass of the loop)" * (number > len(result.trace.rounds))
        reason = f"In round {number}{where} the learner {' and '.join(differences)}, unlike the trace."
        return replace(result, fault=Fault("learner", (number,), reason))
    except OpenLoop:
        note = "The learner plays the loop again and again, but its state differs each time, so it may yet stop."
        if handle.obstacle is not None:
            note = "The learner plays the loop again and again, but it may yet stop."
        return replace(result, notes=(note, *state_notes(handle)))
    return result
