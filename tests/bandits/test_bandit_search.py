"""The search against planted weaknesses, with the user's own arms, in coalitions, from several starts and on cores."""

import json
import os
import subprocess
import sys
from functools import partial
from itertools import count

import numpy as np
import pytest
from planted import GAP, PLANTED, Audited, Streaks, Warned

from lowerbounds import InputError, SubmissionError, bandits
from lowerbounds.bandits import cores
from lowerbounds.bandits.search import trials
from lowerbounds.core import budget

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")  # pytest's watch for hangs

attack = partial(bandits.attack, max_states=10**6, effort=0.2, runs=64)
deviation = partial(attack, equilibrium=False)

SECRET = """
    class Door:
        '''Plays arm 2 only if it reports 0.5 + t/128 in round t, up to round 30.'''

        def __init__(self, problem):
            self.round = 0

        def select(self, reports):
            self.round += 1
            return int(self.round <= 30 and reports[1] == 0.5 + self.round / 128)

        def update(self, arm, reward):
            pass

    class Key:
        def __init__(self, problem, tries=0):
            self.round, self.tries = 0, tries
            assert tries < 45

        def report(self, mean, rivals):
            self.round += 1
            return 0.5 + self.round / 128 if self.round <= self.tries else mean
"""


@pytest.mark.parametrize("mechanism", PLANTED, ids=lambda each: each.__name__)
def test_the_search_nearly_matches_an_arm_written_for_the_weakness(mechanism):
    setting = {"mechanism": mechanism, "instance": PLANTED[mechanism], "rounds": 600}
    known = bandits.run(**setting, arms={2: mechanism.Exploit}, runs=32).gain
    assert deviation(**setting, effort=0.3).gain > 0.8 * known > 100


def test_an_adaptive_winner_replays_from_a_witness_that_older_releases_refuse(tmp_path):
    result = deviation(Streaks, GAP, rounds=300, claim="T/2")
    result.save_trace(tmp_path / "w.json")
    assert json.loads((tmp_path / "w.json").read_text())["format"] == "lowerbounds-bandit-witness/2"
    again = bandits.replay(tmp_path / "w.json", mechanism=Streaks)
    assert (again.reproduced, again.verdict, again.gain) == (True, "refuted", result.gain)
    assert "gain:      at least" in result.text() and "for arm 2: schedules" in result.text()


def test_a_witness_keeps_the_first_format_where_that_says_everything(tmp_path):
    deviation("greedy", "static", rounds=20).save_trace(tmp_path / "w.json")
    saved = json.loads((tmp_path / "w.json").read_text())
    assert (saved["format"], saved["deviator"]) == ("lowerbounds-bandit-witness/1", 2)


def test_with_theta_unknown_both_rules_get_a_result(tmp_path):
    result = deviation("optgtm", "linear", rounds=160, effort=0.1)
    assert result.gain > 100 and 50 < result.bounded.gain <= result.gain + 3
    assert "With --max-norm 0.2237" in result.text()
    ruled = bandits.run("optgtm", "linear", rounds=160, runs=64, arms=result.bounded.strategies, max_norm=0.2237)
    assert ruled.gain == pytest.approx(result.bounded.gain, rel=0.1)
    ruled.save_trace(tmp_path / "w.json")
    assert bandits.replay(tmp_path / "w.json").reproduced


def test_the_search_starts_from_a_submitted_arm_and_drops_variants_that_fail(write, tmp_path):
    path = write("secret.py", SECRET)
    result = deviation(f"{path}:Door", GAP, rounds=50, arms=f"2={path}:Key:tries=20")
    assert result.gain == 30 and result.strategy.startswith(f"{path}:Key:tries=")
    result.save_trace(tmp_path / "w.json")
    assert bandits.replay(tmp_path / "w.json", mechanism=f"{path}:Door", arms={2: result.strategy}).reproduced
    with pytest.raises(SubmissionError, match="AssertionError"):
        deviation(f"{path}:Door", GAP, rounds=50, arms=f"2={path}:Key:tries=45")


def test_the_search_improves_a_given_tactic():
    given = "2=bid:to=0.801,rest=90"
    before = bandits.run(Warned, GAP, rounds=500, runs=32, arms=given).gain
    assert deviation(Warned, GAP, rounds=500, arms=given, effort=0.05).gain > 1.05 * before


