"""The trace of a game in which submitted code failed."""

from contextlib import suppress

from lowerbounds.core.errors import IllegalMove, SubmissionError
from lowerbounds.game.player import Player
from lowerbounds.game.referee import Referee, Step
from lowerbounds.search.guesses import Greedy, Style
from lowerbounds.search.options import Options
from lowerbounds.traces.convert import trace_of
from lowerbounds.traces.trace_file import Trace

_NO_CLASSIFIER = "the learner failed before it gave this round's classifier"


def failing_game(error: SubmissionError) -> Trace | None:
    """The rounds up to the failure, played again without the call that failed. None if no game had begun.

    If `classifier()` failed, a last round with the classifier unchanged makes a replay ask for it.
    """
    player = error.player
    if not isinstance(player, Player):
        return None
    numbers = player.instance.numbers_by_name
    steps = [Step(numbers[name], label) for name, label in error.observations]
    referee, classifier = Referee(player.instance, player.agents), 0
    with suppress(SubmissionError, IllegalMove):  # a learner that is not deterministic may not get as far again
        for number, step in enumerate(steps):
            if number:
                player.update(steps[number - 1][:2])
            else:
                player.start()
            classifier = player.classifier()
            referee.play(classifier, step)
        if error.call == "classifier()":
            step = Greedy(referee, Style(wait=len(steps) + 1), Options(), quiet=1).step(classifier)
            referee.play(classifier, step._replace(case=_NO_CLASSIFIER))
    return trace_of(referee, player.entrant.name)
