"""Greedy adversaries, which guess at a bad game without a search.

They give a strong witness early, and their games test whether the search has understood the learner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random

from lowerbounds.core.bits import lowest
from lowerbounds.game.distributions import Distribution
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
        self.next_agent: int | None = None
        """Set once the learner has been told who comes."""

    def finished(self) -> bool:
        return len(self._referee.rounds) - self._last_mistake >= self._patience

    def origin(self) -> int:
        """The agent about which the hypotheses disagree most, or with a seed any agent now and then."""
        referee, random, numbered = self._referee, self._random, self._referee.instance.numbered
        agents = range(len(referee.instance.nodes))

        def disagreement(agent: int) -> int:
            alive = referee.alive[agent // numbered.size]
            ones = (alive & numbered.qualifying[agent % numbered.size]).bit_count()
            return min(ones, alive.bit_count() - ones)

        at_random = random is not None and random.random() < 0.5
        self.next_agent = random.choice(agents) if random and at_random else max(agents, key=disagreement)
        return self.next_agent

    def step(self, classifier: int) -> Step:
        referee, style, random = self._referee, self._style, self._random
        instance, now, errors = referee.instance, len(referee.rounds), referee.rules.errors
        waiting = now < self._waiting_until
        ranked: dict[tuple[bool, float, bool], list[tuple[int, int, int | None]]] = {}
        for copy, lives in enumerate(referee.lives):
            positives, first, size = instance.part(classifier, copy), copy * instance.numbered.size, lives.bit_count()
            erring = lives >> errors.hypotheses
            for node, label, fitting, agent in referee.rules.moves(referee.memory[copy], positives):
                agent = None if agent is None else first + agent
                if (kept := (lives & fitting * errors.repeat | erring).bit_count()) and self.next_agent in (
                    None,
                    agent,
                ):
                    mistake = positives >> node & 1 != label
                    rank = (mistake and not waiting, kept / size, mistake)
                    ranked.setdefault(rank, []).append((first + node, label, agent))
        rank = max(ranked)
        if random is not None and random.random() < style.noise:
            rank = random.choices(list(ranked), [len(each) for each in ranked.values()])[0]
        _, kept_share, mistake = rank
        if mistake:
            self._last_mistake = now + 1
            if style.again and kept_share < 1:
                self._waiting_until = now + 1 + style.wait
        return Step(*(ranked[rank][0] if random is None else random.choice(ranked[rank])))


class GreedyBeforeTheDraw(GreedyAdversary):
    """Against a randomized learner: the agent and label with the greatest chance of a mistake for what they give away.

    It gives up after `quiet` rounds in which no mistake had any chance.
    """

    def name_agent(self, distribution: Distribution) -> None:
        referee, instance, numbered = self._referee, self._referee.instance, self._referee.instance.numbered
        chances, ranked = [float(chance) for chance, _ in distribution], {}
        for agent in range(len(instance.nodes)) if self.next_agent is None else [self.next_agent]:
            copy, place = divmod(agent, numbered.size)
            memory, lives, parts = (
                referee.memory[copy],
                referee.lives[copy],
                [instance.part(x, copy) for _, x in distribution],
            )
            ends = [(memory.destinations(place, part), part) for part in parts]
            for label in (0, 1):
                if left := referee.rules.errors.charged(lives, numbered.fitting([place], label)):
                    risk = sum(p for p, (nodes, part) in zip(chances, ends, strict=True) if nodes & (part ^ -label))
                    lost = (lives ^ left).bit_count()
                    ranked[agent, label] = risk > 0 and not lost, risk / (lost or 1), -lost
        self._move = max(ranked, key=ranked.__getitem__)
        if ranked[self._move][1]:
            self._last_mistake = len(referee.rounds) + 1

    def step(self, classifier: int) -> Step:
        (agent, label), instance = self._move, self._referee.instance
        copy, place = divmod(agent, instance.numbered.size)
        part = instance.part(classifier, copy)
        nodes = self._referee.memory[copy].destinations(place, part)
        return Step(agent - place + lowest(nodes & (part ^ -label) or nodes), label, agent)
