"""The rules of one game as one value: which moves a round allows, and which position follows.

In a round the learner plays a classifier, an agent moves, and the learner sees where it ends up and its true label.
Engines ask the rules about this, and never test which model the agents follow.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.game.lives import ErrorBudget
from lowerbounds.game.memory import Memory
from lowerbounds.game.variant import PLAIN, Variant

PossibleMove = tuple[int, int, int, int | None]
"""A node of one copy, a label, the hypotheses that fit the two, and the agent if the learner is told it."""
Observation = tuple[int, ...]
"""A node's number and a label, and then the agent's number if the learner may be told it.

After that, a randomized learner's has the classifier that was drawn, and its agent is -1 if it is not told.
"""

_MOST_KEPT = 500_000


class Position(NamedTuple):
    """All of the past that matters to the rules, for each copy."""

    alive: tuple[int, ...]
    """The hypotheses that can still be the target, with the errors that they have left: see `lives`."""
    memories: tuple[Memory, ...]


class Rules:
    def __init__(self, instance: Instance, agents: Agents, variant: Variant = PLAIN) -> None:
        self.instance = instance
        self.agents = agents
        self.variant = variant
        self.errors = ErrorBudget(len(instance.numbered.hypotheses), variant.errors)
        self.tells_origin = variant.tells_origin
        self.blank_memory = agents.blank_memory(instance.numbered)
        self._moves: dict[Hashable, list[PossibleMove]] = {}
        self._shared: dict[PossibleMove, PossibleMove] = {}
        self._kept = 0

    def __reduce__(self) -> tuple[object, ...]:
        """Another process does not need the moves that have been worked out here."""
        return Rules, (self.instance, self.agents, self.variant)

    def start(self, targets: Sequence[int] | None = None) -> Position:
        """The position before the first round. `targets` narrows the hypotheses of each copy."""
        return Position(
            self.errors.at_start(targets or self.instance.targets()), (self.blank_memory,) * self.instance.copies
        )

    def moves(self, memory: Memory, classifier: int) -> list[PossibleMove]:
        """All that the learner can be shown in one copy, given that copy's memory and its part of the classifier."""
        key = type(memory), *memory.ranking(classifier)
        moves = self._moves.get(key)
        if moves is None:
            if self._kept > _MOST_KEPT:
                self._moves, self._shared, self._kept = {}, {}, 0
            found = self._find_moves(memory, classifier)
            moves = self._moves[key] = list(map(self._shared.setdefault, found, found))
            self._kept += len(moves) + len(key)
        return moves

    def _find_moves(self, memory: Memory, classifier: int) -> list[PossibleMove]:
        numbered, destinations = self.instance.numbered, memory.destinations
        fitting, seen, told = [0] * (2 * numbered.size), 0, list[PossibleMove]()
        for agent, ones in enumerate(numbered.qualifying):
            reached, zeros = destinations(agent, classifier), numbered.all_hypotheses ^ ones
            seen |= reached
            for node in numbered.successors[agent]:
                if reached >> node & 1:
                    fitting[2 * node] |= zeros
                    fitting[2 * node + 1] |= ones
                    if self.tells_origin:
                        told += (node, 0, zeros, agent), (node, 1, ones, agent)
        moves = told or [(place >> 1, place & 1, hypotheses, None) for place, hypotheses in enumerate(fitting)]
        # With errors to spend, any label can be shown, but only at a node where some agent may end up.
        return [move for move in moves if move[2] or (self.variant.errors and seen >> move[0] & 1)]

    def movers(self, memory: Memory, classifier: int, node: int) -> list[int]:
        """The agents of one copy that may end up at the node."""
        return [x for x in self.instance.numbered.predecessors[node] if memory.destinations(x, classifier) >> node & 1]

    def memories_after(self, memories: Sequence[Memory], classifier: int) -> tuple[Memory, ...]:
        """The agents of every copy remember the classifier, wherever the round was played."""
        part = self.instance.part
        return tuple([memory.after(part(classifier, copy)) for copy, memory in enumerate(memories)])

    def after(self, position: Position, classifier: int, node: int, label: int, agent: int | None = None) -> Position:
        """The position once the learner has played the classifier and seen (node, label), and perhaps the agent."""
        instance, lives = self.instance, position.alive
        copy, place = divmod(node, instance.numbered.size)
        movers = self.movers(position.memories[copy], instance.part(classifier, copy), place)
        movers = movers if agent is None else [x for x in movers if x == agent - node + place]
        left = self.errors.after(lives, copy, instance.numbered.fitting(movers, label)) if movers else None
        return Position(
            left or (*lives[:copy], 0, *lives[copy + 1 :]), self.memories_after(position.memories, classifier)
        )
