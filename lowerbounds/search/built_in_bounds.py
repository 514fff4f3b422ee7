"""Upper bounds on the value of a game from the built-in learners on which the search for a worst case closes."""

from collections.abc import Iterator
from contextlib import suppress

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.learners.protocol import is_randomized
from lowerbounds.search.question import Question, Witness
from lowerbounds.search.worst_case import exceeds, worst_case

_SECONDS = 2.0


def deterministic_learners() -> list[LearnerFactory]:
    """All but `optimal`, whose solving could take the whole budget."""
    return [LearnerFactory(name, x) for name, x in LEARNERS.items() if name != "optimal" and not is_randomized(x)]


def ever_better(
    question: Question, count: float, budget: Budget, states: int
) -> Iterator[tuple[LearnerFactory, Witness]]:
    """Learners with their worst games: the first below the count, and each further one below the last."""
    learners = deterministic_learners()
    for number, learner in enumerate(learners):
        if budget.spent():
            return
        seconds = min(_SECONDS, 2 * budget.left / (len(learners) - number + 1))
        with suppress(InputError), LearnerHandle(learner, question.rules) as handle:
            if exceeds(question, handle, count - 1, budget.at_most(seconds, states))[0] is False:
                worst = worst_case(question, handle, budget.at_most(_SECONDS))
                if worst.stopped is None and worst.scope != "unbounded" and worst.witness.mistakes < count:
                    count = worst.witness.mistakes
                    yield learner, worst.witness
