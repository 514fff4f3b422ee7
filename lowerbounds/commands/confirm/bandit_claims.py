"""The claims of the slides on strategic bandits, each tested on our instances. Every status comes from this run.

The slides leave out the assumptions of the paper that they present, so a finding is about their wording alone.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from lowerbounds.bandits.commands.attack import attack
from lowerbounds.bandits.commands.attack_result import BanditAttack
from lowerbounds.bandits.commands.run import run
from lowerbounds.bandits.statistics import growth, proportion
from lowerbounds.commands.confirm.result import Finding, Point, Status
from lowerbounds.core.budget import Budget

_SIMULATED = "simulated, not proved"
_SEARCHED = "searched and simulated, not proved"
_TRUTHFUL = "Under the grim trigger, honesty is a √T-equilibrium: no arm gains more than about √T selections by lying."
_ROOT, _LINEAR = 0.75, 0.9
"""A fitted exponent below the first counts as √T up to logarithms, and one above the second as linear."""
_SYMMETRIC = "sym:k=2,high=0.9,low=0.1"
"""With a narrower gap, an exponent settles only past some 10^4 rounds."""
_RARELY = 0.05
_NO_LIMIT = 10**9


@dataclass(frozen=True)
class _Grid:
    """The numbers of rounds for each study."""

    survival: tuple[int, ...]
    greedy: tuple[int, ...]
    searched: tuple[int, ...]
    replayed: tuple[int, ...]
    exact: tuple[int, ...]
    equilibrium: tuple[int, ...]
    linear: int
    epochs: int


_DEFAULT = _Grid(
    survival=(1000, 10_000),
    greedy=(100, 400),
    searched=(3000, 9000),
    replayed=(1500, 15_000),
    exact=(100, 400),
    equilibrium=(150, 1500),
    linear=3000,
    epochs=5,
)
_FULL = _Grid(
    survival=(1000, 10_000, 100_000),
    greedy=(1000, 10_000),
    searched=(10_000, 30_000, 100_000),
    replayed=(10_000, 100_000),
    exact=(100, 400, 1600),
    equilibrium=(150, 1500, 15_000),
    linear=10_000,
    epochs=20,
)


def findings(full: bool, seed: int) -> list[Finding]:
    """One finding for each claim; after Ctrl-C, those that were begun."""
    studies: Sequence[Callable[[_Grid, int], Finding]] = (
        _survival,
        _greedy,
        _constant_gap,
        _exact_reply,
        _tied_arms,
        _under_reporting,
        _equilibrium_regret,
        _theta_unknown,
    )
    interruption = Budget(math.inf, memory=_NO_LIMIT)
    return [study(_FULL if full else _DEFAULT, seed) for study in studies if not interruption.spent()]


def _series(values: Iterable[float], rounds: Iterable[int], form: str = ",.0f") -> str:
    return f"{', '.join(format(value, form) for value in values)} at T = {', '.join(map(str, rounds))}"


def _points(name: str, rounds: Sequence[int], values: Sequence[float], rate: Callable[[int], float]) -> list[Point]:
    return [Point(f"{name}, T={count}", value, rate(count)) for count, value in zip(rounds, values, strict=True)]


def _root_log(rounds: int) -> float:
    return math.sqrt(rounds * math.log(rounds))


def _search(mechanism: str, instance: str, rounds: int, seed: int, **options: Any) -> BanditAttack:
    """With no clock, so that the result depends on the seed alone."""
    return attack(mechanism, instance, rounds=rounds, seed=seed, max_states=_NO_LIMIT, **options)


def gain_status(rounds: Sequence[int], gains: Sequence[float]) -> Status:
    """Whether gains are within √T, grow as √T does up to logarithms, or grow as T does."""
    if all(gain <= math.sqrt(count) for count, gain in zip(rounds, gains, strict=True)):
        return "confirmed"
    exponent = growth(rounds, gains)
    return "corrected" if exponent < _ROOT else "fails" if exponent > _LINEAR else "inconclusive"


def _on_gain(name: str, setting: str, rounds: Sequence[int], gains: list[float], words: str, evidence: str) -> Finding:
    return Finding(
        id=f"bandits: {name}",
        claim=f"{_TRUTHFUL} Tested {setting}.",
        status=gain_status(rounds, gains),
        evidence=evidence,
        computed=words.format(gains=f"{_series(gains, rounds)}, which grows as T^{growth(rounds, gains):.2f}"),
        value_name="gain",
        rate_name="√(T ln T)",
        points=tuple(_points(name, rounds, gains, _root_log)),
    )


def _survival(grid: _Grid, seed: int) -> Finding:
    runs = 2000

    def lost(mechanism: str, rounds: int) -> Any:
        result = run(mechanism, "static", rounds=rounds, runs=runs, seed=seed)
        return proportion(result.witness.measurement.outcome.eliminated[0].max(axis=0))

    narrow, wide = ([lost(each, rounds) for rounds in grid.survival] for each in ("ggtm:width=sqrt", "ggtm"))
    narrow_rare, wide_rare = (all(share.interval[1] < _RARELY for share in shares) for shares in (narrow, wide))
    return Finding(
        id="bandits: honest arms survive",
        claim="The trigger, drawn on the slides at √n after n plays, spares honest arms with high probability.",
        status="confirmed" if narrow_rare else "corrected" if wide_rare else "fails",
        evidence=_SIMULATED,
        computed=f"On static, the √n trigger eliminates an honest arm in "
        f"{_series((each.mean for each in narrow), grid.survival, '.0%')}, of {runs:,} runs each. Widened to "
        f"2√(n ln T), as in ggtm, it does so in {sum(round(each.mean * runs) for each in wide):,} of those runs.",
    )


def _greedy(grid: _Grid, seed: int) -> Finding:
    found = [each for rounds in grid.greedy if (each := _search("greedy", "static", rounds, seed).equilibrium)]
    regrets = [each.regret for each in found]
    exponent = growth(grid.greedy, regrets)
    return Finding(
        id="bandits: ignoring incentives",
        claim="A mechanism that believes the reports has regret Ω(T) when the arms play an equilibrium.",
        status="confirmed" if all(each.converged for each in found) and exponent > _LINEAR else "inconclusive",
        evidence=_SEARCHED,
        computed=f"For greedy on static, the search finds equilibria with ε at most "
        f"{max(each.epsilon for each in found):.1f} and regret {_series(regrets, grid.greedy)}, which grows as "
        f"T^{exponent:.2f}.",
        value_name="regret",
        rate_name="T",
        points=tuple(_points("static", grid.greedy, regrets, float)),
    )


def _replayed(instance: str, rounds: Sequence[int], seed: int, **rules: Any) -> tuple[str, list[float], list[float]]:
    """The best lie in the shortest game, with its gains and the regrets when it is told in each game."""
    found = _search("ggtm", instance, rounds[0], seed, equilibrium=False, **rules)
    arm, gains, regrets = found.arm or 1, [found.gain], [found.regret]
    for count in rounds[1:]:
        lying, honest = (
            run("ggtm", instance, arms=arms, rounds=count, runs=64, seed=seed, **rules)
            for arms in ({arm: found.strategy}, None)
        )
        gains.append(lying.selections[arm - 1] - honest.selections[arm - 1])
        regrets.append(lying.regret)
    return f"arm {arm}, playing {found.strategy},", gains, regrets


def _constant_gap(grid: _Grid, seed: int) -> Finding:
    found = [_search("ggtm", "mix", rounds, seed, equilibrium=False) for rounds in grid.searched]
    words = f"On mix, the best lie found gains {{gains}}. The last is arm {found[-1].arm} playing {found[-1].strategy}."
    setting = "with a constant gap between the means, no under-reporting and the trigger at 2√(n ln T)"
    return _on_gain("honesty, constant gap", setting, grid.searched, [each.gain for each in found], words, _SEARCHED)


def _exact_reply(grid: _Grid, seed: int) -> Finding:
    instance = "mix:high=0.9,low=0.1,rival=0.8"
    replies = [
        _search("ggtm", instance, rounds, seed, equilibrium=False, exact=True).replies[0] for rounds in grid.exact
    ]
    gains = [reply.exact or 0.0 for reply in replies]
    words = (
        "An arm that is 0.9 or 0.1 by a fair coin, beside an honest 0.8, gains at best {gains}. "
        f"The search reaches {replies[-1].gain} at the last of these."
    )
    setting = "over all strategies that do not under-report, on one instance"
    return _on_gain("honesty, exact reply", setting, grid.exact, gains, words, "computed by dynamic programming")


def _tied_arms(grid: _Grid, seed: int) -> Finding:
    liar, gains, _ = _replayed("static:first=0.5,second=0.5", grid.replayed, seed)
    words = f"With both means at 0.5, {liar} gains {{gains}}."
    return _on_gain("honesty, tied arms", "with arms whose means are equal", grid.replayed, gains, words, _SEARCHED)


def _under_reporting(grid: _Grid, seed: int) -> Finding:
    liar, gains, regrets = _replayed("mix", grid.replayed, seed, under_reporting=True)
    words = f"On mix, {liar} gains {{gains}}. The regret is {_series(regrets, grid.replayed)}."
    setting = "with arms that may report less than their means"
    return _on_gain("honesty, under-reporting", setting, grid.replayed, gains, words, _SEARCHED)


def _equilibrium_regret(grid: _Grid, seed: int) -> Finding:
    claim = "equilibrium-regret <= K*sqrt(T) + K^2*sqrt(K*T)"
    results = [_search("ggtm", _SYMMETRIC, rounds, seed, claim=claim) for rounds in grid.equilibrium]
    found = [each.equilibrium for each in results if each.equilibrium]
    regrets, bounds = [each.regret for each in found], [float(each.claim.value) for each in results if each.claim]
    exponent, settled = growth(grid.equilibrium, regrets), sum(each.converged for each in found)
    refuted = any(each.verdict == "refuted" for each in results)
    status: Status = "inconclusive"
    if settled == len(found) and exponent < _ROOT:
        status = "corrected" if refuted or exponent > 0.5 else "confirmed"
    elif settled == len(found) and refuted and exponent > _LINEAR:
        status = "fails"
    basis = "" if refuted else "No run refutes the bound itself, so the status rests on the growth alone. "
    vacuous = ", ".join(f"{(k + k**2.5) ** 2:,.0f} for K = {k}" for k in (2, 5, 10))
    return Finding(
        id="bandits: regret in equilibrium",
        claim="When the arms play an equilibrium, the grim trigger's regret is at most K√T + K²√(KT).",
        status=status,
        evidence=_SEARCHED,
        computed=f"On {_SYMMETRIC} without under-reporting, the regret at the approximate equilibria found is "
        f"{_series(regrets, grid.equilibrium)}, which grows as T^{exponent:.2f}, where √(T ln T) grows as "
        f"T^{growth(grid.equilibrium, list(map(_root_log, grid.equilibrium))):.2f}. The bound is "
        f"{', '.join(f'{bound:,.0f}' for bound in bounds)}. ε is {', '.join(f'{e.epsilon:,.0f}' for e in found)}, and "
        f"{settled} of {len(found)} searches converged. {basis}Other equilibria may be worse. The bound is vacuous "
        f"up to T = {vacuous}.",
        value_name="regret",
        rate_name="√(T ln T)",
        points=tuple(_points(_SYMMETRIC, grid.equilibrium, regrets, _root_log)),
    )


def _theta_unknown(grid: _Grid, seed: int) -> Finding:
    def played(mechanism: str, epochs: int = 0) -> Any:
        return run(mechanism, "linear", rounds=grid.linear, runs=64, seed=seed, epochs=epochs)

    before, after = ({name: played(name, epochs) for name in ("linucb", "optgtm")} for epochs in (0, grid.epochs))
    rise = {name: after[name].regret / before[name].regret for name in before}
    changes = ", and ".join(f"{name}'s from {before[name].regret:,.0f} to {after[name].regret:,.0f}" for name in before)
    return Finding(
        id="bandits: θ unknown",
        claim="With θ unknown, arms can corrupt the estimate of θ. The slides stop there; optgtm is the remedy tested.",
        status="confirmed" if rise["linucb"] > 2 > rise["optgtm"] else "inconclusive",
        evidence=_SIMULATED,
        computed=f"On linear at T = {grid.linear}, arms that adapt their features for {grid.epochs} epochs move the "
        f"regret: {changes}. Uniform play has {played('uniform').regret:,.0f}. The trigger of optgtm fires in "
        f"{max(after['optgtm'].eliminated):.0%} of the runs.",
    )
