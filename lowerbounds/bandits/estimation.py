"""How far a built-in regression's estimate of θ is from the truth at the end of a game."""

from dataclasses import replace

import numpy as np

from lowerbounds.bandits.game import Problem
from lowerbounds.bandits.instances import Floats, Linear
from lowerbounds.bandits.measurement import Measurement
from lowerbounds.bandits.mechanisms import LinUCB, OptimisticGrimTrigger
from lowerbounds.bandits.simulation import simulate
from lowerbounds.core.errors import InputError


def theta_errors(taken: Measurement) -> Floats:
    """‖θ̂ − θ‖ when the profile is played again, as (regressions, runs): one in all, or one for each arm."""
    game, built = taken.game, list[LinUCB | OptimisticGrimTrigger]()
    if not isinstance(game.instance, Linear) or game.mechanism.create not in (LinUCB, OptimisticGrimTrigger):
        raise InputError(f"{game.mechanism.name} has no estimate of θ that can be read.")

    class Kept:
        """Builds the mechanism, and keeps it to be read after the game."""

        batched = True

        def __call__(self, problem: Problem) -> object:
            built.append(game.mechanism.create(problem))
            return built[-1]

    watched = replace(game, mechanism=replace(game.mechanism, create=Kept()))
    simulate(watched, [taken.profile], taken.runs, taken.seed)
    estimates = np.concatenate([each.ridge.theta for each in built], axis=-1)
    errors: Floats = np.linalg.norm(estimates - np.array(game.instance.theta)[:, None], axis=1)
    return errors
