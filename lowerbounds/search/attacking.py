"""A construction's adversary against one learner."""

import math
import statistics
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from lowerbounds.adversaries.optimal import OptimalAdversary
from lowerbounds.adversaries.runner import Adversary, ProofAdversary
from lowerbounds.core.betting import rejects_mean
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import IllegalMove
from lowerbounds.core.limits import LIMITS
from lowerbounds.game.distributions import drawn
from lowerbounds.game.referee import Referee
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.guesses import GreedyBeforeTheDraw, GreedyStyle
from lowerbounds.search.playing import Ending, play, play_draws, stall_allowance
from lowerbounds.search.question import Question, Witness, deterministic, retried
from lowerbounds.search.solving import Solved

_QUIET_ROUNDS = 50


def play_proof(
    question: Question,
    handle: LearnerHandle,
    referee: Referee,
    budget: Budget | None,
    random: Random | None = None,
) -> Ending:
    """One game of the solver's adversary, or else the construction's. `referee` must allow every target."""
    spared = None if question.target is None else question.targets
    adversary: Adversary
    if isinstance(question, Solved):
        referee.require(question.targets)
        adversary, spared = OptimalAdversary(question.solver), None
    else:
        assert question.construction is not None
        random = random or Random(question.seed)
        adversary = ProofAdversary(question.construction, referee, rounds=question.rounds, random=random, spared=spared)
    stall = question.rounds or stall_allowance(question.agents, min(question.enough, LIMITS["rounds"] // 10))
    try:
        rounds = question.rounds or LIMITS["rounds"]
        loops = question.rounds is None and spared is None  # closing a loop could rule the target out
        return play(handle, referee, adversary, rounds=rounds, stall=stall, loops=loops, budget=budget)
    finally:
        referee.require(question.targets)


def attack_once(question: Question, handle: LearnerHandle, budget: Budget) -> tuple[Witness, Ending]:
    """Against deterministic agents."""

    def attempt() -> tuple[Witness, Ending]:
        referee = Referee(question.rules)
        try:
            ending = play_proof(question, handle, referee, budget)
        except OutOfBudget as limit:
            ending = Ending("cap", str(limit))
        if referee.loop is not None:
            return question.witness(referee, handle), ending
        with deterministic(handle):
            return question.witness(referee, handle), ending

    return retried(handle, budget, attempt)


@dataclass(frozen=True)
class Sample:
    """The mistakes in independent games that chance has a part in, each of them checked."""

    counts: list[int]
    worst: Witness

    @property
    def mean(self) -> float:
        return statistics.fmean(self.counts)

    @property
    def stderr(self) -> float | None:
        return statistics.stdev(self.counts) / math.sqrt(len(self.counts)) if len(self.counts) > 1 else None

    def exceeds(self, bound: Fraction) -> bool:
        """True if the betting test rejects an expectation of at most `bound`."""
        if bound <= 0:
            return bound < 0 or any(self.counts)
        return bound < max(self.counts) and rejects_mean(self.counts, max(float(bound), 1e-300))


def _against_draws(question: Question, handle: LearnerHandle, random: Random) -> Referee:
    """A construction that is not meant for randomized learners gives way to a greedy adversary."""
    referee, rounds = question.referee(), question.rounds or LIMITS["rounds"]
    adversary: Adversary = GreedyBeforeTheDraw(referee, GreedyStyle(seed=random.getrandbits(32)), quiet=_QUIET_ROUNDS)
    if question.construction is not None and question.has_adversary:
        adversary = ProofAdversary(question.construction, referee, rounds=rounds, random=random)
    play_draws(handle, referee, adversary, lambda each: drawn(each, random), rounds)
    return referee


def attack_often(question: Question, handle: LearnerHandle, runs: int, budget: Budget) -> Sample:
    """Where chance has a part. The budget is looked at between games, so that none is cut short."""
    random, counts = Random(question.seed), list[int]()
    worst: Witness | None = None
    while worst is None or (len(counts) < runs and not budget.spent()):
        if question.randomized:
            referee = _against_draws(question, handle, random)
        elif (
            ending := play_proof(question, handle, referee := Referee(question.rules), None, random)
        ).kind == "illegal":
            raise IllegalMove(f"The adversary broke the rules: {ending.detail}.")
        with deterministic(handle):
            witness = question.witness(referee, handle)
        counts.append(witness.mistakes)
        if worst is None or witness.mistakes > worst.mistakes:
            worst = witness
    return Sample(counts, worst)
