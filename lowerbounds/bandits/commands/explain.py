"""The lesson on the grim trigger. Its numbers and pictures come from games that are played on the spot."""

import math
from pathlib import Path

from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.commands.lesson_result import Scenario, TriggerLesson
from lowerbounds.bandits.commands.setting import RUNS
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.search.trials import MEASURING
from lowerbounds.bandits.simulation import History, simulate
from lowerbounds.bandits.strategies.profiles import pure
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, write_text

_ROUNDS = 4000
_SEED = (0, MEASURING, 0)
"""That of `bandit run`, so that each command gives the numbers beside it."""

_RULES = (
    "In each round every arm privately learns its mean reward and reports a number. The mechanism plays one arm "
    "and sees a reward of 0 or 1. Arms want to be played; the mechanism wants the arm with the highest true mean.",
    "The grim trigger plays the highest report among the living arms. For each arm it keeps the excess: what the arm "
    "has reported, less what it has paid, over its n plays. Once the excess passes 2√(n ln T), the arm is eliminated "
    "for good.",
    "An honest arm's excess is a random walk, of size about √n. An arm that overstates by g adds g with each play, "
    "so its excess is a line, and a line meets the square root after about 4 ln T / g² plays.",
)


def explain_trigger(path: PathLike | None = None) -> TriggerLesson:
    """Why the grim trigger works, and where it does not. With `path`, a page is written."""
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"explain writes a page, so end the name {path} in .html.")
    caught_after = 4 * math.log(_ROUNDS) / 0.21**2
    scenes = (
        _scene(
            "Without a trigger, lying is free",
            "The means are 0.6 and 0.4. If reports are believed, both arms report 1 and a coin decides every round.",
            "greedy static",
            ["bid:to=1"],
        ),
        _scene(
            "A liar is caught",
            "Arm 2 reports 0.61 to beat arm 1. It overstates by 0.21, so it should last for about "
            f"{caught_after:,.0f} plays. That number grows only with ln T.",
            "ggtm static",
            ["2=bid:to=0.61"],
        ),
        _scene(
            "A narrow trigger hits the honest",
            "Both arms tell the truth, but the threshold is √n. A random walk crosses that sooner or later, "
            "which is why ggtm has the factor 2√(ln T).",
            "ggtm:width=sqrt static",
            [],
        ),
        _scene(
            "Honest plays buy room to lie",
            "Arm 1 is 0.9 or 0.4 by a coin, and arm 2 is 0.6. Arm 1 steals its bad rounds for as long as its excess "
            "stays under the threshold. The threshold grows as √(T ln T), and so does the gain.",
            "ggtm mix",
            ["1=bid:to=0.601,budget=5.5"],
        ),
        _scene(
            "Under-reporting defeats the trigger",
            "Arm 1 always reports its average, 0.65. Its lies cancel, so it looks just like an honest arm of mean 0.65 "
            "and wins every round. Gain and regret grow in proportion to T.",
            "ggtm mix --under-reporting",
            ["1=pool:to=0.65"],
        ),
    )
    lesson = TriggerLesson(_RULES, scenes, _ROUNDS, RUNS, None if path is None else str(path))
    if path is not None:
        write_text(path, lesson.page())
    return lesson


def _scene(title: str, story: str, setting: str, arms: list[str]) -> Scenario:
    mechanism, instance, *rules = setting.split()
    game = BanditGame(names.mechanism(mechanism), names.instance(instance)[1], _ROUNDS, under_reporting=bool(rules))
    profile, history = pure(*strategy_names.strategies(arms, game)), History()
    outcome = simulate(game, [profile], RUNS, _SEED, history=history)
    if (lasted := outcome.eliminated[0, 0] * outcome.selections[0, 0]).any():  # draw a run in which arm 1 is lost
        history = History(run=int(lasted.argmax()))
        simulate(game, [profile], RUNS, _SEED, history=history)
    command = " ".join(["lowerbounds bandit run", setting, *(f"--arm {arm}" for arm in arms), f"--rounds {_ROUNDS}"])
    selections, eliminated = outcome.selections[0].mean(axis=1), outcome.eliminated[0].mean(axis=1)
    return Scenario(
        title, story, command, float(outcome.regret.mean()), selections.tolist(), eliminated.tolist(), history
    )
