"""The check that every witness passes before its count is reported."""

from dataclasses import dataclass

from lowerbounds.checker.graph import Graph
from lowerbounds.checker.legality import Fault, broken_loop, first_illegal_round
from lowerbounds.checker.realizability import realize
from lowerbounds.formats.trace_file import Trace
lazy from lowerbounds.checker.strategies import faulty_strategy


@dataclass(frozen=True)
class Checked:
    """What a trace that passed is a witness of."""

    mistakes: int
    target: tuple[str, ...]
    """The name of the target hypothesis in each copy."""


def check_trace(trace: Trace) -> Checked | Fault:
    graph = Graph(trace.instance)
    if fault := first_illegal_round(trace, graph):
        return fault
    target = realize(trace, graph)
    if isinstance(target, Fault):
        return target
    fault = broken_loop(trace, graph) or (None if trace.strategy is None else faulty_strategy(trace, graph))
    return fault or Checked(sum(trace.mistakes_by_round()), tuple(target))
