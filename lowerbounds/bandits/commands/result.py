"""What the results of all bandit commands share: a measurement, and the verdict on a claim about it."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.api.result import Judged, Verdict
from lowerbounds.bandits.game import is_batched
from lowerbounds.bandits.simulation import submitted_code
from lowerbounds.bandits.statistics import runs_to_refute
from lowerbounds.bandits.witness import BanditWitness
from lowerbounds.core.claims import Claim
from lowerbounds.core.files import PathLike
from lowerbounds.views.text import counted, fields

Lines = list[tuple[str, object]]


@dataclass(frozen=True, kw_only=True)
class BanditResult(Judged):
    instance: str
    witness: BanditWitness = field(repr=False)

    @property
    def claim(self) -> Claim | None:
        return self.witness.claim

    @property
    def verdict(self) -> Verdict | None:
        """Never `holds`: a simulation can only refute."""
        return None if self.claim is None else self.witness.verdict or "inconclusive"

    @property
    def assumptions(self) -> tuple[str, ...]:
        taken = self.witness.measurement
        submitted = submitted_code(taken.game, taken.profile, taken.baseline or ())
        batched = dict.fromkeys(each.name for each in submitted if is_batched(each))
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
            "max_norm": game.max_norm,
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
            taken = witness.measurement
            because = "not refuted; simulation proves no bound"
            if (found := taken.estimate(witness.quantity)).mean > self.claim.value:
                needed = max(runs_to_refute(found, taken.runs, float(self.claim.value), witness.least), 2 * taken.runs)
                because = f"not refuted; the mean is above it, and more --runs may refute it: about {needed:,}"
        return [("claim", f"{self._subject()} <= {self.claim}{vacuous}"), ("verdict", self.verdict), ("", because)]

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    @abstractmethod
    def _blocks(self, full: bool) -> list[str]: ...
