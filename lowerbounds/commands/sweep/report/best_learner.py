"""How far a submission is from the best learner. Each game is solved once, however many submissions played it."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

from lowerbounds.api.result import shown
from lowerbounds.commands.sweep.plans import Plan
from lowerbounds.commands.sweep.row import Fields
from lowerbounds.commands.sweep.tasks import RowResult
from lowerbounds.commands.sweep.worker_pools import Finished
from lowerbounds.commands.table import COMMANDS, load

Bracket = tuple[float, float]
"""The worst case of the best learner lies between these."""

_SOLVE, _ = COMMANDS["solve"]


class BestLearners:
    def __init__(self, played: Iterable[tuple[Plan, Fields]], run: Callable[[list[Plan]], Finished]) -> None:
        """Solve the games of these finished rows. `run` runs plans as the sweep does, within its budgets."""
        games = {_key(game): game for plan, row in played if (game := _game_of(plan, row)) is not None}
        keys = list(games)
        self._brackets: dict[str, Bracket] = {}
        with closing(run(list(games.values()))) as finished:
            for number, outcome in finished:
                if isinstance(outcome, RowResult) and "upper" in outcome.details:
                    self._brackets[keys[number]] = outcome.details["lower"], outcome.details["upper"]

    def bracket(self, plan: Plan, row: Fields) -> Bracket | None:
        """None if the row has no game to solve, or if the solver does not take it."""
        game = _game_of(plan, row)
        return None if game is None else self._brackets.get(_key(game))


def _game_of(plan: Plan, row: Fields) -> Plan | None:
    """The plan that solves the row's game, for learners of its kind. A hunt has no one game."""
    if row["error"] or row["mistakes"] is None or "instance" not in plan.task.arguments:
        return None
    arguments = {name: value for name, value in plan.task.arguments.items() if name in load(_SOLVE).keywords}
    # A claim may have been refuted with fewer label errors than were allowed.
    arguments |= {name: row["details"][name] for name in ("randomized", "errors") if name in row["details"]}
    return plan._replace(task=replace(plan.task, location=_SOLVE, arguments=arguments))


def _key(game: Plan) -> str:
    return json.dumps(game.task.arguments, sort_keys=True)


def span(low: float, high: float) -> str:
    return shown(low) if low == high else f"between {shown(low)} and {shown(high)}"


def distance(row: Fields, best: Bracket) -> str:
    """Two sentences: what the best learner does, and as much as is known of the gap."""
    low, high = best
    details, asked = row["details"], row["options"].get("rounds")
    kind, verb = ("randomized", "expects") if details.get("randomized") else ("deterministic", "makes")
    noun = "mistake" if low == high == 1 else "mistakes"
    value = f"The best {kind} learner {verb} {span(low, high)} {noun} in its worst case"
    value += "." if low == high else "; the solver did not narrow that down."
    if row["scope"] == "unbounded":
        return f"{value} Your learner has no bound at all."
    if row["scope"] == "sample":
        return value
    least, most = max(0, row["mistakes"] - high), row["mistakes"] - low
    if row["scope"] == "exact" or (row["scope"] == "horizon" and details.get("rounds") == asked):
        return f"{value} Your learner {f'{verb} {span(least, most)} more' if most > 0 else 'matches it'}."
    if least > 0:
        return f"{value} Your learner {verb} at least {shown(least)} more."
    return f"{value} Whether your learner matches it was not settled."
