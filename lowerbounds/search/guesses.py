"""Greedy adversaries, which guess at a bad game without a search.

They give a strong witness early, and their games test whether the search has understood the learner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random

from lowerbounds.game.referee import Referee, Step


@dataclass(frozen=True)
class GreedyStyle:
    """Greedy play takes the mistake that keeps the most hypotheses. A style says how it departs from that."""

    wait: int = 0
    """Rounds to spend, giving nothing away, before a mistake that would drop hypotheses."""
    again: bool = False
    """Wait anew after each such mistake."""
    seed: int | None = None
    """Breaks ties at random."""
    noise: float = 0.0
    """The chance of any legal observation in place of the best one."""


def styles(longest: int, seed: int) -> Iterator[GreedyStyle]:
    """Styles without end, with waits that double up to `longest`."""
    random = Random(seed)
    for sweep in count():
        wait = 1
        while wait <= longest:
            if not sweep:
                yield GreedyStyle(wait)
                yield GreedyStyle(wait, again=True)
            noise = random.choice((0.0, 0.02, 0.2))
            yield GreedyStyle(random.randint(wait // 2, wait), random.random() < 0.5, random.getrandbits(32), noise)
            wait *= 2


class GreedyAdversary:
    def __init__(self, referee: Referee, style: GreedyStyle, *, quiet: int) -> None:
        """It gives up after `quiet` rounds, beyond its wait, in which the learner makes no mistake."""
        self._referee = referee
        self._style = style
        self._random = None if style.seed is None else Random(style.seed)
        self._patience = quiet + style.wait
        self._waiting_until = style.wait
        self._last_mistake = 0

    def finished(self) -> bool:
        return len(self._referee.rounds) - self._last_mistake >= self._patience

    def step(self, classifier: int) -> Step:
        referee, style, random = self._referee, self._style, self._random
        instance, now = referee.instance, len(referee.rounds)
        waiting = now < self._waiting_until
        ranked: dict[tuple[bool, float, bool], list[tuple[int, int]]] = {}
        for copy, alive in enumerate(referee.alive):
            positives, first, size = (
                instance.part(classifier, copy),
                copy * instance.numbered.size,
                alive.bit_count(),
            )
            for node, label, fitting in referee.rules.moves(referee.memory[copy], positives):
                if kept := (alive & fitting).bit_count():
                    mistake = positives >> node & 1 != label
                    rank = (mistake and not waiting, kept / size, mistake)
                    ranked.setdefault(rank, []).append((first + node, label))
        rank = max(ranked)
        if random is not None and random.random() < style.noise:
            rank = random.choices(list(ranked), [len(each) for each in ranked.values()])[0]
        _, kept_share, mistake = rank
        if mistake:
            self._last_mistake = now + 1
            if style.again and kept_share < 1:
                self._waiting_until = now + 1 + style.wait
        return Step(*(ranked[rank][0] if random is None else random.choice(ranked[rank])))
