"""Is every play of an adversary's strategy legal and realizable, and is its expected number of mistakes as stated?

The expectations must satisfy their equations: that of a turn is the mean, over its outcomes, of the mistake plus the
expectation of the next turn. If the game can end from every turn, those equations have no other solution.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import batched

from lowerbounds.checker.graph import Graph
from lowerbounds.checker.legality import Fault
from lowerbounds.checker.models import rule_for
from lowerbounds.core.errors import Undecided
from lowerbounds.core.numbers import fraction_in
from lowerbounds.formats.strategy_file import AdversaryStrategy, Outcome, StrategyTurn
from lowerbounds.formats.trace_file import Round, Trace

_MOST_STATES = 2_000_000

_Errors = tuple[tuple[int, ...], ...]
"""For each copy, how often each hypothesis has erred, up to one more than is allowed."""


class _Rejected(Exception):
    def __init__(self, turn: int, reason: str) -> None:
        super().__init__(f"Turn {turn} of the strategy {reason}.")


def faulty_strategy(trace: Trace, graph: Graph) -> Fault | None:
    assert trace.strategy is not None
    try:
        _Judge(trace, trace.strategy, graph).judge()
    except _Rejected as rejected:
        return Fault("strategy", (), str(rejected))
    return None


class _Judge:
    def __init__(self, trace: Trace, strategy: AdversaryStrategy, graph: Graph) -> None:
        self._trace, self._turns, self._rounds, self._graph = trace, strategy.turns, strategy.rounds, graph
        self._classifiers = [set(nodes) for nodes in strategy.classifiers]
        self._nodes = [graph.name(copy, node) for copy in range(graph.copies) for node in trace.instance.nodes]
        self._known = set(self._nodes)
        self._hypotheses = [set(nodes) for nodes in trace.instance.hypotheses.values()]
        self._before: list[list[int]] = [[] for _ in self._turns]
        """For each turn, those that can lead to it."""

    def judge(self) -> None:
        for number, turn in enumerate(self._turns):
            self._check_form(number, turn)
        self._check_shown_play()
        if self._turns:
            self._check_plays()
            self._check_length()
            self._check_unbounded() if self._turns[0].expected == "inf" else self._check_expectations()

    def _check_form(self, number: int, turn: StrategyTurn) -> None:
        chances = [fraction_in(each.chance) or 0 for each in turn.outcomes]
        if min(chances, default=0) <= 0 or sum(chances) != 1:
            raise _Rejected(number, "has chances that are not positive fractions with the sum 1")
        if len({each.classifier for each in turn.outcomes}) < len(turn.outcomes):
            raise _Rejected(number, "has two outcomes for one classifier")
        for each in turn.outcomes:
            if each.classifier not in range(len(self._classifiers)) or (each.next or 0) not in range(len(self._turns)):
                raise _Rejected(number, "names a classifier or a turn that does not exist")
            if not self._classifiers[each.classifier] <= self._known:
                raise _Rejected(number, "has a classifier with a node that does not exist")
            if each.observed not in self._graph.neighbours(turn.agent):
                raise _Rejected(number, f"has no edge from {turn.agent} to {each.observed}")
            if each.next is not None:
                self._before[each.next].append(number)

    def _check_shown_play(self) -> None:
        number, last = 0 if self._turns else None, 0
        for count, (shown, positives) in enumerate(zip(self._trace.rounds, self._trace.classifiers(), strict=True), 1):
            turn, played = None if number is None else self._turns[number], (positives, shown.observed)
            outcomes = turn.outcomes if turn and (turn.agent, turn.label) == (shown.agent, shown.label) else []
            outcome = next((x for x in outcomes if (self._classifiers[x.classifier], x.observed) == played), None)
            if outcome is None:
                raise _Rejected(number or last, f"does not give round {count} of the trace")
            last, number = number or 0, outcome.next

    def _errs(self, turn: StrategyTurn, outcome: Outcome) -> bool:
        return (outcome.observed in self._classifiers[outcome.classifier]) != turn.label

    def _check_plays(self) -> None:
        """Follow every play, with the weights and the errors that it has led to."""
        rule, gamma = rule_for(self._trace, self._graph), self._trace.agents.gamma
        blank = () if gamma is None else (Fraction(0),) * len(self._nodes)
        start = 0, blank, ((0,) * len(self._hypotheses),) * self._graph.copies
        seen, pending = {start}, [start]
        while pending:
            number, weights, errors = pending.pop()
            turn, named = self._turns[number], dict(zip(self._nodes, weights, strict=False))
            errors = self._errors_after(errors, turn)
            if sum(map(min, errors)) > self._trace.variant.errors:
                raise _Rejected(
                    number, f"gives {turn.agent} the label {turn.label}, and on some play no hypothesis then fits"
                )
            for outcome in turn.outcomes:
                positives = self._classifiers[outcome.classifier]
                if objection := rule.in_state(
                    Round([], [], turn.agent, outcome.observed, turn.label), positives, named
                ):
                    raise _Rejected(number, f"is illegal on some play: {objection}")
                if (
                    outcome.next is not None
                    and (state := (outcome.next, self._aged(named, positives), errors)) not in seen
                ):
                    seen.add(state)
                    pending.append(state)
            if len(seen) > _MOST_STATES:
                raise Undecided(f"The strategy's plays reach more than {_MOST_STATES:,} states, too many to check.")

    def _errors_after(self, errors: _Errors, turn: StrategyTurn) -> _Errors:
        place = self._graph.locate(turn.agent)
        assert place is not None
        copy, near, most = place[0], set(self._graph.within_copy(place[1])), self._trace.variant.errors + 1
        pairs = zip(errors[copy], self._hypotheses, strict=True)
        counts = tuple(min(most, count + (bool(near & positives) != turn.label)) for count, positives in pairs)
        return *errors[:copy], counts, *errors[copy + 1 :]

    def _aged(self, weights: dict[str, Fraction], positives: set[str]) -> tuple[Fraction, ...]:
        """Only differences within a copy matter. For γ ≤ 1/2 a round outweighs all before it, so only order does."""
        if (gamma := self._trace.agents.gamma) is None:
            return ()
        later, aged = (gamma * weight + (node in positives) for node, weight in weights.items()), list[Fraction]()
        for copy in batched(later, len(self._trace.instance.nodes), strict=True):
            ranks = {weight: rank for rank, weight in enumerate(sorted(set(copy)))}
            least = next(iter(ranks))
            aged += (weight - least if 2 * gamma > 1 else Fraction(ranks[weight], len(ranks)) for weight in copy)
        return tuple(aged)

    def _check_length(self) -> None:
        turns = {0}
        for _ in range(self._rounds or 0):
            if not (turns := {each.next for number in turns for each in self._turns[number].outcomes} - {None}):  # type: ignore[assignment]
                return
        if self._rounds is not None:
            raise _Rejected(min(turns), f"can come after the last of its {self._rounds} rounds")

    def _leading_to(self, goals: Iterator[int]) -> set[int]:
        """The turns from which one of these can be reached."""
        found = set(pending := list(goals))
        while pending:
            earlier = set(self._before[pending.pop()]) - found
            found |= earlier
            pending += earlier
        return found

    def _ending(self) -> set[int]:
        return self._leading_to(n for n, turn in enumerate(self._turns) if any(x.next is None for x in turn.outcomes))

    def _check_expectations(self) -> None:
        values, ending = [fraction_in(turn.expected) for turn in self._turns], self._ending()
        for number in range(len(self._turns)):
            if number not in ending or values[number] is None:
                raise _Rejected(number, "states no finite expectation, or the game cannot end from it")
        for number, turn in enumerate(self._turns):
            mean = sum(
                (fraction_in(x.chance) or 0) * (self._errs(turn, x) + (0 if x.next is None else values[x.next] or 0))
                for x in turn.outcomes
            )
            if mean != values[number]:
                raise _Rejected(number, "states an expectation that is not the mean over its outcomes")

    def _check_unbounded(self) -> None:
        """Some play must reach turns from which, whatever is drawn, another mistake always stays within reach."""
        numbers = range(len(self._turns))
        erring = self._leading_to(
            n for n in numbers if any(self._errs(self._turns[n], x) for x in self._turns[n].outcomes)
        )
        finite = self._ending() | self._leading_to(n for n in numbers if n not in erring)
        if 0 not in self._leading_to(n for n in numbers if n not in finite):
            raise _Rejected(0, "states endless mistakes, but every play stops making them")
