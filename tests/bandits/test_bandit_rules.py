"""The protocol, the mechanisms and the statistics, against naive versions and exact values."""

import math
import random
from functools import partial

import numpy as np
import pytest
from plain_bandits import Grim, Regression, best_selections, lifetime

from lowerbounds import SubmissionError, bandits
from lowerbounds.bandits.commands import names as bandit_names
from lowerbounds.bandits.exact import BestReply
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.statistics import estimate, lower_bound

UNEVEN = {"theta": [1, -0.5], "features": [[0.3, 0.9], [-0.8, 0.2], [0.5, -0.4]], "noise": 0.3}


def game(instance, rounds, **rules):
    return BanditGame(bandit_names.mechanism("ggtm"), bandit_names.instance(instance)[1], rounds, **rules)


def assert_same(first, second):
    assert (first.selections, first.eliminated) == (second.selections, second.eliminated)
    assert first.regret == pytest.approx(second.regret)


@pytest.mark.parametrize(
    ("width", "instance", "arms"),
    [
        (None, "mix", ["bid:to=0.95", "inflate:by=0.32"]),
        (1, "static", None),
        (0.5, "static:noise=1", None),
        (
            2,
            "sym:k=3",
            ["bid:to=0.8,budget=1.9", "bid:to=0.81,share=0.3,guard=0.01", "bid:to=0.9,start=0.5,guard=0.02"],
        ),
    ],
)
def test_ggtm_plays_as_its_definition_does(width, instance, arms):
    play = partial(bandits.run, instance=instance, arms=arms, rounds=600, runs=30)
    ours = play(f"ggtm:width={width or 'log'}")
    assert_same(ours, play(partial(Grim, width=width)))
    assert any(ours.eliminated)


@pytest.mark.parametrize(("name", "shared"), [("linucb", True), ("optgtm", False)])
def test_the_regressions_play_as_their_definitions_do(name, shared):
    play = partial(bandits.run, instance=UNEVEN, arms="1=features:y=-0.7/1", rounds=200, runs=5)
    assert_same(play(name), play(partial(Regression, shared=shared)))


def test_the_trigger_of_optgtm_fires_as_its_definition_does():
    """With heavy noise, an early lucky reward makes a promise that later ones do not keep."""
    play = partial(bandits.run, instance=UNEVEN | {"noise": 8}, rounds=200, runs=8)
    ours = play("optgtm")
    assert_same(ours, play(Regression))
    assert any(0 < share < 1 for share in ours.eliminated)


def test_a_mechanism_plays_the_same_on_the_fast_path(repository):
    plain, batched = (
        bandits.run(repository / f"examples/bandits/{name}.py", "mix", arms="bid:to=0.95", runs=20)
        for name in ("probation", "probation_batched")
    )
    assert_same(plain, batched)
    assert sum(plain.selections) < 1000
    assert (len(plain.assumptions), len(batched.assumptions)) == (0, 1)


def test_a_submitted_arm_plays_as_the_built_in_tactic(repository):
    play = partial(bandits.run, "ggtm", "sym:k=3", rounds=800, runs=20, see_rivals=True)
    ours = play(arms="1=overbid:start=0.5")
    assert_same(ours, play(arms={1: repository / "examples/bandits/last_minute.py"}))
    assert ours.regret > 50


def test_the_narrow_trigger_eliminates_honest_arms_at_the_exact_rate():
    chance, _ = lifetime(0.6, 0.6, 1, 1000)
    assert chance == pytest.approx(0.26, abs=0.01)
    assert bandits.run("ggtm:width=sqrt", "static", runs=5000).eliminated[0] == pytest.approx(chance, abs=0.025)
    assert bandits.run("ggtm", "static", runs=2000).eliminated == [0, 0]


def test_an_overbidder_lasts_as_long_as_it_should():
    _, plays = lifetime(0.4, 0.61, 2 * math.sqrt(math.log(2000)), 2000)
    result = bandits.run("ggtm", "static", arms="2=bid:to=0.61", rounds=2000, runs=1000)
    assert result.selections[1] == pytest.approx(plays, abs=4 * result.to_dict()["stderr"]["selections"][1])
    assert result.regret == pytest.approx(0.2 * result.selections[1])


