"""Worst cases and means that were computed independently, by exhaustive search in exact arithmetic."""

import math
from fractions import Fraction

import pytest

from lowerbounds import Agents, attack, construction, verify
from lowerbounds.learners.patient import patience


def exact(result):
    assert result.scope == "exact"
    return result.mistakes


@pytest.mark.parametrize(("k1", "k2", "worst"), [(1, 2, 2), (2, 2, 4), (2, 3, 6), (3, 3, 9), (3, 4, 12)])
def test_experts_on_the_layered_tree(k1, k2, worst):
    assert exact(verify("experts", f"layered-tree:k1={k1},k2={k2}")) == worst


@pytest.mark.parametrize(
    ("k1", "k2", "worst"), [(1, 2, 3), (1, 3, 5), (2, 1, 2), (3, 1, 3), (2, 2, 5), (2, 3, 8), (3, 2, 7)]
)
@pytest.mark.parametrize("gamma", ["0", "1/100", "9/10"])
def test_conservative_on_the_layered_clique(k1, k2, worst, gamma):
    assert exact(verify("conservative", f"layered-clique:k1={k1},k2={k2}", gamma=gamma)) == worst


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_conservative_meets_its_bound_on_replicated_stars(n):
    assert exact(verify("conservative", f"replicated-stars:n={n}", gamma="9/10")) == 2 * n - 1


@pytest.mark.parametrize(("k1", "k2"), [(3, 2), (2, 3), (5, 2)])
def test_flash_escapes_the_layered_clique_unless_gamma_is_zero(k1, k2):
    instance = f"layered-clique:k1={k1},k2={k2}"
    assert exact(verify("flash", instance, gamma="1/100")) == 2 * k2
    assert verify("flash", instance, gamma=0).scope == "unbounded"


@pytest.mark.parametrize(
    ("gamma", "guarantee", "alternator", "left_first"),
    [("1/2", 2, 3, 3), ("3/4", 3, 4, 5), ("9/10", 6, 7, 9), ("19/20", 10, 11, 16)],
)
def test_replicated_stars(gamma, guarantee, alternator, left_first):
    assert attack("left-first", "replicated-stars:n=20", gamma=gamma).guarantee == guarantee
    for learner, ties, worst in [("alternator", "stay", alternator), ("left-first", "arbitrary", left_first)]:
        result = verify(learner, "replicated-stars:n=3", gamma=gamma, ties=ties, rounds=120, max_states=10**6)
        assert (result.mistakes, result.scope) == (worst, "horizon")


def test_a_long_memory_search_closes_at_every_length():
    assert exact(verify("left-first", "replicated-stars:n=3", gamma="9/10", max_states=10**6)) == 9


@pytest.mark.parametrize(("rounds", "worst"), [(42, 6), (80, 7)])
def test_the_horizon_matters(rounds, worst):
    assert verify("alternator", "replicated-stars:n=3", gamma="9/10", ties="stay", rounds=rounds).mistakes == worst


@pytest.mark.parametrize(("gamma", "forced"), [("99/100", 42), ("999/1000", 407)])
def test_forced_mistakes_for_a_long_memory(gamma, forced):
    assert construction("replicated-stars:n=500").guarantee(Agents("weighted", gamma=gamma), None) == forced


MEANS = [
    ("mult-weights", "1/sqrt(T)", (3.48, 10.71, 33.50), (12.32, 36.16)),
    ("mult-weights", "1/sqrt(t)", (2.88, 7.97, 24.08), (8.31, 18.90)),
    ("eps-greedy", "1/sqrt(T)", (1.67, 5.27, 16.67), (6.68, 17.60)),
    ("eps-greedy", "1/sqrt(t)", (1.95, 6.17, 19.53), (9.47, 28.22)),
]


@pytest.mark.parametrize(("model", "rate", "sums", "means"), MEANS)
def test_mean_based(model, rate, sums, means):
    agents = Agents(model, rate=rate)
    promised = [construction("mean-based").guarantee(agents, rounds) for rounds in (100, 1000, 10000)]
    assert promised == pytest.approx(sums, abs=0.005)
    for rounds, runs, mean in zip((100, 1000), (200, 30), means, strict=True):
        result = attack("conservative", "mean-based", agents=agents, rounds=rounds, runs=runs)
        assert abs(result.mistakes - mean) < 3.5 * result.stderr < mean / 4


@pytest.mark.parametrize("gamma", ["0", "1/3", "1/2", "9/10", "99/100"])
def test_patience_is_the_papers(gamma):
    gamma = Fraction(gamma)
    assert patience(gamma) == (math.ceil(math.log(1 / 3) / math.log(gamma) - 1e-12) + 1 if gamma else 2)


@pytest.mark.parametrize("gamma", ["0", "1/2"])
def test_patient_keeps_its_corrected_bound(gamma):
    inner = exact(verify("experts", "layered-tree:k1=2,k2=2"))
    worst = exact(verify("patient", "layered-tree:k1=2,k2=2", gamma=gamma))
    assert inner < worst <= patience(Fraction(gamma)) * (inner + 1) - 1
