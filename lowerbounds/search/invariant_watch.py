"""Calling a learner's invariant in each state of one real game."""

from dataclasses import dataclass
from typing import Literal

from lowerbounds.game.memory import Memory
from lowerbounds.game.problem import space_at
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import LearnerHandle


@dataclass(frozen=True)
class InvariantReport:
    """What is known of a learner's invariant."""

    scope: Literal["exact", "horizon", "sample", "broken"]
    """It is true in every state of every game; of those within `rounds`; of the games played; or it is not."""
    rounds: int | None = None
    """The horizon, or the rounds after which it is broken."""
    message: str | None = None

    def __str__(self) -> str:
        rounds = f"{self.rounds or 0:,} round{'s' * (self.rounds != 1)}"
        return {
            "exact": "holds in every state of every game",
            "horizon": f"holds in every state of every game of at most {rounds}",
            "sample": "held in each state of the games that were played, which are not all",
            "broken": f"BROKEN {f'after {rounds}' if self.rounds else 'at the start'}: {self.message}",
        }[self.scope]


class BrokenInvariant(Exception):
    """A real learner's invariant is false after the last round of this legal game."""

    def __init__(self, game: Referee, message: str) -> None:
        super().__init__(message)
        self.game = game


class InvariantWatch:
    """Keeps the version space that the observations give, whatever agents the adversary names."""

    def __init__(self, handle: LearnerHandle, referee: Referee) -> None:
        self._handle, self._referee = handle, referee
        self._lives = referee.rules.start().alive
        self._memories = [(referee.rules.blank_memory, 0)] * referee.instance.copies

    def play(self, classifier: int, step: Step) -> None:
        """In place of the referee's `play`."""
        referee, instance = self._referee, self._referee.instance
        copy, node = divmod(step.node, instance.numbered.size)
        memory = referee.memory[copy]
        movers = (
            None
            if step.agent is None or referee.rules.tells_origin
            else referee.rules.movers(memory, instance.part(classifier, copy), node)
        )
        referee.play(classifier, step)
        fitting = instance.numbered.fitting(movers or referee.rounds[-1].agents, step.label)
        self._lives = referee.rules.errors.after(self._lives, copy, fitting) or self._lives

    def check(self) -> None:
        space = space_at(self._handle.problem, self._lives, self._memory)
        if (message := self._handle.objection(space)) is not None:
            raise BrokenInvariant(self._referee, message)

    def _memory(self, copy: int) -> Memory:
        """Exact weights are dear, so they are kept up only if the invariant asks for them."""
        (memory, seen), referee = self._memories[copy], self._referee
        for played in referee.rounds[seen:]:
            memory = memory.after(referee.instance.part(played.classifier, copy))
        self._memories[copy] = memory, len(referee.rounds)
        return memory
