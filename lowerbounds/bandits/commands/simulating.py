"""`bandit run`, `bandit attack` and `bandit replay`."""

import math
import warnings
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from lowerbounds.api.declaration import command
from lowerbounds.bandits.commands import names
from lowerbounds.bandits.commands.attack_result import BanditAttack, Equilibrium, Reply
from lowerbounds.bandits.commands.names import ArmsLike, InstanceLike, PlayerLike
from lowerbounds.bandits.commands.result import BanditReplay, BanditRun
from lowerbounds.bandits.equilibrium import adaptation, double_oracle
from lowerbounds.bandits.exact import QUICK_STEPS, BestReply
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import Linear
from lowerbounds.bandits.pacing import FEWEST_RUNS, Pace, paced
from lowerbounds.bandits.replies import MEASURING, Searcher
from lowerbounds.bandits.simulation import (
    ArmStrategy,
    History,
    Profile,
    check_repeatable,
    deviating,
    honesty,
    pure,
    simulate,
)
from lowerbounds.bandits.statistics import RISK, Estimate, estimate, runs_to_refute
from lowerbounds.bandits.witness import BanditWitness, Quantity, measure, read_witness
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.limits import within_limit
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number, whole
from lowerbounds.core.specs import parse_spec

ROUNDS = 1000
RUNS = 200
EPSILON = "sqrt(T*log(T))"

_EQUILIBRIUM_SECONDS = (30, 120)
_MOST_DEFAULT_RUNS = 2000
_MOST_ROUNDS_IN_ALL = 10**10
_MOST_RUNS_OF_ARMS = 10**7
_MOST_EPOCHS = 1000
_PROBE_RUNS = 4
_FEW_ARMS = 5
"""With more arms than this, the replies of all arms share the runs that so many would get."""


@command
def run(
    mechanism: PlayerLike,
    instance: InstanceLike,
    *,
    arms: ArmsLike | None = None,
    claim: Number | None = None,
    rounds: int = ROUNDS,
    runs: int = RUNS,
    seed: int = 0,
    under_reporting: bool = False,
    see_rivals: bool = False,
    epochs: int = 0,
    plot: PathLike | None = None,
) -> BanditRun:
    """Play a mechanism against given arms, honest by default. `claim` bounds the expected regret.

    With θ unknown, `epochs` first lets all arms adapt their features over that many games.
    """
    name, game, parameters = _pose(mechanism, instance, rounds, runs, seed, under_reporting, see_rivals, plot)
    limit = None if claim is None else names.claim(claim, ["regret"], game, parameters)[1]
    profile = pure(*names.strategies(arms, game))
    check_repeatable(game, profile)
    if whole(epochs, "epochs", 0):
        if not isinstance(game.instance, Linear) or profile != honesty(game) or epochs > _MOST_EPOCHS:
            raise InputError(f"epochs, at most {_MOST_EPOCHS:,}, needs θ to be unknown and the arms to start honest.")
        searcher = Searcher(game, seed, Budget(math.inf))
        *_, profile = profile, *islice(adaptation(game, game.instance, searcher, _PROBE_RUNS), epochs)
    witness = BanditWitness(measure(game, profile, runs, (seed, MEASURING, 0)), "regret", limit, RISK)
    _plot(plot, name, game, profile, runs, seed)
    return BanditRun(instance=name, witness=witness)


