from dataclasses import dataclass, replace
from fractions import Fraction

import pytest
from samples import Automaton, Settling

import lowerbounds
from lowerbounds import Agents, InputError, SubmissionError, attack, construction, observe, send
from lowerbounds_constructions import Star

GENERAL = ["experts", "conservative", "soa", "halving", "flash"]
STARS = [*GENERAL, "patient", "left-first", "alternator"]
SETTINGS = [
    ("star:k=4", {}, GENERAL, 3),
    ("layered-tree:k1=2,k2=3", {}, GENERAL, 5),
    ("layered-tree:k1=3,k2=1", {}, GENERAL, 2),
    ("layered-clique:k1=3,k2=2", {}, [*GENERAL, "patient"], 5),
    ("rook:m=2", {"agents": "revealed-arb"}, GENERAL, 3),
    ("rook:m=3", {"gamma": "9/10"}, [*GENERAL, "patient"], 8),
    ("rook:m=3", {"gamma": "0"}, [*GENERAL, "patient"], 8),
    ("rook:m=2", {"gamma": "1"}, GENERAL, 3),
    ("replicated-stars:n=3", {"gamma": "1/100"}, STARS, 2),
    ("replicated-stars:n=8", {"gamma": "9/10"}, STARS, 6),
    ("replicated-stars:n=4", {"gamma": "9/10", "ties": "stay"}, STARS, 3),
]


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize(("name", "options", "learners", "each"), SETTINGS, ids=[str(s[:2]) for s in SETTINGS])
@pytest.mark.usefixtures("short_audits")
def test_every_adversary_reaches_its_guarantee(name, options, learners, each, d):
    instance = construction(f"{name},d={d}")
    results = [attack(learner, instance, **options) for learner in learners]
    for seed in range(10):
        parameters = {"seed": seed, "states": 1 + seed, "density": (0.02, 0.1, 0.4, 0.9)[seed % 4]}
        results.append(attack(Automaton, instance, parameters=parameters, **options))
        results.append(attack(Settling, instance, parameters={"seed": seed}, **options))
    for result in results:
        assert result.mistakes >= result.guarantee == d * each, result
        assert result.exit_code == 0


@pytest.mark.parametrize("model", ["mult-weights", "eps-greedy"])
def test_the_mean_based_adversary_reaches_its_sum(model):
    options = {"agents": model, "rounds": 40, "runs": 25}
    results = [attack(learner, "mean-based", **options) for learner in [*GENERAL, "left-first", "alternator"]]
    results += [attack(Automaton, "mean-based", parameters={"seed": seed}, **options) for seed in range(6)]
    assert all(result.mistakes >= result.guarantee > 0 for result in results)


def test_a_seed_repeats_a_sample():
    first, again, other = (attack("conservative", "mean-based", rounds=30, runs=9, seed=s) for s in (1, 1, 2))
    assert (first.mistakes, first.trace) == (again.mistakes, again.trace)
    assert first.trace != other.trace


@pytest.mark.parametrize(
    ("claim", "verdict"), [(0, "refuted"), (9, "refuted"), (12.2, "inconclusive"), (99, "inconclusive")]
)
def test_a_sample_refutes_or_is_inconclusive(claim, verdict):
    assert attack("conservative", "mean-based", rounds=100, claim=claim).verdict == verdict  # the mean is 12.32


def test_one_lucky_game_refutes_nothing():
    assert attack("conservative", "mean-based", rounds=100, runs=1, claim=2).verdict == "inconclusive"


def test_one_adversary_never_establishes_a_claim():
    assert attack("conservative", "star:k=4", claim=3).exit_code == 3
    assert attack("conservative", "star:k=4", claim=2).exit_code == 1


def test_a_loop_is_unrolled_to_the_guarantee():
    result = attack("halving", "star:k=30")
    assert (result.scope, result.mistakes, result.trace.loop) == ("unbounded", 29, 28)


def test_a_repeated_mistake_that_ends_is_no_loop():
    result = attack("left-first", "replicated-stars:n=3", gamma="999/1000")
    assert (result.scope, result.ending, result.mistakes) == ("at-least", "finished", 408)


class Counting:
    def __init__(self, problem):
        self.round = 0

    def classifier(self):
        return [] if self.round < 10**6 else ["x1"]

    def update(self, node, label):
        self.round += 1


def test_without_a_loop_the_game_stops_at_a_cap():
    result = attack(Counting, "star:k=3")
    assert (result.scope, result.ending, result.trace.loop) == ("at-least", "cap", None)
    assert attack(Counting, "star:k=3", claim=5000).verdict == "refuted"
    assert attack("halving", "star:k=3", rounds=7).mistakes == 7


def test_other_agents_get_no_promise():
    result = attack("flash", "layered-tree:k1=3,k2=2", agents="revealed-std")
    assert (result.guarantee, result.ending, result.exit_code) == (None, "illegal", 0)


def test_the_target_can_be_fixed():
    result = attack("conservative", "star:k=4,d=2", target="x1,x4")
    assert result.witness.target == ("x1", "x4")
    assert (result.mistakes, result.guarantee) == (6, None)


def test_random_agents_need_named_agents():
    with pytest.raises(InputError, match="draw that themselves"):
        attack("conservative", "rook:m=2", agents="eps-greedy")


def test_the_shipped_seventh_construction(repository):
    result = attack("experts", f"{repository}/examples/funnel.py:n=5,d=2")
    assert result.mistakes >= result.guarantee == 8


@dataclass(frozen=True)
class Overstated(Star):
    def guarantee(self, agents, rounds):
        return self.k


@dataclass(frozen=True)
class Scripted(Star):
    answer: object = None

    def move(self, view):
        return self.answer() if callable(self.answer) else self.answer


def test_a_missed_guarantee_is_a_refutation():
    result = attack("conservative", Overstated(k=3))
    assert (result.mistakes, result.guarantee_met, result.exit_code) == (2, False, 1)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (None, "no case of the adversary applies"),
        (send("x1", 0, to="x2"), "x1 would not move to x2"),
        (send("x1", 0, to="x0"), "x1 would not move to x0"),
        (observe("x0", 0), "no agent would move to x0"),
        (send("x0", 0), "no surviving hypothesis gives the label 0 to x0"),
        (send("nowhere", 0, to="x0"), "'nowhere' is not a node"),
    ],
)
def test_the_referee_rejects_illegal_moves(move, reason):
    result = attack("conservative", Scripted(k=3, answer=move))
    assert (result.mistakes, result.exit_code) == (0, 1)
    assert reason in result.notes[0]


@pytest.mark.parametrize("answer", [lambda: 1 / 0, ("x1", 0), replace(send("x1", 0), label=2)])
def test_a_broken_adversary_is_failed_code(answer):
    with pytest.raises(SubmissionError):
        attack("conservative", Scripted(k=3, answer=answer))


def test_gamma_is_read_exactly():
    assert Agents("weighted", gamma=0.9) == Agents("weighted", gamma="9/10")
    assert Agents("weighted", gamma="0.9").gamma == Fraction(9, 10)


def test_the_two_games_keep_their_own_attack():
    assert lowerbounds.bandits.attack is not lowerbounds.attack
    assert lowerbounds.attack("conservative", "star:k=2").mistakes == 1
