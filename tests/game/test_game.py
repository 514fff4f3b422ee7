import copy
import itertools
import math
from fractions import Fraction
from random import Random

import brute
import networkx as nx
import pytest
from hypothesis import given, strategies as st
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, copies_of, random_instance

from lowerbounds import Agents, InputError, Instance, Problem, SubmissionError, construction, verify
from lowerbounds.core.bits import members

GOLDEN = Fraction(math.isqrt(5 * 10**80) - 10**40, 2 * 10**40)
REVEALED = Agents("revealed-arb")


def problem_of(name):
    built = construction(name)
    return Problem(built.instance, built.agents)


@given(st.frozensets(st.frozensets(st.integers(0, 5)), min_size=1, max_size=14))
def test_ldim_equals_its_definition(hypotheses):
    assert Instance(nx.empty_graph(6), list(hypotheses)).ldim == brute.ldim(hypotheses)


@pytest.mark.parametrize(("count", "dimension"), [(1, 0), (2, 1), (7, 2), (8, 3), (500, 8)])
def test_ldim_of_thresholds(count, dimension):
    assert Instance(nx.empty_graph(count), [range(i) for i in range(count)], copies=3).ldim == 3 * dimension


@pytest.mark.parametrize(
    ("name", "k_in", "k_out", "size"),
    [
        ("star:k=4", 5, 5, 4),
        ("layered-tree:k1=3,k2=4,d=2", 4, 6, 144),
        ("layered-clique:k1=3,k2=4", 4, 8, 12),
        ("rook:m=4", 7, 7, 16),
        ("replicated-stars:n=5", 3, 3, 5),
    ],
)
def test_degrees_count_self_loops(name, k_in, k_out, size):
    problem = problem_of(name)
    assert (problem.k_in, problem.k_out, problem.size, problem.ldim) == (k_in, k_out, size, len(problem.copies))
    assert max(degree for _, degree in problem.graph.in_degree) == k_in


def test_the_product_class_is_lazy():
    graph, hypotheses = random_instance(3)
    whole, product = copies_of(graph, hypotheses, 3)
    problem = Problem(Instance(graph, hypotheses, copies=3), REVEALED)
    assert list(problem.hypotheses) == [problem.hypotheses[i] for i in range(problem.size)] == product
    assert product[-1] in problem.hypotheses and frozenset(["n0"]) not in problem.hypotheses
    assert set(problem.graph.edges) == {*whole.edges, *((v, v) for v in whole)}
    huge = problem_of("layered-tree:k1=32,k2=32,d=8")
    assert huge.hypotheses[-1] == {f"x32_32@{c}" for c in range(1, 9)}
    with pytest.raises(OverflowError, match=r"use \.size"):
        len(huge.hypotheses)


@pytest.mark.parametrize("agents", FINITE_MODELS + LONG_MEMORY_MODELS, ids=str)
def test_the_version_space_keeps_what_some_agent_explains(agents):
    for seed in range(8):
        graph, hypotheses = random_instance(seed, most_nodes=4, most_hypotheses=3)
        space = Problem(Instance(graph, hypotheses, copies=2), agents).version_space()
        whole, alive = copies_of(graph, hypotheses, 2)
        neighbours, weights, random = brute.neighbours_of(whole), dict.fromkeys(whole, 0), Random(seed)
        for _ in range(8):
            classifier = {v for v in whole if random.random() < 0.4}
            shows = {h: brute.shown(neighbours, h, classifier, weights, agents.model, agents.ties) for h in alive}
            seen = random.choice(sorted(shows[random.choice(alive)]))
            space, alive = space.after(classifier, *seen), [h for h in alive if seen in shows[h]]
            weights = brute.next_weights(weights, classifier, agents.gamma)
            assert (list(space), len(space)) == (alive, len(alive))


def test_a_version_space_is_a_value():
    start = problem_of("star:k=3").version_space()
    one, other = (
        start.after(["x1", "x2"], a, 0).after(["x1", "x2"], b, 0) for a, b in itertools.permutations(["x1", "x2"])
    )
    assert len({start, one, other}) == 2
    assert len(start) == 3 and list(one) == [{"x3"}]


