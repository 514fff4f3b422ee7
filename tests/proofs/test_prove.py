import itertools
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

import brute
import numpy as np
import pytest
import z3
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, random_instance

from lowerbounds import (
    Agents,
    Case,
    Construction,
    InputError,
    Instance,
    SubmissionError,
    attack,
    construction,
    observe,
    prove,
    send,
    solve,
)
from lowerbounds.core.budget import Budget
from lowerbounds.proofs.dynamic import CHANCES
from lowerbounds.proofs.queries import OneSizeQueries
from lowerbounds.proofs.symbolic import may_move
from lowerbounds_constructions import LayeredClique, ReplicatedStars, Star

SMALL = [
    ("star:k=3", {}),
    ("layered-tree:k1=2,k2=2", {}),
    ("layered-clique:k1=2,k2=2", {}),
    ("rook:m=2", {}),
    ("rook:m=2", {"gamma": "9/10"}),
    ("rook:m=3", {"agents": "revealed-arb"}),
    ("replicated-stars:n=2", {}),
    ("replicated-stars:n=2", {"ties": "stay"}),
]
LARGER = [
    ("star:k=15", {}),
    ("layered-tree:k1=4,k2=4", {}),
    ("layered-clique:k1=4,k2=4", {}),
    ("rook:m=4", {"gamma": "9/10"}),
    ("replicated-stars:n=5", {"gamma": "3/4"}),
]


def altered(built, **methods):
    """The same construction with some methods replaced."""
    return type("Altered", (type(built),), methods)(**built.parameters)


def with_cases(built, change):
    return altered(built, cases=lambda self: change(list(type(built).cases(self))))


def tampered(built, index, **changes):
    return with_cases(built, lambda cases: [replace(c, **changes) if i == index else c for i, c in enumerate(cases)])


def flipped(case):
    return lambda view: replace(move := case.move(view), label=1 - move.label)


@pytest.mark.parametrize("method", ["z3", "play"])
@pytest.mark.parametrize(("name", "options"), SMALL, ids=str)
def test_both_methods_prove_small_sizes(name, options, method):
    result = prove(name, method=method, **options)
    assert result.verdict == "holds" and result.count == result.guarantee > 0
    assert all(each.status == "proved" and each.method.startswith(method) for each in result.obligations)


@pytest.mark.parametrize("name", ["star:k=3", "layered-clique:k1=2,k2=1", "rook:m=2"])
def test_play_covers_later_copies_from_any_weights(name):
    assert prove(f"{name},d=3", method="play").verdict == "holds"


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("layered-tree:k1=32,k2=32,d=8", {}, 8184),
        ("layered-clique:k1=16,k2=16", {}, 255),
        ("rook:m=16", {"gamma": "9/10"}, 255),
        ("replicated-stars:n=100", {"gamma": "99/100"}, 42),
    ],
)
def test_large_sizes(name, options, count):
    result = prove(name, **options)
    assert (result.verdict, result.guarantee) == ("holds", count)
    assert {each.status for each in result.obligations} == {"proved"}  # so no case is vacuous
    assert any("rational root" in step for step in result.trusted) == name.startswith("replicated")


@pytest.mark.parametrize("gamma", ["1/100", "1/2", "2/3", "19/20"])
@pytest.mark.parametrize("ties", ["arbitrary", "stay"])
def test_replicated_stars_for_any_discount(gamma, ties):
    assert prove("replicated-stars:n=12,d=2", gamma=gamma, ties=ties).verdict == "holds"


@pytest.mark.parametrize(("name", "options"), LARGER, ids=str)
def test_z3_refutes_each_deleted_case_and_each_broken_move(name, options):
    built = construction(name)
    for index, case in enumerate(built.table):
        deleted = with_cases(built, lambda cases, index=index: cases[:index] + cases[index + 1 :])
        for broken in (deleted, tampered(built, index, move=flipped(case))):
            result = prove(broken, method="z3", **options)
            if broken is deleted and case.name == "right is missed":  # the last row forces a mistake there too
                assert result.verdict == "holds"
            else:
                assert (result.verdict, result.failure.classifier is None) == ("refuted", False), case.name


