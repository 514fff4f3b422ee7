"""With θ unknown: arms that adapt their features by gradient steps, from one game to the next."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from lowerbounds.bandits.instances import Floats, Linear
from lowerbounds.bandits.search.trials import Trials
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.profiles import Profile, pure


def adaptation(instance: Linear, trials: Trials, runs: int) -> Iterator[Profile]:
    """The arms after each epoch, without end.

    Each arm probes each of its features by moving it towards the other limit. The feature then steps that way by
    the change in the arm's share of the rounds, divided by the number of the epoch.
    """
    y = np.array(instance.features)
    probes = np.eye(y.size).reshape(-1, *y.shape) * 2 * instance.limit
    for epoch in count(1):
        inwards = np.where(y > 0, -1, 1)
        means = trials.means([_pretending(each) for each in (y, *(y + inwards * probes))], runs)
        if trials.stopped:
            return
        changes = np.einsum("kdk->kd", (means[1:] - means[0]).reshape(*y.shape, -1))
        y = np.clip(y + inwards * changes / trials.game.rounds / epoch, -instance.limit, instance.limit)
        yield _pretending(y)


def _pretending(y: Floats) -> Profile:
    return pure(*(Disguise(y=tuple(row)) for row in y.round(6).tolist()))
