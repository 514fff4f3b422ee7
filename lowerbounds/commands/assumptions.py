"""Saying what a result rests on, and why a search did not close."""

from collections.abc import Iterator, Sequence
from typing import Any

from lowerbounds.game.problem import VersionSpace
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.audit import Audit
from lowerbounds.search.question import Question
from lowerbounds.submissions.new_processes import own_hash_seed
from lowerbounds.submissions.state.contents import attributes

STOPPED_AT_INVARIANT = "Play stopped at the broken invariant, so the count of mistakes says little."


def assumption_fields(handle: LearnerHandle, audit: Audit | None, *, covers: bool) -> dict[str, Any]:
    """The fields of a result that say what it rests on. It `covers` if it speaks of games that were not played."""
    merged = covers and handle.obstacle is None
    assumptions = [f"`{module}` keeps no state (--trust)" for module in handle.factory.trusted]
    if merged and handle.keyed:
        assumptions.append("the learner's state_key() covers all the state that affects its classifiers")
        assumptions += ["the key and what invariant() reads decide what it will read later"] * handle.has_invariant
    return {
        "assumptions": tuple(assumptions),
        "set_aside": tuple(handle.model.set_aside if merged and not handle.keyed else ()),
        "wrong_key": handle.wrong_key,
        "hash_seed": own_hash_seed(),
        "audit": audit,
    }


def state_notes(handle: LearnerHandle) -> Iterator[str]:
    """What kept the learner's states from being merged, with what to change."""
    if handle.key_refuted:
        yield f"The learner's state_key() is wrong, and was ignored. {handle.wrong_key or ''}".strip()
    if handle.obstacle is not None:
        yield f"The learner's states cannot be compared: {handle.obstacle}"


def obstacles(question: Question, handle: LearnerHandle, stopped: str, changing: Sequence[str]) -> Iterator[str]:
    """Notes on a search that stopped, each with what would help."""
    yield f"The search stopped at {stopped}."
    names = ", ".join(f"`{name}`" for name in changing)
    bound = "set --rounds" if question.rounds is None else "lower --rounds"
    spaces = all(isinstance(attributes(handle.learner).get(name), VersionSpace) for name in changing)
    if handle.obstacle is not None:
        yield f"Every history was replayed. To get an answer for short games, {bound}."
    elif changing and not question.agents.finite_state and spaces:
        yield (
            f"The learner's state keeps changing in {names}: for gamma above 1/2 a version space holds the agents' "
            f"exact weights, which take endless values. To get an answer, {bound}."
        )
    elif changing:
        uses = [
            f" `{name}` is used in {str(line).rstrip(',')}."
            for name in changing[:3]
            if (line := handle.model.use_of(name))
        ]
        yield f"The learner's state keeps changing in {names}.{''.join(uses)} To get an answer, {bound}."
    elif question.agents.random:
        yield "For long games against random agents, `attack` gives a mean."
    elif not question.agents.finite_state:
        yield f"For gamma above 1/2 the agents' weights take endless values. Raise the budget, or {bound}."
    else:
        yield f"There are more states than the budget covered. Raise --timeout or --max-states, or {bound}."
    yield from (f"The memo of `{name}` was not shown to be pure, so it is state." for name in sorted(handle.impure))
