"""`assert_mistake_bound`, as a user's own suite meets it."""

import shutil
import subprocess
import sys

import networkx as nx
import pytest

import lowerbounds
from lowerbounds.testing import BoundNotEstablished, assert_mistake_bound

SUITE = """
    from cautious import Cautious
    from lowerbounds.testing import assert_mistake_bound

    def test_true():
        assert_mistake_bound(Cautious, "layered-tree:k1=2,k2=3", "H - 1")

    def test_false():
        assert_mistake_bound(Cautious, "replicated-stars:n=2", "H - 1", gamma="9/10", trace="found.json")

    def test_true_but_not_established():
        assert_mistake_bound(Cautious, "layered-tree:k1=3,k2=4", "H - 1", max_states=5)
"""


def test_in_a_users_suite(cli, write, tmp_path, repository):
    shutil.copy(repository / "examples/cautious.py", tmp_path)
    write("test_mine.py", SUITE)
    report = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in report
    assert "H - 1 = 2 - 1 = 1 is refuted: Cautious makes 3" in report and "round  classifier" in report
    assert "is not established: the search was inconclusive" in report
    assert "def assert_mistake_bound" not in report
    assert cli("check", "found.json", "--json").json["mistakes"] == 3


def test_the_result_is_at_hand_either_way():
    game = {"instance": nx.empty_graph(3), "hypotheses": "singletons"}
    assert assert_mistake_bound("halving", claim=1, **game).scope == "exact"
    with pytest.raises(BoundNotEstablished) as failure:
        assert_mistake_bound("halving", claim=0, **game)
    assert (failure.value.result.verdict, failure.value.result.mistakes) == ("refuted", 1)


def test_a_missing_claim_is_an_error():
    with pytest.raises(lowerbounds.InputError, match="needs a claim"):
        assert_mistake_bound("halving", "star:k=2", None)
