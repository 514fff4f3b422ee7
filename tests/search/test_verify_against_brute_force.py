"""`verify` against the naive search of brute.py, on seeded random instances and stateful learners."""

import math
from functools import partial
from random import Random
from types import SimpleNamespace

import brute
import pytest
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, Automaton, Settling, copies_of, model_of, random_instance

from lowerbounds import Agents, Instance, verify
from lowerbounds.game.rules import Rules
from lowerbounds.search import worst_case
from lowerbounds.search.relaxation import relaxations

pytestmark = pytest.mark.usefixtures("short_audits")


def instance_named(seed, kind=None, **sizes):
    graph, hypotheses = random_instance(seed, **sizes)
    learner = partial(kind or (Automaton if seed % 4 == 0 else Settling), seed=seed)
    naive = learner(SimpleNamespace(graph=graph, hypotheses=hypotheses)), brute.neighbours_of(graph), hypotheses
    return learner, Instance(graph, hypotheses), naive


@pytest.fixture(params=["with guesses", "search alone"])
def _either_way(request):
    if request.param == "search alone":
        request.getfixturevalue("search_alone")


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("agents", FINITE_MODELS, ids=str)
def test_every_length(agents):
    scopes = []
    for seed in range(30):
        learner, instance, naive = instance_named(seed)
        expected = brute.worst_ever(*naive, *model_of(agents))
        result = verify(learner, instance, agents=agents)
        assert (math.inf if result.scope == "unbounded" else result.mistakes) == expected, seed
        assert brute.is_valid(result.trace.to_dict())
        scopes.append(result.scope)
    assert set(scopes) == {"exact", "unbounded"}


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("agents", FINITE_MODELS + LONG_MEMORY_MODELS, ids=str)
def test_within_a_horizon(agents):
    for seed in range(100, 120):
        learner, instance, naive = instance_named(seed)
        rounds = 1 + seed % 6
        result = verify(learner, instance, agents=agents, rounds=rounds)
        assert (result.mistakes, result.scope) == (brute.worst_within(*naive, rounds, *model_of(agents)), "horizon"), (
            seed
        )
        assert len(result.trace.rounds) <= rounds


@pytest.mark.parametrize("agents", LONG_MEMORY_MODELS, ids=str)
def test_long_memory_scopes_are_true(agents, monkeypatch):
    monkeypatch.setattr(worst_case, "_LAST_GUESSES", 500)
    scopes = []
    for seed in range(200, 220):
        learner, instance, naive = instance_named(seed, most_nodes=4)
        result = verify(learner, instance, agents=agents, max_states=1500, claim=40)
        scopes.append(result.scope)
        assert brute.is_valid(result.trace.to_dict())  # a loop is unrolled to 41 mistakes here
        if result.scope in ("exact", "horizon"):
            rounds = min(7, result.rounds or 7)
            within = brute.worst_within(*naive, rounds, *model_of(agents))
            assert within <= result.mistakes, seed
            assert within == result.mistakes or len(result.trace.rounds) > rounds, seed
    assert {"exact", "unbounded"} <= set(scopes)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("agents", FINITE_MODELS[:3] + FINITE_MODELS[-1:], ids=str)
def test_copies_equal_the_listed_product(agents):
    for seed in range(300, 312):
        graph, hypotheses = random_instance(seed, most_nodes=3, most_hypotheses=3)
        whole, product = copies_of(graph, hypotheses, 2)
        naive = Settling(SimpleNamespace(graph=whole, hypotheses=product), seed)
        expected = brute.worst_ever(naive, brute.neighbours_of(whole), product, *model_of(agents))
        result = verify(Settling, Instance(graph, hypotheses, copies=2), agents=agents, parameters={"seed": seed})
        assert (math.inf if result.scope == "unbounded" else result.mistakes) == expected, seed


def test_a_fixed_target():
    for seed in range(400, 415):
        learner, instance, (naive, neighbours, hypotheses) = instance_named(seed, Settling)
        result = verify(learner, instance, target="h1")
        assert result.mistakes == brute.worst_ever(naive, neighbours, hypotheses[:1], "revealed-arb")
        assert set(result.trace.target) == hypotheses[0]


@pytest.mark.parametrize("model", ["mult-weights", "eps-greedy"])
@pytest.mark.parametrize(
    ("rate", "rate_at"), [("1/sqrt(T)", lambda t: 3**-0.5), ("1/sqrt(t)", lambda t: t**-0.5), ("1/4", lambda t: 0.25)]
)
def test_expected_mistakes(model, rate, rate_at):
    for seed in range(500, 508):
        learner, instance, naive = instance_named(seed, most_nodes=3)
        result = verify(learner, instance, agents=Agents(model, rate=rate), rounds=3)
        assert result.mistakes == pytest.approx(brute.worst_expected(*naive, 3, model, rate_at)), seed
        assert result.scope == "horizon"


@pytest.mark.parametrize("agents", LONG_MEMORY_MODELS, ids=str)
def test_a_relaxation_allows_every_real_move(agents):
    for seed in range(12):
        graph, hypotheses = random_instance(seed)
        instance, random, neighbours = Instance(graph, hypotheses), Random(seed), brute.neighbours_of(graph)
        memories, weights, mask = list(relaxations(Rules(instance, agents))), dict.fromkeys(graph, 0), 0
        for _ in range(60):
            mask = mask if random.random() < 0.6 else random.getrandbits(len(graph))
            classifier = instance.named(mask)
            for number, agent in enumerate(graph):
                real = set(brute.destinations(neighbours, agent, classifier, weights, "weighted", agents.ties))
                assert all(real <= set(instance.named(memory.destinations(number, mask))) for memory in memories)
            memories = [memory.after(mask) for memory in memories]
            weights = brute.next_weights(weights, classifier, agents.gamma)
