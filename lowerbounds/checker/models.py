"""The checker's own statement of where the agents of each model may go.

It works on the names in a trace and on numeric weights. It shares no code with the engines' bitmasks, orders and
deferred agents, so a fault there cannot hide here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cmp_to_key
from itertools import islice, repeat
from typing import Any

from lowerbounds.checker.graph import Graph
from lowerbounds.checker.weights import LastPass, Weights
from lowerbounds.core.errors import InputError, abridged
from lowerbounds.formats.trace_file import Round, Trace

Score = Callable[[str], Any]
"""What an agent maximises. Scores are only compared with each other."""
Objections = Iterable[str | None]
"""For each round in turn: why the agent would not make its move, or None if it may."""


class Rule(ABC):
    """One model's verdict on the moves of a trace. Each move is known to follow an edge by the time it is judged."""

    def __init__(self, trace: Trace, graph: Graph) -> None:
        self.trace, self.graph = trace, graph

    @abstractmethod
    def written_rounds(self) -> Objections: ...

    @abstractmethod
    def later_passes(self, start: int) -> Objections | None:
        """For the rounds from `start`, if they repeat for ever. None if these agents cannot be made to repeat."""

    def in_state(self, each: Round, positives: set[str], weights: Mapping[str, Fraction]) -> str | None:
        """The objection to one move of a strategy, given the nodes' weights before it."""
        raise InputError(f"The checker cannot judge a strategy against {self.trace.agents.model} agents.")

    def needless(self, each: Round, score: Score) -> str | None:
        """The objection that an agent who stays on a tie has moved for no gain."""
        if (
            self.trace.agents.ties == "stay"
            and each.observed != each.agent
            and score(each.agent) == score(each.observed)
        ):
            return f"agent {each.agent} gains nothing at {each.observed}, so it stays"
        return None

    def passed_over(self, each: Round, score: Score, why: str) -> str | None:
        """The objection that some neighbour scores higher than the node that the agent reached."""
        reached = score(each.observed)
        better = [node for node in self.graph.neighbours(each.agent) if score(node) > reached]
        return (
            f"agent {each.agent} would not end at {each.observed} while {abridged(better, 1)} {why}" if better else None
        )


class _RevealedArb(Rule):
    def written_rounds(self) -> Objections:
        return map(self._objection, self.trace.rounds, self.trace.classifiers())

    def _objection(self, each: Round, positives: set[str]) -> str | None:
        objection = self.passed_over(each, positives.__contains__, "is labelled positive")
        return objection or self.needless(each, positives.__contains__)

    def in_state(self, each: Round, positives: set[str], weights: Mapping[str, Fraction]) -> str | None:
        return self._objection(each, positives)

    def later_passes(self, start: int) -> Objections:
        return ()


class _RevealedStd(_RevealedArb):
    def _objection(self, each: Round, positives: set[str]) -> str | None:
        objection = super()._objection(each, positives)
        if objection is None and each.observed != each.agent and each.observed not in positives:
            return f"agent {each.agent} has no positive neighbour, so it stays and does not move to {each.observed}"
        return objection


class _Weighted(Rule):
    def _discount(self) -> Fraction:
        assert self.trace.agents.gamma is not None
        return self.trace.agents.gamma

    def _compared(self, rounds: Iterable[Round]) -> set[str]:
        return {node for each in rounds for node in self.graph.neighbours(each.agent)}

    def _objection(self, each: Round, weight: Score, *, ties_count: bool) -> str | None:
        objection = self.passed_over(each, weight, "has more weight")
        return objection or (self.needless(each, weight) if ties_count else None)

    def in_state(self, each: Round, positives: set[str], weights: Mapping[str, Fraction]) -> str | None:
        return self._objection(each, weights.__getitem__, ties_count=True)

    def written_rounds(self) -> Iterator[str | None]:
        weights = Weights(self._discount(), self._compared(self.trace.rounds))
        weight = cmp_to_key(weights.compare)
        for each in self.trace.rounds:
            yield self._objection(each, weight, ties_count=True)
            weights.record(each.added, each.removed)

    def later_passes(self, start: int) -> Iterator[str | None]:
        """From pass to pass, a difference of weights moves monotonically towards its limit; for γ = 1, by a fixed step.

        The limit has the sign of the difference that one pass alone builds up. Only at γ = 0 is it reached.
        """
        cycle, discount = self.trace.rounds[start:], self._discount()
        compared = self._compared(cycle)
        classifiers = [positives & compared for positives in islice(self.trace.classifiers(), start, None)]
        last_pass = LastPass(discount, compared, classifiers)
        weight = cmp_to_key(last_pass.compare)
        for each in cycle:
            yield self._objection(each, weight, ties_count=discount == 0)
            last_pass.advance()


class _MultWeights(Rule):
    """Every neighbour has some chance."""

    def written_rounds(self) -> Objections:
        return repeat(None, len(self.trace.rounds))

    def later_passes(self, start: int) -> None:
        return None


class _EpsGreedy(_MultWeights):
    """So it has here, unless ε is 0. Then the agents go by undiscounted weights."""

    def written_rounds(self) -> Objections:
        exploring = self.trace.agents.rate != 0
        return super().written_rounds() if exploring else _Counting(self.trace, self.graph).written_rounds()


class _Counting(_Weighted):
    def _discount(self) -> Fraction:
        return Fraction(1)


RULES: dict[str, type[Rule]] = {
    "revealed-std": _RevealedStd,
    "revealed-arb": _RevealedArb,
    "weighted": _Weighted,
    "mult-weights": _MultWeights,
    "eps-greedy": _EpsGreedy,
}


def rule_for(trace: Trace, graph: Graph) -> Rule:
    model = trace.agents.model
    if model not in RULES:
        raise InputError(f"The checker has no rule for {model} agents, so none of their games can be reported.")
    return RULES[model](trace, graph)
