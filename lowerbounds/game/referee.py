"""The referee: it records a game, rejects illegal rounds and keeps the target open as long as it can."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lowerbounds.core.bits import lowest
from lowerbounds.core.errors import IllegalMove
from lowerbounds.game.estimates import Estimates
from lowerbounds.game.instance import Instance
from lowerbounds.game.memory import Memory
from lowerbounds.game.rules import Observation, Rules
from lowerbounds.game.weights import Weights


class Step(NamedTuple):
    """An adversary's choice for a round, in the instance's node numbers."""

    node: int
    label: int
    agent: int | None = None
    """None defers the choice: any agent that can reach `node` with this label will do."""
    case: str | None = None

    @classmethod
    def of(cls, observation: Observation) -> Step:
        return cls(observation[0], observation[1], observation[2] if len(observation) > 2 else None)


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


def _blank_weights(memory: Memory, discount: Fraction) -> Weights | Estimates:
    """At the discounts 0 and 1 weights are small whole numbers, and need no estimates."""
    exact = Weights(memory.numbered, discount.as_integer_ratio())
    return Estimates.of(exact) if 0 < discount < 1 else exact


class Referee:
    """Give `targets`, a set of hypotheses for each copy, to allow only games that one of them realizes."""

    def __init__(self, rules: Rules, targets: Sequence[int] | None = None) -> None:
        self.rules = rules
        self.instance = instance = rules.instance
        self.agents = agents = rules.agents
        self.alive = list(targets or instance.targets())
        """For each copy, the hypotheses that can still be the target."""
        self.lives: Sequence[int] = rules.errors.at_start(self.alive) if rules.variant.errors else self.alive
        """The same, with the errors that each has left."""
        self.rounds: list[Played] = []
        self.mistakes = 0
        self.last_drop = 0
        """The number of rounds up to the last one that dropped a hypothesis, or cost one an error."""
        self.loop: int | None = None
        """The index of the round from which the game repeats for ever, if it does."""
        blank = agents.memory_for_long_games(instance.numbered)
        weights = blank if isinstance(blank, Weights | Estimates) else _blank_weights(blank, agents.discount)
        self.weights = _MemoryOfEachCopy(instance, self.rounds, weights)
        """For an adversary that asks for them. The memory that decides moves may be cheaper to keep."""
        self.memory = self.weights if blank is weights else _MemoryOfEachCopy(instance, self.rounds, blank)

    def survivors(self, classifier: int, step: Step) -> tuple[list[int], int]:
        """The agents that may make this step, and what would be left of its copy's `lives`."""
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
        if self.rules.tells_origin and len(agents) > 1:  # it cannot be deferred, so take the one that gives least away
            agents = [max(agents, key=lambda x: (self.lives[copy] & numbered.fitting([x], step.label)).bit_count())]
        alive = self.rules.errors.charged(self.lives[copy], numbered.fitting(agents, step.label))
        if not alive:
            who = f"any agent that reaches {names[step.node]}" if step.agent is None else names[step.agent]
            raise IllegalMove(f"no surviving hypothesis gives the label {step.label} to {who}")
        return agents, alive

    def play(self, classifier: int, step: Step) -> None:
        """Record a round, or raise `IllegalMove` and record nothing."""
        agents, alive = self.survivors(classifier, step)
        copy, node = divmod(step.node, self.instance.numbered.size)
        if self.rules.tells_origin:
            step = step._replace(agent=step.node - node + agents[0])
        played = Played(classifier, step, agents)
        self.rounds.append(played)
        self.mistakes += played.mistake
        if alive != self.lives[copy]:
            self.last_drop = len(self.rounds)
            if self.rules.variant.errors:
                self._keep(
                    self.rules.errors.after(self.lives, copy, self.instance.numbered.fitting(agents, step.label))
                )
            else:
                self.alive[copy] = alive

    def _keep(self, lives: Sequence[int] | None) -> None:
        assert lives is not None
        self.alive = list(self.rules.errors.alive(lives))
        self.lives = lives if self.rules.variant.errors else self.alive

    def observation(self, step: Step) -> Observation:
        """What the learner may be told of a step that has been played."""
        return step[:3] if self.rules.tells_origin else step[:2]  # type: ignore[return-value]

    def observations(self) -> list[tuple[int, Observation]]:
        """The classifier and the observation of each round."""
        return [(classifier, self.observation(step)) for classifier, step, _ in self.rounds]

    def close_loop(self, start: int) -> bool:
        """Mark the rounds from `start` as a loop, if they hold a mistake and can repeat legally for ever."""
        cycle = self.rounds[start:]
        if not any(played.mistake for played in cycle):
            return False
        numbered, lives = self.instance.numbered, self.lives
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
                    cycle[index] = Played(classifier, step, agents)
        for _, step, agents in cycle:  # an error in a loop would be made again and again
            left = self.rules.errors.only(lives, step.node // numbered.size, numbered.fitting(agents, step.label))
            if left is None:
                return False
            lives = left
        self.rounds[start:], self.loop = cycle, start
        self._keep(lives)
        return True

    def require(self, targets: Sequence[int]) -> None:
        """Rule out every hypothesis but these, some of which must have survived in each copy."""
        for copy, allowed in enumerate(targets):
            if self.alive[copy] & ~allowed:
                self._keep(self.rules.errors.only(self.lives, copy, allowed))

    def target(self) -> list[int]:
        """For each copy, a hypothesis that realizes the game, with the fewest errors."""
        return [lowest(self.rules.errors.best(bits)) for bits in self.lives]

    def true_agents(self) -> list[int]:
        """For each round, an agent that has the round's label under `target`, if any has. One that stays is first."""
        numbered, target = self.instance.numbered, self.target()
        chosen = []
        for _, step, agents in self.rounds:
            copy, node = divmod(step.node, numbered.size)
            fitting = [x for x in agents if numbered.qualifying[x] >> target[copy] & 1 == step.label] or agents
            chosen.append(step.node if node in fitting else copy * numbered.size + fitting[0])
        return chosen
