"""The upper bounds of Shao, Xie and Yang (2025), and ours for `epochs`, checked on catalogue and random instances.

A bound is loose on small instances, so counting mistakes tests little. Each row therefore also checks the invariant of
its proof in every state, and has an instance on which a naive learner exceeds the bound.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from random import Random

from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import REVEALED, STATES, Grid, status_of, weighted
from lowerbounds.commands.hunt.small_instances import SmallInstance, random_small_instance
from lowerbounds.commands.names import LearnerLike, construction
from lowerbounds.commands.solve import solve
from lowerbounds.commands.verify import verify
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.epochs import waits
from lowerbounds.learners.patient import patience
from lowerbounds.learners.proof_steps import CheckedConservative, CheckedPatient

CHECKED = "checked by exhaustive search, not proved"
_SMALL = ("star:k=3", "layered-tree:k1=2,k2=2", "layered-clique:k1=2,k2=1", "rook:m=2", "replicated-stars:n=2")
_STATES_OF_A_LARGE_GAME = 2_000

Game = tuple[str, Instance, Agents]


@dataclass(frozen=True)
class _Bound:
    """What is claimed for one learner, and the games on which it is checked."""

    learner: LearnerLike
    of: Callable[[Instance, Agents], float]
    games: Iterable[Game]
    naive: str
    """A built-in learner that exceeds the bound in the game `telling`, which shows that the check can fail."""
    telling: Game
    name: str = ""


@dataclass(frozen=True)
class _Worst:
    """One learner's worst case in one game, beside its bound."""

    setting: str
    mistakes: float
    bound: float
    is_exact: bool
    """The count is the true worst case, and the invariant holds in every state."""
    broken: str | None


def _worst(learner: LearnerLike, bound: _Bound, game: Game, states: int = STATES) -> _Worst:
    name, instance, agents = game
    most = bound.of(instance, agents)
    result = verify(learner, instance, agents=agents, claim=math.floor(most), max_states=states)
    mistakes, invariant = math.inf if result.scope == "unbounded" else result.mistakes, result.invariant
    is_exact = result.scope == "exact" and invariant is not None and invariant.scope == "exact"
    setting = f"{bound.name}{' on ' * bool(bound.name)}{name}, {agents}"
    return _Worst(setting, mistakes, most, is_exact, None if invariant is None else invariant.message)


def _checked(id: str, claim: str, rate_name: str, *bounds: _Bound, remark: str = "") -> Finding:
    runs, naive = list[_Worst](), list[tuple[_Bound, _Worst]]()
    for bound in bounds:
        runs += [_worst(bound.learner, bound, game) for game in bound.games]
        runs.append(_worst(bound.learner, bound, bound.telling, _STATES_OF_A_LARGE_GAME))
        naive.append((bound, _worst(bound.naive, bound, bound.telling, _STATES_OF_A_LARGE_GAME)))
    over, broken = [run for run in runs if run.mistakes > run.bound], [run for run in runs if run.broken]
    exact, nearest = sum(run.is_exact for run in runs), max(runs, key=lambda run: run.mistakes / (run.bound or 1))
    outcome = (
        f"None exceeds the bound; the nearest, {nearest.setting}, makes {nearest.mistakes} of {nearest.bound:.4g}."
    )
    if over:
        outcome = f"{over[0].setting} exceeds the bound, with {over[0].mistakes} against {over[0].bound:.4g}."
    elif broken:
        outcome = f"On {broken[0].setting} the proof's invariant is broken: {broken[0].broken}."
    others = "; ".join(
        f"{bound.naive} makes {'endless mistakes' if run.mistakes == math.inf else run.mistakes} on "
        f"{bound.telling[0]}, where the bound is {run.bound:.4g}"
        for bound, run in naive
    )
    can_fail = all(run.mistakes > run.bound for _, run in naive)
    return Finding(
        id=id,
        claim=claim,
        status=status_of((bool(over or broken), "fails"), (can_fail and 2 * exact > len(runs), "confirmed")),
        evidence=CHECKED,
        computed=f"{len(runs)} catalogue and random games; in {exact} the worst case is exact and the proof's "
        f"invariant holds in every state. {outcome} For comparison, {others}. {remark}".strip(),
        value_name="worst case",
        rate_name=rate_name,
        points=tuple(Point(run.setting, run.mistakes, run.bound) for run in runs if run.mistakes < math.inf),
    )


