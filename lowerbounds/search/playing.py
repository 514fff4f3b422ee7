"""One game between a running learner and an adversary."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lowerbounds.adversaries.runner import Adversary
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import IllegalMove, SubmissionError
from lowerbounds.game.agents import Agents
from lowerbounds.game.distributions import Distribution
from lowerbounds.game.referee import Referee, Step
from lowerbounds.learners.handle import Choice, LearnerHandle, Observation
from lowerbounds.search.invariant_watch import InvariantWatch
from lowerbounds.submissions.state.snapshots import Fingerprint

_COMPARISONS = 128
"""How many states are compared with one mark. Fingerprints of a growing state get dear."""


@dataclass(frozen=True)
class Ending:
    kind: Literal["finished", "loop", "cap", "illegal"]
    detail: str = ""


def play(
    handle: LearnerHandle,
    referee: Referee,
    adversary: Adversary,
    *,
    rounds: int,
    stall: float = math.inf,
    loops: bool = False,
    budget: Budget | None = None,
) -> Ending:
    """Play a fresh learner for at most `rounds` rounds, and at most `stall` since a hypothesis was dropped.

    With `loops`, stop at the first loop that the referee certifies. Raises `BrokenInvariant`.
    """
    handle.start()
    watch = _LoopWatch(handle, referee) if loops else None
    invariant = InvariantWatch(handle, referee) if handle.has_invariant else None
    played, record = referee.rounds, (invariant or referee).play
    try:
        if invariant is not None:
            invariant.check()
        while not adversary.finished():
            if len(played) >= rounds or len(played) - referee.last_drop >= stall:
                return Ending("cap")
            if budget is not None:
                budget.tick()
            classifier = next_classifier(handle, adversary)
            step = adversary.step(classifier)
            if step is None:
                break
            record(classifier, step)
            handle.update(referee.observation(played[-1].step))
            if invariant is not None:
                invariant.check()
            if watch is not None and watch.closed():
                return Ending("loop")
    except IllegalMove as error:
        return Ending("illegal", f"in round {len(played) + 1}, {error}")
    except SubmissionError as error:
        raise handle.annotate(error, handle.history) from error.__cause__
    return Ending("finished")


def play_draws(
    handle: LearnerHandle, referee: Referee, adversary: Any, draw: Callable[[Distribution], int], rounds: int
) -> list[tuple[Choice, Observation]]:
    """Play a fresh randomized learner, and return what it chose and was told. Raises `BrokenInvariant`.

    The adversary's `name_agent` sees each distribution before the draw, and its `step` then moves that agent.
    """
    handle.start()
    invariant = InvariantWatch(handle, referee) if handle.has_invariant else None
    played: list[tuple[Choice, Observation]] = []
    try:
        while True:
            if invariant is not None:
                invariant.check()
            if len(referee.rounds) >= rounds or adversary.finished():
                return played
            distribution = handle.choice(adversary.origin() if handle.protocol.asks_origin else None)
            adversary.name_agent(distribution)
            step = adversary.step(classifier := draw(distribution))
            (invariant or referee).play(classifier, step)
            played.append((distribution, handle.observation_of_draw(step.node, step.label, step.agent, classifier)))
            handle.update(played[-1][1])
    except SubmissionError as error:
        raise handle.annotate(error, handle.history) from error.__cause__


def next_classifier(handle: LearnerHandle, adversary: Any) -> int:
    """Where the learner is told the agent first, the adversary must have a method `origin` that names it."""
    return handle.classifier(adversary.origin() if handle.protocol.asks_origin else None)


class _Script:
    """An adversary that takes given steps."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._left = deque(steps)

    def finished(self) -> bool:
        return not self._left

    def name_agent(self, distribution: Distribution) -> None:
        """The steps have named it."""

    def origin(self) -> int | None:
        return self._left[0].agent

    def step(self, classifier: int) -> Step:
        return self._left.popleft()


def play_steps(handle: LearnerHandle, referee: Referee, steps: Sequence[Step]) -> None:
    """Show a fresh learner these steps, up to the first illegal one. Raises `BrokenInvariant`."""
    play(handle, referee, _Script(steps), rounds=len(steps))


def play_given_draws(handle: LearnerHandle, referee: Referee, rounds: Sequence[tuple[int, Step]]) -> None:
    """The same for a randomized learner, with the classifier that it draws in each round."""
    draws = (classifier for classifier, _ in rounds)
    play_draws(handle, referee, _Script([step for _, step in rounds]), lambda _: next(draws), len(rounds))


def stall_allowance(agents: Agents, guarantee: float | None) -> int:
    """Rounds without progress after which a proof's adversary is stopped: enough for any weights to fade."""
    memory = 1 / (1 - agents.discount) if agents.discount < 1 else 0
    return 2000 + math.ceil(guarantee or 0) + math.ceil(20 * memory)


class _LoopWatch:
    """Marks the learner's state after a mistake, ever more rarely, and looks for its return (Brent's method)."""

    def __init__(self, handle: LearnerHandle, referee: Referee) -> None:
        self._handle = handle
        self._referee = referee
        self._mark: Fingerprint | None = None
        self._marked = self._span = self._comparisons = 0

    def closed(self) -> bool:
        rounds = self._referee.rounds
        now, last = len(rounds), rounds[-1]
        if self._referee.last_drop == now:
            self._mark, self._marked, self._span = None, now, 0
            return False
        if not last.mistake:
            return False
        if self._mark is not None and self._comparisons and rounds[self._marked - 1][:2] == last[:2]:
            self._comparisons -= 1
            if self._handle.fingerprint() == self._mark:
                if self._referee.close_loop(self._marked):
                    return True
                self._mark = None
        if now - self._marked > self._span:
            self._mark, self._marked, self._span = self._handle.fingerprint(), now, 2 * self._span + 1
            self._comparisons = _COMPARISONS if now < 16 * _COMPARISONS else 2
        return False


def follow(handle: LearnerHandle, referee: Referee, steps: Iterable[Step], loop: int | None = None) -> None:
    """Show a fresh learner these steps, up to the first illegal one. Close the loop from `loop` if it is one."""
    handle.start()
    mark = None
    for index, step in enumerate(steps):
        if index == loop:
            mark = handle.fingerprint()
        try:
            referee.play(handle.classifier(step.agent), step)
        except IllegalMove:
            return
        handle.update(referee.observation(referee.rounds[-1].step))
    if loop is not None and mark is not None and mark == handle.fingerprint():
        referee.close_loop(loop)