@pytest.mark.parametrize(("name", "options"), SMALL[:4], ids=str)
def test_play_refutes_them_too_with_a_learner_that_escapes(name, options):
    built = construction(name)
    for index, case in enumerate(built.table):
        deleted = with_cases(built, lambda cases, index=index: cases[:index] + cases[index + 1 :])
        for broken in (deleted, tampered(built, index, move=flipped(case), mistake=False)):
            result = prove(broken, method="play", **options)
            assert result.verdict == "refuted" and result.failure.reachable, (case.name, result)
            assert all(escape.witness.mistakes < result.count for escape in result.escapes)


@pytest.mark.parametrize(("name", "options"), [*SMALL[:4], *LARGER], ids=str)
def test_an_overstated_guarantee_is_refuted(name, options):
    built = construction(name)
    excess = 20 if name.startswith("rook") else 1  # there the adversary really forces more than it promises
    result = prove(altered(built, guarantee=lambda self, *game: type(built).guarantee(self, *game) + excess), **options)
    assert result.verdict == "refuted"
    assert name.startswith("replicated") or result.escapes[0].witness.mistakes < result.count


def test_a_false_claim_about_a_case_is_refuted():
    for method in ("z3", "play"):
        result = prove(tampered(Star(k=3), 1, drops=0), method=method)
        assert result.verdict == "refuted" and result.failure.obligation.startswith("effect")
        assert not result.escapes


def test_the_waiting_phase_must_be_shown_to_end():
    built = ReplicatedStars(n=5)
    never = tampered(built, 2, when=lambda view: False)
    assert prove(never, gamma="9/10").failure.obligation == "termination"
    silent = altered(LayeredClique(k1=4, k2=4), progress=Construction.progress)
    assert prove(silent).verdict == "inconclusive"
    assert prove(altered(LayeredClique(k1=2, k2=1), progress=Construction.progress)).verdict == "holds"


def test_the_invariant_is_needed_and_is_checked():
    built = ReplicatedStars(n=5)
    assert prove(altered(built, holds=lambda self, view: True), gamma="9/10").verdict == "refuted"
    assert prove(altered(built, holds=lambda self, view: False), gamma="9/10").failure.obligation == "invariant"


def test_a_case_that_never_applies_is_called_vacuous():
    dead = Case("dead", lambda view: view.label("x0") and not view.label("x0"), lambda view: send("x0", 0), "")
    result = prove(with_cases(Star(k=20), lambda cases: [dead, *cases]))
    assert {each.name for each in result.obligations if each.status == "vacuous"} == {"legal: dead", "effect: dead"}


def test_the_clique_fails_for_a_positive_discount(cli):
    done = cli(
        "prove", "layered-clique:k1=3,k2=2", "--gamma", "1/100", "--escape", "escape.py", "--trace", "t.json", "--json"
    )
    assert (done.returncode, done.json["count"], done.json["guarantee"]) == (1, 5, None)
    assert done.json["escapes"][0] == {"learner": "flash", "mistakes": 4, "from_every_adversary": True, "script": None}
    assert cli("check", "t.json", "--learner", "flash").returncode == 0
    escaped = cli("attack", "escape.py", "layered-clique:k1=3,k2=2", "--gamma", "1/100", "--json").json
    assert escaped["mistakes"] < 5 < escaped["rounds"]


def test_at_least_replaces_the_count():
    assert prove("star:k=30,d=2", at_least="k").verdict == "holds"
    assert prove("star:k=30,d=2", at_least="d*k - 1").verdict == "refuted"


def test_queries_are_written_for_another_solver(tmp_path):
    prove("replicated-stars:n=3", gamma="3/4", smt2=tmp_path / "queries")
    answers = []
    for path in sorted((tmp_path / "queries").iterdir()):
        solver = z3.Solver()
        solver.from_file(str(path))
        answers.append(str(solver.check()))
        assert f":status {answers[-1]})" in path.read_text()
    assert answers.count("unsat") > 20 and "sat" in answers


