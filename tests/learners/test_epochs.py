"""The learner `epochs`: reference values, a second statement of it, and its proof's steps under attack."""

import math
from fractions import Fraction
from functools import cache
from random import Random

import pytest
from samples import random_instance

from lowerbounds import Agents, InputError, Instance, Problem, attack, check, hunt, prove, solve, verify
from lowerbounds.commands.confirm.bound_checks import Game
from lowerbounds.commands.confirm.upper_bounds import epochs_bound
from lowerbounds.core.claims import evaluate
from lowerbounds.game.referee import Referee
from lowerbounds.game.rules import Rules
from lowerbounds.learners.epochs import Epochs, waits
from lowerbounds.learners.soa_experts import uncovered
from lowerbounds.search.guesses import GreedyAdversary, GreedyStyle

BOUND = "(2*k_in*k_out + 1 + (1 + ln(2*k_in*k_out))/(1 - gamma))*(1 + ldim*ln(2*k_in*k_out)/ln(4/3))"


@pytest.mark.parametrize(
    ("m", "gamma", "patient", "epochs"),
    [(3, "99/100", 890, 366), (6, "99/100", 3887, 529), (9, "99/100", 8882, 619), (2, "999/1000", 3302, 2881)],
)
def test_against_the_rooks_adversary(m, gamma, patient, epochs):
    assert [attack(name, f"rook:m={m}", gamma=gamma).mistakes for name in ("patient", "epochs")] == [patient, epochs]


@pytest.mark.parametrize(
    ("instance", "gamma", "patient", "epochs"),
    [
        ("rook:m=2", "1/2", 13, 8),
        ("rook:m=2", "9/10", 49, 29),
        ("layered-clique:k1=2,k2=2", "0", 9, 7),
        ("replicated-stars:n=3", "9/10", 19, 30),
    ],
)
def test_exact_worst_cases(instance, gamma, patient, epochs):
    results = [verify(name, instance, gamma=gamma, max_states=100_000) for name in ("patient", "epochs")]
    assert [(each.mistakes, each.scope) for each in results] == [(patient, "exact"), (epochs, "exact")]
    assert results[1].invariant.scope == "exact"


@cache
def dimension(hypotheses):
    nodes = {v for h in hypotheses for v in h if any(v not in other for other in hypotheses)}
    sides = ([frozenset(h for h in hypotheses if (v in h) == y) for y in (0, 1)] for v in nodes)
    return max((1 + min(map(dimension, pair)) for pair in sides), default=0 if hypotheses else -1)


def fed(expert, node, label):
    return frozenset(h for h in expert if (node in h) == label)


class PlainEpochs:
    """The learner as the findings state it, on sets and fractions, with no merging and no rescaling."""

    def __init__(self, problem):
        self.graph, self.kappa, gamma = problem.graph, problem.k_in * problem.k_out, problem.agents.gamma
        self.r = next(j for j in range(1, 999) if gamma**j <= 1 - Fraction(1, 2 * self.kappa))
        self.tau = next(j for j in range(self.r, 999) if gamma**j + gamma**self.r <= 1)
        self.begin([(frozenset(problem.hypotheses), Fraction(1))])
        self.false_positives = []

    def begin(self, experts):
        self.active, self.benched, self.age = [each for each in experts if each[0]], [], 0
        self.total = sum(weight for _, weight in self.active)

    def says(self, expert, node):
        return dimension(fed(expert, node, 1)) > dimension(fed(expert, node, 0))

    def classifier(self):
        return {
            v for v in self.graph if sum(w for e, w in self.active if self.says(e, v)) >= self.total / (2 * self.kappa)
        }

    def update(self, node, label):
        positives = self.classifier()
        settled = self.age >= self.tau and not any(self.false_positives[-self.r :])
        self.age += 1
        self.false_positives.append(node in positives and not label)
        if self.false_positives[-1]:
            self.benched += [(fed(e, node, 0), w / 2) for e, w in self.active if self.says(e, node)]
            self.active = [(e, w) for e, w in self.active if not self.says(e, node)]
            if sum(w for _, w in self.active) <= self.total / 2:
                self.begin(self.active + self.benched)
        elif label and node not in positives and settled:
            near = {
                u for x in self.graph.predecessors(node) if positives.isdisjoint(self.graph[x]) for u in self.graph[x]
            }
            blind = [(e, w) for e, w in self.active if not any(self.says(e, u) for u in near)]
            children = [(fed(e, u, 1), w / (2 * len(near))) for e, w in blind for u in near]
            self.begin([each for each in self.active if each not in blind] + children + self.benched)


