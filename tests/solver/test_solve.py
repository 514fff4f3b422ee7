import json
from dataclasses import fields
from random import Random

import brute
import networkx as nx
import pytest
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, Automaton, Settling, copies_of, model_of, random_instance

from lowerbounds import Agents, InputError, Instance, Undecided, attack, export, solve, verify
from lowerbounds.core.budget import Budget
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.solver.base import Reductions
from lowerbounds.solver.strategy import outlook, solver_for

REVEALED, WEIGHTED = FINITE_MODELS[:2], FINITE_MODELS[2:]
SWITCHES = [field.name for field in fields(Reductions)]
REDUCTIONS = [
    Reductions(),
    Reductions(**dict.fromkeys(SWITCHES, False)),
    *(Reductions(**{name: False}) for name in SWITCHES),
    *(Reductions(**{other: other == name for other in SWITCHES}) for name in SWITCHES),
]


def value(instance, **options):
    result = solve(instance, max_states=10**7, **options)
    assert result.scope == ("horizon" if "rounds" in options else "exact")
    return result.mistakes


def reduced(instance, agents, reductions):
    solver = solver_for(Rules(instance, agents), Budget(max_states=10**7), reductions=reductions)
    solver.narrow()
    return solver.bounds


# The best-learner values below were computed independently, by exhaustive search in exact arithmetic.
@pytest.mark.parametrize(
    ("k1", "k2", "arbitrary", "standard"),
    [(1, 2, 1, 1), (2, 1, 1, 1), (2, 2, 3, 2), (2, 3, 5, 3), (3, 2, 5, 2), (3, 3, 8, 3), (3, 4, 11, 4), (4, 4, 15, 4)],
)
def test_layered_tree(k1, k2, arbitrary, standard):
    instance = f"layered-tree:k1={k1},k2={k2}"
    assert (value(instance), value(instance, agents="revealed-std")) == (arbitrary, standard)


@pytest.mark.parametrize(
    ("k1", "k2", "forgetful", "remembering"),
    [(1, 2, 3, 3), (1, 3, 5, 5), (2, 1, 2, 2), (3, 1, 3, 2), (2, 2, 4, 4), (2, 3, 6, None), (3, 2, 6, None)],
)
def test_layered_clique(k1, k2, forgetful, remembering):
    instance = f"layered-clique:k1={k1},k2={k2}"
    assert value(instance) == forgetful
    assert remembering is None or value(instance, gamma="1/2") == remembering


@pytest.mark.parametrize(("n", "arbitrary", "stay"), [(1, 1, 1), (2, 3, 2), (3, 3, 3)])
def test_replicated_stars(n, arbitrary, stay):
    instance = f"replicated-stars:n={n}"
    assert (value(instance, gamma="1/100"), value(instance, ties="stay")) == (arbitrary, stay)
    assert value(instance, agents="revealed-std") == value(instance, agents="revealed-arb") == min(n - 1, 1)


def test_rook():
    assert value("rook:m=2") == 6


def test_patient_around_optimal_exceeds_the_papers_bound():
    assert value("replicated-stars:n=2", agents="revealed-arb") == 1
    assert verify("patient:inner=optimal", "replicated-stars:n=2", gamma=0).mistakes == 3  # Φ·M is 2


@pytest.mark.parametrize("agents", REVEALED, ids=str)
def test_revealed_values_equal_enumeration_with_each_reduction_on_and_off(agents):
    seen = set()
    for seed in range(60):
        graph, hypotheses = random_instance(seed, most_nodes=6, most_hypotheses=10)
        expected = brute.best_value(brute.neighbours_of(graph), hypotheses, agents.model)
        instance = Instance(graph, hypotheses)
        assert {reduced(instance, agents, each) for each in REDUCTIONS} == {(expected, expected)}, seed
        assert value(instance, agents=agents) == verify("optimal", instance, agents=agents).mistakes == expected
        seen.add(expected)
    assert len(seen) > 3


@pytest.mark.parametrize("agents", REVEALED, ids=str)
def test_reductions_agree_on_larger_instances(agents):
    for seed in range(12):
        random = Random(seed)
        graph = nx.gnm_random_graph(11, 18, seed=seed, directed=True)
        instance = Instance(graph, [random.sample(range(11), random.randint(1, 2)) for _ in range(14)])
        [(low, high)] = {reduced(instance, agents, each) for each in REDUCTIONS}
        assert low == high == verify("optimal", instance, agents=agents).mistakes


@pytest.mark.parametrize("reductions", REDUCTIONS[:1] + REDUCTIONS[2 : 2 + len(SWITCHES)])
def test_the_revealed_adversary_forces_the_value_along_lines_that_were_never_searched(reductions):
    for seed in range(6):
        random = Random(seed)
        graph = nx.gnm_random_graph(12, 24, seed=seed, directed=True)
        instance = Instance(graph, [random.sample(range(12), random.randint(1, 3)) for _ in range(20)])
        rules = Rules(instance, Agents("revealed-arb"))
        solver = solver_for(rules, Budget(max_states=10**7), reductions=reductions)
        solver.narrow()
        for _ in range(20):
            referee, plan, mistakes = Referee(rules), solver.first_plan(), 0
            while solver.owed(plan) and mistakes < solver.bounds[1]:
                classifier = random.getrandbits(12) & random.getrandbits(12)
                step, plan = solver.reply(plan, classifier)
                referee.play(classifier, step)
                assert classifier >> step.node & 1 != step.label and all(referee.alive)
                mistakes += 1
            assert mistakes == solver.bounds[1], seed