def test_unknown_from_z3_proves_nothing(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self, *assumptions: z3.unknown)
    result = prove("star:k=20")
    assert result.verdict == "inconclusive" and "unknown" in result.notes[0]


@dataclass(frozen=True)
class Plain(Star):
    inexact: bool = False

    def cases(self):
        return []

    def move(self, view):
        if self.inexact and math.sqrt(view.alive) < 1:
            return None
        for node in ["x0", *self.leaves]:
            if view.label(node) == 1:
                return observe(node, 0)
        return observe("x0", 1)


def test_an_adversary_in_plain_python(repository):
    assert prove(Plain(k=20)).verdict == "holds"
    assert prove(Plain(k=3, inexact=True)).verdict == "holds"
    assert prove(Plain(k=20, inexact=True)).verdict == "inconclusive"
    assert prove(f"{repository}/examples/funnel.py:n=40,d=2").verdict == "holds"


@dataclass(frozen=True)
class Drawn(Construction):
    """A random instance with the rook's adversary or the star's, which may or may not work there."""

    seed: int

    def graph(self):
        return random_instance(self.seed, most_nodes=4)[0]

    def hypotheses(self):
        return random_instance(self.seed, most_nodes=4)[1]

    def guarantee(self, agents, rounds):
        return 1

    def owed(self, view):
        return view.alive == len(self.hypotheses()) and view.phase == "open"

    def finished(self, view):
        return view.phase != "open"

    def move(self, view):
        nodes = list(self.graph())
        node = view.heaviest() if self.seed % 2 else view.destination(Random(self.seed).choice(nodes))
        return observe(node, 1 - view.label(node), then="done")


@pytest.mark.parametrize("agents", FINITE_MODELS[:6], ids=str)
def test_the_two_methods_agree_on_random_constructions(agents):
    verdicts = []
    for seed in range(24):
        built = altered(Drawn(seed, d=2), holds=lambda self, view: view.phase != "open" or self.owed(view))
        symbolic, played = (prove(built, agents=agents, method=method).verdict for method in ("z3", "play"))
        assert symbolic == played, seed
        assert played != "holds" or solve(built.one_copy, agents=agents).mistakes >= 1
        verdicts.append(played)
    assert set(verdicts) == {"holds", "refuted"}


@pytest.mark.parametrize("agents", [*FINITE_MODELS[:4], *LONG_MEMORY_MODELS[2:4]], ids=str)
def test_the_rules_in_z3_are_the_rules(agents):
    for seed in range(10):
        graph, hypotheses = random_instance(seed, most_nodes=4)
        instance, random, nodes = Instance(graph, hypotheses), Random(seed), list(graph)
        queries, classifier = (
            OneSizeQueries(agents, len(hypotheses), Budget()),
            {v for v in graph if random.random() < 0.4},
        )
        weights = {v: random.randrange(2 if agents.gamma == 0 else 3) for v in graph}
        state = [f"(= h{i} {str(v in classifier).lower()})" for i, v in enumerate(nodes)]
        state += [
            f"(= w{i} {str(weights[v] == 1).lower() if agents.gamma == 0 else weights[v]})" for i, v in enumerate(nodes)
        ]
        for x, v in itertools.product(range(len(nodes)), repeat=2):
            legal = brute.destinations(
                brute.neighbours_of(graph), nodes[x], classifier, weights, agents.model, agents.ties
            )
            assert queries.satisfiable([*state, may_move(instance, agents, [x], v)], "") == (nodes[v] in legal)


# The best replies were computed independently, by a dynamic programme on the two differences of counts.
@pytest.mark.parametrize(
    ("model", "rate", "best_reply"),
    [
        ("mult-weights", "1/sqrt(T)", 7.44),
        ("mult-weights", "1/sqrt(t)", 6.38),
        ("eps-greedy", "1/sqrt(T)", 2.70),
        ("eps-greedy", "1/sqrt(t)", 3.03),
    ],
)
def test_mean_based(model, rate, best_reply):
    result = prove("mean-based", agents=model, rate=rate)
    assert (result.verdict, result.value) == ("holds", pytest.approx(best_reply, abs=0.005))


