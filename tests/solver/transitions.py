"""Weighted agents' memory as a table: for each state, the next state under every classifier at once.

An agent's moves depend only on the weights of its own neighbours. So the game's own memory is run on one
small star for each size of neighbourhood, and a state of the whole graph is a state for each agent.
"""

import numpy as np
from numpy.typing import NDArray

from lowerbounds.core.bits import members
from lowerbounds.game.agents import Agents
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.game.referee import Step
from lowerbounds.game.rules import Rules

NextStates = NDArray[np.int32]


class _Star:
    """The memories of an agent, node 0, that has `size` neighbours with itself."""

    def __init__(self, size: int, agents: Agents) -> None:
        numbered = NumberedInstance([""] * size, [(0, node) for node in range(size)], {})
        self.memories = [agents.blank_memory(numbered)]
        self._numbers = {self.memories[0].key: 0}
        self._rows: dict[int, NextStates] = {}

    def row(self, number: int) -> NextStates:
        if number not in self._rows:
            memory, row = self.memories[number], []
            for classifier in range(memory.numbered.all_nodes + 1):
                following = memory.after(classifier)
                row.append(self._numbers.setdefault(following.key, len(self.memories)))
                if row[-1] == len(self.memories):
                    self.memories.append(following)
            self._rows[number] = np.array(row, np.int32)
        return self._rows[number]


class Transitions:
    """State 0 is the blank memory. A classifier is its own index in a row."""

    def __init__(self, rules: Rules) -> None:
        instance, agents, numbered = rules.instance, rules.agents, rules.instance.numbered
        self._variant = rules.variant
        self._instance = instance
        classifiers = np.arange(1 << len(instance.nodes), dtype=np.int32)
        self.labels = [(classifiers >> node & 1).astype(np.int8) for node in range(len(instance.nodes))]
        """For each node, its label under every classifier."""
        self._neighbours = [
            [first + agent, *(first + node for node in nodes if node != agent)]
            for first in range(0, len(instance.nodes), numbered.size)
            for agent, nodes in enumerate(numbered.successors)
        ]
        stars = {size: _Star(size, agents) for size in set(map(len, self._neighbours))}
        self._stars = [stars[len(nodes)] for nodes in self._neighbours]
        self._views = [sum((classifiers >> v & 1) << i for i, v in enumerate(nodes)) for nodes in self._neighbours]
        self._states = [np.zeros(len(instance.nodes), np.int32).tobytes()]
        self._numbers = {self._states[0]: 0}
        self._rows: dict[int, NextStates] = {}
        self._observations: dict[int, list[tuple[Step, int, int]]] = {}
        self._forgetful = agents.discount == 0

    def __len__(self) -> int:
        return len(self._states)

    def _parts(self, state: int) -> list[int]:
        parts: list[int] = np.frombuffer(self._states[state], np.int32).tolist()
        return parts

    def row(self, state: int) -> NextStates:
        state = 0 if self._forgetful else state
        if state not in self._rows:
            parts = zip(self._stars, self._parts(state), self._views, strict=True)
            table = np.stack([star.row(part)[view] for star, part, view in parts], axis=1)
            keys = table.view(f"V{table.shape[1] * 4}").ravel().tolist()
            for key in keys:
                if key not in self._numbers:
                    self._numbers[key] = len(self._states)
                    self._states.append(key)
            self._rows[state] = np.array([self._numbers[key] for key in keys], np.int32)
        return self._rows[state]

    def observations(self, state: int) -> list[tuple[Step, int, int]]:
        """Every step that can be taken, with its copy and the hypotheses there that fit it."""
        if state not in self._observations:
            numbered = self._instance.numbered
            movers: dict[int, list[int]] = {}
            for agent, part in enumerate(self._parts(state)):
                for index in members(self._stars[agent].memories[part].destinations(0, 0)):
                    movers.setdefault(self._neighbours[agent][index], []).append(agent)
            self._observations[state] = [
                (Step(node, label, group[0] if self._variant.tells_origin else None), node // numbered.size, hypotheses)
                for node, agents in sorted(movers.items())
                for group in ([[agent] for agent in agents] if self._variant.tells_origin else [agents])
                for label in (0, 1)
                if (hypotheses := numbered.fitting([x % numbered.size for x in group], label)) or self._variant.errors
            ]
        return self._observations[state]
