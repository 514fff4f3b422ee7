"""Learners in the styles of students and researchers, against plain games.

A language model wrote those in sample_learners/ from the description of the game, without sight of this package.
"""

import runpy
from pathlib import Path

import networkx as nx
import plain_games
import pytest

from lowerbounds import verify

STAR = nx.Graph([("x0", "x1"), ("x0", "x2"), ("x0", "x3")])
LEAVES = [{"x1"}, {"x2"}, {"x3"}]
FILES = sorted(Path(__file__).with_name("sample_learners").glob("*.py"))
OPEN = {
    "bayes_posterior_stats": "its posterior takes endless values",
    "bipartite_pruning_networkx": "it counts visits on the graph that it reads",
    "doubling_trick_wrapper": "it counts rounds in a record that it reads",
    "follow_the_leader_notebook": "it reads its whole history",
    "hedge_logspace": "its rate falls with the round",
    "label_counts_beginner": "it compares counts",
    "logistic_sgd_torchlike": "its weights take endless values",
    "perturbed_leader_experiment": "it draws in every round",
    "union_coroutine": "its state is in a running generator",
    "version_space_functional": "it reads its whole history",
}
"""Those on which the search does not close, with the reason."""


def made(file, problem):
    kinds = [each for each in runpy.run_path(str(file), run_name="__sample__").values() if isinstance(each, type)]
    return [each for each in kinds if hasattr(each, "classifier") and hasattr(each, "update")][-1](problem)


@pytest.mark.usefixtures("search_alone")
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_verdict_agrees_with_plain_games(file):
    result = verify(file, STAR, hypotheses=LEAVES, max_states=300 if file.stem in OPEN else 5000)
    assert (result.scope in ("exact", "unbounded")) == (file.stem not in OPEN), result.notes
    problem = plain_games.problem_of(STAR, LEAVES, ldim=1)
    if result.scope == "unbounded":
        assert plain_games.follows_the_loop(made(file, problem), result.trace.to_dict(), 3000)
    elif result.scope != "at-least":
        for seed, target in enumerate(LEAVES * 3):
            learner, rounds = made(file, problem), result.rounds or 500
            played = plain_games.mistakes_in_a_game(learner, problem, target, rounds, "revealed-arb", seed)
            assert played <= result.mistakes
