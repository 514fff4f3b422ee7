"""Checking an upper bound on catalogue and random instances.

A bound is loose on small instances, so counting mistakes tests little. A check therefore also covers the invariant of
the proof in every state, and has an instance on which a naive learner exceeds the bound.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import NamedTuple

from lowerbounds.commands.confirm.result import Finding, Point
from lowerbounds.commands.confirm.settings import STATES, Grid, status_of
from lowerbounds.commands.hunt.small_instances import SmallInstance, random_small_instance
from lowerbounds.commands.names import LearnerLike, construction
from lowerbounds.commands.setting import GameOptions
from lowerbounds.commands.verify import verify
from lowerbounds.game.agents import Agents
from lowerbounds.game.instance import Instance

CHECKED = "checked by exhaustive search, not proved"
SMALL = ("star:k=3", "layered-tree:k1=2,k2=2", "layered-clique:k1=2,k2=1", "rook:m=2", "replicated-stars:n=2")
_STATES_OF_A_LARGE_GAME = 2_000


class Game(NamedTuple):
    name: str
    instance: Instance
    agents: Agents
    errors: int = 0
    rounds: int | None = None


@dataclass(frozen=True)
class Bound:
    """What is claimed for one learner, and the games on which it is checked."""

    learner: LearnerLike
    of: Callable[[Game], float]
    games: Iterable[Game]
    naive: str
    """A built-in learner that exceeds the bound in the game `telling`, which shows that the check can fail."""
    telling: Game
    name: str = ""
    is_randomized: bool = False
    """Its proof is about an average, and has no invariant to check."""


@dataclass(frozen=True)
class _Worst:
    """One learner's worst case in one game, beside its bound."""

    setting: str
    mistakes: float
    bound: float
    is_exact: bool
    """The count is the true worst case, and the invariant holds in every state."""
    broken: str | None


def _worst(learner: LearnerLike, bound: Bound, game: Game, states: int = STATES) -> _Worst:
    most = bound.of(game)
    rules: GameOptions = {"agents": game.agents, "errors": game.errors, "rounds": game.rounds}
    # A claim only cuts a lost search short, and with errors it would also be tried at each smaller number of them.
    result = verify(learner, game.instance, claim=None if game.errors else math.ceil(most), max_states=states, **rules)
    mistakes, invariant = math.inf if result.scope == "unbounded" else result.mistakes, result.invariant
    complete = "horizon" if game.rounds else "exact"
    is_exact = result.scope == complete and (
        bound.is_randomized or (invariant is not None and invariant.scope == complete)
    )
    setting = f"{bound.name}{' on ' * bool(bound.name)}{game.name}, {game.agents}"
    setting += f", OPT = {game.errors}" * bool(game.errors) + f", T = {game.rounds}" * bool(game.rounds)
    return _Worst(setting, mistakes, most, is_exact, None if invariant is None else invariant.message)


def checked(id: str, claim: str, rate_name: str, *bounds: Bound, remark: str = "") -> Finding:
    runs, naive = list[_Worst](), list[tuple[Bound, _Worst]]()
    for bound in bounds:
        runs += [_worst(bound.learner, bound, game) for game in bound.games]
        runs.append(_worst(bound.learner, bound, bound.telling, _STATES_OF_A_LARGE_GAME))
        naive.append((bound, _worst(bound.naive, bound, bound.telling, _STATES_OF_A_LARGE_GAME)))
    over, broken = [run for run in runs if run.mistakes > run.bound], [run for run in runs if run.broken]
    exact, nearest = sum(run.is_exact for run in runs), max(runs, key=lambda run: run.mistakes / (run.bound or 1))
    outcome = (
        f"None exceeds the bound; the nearest, {nearest.setting}, makes {nearest.mistakes:.4g} of {nearest.bound:.4g}."
    )
    if over:
        outcome = f"{over[0].setting} exceeds the bound, with {over[0].mistakes:.4g} against {over[0].bound:.4g}."
    elif broken:
        outcome = f"On {broken[0].setting} the proof's invariant is broken: {broken[0].broken}."
    others = "; ".join(
        f"{bound.naive} makes {'endless mistakes' if run.mistakes == math.inf else run.mistakes} on "
        f"{bound.telling.name}, where the bound is {run.bound:.4g}"
        for bound, run in naive
    )
    invariant = "" if bounds[0].is_randomized else " and the proof's invariant holds in every state"
    can_fail = all(run.mistakes > run.bound for _, run in naive)
    return Finding(
        id=id,
        claim=claim,
        status=status_of((bool(over or broken), "fails"), (can_fail and 2 * exact > len(runs), "confirmed")),
        evidence=CHECKED,
        computed=f"{len(runs)} catalogue and random games; in {exact} the worst case is exact{invariant}. "
        f"{outcome} For comparison, {others}. {remark}".strip(),
        value_name="worst case",
        rate_name=rate_name,
        points=tuple(Point(run.setting, run.mistakes, run.bound) for run in runs if run.mistakes < math.inf),
    )


def instances(grid: Grid, catalogue: Sequence[str], share: int = 1) -> Iterator[tuple[str, Instance]]:
    yield from ((name, construction(name).instance) for name in catalogue)
    random = Random(grid.seed)
    for number in range(grid.random_instances // share):
        yield f"random instance {number + 1}", random_small_instance(random, random.randint(3, 5)).instance()


def games_on(named: Iterable[tuple[str, Instance]], models: Sequence[Agents]) -> list[Game]:
    return [Game(name, instance, agents) for (name, instance), agents in product(named, models)]


def without_edges(nodes: int, agents: Agents, copies: int = 1) -> Game:
    """Each hypothesis labels one node. The dimension is 1, but to try them one by one costs a mistake for each."""
    instance = SmallInstance(nodes, frozenset(), frozenset(1 << node for node in range(nodes))).instance()
    return Game(f"{nodes} nodes without edges{f', d={copies}' * (copies > 1)}", instance.repeated(copies), agents)