def _instances(grid: Grid, catalogue: Sequence[str], share: int = 1) -> Iterator[tuple[str, Instance]]:
    yield from ((name, construction(name).instance) for name in catalogue)
    random = Random(grid.seed)
    for number in range(grid.random_instances // share):
        yield f"random instance {number + 1}", random_small_instance(random, random.randint(3, 5)).instance()


def _games(instances: Iterable[tuple[str, Instance]], models: Sequence[Agents]) -> list[Game]:
    return [(name, instance, agents) for (name, instance), agents in product(instances, models)]


def _without_edges(nodes: int, agents: Agents, copies: int = 1) -> Game:
    """Each hypothesis labels one node. The dimension is 1, but to try them one by one costs a mistake for each."""
    instance = SmallInstance(nodes, frozenset(), frozenset(1 << node for node in range(nodes))).instance()
    return f"{nodes} nodes without edges{f', d={copies}' * (copies > 1)}", instance.repeated(copies), agents


def _experts_bound(instance: Instance, _: Agents) -> float:
    degrees = (instance.k_out + 1) * (instance.k_in + 1)
    return 4 * degrees * math.log(2 * degrees) * instance.ldim


def theorem_3_1(grid: Grid) -> Finding:
    games = _games(_instances(grid, [*_SMALL, "layered-tree:k1=3,k2=3", "star:k=6"]), [REVEALED])
    return _checked(
        "Theorem 3.1",
        "Against revealed-arb agents, Algorithm 1 makes at most 4(k_out+1)(k_in+1) ln(2(k_out+1)(k_in+1)) times "
        "the mistake bound of the classical learner inside it.",
        "the bound over SOA",
        _Bound("experts", _experts_bound, games, "conservative", _without_edges(36, REVEALED)),
    )


def corollary_3_2(grid: Grid) -> Finding:
    twice = [(f"{name}, d=2", each.repeated(2)) for name, each in _instances(grid, _SMALL, share=3)]
    return _checked(
        "Corollary 3.2",
        "Over SOA, Algorithm 1 makes O(k_in k_out ln(k_in k_out) Ldim) mistakes.",
        "the bound of Theorem 3.1",
        _Bound("experts", _experts_bound, _games(twice, [REVEALED]), "conservative", _without_edges(36, REVEALED, 2)),
        remark="Each game has two copies, so that the Littlestone dimension is above 1.",
    )


def _patient(inner: str) -> LearnerLike:
    return partial(CheckedPatient, learner=LEARNERS["patient"], inner=LEARNERS[inner])


def _twice_the_class(games: Iterable[Game], name: str = "") -> _Bound:
    learner = partial(CheckedConservative, learner=LEARNERS["conservative"])
    star = "star:k=3", construction("star:k=3").instance, Agents("weighted", gamma="1/2")
    return _Bound(learner, lambda instance, _: 2 * instance.size, games, "soa", star, name)


def theorem_4_1(grid: Grid) -> Finding:
    def slowed(instance: Instance, agents: Agents) -> float:
        return patience(agents.discount) * (_experts_bound(instance, agents) + 1) - 1

    models = weighted("1/4", "1/2")
    games = _games(_instances(grid, _SMALL, share=4), models)
    return _checked(
        "Theorem 4.1",
        "Against weighted agents some learner makes O(min(d k_in k_out ln(k_in k_out)/(1 - γ), |H|)) mistakes.",
        "its side of the minimum",
        _Bound(_patient("experts"), slowed, games, "conservative", _without_edges(70, models[0]), "patient"),
        _twice_the_class(games, "conservative"),
        remark="Algorithm 3 around Algorithm 1 is held to the first term, with Lemma 4.3 as corrected, and Algorithm "
        "2 to the second.",
    )


def lemma_4_2(grid: Grid) -> Finding:
    games = _games(_instances(grid, [*_SMALL, "replicated-stars:n=3"], share=2), weighted("0", "1/2", "9/10"))
    claim = "Against weighted agents Algorithm 2 makes at most 2|H| mistakes."
    finding = _checked("Lemma 4.2", claim, "2|H|", _twice_the_class(games))
    met = sum(point.value == point.rate - 1 for point in finding.points)
    remark = f"{met} games reach 2|H| - 1, which takes a false negative in round 1 that the proof does not count."
    return replace(finding, computed=f"{finding.computed} {remark}")


def lemma_4_3(grid: Grid) -> Finding:
    def corrected_bound(instance: Instance, agents: Agents) -> float:
        return patience(agents.discount) * (solve(instance, agents=REVEALED).upper + 1) - 1

    models = weighted("0", "1/2")
    games, telling = _games(_instances(grid, _SMALL, share=3), models), _without_edges(8, models[0])
    bound = _Bound(_patient("optimal"), corrected_bound, games, "conservative", telling)
    corrected = _checked("Lemma 4.3", "", "Φ(M + 1) - 1", bound)
    if corrected.status != "confirmed":
        over = []
    else:  # Φ·M is Φ - 1 below the corrected bound
        stated = [
            point.rate + 1 - patience(game[2].discount) for point, game in zip(corrected.points, games, strict=False)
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


def epochs_bound(instance: Instance, agents: Agents) -> float:
    degrees = instance.k_in * instance.k_out
    settle, pause = waits(agents.discount, degrees)
    epochs = instance.copies + instance.ldim * math.log(2 * degrees) / math.log(4 / 3)
    return (settle + degrees * (pause + 1)) * epochs


def costs_add(grid: Grid) -> Finding:
    models = [*weighted("0", "1/2", "3/4"), Agents("weighted", gamma="1/2", ties="stay")]
    games = _games(_instances(grid, [*_SMALL, "hubs:m=1,s=2"], share=5), models)
    return _checked(
        "the costs add",
        "Against weighted agents the learner epochs makes O((k_in k_out + ln(k_in k_out)/(1 - γ)) ln(k_in k_out) d) "
        "mistakes: the sum of the two costs, where Theorem 4.1 has their product. This claim is ours.",
        "the bound for epochs",
        _Bound("epochs", epochs_bound, games, "conservative", _without_edges(16, models[1])),
    )
