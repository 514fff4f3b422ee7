"""The trace of a game in which submitted code failed."""

from contextlib import suppress

from lowerbounds.core.errors import IllegalMove, SubmissionError
from lowerbounds.formats.convert import trace_of
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle

_NO_CLASSIFIER = "the learner failed before it gave this round's classifier"


def failing_game(error: SubmissionError) -> Trace | None:
    """The rounds up to the failure, played again without the call that failed. None if no game had begun.

    If `classifier()` failed, a last round with the classifier unchanged makes a replay ask for it.
    """
    handle = error.handle
    if not isinstance(handle, LearnerHandle):
        return None
    numbers = handle.instance.numbers_by_name
    steps = [Step(numbers[name], label) for name, label in error.observations]
    referee, classifier = Referee(handle.rules), 0
    with suppress(SubmissionError, IllegalMove):  # a learner that is not deterministic may not get as far again
        for number, step in enumerate(steps):
            if number:
                handle.update(steps[number - 1][:2])
            else:
                handle.start()
            classifier = handle.classifier()
            referee.play(classifier, step)
        if error.call == "classifier()":
            step = GreedyAdversary(referee, GreedyStyle(wait=len(steps) + 1), quiet=1).step(classifier)
            referee.play(classifier, step._replace(case=_NO_CLASSIFIER))
    return trace_of(referee, handle.factory.name)
