"""The upper bounds of Shao, Xie and Yang (2025), and ours for `epochs`."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from lowerbounds.commands.confirm.bound_checks import (
    CHECKED,
    SMALL,
    Bound,
    Game,
    checked,
    games_on,
    instances,
    without_edges,
)
from lowerbounds.commands.confirm.result import Finding
from lowerbounds.commands.confirm.settings import REVEALED, Grid, weighted
from lowerbounds.commands.names import LearnerLike, construction
from lowerbounds.commands.solve import solve
from lowerbounds.game.agents import Agents
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.epochs import waits
from lowerbounds.learners.patient import patience
from lowerbounds.learners.proof_steps import CheckedConservative, CheckedPatient


def _experts_bound(game: Game) -> float:
    instance = game.instance
    degrees = (instance.k_out + 1) * (instance.k_in + 1)
    return 4 * degrees * math.log(2 * degrees) * instance.ldim


def theorem_3_1(grid: Grid) -> Finding:
    games = games_on(instances(grid, [*SMALL, "layered-tree:k1=3,k2=3", "star:k=6"]), [REVEALED])
    return checked(
        "Theorem 3.1",
        "Against revealed-arb agents, Algorithm 1 makes at most 4(k_out+1)(k_in+1) ln(2(k_out+1)(k_in+1)) times "
        "the mistake bound of the classical learner inside it.",
        "the bound over SOA",
        Bound("experts", _experts_bound, games, "conservative", without_edges(36, REVEALED)),
    )


def corollary_3_2(grid: Grid) -> Finding:
    twice = [(f"{name}, d=2", each.repeated(2)) for name, each in instances(grid, SMALL, share=3)]
    return checked(
        "Corollary 3.2",
        "Over SOA, Algorithm 1 makes O(k_in k_out ln(k_in k_out) Ldim) mistakes.",
        "the bound of Theorem 3.1",
        Bound("experts", _experts_bound, games_on(twice, [REVEALED]), "conservative", without_edges(36, REVEALED, 2)),
        remark="Each game has two copies, so that the Littlestone dimension is above 1.",
    )


def _patient(inner: str) -> LearnerLike:
    return partial(CheckedPatient, learner=LEARNERS["patient"], inner=LEARNERS[inner])


def _twice_the_class(games: Iterable[Game], name: str = "") -> Bound:
    learner = partial(CheckedConservative, learner=LEARNERS["conservative"])
    star = Game("star:k=3", construction("star:k=3").instance, Agents("weighted", gamma="1/2"))
    return Bound(learner, lambda game: 2 * game.instance.size, games, "soa", star, name)


def theorem_4_1(grid: Grid) -> Finding:
    def slowed(game: Game) -> float:
        return patience(game.agents.discount) * (_experts_bound(game) + 1) - 1

    models = weighted("1/4", "1/2")
    games = games_on(instances(grid, SMALL, share=4), models)
    return checked(
        "Theorem 4.1",
        "Against weighted agents some learner makes O(min(d k_in k_out ln(k_in k_out)/(1 - γ), |H|)) mistakes.",
        "its side of the minimum",
        Bound(_patient("experts"), slowed, games, "conservative", without_edges(70, models[0]), "patient"),
        _twice_the_class(games, "conservative"),
        remark="Algorithm 3 around Algorithm 1 is held to the first term, with Lemma 4.3 as corrected, and Algorithm "
        "2 to the second.",
    )


def lemma_4_2(grid: Grid) -> Finding:
    games = games_on(instances(grid, [*SMALL, "replicated-stars:n=3"], share=2), weighted("0", "1/2", "9/10"))
    claim = "Against weighted agents Algorithm 2 makes at most 2|H| mistakes."
    finding = checked("Lemma 4.2", claim, "2|H|", _twice_the_class(games))
    met = sum(point.value == point.rate - 1 for point in finding.points)
    remark = f"{met} games reach 2|H| - 1, which takes a false negative in round 1 that the proof does not count."
    return replace(finding, computed=f"{finding.computed} {remark}")


def lemma_4_3(grid: Grid) -> Finding:
    def corrected_bound(game: Game) -> float:
        return patience(game.agents.discount) * (solve(game.instance, agents=REVEALED).upper + 1) - 1

    models = weighted("0", "1/2")
    games, telling = games_on(instances(grid, SMALL, share=3), models), without_edges(8, models[0])
    bound = Bound(_patient("optimal"), corrected_bound, games, "conservative", telling)
    corrected = checked("Lemma 4.3", "", "Φ(M + 1) - 1", bound)
    if corrected.status != "confirmed":
        over = []
    else:  # Φ·M is Φ - 1 below the corrected bound
        stated = [
            point.rate + 1 - patience(game.agents.discount)
            for point, game in zip(corrected.points, games, strict=False)
        ]
        over = [(point, most) for point, most in zip(corrected.points, stated, strict=False) if point.value > most]
    example = f" On {over[0][0].setting} it makes {over[0][0].value}, and Φ·M is {over[0][1]}." if over else ""
    found = (
        f"Around the optimal learner, {len(over)} of {len(games)} games exceed Φ·M, which leaves out the mistakes "
        f"after the last update.{example} "
    )
    return replace(
        corrected,
        claim="Algorithm 3 makes at most Φ·M mistakes around a learner that makes at most M when revealed.",
        status="corrected" if over else corrected.status,
        evidence=f"{'a checked counterexample; the correction is ' * bool(over)}{CHECKED}",
        computed=f"{found * bool(over)}Against Φ(M + 1) - 1: {corrected.computed}",
    )


def epochs_bound(game: Game) -> float:
    instance = game.instance
    degrees = instance.k_in * instance.k_out
    settle, pause = waits(game.agents.discount, degrees)
    epochs = instance.copies + instance.ldim * math.log(2 * degrees) / math.log(4 / 3)
    return (settle + degrees * (pause + 1)) * epochs


def costs_add(grid: Grid) -> Finding:
    models = [*weighted("0", "1/2", "3/4"), Agents("weighted", gamma="1/2", ties="stay")]
    games = games_on(instances(grid, [*SMALL, "hubs:m=1,s=2"], share=5), models)
    return checked(
        "the costs add",
        "Against weighted agents the learner epochs makes O((k_in k_out + ln(k_in k_out)/(1 - γ)) ln(k_in k_out) d) "
        "mistakes: the sum of the two costs, where Theorem 4.1 has their product. This claim is ours.",
        "the bound for epochs",
        Bound("epochs", epochs_bound, games, "conservative", without_edges(16, models[1])),
    )
