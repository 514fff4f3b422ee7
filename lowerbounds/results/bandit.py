"""The results of `bandit run`, `bandit attack` and `bandit replay`."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.bandits.game import Player
from lowerbounds.bandits.simulation import Profile, Strategy, submitted_players
from lowerbounds.bandits.statistics import Estimate, estimate, proportion
from lowerbounds.bandits.witness import Measurement, Witness, profile_fields
from lowerbounds.core.claims import Claim
from lowerbounds.core.files import PathLike
from lowerbounds.results.base import EXIT_CODES, Result, Verdict
from lowerbounds.views.text import counted, fields, table

Lines = list[tuple[str, object]]

_SHOWN_STRATEGIES = 3
_SHOWN_ROWS = 24


@dataclass(frozen=True, kw_only=True)
class _BanditResult(Result):
    instance: str
    witness: Witness = field(repr=False)

    @property
    def claim(self) -> Claim | None:
        return self.witness.claim

    @property
    def verdict(self) -> Verdict | None:
        """Never `holds`: a simulation can only refute."""
        return None if self.claim is None else self.witness.verdict or "inconclusive"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def assumptions(self) -> tuple[str, ...]:
        taken = self.witness.measurement
        batched = dict.fromkeys(each.name for each in submitted_players(taken.game, taken.profile) if each.batched)
        return tuple(f"{name} keeps its runs apart: no run's state or luck affects another" for name in batched)

    def save_trace(self, path: PathLike) -> None:
        self.witness.save(path)

    def to_dict(self) -> dict[str, Any]:
        taken, game = self.witness.measurement, self.witness.measurement.game
        return {
            "mechanism": game.mechanism.name,
            "instance": self.instance,
            "rounds": game.rounds,
            "runs": taken.runs,
            "seed": taken.seed[0],
            "theta_known": game.theta_known,
            "under_reporting": game.under_reporting or not game.theta_known,
            "see_rivals": game.see_rivals,
            **self._fields(),
            "claim": self.claim and self.claim.to_dict() | {"on": self._subject()},
            "verdict": self.verdict,
            "at_least": self.witness.claim and self.witness.at_least,
            "assumptions": list(self.assumptions),
        }

    def text(self, *, full: bool = False) -> str:
        taken, game = self.witness.measurement, self.witness.measurement.game
        size = f"{counted(taken.runs, 'run')} of {counted(game.rounds, 'round')}, seed {taken.seed[0]}"
        heading: Lines = [
            ("mechanism", game.mechanism.name),
            ("instance", self.instance),
            ("rules", game.rules()),
            ("sample", size + "; ± is a 95% interval" * (taken.runs > 1)),
        ]
        ending = [*self._judgement(), *(("assumes", each) for each in self.assumptions)]
        return "\n\n".join([fields(heading), *self._blocks(full), *([fields(ending)] if ending else [])])

    def _subject(self) -> str:
        return self.witness.quantity

    def _judgement(self) -> Lines:
        if self.claim is None:
            return []
        witness, vacuous = self.witness, " (vacuous: no less than the rounds)" * self.claim.vacuous
        because = "no equilibrium was found to test it on"
        if self.verdict == "refuted":
            least = math.floor(witness.at_least * 10) / 10
            because = f"the expected {witness.quantity} is at least {least:,}, at a risk of error of {witness.risk:.2%}"
        elif witness.claim is not None:
            above = witness.measurement.estimate(witness.quantity).mean > self.claim.value
            because = "the mean is above it, and more --runs may refute it" if above else "simulation proves no bound"
            because = f"not refuted; {because}"
        return [("claim", f"{self._subject()} <= {self.claim}{vacuous}"), ("verdict", self.verdict), ("", because)]

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    @abstractmethod
    def _blocks(self, full: bool) -> list[str]: ...


def _per_arm(taken: Measurement) -> dict[str, list[Estimate]]:
    return {
        "selections": [estimate(sample) for sample in taken.outcome.selections[0]],
        "eliminated": [proportion(sample) for sample in taken.outcome.eliminated[0]],
    }


def _measured(taken: Measurement, **more: Estimate) -> dict[str, Any]:
    totals, arms = more | {"regret": taken.estimate("regret")}, _per_arm(taken)

    def part(name: str) -> dict[str, Any]:
        lists = {key: [getattr(each, name) for each in values] for key, values in arms.items()}
        return {key: getattr(value, name) for key, value in totals.items()} | lists

    return part("mean") | {
        "stderr": part("stderr"),
        "intervals": part("interval"),
        "arms": profile_fields(taken.profile),
    }


def _mixtures(profile: Profile, full: bool) -> list[list[str]]:
    """For each arm, a line for each of its likeliest strategies."""
    lines = []
    for mixture in profile:
        ranked = sorted(mixture, key=lambda each: -each[1])
        shown = ranked if full or len(ranked) <= _SHOWN_STRATEGIES + 1 else ranked[:_SHOWN_STRATEGIES]
        texts = [each.name if len(mixture) == 1 else f"{chance:5.1%} {each.name}" for each, chance in shown]
        lines.append(texts + [f"and {len(ranked) - len(shown)} more (see --full)"] * (len(shown) < len(ranked)))
    return lines


def _arms_table(taken: Measurement, full: bool) -> str:
    rows: list[list[object]] = []
    columns = zip(_mixtures(taken.profile, full), *_per_arm(taken).values(), strict=True)
    for number, ((first, *rest), selections, out) in enumerate(columns, 1):
        low, high = out.interval or (0, 1)
        share = f"{out.mean:.1%} ({low:.1%} to {high:.1%})" if taken.outcome.tells_eliminations else "-"
        rows += [[number, first, selections, share], *(["", more, "", ""] for more in rest)]
    return _table(["arm", "strategy", "selections", "eliminated"], rows, full)


def _table(header: list[str], rows: list[list[object]], full: bool) -> str:
    shown = rows if full else rows[:_SHOWN_ROWS]
    left_out = f"\nand {counted(len(rows) - len(shown), 'more row')} (see --full)" * (len(shown) < len(rows))
    return table(header, shown, (0, 2, 3)) + left_out


@dataclass(frozen=True, kw_only=True)
class BanditRun(_BanditResult):
    @property
    def regret(self) -> float:
        return self.witness.measurement.estimate("regret").mean

    @property
    def selections(self) -> list[float]:
        return [each.mean for each in _per_arm(self.witness.measurement)["selections"]]

    @property
    def eliminated(self) -> list[float]:
        """The share of the runs in which each arm was eliminated; 0 if the mechanism has no `alive`."""
        return [each.mean for each in _per_arm(self.witness.measurement)["eliminated"]]

    def _fields(self) -> dict[str, Any]:
        return _measured(self.witness.measurement)

    def _blocks(self, full: bool) -> list[str]:
        taken = self.witness.measurement
        return [_arms_table(taken, full), fields([("regret", taken.estimate("regret"))])]


@dataclass(frozen=True, kw_only=True)
class BanditReplay(BanditRun):
    recorded: float
    """The mean that the witness holds."""

    @property
    def mean(self) -> Estimate:
        return self.witness.measurement.estimate(self.witness.quantity)

    @property
    def reproduced(self) -> bool:
        return math.isclose(self.mean.mean, self.recorded, rel_tol=1e-9, abs_tol=1e-9)

    def _fields(self) -> dict[str, Any]:
        taken = _measured(self.witness.measurement, **{self.witness.quantity: self.mean})
        return taken | {"recorded": self.recorded, "reproduced": self.reproduced}

    def _blocks(self, full: bool) -> list[str]:
        taken = self.witness.measurement
        same = "the same as in the witness" if self.reproduced else f"the witness has {self.recorded:,.2f}"
        lines: Lines = [("regret", taken.estimate("regret"))] * (self.witness.quantity == "gain")
        return [_arms_table(taken, full), fields([(self.witness.quantity, f"{self.mean}; {same}"), *lines])]


@dataclass(frozen=True)
class Reply:
    """The best that the search found for one arm among honest rivals."""

    strategy: Strategy
    gain: Estimate
    exact: float | None
    """What no strategy can beat, where dynamic programming gives it."""


@dataclass(frozen=True)
class Equilibrium:
    measurement: Measurement = field(repr=False)
    temptation: Estimate
    """The most that the search found for one arm to gain by leaving it. A cleverer arm may gain more."""
    tolerance: float
    stopped: str | None

    @property
    def epsilon(self) -> float:
        return max(0.0, self.temptation.mean)

    @property
    def regret(self) -> float:
        return self.measurement.estimate("regret").mean

    @property
    def converged(self) -> bool:
        return self.stopped is None and self.epsilon <= self.tolerance

    def to_dict(self) -> dict[str, Any]:
        told = {name: getattr(self, name) for name in ("epsilon", "tolerance", "converged", "stopped")}
        return _measured(self.measurement, epsilon=self.temptation) | told

    def blocks(self, full: bool) -> list[str]:
        why = f"the search met {self.stopped}" if self.stopped else "ε, measured again, is too large"
        lines: Lines = [
            ("regret", self.measurement.estimate("regret")),
            ("ε", f"{self.temptation}: the most that the search found for one arm to gain by leaving it"),
            ("converged", f"{'yes' if self.converged else f'no, {why}'} (the aim was ε ≤ {self.tolerance:,.1f})"),
        ]
        title = "An approximate equilibrium" if self.converged else "The nearest to an equilibrium that was found"
        return [f"{title}:\n{_arms_table(self.measurement, full)}", fields(lines)]


@dataclass(frozen=True, kw_only=True)
class BanditAttack(_BanditResult):
    subject: str
    """What the claim bounds: `gain`, `regret` or `equilibrium-regret`."""
    limit: Claim | None = field(repr=False)
    deviation: Measurement = field(repr=False)
    replies: tuple[Reply, ...]
    equilibrium: Equilibrium | None
    states: int
    """How many line-ups of strategies the search played."""
    stopped: str | None
    """The limit that cut short the search for a deviation."""

    @property
    def claim(self) -> Claim | None:
        return self.limit

    @property
    def gain(self) -> float:
        """Selections beyond those of honesty. The true best deviation gains at least this, up to sampling error."""
        return self.deviation.estimate("gain").mean

    @property
    def regret(self) -> float:
        """Under the deviation."""
        return self.deviation.estimate("regret").mean

    @property
    def arm(self) -> int | None:
        """The arm that deviates, numbered from 1; None if nothing paid."""
        return None if self.deviation.deviator is None else self.deviation.deviator + 1

    @property
    def strategy(self) -> str:
        """As `--arm` takes it."""
        return "honest" if self.arm is None else self.replies[self.arm - 1].strategy.name

    def _subject(self) -> str:
        return self.subject

    def _judgement(self) -> Lines:
        lines = super()._judgement()
        if self.verdict == "refuted":
            first = "honest arms" if self.arm is None else "the deviation"
            lines.append(("by", first if self.witness.measurement is self.deviation else "the equilibrium"))
        return lines

    def _fields(self) -> dict[str, Any]:
        return _measured(self.deviation, gain=self.deviation.estimate("gain")) | {
            "arm": self.arm,
            "strategy": self.strategy,
            "honest_regret": float(self.deviation.outcome.regret[-1].mean()),
            "replies": [
                {
                    "strategy": each.strategy.name,
                    "gain": each.gain.mean,
                    "stderr": each.gain.stderr,
                    "exact": each.exact,
                }
                for each in self.replies
            ],
            "equilibrium": self.equilibrium and self.equilibrium.to_dict(),
            "states": self.states,
            "stopped": self.stopped,
        }

    def _blocks(self, full: bool) -> list[str]:
        header = [
            "arm",
            "best reply to honest rivals",
            "gain",
            *["exact optimum"] * (self.replies[0].exact is not None),
        ]
        rows: list[list[object]] = [
            [number, each.strategy.name, each.gain, f"{each.exact or 0:z,.1f}"][: len(header)]
            for number, each in enumerate(self.replies, 1)
        ]
        deed = "none that pays was found"
        if self.arm is not None and not isinstance(strategy := self.replies[self.arm - 1].strategy, Player):
            deed = f"arm {self.arm} {strategy.words()}"
        honest = f", against {estimate(self.deviation.outcome.regret[-1])} with honest arms" * (self.arm is not None)
        lines: Lines = [
            ("deviation", deed),
            ("gain", f"{self.deviation.estimate('gain')} selections, measured on fresh paired runs"),
            ("regret", f"{self.deviation.estimate('regret')}{honest}"),
            ("note", self.stopped and f"the search met {self.stopped}, and a longer one may find more"),
        ]
        return [
            _table(header, rows, full),
            fields(lines),
            *(self.equilibrium.blocks(full) if self.equilibrium else []),
        ]
