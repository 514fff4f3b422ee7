"""`bandit attack`: how much can arms gain by lying to a mechanism, and where do they settle?"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.bandits.commands import names, strategy_names
from lowerbounds.bandits.commands.attack_result import BanditAttack
from lowerbounds.bandits.commands.attack_steps import AttackSteps
from lowerbounds.bandits.commands.names import ArmsLike, CodeLike, InstanceLike
from lowerbounds.bandits.commands.setting import ARMS, GAME, PROFILE, ROUNDS, RUNS, save_plot, set_up_game
from lowerbounds.bandits.measurement import Measurement
from lowerbounds.bandits.simulation import check_repeatable
from lowerbounds.bandits.strategies.profiles import deviating, pure
from lowerbounds.bandits.witness import BanditWitness
from lowerbounds.core.betting import RISK
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number
from lowerbounds.views.text import printable

EPSILON = "sqrt(T*log(T))"
TIMEOUT = 30

_LEAST_EFFORT, _MOST_EFFORT = 0.01, 100
_QUIET_SECONDS = 3


def _with_progress(attack: Callable[..., BanditAttack], typed: dict[str, Any]) -> Callable[..., BanditAttack]:
    """On the command line, say every few seconds what the search is doing."""
    started = last = time.monotonic()

    def announce(activity: str) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _QUIET_SECONDS:
            last = now
            print(printable(f"[{now - started:.0f} s] {activity}"), file=sys.stderr, flush=True)

    return partial(attack, progress=announce)


@command(
    *GAME,
    replace(ARMS, help="One more candidate for arm N, or for all, which the search also varies. May be repeated."),
    replace(PROFILE, help="Search for deviations from these strategies, and not from honesty. As --arm of `run`."),
    replace(
        shared.CLAIM,
        help="An upper bound on the gain, such as 'sqrt(T)'; or 'regret <= EXPR', 'equilibrium-regret <= EXPR' or "
        "'coalition-gain <= EXPR'.",
    ),
    Parameter(
        "equilibrium",
        help="Search for equilibria too. Default: yes.",
        type=bool,
        flags=("--equilibrium/--no-equilibrium",),
    ),
    Parameter(
        "coalitions",
        help="Search for joint deviations of two arms too. Default: as for equilibria.",
        type=bool,
        flags=("--coalitions/--no-coalitions",),
    ),
    Parameter("epsilon", "EXPR", "The gain that an equilibrium may leave. Default: sqrt(T*log(T))."),
    Parameter("exact", help="For ggtm: compute the exact best reply even if that is slow.", type=bool),
    Parameter("effort", "X", "Play X times as many runs in each step of the search. Default: 1.", type=float),
    replace(shared.TIMEOUT, help="Seconds until the report. Default: 30, or none with --max-states."),
    replace(shared.MAX_STATES, help="Line-ups of strategies to try; the result is repeatable."),
    shared.TRACE,
    *shared.LIMITS_AND_PRINTING,
    details="Example: lowerbounds bandit attack ggtm mix --under-reporting --claim 'sqrt(T*log(T))'",
    sweepable=True,
    in_terminal=_with_progress,
)
def attack(
    mechanism: CodeLike,
    instance: InstanceLike,
    *,
    arms: ArmsLike | None = None,
    profile: ArmsLike | None = None,
    claim: Number | None = None,
    rounds: int = ROUNDS,
    runs: int | None = None,
    seed: int = 0,
    under_reporting: bool = False,
    see_rivals: bool = False,
    max_norm: float | None = None,
    equilibrium: bool = True,
    coalitions: bool | None = None,
    epsilon: Number | None = None,
    exact: bool = False,
    effort: float = 1,
    timeout: float | None = None,
    max_states: int | None = None,
    plot: PathLike | None = None,
    progress: Callable[[str], object] | None = None,
) -> BanditAttack:
    """Search for profitable deviations from `profile`, which is honesty by default, and for equilibria.

    `arms` adds candidates to the search. What is found is measured again on `runs` fresh runs: by default 200, or
    up to 2,000 if refuting a claim on a gain takes more. `claim` bounds the gain of one arm, unless it is written as
    `regret <= ...`, `equilibrium-regret <= ...` or `coalition-gain <= ...`. `exact` insists on the dynamic
    programme, however slow. `progress` is called with a phrase as the search goes on.
    """
    rules = {"under_reporting": under_reporting, "see_rivals": see_rivals, "max_norm": max_norm}
    name, game, parameters = set_up_game(mechanism, instance, rounds, RUNS if runs is None else runs, seed, plot, rules)
    subjects = ["gain", "regret", *["equilibrium-regret"] * equilibrium]
    subjects += ["coalition-gain"] * (coalitions is not False and game.instance.arms > 1)
    subject, limit = ("gain", None) if claim is None else names.claim(claim, subjects, game, parameters)
    tolerance = names.bound(EPSILON if epsilon is None else epsilon, game, parameters).value
    if not 0 <= tolerance < 10**12:
        raise InputError(f"epsilon must lie between 0 and 10^12, not {str(epsilon)[:40]}.")
    if not (isinstance(effort, int | float) and _LEAST_EFFORT <= effort <= _MOST_EFFORT):
        raise InputError(f"effort must lie between {_LEAST_EFFORT} and {_MOST_EFFORT}, not {str(effort)[:40]}.")
    if epsilon is not None and not equilibrium:
        no_effect("--epsilon", "no equilibrium is searched for")
    budget = Budget(TIMEOUT if timeout is None and max_states is None else timeout, max_states)
    baseline, given = pure(*strategy_names.strategies(profile, game)), strategy_names.candidates(arms, game)
    check_repeatable(game, baseline)
    for strategy, arm in {each: arm for arm, own in enumerate(given) for each in own}.items():
        check_repeatable(game, deviating(baseline, [arm], [strategy]))

    steps = AttackSteps(game, baseline, given, seed, runs, effort, budget, progress)
    optima = steps.exact_gains(insist=exact, untimed=exact and timeout is None)
    bounds = {subject: float(limit.value)} if limit else {}
    alone = steps.deviation(bounds.get("gain"), optima)
    bounded = steps.bounded_deviation()
    wants_pair = (equilibrium if coalitions is None else coalitions) and game.instance.arms > 1
    pair = steps.coalition(alone, bounds[subject]) if subject == "coalition-gain" else None
    is_next = wants_pair and pair is None
    settled = steps.equilibria(alone, float(tolerance), leave_time=is_next) if equilibrium else []
    pair = steps.coalition(alone, None) if is_next else pair

    converged = [each.measurement for each in settled if each.converged]
    tested: list[Measurement] = converged
    if subject == "gain":
        tested = [alone.attempt]
    elif subject == "regret":
        tested = [steps.shown_profile(alone), *steps.most_harmful(alone), *converged]
    elif subject == "coalition-gain" and pair is not None:
        tested = [pair.attempt]
    looks = len(tested) + (subject == "regret")  # the deviation's runs decide which of two profiles is tested
    witnesses = [
        BanditWitness(each, "gain" if subject.endswith("gain") else "regret", limit, RISK / looks) for each in tested
    ]
    save_plot(plot, name, game, alone.measurement.profile, alone.attempt.runs, seed)
    return BanditAttack(
        instance=name,
        witness=max(
            witnesses,  # the worst on average is the one that the report shows, so it is taken if it refutes
            key=lambda each: (each.verdict == "refuted", each.measurement.estimate(each.quantity).mean),
            default=BanditWitness(alone.attempt, "gain", None, RISK),
        ),
        subject=subject,
        limit=limit,
        alone=alone,
        bounded=bounded,
        coalition=pair,
        equilibria=tuple(settled),
        states=steps.trials.played,
        stopped=alone.stopped,
        unfinished=tuple(steps.unfinished),
        met=next(iter(steps.unfinished.values()), None),
    )
