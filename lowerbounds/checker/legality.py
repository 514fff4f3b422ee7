"""Is every move of a trace legal, and does its loop stay legal for ever?"""

from dataclasses import dataclass

from lowerbounds.checker.graph import Graph
from lowerbounds.checker.models import rule_for
from lowerbounds.formats.trace_file import Round, Trace


@dataclass(frozen=True)
class Fault:
    """Why a trace is rejected. Rounds count from 1."""

    kind: str
    """One of illegal, unrealizable, target, loop, strategy, learner, invariant and claim."""
    rounds: tuple[int, ...]
    reason: str


def first_illegal_round(trace: Trace, graph: Graph) -> Fault | None:
    objections = iter(rule_for(trace, graph).written_rounds())
    positives: set[str] = set()
    for number, each in enumerate(trace.rounds, 1):
        if reason := _malformed(each, positives, graph) or next(objections):
            return Fault("illegal", (number,), f"Round {number} is illegal: {reason}.")
        positives.difference_update(each.removed)
        positives.update(each.added)
    return None


def _malformed(each: Round, before: set[str], graph: Graph) -> str | None:
    for name in (each.agent, each.observed, *each.added, *each.removed):
        if graph.locate(name) is None:
            return f"{name!r} is not a node"
    if each.label not in (0, 1):
        return f"the label {each.label!r} is neither 0 nor 1"
    if not before.issuperset(each.removed):
        return f"it removes {min(set(each.removed) - before)}, which was not positive"
    if not before.isdisjoint(each.added):
        return f"it adds {min(before.intersection(each.added))}, which was already positive"
    if each.observed not in graph.neighbours(each.agent):
        return f"there is no edge from {each.agent} to {each.observed}"
    return None


def broken_loop(trace: Trace, graph: Graph) -> Fault | None:
    """Given that every written round is legal: why the rounds from `trace.loop` are no loop."""
    start = trace.loop
    if start is None:
        return None
    if not 0 <= start < len(trace.rounds):
        return Fault("loop", (), f"The loop starts at index {start}, but there are {len(trace.rounds)} rounds.")
    if trace.randomized:
        return Fault("loop", (), "A randomized learner cannot be made to repeat a loop.")
    objections = rule_for(trace, graph).later_passes(start)
    if objections is None:
        return Fault("loop", (), "Random agents cannot be made to repeat a loop.")
    if not any(trace.mistakes_by_round()[start:]):
        return Fault("loop", (start + 1,), f"The loop from round {start + 1} holds no mistake.")
    for number, reason in enumerate(objections, start + 1):
        if reason is not None:
            return Fault("loop", (number,), f"Round {number} is illegal on a later pass of the loop: {reason}.")
    return None
