"""The referee: it records a game, rejects illegal rounds and keeps the target open as long as it can."""

from collections.abc import Sequence
from typing import NamedTuple

from lowerbounds.core.bits import lowest
from lowerbounds.core.errors import IllegalMove
from lowerbounds.game.instance import Instance
from lowerbounds.game.memory import Memory
from lowerbounds.game.rules import Rules
from lowerbounds.game.weights import Weights


class Step(NamedTuple):
    """An adversary's choice for a round, in the instance's node numbers."""

    node: int
    label: int
    agent: int | None = None
    """None defers the choice: any agent that can reach `node` with this label will do."""
    case: str | None = None


class Played(NamedTuple):
    classifier: int
    step: Step
    agents: Sequence[int]
    """The agents, as nodes of one copy, that may have made the move."""

    @property
    def mistake(self) -> bool:
        return self.classifier >> self.step.node & 1 != self.step.label


class _MemoryOfEachCopy[M: Memory]:
    """The agents' memory in each copy, brought up to date only when that copy is asked about."""

    def __init__(self, instance: Instance, rounds: Sequence[Played], blank: M) -> None:
        self._instance = instance
        self._rounds = rounds
        self._memories = [(blank, 0)] * instance.copies

    def __getitem__(self, copy: int) -> M:
        memory, seen = self._memories[copy]
        if seen < len(self._rounds):
            for played in self._rounds[seen:]:
                memory = memory.after(self._instance.part(played.classifier, copy))  # type: ignore[assignment]
            self._memories[copy] = memory, len(self._rounds)
        return memory


class Referee:
    """Give `targets`, a set of hypotheses for each copy, to allow only games that one of them realizes."""

    def __init__(self, rules: Rules, targets: Sequence[int] | None = None) -> None:
        self.rules = rules
        self.instance = instance = rules.instance
        self.agents = agents = rules.agents
        self.alive = list(targets or instance.targets())
        """For each copy, the hypotheses that can still be the target."""
        self.rounds: list[Played] = []
        self.mistakes = 0
        self.last_drop = 0
        """The number of rounds up to the last one that dropped a hypothesis."""
        self.loop: int | None = None
        """The index of the round from which the game repeats for ever, if it does."""
        blank = agents.memory_for_long_games(instance.numbered)
        weights = (
            blank if isinstance(blank, Weights) else Weights(instance.numbered, agents.discount.as_integer_ratio())
        )
        self.weights = _MemoryOfEachCopy(instance, self.rounds, weights)
        """For an adversary that asks for them. The memory that decides moves may be cheaper to keep."""
        self.memory = self.weights if blank is weights else _MemoryOfEachCopy(instance, self.rounds, blank)

    def survivors(self, classifier: int, step: Step) -> tuple[list[int], int]:
        """The agents that may make this step, and the hypotheses of its copy that would be left."""
        numbered, names = self.instance.numbered, self.instance.names
        copy, node = divmod(step.node, numbered.size)
        local, memory = self.instance.part(classifier, copy), self.memory[copy]
        if step.agent is None:
            agents = self.rules.movers(memory, local, node)
            if not agents:
                raise IllegalMove(f"no agent would move to {names[step.node]}")
        else:
            agents = [step.agent % numbered.size]
            if step.agent // numbered.size != copy or not memory.destinations(agents[0], local) >> node & 1:
                raise IllegalMove(f"agent {names[step.agent]} would not move to {names[step.node]}")
        alive = self.alive[copy] & numbered.fitting(agents, step.label)
        if not alive:
            who = f"any agent that reaches {names[step.node]}" if step.agent is None else names[step.agent]
            raise IllegalMove(f"no surviving hypothesis gives the label {step.label} to {who}")
        return agents, alive

    def play(self, classifier: int, step: Step) -> None:
        """Record a round, or raise `IllegalMove` and record nothing."""
        agents, alive = self.survivors(classifier, step)
        played = Played(classifier, step, agents)
        self.rounds.append(played)
        self.mistakes += played.mistake
        copy = step.node // self.instance.numbered.size
        if alive != self.alive[copy]:
            self.alive[copy] = alive
            self.last_drop = len(self.rounds)

    def observations(self) -> list[tuple[int, tuple[int, int]]]:
        """The classifier and the observation of each round."""
        return [(classifier, (step.node, step.label)) for classifier, step, _ in self.rounds]

    def close_loop(self, start: int) -> bool:
        """Mark the rounds from `start` as a loop, if they hold a mistake and can repeat legally for ever."""
        cycle = self.rounds[start:]
        if not any(played.mistake for played in cycle):
            return False
        numbered, alive = self.instance.numbered, list(self.alive)
        for copy in {played.step.node // numbered.size for played in cycle}:
            classifiers = [self.instance.part(played.classifier, copy) for played in cycle]
            later = self.agents.later_passes(self.memory[copy], classifiers)
            if later is None:
                return False
            for index, memory in later:
                classifier, step, agents = cycle[index]
                if step.node // numbered.size == copy:
                    node = step.node % numbered.size
                    agents = [x for x in agents if memory.destinations(x, classifiers[index]) >> node & 1]
                    alive[copy] &= numbered.fitting(agents, step.label)
                    if not alive[copy]:
                        return False
                    cycle[index] = Played(classifier, step, agents)
        self.rounds[start:], self.alive, self.loop = cycle, alive, start
        return True

    def require(self, targets: Sequence[int]) -> None:
        """Rule out every hypothesis but these, some of which must have survived in each copy."""
        self.alive = [alive & allowed for alive, allowed in zip(self.alive, targets, strict=True)]

    def target(self) -> list[int]:
        """For each copy, a hypothesis that realizes the game."""
        return [lowest(alive) for alive in self.alive]

    def true_agents(self) -> list[int]:
        """For each round, an agent that has the round's label under `target`: one that stays, if any does."""
        numbered, target = self.instance.numbered, self.target()
        chosen = []
        for _, step, agents in self.rounds:
            copy, node = divmod(step.node, numbered.size)
            fitting = [x for x in agents if numbered.qualifying[x] >> target[copy] & 1 == step.label]
            chosen.append(step.node if node in fitting else copy * numbered.size + fitting[0])
        return chosen
