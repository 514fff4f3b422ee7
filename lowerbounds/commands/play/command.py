"""`play`: be the learner yourself."""

from typing import Unpack

from lowerbounds.api.declaration import command
from lowerbounds.commands.examples import with_example_parameters
from lowerbounds.commands.names import InstanceLike
from lowerbounds.commands.play.game import Game
from lowerbounds.commands.setting import GameOptions, question_about
from lowerbounds.core.errors import InputError
from lowerbounds.core.notices import no_effect


@command
def play(instance: InstanceLike, **game: Unpack[GameOptions]) -> Game:
    """Start a game in which the caller is the learner.

    The opponent is the construction's adversary. On other instances it is the best adversary, or a greedy
    one if the game cannot be solved within seconds. A built-in construction needs no parameters here.
    """
    if game.get("target") is not None:
        raise InputError("play takes no target: the adversary chooses it, and tells you at the end.")
    name, question = question_about(with_example_parameters(instance), **game)
    if "seed" in game and not question.agents.random:
        no_effect("--seed", f"{question.agents.model} agents leave nothing to chance")
    return Game(name, question)
