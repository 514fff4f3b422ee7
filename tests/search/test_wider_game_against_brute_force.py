"""`verify`, `solve` and `check` against brute.py, under seeded random mixes of ties, errors, feedback and copies."""

import math
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import brute
import pytest
from samples import DoubtingDraw, DoubtingUnion, copies_of, model_of, random_instance

from lowerbounds import Agents, Instance, attack, check, solve, verify

pytestmark = pytest.mark.usefixtures("short_audits")

REVEALED = [Agents("revealed-std"), Agents("revealed-arb"), Agents("revealed-arb", ties="stay")]
FORGETFUL = [*REVEALED, Agents("weighted", gamma=0), Agents("weighted", gamma=0, ties="stay")]
EVERY = [*FORGETFUL, Agents("weighted", gamma="1/2"), Agents("weighted", gamma="9/10", ties="stay")]
FEEDBACK = ("observed", "origin", "origin-first")


def drawn_game(seed, models, feedback=FEEDBACK, most_nodes=4, copies=(1, 1, 2)):
    random = Random(seed)
    agents, errors, told, d = (random.choice(each) for each in (models, (0, 1, 1, 2), feedback, copies))
    graph, hypotheses = random_instance(seed, most_nodes if d == 1 else 2, 4 if d == 1 else 3)
    whole, product = (graph, hypotheses) if d == 1 else copies_of(graph, hypotheses, d)
    naive = brute.Game(brute.neighbours_of(whole), product, *model_of(agents), errors, told)
    problem = SimpleNamespace(graph=whole, hypotheses=product, errors=errors)
    return Instance(graph, hypotheses, copies=d), {"agents": agents, "errors": errors, "feedback": told}, naive, problem


def counted(result):
    return math.inf if result.scope == "unbounded" else Fraction(result.fraction or result.mistakes)


@pytest.mark.parametrize("kind", [DoubtingUnion, DoubtingDraw])
@pytest.mark.parametrize("alone", [False, True])
def test_verify_within_a_horizon(kind, alone, request):
    if alone:
        request.getfixturevalue("search_alone")
    for seed in range(40 * alone, 40 * alone + 40):
        instance, options, naive, problem = drawn_game(seed, EVERY)
        rounds = 1 + seed % 4
        result = verify(kind, instance, parameters={"seed": seed}, rounds=rounds, **options)
        assert (counted(result), result.scope) == (naive.worst_within(kind(problem, seed), rounds), "horizon"), seed
        assert instance.copies > 1 or brute.is_valid(result.trace.to_dict())


@pytest.mark.usefixtures("search_alone")
@pytest.mark.parametrize("kind", [DoubtingUnion, DoubtingDraw])
def test_verify_at_every_length(kind):
    scopes = set()
    for seed in range(200, 224):
        instance, options, naive, problem = drawn_game(seed, FORGETFUL, most_nodes=3, copies=(1, 1, 1, 1, 2))
        options["errors"] = problem.errors = min(options["errors"], 1)
        early, late = naive._replace(errors=problem.errors).worst_ever(kind(problem, seed), sweeps=80)
        result = verify(kind, instance, parameters={"seed": seed}, **options)
        assert counted(result) == (math.inf if late > early + 1 else pytest.approx(late, abs=1e-3)), seed
        scopes.add(result.scope)
    assert scopes == {"exact", "unbounded"}


def test_solve_within_a_horizon_and_its_two_strategies():
    for seed in range(300, 350):
        instance, options, naive, _ = drawn_game(seed, EVERY, most_nodes=3 + seed % 2)
        rounds = 3 if len(naive.neighbours) <= 3 else 2
        value = naive.best_within(rounds)
        assert solve(instance, rounds=rounds, **options).mistakes == value, seed
        assert verify("optimal", instance, rounds=rounds, **options).mistakes == value, seed
        assert attack(DoubtingUnion, instance, rounds=rounds, optimal=True, **options).mistakes >= value, seed


def test_solve_at_every_length():
    for seed in range(400, 450):
        instance, options, naive, _ = drawn_game(seed, REVEALED)
        result = solve(instance, **options)
        assert (result.mistakes, result.scope) == (naive.best_within(result.mistakes + 1), "exact"), seed
        best = verify("optimal", instance, **options)
        assert (best.mistakes, best.scope) == (result.mistakes, "exact"), seed


def test_the_best_randomized_learner():
    for seed in range(500, 530):
        instance, options, naive, _ = drawn_game(seed, REVEALED, most_nodes=3)
        rounds = 1 + seed % 3
        result = solve(instance, randomized=True, rounds=rounds, **options)
        assert result.ends[0] == naive.best_randomized(rounds), seed
        assert result.scope == "horizon" or (options["feedback"] == "observed" and result.lower < result.upper), seed
        played = verify("optimal:randomized=true", instance, rounds=rounds, **options)
        assert played.mistakes == result.upper, seed


def test_the_best_randomized_learner_at_every_length_is_the_limit():
    for seed in range(600, 612):
        instance, options, naive, _ = drawn_game(seed, REVEALED, FEEDBACK[1:], most_nodes=3, copies=[1])
        options["errors"] = 0
        result = solve(instance, randomized=True, **options)
        assert result.scope == "exact"
        assert result.mistakes == pytest.approx(float(naive._replace(errors=0).best_randomized(12)), abs=0.1), seed


def test_check_agrees_on_traces_with_a_round_changed(write):
    verdicts = []
    for seed in range(700, 780):
        instance, options, naive, _ = drawn_game(seed, EVERY, copies=[1])
        trace, random = verify(DoubtingUnion, instance, rounds=5, **options).trace.to_dict(), Random(seed)
        if not trace["rounds"]:
            continue
        trace.pop("annotations", None)
        if seed % 2:
            del trace["target"]
        field = random.choice(["label", "label", "agent", "observed"])
        random.choice(trace["rounds"])[field] = random.choice((0, 1) if field == "label" else list(naive.neighbours))
        verdicts.append(check(write("trace.json", trace)).verdict == "holds")
        assert verdicts[-1] == brute.is_valid(trace), seed
    assert 10 < sum(verdicts) < len(verdicts) - 10