def test_run_gives_the_gain_and_tests_a_claim_on_it(tmp_path):
    result = bandits.run("greedy", {"means": [0.8, 0.3, 0.3]}, rounds=90, arms={2: "bid", 3: "bid"}, claim="gain<=T/2")
    assert (result.gain, result.verdict) == (90, "refuted")
    assert result.gains == pytest.approx([-90, 45, 45], abs=2)
    result.save_trace(tmp_path / "w.json")
    again = bandits.replay(tmp_path / "w.json")
    assert (again.reproduced, again.verdict) == (True, "refuted")
    assert bandits.run("greedy", "static", rounds=90, arms="2=bid", claim="gain <= T").verdict == "inconclusive"


def test_a_given_profile_is_tested(repository, tmp_path):
    assert deviation("greedy", "static", rounds=60, profile="bid:to=1").arm is None
    rival = {1: repository / "examples/bandits/last_minute.py", 2: "bid:to=0.7"}
    result = deviation("greedy", "static", rounds=60, profile=rival, see_rivals=True, claim=1)
    assert (result.arm, result.gain, result.verdict) == (1, 60, "refuted")
    result.save_trace(tmp_path / "w.json")
    with pytest.raises(InputError, match="--profile"):
        bandits.replay(tmp_path / "w.json")
    assert bandits.replay(tmp_path / "w.json", profile=rival[1]).reproduced


def test_a_reply_that_does_not_pay_is_not_listed():
    result = deviation("uniform", "mix", rounds=40)
    assert [each.strategy for each in result.replies] == [None, None]
    assert (result.gain, result.strategy, result.text().count("none that pays")) == (0, "honest", 3)


class Corroborated(Audited):
    """A play is not audited if another arm reports the same, and that is over 0.9."""

    def audited(self, played, reward):
        second, top = np.sort(self.reports, axis=0)[-2:]
        return played & ~((top == second) & (top > 0.9))


def test_a_coalition_gains_what_no_arm_gains_alone(tmp_path):
    instance = {"means": [0.8, 0.1, 0.1]}
    result = deviation(Corroborated, instance, rounds=300, claim="coalition-gain <= T/2")
    assert (result.gain < 60, result.coalition.gain, result.verdict) == (True, 300, "refuted")
    assert list(result.coalition.strategies) == [2, 3] and "the coalition" in result.text()
    result.save_trace(tmp_path / "w.json")
    assert bandits.replay(tmp_path / "w.json", mechanism=Corroborated).reproduced


def test_the_worst_equilibrium_is_reported_with_the_range():
    """Within this ε honesty is an equilibrium too, so a search from honesty alone would stop there."""
    result = attack(Corroborated, {"means": [0.8, 0.1, 0.1]}, rounds=300, epsilon=80, coalitions=False)
    assert result.equilibrium.converged and result.equilibrium.regret == pytest.approx(140, abs=2)
    assert result.equilibrium_regrets == (0, result.equilibrium.regret)


def test_a_game_that_the_clock_cuts_short_still_counts(monkeypatch):
    ticks = count()

    def tick(self):
        if next(ticks) > 150:
            raise budget.OutOfBudget("the timeout")

    monkeypatch.setattr(budget.Budget, "tick", tick)
    result = deviation("greedy", "static", rounds=400)
    assert (result.gain, result.stopped) == (400, "the timeout")
    assert "left out: deviation: a full trial of simple strategies" in result.text()


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_the_result_does_not_depend_on_the_cores(monkeypatch):
    monkeypatch.setattr(trials, "_WORTH_SPLITTING", 0)
    results = []
    for number in (1, 3):
        for module in (cores, trials):
            monkeypatch.setattr(module, "usable_cores", lambda number=number: number)
        results.append(deviation(Streaks, GAP, rounds=200, effort=0.05).to_dict())
    assert results[0] == results[1]


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.parametrize("fault", ["pass", "1 / 0", "os._exit(3)", "signal.pause()"])
def test_the_share_of_a_process_that_fails_is_done_again(fault):
    script = f"""
import os, signal
from lowerbounds.bandits import cores
cores.usable_cores, cores._LEAST_WAIT, parent = lambda: 2, {0.1 if "pause" in fault else 60}, os.getpid()
def job():
    if os.getpid() != parent:
        {fault}
    return os.getpid() == parent
print(cores.on_all_cores([job] * 3, None))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout == f"[True, {fault != 'pass'}, True]\n"


def test_progress_names_each_step():
    said = []
    attack("greedy", "sym", rounds=100, effort=0.05, progress=said.append)
    assert {"deviation", "coalitions", "equilibrium"} <= {each.split()[0].rstrip(":") for each in said}
    assert "deviation: simple strategies, round 100 of 100" in said


def test_the_catalogue_needs_no_numpy():
    script = "import sys; from lowerbounds import bandits; bandits.catalogue(); print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