@pytest.mark.parametrize(
    "tamper",
    [
        lambda p: p.graph.add_edge("x1", "x2"),
        lambda p: p.graph.nodes["x1"].update(seen=1),
        lambda p: p.graph["x0"]["x1"].__setitem__("seen", 1),
        lambda p: p.graph.graph.setdefault("seen", 1),
        lambda p: setattr(p, "k_in", 1),
        lambda p: setattr(p.graph, "seen", 1),
        lambda p: setattr(p.agents, "model", "weighted"),
        lambda p: p.hypotheses.append(frozenset()),
    ],
)
def test_the_problem_is_read_only(tamper):
    with pytest.raises((AttributeError, TypeError, nx.NetworkXError)):
        tamper(problem_of("star:k=3"))


def test_copies_of_the_graph_can_be_changed():
    graph = problem_of("star:k=3").graph
    for mine in (
        graph.copy(),
        graph.reverse(),
        graph.subgraph(["x0", "x1", "x2"]).copy(),
        graph.to_undirected(),
        nx.DiGraph(graph),
        copy.deepcopy(graph),
    ):
        mine.nodes["x1"]["seen"] = mine["x0"]["x1"]["seen"] = True
        assert "seen" not in mine.nodes["x2"] and "seen" not in graph.nodes["x1"]


def test_a_users_nodes_stay_as_they_are():
    class Mine:
        def __init__(self, problem):
            self.alive = list(problem.hypotheses)

        def classifier(self):
            return ((row, column) for h in self.alive for row, column in h)

        def update(self, node, label):
            assert isinstance(node, tuple)
            self.alive = [h for h in self.alive if label or node not in h]

    grid = nx.grid_2d_graph(2, 2)
    assert verify(Mine, grid, hypotheses=[{v} for v in grid]).mistakes == 3


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "return"),
        ({0: 1, 1: 0}, "is a dict"),
        ([True, False, False], "mask"),
        ([1, 0, 0], "mask"),
        ("0", "the str"),
        (1, "the int"),
        ([7], "unknown node 7"),
        ([[0]], r"unknown node \[0\]"),
    ],
)
def test_a_classifier_is_never_misread(answer, message):
    class Odd:
        def __init__(self, problem): ...
        def classifier(self):
            return answer

        def update(self, node, label): ...

    with pytest.raises(SubmissionError, match=message):
        verify(Odd, nx.path_graph(3), hypotheses=[{0}, {2}])


@pytest.mark.parametrize(
    ("graph", "hypotheses", "message"),
    [
        (nx.Graph(), [[]], "no nodes"),
        (nx.path_graph(2), [], "no hypotheses"),
        (nx.path_graph(2), [[5]], "not in the graph"),
        (nx.path_graph(["a", "b"]), ["a"], "must list its positive nodes"),
        (nx.path_graph(2), [{0: 1, 1: 0}], "must list its positive nodes"),
        (nx.path_graph(3), [[True, False, False]], "mask"),
        (nx.path_graph([0, "0"]), [[]], "same name"),
    ],
)
def test_bad_instances(graph, hypotheses, message):
    with pytest.raises(InputError, match=message):
        Instance(graph, hypotheses)


@pytest.mark.parametrize("gamma", ["51/100", "2/3", "9/10", "999/1000", GOLDEN, 1 - Fraction(1, 10**20)])
def test_estimates_rank_the_nodes_as_exact_weights_do(gamma):
    """Just around 0.618..., γ + γ² is 1 to forty digits, which floats cannot tell from a tie."""
    agents, numbered = Agents("weighted", gamma=gamma), Instance(nx.empty_graph(7), [[]]).numbered
    for seed in range(6):
        random, classifier = Random(seed), 0
        estimates, weights = agents.memory_for_long_games(numbered), dict.fromkeys(range(7), 0)
        for _ in range(150):
            classifier = classifier if random.random() < seed / 6 else random.getrandbits(7)
            estimates = estimates.after(classifier)
            weights = brute.next_weights(weights, members(classifier), agents.gamma)
            levels = [[v for v in weights if weights[v] == w] for w in sorted(set(weights.values()), reverse=True)]
            assert list(map(members, estimates.ranking(0))) == levels


@pytest.mark.parametrize("nudge", [-1, 1])
def test_a_near_tie_is_decided_exactly(nudge):
    agents = Agents("weighted", gamma=GOLDEN + Fraction(nudge, 10**30))
    estimates = agents.memory_for_long_games(Instance(nx.empty_graph(2), [[]]).numbered).after(1).after(1).after(2)
    assert list(estimates.ranking(0)) == [1, 2][::nudge]
