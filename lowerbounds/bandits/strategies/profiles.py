"""Who plays what: a strategy, or a mixture of them, for each arm."""

from collections.abc import Sequence
from dataclasses import dataclass

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.tactics import HONEST, Tactic
from lowerbounds.submissions.resolving import Factory


@dataclass(frozen=True)
class SubmittedArm(Factory):
    tuned: bool = False
    """True if the search chose its parameters. If it then fails in the search, it is dropped and nobody is blamed."""

    def __hash__(self) -> int:
        return hash(self.name)

    def words(self) -> str:
        return f"plays {self.name}"


ArmStrategy = Tactic | Disguise | SubmittedArm
Mixture = tuple[tuple[ArmStrategy, float], ...]
"""An arm draws one of these strategies, with these chances, before the first round."""
Profile = tuple[Mixture, ...]


def pure(*strategies: ArmStrategy) -> Profile:
    return tuple(((strategy, 1.0),) for strategy in strategies)


def honesty(game: BanditGame) -> Profile:
    return pure(*[HONEST] * game.instance.arms)


def deviating(profile: Profile, arms: Sequence[int], strategies: Sequence[ArmStrategy]) -> Profile:
    """The profile in which these arms play these strategies instead."""
    mixtures = list(profile)
    for arm, strategy in zip(arms, strategies, strict=True):
        mixtures[arm] = ((strategy, 1.0),)
    return tuple(mixtures)


def strategies_in(*profiles: Profile) -> list[ArmStrategy]:
    return [strategy for profile in profiles for mixture in profile for strategy, _ in mixture]
