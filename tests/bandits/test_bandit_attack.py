"""The search must find the attacks itself, and refute only what it can."""

import math
from functools import partial

import numpy as np
import pytest

from lowerbounds import bandits
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import static
from lowerbounds.bandits.measurement import measure
from lowerbounds.bandits.search.small_game import solve_table
from lowerbounds.bandits.strategies.profiles import pure
from lowerbounds.bandits.strategies.tactics import HONEST, Tactic
from lowerbounds.commands.confirm.bandit_claims import findings, gain_status
from lowerbounds.submissions.resolving import Factory

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")  # pytest's watch for hangs

attack = partial(bandits.attack, max_states=10**6, effort=0.2)
deviation = partial(attack, equilibrium=False)


def test_greedy_falls_to_an_equilibrium_of_liars():
    result = attack("greedy", "static", rounds=300, claim="equilibrium-regret <= sqrt(T)")
    assert (result.arm, result.gain, result.equilibrium.converged) == (2, 300, True)
    assert result.equilibrium.regret == pytest.approx(30, abs=1)
    assert result.verdict == "refuted" and "the equilibrium" in result.text()


def test_a_minimal_overbid_is_found_and_replays_as_a_strategy():
    result = deviation("ggtm", "static", rounds=1000)
    assert result.gain == pytest.approx(100 * math.log(1000), rel=0.06)
    again = bandits.run("ggtm", "static", rounds=1000, arms={result.arm: result.strategy}, seed=5)
    assert again.selections[1] == pytest.approx(result.gain, rel=0.08)


def test_tied_arms_give_away_half_the_game():
    assert deviation("ggtm", "static:first=0.5,second=0.5", rounds=200).gain == pytest.approx(100, abs=5)


def test_pooling_is_found_only_where_it_is_allowed():
    allowed, barred = (deviation("ggtm:width=3", "mix", rounds=1000, under_reporting=each) for each in (True, False))
    assert allowed.strategy.startswith("pool")
    assert (allowed.gain, allowed.regret) == (pytest.approx(500, abs=15), pytest.approx(100, abs=3))
    assert 300 < barred.gain < 480


def test_the_search_comes_close_to_the_exact_reply():
    reply = deviation("ggtm", "mix:high=0.9,low=0.1,rival=0.8", rounds=200, see_rivals=True, effort=0.5).replies[0]
    assert 0.95 * reply.exact < reply.gain.mean < reply.exact + 4 * reply.gain.stderr


def test_close_rounds_are_stolen_first():
    situations = [{"means": means} for means in ([0.9, 0.5], [0.48, 0.5], [0.0, 0.9], [0.0, 0.7])]
    result = deviation("ggtm:width=2", {"situations": situations}, rounds=600, see_rivals=True, effort=1)
    assert result.replies[0].gain.mean > 157  # all 150 close rounds, and then some


def test_a_mechanism_that_the_search_has_not_seen():
    class Lazy:
        """Audits for the first three quarters of the game only."""

        def __init__(self, problem):
            self.left, self.debt, self.alive = 0.75 * problem.rounds, [0, 0], {0, 1}

        def select(self, reports):
            self.left, self.reports = self.left - 1, reports
            return max(self.alive, key=reports.__getitem__)

        def update(self, arm, reward):
            self.debt[arm] += self.reports[arm] - reward
            if self.left > 0 and self.debt[arm] > 3 and len(self.alive) > 1:
                self.alive.remove(arm)

    result = deviation(Lazy, {"means": [0.999, 0]}, rounds=200, claim="3*sqrt(T)", runs=400)
    assert (result.arm, result.verdict) == (2, "refuted")
    assert result.gain >= 50


def test_understating_is_found_where_modesty_is_rewarded():
    class Modest:
        batched = True

        def __init__(self, problem):
            self.surplus, self.plays = np.zeros((2, problem.arms, problem.runs))

        def select(self, reports):
            self.reports = reports
            return (reports / 5 + self.surplus / (self.plays + 1) + (self.plays + 1) ** -0.5).argmax(axis=0)

        def update(self, arm, reward):
            played = np.arange(2)[:, None] == arm
            self.plays += played
            self.surplus += played * (reward - self.reports)

    result = deviation(Modest, "static", rounds=300, under_reporting=True)
    silent, honest = (
        bandits.run(Modest, "static", rounds=300, under_reporting=True, arms=arms).selections[1]
        for arms in ("2=inflate:by=-1", None)
    )
    assert result.gain > 0.85 * (silent - honest) > 100


