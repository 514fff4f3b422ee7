"""The result of `bandit attack`."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.bandits.commands.result import BanditResult, Lines
from lowerbounds.bandits.simulation import ArmStrategy
from lowerbounds.bandits.statistics import Estimate, estimate
from lowerbounds.bandits.views.arms import arms_table, measured, short_table
from lowerbounds.bandits.witness import Measurement
from lowerbounds.core.claims import Claim
from lowerbounds.submissions.resolving import Factory
from lowerbounds.views.text import fields


@dataclass(frozen=True)
class ArmReply:
    """The best that the search found for one arm among honest rivals."""

    strategy: ArmStrategy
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
    searched: bool
    """Whether the search for replies to it ran to its end. If not, ε may be far too small."""

    @property
    def epsilon(self) -> float:
        return max(0.0, self.temptation.mean)

    @property
    def regret(self) -> float:
        return self.measurement.estimate("regret").mean

    @property
    def converged(self) -> bool:
        return self.searched and self.epsilon <= self.tolerance

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("epsilon", "tolerance", "converged", "stopped")}
        return measured(self.measurement, epsilon=self.temptation) | plain

    def blocks(self, full: bool) -> list[str]:
        why = f"the search met {self.stopped}" if self.stopped else "ε, measured again, is too large"
        why += " before it had tried all replies" * (not self.searched)
        lines: Lines = [
            ("regret", self.measurement.estimate("regret")),
            ("ε", f"{self.temptation}: the most that the search found for one arm to gain by leaving it"),
            ("converged", f"{'yes' if self.converged else f'no, {why}'} (the aim was ε ≤ {self.tolerance:,.1f})"),
        ]
        title = "An approximate equilibrium" if self.converged else "The nearest to an equilibrium that was found"
        return [f"{title}:\n{arms_table(self.measurement, full)}", fields(lines)]


@dataclass(frozen=True, kw_only=True)
class BanditAttack(BanditResult):
    subject: str
    """What the claim bounds: `gain`, `regret` or `equilibrium-regret`."""
    limit: Claim | None = field(repr=False)
    deviation: Measurement = field(repr=False)
    replies: tuple[ArmReply, ...]
    equilibrium: Equilibrium | None
    states: int
    """How many profiles of strategies the search played."""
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
            taken = self.witness.measurement
            by = "the equilibrium" if taken.deviator is None else f"the best reply of arm {taken.deviator + 1}"
            if taken is self.deviation:
                by = "honest arms" if self.arm is None else "the deviation"
            lines.append(("by", by))
        return lines

    def _fields(self) -> dict[str, Any]:
        return measured(self.deviation, gain=self.deviation.estimate("gain")) | {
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
        description = "none that pays was found"
        if self.arm is not None and not isinstance(strategy := self.replies[self.arm - 1].strategy, Factory):
            description = f"arm {self.arm} {strategy.words()}"
        honest = f", against {estimate(self.deviation.outcome.regret[-1])} with honest arms" * (self.arm is not None)
        lines: Lines = [
            ("deviation", description),
            ("gain", f"{self.deviation.estimate('gain')} selections, measured on fresh paired runs"),
            ("regret", f"{self.deviation.estimate('regret')}{honest}"),
            ("note", self.stopped and f"the search met {self.stopped}, and a longer one may find more"),
        ]
        return [
            short_table(header, rows, full),
            fields(lines),
            *(self.equilibrium.blocks(full) if self.equilibrium else []),
        ]
