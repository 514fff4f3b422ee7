"""The checker compares weights as plain fractions do."""

import math
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

from lowerbounds.checker.weights import LastPass, Weights

GOLDEN = Fraction(math.isqrt(5 * 10**54) - 10**27, 2 * 10**27)
"""Here γ + γ² is 1 to 27 digits, which the rounded weights cannot tell from a tie."""
DISCOUNTS = [
    *map(Fraction, ["0", "1/1000", "1/2", "51/100", "2/3", "99/100", "1"]),
    GOLDEN,
    GOLDEN + Fraction(1, 10**26),
    1 - Fraction(1, 10**9),
]
NODES = set("abcd")


def classifiers(seed):
    """Spells of random labels, of one fixed classifier, and of labels that change but are alike for all nodes."""
    random, played = Random(seed), [{"a"}, {"a"}, {"b"}] if seed % 2 else []
    for _ in range(4):
        fixed = {node for node in sorted(NODES) if random.random() < 0.5}
        played += [NODES if random.random() < 0.5 else set() for _ in range(random.choice([0, 3, 15]))]
        played += [fixed] * random.choice([0, 1, 70]) + [NODES - fixed] * random.randrange(2)
        played += [set(random.sample(sorted(NODES), 2)) for _ in range(random.randrange(4))]
    return played


def assert_same_order(weights, exact):
    for first, second in combinations(sorted(NODES, key=exact.get), 2):
        lead, opposite = weights.compare(first, second), weights.compare(second, first)
        assert lead == opposite == 0 if exact[first] == exact[second] else lead < 0 < opposite


@pytest.fixture(params=["as it is", "without the rounded weights"])
def rounding(request, monkeypatch):
    """Few comparisons are close, so the exact way is also tested on all of them."""
    if request.param != "as it is":
        for kind in (Weights, LastPass):
            rounded = kind._rounded
            monkeypatch.setattr(kind, "_rounded", lambda self, node, old=rounded: 0 if self._bits else old(self, node))


@pytest.mark.usefixtures("rounding")
@pytest.mark.parametrize("gamma", DISCOUNTS, ids=range(len(DISCOUNTS)))
def test_nodes_compare_as_their_exact_weights_do(gamma):
    for seed in range(6):
        weights, exact, before, random = Weights(gamma, NODES), dict.fromkeys(NODES, 0), set(), Random(seed)
        for positives in classifiers(seed):
            weights.record(positives - before, before - positives)
            exact, before = {node: gamma * exact[node] + (node in positives) for node in NODES}, positives
            if random.random() < (1, 0.3, 0.05)[seed // 2]:
                assert_same_order(weights, exact)


@pytest.mark.usefixtures("rounding")
@pytest.mark.parametrize("gamma", DISCOUNTS, ids=range(len(DISCOUNTS)))
def test_the_last_pass_of_a_cycle_counts_alone(gamma):
    for seed in range(6):
        cycle = classifiers(seed)[: (1, 3, 20, 45, 7, 60)[seed]]
        weights, exact, fade = LastPass(gamma, NODES, cycle), dict.fromkeys(NODES, 0), gamma ** len(cycle)
        for positives in cycle:
            exact = {node: gamma * exact[node] + (node in positives) for node in NODES}
        for positives in cycle:
            assert_same_order(weights, exact)
            weights.advance()
            exact = {node: gamma * exact[node] + (1 - fade) * (node in positives) for node in NODES}


def test_a_lead_outlasts_any_number_of_rounds_with_equal_labels():
    weights = Weights(Fraction(9, 10), NODES)
    weights.record(["a"], [])
    weights.record([], ["a"])
    for _ in range(5000):
        weights.record(NODES, [])
        weights.record([], NODES)
        assert weights.compare("b", "a") < 0 == weights.compare("b", "c")
