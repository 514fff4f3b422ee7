"""The bandit commands, their files and their errors."""

import json
import re

import numpy as np
import pytest

from lowerbounds import InputError, SubmissionError, bandits
from lowerbounds.bandits.commands.explain import explain_trigger

MECHANISM = """
    import numpy as np

    class Mine:
        batched = {batched}

        def __init__(self, problem):
            self.problem = problem

        def select(self, reports):
            return {pick}

        def update(self, arm, reward):
            pass
"""


def test_run_prints_means_and_draws(cli, tmp_path):
    done = cli(
        "bandit", "run", "ggtm", "mix", "--arm", "1=pool:to=0.65", "--under-reporting", "--plot", "p.svg", "--json"
    )
    assert (done.returncode, done.json["selections"], done.json["eliminated"]) == (0, [1000, 0], [0, 0])
    low, high = done.json["intervals"]["regret"]
    assert 98 < low < done.json["regret"] < high < 102
    assert "its threshold" in (tmp_path / "p.svg").read_text()


def test_a_refutation_replays_and_runs_no_file_unasked(cli, write):
    write("mine.py", MECHANISM.format(batched=False, pick="reports.index(max(reports))"))
    options = ["--rounds", 40, "--claim", "sqrt(T)", "--no-equilibrium", "--effort", 0.2, "--trace", "w.json", "--json"]
    done = cli("bandit", "attack", "mine.py", "static", *options)
    assert (done.returncode, done.json["gain"], done.json["regret"]) == (1, 40, pytest.approx(8))
    refused = cli("bandit", "replay", "w.json")
    assert refused.returncode == 2 and "--mechanism" in refused.stderr
    again = cli("bandit", "replay", "w.json", "--mechanism", "mine.py", "--json")
    assert (again.returncode, again.json["reproduced"]) == (1, True)
    assert cli("bandit", "replay", "w.json", "--mechanism", "uniform").returncode == 3


def test_a_mechanism_that_hangs_is_stopped(cli, write):
    write("mine.py", MECHANISM.format(batched=False, pick="next(n for n in iter(int, 1) if n)"))
    done = cli("bandit", "run", "mine.py", "static", "--call-timeout", 1)
    assert done.returncode == 4 and "select() of mine.py" in done.stderr


def test_a_mixed_equilibrium_replays_exactly(tmp_path):
    result = bandits.attack(
        "ggtm:width=2", "sym", rounds=100, max_states=10**6, effort=0.2, claim="equilibrium-regret <= 1"
    )
    result.save_trace(tmp_path / "w.json")
    assert max(map(len, json.loads((tmp_path / "w.json").read_text())["arms"])) > 1
    again = bandits.replay(tmp_path / "w.json")
    assert (again.regret, again.verdict) == (result.equilibrium.regret, "refuted")


def test_released_files_open(repository):
    folder = repository / "tests/released"
    again = bandits.replay(folder / "bandit-witness-1.json")
    assert again.verdict == "refuted" and again.mean.mean == pytest.approx(again.recorded, rel=0.05)
    again = bandits.replay(folder / "bandit-witness-2.json")
    assert again.verdict == "refuted" and again.mean.mean == pytest.approx(again.recorded, rel=0.05)
    assert bandits.run("greedy", folder / "bandit-1.json", rounds=100).selections == pytest.approx([75, 25], abs=2)
    assert len(bandits.run("optgtm", folder / "bandit-1-linear.json", rounds=10).selections) == 2


@pytest.mark.parametrize(
    ("batched", "pick", "words"),
    [
        (False, "2", "returned 2, which is not an arm"),
        (False, "-1", "returned -1, which is not an arm"),
        (False, "0.0", "returned 0.0, which"),
        (False, "True", "returned True, which"),
        (False, "[0]", "returned [0], which"),
        (False, "1 / 0", "raised ZeroDivisionError"),
        (False, "int(np.random.default_rng().integers(2))", "not deterministic"),
        (True, "0", "not an array of"),
        (True, "reports.argmax(axis=1)", "not an array of"),
        (True, "np.full(self.problem.runs, 2)", "returned 2, which is not an arm"),
        (True, "np.full(self.problem.runs, -2)", "returned -2, which is not an arm"),
    ],
)
def test_a_mechanism_that_breaks_the_protocol(write, batched, pick, words):
    with pytest.raises(SubmissionError, match=re.escape(words)):
        bandits.run(write("mine.py", MECHANISM.format(batched=batched, pick=pick)), "mix", rounds=50)


