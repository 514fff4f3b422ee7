"""Saying what a result rests on, and why a search did not close."""

from collections.abc import Iterator, Sequence

from lowerbounds.game.player import Player
from lowerbounds.game.problem import VersionSpace
from lowerbounds.runtime.freezing import attributes
from lowerbounds.search.question import Question


def fingerprint_assumption(player: Player) -> str:
    if player.keyed:
        return "the learner's state_key() covers all the state that affects its classifiers"
    return "the learner's fingerprint covers all its state (it reads no clock, file or other process)"


def _holds_version_space(player: Player, names: Sequence[str]) -> bool:
    return all(isinstance((attributes(player.learner) or {}).get(name), VersionSpace) for name in names)


def obstacles(question: Question, player: Player, stopped: str, changing: Sequence[str]) -> Iterator[str]:
    """Notes on a search that stopped, each with what would help."""
    yield f"The search stopped at {stopped}."
    names = ", ".join(f"`{name}`" for name in changing)
    bound = "set --rounds" if question.rounds is None else "lower --rounds"
    if player.opaque is not None:
        yield (
            f"The learner's states cannot be compared, because {player.opaque}, so every history was replayed. "
            f"Give it a complete state_key(), or {bound}."
        )
    elif changing and not question.agents.finite_state and _holds_version_space(player, changing):
        yield (
            f"The learner's state keeps changing in {names}: for gamma above 1/2 a version space holds the agents' "
            f"exact weights, which take endless values. To get an answer, {bound}."
        )
    elif changing:
        yield (
            f"The learner's state keeps changing in {names}. If that never affects a classifier, leave it out of a "
            f"state_key(); otherwise {bound}."
        )
    elif question.agents.random:
        yield "For long games against random agents, `attack` gives a mean."
    elif not question.agents.finite_state:
        yield f"For gamma above 1/2 the agents' weights take endless values. Raise the budget, or {bound}."
    else:
        yield (
            "There are more states than the budget covered. Raise --timeout or --max-states, or give the learner a "
            "state_key() if it keeps caches or the like."
        )
