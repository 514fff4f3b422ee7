"""The result of `bandit attack`."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.bandits.commands.attack_findings import ArmReply, Equilibrium, Finding, SoloFinding
from lowerbounds.bandits.commands.result import BanditResult, Lines
from lowerbounds.bandits.measurement import Measurement
from lowerbounds.bandits.strategies.profiles import honesty
from lowerbounds.bandits.views.arms import arms_table, short_table
from lowerbounds.bandits.witness import profile_fields
from lowerbounds.core.claims import Claim
from lowerbounds.views.text import fields

_NOTHING = "none that pays was found"
_SIMPLE = {
    True: "bids and inflated reports, always, for part of the game or within a budget",
    False: "other features, signs, axes and fixed vectors, at constant and growing lengths",
}
_ADAPTIVE = {
    True: "schedules, bursts, pauses after a refusal or a streak of rewards, and ledgers that forget",
    False: "the same on schedules, in bursts, and with pauses after a refusal or a streak of rewards",
}
"""What is searched if θ is known, and if it is not."""


@dataclass(frozen=True, kw_only=True)
class BanditAttack(BanditResult):
    subject: str
    """What the claim bounds: `gain`, `regret`, `equilibrium-regret` or `coalition-gain`."""
    limit: Claim | None = field(repr=False)
    alone: SoloFinding = field(repr=False)
    bounded: Finding | None
    """With reports of any length: what was found when none may be longer than the longest true context."""
    coalition: Finding | None
    equilibria: tuple[Equilibrium, ...]
    """The distinct profiles that the starts led to, as far as they were worth measuring."""
    states: int
    """How many profiles of strategies the search played."""
    stopped: str | None
    """The limit that cut short the search for a deviation."""
    unfinished: tuple[str, ...]
    """What the limits left no room for. If it is empty, the result does not depend on the clock."""
    met: str | None = field(repr=False)
    """The limit that did so."""

    @property
    def claim(self) -> Claim | None:
        return self.limit

    @property
    def deviation(self) -> Measurement:
        return self.alone.measurement

    @property
    def replies(self) -> tuple[ArmReply, ...]:
        return self.alone.replies

    @property
    def gain(self) -> float:
        """Extra selections. The true best deviation gains at least this, up to sampling error."""
        return self.alone.gain

    @property
    def regret(self) -> float:
        """Under the deviation."""
        return self.alone.regret

    @property
    def arm(self) -> int | None:
        """The arm that deviates, numbered from 1; None if nothing paid."""
        return next(iter(self.alone.strategies), None)

    @property
    def strategy(self) -> str:
        """As `--arm` takes it."""
        return next(iter(self.alone.strategies.values()), "honest")

    @property
    def equilibrium(self) -> Equilibrium | None:
        """Of those that converged, the one with the most regret. If none did, the nearest to an equilibrium."""
        nearest = min(self.equilibria, key=lambda each: each.epsilon, default=None)
        return max(self._converged(), key=lambda each: each.regret, default=nearest)

    @property
    def equilibrium_regrets(self) -> tuple[float, float] | None:
        """The least and the most regret among the equilibria that converged."""
        regrets = [each.regret for each in self._converged()]
        return (min(regrets), max(regrets)) if regrets else None

    def _converged(self) -> list[Equilibrium]:
        return [each for each in self.equilibria if each.converged]

    def _baseline(self) -> Measurement:
        return self.alone.attempt.side("baseline")

    def _from_honesty(self) -> bool:
        return self._baseline().profile == honesty(self.deviation.game)

    def _subject(self) -> str:
        return self.subject

    def _judgement(self) -> Lines:
        lines = super()._judgement()
        if self.verdict == "refuted":
            taken = self.witness.measurement
            by = f"the reply of arm {taken.deviators[0] + 1}" if taken.deviators else "the equilibrium"
            if self.subject == "coalition-gain":
                by = "the coalition"
            elif taken is self.alone.attempt and taken.deviators:
                by = "the deviation"
            elif self.subject != "equilibrium-regret" and taken.profile == self._baseline().profile:
                by = "honest arms" if self._from_honesty() else "the profile"
            lines.append(("by", by))
        return lines

    def _searched(self) -> list[str]:
        search, theta_known = self.alone.search, self.deviation.game.theta_known
        which = f"for arm{'s' * (len(search.adaptive) > 1)} {', '.join(str(arm + 1) for arm in search.adaptive)}"
        kinds = [_SIMPLE[theta_known], *[f"{which}: {_ADAPTIVE[theta_known]}"] * bool(search.adaptive)]
        return kinds + ["those of --arm"] * search.tried_given

    def _fields(self) -> dict[str, Any]:
        game, regrets = self.deviation.game, self.equilibrium_regrets
        bounded = self.bounded and self.bounded.to_dict() | {"max_norm": self.bounded.attempt.game.max_norm}
        return self.alone.to_dict() | {
            "arm": self.arm,
            "strategy": self.strategy,
            "profile": profile_fields(self._baseline().profile),
            "profile_regret": (regret := self._baseline().estimate("regret").mean),
            "honest_regret": regret if self._baseline().profile == honesty(game) else None,
            "replies": [
                {
                    "strategy": each.strategy.name if each.strategy else self._baseline().profile[arm][0][0].name,
                    "gain": each.gain.mean,
                    "stderr": each.gain.stderr,
                    "exact": each.exact,
                }
                for arm, each in enumerate(self.replies)
            ],
            "searched": {"strategies": self.alone.search.tried, "kinds": self._searched()},
            "bounded": bounded,
            "coalition": self.coalition and self.coalition.to_dict(),
            "equilibrium": self.equilibrium and self.equilibrium.to_dict(),
            "equilibria": [each.to_dict() for each in self.equilibria],
            "equilibrium_regrets": regrets and list(regrets),
            "states": self.states,
            "unfinished": list(self.unfinished),
        }

    def _blocks(self, full: bool) -> list[str]:
        searched = [("searched", f"{self.alone.search.tried:,} strategies for one arm; a cleverer arm may gain more")]
        blocks = [
            self._replies_table(full),
            fields([*self._lines("deviation", self.alone), *searched, *(("", each) for each in self._searched())]),
        ]
        if (bounded := self.bounded) is not None:
            title = f"With --max-norm {bounded.attempt.game.max_norm:g}, which only just admits the true contexts:"
            blocks.append(f"{title}\n{fields(self._lines('deviation', bounded))}")
        if self.coalition is not None and (self.coalition.strategies or not self.coalition.stopped):
            blocks.append(fields(self._lines("coalition", self.coalition)))
        if self.equilibrium is not None:
            blocks += self._equilibrium_blocks(self.equilibrium, full)
        if self.unfinished:
            listed = [("left out" * (not index), each) for index, each in enumerate(self.unfinished)]
            blocks.append(fields([("note", f"the search met {self.met}, and a longer one may find more"), *listed]))
        return blocks

    def _replies_table(self, full: bool) -> str:
        rivals = "honest rivals" if self._from_honesty() else "the given profile"
        header = ["arm", f"best reply found to {rivals}", "gain", "exact optimum"]
        header = header[: 3 + (self.replies[0].exact is not None)]
        rows: list[list[object]] = [
            [
                number,
                *([each.strategy.name, each.gain] if each.strategy else ["none that pays", "-"]),
                f"{each.exact or 0:z,.1f}",
            ][: len(header)]
            for number, each in enumerate(self.replies, 1)
        ]
        return short_table(header, rows, full)

    def _lines(self, what: str, finding: Finding) -> Lines:
        taken, before = finding.measurement, finding.attempt.side("baseline").estimate("regret")
        if not finding.strategies:
            return [(what, _NOTHING), *[("regret", before)] * (what == "deviation")]
        without = "with honest arms" if self._from_honesty() else "under the given profile"
        together = " between them" * (len(taken.deviators) > 1)
        names = " ".join(f"--arm {number}={name}" for number, name in finding.strategies.items())
        return [
            (what, finding.sentence()),
            ("", None if finding is self.alone else names),
            ("gain", f"at least {taken.estimate('gain')} selections{together}, as measured on fresh paired runs"),
            ("regret", f"{taken.estimate('regret')}, against {before} {without}"),
        ]

    def _equilibrium_blocks(self, found: Equilibrium, full: bool) -> list[str]:
        why = f"the search met {found.stopped}" if found.stopped else "ε, measured again, is too large"
        why += " before it had tried all replies" * (not found.searched)
        answer = "yes, against the strategies searched" if found.converged else f"no, {why}"
        spread = None
        if (regrets := self.equilibrium_regrets) is not None:
            spread = f"regret {regrets[0]:z,.1f} to {regrets[1]:z,.1f} over the {len(self._converged())} found"
            spread += f" from {found.starts} starts; others may be worse"
        lines: Lines = [
            ("regret", found.measurement.estimate("regret")),
            ("ε", f"at least {found.temptation}: the most that the search found for one arm to gain by leaving it"),
            ("converged", f"{answer} (the aim was ε ≤ {found.tolerance:,.1f})"),
            ("start", found.start),
            ("range", spread),
        ]
        title = "The worst approximate equilibrium" if found.converged else "The nearest to an equilibrium"
        return [f"{title} that was found:\n{arms_table(found.measurement, full)}", fields(lines)]
