"""Reference values of the game with staying agents, label errors, origins and randomized learners."""

from fractions import Fraction

import networkx as nx
import pytest

from lowerbounds import InputError, Instance, SubmissionError, attack, check, solve, verify
from lowerbounds.game.variant import FEEDBACK

pytestmark = pytest.mark.usefixtures("short_audits")

TREE = "layered-tree:k1=2,k2=2"
TWO_EXPERTS = Instance(nx.empty_graph(1), [[], [0]])
RULES = [{}, {"agents": "revealed-std"}, {"ties": "stay"}, {"feedback": "origin"}, {"feedback": "origin-first"}]


class Coin:
    def __init__(self, problem):
        self.possible = list(problem.hypotheses)

    def distribution(self):
        return [(Fraction(1, len(self.possible)), leaf) for leaf in self.possible]

    def update(self, node, label, drawn):
        if label == 0:
            self.possible = [leaf for leaf in self.possible if node not in leaf]
        elif node not in drawn:
            self.possible = [leaf for leaf in self.possible if node in leaf] or self.possible


@pytest.mark.parametrize(
    ("instance", "values"),
    [
        ("star:k=4", [(3, 7, 11), (3, 7, 11), (3, 7, 11), (3, 7), (1, 3)]),
        (TREE, [(3, 7, 11), (2, 5, 8), (2, 5, 8), (2, 5), (2, 4)]),
        ("rook:m=2", [(3, 7, 11), (3, 7, 11), (1, 3, 5), (1, 3), (1, 3)]),
    ],
)
def test_the_best_deterministic_learner(instance, values):
    for rules, row in zip(RULES, values, strict=True):
        results = [solve(instance, **{"agents": "revealed-arb"} | rules, errors=b) for b in range(len(row))]
        assert [(each.mistakes, each.scope) for each in results] == [(value, "exact") for value in row], rules


def test_copies_share_their_errors():
    assert (solve("star:k=3", errors=1).mistakes, solve("star:k=3,d=2", errors=1).mistakes) == (5, 7)


def test_each_hypothesis_of_a_large_tree_costs_all_its_errors():
    assert solve("layered-tree:k1=8,k2=8", errors=3).mistakes == 64 * 4 - 1


@pytest.mark.parametrize(("errors", "randomized"), [(0, "1/2"), (1, "7/4"), (2, "47/16")])
def test_two_experts_as_in_theorem_65_of_filmus_et_al(errors, randomized):
    assert solve(TWO_EXPERTS, errors=errors).mistakes == 2 * errors + 1
    for feedback in ("observed", "origin"):
        result = solve(TWO_EXPERTS, errors=errors, randomized=True, feedback=feedback)
        assert (result.fraction, result.scope) == (randomized, "exact")


@pytest.mark.parametrize(
    ("instance", "values"),
    [
        ("star:k=3", ["5/6", "239/108"]),
        ("star:k=4", ["13/12", "8803/3456"]),
        (TREE, ["19/18", "7307/2916"]),
        ("rook:m=2", ["7/8", "291/128"]),
    ],
)
def test_the_best_randomized_learner_with_origins(instance, values):
    results = [solve(instance, agents="revealed-arb", feedback="origin", errors=b, randomized=True) for b in (0, 1)]
    assert [(each.to_dict()["fraction"], each.scope) for each in results] == [(value, "exact") for value in values]


def test_origins_first_and_hidden():
    assert solve("star:k=3", feedback="origin-first", randomized=True).fraction == "3/4"
    hidden = solve("star:k=3", randomized=True, at_least=1)
    assert (hidden.ends, hidden.scope, hidden.verdict) == ((Fraction(5, 6), Fraction(4, 3)), "at-least", "inconclusive")


def test_worst_expectations():
    assert verify(Coin, "star:k=3", rounds=9).fraction == "1021/768"
    assert verify("uniform-mix:p=1/4", "star:k=3", ties="stay", rounds=5).fraction == "2625/1024"
    assert verify("uniform-mix", "star:k=3", ties="stay").scope == "unbounded"
    for claim, verdict in [("4/3", "holds"), ("4/3 - 10**-30", "refuted")]:
        result = verify(Coin, "star:k=3", claim=claim)
        assert (result.fraction, result.scope, result.verdict, result.guarantee) == ("4/3", "exact", verdict, None)


def test_a_claim_is_tested_for_each_number_of_errors():
    assert verify("optimal", "star:k=3", errors=2, claim="H*(OPT + 1) - 1").verdict == "holds"
    fewer = verify("optimal", "star:k=3", errors=2, claim="4*OPT")
    assert (fewer.verdict, fewer.mistakes, fewer.trace.variant.errors) == ("refuted", 2, 0)


@pytest.mark.parametrize("rules", [{"errors": 1}, {"feedback": "origin"}, {"ties": "stay"}])
def test_the_trees_guarantee_is_only_for_its_own_rules(rules):
    assert attack("conservative", TREE, **rules).guarantee is None


def test_the_hidden_index_forces_its_count_on_average():
    result = attack("uniform-mix", "hidden-index:n=8", rounds=200, runs=10)
    assert (result.scope, result.guarantee, result.guarantee_met) == ("sample", 1, True)
    assert (
        len({attack("conservative", "hidden-index:n=8", rounds=9, runs=1, seed=s).trace.target[0] for s in range(9)})
        > 2
    )


def test_a_learner_that_tosses_its_own_coins_is_told_how_to_declare_them():
    class Tossing(Coin):
        distribution = None

        def classifier(self):
            import random

            return random.SystemRandom().choice(self.possible)

        def update(self, node, label):
            pass

    with pytest.raises(SubmissionError, match=r"distribution\(\)"):
        verify(Tossing, "star:k=3", rounds=6)


def test_a_wrong_key_of_a_randomized_learner_shows_in_a_long_game():
    class Tiring(Coin):
        age = 0

        def update(self, node, label, drawn):
            super().update(node, label, drawn)
            self.age += 1

        def distribution(self):
            return super().distribution() if self.age < 300 else [(1, [])]

        def state_key(self):
            return tuple(self.possible)

    assert verify(Tiring, "star:k=2", claim=2, max_states=200).verdict == "inconclusive"


def test_a_required_origin_is_refused_without_the_feedback():
    class Curious(Coin):
        def update(self, node, label, drawn, origin):
            pass

    with pytest.raises(InputError, match="--feedback origin"):
        verify(Curious, "star:k=3")


@pytest.mark.parametrize(("name", "mistakes", "fraction"), [("errors", 5, None), ("strategy", 1, "4/3")])
def test_released_traces_of_the_second_format_open(repository, name, mistakes, fraction):
    result = check(repository / "tests" / "released" / f"trace-2-{name}.json")
    assert (result.verdict, result.mistakes, result.fraction) == ("holds", mistakes, fraction)


def test_an_invariant_is_checked_where_no_mistake_is_to_be_had():
    class Sure(Coin):
        rounds = 0

        def update(self, node, label):
            self.rounds = 1

        def invariant(self, space):
            return not self.rounds

    assert verify(Sure, Instance(nx.empty_graph(1), [[0]]), claim=0).invariant.scope == "broken"


def test_a_wrapper_that_takes_no_origin_plays_as_without():
    counts = {verify("patient:inner=optimal", "star:k=3", gamma="1/2", feedback=each).mistakes for each in FEEDBACK}
    assert counts == {7}
    with pytest.raises(InputError, match="randomized"):
        verify("patient:inner=uniform-mix", "star:k=2", gamma="1/2")
