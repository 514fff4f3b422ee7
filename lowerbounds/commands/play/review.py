"""What a player can learn from a game: how the count compares, and where a mistake too many was given away."""

from collections.abc import Sequence
from dataclasses import dataclass

from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import abridged
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.solver.strategy import Outlook, outlook
from lowerbounds.views.scenes import Scene
from lowerbounds.views.text import counted

_SECONDS = 6


@dataclass(frozen=True)
class Review:
    mistakes: int
    forced: int | float | None
    best: tuple[int, int] | None
    """The best learner's worst case, in a game with no last round, lies between these."""
    round: int | None
    """The first that is shown to have cost a mistake too many."""
    better: tuple[str, ...] | None
    """The positive nodes of a better classifier for that round."""
    lines: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(self.lines)


def reviewed(rules: Rules, scenes: Sequence[Scene], forced: int | float | None, *, is_over: bool) -> Review:
    budget, mistakes = Budget(_SECONDS), scenes[-1].mistakes if scenes else 0
    start = outlook(Referee(rules), budget.part(1 / 3))
    best = None if start is None else (start.least, start.most)
    counts = [f"You made {counted(mistakes, 'mistake')}{'' if is_over else ' before you stopped'}."]
    if forced is not None:
        counts.append(
            f"This adversary forces {forced:,}." if isinstance(forced, int) else f"It forces {forced:.3g} on average."
        )
    if start is None:
        return Review(mistakes, forced, None, None, None, (" ".join(counts),))
    between = f"{start.most:,}" if start.least == start.most else f"a number from {start.least:,} to {start.most:,}"
    counts.append(f"Against every adversary, the best learner keeps to {between}.")
    if mistakes <= start.least:
        advice = (
            "No learner can promise fewer." if is_over else "So far that is no more than the best learner may need."
        )
        return Review(mistakes, forced, best, None, None, (" ".join(counts), advice))
    if (slip := _first_slip(rules, scenes, start, budget)) is None:
        return Review(mistakes, forced, best, None, None, (" ".join(counts), _without_a_proof(scenes)))
    scene, before, total = slip
    played, better = (rules.instance.named(each) for each in (scene.classifier, before.classifier or 0))
    lesson = (
        f"Round {scene.number} was the first to cost too much. You labelled {abridged(played, 8) or 'no node'} "
        f"positive, and after that round the best adversary could bring you to {total:,} in all.",
        f"Better was {abridged(better, 12) or 'no node'}: that keeps you to "
        f"{scene.mistakes - scene.mistake + before.most:,} in all, whatever the adversary does.",
    )
    return Review(mistakes, forced, best, scene.number, tuple(better), (" ".join(counts), *lesson))


def _first_slip(
    rules: Rules, scenes: Sequence[Scene], start: Outlook, budget: Budget
) -> tuple[Scene, Outlook, int] | None:
    """The round after which more can be forced than a strategy allowed before it, that strategy, and the total."""
    referee, before = Referee(rules), start
    for scene in scenes:
        if budget.spent():
            return None
        referee.play(scene.classifier, scene.step)
        after = outlook(referee, budget.part(1 / 4))
        assert after is not None
        if before.classifier is not None and scene.mistake + after.least > before.most:
            return scene, before, scene.mistakes + after.least
        before = after
    return None


def _without_a_proof(scenes: Sequence[Scene]) -> str:
    wasted = next((scene.number for scene in scenes if scene.mistake and not scene.dropped), None)
    remark = f" The first mistake that ruled out no hypothesis was in round {wasted}." * (wasted is not None)
    return f"The game was not solved in time, so no round is shown to have cost too much.{remark}"
