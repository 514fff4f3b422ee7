"""The claims of the slides on strategic bandits, each tested on our instances. Every status comes from this run.

The slides leave out the assumptions of the paper that they present, so a finding is about their wording alone.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from lowerbounds.bandits.commands.attack import attack
from lowerbounds.bandits.commands.attack_findings import Finding as Deviation
from lowerbounds.bandits.commands.attack_result import BanditAttack
from lowerbounds.bandits.commands.run import run
from lowerbounds.bandits.estimation import theta_errors
from lowerbounds.bandits.statistics import Estimate, estimate, growth, proportion
from lowerbounds.commands.confirm.result import Finding, Point, Status
from lowerbounds.core.budget import Budget

_SIMULATED = "simulated, not proved"
_SEARCHED = "searched and simulated, not proved"
_TRUTHFUL = "Under the grim trigger, honesty is a √T-equilibrium: no arm gains more than about √T selections by lying."
_ROOT, _LINEAR = 0.75, 0.9
"""A fitted exponent below the first counts as √T up to logarithms, and one above the second as linear."""
_SYMMETRIC = "sym:k=2,high=0.9,low=0.1"
"""With a narrower gap, an exponent settles only past some 10^4 rounds."""
_UNEVEN = "mix:high=1,low=0,rival=0.45"
"""A plain overbid is caught here even in a short game, so the search must find a lie that lasts."""
_RARELY = 0.05
_NO_LIMIT = 10**9


@dataclass(frozen=True)
class _Grid:
    """The numbers of rounds for each study, and the effort of its searches."""

    survival: tuple[int, ...]
    greedy: tuple[int, ...]
    searched: tuple[int, ...]
    replayed: tuple[int, ...]
    exact: tuple[int, ...]
    equilibrium: tuple[int, ...]
    linear: tuple[int, ...]
    effort: float


_DEFAULT = _Grid(
    survival=(1000, 10_000),
    greedy=(100, 400),
    searched=(2500, 5000),
    replayed=(1000, 3000),
    exact=(100, 400),
    equilibrium=(150, 600),
    linear=(200, 800),
    effort=0.2,
)
_FULL = _Grid(
    survival=(1000, 10_000, 100_000),
    greedy=(500, 2000),
    searched=(3000, 10_000, 30_000),
    replayed=(3000, 30_000),
    exact=(100, 400, 1600),
    equilibrium=(150, 1500, 6000),
    linear=(1000, 3000, 10_000),
    effort=0.5,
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


def _search(mechanism: str, instance: str, rounds: int, grid: _Grid, seed: int, **options: Any) -> BanditAttack:
    """With no clock, so that the result depends on the seed alone."""
    return attack(
        mechanism,
        instance,
        rounds=rounds,
        seed=seed,
        effort=grid.effort,
        max_states=_NO_LIMIT,
        coalitions=False,
        **options,
    )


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
    found = [each for rounds in grid.greedy if (each := _search("greedy", "static", rounds, grid, seed).equilibrium)]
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


def _replayed(instance: str, grid: _Grid, seed: int, **rules: Any) -> tuple[str, list[float], list[float]]:
    """The best lie in the shortest game, with its gains and the regrets when it is told in each game."""
    found = _search("ggtm", instance, grid.replayed[0], grid, seed, equilibrium=False, **rules)
    arm, gains, regrets = found.arm or 1, [found.gain], [found.regret]
    for count in grid.replayed[1:]:
        lying = run("ggtm", instance, arms={arm: found.strategy}, rounds=count, runs=64, seed=seed, **rules)
        gains.append(lying.gain)
        regrets.append(lying.regret)
    return f"arm {arm}, playing {found.strategy},", gains, regrets


def _constant_gap(grid: _Grid, seed: int) -> Finding:
    found = [_search("ggtm", "mix", rounds, grid, seed, equilibrium=False) for rounds in grid.searched]
    words = f"On mix, a lie gains at least {{gains}}. The last is arm {found[-1].arm} playing {found[-1].strategy}."
    setting = "with a constant gap between the means, no under-reporting and the trigger at 2√(n ln T)"
    return _on_gain("honesty, constant gap", setting, grid.searched, [each.gain for each in found], words, _SEARCHED)


def _exact_reply(grid: _Grid, seed: int) -> Finding:
    instance = "mix:high=0.9,low=0.1,rival=0.8"
    replies = [
        _search("ggtm", instance, rounds, grid, seed, equilibrium=False, exact=True).replies[0] for rounds in grid.exact
    ]
    gains = [reply.exact or 0.0 for reply in replies]
    words = (
        "An arm that is 0.9 or 0.1 by a fair coin, beside an honest 0.8, gains at best {gains}. "
        f"The search reaches {replies[-1].gain} at the last of these."
    )
    setting = "over all strategies that do not under-report, on one instance"
    return _on_gain("honesty, exact reply", setting, grid.exact, gains, words, "computed by dynamic programming")


def _tied_arms(grid: _Grid, seed: int) -> Finding:
    liar, gains, _ = _replayed("static:first=0.5,second=0.5", grid, seed)
    words = f"With both means at 0.5, {liar} gains {{gains}}."
    return _on_gain("honesty, tied arms", "with arms whose means are equal", grid.replayed, gains, words, _SEARCHED)


def _under_reporting(grid: _Grid, seed: int) -> Finding:
    liar, gains, regrets = _replayed(_UNEVEN, grid, seed, under_reporting=True)
    words = f"On {_UNEVEN}, {liar} gains {{gains}}. The regret is {_series(regrets, grid.replayed)}."
    setting = "with arms that may report less than their means"
    return _on_gain("honesty, under-reporting", setting, grid.replayed, gains, words, _SEARCHED)


def _equilibrium_regret(grid: _Grid, seed: int) -> Finding:
    claim = "equilibrium-regret <= K*sqrt(T) + K^2*sqrt(K*T)"
    results = [_search("ggtm", _SYMMETRIC, rounds, grid, seed, claim=claim) for rounds in grid.equilibrium]
    found = [each.equilibrium for each in results if each.equilibrium]
    regrets, bounds = [each.regret for each in found], [float(each.claim.value) for each in results if each.claim]
    exponent, settled = growth(grid.equilibrium, regrets), sum(each.converged for each in found)
    mildest = [each.equilibrium_regrets[0] if each.equilibrium_regrets else math.nan for each in results]
    refuted = any(each.verdict == "refuted" for each in results)
    status: Status = "inconclusive"
    if settled == len(found) and exponent < _ROOT:
        status = "corrected"  # never "confirmed": the fit cannot rule out a logarithm, nor a search other equilibria
    elif settled == len(found) and refuted and exponent > _LINEAR:
        status = "fails"
    basis = "" if refuted else "No run refutes the bound itself, so the status rests on the growth alone. "
    vacuous = ", ".join(f"{(k + k**2.5) ** 2:,.0f} for K = {k}" for k in (2, 5, 10))
    return Finding(
        id="bandits: regret in equilibrium",
        claim="When the arms play an equilibrium, the grim trigger's regret is at most K√T + K²√(KT).",
        status=status,
        evidence=_SEARCHED,
        computed=f"On {_SYMMETRIC} without under-reporting, the regret at the worst approximate equilibria found is "
        f"{_series(regrets, grid.equilibrium)}, which grows as T^{exponent:.2f}, where √(T ln T) grows as "
        f"T^{growth(grid.equilibrium, list(map(_root_log, grid.equilibrium))):.2f}. The bound is "
        f"{', '.join(f'{bound:,.0f}' for bound in bounds)}. ε is {', '.join(f'{e.epsilon:,.0f}' for e in found)}, and "
        f"{settled} of {len(found)} searches converged, against the strategies searched. The mildest equilibria "
        f"found have regret {', '.join(f'{each:,.0f}' for each in mildest)}. {basis}Other equilibria may be worse. "
        "The bound is vacuous "
        f"up to T = {vacuous}.",
        value_name="regret",
        rate_name="√(T ln T)",
        points=tuple(_points(_SYMMETRIC, grid.equilibrium, regrets, _root_log)),
    )


def _errors(found: Deviation) -> tuple[Estimate, Estimate]:
    """‖θ̂ − θ‖ with honest arms and under the deviation, in the regression that the liar's reports enter."""
    taken = found.measurement
    honest, lying = (theta_errors(each) for each in (taken.side("baseline"), taken))
    row = min((*taken.deviators, 0)[0], len(lying) - 1)
    return estimate(honest[row]), estimate(lying[row])