@command
def attack(
    mechanism: PlayerLike,
    instance: InstanceLike,
    *,
    claim: Number | None = None,
    rounds: int = ROUNDS,
    runs: int | None = None,
    seed: int = 0,
    under_reporting: bool = False,
    see_rivals: bool = False,
    equilibrium: bool = True,
    epsilon: Number | None = None,
    exact: bool = False,
    timeout: float | None = None,
    max_states: int | None = None,
    plot: PathLike | None = None,
) -> BanditAttack:
    """Search for the most profitable deviation from honesty, and for an equilibrium within `epsilon`.

    What is found is measured again on `runs` fresh runs: by default 200, or up to 2,000 for the deviation if
    refuting a claim on its gain takes more. `claim` bounds the gain, unless it is written as
    `regret <= ...` or `equilibrium-regret <= ...`. `exact` insists on the dynamic programme, however slow.
    Without `timeout` or `max_states`, the first search runs to its end and the second gets 30 to 120 seconds.
    """
    runs, most_runs = (RUNS, _MOST_DEFAULT_RUNS) if runs is None else (runs, runs)
    name, game, parameters = _pose(mechanism, instance, rounds, runs, seed, under_reporting, see_rivals, plot)
    subjects = ["gain", "regret", *["equilibrium-regret"] * equilibrium]
    subject, limit = ("gain", None) if claim is None else names.claim(claim, subjects, game, parameters)
    tolerance = names.bound(EPSILON if epsilon is None else epsilon, game, parameters).value
    if not 0 <= tolerance < 10**12:
        raise InputError(f"epsilon must lie between 0 and 10^12, not {str(epsilon)[:40]}.")
    if epsilon is not None and not equilibrium:
        no_effect("--epsilon", "no equilibrium is searched for")
    unlimited = timeout is None and max_states is None
    budget = Budget(math.inf if unlimited else timeout, max_states)
    honest = honesty(game)
    check_repeatable(game, honest)
    optima = _exact_gains(game, budget.part(1 / 2), insist=exact)

    wanted = min(runs, max(FEWEST_RUNS, runs * _FEW_ARMS // game.instance.arms))
    few, measuring = Pace(wanted, 0) if timeout is None else paced(game, wanted, budget.left / 4)
    searcher = Searcher(game, seed, budget.part(sparing=min(measuring, budget.left / 2)))
    replies = searcher.best_replies(honest)
    stopped = searcher.stopped
    gains, regrets = _effects(game, honest, replies, few, (seed, MEASURING, 1))
    found = None
    if equilibrium:
        states, searcher.budget = searcher.budget.states, budget.part(sparing=2 * measuring)
        searcher.budget.states = states
        found = _equilibrium(searcher, replies, float(tolerance), unlimited=unlimited)
    paying = [arm for arm, gain in enumerate(gains) if gain.mean > 2 * (gain.stderr or 0)]
    winner = max(paying, key=lambda arm: gains[arm].mean, default=None)
    profile = honest if winner is None else deviating(honest, winner, replies[winner])
    needed = 0
    if winner is not None and limit is not None and subject == "gain" and abs(limit.value) < game.rounds:
        # Fixed from other runs, before the test begins, so the risk of the test stands.
        needed = runs_to_refute(gains[winner], few, float(limit.value), -game.rounds)
    deviation = measure(game, profile, max(runs, min(needed, most_runs)), (seed, MEASURING, 2), winner)
    if winner is not None:
        gains[winner] = deviation.estimate("gain")
    settled = None
    if found is not None:
        mixed, answers, ended, searched = found
        if mixed == honest and answers == replies and not searched:  # the search got nowhere, and this is measured
            temptations, taken = gains, deviation.honest_side()
        else:
            temptations, _ = _effects(game, mixed, answers, few, (seed, MEASURING, 3))
            taken = measure(game, mixed, runs * few // wanted if subject == "gain" else runs, (seed, MEASURING, 4))
        temptation = max(temptations, key=lambda gain: gain.mean)
        settled = Equilibrium(taken, temptation, float(tolerance), ended, searched)

    tested = [deviation] if subject != "equilibrium-regret" else []
    if subject == "regret" and paying and (worst := max(paying, key=regrets.__getitem__)) != winner:
        tested.append(measure(game, deviating(honest, worst, replies[worst]), runs, (seed, MEASURING, 5), worst))
    tested += [settled.measurement] if settled and settled.converged and subject != "gain" else []
    quantity: Quantity = "gain" if subject == "gain" else "regret"
    witnesses = [BanditWitness(each, quantity, limit, RISK / len(tested)) for each in tested]
    _plot(plot, name, game, profile, runs, seed)
    return BanditAttack(
        instance=name,
        witness=max(witnesses, key=lambda each: each.at_least, default=BanditWitness(deviation, "gain", None, RISK)),
        subject=subject,
        limit=limit,
        deviation=deviation,
        replies=tuple(Reply(*each) for each in zip(replies, gains, optima, strict=True)),
        equilibrium=settled,
        states=searcher.played,
        stopped=stopped,
    )


@command
def replay(witness: PathLike, *, mechanism: PlayerLike | None = None, arms: ArmsLike | None = None) -> BanditReplay:
    """Take a saved measurement again, and test its claim again.

    A file that the witness names is never run: pass it as `mechanism`, or among `arms`.
    """
    file = read_witness(witness)
    player = names.mechanism(mechanism or _built_in(file.mechanism, "--mechanism"))
    game = BanditGame(player, names.in_file(witness, file.instance), file.rounds, file.under_reporting, file.see_rivals)
    _check_size(game, file.runs)
    if len(file.arms) != game.instance.arms:
        raise InputError(f"{witness} gives strategies to {len(file.arms)} arms, but has {game.instance.arms}.")
    profile = (
        pure(*names.strategies(arms, game))
        if arms
        else tuple(
            tuple((names.strategy(_built_in(each.strategy, "--arm"), game), each.probability) for each in mixture)
            for mixture in file.arms
        )
    )
    check_repeatable(game, profile)
    taken = measure(game, profile, file.runs, file.seed, file.deviator and file.deviator - 1)
    limit = None if file.claim is None else names.claim(file.claim, [file.quantity], game, {})[1]
    again = BanditWitness(taken, file.quantity, limit, min(file.risk, RISK))
    return BanditReplay(instance=f"from {witness}", witness=again, recorded=file.mean)


def _built_in(name: str, option: str) -> str:
    if parse_spec(name).file is not None:
        raise InputError(f"The witness names {name}, and is not trusted to run a file. Give it with {option}.")
    return name


def _pose(
    mechanism: PlayerLike,
    instance: InstanceLike,
    rounds: int,
    runs: int,
    seed: int,
    under_reporting: bool,
    see_rivals: bool,
    plot: PathLike | None,
) -> tuple[str, BanditGame, dict[str, Any]]:
    whole(seed, "seed", 0)
    name, built, parameters = names.instance(instance)
    game = BanditGame(names.mechanism(mechanism), built, whole(rounds, "rounds", 1), under_reporting, see_rivals)
    _check_size(game, runs)
    if plot is not None:
        from lowerbounds.bandits.views.plot import check_plottable

        check_plottable(plot)
    return name, game, parameters


def _check_size(game: BanditGame, runs: int) -> None:
    within_limit("rounds", whole(game.rounds, "rounds", 1))
    within_limit("runs", whole(runs, "runs", 1))
    if game.rounds * runs > _MOST_ROUNDS_IN_ALL or game.instance.arms * runs > _MOST_RUNS_OF_ARMS:
        limits = f"runs × rounds may be {_MOST_ROUNDS_IN_ALL:,}, and runs × arms {_MOST_RUNS_OF_ARMS:,}"
        raise InputError(f"Too many runs: {limits}.")


def _equilibrium(
    searcher: Searcher, replies: Sequence[ArmStrategy], tolerance: float, *, unlimited: bool
) -> tuple[Profile, Sequence[ArmStrategy], str | None, bool]:
    """A profile, the replies to it, the limit that the search met, and whether those replies were searched in full.

    Unless the user set a limit, they are, even if the search for the profile was cut short.
    """
    if unlimited:
        least, most = _EQUILIBRIUM_SECONDS
        searcher.budget = Budget(round(min(max(least, 20 * searcher.budget.elapsed), most)))
    profile, known, stopped = double_oracle(searcher, replies, tolerance)
    if unlimited:
        searcher.budget, searcher.stopped = Budget(math.inf), None
    thorough = None if searcher.stopped else searcher.best_replies(profile, known)
    if thorough is None or searcher.stopped:
        return profile, [each[-1] for each in known], searcher.stopped, False
    return profile, thorough, stopped, True


def _effects(
    game: BanditGame, profile: Profile, replies: Sequence[ArmStrategy], runs: int, seed: tuple[int, ...]
) -> tuple[list[Estimate], list[float]]:
    """What each arm gains by its reply, and the mean regrets if any reply changes something. Only those are played."""
    trials = [deviating(profile, arm, reply) for arm, reply in enumerate(replies)]
    played = list(dict.fromkeys([profile, *trials]))
    if len(played) == 1:
        return [estimate(np.zeros(runs))] * len(replies), []
    outcome, rows = simulate(game, played, runs, seed), [played.index(trial) for trial in trials]
    gains = [estimate(outcome.selections[row, arm] - outcome.selections[0, arm]) for arm, row in enumerate(rows)]
    return gains, outcome.regret[rows].mean(axis=1).tolist()


def _exact_gains(game: BanditGame, budget: Budget, *, insist: bool) -> Sequence[float | None]:
    """By dynamic programming, where that applies and is quick."""
    try:
        programmes = [BestReply(game, arm) for arm in range(game.instance.arms)]
        if insist or sum(each.steps for each in programmes) <= QUICK_STEPS:
            return [each.gain(budget) for each in programmes]
    except OutOfBudget as limit:
        if insist:
            warnings.warn(f"The exact best reply is left out: it stopped at {limit}.", stacklevel=1)
    except InputError:
        if insist:
            raise
    return [None] * game.instance.arms


def _plot(path: PathLike | None, name: str, game: BanditGame, profile: Profile, runs: int, seed: int) -> None:
    if path is not None:
        from lowerbounds.bandits.views.plot import history_figure
        from lowerbounds.views.plotting import save_figure

        history = History()
        simulate(game, [profile], min(runs, RUNS), (seed, MEASURING, 0), history=history)
        save_figure(history_figure(history, f"{game.mechanism.name} on {name}"), path)
