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
    """The rounds up to the failure, played again without the call that failed. None if no game had begun,
    or if the learner is randomized.

    If `classifier()` failed, a last round with the classifier unchanged makes a replay ask for it.
    """
    handle = error.handle
    if not isinstance(handle, LearnerHandle) or handle.protocol.randomized:
        return None
    history, origin = error.history, handle.origin
    steps = [Step.of(observation) for observation in history]
    referee, classifier = Referee(handle.rules), 0
    with suppress(SubmissionError, IllegalMove):  # a learner that is not deterministic may not get as far again
        for number, step in enumerate(steps):
            if number:
                handle.update(history[number - 1])
            else:
                handle.start()
            classifier = handle.classifier(step.agent)
            referee.play(classifier, step)
        if error.call == "classifier()":
            adversary = GreedyAdversary(referee, GreedyStyle(wait=len(steps) + 1), quiet=1)
            adversary.next_agent = origin if handle.protocol.asks_origin else None
            step = adversary.step(classifier)
            referee.play(classifier, step._replace(case=_NO_CLASSIFIER))
    return trace_of(referee, handle.factory.name)