@pytest.mark.parametrize("agents", WEIGHTED[:4], ids=str)
def test_weighted_values_equal_enumeration(agents):
    for seed in range(14):
        graph, hypotheses = random_instance(seed, most_nodes=4 if seed % 7 == 0 else 3, most_hypotheses=5)
        expected = brute.best_value(brute.neighbours_of(graph), hypotheses, *model_of(agents))
        instance = Instance(graph, hypotheses)
        assert value(instance, agents=agents) == verify("optimal", instance, agents=agents).mistakes == expected, seed


@pytest.mark.parametrize("agents", [*REVEALED, WEIGHTED[2], *LONG_MEMORY_MODELS], ids=str)
def test_values_within_a_horizon(agents):
    for seed in range(20, 30):
        graph, hypotheses = random_instance(seed, most_nodes=3, most_hypotheses=4)
        options = {"agents": agents, "rounds": 1 + seed % 4}
        expected = brute.best_value(brute.neighbours_of(graph), hypotheses, *model_of(agents), options["rounds"])
        instance = Instance(graph, hypotheses)
        assert value(instance, **options) == verify("optimal", instance, **options).mistakes == expected, seed


@pytest.mark.parametrize("agents", FINITE_MODELS[:5], ids=str)
def test_copies_equal_the_listed_product(agents):
    for seed in range(8):
        graph, hypotheses = random_instance(seed, most_nodes=3, most_hypotheses=3)
        listed = Instance(*copies_of(graph, hypotheses, 2))
        assert value(Instance(graph, hypotheses, copies=2), agents=agents) == value(listed, agents=agents), seed


@pytest.mark.parametrize("agents", REVEALED, ids=str)
def test_without_edges_the_value_is_the_littlestone_dimension(agents):
    assert value(Instance(nx.empty_graph(40), [{v} for v in range(40)]), agents=agents) == 1
    for count, dimension in [(7, 2), (8, 3), (100, 6)]:
        assert value(Instance(nx.empty_graph(count), [range(i) for i in range(count)]), agents=agents) == dimension


@pytest.mark.parametrize(("copies", "expected"), [(1, 1023), (8, 8184)])
def test_a_large_tree_from_a_shuffled_file(cli, write, copies, expected):
    file, random = export("layered-tree:k1=32,k2=32").to_dict(), Random(0)
    names = dict(zip(file["nodes"], map(str, random.sample(range(10**6), len(file["nodes"]))), strict=True))
    hypotheses = random.sample(list(file["hypotheses"].values()), 1024)
    shuffled = {
        "format": file["format"],
        "nodes": sorted(names.values()),
        "edges": sorted([names[x], names[v]] for x, v in file["edges"]),
        "hypotheses": {f"g{n}": [names[v] for v in h] for n, h in enumerate(hypotheses)},
        "copies": copies,
    }
    answer = cli("solve", write("mine.json", json.dumps(shuffled)), "--json").json
    assert (answer["mistakes"], answer["scope"]) == (expected, "exact")


@pytest.mark.parametrize("agents", FINITE_MODELS[:6], ids=str)
@pytest.mark.usefixtures("short_audits")
def test_the_optimal_adversary_forces_the_value_from_any_learner(agents):
    for seed in range(12):
        instance = Instance(*random_instance(seed, most_hypotheses=7), copies=1 + (agents in REVEALED))
        expected = value(instance, agents=agents)
        for learner in ("optimal", "conservative", "experts", Automaton, Settling):
            result = attack(learner, instance, agents=agents)
            assert result.mistakes >= result.guarantee == expected, (seed, learner)


@pytest.mark.parametrize("agents", [*REVEALED, WEIGHTED[0], WEIGHTED[3]], ids=str)
def test_every_bracket_holds_the_value(agents):
    open_brackets = 0
    for seed in range(15):
        instance = Instance(*random_instance(seed, most_nodes=7, most_hypotheses=16 if agents in REVEALED else 4))
        expected = value(instance, agents=agents)
        for states in (1, 3, 10):
            result = solve(instance, agents=agents, max_states=states, at_least=expected + 1)
            assert result.mistakes == result.lower <= expected <= result.upper
            assert (result.scope == "exact") == (result.lower == result.upper)
            assert result.verdict == ("refuted" if result.upper == expected else "inconclusive")
            open_brackets += result.scope == "at-least"
    assert open_brackets


def test_large_weighted_instances_get_a_bracket():
    result = solve("rook:m=6", max_states=1000)
    assert (result.scope, result.lower, result.upper) == ("at-least", 35, 71)
    with pytest.raises(Undecided, match="no strategy"):
        verify("optimal", "rook:m=6", timeout=1)


@pytest.mark.parametrize(("claim", "code"), [("k1*k2 - 1", 0), ("k1*k2", 1)])
def test_at_least(cli, claim, code):
    assert cli("solve", "layered-tree:k1=2,k2=3", "--at-least", claim).returncode == code


def test_what_cannot_be_solved_is_bad_input():
    with pytest.raises(InputError, match="deterministic agents"):
        solve("mean-based", rounds=3)


def test_verify_says_how_far_a_learner_is_from_the_best():
    result = verify("experts", "layered-tree:k1=2,k2=3", best=True)
    assert result.best == (5, 5) and "makes 1 more" in str(result)


@pytest.mark.parametrize(("agents", "left"), [(Agents("revealed-std"), 1), (Agents("weighted", gamma=0), 1)])
def test_a_position_within_a_game_is_solved(agents, left):
    referee = Referee(Rules(Instance(nx.empty_graph(4), [range(i) for i in range(4)]), agents))
    referee.play(0, Step(1, 1))
    assert outlook(referee, Budget())[:2] == (left, left)
