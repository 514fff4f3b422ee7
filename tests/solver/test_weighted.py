"""The symbolic solver against the enumerating one, against brute force, and on the values that it was built for."""

from random import Random

import networkx as nx
import pytest
from enumerating import Enumerating
from samples import LONG_MEMORY_MODELS, Automaton, DoubtingUnion, random_instance

from lowerbounds import Agents, Instance, attack, construction, export, solve, verify
from lowerbounds.core.budget import Budget
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import Variant
from lowerbounds.search.question import Question
from lowerbounds.search.solving import solved, witnessed_value
from lowerbounds.solver import weighted
from lowerbounds.solver.strategy import outlook
from lowerbounds.solver.symbolic.encodings import Differences, History, LastClassifier
from lowerbounds.solver.symbolic.games import EndlessGame, FiniteGame, Start
from lowerbounds.solver.symbolic.layout import Layout

pytestmark = pytest.mark.usefixtures("short_audits")

TIES = ("arbitrary", "stay")
SPACE = 1 << 20


def shuffled(name, seed):
    file, random = export(name).to_dict(), Random(seed)
    names = dict(zip(file["nodes"], random.sample(range(10**6), len(file["nodes"])), strict=True))
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(names.values()))
    graph.add_edges_from(sorted((names[x], names[v]) for x, v in file["edges"]))
    hypotheses = [[names[v] for v in h] for h in file["hypotheses"].values()]
    return Instance(graph, random.sample(hypotheses, len(hypotheses)))


@pytest.mark.parametrize(
    ("name", "gamma", "ties", "value"),
    [
        ("layered-clique:k1=4,k2=4", "0", "arbitrary", 16),
        ("layered-clique:k1=5,k2=5", "0", "arbitrary", 25),
        ("rook:m=3", "0", "arbitrary", 16),
        ("replicated-stars:n=10", "1/2", "arbitrary", 3),
        ("layered-clique:k1=2,k2=3", "1/2", "arbitrary", 6),
        ("layered-clique:k1=3,k2=2", "1/2", "arbitrary", 4),
        ("replicated-stars:n=2", "9/10", "arbitrary", 3),
        ("replicated-stars:n=2", "9/10", "stay", 2),
        ("rook:m=2", "9/10", "arbitrary", 6),
        ("rook:m=2", "9/10", "stay", 2),
        ("replicated-stars:n=3", "9/10", "arbitrary", 4),
    ],
)
def test_values_from_shuffled_graphs(name, gamma, ties, value):
    result = solve(shuffled(name, 1), gamma=gamma, ties=ties, max_states=10**7)
    assert (result.mistakes, result.scope, result.witness.mistakes) == (value, "exact", value)


def test_other_means_confirm_the_two_new_values():
    clique = verify("optimal", "layered-clique:k1=3,k2=2", gamma="1/2")
    assert (clique.mistakes, clique.scope) == (4, "exact")
    stars = verify("optimal:rounds=none", "replicated-stars:n=3", gamma="9/10", rounds=7)
    assert (stars.mistakes, stars.scope) == (4, "horizon")


