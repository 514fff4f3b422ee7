"""Searching over instances for one on which a learner exceeds a claim or breaks its invariant."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from lowerbounds.commands.hunt.small_instances import (
    TINY,
    SmallInstance,
    every_small_instance,
    mutated,
    random_small_instance,
    smaller,
)
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, SubmissionError, Undecided
from lowerbounds.formats.convert import data_of
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.search.invariant_watch import BrokenInvariant
from lowerbounds.search.question import Question
from lowerbounds.search.worst_case import exceeds
lazy from lowerbounds.search.randomized import exceeds_on_average

_STATES_EACH = 600
_PROMISING = 20
"""How many of the instances that came closest to the claim are kept, to be mutated."""


@dataclass
class Coverage:
    """What a hunt looked at."""

    settled: int = 0
    """Instances on which the search showed that the claim holds."""
    unsettled: int = 0
    """Instances on which no violation was found, but the search did not finish."""
    skipped: int = 0
    """Instances that the learner refused, or on which the claim has no value."""
    every_up_to: int = 0
    """Every instance with at most this many nodes was tried, up to isomorphism."""
    largest: int = 0
    refusal: InputError | None = field(default=None, repr=False)

    @property
    def tried(self) -> int:
        return self.settled + self.unsettled + self.skipped


class Hunt:
    def __init__(
        self, learner: LearnerFactory, ask: Callable[[SmallInstance], list[Question]], most_nodes: int, seed: int
    ) -> None:
        """`ask` poses the question on an instance, with its claim, once for each number of label errors."""
        self.coverage = Coverage()
        self.has_invariant = False
        self._learner, self._ask, self._most_nodes = learner, ask, most_nodes
        self._random = Random(seed)
        self._promising: list[tuple[float, int, SmallInstance]] = []

    def run(self, budget: Budget, instances: float) -> SmallInstance | None:
        """An instance on which the claim fails, shrunk for as long as the budget lasts; None if none was found."""
        for small in self._candidates():
            if self.coverage.tried >= instances or budget.spent():
                break
            if self._violates(small, self.coverage, budget):
                return self._shrunk(small, budget)
        return None

    def _shrunk(self, small: SmallInstance, budget: Budget) -> SmallInstance:
        def violates(each: SmallInstance) -> bool:
            return budget.left > 0 and self._violates(each, Coverage(), budget)

        while less := next(filter(violates, smaller(small)), None):
            small = less
        return small

    def _candidates(self) -> Iterator[SmallInstance]:
        for size in range(1, min(TINY, self._most_nodes) + 1):
            yield from every_small_instance(size)
            self.coverage.every_up_to = size
        seen: set[SmallInstance] = set()
        while self._most_nodes > TINY:
            random = self._random
            if self._promising and random.random() < 0.6:
                small = random.choice(self._promising)[2]
                for _ in range(random.randint(1, 3)):
                    small = mutated(random, small, self._most_nodes)
            else:
                small = random_small_instance(random, random.randint(TINY + 1, self._most_nodes))
            if small not in seen and small.size > TINY:
                seen.add(small)
                yield small

    def _screened(self, question: Question, budget: Budget) -> tuple[bool | None, float]:
        """Whether the learner passes the claim, or None if that is unsettled, and how close it came."""
        bound, each = (
            math.inf if question.claim is None else question.claim.value,
            budget.at_most(math.inf, _STATES_EACH),
        )
        with each.shared(), LearnerHandle(self._learner, question.rules, with_invariant=True) as handle:
            question = question.against(handle)
            passed, mistakes = (exceeds_on_average if question.randomized else exceeds)(question, handle, bound, each)
        self.has_invariant |= handle.has_invariant
        if question.claim is None:  # a loop breaks no invariant
            return passed and False, mistakes
        return passed, 0.0 if passed else float((mistakes + 1) / (bound + 1))

    def _violates(self, small: SmallInstance, coverage: Coverage, budget: Budget) -> bool:
        try:
            questions = self._ask(small)
            outcomes = [self._screened(question, budget) for question in questions]
        except BrokenInvariant:
            return True
        except InputError as refusal:
            coverage.skipped, coverage.refusal = coverage.skipped + 1, refusal
            return False
        except Undecided:
            coverage.unsettled += 1
            return False
        except SubmissionError as error:
            data = data_of(small.instance())
            error.args = (f"{error}\nThis was on the nodes {data.nodes}, edges {data.edges}, class {data.hypotheses}.",)
            raise
        if questions[0].claim is None and not self.has_invariant:
            raise InputError(f"hunt needs a --claim, since {self._learner.name} states no invariant for these agents.")
        answers = {passed for passed, _ in outcomes}
        passed = True if True in answers else None if None in answers else False
        coverage.settled += passed is False
        coverage.unsettled += passed is None
        coverage.largest = max(coverage.largest, small.size)
        closeness = 0.0 if passed else max(closeness for _, closeness in outcomes)
        keep = heapq.heappush if len(self._promising) < _PROMISING else heapq.heappushpop
        keep(self._promising, (closeness, coverage.tried, small))
        return bool(passed)
