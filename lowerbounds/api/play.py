"""`play`: be the learner yourself."""

from lowerbounds.api.examples import with_example_parameters
from lowerbounds.api.names import ClassLike, InstanceLike
from lowerbounds.api.setting import pose
from lowerbounds.core.numbers import Number
from lowerbounds.game.agents import Agents
from lowerbounds.studies.game import Game


def play(
    instance: InstanceLike,
    *,
    hypotheses: ClassLike | None = None,
    agents: str | Agents | None = None,
    gamma: Number | None = None,
    ties: str | None = None,
    rate: Number | None = None,
    rounds: int | None = None,
    seed: int = 0,
) -> Game:
    """Start a game in which the caller is the learner.

    The opponent is the construction's adversary. On other instances it is the best adversary, or a greedy
    one if the game cannot be solved within seconds. A built-in construction needs no parameters here.
    """
    source = with_example_parameters(instance)
    return Game(
        *pose(source, hypotheses=hypotheses, agents=agents, gamma=gamma, ties=ties, rate=rate, rounds=rounds, seed=seed)
    )