@pytest.mark.parametrize("batched", [True, False])
def test_the_luck_of_a_submitted_mechanism_is_paired(batched):
    class Lottery:
        """Only the first round follows the reports."""

        def __init__(self, problem):
            self.problem, self.first = problem, True

        def select(self, reports):
            drawn = self.problem.rng.integers(2, size=self.problem.runs) if batched else np.random.randint(2)
            return np.argmax(reports, axis=0) if self.first else drawn

        def update(self, arm, reward):
            self.first = False

    Lottery.batched = batched
    game = BanditGame(Factory("lottery", Lottery), static(), 50)
    taken = measure(game, pure(HONEST, Tactic(to=1.0)), 20, (0, 0, 0), deviators=(1,))
    assert set(taken.sample("gain")) == {1}


def test_the_default_takes_the_runs_that_a_false_claim_needs():
    test = partial(deviation, "ggtm:width=3", {"means": [0.999, 0]}, rounds=500)  # the liar lasts about 10 rounds
    fixed, default = test(claim=1, runs=200), test(claim=1)
    assert (fixed.verdict, default.verdict) == ("inconclusive", "refuted")
    assert f"about {default.to_dict()['runs']:,}" in fixed.text()
    assert test(claim=20).to_dict()["runs"] == 200


def test_with_theta_unknown_a_disguise_pays_against_linucb():
    instance = {"theta": [1, 1], "features": [[0.9, 0.9], [0.2, 0.1]], "noise": 0.1}
    result = deviation("linucb", instance, rounds=200)
    assert result.gain > 20 and result.strategy.startswith(("features:", "context:"))


def test_adapting_arms_raise_the_regret_of_linucb():
    before, after = (bandits.run("linucb", "linear", rounds=2000, runs=20, epochs=epochs).regret for epochs in (0, 3))
    assert after > 2 * before


@pytest.mark.parametrize(
    ("claim", "runs", "verdict", "words"),
    [
        ("T/2", 200, "refuted", "at least"),
        ("T/2", 3, "inconclusive", "more --runs"),
        ("gain <= T", 200, "inconclusive", "vacuous"),
        ("regret <= second*T/4", 200, "refuted", "the deviation"),
        ("regret <= T/5", 200, "inconclusive", "not refuted"),
    ],
)
def test_claims(claim, runs, verdict, words):
    result = deviation("greedy", "static", rounds=50, claim=claim, runs=runs)
    assert result.verdict == verdict and words in result.text()


def test_a_claim_on_regret_meets_the_most_harmful_reply(tmp_path):
    result = deviation("ggtm", {"means": [0.6, 0.6, 0.1]}, rounds=400, claim="regret <= sqrt(T)")
    assert (result.regret, result.verdict) == (0, "refuted")
    assert "the reply of arm 3" in result.text()
    result.save_trace(tmp_path / "witness.json")
    again = bandits.replay(tmp_path / "witness.json")
    assert again.reproduced and again.verdict == "refuted"


def test_nothing_is_gained_where_reports_do_not_matter():
    class First:
        batched = True

        def __init__(self, problem):
            self.arm = np.zeros(problem.runs, dtype=int)

        def select(self, reports):
            return self.arm

        def update(self, arm, reward):
            pass

    result = attack(First, "mix", rounds=50, claim=0)
    assert (result.gain, result.arm, result.verdict, result.equilibrium.converged) == (0, None, "inconclusive", True)


def test_a_search_that_is_cut_short_says_so_and_repeats():
    first, second = (
        bandits.attack("ggtm", "sym", rounds=100, max_states=9, claim="equilibrium-regret<=0") for _ in "ab"
    )
    assert first.to_dict() == second.to_dict()
    assert (first.states, first.equilibrium.converged, first.verdict) == (9, False, "inconclusive")
    assert "limit of 9 states" in first.stopped and first.gain > 0