def test_a_broken_mean_based_proof_is_refuted(tmp_path):
    built = construction("mean-based")
    assert prove(with_cases(built, lambda cases: cases[:-1]), rounds=10).failure.obligation == "cover"
    assert prove(tampered(built, 4, move=flipped(built.table[4])), rounds=10).failure.obligation == "legal"
    result = prove(built, rounds=20, at_least=5, escape=tmp_path / "escape.py")
    assert (result.verdict, result.failure.obligation) == ("refuted", "count")
    sample = attack(tmp_path / "escape.py", built, rounds=20, runs=400)
    assert abs(sample.mistakes - result.value) < 4 * sample.stderr


@pytest.mark.parametrize("model", ["mult-weights", "eps-greedy"])
def test_probabilities_on_the_grid(model):
    for counts in itertools.product(range(3), repeat=3):
        expected = brute.probabilities({0: [0, 1, 2]}, 0, counts, model, 0.3)
        assert CHANCES[model]([np.array(count) for count in counts], 0.3) == pytest.approx(list(expected.values()))


def test_what_prove_cannot_take():
    with pytest.raises(InputError, match="needs a table"):
        prove(Instance(*random_instance(0)), method="play")
    with pytest.raises(InputError, match="no --rounds"):
        prove("star:k=3", rounds=5)
    with pytest.raises(InputError, match="--at-least"):
        prove("mean-based", agents=Agents("weighted", gamma=Fraction(1, 2)))


def remembering(view):
    """Sound only if the centre keeps its label from one round to the next."""
    if view.phase != "open" and view.label("x0") != view.phase:
        return None
    return replace(Plain(k=20).move(view), then=view.label("x0"))


def matching(view):
    match view.some_positive(["x0"]):
        case True:
            return send("x0", 0)
    return Plain(k=20).move(view)


@pytest.mark.parametrize("move", [remembering, matching])
def test_z3_reads_phases_and_identity_tests_as_python_does(move):
    result = prove(altered(Plain(k=20), move=lambda self, view: move(view)), method="z3")
    assert (result.verdict, result.failure.reachable) == ("refuted", True)


def test_a_comparison_with_infinity():
    def move(self, view):
        return Plain.move(self, view) if -math.inf < view.weight("x0") < math.inf else None

    assert prove(altered(Plain(k=20), move=move)).verdict == "holds"


def test_a_state_that_no_game_reaches_refutes_nothing():
    def move(self, view):
        return None if view.phase == "open" and view.alive < self.k else replace(Plain.move(self, view), then="on")

    result = prove(altered(Plain(k=20), move=move))
    assert (result.verdict, result.failure.reachable) == ("inconclusive", False) and "holds()" in result.notes[-1]
    assert prove("replicated-stars:n=6", gamma=1, at_least=1).verdict == "inconclusive"


def test_an_endless_wait_is_reached_at_a_large_size():
    result = prove("layered-clique:k1=8,k2=8", gamma="1/100")
    assert (result.verdict, result.failure.reachable, result.escapes[-1].witness.mistakes) == ("refuted", True, 1)


@pytest.mark.parametrize(
    "slip",
    [
        {"cases": lambda self: None},
        {"cases": lambda self: [1]},
        {"guarantee": lambda self, *game: math.inf},
        {"guarantee": lambda self, *game: "2"},
        {"move": lambda self, view: send("x0", 1, then=[])},
        {"agents": "revealed-std"},
    ],
)
def test_slips_in_a_construction_are_named(slip):
    with pytest.raises((InputError, SubmissionError)):
        prove(altered(Star(k=3), **slip))


def test_solve_refutes_a_false_guarantee():
    assert solve(altered(Star(k=3), guarantee=lambda self, *game: 3)).exit_code == 1


@pytest.mark.parametrize("method", ["z3", "play"])
def test_an_adversary_can_ask_whether_a_hypothesis_survives(method):
    """It gives up once x1 is ruled out, which a learner brings about with its first mistake."""
    built = altered(Star(k=3), finished=lambda self, view: view.alive <= 1 or not view.survives("x1"))
    result = prove(built, method=method)
    assert result.verdict == "refuted" and "x1" not in result.failure.alive
