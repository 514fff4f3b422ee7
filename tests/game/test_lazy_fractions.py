"""The weights that an adversary gets behave as plain fractions do."""

import copy
import math
import operator
import pickle
import statistics
from fractions import Fraction
from random import Random

import networkx as nx
import pytest

from lowerbounds import Agents, Instance
from lowerbounds.adversaries.game_view import GameView
from lowerbounds.game.lazy_fractions import lazy_fraction
from lowerbounds.game.referee import Played, Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.game.weights import Weights

GOLDEN = Fraction(math.isqrt(5 * 10**80) - 10**40, 2 * 10**40)
RELATIONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
ONE_COPY = Instance(nx.empty_graph(4), [[]])


def lazy(value, error=1e-9, off=0.0):
    return lazy_fraction(float(value) + off * error, error, lambda: value, ())


def game(gamma):
    """A referee of two copies, and a view of each."""
    referee = Referee(Rules(ONE_COPY.repeated(2), Agents("weighted", gamma=gamma)))
    return referee, [GameView(referee, ONE_COPY, copy, "open", None) for copy in range(2)]


def show(referee, classifier):
    referee.rounds.append(Played(classifier, Step(0, 0), [0]))


@pytest.mark.parametrize("seed", range(20))
def test_any_formula_compares_as_its_exact_value_does(seed):
    random = Random(seed)
    values = [Fraction(random.randint(-9, 9), random.randint(1, 9)) for _ in range(5)]
    pairs = [(lazy(value, random.choice([1e-13, 1e-3, 2]), random.uniform(-0.9, 0.9)), value) for value in values]
    pairs += [(each, each) for each in (0, True, -3, Fraction(1, 3), 10**400, Fraction(1, 10**400), 10**300)]
    made = []
    for _ in range(60):
        (a, exact_a), (b, exact_b) = random.sample([random.choice(pairs[:5] + made[-4:]), random.choice(pairs)], 2)
        operation = random.choice([*ARITHMETIC, lambda x, y: abs(x) - y, lambda x, y: -x * y])
        if operation is operator.truediv and not exact_b:
            with pytest.raises(ZeroDivisionError):
                operation(a, b)
        else:
            made.append((operation(a, b), operation(exact_a, exact_b)))
    for number, exact in reversed(made):
        for share in (1, Fraction(1, 10**3), Fraction(1, 10**15), Fraction(1, 10**30), 0):
            for other in (exact * (1 + share), exact * (1 - share), exact + share, 0, 0.5, math.inf, math.nan):
                for relation in RELATIONS:
                    assert relation(number, other) is relation(exact, other)
                    assert relation(other, number) is relation(other, exact)


@pytest.mark.parametrize(
    "use",
    [
        *(str, repr, hash, float, int, bool, round, math.floor, math.ceil, math.log, Fraction, copy.deepcopy),
        lambda x: (x.numerator, x.denominator, x.as_integer_ratio(), x.is_integer(), x.limit_denominator(2)),
        lambda x: (x**2, 2**x, x // 2, 7 % x, +x, x + 0.5, 0.5 * x, x * 1j, f"{x:.3f}", x == "x"),
        lambda x: (isinstance(x, Fraction), pickle.loads(pickle.dumps(x)), statistics.mean([x, 1])),
        lambda x: sum([x] * 5000).numerator,
    ],
)
def test_every_other_use_is_that_of_a_fraction(use):
    assert use(lazy(Fraction(7, 3))) == use(Fraction(7, 3))


@pytest.mark.parametrize("gamma", ["0", "1/100", "1/2", "2/3", "999/1000", GOLDEN, 1 - Fraction(1, 10**20), "1"])
def test_a_view_gives_the_exact_weights_of_its_copy(gamma):
    for seed in range(4):
        random, (referee, views), exact, kept = Random(seed), game(gamma), [0] * 8, []
        for classifier in [1, 1, 2, *[random.getrandbits(8) for _ in range(seed * 5)], *random.choices([0, 255], k=90)]:
            show(referee, classifier)
            exact = [Fraction(gamma) * old + (classifier >> node & 1) for node, old in enumerate(exact)]
            for nodes in ([0, 1], random.choices(range(8), k=2)):
                a, b = (views[node // 4].weight(node % 4) for node in nodes)
                lead, relation = exact[nodes[0]] - exact[nodes[1]], random.choice(RELATIONS)
                assert relation(a, b) is relation(a - b, 0) is relation(0, b - a) is relation(lead, 0)
                kept.append((a - b, lead))
        random.shuffle(kept)
        assert all(number == lead for number, lead in kept)


@pytest.mark.parametrize("gamma", ["1/3", "9/10"])
def test_clear_comparisons_ties_and_faded_leads_need_no_exact_weights(gamma, monkeypatch):
    referee, (view, _) = game(gamma)
    monkeypatch.delattr(Weights, "after")
    show(referee, 0b1001)
    for _ in range(1000):
        show(referee, 0b1000)
        faded, never, also_never, always = map(view.weight, range(4))
        assert faded > never == also_never
        assert faded - never > 0 == never - also_never
        assert Fraction(gamma) * (always - faded) / 2 + 1 > 1
