"""Showing that a `state_key()` is wrong: two histories with equal keys and different futures."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from lowerbounds.core.errors import SubmissionError, abridged
from lowerbounds.learners.handle import Diverged, LearnerHandle, Observation

Seen = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Collision:
    """After either of the `histories` the key is the same. After `then` as well, the `classifiers` differ."""

    histories: tuple[Seen, Seen]
    then: Seen
    classifiers: tuple[list[str], list[str]]

    def to_dict(self) -> dict[str, Any]:
        return {"histories": self.histories, "then": self.then, "classifiers": self.classifiers}

    def __str__(self) -> str:
        first, second, then = (
            f"[{abridged((f'({node}, {label})' for node, label in seen), 8)}]" for seen in (*self.histories, self.then)
        )
        one, other = ("{" + abridged(nodes, 12) + "}" for nodes in self.classifiers)
        later = f"once each is followed by {then}, " * bool(self.then)
        return f"The key is the same after {first} and after {second}, but {later}the learner plays {one} and {other}."


def collision(handle: LearnerHandle, divergence: Diverged) -> Collision | None:
    """Replace ever more of the game by the history that was taken to be its equal, until the outcome changes."""
    observations, stand_in = list(divergence.observations), divergence.stand_in
    origin = handle.origin
    if stand_in is None or handle.protocol.randomized:
        return None

    def run(history: list[Observation]) -> None:
        handle.start()
        for observation in history:
            handle.choice_before(observation)
            handle.update(observation)

    def outcome(length: int) -> Any:
        run(stand_in(length) + observations[length:])
        return handle.choice(origin)

    def key_after(history: list[Observation]) -> object:
        run(history)
        return handle.fingerprint()

    def named(history: list[Observation]) -> Seen:
        return tuple((handle.instance.names[each[0]], each[1]) for each in history)

    try:
        length = bisect_left(range(len(observations)), True, key=lambda n: outcome(n) != divergence.played)
        histories = stand_in(length - 1) + observations[length - 1 : length], stand_in(length)
        keys = list(map(key_after, histories))
        first, second = (handle.instance.named(outcome(n)) for n in (length - 1, length))
    except SubmissionError:  # the learner may rightly refuse a history that was pieced together
        return None
    if not length or keys[0] != keys[1] or first == second:
        return None
    return Collision((named(histories[0]), named(histories[1])), named(observations[length:]), (first, second))
