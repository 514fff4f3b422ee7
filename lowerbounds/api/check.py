"""`check`: is this trace legal and realizable, and is it this learner's?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lowerbounds.api.assumptions import state_notes
from lowerbounds.api.command import command
from lowerbounds.api.names import InstanceLike, LearnerLike, Trust, arena, entrant
from lowerbounds.api.setting import bound_for
from lowerbounds.core.errors import InputError, abridged
from lowerbounds.core.files import PathLike
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number
from lowerbounds.game.instance import Instance
from lowerbounds.game.player import Diverged, Player
from lowerbounds.results.check import CheckResult
from lowerbounds.search.question import Question, require_determinism
from lowerbounds.search.rematch import rematch
from lowerbounds.traces.checker import OpenLoop, check_trace, replay
from lowerbounds.traces.convert import data_of, instance_from
from lowerbounds.traces.legality import Fault
from lowerbounds.traces.trace_file import Trace, read_trace


@command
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
    if claim is not None and (learner is None or trace.agents.random):
        raise InputError("A claim is checked against a --learner, on a trace with deterministic agents.")
    for option, given in {"--trust": trust, "--ignore-state-key": ignore_state_key, "parameters": parameters}.items():
        if given and learner is None:
            no_effect(option, "no --learner is given")
    who = None if learner is None else entrant(learner, parameters, trust, ignore_state_key)
    checked = check_trace(trace)
    if isinstance(checked, Fault):
        return CheckResult(trace=trace, mistakes=None, fault=checked)
    result = CheckResult(trace=trace, mistakes=checked.mistakes, fault=None, target=checked.target)
    if who is None:
        return result
    question = Question(_instance_of(trace, instance), trace.agents)
    if claim is not None:
        named = None if trace.annotations is None else trace.annotations.parameters
        question = replace(question, claim=bound_for(question, claim, who, named))
    result = replace(result, learner=who.name, claim=question.claim)
    with Player(who, question.instance, trace.agents) as player:
        if question.claim is None:
            return _replayed(result, player)
        game, settled = rematch(question, trace, player)
    fault = None
    if game.trace.loop is not None or game.mistakes > question.claim.value:
        fault = Fault("claim", (), "On this trace's agents the learner still exceeds the claim.")
    return replace(result, trace=game.trace, mistakes=game.mistakes, target=game.target, fault=fault, settled=settled)


def _instance_of(trace: Trace, source: InstanceLike | None) -> Instance:
    recorded = instance_from(trace.instance)
    if source is None:
        return recorded
    _, given, _ = arena(source)
    if data_of(given) != data_of(recorded):
        raise InputError("The instance is not the one that the trace holds.")
    return given


def _replayed(result: CheckResult, player: Player) -> CheckResult:
    try:
        replay(result.trace, player)
    except Diverged as divergence:
        require_determinism(player, divergence)
        number = len(divergence.observations) + 1
        extra, missing = divergence.played & ~divergence.expected, divergence.expected & ~divergence.played
        differences = [
            f"labels {abridged(player.instance.named(nodes))} {label}"
            for nodes, label in ((extra, "positive"), (missing, "negative"))
            if nodes
        ]
        where = " (on a later pass of the loop)" * (number > len(result.trace.rounds))
        reason = f"In round {number}{where} the learner {' and '.join(differences)}, unlike the trace."
        return replace(result, fault=Fault("learner", (number,), reason))
    except OpenLoop:
        note = "The learner plays the loop again and again, but its state differs each time, so it may yet stop."
        if player.obstacle is not None:
            note = "The learner plays the loop again and again, but it may yet stop."
        return replace(result, notes=(note, *state_notes(player)))
    return result
