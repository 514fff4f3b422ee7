"""The witness of a broken invariant: a short, checked game after which a fresh learner's invariant is false."""

from lowerbounds.core.budget import Budget
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.invariant_watch import BrokenInvariant, InvariantReport
from lowerbounds.search.playing import play_steps
from lowerbounds.search.question import Question, Witness, deterministic
from lowerbounds.search.shrinking import shortened

_SECONDS = 5.0


def refutation(
    question: Question, handle: LearnerHandle, broken: BrokenInvariant, budget: Budget
) -> tuple[Witness, InvariantReport]:
    def attempt(_: Referee, steps: list[Step], loop: int | None) -> tuple[Referee, bool]:
        nonlocal broken
        referee = question.referee()
        try:
            play_steps(handle, referee, steps)
        except BrokenInvariant as again:
            broken = again
            return referee, True
        return referee, False

    broken.game.require(question.targets)
    game = broken.game if question.randomized else shortened(broken.game, attempt, min(budget.timeout / 5, _SECONDS))
    with deterministic(handle):
        return question.witness(game, handle), InvariantReport("broken", len(game.rounds), str(broken))
