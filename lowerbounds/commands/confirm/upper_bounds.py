"""The upper bounds of Shao, Xie and Yang (2025), checked on catalogue and random instances."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import REVEALED, STATES, Grid, status_of, weighted
from lowerbounds.commands.hunt.small_instances import random_small_instance
from lowerbounds.commands.names import construction
from lowerbounds.commands.solve import solve
from lowerbounds.commands.verify import verify
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.learners.patient import patience

CHECKED = "checked by exhaustive search, not proved"
_SMALL = ("star:k=3", "layered-tree:k1=2,k2=2", "layered-clique:k1=2,k2=1", "rook:m=2", "replicated-stars:n=2")


@dataclass(frozen=True)
class _Worst:
    """One learner's worst case on one instance, beside the bound that is claimed for it."""

    setting: str
    mistakes: float
    bound: float
    exact: bool


def _worst(learner: str, name: str, instance: Instance, agents: Agents, bound: float) -> _Worst:
    result = verify(learner, instance, agents=agents, max_states=STATES)
    mistakes = math.inf if result.scope == "unbounded" else result.mistakes
    return _Worst(f"{name}, {agents}", mistakes, bound, result.scope == "exact")


def _upper_bound(id: str, claim: str, runs: Sequence[_Worst], rate_name: str, remark: str = "") -> Finding:
    exact, over = sum(run.exact for run in runs), [run for run in runs if run.mistakes > run.bound]
    outcome = f"{over[0].setting} exceeds it, with {over[0].mistakes}" if over else "none exceeds the bound"
    searched = f"Worst cases on {len(runs)} catalogue and random games, {exact} of them exact"
    return Finding(
        id=id,
        claim=claim,
        status=status_of((bool(over), "fails"), (2 * exact > len(runs), "confirmed")),
        evidence=CHECKED,
        computed=f"{searched}: {outcome}. {remark}".strip(),
        value_name="worst case",
        rate_name=rate_name,
        points=tuple(Point(run.setting, run.mistakes, run.bound) for run in runs if run.mistakes < math.inf),
    )


def _instances(grid: Grid, catalogue: Sequence[str], share: int = 1) -> Iterator[tuple[str, Instance]]:
    yield from ((name, construction(name).instance) for name in catalogue)
    random = Random(grid.seed)
    for number in range(grid.random_instances // share):
        yield f"random instance {number + 1}", random_small_instance(random, random.randint(3, 5)).instance()


def _experts_bound(instance: Instance) -> float:
    degrees = (instance.k_out + 1) * (instance.k_in + 1)
    return 4 * degrees * math.log(2 * degrees) * instance.ldim


def theorem_3_1(grid: Grid) -> Finding:
    games = _instances(grid, [*_SMALL, "layered-tree:k1=3,k2=3", "star:k=6"])
    return _upper_bound(
        "Theorem 3.1",
        "Against revealed-arb agents, Algorithm 1 makes at most 4(k_out+1)(k_in+1) ln(2(k_out+1)(k_in+1)) times "
        "the mistake bound of the classical learner inside it.",
        [_worst("experts", name, each, REVEALED, _experts_bound(each)) for name, each in games],
        "the bound over SOA",
    )


def corollary_3_2(grid: Grid) -> Finding:
    games = [(f"{name}, d=2", each.repeated(2)) for name, each in _instances(grid, _SMALL, share=3)]
    return _upper_bound(
        "Corollary 3.2",
        "Over SOA, Algorithm 1 makes O(k_in k_out ln(k_in k_out) Ldim) mistakes.",
        [_worst("experts", name, each, REVEALED, _experts_bound(each)) for name, each in games],
        "the bound of Theorem 3.1",
        "Each has two copies, so that the Littlestone dimension is above 1.",
    )


def theorem_4_1(grid: Grid) -> Finding:
    runs = []
    for (name, each), agents in product(_instances(grid, _SMALL, share=4), weighted("1/4", "1/2")):
        assert agents.gamma is not None
        slow = patience(agents.gamma) * (_experts_bound(each) + 1) - 1
        runs.append(_worst("patient", f"patient on {name}", each, agents, slow))
        runs.append(_worst("conservative", f"conservative on {name}", each, agents, 2 * each.size))
    return _upper_bound(
        "Theorem 4.1",
        "Against weighted agents some learner makes O(min(d k_in k_out ln(k_in k_out)/(1 - γ), |H|)) mistakes.",
        runs,
        "its side of the minimum",
        "Algorithm 3 around Algorithm 1 is held to the first term, with Lemma 4.3 as corrected, and Algorithm 2 to "
        "the second.",
    )


def lemma_4_2(grid: Grid) -> Finding:
    games = product(_instances(grid, [*_SMALL, "replicated-stars:n=3"], share=2), weighted("0", "1/2", "9/10"))
    runs = [_worst("conservative", name, each, agents, 2 * each.size) for (name, each), agents in games]
    met = sum(run.mistakes == run.bound - 1 for run in runs)
    return _upper_bound(
        "Lemma 4.2",
        "Against weighted agents Algorithm 2 makes at most 2|H| mistakes.",
        runs,
        "2|H|",
        f"{met} of them reach 2|H| - 1, which takes a false negative in round 1 that the proof does not count.",
    )


def lemma_4_3(grid: Grid) -> Finding:
    runs, stated = [], []
    for (name, each), agents in product(_instances(grid, _SMALL, share=3), weighted("0", "1/2")):
        assert agents.gamma is not None
        phi, inner = patience(agents.gamma), solve(each, agents=REVEALED).upper
        runs.append(_worst("patient:inner=optimal", name, each, agents, phi * (inner + 1) - 1))
        stated.append(phi * inner)
    over = [(run, bound) for run, bound in zip(runs, stated, strict=True) if run.mistakes > bound]
    corrected = _upper_bound("Lemma 4.3", "", runs, "Φ(M + 1) - 1")
    example = f" On {over[0][0].setting} it makes {over[0][0].mistakes}, and Φ·M is {over[0][1]}." if over else ""
    return replace(
        corrected,
        claim="Algorithm 3 makes at most Φ·M mistakes around a learner that makes at most M when revealed.",
        status="corrected" if over and corrected.status == "confirmed" else corrected.status,
        evidence=f"{'a checked counterexample; the correction is ' * bool(over)}{CHECKED}",
        computed=f"Around the optimal learner, {len(over)} of {len(runs)} games exceed Φ·M, which leaves out the "
        f"mistakes after the last update.{example} Against Φ(M + 1) - 1: {corrected.computed}",
    )
