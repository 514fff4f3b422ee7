"""The built-in strategies play as their definitions do, and their names bring them back."""

from functools import partial

import numpy as np
import pytest
from plain_bandits import Bidder

from lowerbounds import SubmissionError, bandits
from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.search import opening, variation
from lowerbounds.bandits.search.schedules import periods
from lowerbounds.bandits.simulation import simulate
from lowerbounds.bandits.strategies.profiles import deviating, honesty

CONDITIONS = [
    {"period": 3, "skip": 1},
    {"period": 3, "skip": 0, "clock": "plays"},
    {"burst": 3, "pause": 4},
    {"misses": 2, "pause": 5},
    {"hits": 1, "pause": 2, "clock": "plays"},
    {"budget": 0, "slack": 1.55, "window": 6},
    {"budget": 0.53, "window": 5, "clock": "plays"},
    {"budget": 0.61, "memory": 9},
    {"budget": 0.61, "memory": 9, "clock": "plays"},
    {"budget": 0.61, "epoch": 12},
    {"budget": 0.61, "doubling": 5, "clock": "plays"},
    {"budget": 0.61, "cooloff": 7},
    {"budget": 1.1, "caution": 3, "finale": 0.8},
    {"to": 0.61, "ramp": 0.09},
    {"to": 0.55, "wobble": 0.1, "rest": 3},
    {"below": 0.5, "fallback": 0.93},
]


def game(mechanism, instance, rounds, **rules):
    return BanditGame(names.mechanism(mechanism), names.instance(instance)[1], rounds, **rules)


def spelled(values):
    return "bid:" + ",".join(f"{key}={value}" for key, value in ({"to": 0.87} | values).items())


def test_tactics_play_as_their_definitions_do_even_side_by_side():
    played = game("ggtm:width=1.5", "mix", 60)

    def outcome(arms):
        profiles = [deviating(honesty(played), [0], [strategy_names.strategy(each, played)]) for each in arms]
        return simulate(played, profiles, 4, (0,)).selections

    ours = outcome(map(spelled, CONDITIONS))
    naive = outcome(partial(Bidder, **{"to": 0.87} | each) for each in CONDITIONS)
    assert [each for each, same in zip(CONDITIONS, (ours == naive).all(axis=(1, 2)), strict=True) if not same] == []
    assert len(np.unique(ours, axis=0)) == len(CONDITIONS)


def reports(arm, rounds=4, **rules):
    """What arm 1 reports to a mechanism that never plays it. Its true context is reported by arm 2."""
    seen = []

    class Spy:
        def __init__(self, problem):
            seen.append([])
            self.seen = seen[-1]

        def select(self, reports):
            self.seen.append(reports)
            return 1

        def update(self, arm, reward):
            pass

    instance = {"theta": [1, 1], "features": [[0.3, 0.4], [0.3, 0.4]], "noise": 0}
    bandits.run(Spy, instance, arms={1: arm}, rounds=rounds, runs=1, **rules)
    return np.array(seen[-2]).swapaxes(0, 1)


def test_a_disguise_is_a_direction_times_a_length():
    lies, _ = reports("context:own=0,axes=2,growth=16")
    assert lies == pytest.approx(np.array([[2, 0], [0, 4], [-8, 0], [0, -16]]))
    lies, truths = reports("context:signs=0.5,shift=1/0,scale=3,push=1")
    assert lies == pytest.approx((truths + np.sign(truths) / 2 + [1, 0]) * [[3], [6], [12], [24]])
    lies, truths = reports("features:y=0.6/-0.4,period=2,skip=0")
    assert lies == pytest.approx(truths * [[2, -1], [1, 1], [2, -1], [1, 1]])


def test_built_in_reports_are_shortened_to_the_rules():
    assert np.abs(reports("context:scale=1e12")[0]).max(axis=1) == pytest.approx([1e6] * 4)
    assert np.linalg.norm(reports("features:y=900/900", max_norm=0.5)[0], axis=1) == pytest.approx([0.5] * 4)


def test_the_referee_enforces_the_norm():
    class Long:
        def __init__(self, problem, factor):
            self.length = problem.max_norm * factor

        def report(self, context, rivals):
            return context / np.linalg.norm(context) * self.length

    assert np.linalg.norm(reports(partial(Long, factor=1), max_norm=2)[0], axis=1) == pytest.approx([2] * 4)
    with pytest.raises(SubmissionError, match=r"length 2\.002, and --max-norm is 2\."):
        reports(partial(Long, factor=1.001), max_norm=2)


@pytest.mark.parametrize(
    "played",
    [
        game("ggtm", "mix", 3000),
        game("ggtm", "sym:k=3", 50, under_reporting=True, see_rivals=True),
        game("optgtm", "linear", 1000),
    ],
)
def test_whatever_the_search_builds_is_legal_and_comes_back_from_its_name(played):
    rng = np.random.default_rng(0)
    lies = opening.lies(played, honesty(played), 0)
    for grid in opening.adaptive_conditions(played) * 2:
        strategy = variation.varied(lies[rng.integers(len(lies))], grid[rng.integers(len(grid))]) if grid else lies[0]
        for _ in range(6):
            assert strategy_names.strategy(strategy.name, played) == strategy
            assert strategy.words()
            near = [
                *variation.neighbours(strategy, 3.0),
                *variation.extensions(played, strategy, lies[:3], widely=True),
                *variation.simpler(strategy),
            ]
            strategy = near[rng.integers(len(near))] if near else lies[0]


def test_a_period_is_found_only_where_there_is_one():
    rng = np.random.default_rng(0)
    assert periods(rng.integers(40, size=300) * 53 + rng.integers(20, size=300))[0] == 53
    assert periods(rng.integers(2000, size=300)) == []
