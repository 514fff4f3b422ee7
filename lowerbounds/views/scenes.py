"""What there is to see in each round of a game. The referee works it out from what the learner was shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lowerbounds.core.bits import mask_of
from lowerbounds.formats.convert import rules_in
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.instance import Instance
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules


@dataclass(frozen=True)
class Scene:
    """One round. Nodes are numbered as in the instance."""

    number: int
    classifier: int
    step: Step
    """Its agent is None while that is still a secret."""
    mistakes: int
    """Up to and including this round."""
    suspects: list[int]
    """The agents that, for all the learner can tell, may have made the move."""
    options: int
    """The nodes where the agent was free to end up; none while it is a secret."""
    dropped: int
    """The hypotheses of the round's copy that the observation rules out."""
    alive: int
    """Those that are left."""
    weights: NDArray[np.float64] | None
    """Before the round, and rounded, for the eye only. None for agents that do not go by weights."""

    @property
    def predicted(self) -> int:
        return self.classifier >> self.step.node & 1

    @property
    def mistake(self) -> bool:
        return self.predicted != self.step.label


class Spectator:
    """Follows a legal game. Its referee is told only what the learner is, so it has the learner's survivors."""

    def __init__(self, rules: Rules) -> None:
        self.referee = Referee(rules)
        self.weights = np.zeros(len(rules.instance.names)) if rules.agents.weighs_past else None
        self._discount = float(rules.agents.discount)

    def watch(self, classifier: int, step: Step) -> Scene:
        referee, weights = self.referee, self.weights
        instance, numbered = referee.instance, referee.instance.numbered
        copy = step.node // numbered.size
        first, before, options = copy * numbered.size, referee.alive[copy], 0
        if step.agent is not None:
            options = referee.memory[copy].destinations(step.agent - first, instance.part(classifier, copy)) << first
        lives = referee.lives[copy]
        referee.play(classifier, Step.of(referee.observation(step)))
        alive, charged = referee.alive[copy], referee.rules.errors.charged
        suspects = [first + x for x in referee.rounds[-1].agents if charged(lives, numbered.fitting([x], step.label))]
        if weights is not None:
            self.weights = self._discount * weights + flags(classifier, len(weights))
        number = len(referee.rounds)
        return Scene(number, classifier, step, referee.mistakes, suspects, options, before ^ alive, alive, weights)


def flags(nodes: int, size: int) -> NDArray[np.uint8]:
    """A bitmask as a 0 or 1 for each node."""
    packed = np.frombuffer(nodes.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little")


def scenes_of(trace: Trace, instance: Instance) -> Iterator[Scene]:
    """The rounds of a legal trace, whose instance has strings for nodes."""
    spectator, numbers, classifier = Spectator(rules_in(trace, instance)), instance.numbers, 0
    for each in trace.rounds:
        classifier ^= mask_of(numbers[name] for name in chain(each.added, each.removed))
        yield spectator.watch(classifier, Step(numbers[each.observed], each.label, numbers[each.agent], each.case))
