"""Results on label errors and randomized learners. We saw only parts of their papers: each row says which."""

import math
from fractions import Fraction
from functools import partial
from itertools import product

from lowerbounds.commands.attack import attack
from lowerbounds.commands.confirm.bound_checks import SMALL, Bound, Game, checked, games_on, instances, without_edges
from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import Grid, status_of
from lowerbounds.commands.names import construction
from lowerbounds.game.agents import Agents
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.proof_steps import CheckedBiasedMajority

_STAYING = Agents("revealed-arb", ties="stay")
_EXPLORING = Fraction(1, 4)
_RUNS = 30
_MARGIN = 3
"""Standard errors between a sample's mean and the count, before the row says on which side the mean lies."""


def biased_majority(grid: Grid) -> Finding:
    def most(game: Game) -> float:
        return 2 * (game.instance.k_out + 1) * (math.log(game.instance.size) + game.errors * math.log(2))

    plain = games_on(instances(grid, SMALL, share=6), [Agents("revealed-std"), _STAYING])
    games = [game._replace(errors=errors) for game in plain for errors in (0, 1, 2)]
    learner = partial(CheckedBiasedMajority, learner=LEARNERS["biased-majority"])
    return checked(
        "Ahmadi, Blum and Yang 2023",
        "Against revealed-std agents, or agents that stay, biased-majority makes at most 2(k_out + 1)(ln H + OPT ln 2) "
        "mistakes. We read only the paper's abstract, so the row is about our learner after it, with our constant.",
        "the bound",
        Bound(learner, most, games, "conservative", without_edges(16, _STAYING)),
    )


def uniform_mix(grid: Grid) -> Finding:
    def most(game: Game) -> float:
        return float(_EXPLORING * (game.rounds or 0)) + float(1 / _EXPLORING - 1) * math.log(game.instance.size)

    plain = games_on(instances(grid, SMALL, share=6), [_STAYING])
    games = [game._replace(rounds=rounds) for game in plain for rounds in grid.horizons[:2]]
    star = Game("star:k=3", construction("star:k=3").instance, _STAYING, rounds=25)
    return checked(
        "Hutton, Melrod and Shao 2026, Theorem 3",
        "Against agents that stay, uniform-mix expects at most pT + ((1 - p)/p) ln H mistakes in T rounds. We saw only "
        f"part of the paper, so the row is about the learner as we read it, with p = {_EXPLORING}.",
        "the bound",
        Bound(partial(LEARNERS["uniform-mix"], p=_EXPLORING), most, games, "soa", star, is_randomized=True),
    )


def hidden_index(grid: Grid) -> Finding:
    learners, points, margins = ("uniform-mix", "uniform-mix:p=1/50", "biased-majority", "conservative"), [], []
    for learner, rounds in product(learners, grid.horizons[-2:]):
        name = f"hidden-index:n={math.isqrt(rounds)}"
        result = attack(learner, name, rounds=rounds, runs=_RUNS, seed=grid.seed)
        points.append(Point(f"{learner} on {name}, T = {rounds}", result.mistakes, result.guarantee or 0))
        margins.append((result.mistakes - points[-1].rate, _MARGIN * (result.stderr or 0)))
    nearest = min(points, key=lambda point: point.value / point.rate)
    return Finding(
        id="Hutton, Melrod and Shao 2026, Theorem 6",
        claim="Against agents that stay, every randomized learner expects Ω(min(n, √T)) mistakes on some class of "
        "dimension 1. We saw only part of the paper, so the row is about its adversary as we read it, hidden-index.",
        status=status_of(
            (any(excess < -margin for excess, margin in margins), "fails"),
            (all(excess >= margin for excess, margin in margins), "confirmed"),
        ),
        evidence=f"sampled against {len(learners)} learners, not proved",
        computed=f"Each mean is of {_RUNS} games with a hidden target. The nearest to the promised count is "
        f"{nearest.setting}, with {nearest.value:.3g} against {nearest.rate:.3g}.",
        value_name="mean mistakes",
        rate_name="the promised count",
        points=tuple(points),
    )
