"""All the steps of a command draw on one timeout."""

import math
from importlib import import_module
from types import SimpleNamespace

import networkx as nx
import pytest
from processes import learner

import lowerbounds
from lowerbounds import Undecided, bandits
from lowerbounds.core import budget
from lowerbounds.core.budget import Budget, learners_budget

HARD = "rook:m=6"


@pytest.fixture
def clock(monkeypatch):
    """The budgets' clock, which stands still unless a test moves it."""
    state = SimpleNamespace(now=0.0)
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: state.now))
    return state


def test_parts_end_no_later_than_the_whole(clock):
    whole = Budget(10)
    clock.now = 2
    parts = [whole.part(), whole.part(1 / 2), whole.part(sparing=3), whole.at_most(5), whole.at_most(50)]
    assert [part.left for part in parts] == [8, 4, 5, 5, 8]
    with whole.paused():
        clock.now = 100
    with whole.shared():
        assert learners_budget().left == 8
    assert learners_budget().left == 20
    assert Budget(max_states=5).part(1 / 2).left == math.inf


@pytest.mark.parametrize("command", [lowerbounds.verify, lowerbounds.attack])
def test_optimal_solves_within_the_timeout(command):
    with pytest.raises(Undecided, match=r"the timeout of 0\.2 s"):
        command("optimal", HARD, timeout=0.2)


def test_best_leaves_the_search_only_the_time_that_remains(clock, monkeypatch):
    module = import_module("lowerbounds.commands.verify")
    left = []

    def slowly(step):
        def run(*arguments):
            left.append(arguments[-1].left)
            found = step(*arguments)
            clock.now += 3
            return found

        return run

    for name in ("game_value", "worst_case"):
        monkeypatch.setattr(module, name, slowly(getattr(module, name)))
    assert lowerbounds.verify("conservative", "star:k=3", best=True, timeout=10).best == (2, 2)
    assert left == [5, 7]


def test_a_claim_does_not_hold_if_other_hash_seeds_had_no_time(clock, write):
    """This process's clock stands at 0, so by the real clock of the others the time has long run out."""
    path = write("mine.py", learner(classifier="return list({v for h in self.alive for v in h})[:1]"))
    instance = lowerbounds.Instance(nx.empty_graph("abcd"), [{v} for v in "abcd"])
    result = lowerbounds.verify(path, instance, claim=9, rounds=3, timeout=5)
    assert result.verdict == "inconclusive"
    assert "no time was left" in result.notes[-1]


def test_a_bandit_attack_out_of_time_measures_only_its_witness(monkeypatch):
    module, measured = import_module("lowerbounds.bandits.commands.attack_steps"), []
    for name in ("measure", "simulate"):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, name=name, real=real, **k: measured.append(name) or real(*a, **k))
    with pytest.warns(UserWarning, match="exact best reply is left out"):
        result = bandits.attack("ggtm", "static", rounds=200, timeout=1e-6, exact=True)
    assert measured == ["measure"]
    assert (result.stopped, result.equilibrium.converged) == ("the timeout of 1e-06 s", False)
    assert result.equilibrium.regret == 0
