"""One line of descent in the search: a deviation from the opening, and the ever better ones made from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.search.opening import Lie
from lowerbounds.bandits.search.optimiser import Optimiser
from lowerbounds.bandits.search.variation import crossed, extensions, neighbours, simpler
from lowerbounds.bandits.strategies.profiles import ArmStrategy, SubmittedArm

type Deviation = tuple[ArmStrategy, ...]
"""A strategy for each of the arms that deviate together."""

_OPTIMISED = 0.25
"""The share of a lineage's candidates that the optimiser proposes. The rest are neighbours and extensions."""
_KEPT = 3
_WIDE_STEP = 0.7


class Lineage:
    def __init__(self, members: Iterable[Deviation], *, given: bool = False) -> None:
        self.members = list(members)
        """The candidates of the current generation. After `rank`, the best few of them, best first."""
        self.given = given
        """The user supplied its first member, and it has yet to be varied."""
        self.score = -np.inf
        self.former_leaders: list[Deviation] = []
        self.optimiser: Optimiser | None = None

    @property
    def leader(self) -> Deviation:
        return self.members[0]

    def rank(self, scores: Mapping[Deviation, float]) -> None:
        """A former leader always gets another try, since luck may have favoured a rasher one."""
        played = sorted((each for each in self.members if each in scores), key=lambda each: -scores[each])
        if not played:
            self.score = -np.inf
            return
        if self.optimiser is not None:
            self.optimiser.tell(lambda strategy: scores.get(self._like_leader(strategy), scores[played[-1]]))
        self.former_leaders = list(dict.fromkeys([played[0], *self.former_leaders]))
        self.members, self.score = list(dict.fromkeys([*played[:_KEPT], *self.former_leaders])), scores[played[0]]

    def breed(
        self,
        game: BanditGame,
        size: int,
        step: float,
        lies: Sequence[Lie],
        others: Sequence[Deviation],
        rng: np.random.Generator,
    ) -> None:
        """Add about `size` candidates near the leader. `others` are the leaders of other lineages."""
        leader, self.given = self.leader, False
        proposed = self._optimised(round(size * _OPTIMISED), step, rng)
        crosses = [each for other in others for each in _each_varied(leader, partial(crossed, other=other[0]))]
        extended = [*_each_varied(leader, partial(extensions, game, lies=lies, widely=step >= _WIDE_STEP)), *crosses]
        extended = [each for each in dict.fromkeys(extended) if each not in self.members]
        nearby = [
            each for each in dict.fromkeys(_each_varied(leader, partial(neighbours, step=step))) if each != leader
        ]
        room = max(2, size - len(proposed))
        nearby = nearby[: max(room // 2, room - len(extended))]
        drawn = (extended[index] for index in rng.permutation(len(extended)))
        self.members = list(dict.fromkeys([*self.members, *nearby, *proposed, *islice(drawn, room - len(nearby))]))

    def simplify(self) -> None:
        self.members = list(dict.fromkeys([*self.members, *_each_varied(self.leader, simpler)]))
        self.optimiser = None

    def _optimised(self, population: int, step: float, rng: np.random.Generator) -> list[Deviation]:
        """Each variant of a submitted arm needs an object of its own, which is too slow for a population."""
        first = self.leader[0]
        if isinstance(first, SubmittedArm):
            self.optimiser = None
            return []
        if self.optimiser is None or not self.optimiser.follows(first):
            self.optimiser = Optimiser(first, step, population, int(rng.integers(2**31)))
        return list(map(self._like_leader, self.optimiser.ask()))

    def _like_leader(self, strategy: ArmStrategy) -> Deviation:
        """The leader, with this in place of its first strategy wherever that is played."""
        return tuple(strategy if each == self.leader[0] else each for each in self.leader)


def _each_varied(deviation: Deviation, vary: Callable[[ArmStrategy], Iterable[ArmStrategy]]) -> Iterator[Deviation]:
    """Arms that play alike are varied together. Then each arm of a coalition is varied alone."""
    if len(set(deviation)) == 1:
        yield from ((variant,) * len(deviation) for variant in vary(deviation[0]))
    if len(deviation) > 1:
        alone = [
            [(*deviation[:index], variant, *deviation[index + 1 :]) for variant in vary(strategy)]
            for index, strategy in enumerate(deviation)
        ]
        yield from interleaved(alone)


def interleaved[T](lists: Sequence[Sequence[T]]) -> list[T]:
    """The first item of each list, then the second of each, and so on."""
    return [each[turn] for turn in range(max(map(len, lists), default=0)) for each in lists if turn < len(each)]
