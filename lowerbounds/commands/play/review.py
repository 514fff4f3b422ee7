"""What a player can learn from a game: how the count compares, and where a mistake too many was given away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import abridged
from lowerbounds.game.referee import Referee
from lowerbounds.search.question import Question
from lowerbounds.search.solving import Solved
from lowerbounds.solver.strategy import Outlook, outlook
from lowerbounds.views.scenes import Scene
from lowerbounds.views.text import counted

_SECONDS = 6


@dataclass(frozen=True)
class Review:
    mistakes: int
    forced: int | float | None
    best: tuple[int, int] | None
    """The best learner's worst case lies between these."""
    round: int | None
    """The first that is shown to have cost a mistake too many."""
    better: tuple[str, ...] | None
    """The positive nodes of a better classifier for that round."""
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class _Slip(NamedTuple):
    """A round after which more mistakes can be forced than a strategy allowed before it."""

    scene: Scene
    before: Outlook
    after: Outlook
    is_first: bool
    """True if every earlier round is shown to have cost nothing."""


def reviewed(question: Question, scenes: Sequence[Scene], *, is_over: bool) -> Review:
    budget, mistakes, forced = Budget(_SECONDS), scenes[-1].mistakes if scenes else 0, question.guarantee
    start = outlook(Referee(question.rules), budget.part(1 / 3), question.rounds)
    counts = f"You made {counted(mistakes, 'mistake')}{'' if is_over else ' before you stopped'}.{_forced(question)}"
    if start is None:
        return Review(mistakes, forced, None, None, None, (counts,))
    between = f"{start.most:,}" if start.least == start.most else f"a number from {start.least:,} to {start.most:,}"
    within = f" in {counted(question.rounds, 'round')}" if question.rounds else ""
    counts += f" Against every adversary, the best learner keeps to {between}{within}."
    best = start.least, start.most
    if mistakes <= start.least:
        praise = "No learner can promise fewer." if is_over else "So far that is no more than it may need."
        return Review(mistakes, forced, best, None, None, (counts, praise))
    if (slip := _first_slip(question, scenes, start, budget)) is None:
        return Review(mistakes, forced, best, None, None, (counts, _without_a_proof(scenes)))
    scene, named = slip.scene, question.instance.named
    played, better = named(scene.classifier), named(slip.before.classifier or 0)
    verdict = "was the first to cost too much" if slip.is_first else "cost too much, and an earlier one may have too"
    lesson = (
        f"Round {scene.number} {verdict}. You labelled {abridged(played, 8) or 'no node'} positive, and after that "
        f"round the best adversary could bring you to {scene.mistakes + slip.after.least:,} or more in all.",
        f"Better was {abridged(better, 12) or 'no node'}: with best play after it, that keeps you to "
        f"{scene.mistakes - scene.mistake + slip.before.most:,} in all.",
    )
    return Review(mistakes, forced, best, scene.number, tuple(better), (counts, *lesson))


def _forced(question: Question) -> str:
    if (count := question.guarantee) is None:
        return ""
    if isinstance(count, float):
        return f" This adversary forces {count:.3g} on average."
    needs_time = question.rounds is not None and not isinstance(question, Solved)
    return f" This adversary forces {count:,}{', given enough rounds' * needs_time}."


def _first_slip(question: Question, scenes: Sequence[Scene], start: Outlook, budget: Budget) -> _Slip | None:
    referee, before, is_first = Referee(question.rules), start, True
    for scene in scenes:
        if budget.spent():
            return None
        referee.play(scene.classifier, scene.step)
        after = outlook(referee, budget.part(1 / 4), question.rounds)
        assert after is not None
        if before.classifier is not None and scene.mistake + after.least > before.most:
            return _Slip(scene, before, after, is_first)
        before, is_first = after, is_first and scene.mistake + after.most <= before.least
    return None


def _without_a_proof(scenes: Sequence[Scene]) -> str:
    wasted = next((scene.number for scene in scenes if scene.mistake and not scene.dropped), None)
    remark = f" The first mistake that ruled out no hypothesis was in round {wasted}." * (wasted is not None)
    return f"The game was not solved in time, so no round is shown to have cost too much.{remark}"
