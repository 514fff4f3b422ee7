"""`bandit attack`: how much can an arm gain by lying to a mechanism, and where do the arms settle?"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names
from lowerbounds.bandits.commands.attack_result import ArmReply, BanditAttack, Equilibrium
from lowerbounds.bandits.commands.names import CodeLike, InstanceLike
from lowerbounds.bandits.commands.setting import GAME, ROUNDS, RUNS, save_plot, set_up_game
from lowerbounds.bandits.equilibrium import double_oracle
from lowerbounds.bandits.exact import QUICK_STEPS, BestReply
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.pacing import FEWEST_RUNS, Pace, paced
from lowerbounds.bandits.replies import MEASURING, ReplySearch
from lowerbounds.bandits.simulation import (
    ArmStrategy,
    Profile,
    check_repeatable,
    deviating,
    honesty,
    simulate,
)
from lowerbounds.bandits.statistics import Estimate, estimate, runs_to_refute
from lowerbounds.bandits.witness import BanditWitness, Quantity, measure
from lowerbounds.core.betting import RISK
from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number

EPSILON = "sqrt(T*log(T))"

_EQUILIBRIUM_SECONDS = (30, 120)
_MOST_DEFAULT_RUNS = 2000
_FEW_ARMS = 5
"""With more arms than this, the replies of all arms share the runs that so many would get."""


@command(
    *GAME,
    replace(
        shared.CLAIM,
        help="An upper bound on the gain, such as 'sqrt(T)'; or 'regret <= EXPR', or 'equilibrium-regret <= EXPR'.",
    ),
    Parameter(
        "equilibrium",
        help="Search for an equilibrium too. Default: yes.",
        type=bool,
        flags=("--equilibrium/--no-equilibrium",),
    ),
    Parameter("epsilon", "EXPR", "The gain that an equilibrium may leave. Default: sqrt(T*log(T))."),
    Parameter("exact", help="For ggtm: compute the exact best reply even if that is slow.", type=bool),
    replace(shared.TIMEOUT, help="Seconds to search. Default: 30 to 120, for the equilibrium."),
    replace(shared.MAX_STATES, help="Line-ups of strategies to try; the result is repeatable."),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds bandit attack ggtm mix --under-reporting --claim 'sqrt(T*log(T))'",
    sweepable=True,
)
def attack(
    mechanism: CodeLike,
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
    name, game, parameters = set_up_game(mechanism, instance, rounds, runs, seed, under_reporting, see_rivals, plot)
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
    searcher = ReplySearch(game, seed, budget.part(sparing=min(measuring, budget.left / 2)))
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
    save_plot(plot, name, game, profile, runs, seed)
    return BanditAttack(
        instance=name,
        witness=max(witnesses, key=lambda each: each.at_least, default=BanditWitness(deviation, "gain", None, RISK)),
        subject=subject,
        limit=limit,
        deviation=deviation,
        replies=tuple(ArmReply(*each) for each in zip(replies, gains, optima, strict=True)),
        equilibrium=settled,
        states=searcher.played,
        stopped=stopped,
    )


def _equilibrium(
    searcher: ReplySearch, replies: Sequence[ArmStrategy], tolerance: float, *, unlimited: bool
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
