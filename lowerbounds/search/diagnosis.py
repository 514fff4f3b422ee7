"""Why a search did not close: which parts of the learner's state never settle?"""

import time
from collections import defaultdict
from itertools import takewhile

from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle
from lowerbounds.search.playing import follow, next_classifier
from lowerbounds.submissions.state.snapshots import Fingerprint

_PROBE = 96
_SECONDS = 0.5


def changing_attributes(handle: LearnerHandle, referee: Referee, best: Referee, horizon: int | None) -> list[str]:
    """The attributes that still take new values long after the worst game known has ended.

    The game goes on without dropping a hypothesis where it can, so that a learner has no reason to change.
    """
    room = horizon or len(best.rounds) + _PROBE
    opening = best.rounds[: max(0, min(room - _PROBE, 20 * _PROBE))]
    deadline = time.monotonic() + _SECONDS
    in_time = takewhile(lambda _: time.monotonic() < deadline, opening)
    follow(handle, referee, (Step.of(best.observation(played.step)) for played in in_time))
    adversary = GreedyAdversary(referee, GreedyStyle(wait=room, seed=0), quiet=0)
    seen: dict[str, set[Fingerprint]] = defaultdict(set)
    last_new: dict[str, int] = {}
    deadline, rounds = time.monotonic() + _SECONDS, 0
    while rounds < min(_PROBE, room - len(opening)) and (rounds < 8 or time.monotonic() < deadline):
        rounds += 1
        classifier = next_classifier(handle, adversary)
        step = adversary.step(classifier)
        referee.play(classifier, step)
        handle.update(referee.observation(step))
        for name, value in handle.model.parts(handle.learner):
            if value is not None and value not in seen[name]:
                seen[name].add(value)
                last_new[name] = rounds
    return [name for name, last in last_new.items() if 4 * last > 3 * rounds and 8 * len(seen[name]) > rounds > 3]