@pytest.mark.parametrize(("epsilon", "converged"), [(110, True), (50, False)])
def test_what_a_limit_leaves_is_judged_by_its_epsilon(monkeypatch, epsilon, converged):
    monkeypatch.setattr("lowerbounds.bandits.search.equilibrium._MOST_STEPS", 1)
    monkeypatch.setattr(
        "lowerbounds.bandits.search.equilibrium._starts", lambda trials, profile, _: {profile: "honesty"}
    )
    found = attack("greedy", "static", rounds=100, epsilon=epsilon).equilibrium
    assert (found.epsilon, found.converged, found.stopped) == (100, converged, "the limit of 1 steps")


def test_a_small_epsilon_from_an_unfinished_search_is_not_convergence():
    result = bandits.attack("greedy", "static", rounds=100, max_states=2)
    assert (result.equilibrium.epsilon, result.equilibrium.converged) == (0, False)
    assert "before it had tried all replies" in result.text()


def test_the_small_game_is_solved():
    pennies = np.array([[2.0, -1.0], [-1.0, 1.0]])
    assert np.allclose(solve_table([pennies, -pennies]), [[0.4, 0.6], [0.4, 0.6]], atol=0.01)
    dilemma = np.array([[3.0, 0.0], [5.0, 1.0]])
    assert np.array_equal(solve_table([dilemma, dilemma.T]), [[0, 1], [0, 1]])


def test_the_status_follows_the_growth():
    gains = ([5, 50], [30, 400], [50, 2000], [50, 5000])
    assert [gain_status([100, 10_000], each) for each in gains] == ["confirmed", "corrected", "inconclusive", "fails"]


def test_the_claims_of_the_slides():
    assert {finding.id.removeprefix("bandits: "): finding.status for finding in findings(False, 0)} == {
        "honest arms survive": "corrected",
        "ignoring incentives": "confirmed",
        "honesty, constant gap": "corrected",
        "honesty, exact reply": "corrected",
        "honesty, tied arms": "fails",
        "honesty, under-reporting": "fails",
        "regret in equilibrium": "corrected",
        "θ unknown": "confirmed",
    }


class Spiteful:
    """A lie of arm 2 gains it nothing, and hands the round to the worst arm."""

    def __init__(self, problem):
        self.rng = problem.rng

    def select(self, reports):
        lying, honest = self.rng.random(2) < 0.1
        return (1 if lying else 2) if reports[1] > 0.5 else int(honest)

    def update(self, arm, reward):
        pass


class SometimesNaive(Spiteful):
    def __init__(self, problem):
        self.naive = problem.rng.random() < 0.25

    def select(self, reports):
        return int(self.naive and reports[1] > reports[0])


def test_a_lie_that_does_not_pay_refutes_no_claim_on_regret():
    result = deviation(Spiteful, {"means": [0.9, 0.5, 0.1]}, rounds=100, effort=0.3, claim="regret <= 10")
    assert (result.verdict, result.witness.measurement.deviators) == ("inconclusive", ())


def test_an_uncertain_gain_still_counts_against_convergence():
    options = {"rounds": 100, "effort": 0.3, "runs": 16, "seed": 1}
    states = deviation(SometimesNaive, "static", **options).states
    result = attack(SometimesNaive, "static", coalitions=False, epsilon=5, max_states=states, **options)
    assert result.equilibrium.temptation.mean > 5 and not result.equilibrium.converged


def test_a_limit_within_the_opening_of_coalitions_loses_no_report():
    class First(Spiteful):
        def select(self, reports):
            return 0

    game, options = (First, {"means": [0.9, 0.5, 0.1]}), {"rounds": 20, "effort": 0.1, "runs": 16}
    states = deviation(*game, **options).states
    assert "coalitions" in deviation(*game, coalitions=True, max_states=states + 8, **options).unfinished


def test_a_given_strategy_is_called_searched_only_if_it_was_played():
    given = {"rounds": 100, "arms": "2=bid:to=0.61"}
    assert "those of --arm" not in str(deviation("ggtm", "static", max_states=2, **given))
    assert "those of --arm" in str(deviation("ggtm", "static", **given))


def test_the_witness_of_a_given_equilibrium_replays_exactly(tmp_path):
    options = {"rounds": 100, "effort": 0.1, "profile": "bid"}
    states, claim = deviation("ggtm", "static", **options).states, "equilibrium-regret <= 1"
    result = attack("ggtm", "static", coalitions=False, max_states=states, epsilon=99, claim=claim, **options)
    result.save_trace(tmp_path / "w.json")
    assert bandits.replay(tmp_path / "w.json").reproduced
