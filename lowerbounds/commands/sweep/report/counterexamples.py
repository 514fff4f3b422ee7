"""The game that a student steps through: a row's trace, cut to what refutes the claim, and naming nobody."""

import json
from itertools import accumulate
from pathlib import Path

from msgspec import structs

from lowerbounds.commands.sweep.row import Fields
from lowerbounds.core.errors import InputError
from lowerbounds.formats.trace_file import Trace, read_trace
from lowerbounds.views.notebook import markup
from lowerbounds.views.report import Replay
from lowerbounds.views.text import counted


class Replays:
    """Many submissions fail in the same way, so each distinct game is checked and drawn once."""

    def __init__(self, folder: Path) -> None:
        """`folder` holds the sweep's file."""
        self._folder = folder
        self._viewers: dict[str, str | None] = {}

    def of(self, row: Fields, title: str) -> Replay | None:
        """None if the row has no game to show. `title` names the instance."""
        if not row["trace"] or not (row["error"] or row["verdict"] == "refuted"):
            return None
        try:
            whole = read_trace(self._folder / row["trace"])
        except InputError:  # a bandit's witness is another kind of file
            return None
        if not whole.rounds or whole.learner != row["details"].get("learner", row["learner"]):
            return None
        trace = _shortened(whole, row)
        trace = structs.replace(
            trace, learner="Your learner", annotations=structs.replace(trace.annotations, title=title)
        )
        if (key := json.dumps(trace.to_dict())) not in self._viewers:
            self._viewers[key] = markup(trace)
        return Replay(_caption(trace, len(whole.rounds), row), len(trace.rounds), self._viewers[key])


def _shortened(trace: Trace, row: Fields) -> Trace:
    """The rounds up to the first mistake that the claim does not allow. A loop, or a game of chance, stays whole."""
    if row["claim"] is None or trace.loop is not None or _has_chance(trace) or broken_invariant(row):
        return trace
    totals = enumerate(accumulate(trace.mistakes_by_round()), 1)
    end = next((number for number, total in totals if total > row["claim"]), None)
    return structs.replace(trace, rounds=trace.rounds[:end])


def broken_invariant(row: Fields) -> bool:
    return bool((row["details"].get("invariant") or {}).get("scope") == "broken")


def _has_chance(trace: Trace) -> bool:
    return trace.randomized or trace.agents.random


def _caption(trace: Trace, whole: int, row: Fields) -> str:
    rounds = counted(len(trace.rounds), "round")
    if row["error"]:
        return f"The game up to the failure: {rounds}."
    count = f"{counted(sum(trace.mistakes_by_round()), 'mistake')} in {rounds}"
    if broken_invariant(row):
        return f"The invariant is false at the end of this game of {rounds}."
    if _has_chance(trace):
        return f"One game that chance allows, with {count}. The claim is about the mean of all such games."
    if trace.loop is not None:
        return f"{count}. From round {trace.loop + 1:,} on, the game repeats for ever, with more mistakes each time."
    if len(trace.rounds) < whole:
        return f"{count}, which is already more than the claim allows. The whole game has {whole:,} rounds."
    return f"{count}, which is more than the claim allows."