def test_ties_are_uniform_and_weights_count(repository):
    assert bandits.run("greedy", "sym:k=3", arms="bid").selections == pytest.approx([1000 / 3] * 3, abs=5)
    seasons = bandits.run("greedy", repository / "examples/bandits/seasons.json")
    assert seasons.selections == pytest.approx([500, 250, 250], abs=5)


def test_regret_counts_eliminated_arms_and_rounds_without_an_arm():
    result = bandits.run("ggtm:width=0", {"means": [0, 0, 0.5]}, arms="bid", rounds=500, runs=1)
    assert result.eliminated == [1, 1, 1]
    assert result.regret == 0.5 * (500 - result.selections[2])


def test_honest_regret_with_theta_unknown():
    regrets = [bandits.run(name, "linear", rounds=10_000, runs=40).regret for name in ("linucb", "optgtm", "uniform")]
    assert regrets == [pytest.approx(32, abs=6), pytest.approx(135, abs=12), pytest.approx(1149, abs=10)]


@pytest.mark.parametrize("under_reporting", [False, True])
def test_the_exact_reply_is_the_best_of_all_reports(under_reporting):
    means, rival, rounds = [5, 0, 0, 1], 4, 45
    instance = {"situations": [{"means": [mean / 5, rival / 5]} for mean in means]}
    gain = BestReply(game(instance, rounds, under_reporting=under_reporting), 0).gain()
    assert gain == pytest.approx(best_selections(means, rival, rounds, under_reporting) - rounds / 4)
    assert gain < 0.75 * rounds - 0.01


@pytest.mark.parametrize(("rounds", "gain"), [(100, 49.8), (400, 125.0)])
def test_exact_gains(rounds, gain):
    assert round(BestReply(game("mix:high=0.9,low=0.1,rival=0.8", rounds), 0).gain(), 1) == gain


def test_the_lower_bound_keeps_its_risk_where_a_normal_interval_does_not():
    samples = (np.random.default_rng(0).random((300, 20)) < 0.95) * 1000.0
    assert np.mean([lower_bound(sample, 0, 0.05) > 950 for sample in samples]) <= 0.05
    assert np.mean([estimate(sample).interval[0] > 950 for sample in samples]) > 0.25
    assert 930 < lower_bound(samples.ravel(), 0) < 950


def test_student_intervals():
    for size, quantile in [(2, 12.706), (6, 2.571), (31, 2.042)]:
        found = estimate(np.arange(size, dtype=float))
        assert (found.interval[1] - found.mean) / found.stderr == pytest.approx(quantile, abs=0.005)


def test_a_seed_repeats_a_run_even_with_global_generators():
    class Coin(Grim):
        def select(self, reports):
            super().select(reports)
            return int(random.random() < np.random.random())

        def update(self, arm, reward):
            pass

    before = random.getstate()
    first, again, other = (bandits.run(Coin, "mix", rounds=50, runs=10, seed=seed).to_dict() for seed in (1, 1, 2))
    assert first == again and first["regret"] != other["regret"]
    assert random.getstate() == before


def eliminated(first, last, arms=2):
    class Changing:
        def __init__(self, problem):
            self.alive = first

        def select(self, reports):
            return 0

        def update(self, arm, reward):
            self.alive = last

    return bandits.run(Changing, {"means": [0.5] * arms}, rounds=2, runs=2).eliminated


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ([1, 1], [1, 0]),
        ([True, True], [True, False]),
        ([0, 1], [0]),
        ({0, 1}, {0}),
        ({0: True, 1: True}, {0: 1, 1: 0}),
        (None, np.array([True, False])),
    ],
)
def test_alive_may_hold_flags_or_positions(first, last):
    assert eliminated(first, last) == [0, 1]


@pytest.mark.parametrize("first", [None, [0, 1, 1], [1, 1, 1], [0, 1, 2]])
def test_a_list_with_a_repeat_is_not_read_as_positions(first):
    assert eliminated(first, [0, 1, 1], arms=3) == [1, 0, 0]


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (None, [0, 1], "could be flags or positions"),
        ([1, 0], [1, 0], "could be"),
        ([0, 1], [2], "is neither 2 flags"),
        ([1, 2], [1], "began as neither"),
    ],
)
def test_an_unclear_alive_is_refused(first, last, words):
    with pytest.raises(SubmissionError, match=words):
        eliminated(first, last)