def _is_above(high: Estimate, low: Estimate) -> bool:
    return high.interval is not None and low.interval is not None and high.interval[0] > low.interval[1]


def _theta_unknown(grid: _Grid, seed: int) -> Finding:
    """Each attack gives the deviation with reports of any length, and the one with none longer than a true context."""
    rounds, options = grid.linear, {"equilibrium": False, "runs": 64}
    results = [_search("optgtm", "linear", count, grid, seed, **options) for count in rounds]
    shared = _search("linucb", "linear", rounds[0], grid, seed, **options)
    sentences, corrupted = [], []
    for rule, found, in_shared in (
        ("of any length", [each.alone for each in results], shared.alone),
        ("no longer than a true context", [each.bounded or each.alone for each in results], shared.bounded),
    ):
        gains, regrets = [each.gain for each in found], [each.regret for each in found]
        own, common = _errors(found[-1]), _errors(in_shared or shared.alone)
        corrupted.append(_is_above(own[1], own[0]) and _is_above(common[1], common[0]))
        sentences.append(
            f"With reports {rule}, one arm gains at least {_series(gains, rounds)} against optgtm, which grows as "
            f"T^{growth(rounds, gains):.2f}, and the regret is {', '.join(f'{each:,.0f}' for each in regrets)}, which "
            f"grows as T^{growth(rounds, regrets):.2f}. At the last T, {found[-1].sentence() or 'no lie pays'}, and "
            f"‖θ̂ − θ‖ in its regression goes from {own[0]} to {own[1]}. In linucb's, at T = {rounds[0]}, the lie "
            f"found moves it from {common[0]} to {common[1]}."
        )
    honest = [each.deviation.side("baseline").estimate("regret").mean for each in results]
    return Finding(
        id="bandits: θ unknown",
        claim="With θ unknown, arms that may report any context can manipulate the estimate of θ. The slides stop "
        "there; optgtm is our implementation of a remedy.",
        status="confirmed" if corrupted[0] else "inconclusive",
        evidence=_SEARCHED,
        computed=f"On linear, honest arms leave optgtm a regret of {_series(honest, rounds)}. {' '.join(sentences)}",
        value_name="gain with any reports",
        rate_name="T",
        points=tuple(_points("linear", rounds, [each.gain for each in results], float)),
    )