@pytest.mark.parametrize("ties", ["arbitrary", "stay"])
@pytest.mark.parametrize("gamma", ["0", "1/2", "4/5"])
def test_it_plays_as_its_statement_does(gamma, ties):
    agents, mistakes = Agents("weighted", gamma=gamma, ties=ties), 0
    for seed in range(25):
        instance = Instance(*random_instance(seed, most_nodes=6))
        problem, referee = Problem(instance, agents), Referee(Rules(instance, agents))
        ours, plain = Epochs(problem), PlainEpochs(problem)
        adversary = GreedyAdversary(referee, GreedyStyle(seed=seed, noise=0.2), quiet=100)
        for _ in range(70):
            assert set(ours.classifier()) == plain.classifier(), seed
            referee.play(positives := ours.classifier().mask, step := adversary.step(positives))
            for learner in (ours, plain):
                learner.update(instance.nodes[step.node], step.label)
        assert referee.mistakes <= epochs_bound(Game("", instance, agents))
        mistakes += referee.mistakes
    assert mistakes > 25


def test_the_waits_are_within_their_closed_form():
    for degrees in (1, 2, 9, 289, 10_000):
        for gamma in map(Fraction, ("0", "1/100", "1/2", "9/10", "99/100", "999/1000")):
            settle, pause = waits(gamma, degrees)
            assert settle + degrees * (pause + 1) <= 2 * degrees + 1 + (1 + math.log(2 * degrees)) / (1 - gamma)


@pytest.mark.parametrize("gamma", ["0", "1/2", "9/10"])
def test_a_hunt_finds_nothing(gamma):
    result = hunt("epochs", claim=BOUND, gamma=gamma, instances=150)
    assert result.verdict == "inconclusive" and result.covered["settled"] > 50


@pytest.mark.parametrize("without", ["settle=1", "pause=0"])
def test_without_either_wait_the_invariant_breaks(without):
    result = hunt(f"epochs:{without}", gamma="3/4", instances=3000)
    assert (result.verdict, result.refutation.invariant.scope) == ("refuted", "broken")
    assert check(result.trace, learner=f"epochs:{without}").fault.kind == "invariant"


def test_each_copy_has_its_own_epochs():
    result = attack("epochs", "rook:m=4,d=12", gamma="9/10")
    assert result.guarantee_met and result.invariant.scope == "sample"
    assert verify("epochs", "star:k=2,d=2", gamma="1/2").invariant.scope == "exact"


@pytest.mark.parametrize("agents", [Agents("revealed-arb"), Agents("weighted", gamma=1)], ids=str)
def test_it_needs_a_discount_below_1(agents):
    with pytest.raises(InputError, match="gamma below 1"):
        attack("epochs", "rook:m=2", agents=agents)


def test_targets_that_no_expert_covers():
    random = Random(0)
    for _ in range(200):
        experts = [tuple(random.getrandbits(3) | random.getrandbits(3) for _ in range(3)) for _ in range(5)]
        alive = [random.randint(1, 7) for _ in range(3)]
        targets = [(a, b, c) for a in range(3) for b in range(3) for c in range(3)]
        lost = [
            target
            for target in targets
            if all(mask >> h & 1 for mask, h in zip(alive, target, strict=True))
            and not any(all(mask >> h & 1 for mask, h in zip(e, target, strict=True)) for e in experts)
        ]
        assert uncovered(experts, alive) == next(iter(lost), None)


def test_hubs_force_the_product_of_unequal_degrees():
    result = prove("hubs", gamma="all")
    assert (result.verdict, result.formula, result.formulas["k_in"]) == ("holds", "d*(m*m*s - 1)", "2*m")
    assert evaluate(result.formulas["k_out"], {"m": lambda: 4, "s": lambda: 9}).value == (2 * 4 - 1) * (9 + 2)
    assert prove("hubs:m=1,s=3", method="play").verdict == "holds"
    assert solve("hubs:m=2,s=2", agents="revealed-arb").mistakes == 7
