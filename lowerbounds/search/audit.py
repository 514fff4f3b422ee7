"""A check on the search: the real learner plays its games again, in new processes and under other hash seeds.

State that the analysis of the learner has missed shows as a game that goes differently.
"""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lowerbounds.core.errors import LowerboundsError
from lowerbounds.game.rules import Rules
from lowerbounds.learners.handle import Choice, Diverged, LearnerFactory, LearnerHandle, Observation
from lowerbounds.submissions.loading import SUBMITTED
from lowerbounds.submissions.new_processes import NoAnswer, in_fresh_processes, own_hash_seed
from lowerbounds.submissions.state.allowed import is_installed

NumberedRounds = Sequence[tuple[Choice, Observation]]
"""The classifier and the observation of each round."""

_SEEDS = 3
_SECONDS = 3.0
"""The longest that a process goes on playing."""
_PATIENCE = 120.0
"""The longest that it may take in all, with its imports."""


@dataclass(frozen=True)
class Audit:
    """What new processes did in the games that the learner played in this one."""

    rounds: int
    """The rounds that each process played alike, at the least."""
    same: tuple[int, ...]
    different: tuple[int, ...]
    """The hash seeds of the processes that played alike, and of those that did not."""
    failure: str | None
    """Why some process could not play at all."""


def other_seeds(count: int) -> list[int]:
    return [seed for seed in range(count + 1) if seed != own_hash_seed()][:count]


def audit(handle: LearnerHandle, games: Sequence[NumberedRounds]) -> Audit | None:
    """The first game is the witness. None if no code of the user's runs in this process."""
    if not handle.shared_state.reachable.bodies:
        return None
    own = own_hash_seed()
    seeds = other_seeds(_SEEDS) if own is None else [own, *other_seeds(_SEEDS - 1)]
    games = [*games[:1], *sorted(games[1:], key=len, reverse=True)]  # a slow learner may not get through all
    work = partial(_play_again, rules=handle.rules, games=games)
    answers = dict(zip(seeds, elsewhere(handle, work, seeds, _PATIENCE), strict=True))
    if own is not None and isinstance(answers[own], tuple | LowerboundsError):
        if str(getattr(handle.factory.create, "__module__", "")).startswith(SUBMITTED) and type(answers[own]) is tuple:
            raise handle.nondeterminism(Diverged(*answers[own]))
        return Audit(0, (), (), "it was not the same learner there")  # sending a set can change its order
    same = {seed: rounds for seed, rounds in answers.items() if type(rounds) is int}
    different = [seed for seed, answer in answers.items() if isinstance(answer, tuple | LowerboundsError)]
    failure = next((str(answer) for answer in answers.values() if isinstance(answer, NoAnswer)), None)
    return Audit(min(same.values(), default=0), tuple(same), tuple(different), failure)


def elsewhere(
    handle: LearnerHandle, work: Callable[[LearnerFactory], object], seeds: Sequence[int], seconds: float | None
) -> list[Any]:
    """`work(factory)` in a new process for each hash seed."""
    handle.reset()
    shared_state, factory = handle.shared_state, handle.factory
    homes = {body.function.__globals__.get("__name__", "") for body in shared_state.reachable.bodies}
    modules = [sys.modules[name] for name in sorted(homes & sys.modules.keys())]
    by_value = [each for each in modules if not is_installed(getattr(each, "__file__", ""))]
    if any(name.startswith(SUBMITTED) for name in homes):
        by_value = []
    # A learner that cannot be checked may keep its state in a file, which two processes must not share.
    at_once = len(seeds) if handle.is_self_contained else 1
    sent = partial(work, replace(factory, generators=shared_state.seeded_states()))
    return in_fresh_processes(sent, seeds, by_value, seconds=seconds, at_once=at_once)


def _play_again(factory: LearnerFactory, rules: Rules, games: Sequence[NumberedRounds]) -> int | tuple[Any, ...]:
    """The rounds that were played alike, or else where play differed."""
    rounds = 0
    with LearnerHandle(factory, rules) as handle:
        deadline = time.monotonic() + _SECONDS
        for game in games:
            handle.start()
            for expected, observation in game:
                if (played := handle.choice_before(observation)) != expected:
                    return handle.history, expected, played
                handle.update(observation)
                rounds += 1
                if time.monotonic() > deadline:
                    return rounds
    return rounds
