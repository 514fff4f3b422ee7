"""`play`: be the learner yourself."""

from dataclasses import replace
from typing import Unpack

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.commands.examples import as_an_example
from lowerbounds.commands.names import InstanceLike
from lowerbounds.commands.play import terminal
from lowerbounds.commands.play.game import Game
from lowerbounds.commands.setting import GameOptions, note_if_nothing_is_random, question_about
from lowerbounds.core.errors import InputError


@command(
    shared.INSTANCE,
    *terminal.WEB_OPTIONS,
    shared.HYPOTHESES,
    *shared.AGENTS,
    *shared.VARIANT,
    replace(shared.ROUNDS, help="Play at most T rounds. Default for random agents: 20."),
    shared.SEED,
    replace(shared.TRACE, help="Keep the game in this file, after every move."),
    shared.JSON,
    details="Example: lowerbounds play layered-tree:k1=2,k2=2 --web",
    supervised=False,
    in_terminal=terminal.interactive,
)
def play(instance: InstanceLike, **game: Unpack[GameOptions]) -> Game:
    """Start a game in which the caller is the learner.

    The opponent is the construction's adversary. On other instances it is the best adversary, or a greedy
    one if the game cannot be solved within seconds. A built-in construction needs no parameters here.
    """
    if game.get("target") is not None:
        raise InputError("play takes no target: the adversary chooses it, and tells you at the end.")
    source, options = as_an_example(instance, game)
    name, question = question_about(source, **options)
    if question.rules.variant.origin_first:
        raise InputError("play does not support --feedback origin-first. Use --feedback origin.")
    note_if_nothing_is_random(question, seed=game.get("seed"))
    return Game(name, question)