def drawn_rules(seed, gamma, ties):
    random = Random(seed)
    copies, errors = random.choice([(1, 0), (1, 0), (1, 1), (2, 0), (2, 1)])
    graph, hypotheses = random_instance(seed, most_nodes=4 // copies, most_hypotheses=5 - errors)
    variant = Variant(errors, random.choice(["observed", "observed", "origin"]))
    return Rules(Instance(graph, hypotheses, copies=copies), Agents("weighted", gamma=gamma, ties=ties), variant)


def encoded(rules, kind, *more):
    start, budget = Start(rules.start().alive), Budget(max_states=10**9)
    return kind(Layout(rules, rules.instance.targets(), budget), SPACE, budget, *more), start


def endless_value(rules, *encoding):
    game = EndlessGame(*encoded(rules, *encoding))
    while game.kept_to is None:
        game.try_next_count()
    return game.kept_to


def finite_value(rules, rounds):
    game = FiniteGame(*encoded(rules, History, rounds, ()), rounds)
    while game.kept_to is None:
        game.try_count(game.forced)
    return game.kept_to


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("gamma", ["0", "1/3", "1/2"])
def test_each_encoding_against_the_enumerating_solver(gamma, ties):
    for seed in range(30):
        rules = drawn_rules(seed, gamma, ties)
        value, options = Enumerating(rules).value(), {"agents": rules.agents, **vars(rules.variant)}
        coarse = [endless_value(rules, LastClassifier, ever) for ever in (False, True)[: 1 + (gamma != "0")]]
        assert min(coarse) >= value == (coarse[0] if gamma == "0" else endless_value(rules, Differences)), seed
        assert finite_value(rules, 3) == Enumerating(rules, 3).value(), seed
        assert solve(rules.instance, **options).mistakes == value, seed
        assert verify("optimal", rules.instance, **options).mistakes == value, seed
        assert attack(DoubtingUnion, rules.instance, optimal=True, **options).mistakes >= value, seed


@pytest.mark.parametrize("agents", LONG_MEMORY_MODELS, ids=str)
def test_long_memory_is_squeezed_soundly(agents):
    closed = 0
    for seed in range(100, 116):
        rules = drawn_rules(seed, agents.gamma, agents.ties)
        within, options = Enumerating(rules, 4).value(), {"agents": agents, **vars(rules.variant)}
        assert finite_value(rules, 4) == within == solve(rules.instance, rounds=4, **options).mistakes, seed
        uppers = [endless_value(rules, Differences, depth) for depth in (0, 1)]
        result = solve(rules.instance, max_states=20_000, **options)
        assert within <= result.upper and result.lower <= uppers[1] <= uppers[0], seed
        if result.scope == "exact":
            closed += 1
            best = verify("optimal:rounds=none", rules.instance, rounds=6, **options)
            assert within <= best.mistakes <= result.lower and best.scope == "horizon", seed
            assert attack(Automaton, rules.instance, **options).mistakes >= result.lower, seed
    assert closed > 12


@pytest.mark.parametrize("gamma", ["1/2", "3/5", "9/10", "1"])
@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_the_cells_follow_the_real_weights_through_long_games(gamma, depth):
    rules, random = Rules(Instance(nx.path_graph(2), [[0]]), Agents("weighted", gamma=gamma)), Random(depth)
    cells, _ = encoded(rules, Differences, depth)
    diagrams, memory, real, classifier = cells.diagrams, cells.start([]), rules.blank_memory, 0
    bits = [name for name in diagrams._names if name[0] == "now"]
    for _ in range(400):
        classifier = random.getrandbits(2) if random.random() < 0.3 else classifier
        before = {*cells.true_in(memory), *(cells.label(0, node) for node in (0, 1) if classifier >> node & 1)}
        memory, real = cells.after(memory, classifier), real.after(classifier)
        true = set(cells.true_in(memory))
        reached = diagrams.every(diagrams[name] if name in true else ~diagrams[name] for name in bits)
        assert not diagrams.holds(cells.one_round_earlier(~reached), before)
        assert [diagrams.holds(cells.heavier(0, v, 1 - v), true) for v in (0, 1)] == [
            real.destinations(0, 0) == 1 << v for v in (0, 1)
        ]


@pytest.mark.parametrize("gamma", ["0", "1/2", "9/10"])
def test_a_hint_solves_the_position_that_was_reached(gamma):
    """The hint's count is what the enumerating solver still owes there."""
    for seed in range(200, 215):
        rules, random = drawn_rules(seed, gamma, "arbitrary"), Random(seed)
        referee, position = Referee(rules), rules.start()
        for _ in range(2):
            classifier = random.getrandbits(len(rules.instance.nodes))
            moves = rules.moves(position.memories[0], 0)
            node, label, _, agent = random.choice([x for x in moves if rules.errors.after(position.alive, 0, x[2])])
            referee.play(classifier, Step(node, label, agent))
            position = rules.after(position, classifier, node, label, agent)
        reference = Enumerating(rules, 3 if gamma == "9/10" else None, referee).value()
        left = outlook(referee, Budget(max_states=10**4)).most
        assert left >= reference if gamma == "9/10" else left == reference, seed


def test_a_bracket_names_the_proof_and_the_learner_that_give_its_ends(monkeypatch):
    monkeypatch.setattr(weighted, "MOST_VARIABLES", 0)
    stars = solve("replicated-stars:n=7", gamma="1/2", max_states=300)
    assert (stars.lower, stars.scope) == (2, "at-least") and "proof" in stars.lower_source
    assert stars.witness.mistakes >= 2
    clique = solve("layered-clique:k1=3,k2=2", gamma="1/2", max_states=5000)
    assert (clique.upper, clique.upper_source) == (4, "the worst case of flash")
    assert "upper end: from the worst case of flash" in str(clique)


def test_the_strategies_play_after_the_solvers_time_has_run_out():
    question = Question(Rules(construction("replicated-stars:n=2").instance, Agents("weighted", gamma="9/10")))
    solver = solved(question, budget := Budget(max_states=10**6)).solver
    budget.timeout, budget._next_check = 0, 0
    assert witnessed_value(question, solver).witness.mistakes == 3


def test_a_bracket_without_a_search_ends_and_names_its_arguments():
    errors = solve("star:k=3", gamma="1/2", errors=1, max_states=1)
    assert (errors.lower, errors.upper) == (2, 12) and "erred too often" in errors.upper_source
    staying = solve("rook:m=4", gamma="1/2", ties="stay", max_states=1)
    assert (staying.lower, staying.lower_source) == (3, "the Littlestone dimension")