def test_a_mechanism_cannot_change_the_true_means(write):
    path = write("mine.py", MECHANISM.format(batched=True, pick="reports.fill(0) or np.ones(self.problem.runs, int)"))
    assert bandits.run(path, "static", rounds=50).regret == pytest.approx(10)


@pytest.mark.parametrize(
    ("instance", "answer", "words"),
    [
        ("static", float("nan"), "reported nan"),
        ("static", 1.5, "reported 1.5, which is not in [0, 1]"),
        ("static", 0.1, "needs --under-reporting"),
        ("static", None, "returned None, not a number"),
        ("static", "0.9", "returned '0.9', not a number"),
        ("linear", 0.5, "of shape (5,)"),
        ("linear", np.full(5, np.inf), "reported inf"),
    ],
)
def test_an_arm_that_breaks_the_protocol(instance, answer, words):
    class Arm:
        def __init__(self, problem):
            pass

        def report(self, mean, rivals):
            return answer

    with pytest.raises(SubmissionError, match=re.escape(words)):
        bandits.run("uniform", instance, arms=Arm)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mechanism": "gttm"}, "Did you mean 'ggtm'"),
        ({"mechanism": "ggtm:width=wide"}, "Unknown width"),
        ({"instance": "linear"}, "needs θ to be known"),
        ({"instance": "static:first=1.2"}, "A mean must lie in [0, 1], and 1.2 does not"),
        ({"instance": "static:first=nan"}, "must be a number"),
        ({"instance": "sym:k=100000000"}, "The number of arms"),
        ({"instance": {"means": [0.5, float("nan")]}}, "nan does not"),
        ({"instance": {"means": []}}, "The number of arms"),
        ({"instance": {"means": [0.5], "nosie": 1}}, "unknown field `nosie`"),
        ({"instance": {"situations": [{"means": [0.5]}, {"means": [0.5, 0.2]}]}}, "one mean for each arm"),
        ({"instance": {"theta": [1], "features": [[1, 2]], "noise": 1}}, "as long as theta"),
        ({"instance": {"format": "lowerbounds-instance/1"}}, "is needed here"),
        ({"arms": "0=bid"}, "numbered from 1 to 2"),
        ({"arms": ["1=bid", "1=honest"]}, "more than one strategy"),
        ({"arms": ["bid"] * 3}, "There are 2 arms"),
        ({"arms": "bid:to=2"}, "to must lie in [0, 1]"),
        ({"arms": "honest:to=1"}, "takes no parameters"),
        ({"arms": "pool"}, "needs --under-reporting"),
        ({"arms": "overbid"}, "needs --see-rivals"),
        ({"claim": "gain <= 3"}, "needs an arm that is not honest"),
        ({"claim": "coalition-gain <= 3"}, "takes 'regret <= EXPR' or 'gain <= EXPR'"),
        ({"arms": "bid:window=5"}, "window needs budget"),
        ({"arms": "bid:skip=1"}, "skip needs period"),
        ({"arms": "bid:period=5,skip=3..5"}, "between 0 and 4"),
        ({"arms": "bid:period=5,skip=3..1"}, "Cannot read '3..1' in skip"),
        ({"arms": "bid:rest=1.5"}, "rest must be a whole number"),
        ({"arms": "bid:budget=1,window=5,epoch=9"}, "just one of epoch and window"),
        ({"arms": "bid:rest=1,clock=days"}, "Unknown clock"),
        ({"arms": "bid:guard=-0.1,share=0.5"}, "needs --under-reporting"),
        ({"arms": "context:scale=2"}, "does not fit this instance"),
        ({"max_norm": 1}, "needs θ to be unknown"),
        ({"mechanism": "optgtm", "instance": "linear", "max_norm": 0.2}, "between 0.2237, the length"),
        ({"mechanism": "optgtm", "instance": "linear", "max_norm": float("nan")}, "not nan"),
        ({"mechanism": "optgtm", "instance": "linear", "arms": "context:shift=1/2"}, "shift needs 5 numbers"),
        ({"epochs": 2}, "needs θ to be unknown"),
        ({"rounds": 0}, "at least 1"),
        ({"rounds": 10**6, "runs": 10**6}, "Too many runs"),
        ({"plot": "plot.gif"}, ".png"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(InputError, match=re.escape(words)):
        bandits.run(**{"mechanism": "ggtm", "instance": "static"} | options)


def test_the_lesson_shows_what_its_commands_give(cli, tmp_path):
    scene = explain_trigger(tmp_path / "page.html").scenes[1]
    assert cli(*scene.command.split()[1:], "--json").json["regret"] == scene.regret
    assert (tmp_path / "page.html").read_text("utf-8").count("<svg") == 4
