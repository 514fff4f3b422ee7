"""What all results share."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from lowerbounds.core.claims import Claim
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import fraction_text
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.agents import Agents
from lowerbounds.search.audit import Audit
from lowerbounds.search.collision import Collision
from lowerbounds.search.invariant_watch import InvariantReport
from lowerbounds.search.question import Witness
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import fields
lazy from lowerbounds.views.notebook import result_html

Verdict = Literal["holds", "refuted", "inconclusive"]
EXIT_CODES: dict[Verdict | None, int] = {None: 0, "holds": 0, "refuted": 1, "inconclusive": 3}


class Result(ABC):
    @property
    def exit_code(self) -> int:
        """What the command line exits with."""
        return 0

    def save_trace(self, path: PathLike) -> None:
        """Write the witness, if the result has one. This is what `--trace` does."""
        return None

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def text(self, *, full: bool = False) -> str:
        """What the command prints. `full` leaves nothing out of long tables."""

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        """For Jupyter: the text, and the viewer if the result has a `trace`."""
        return result_html(self.text(), getattr(self, "trace", None))

    def __bool__(self) -> bool:
        raise TypeError("A result is neither true nor false. Test `result.verdict == 'holds'`.")


class Judged(Result):
    """A result whose exit code is that of its verdict."""

    if TYPE_CHECKING:

        @property
        def verdict(self) -> Verdict | None: ...

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]


class Traced(Result):
    """A result whose witness, if it has one, is a trace."""

    if TYPE_CHECKING:

        @property
        def trace(self) -> Trace | None: ...

    def save_trace(self, path: PathLike) -> None:
        if self.trace is not None:
            self.trace.save(path)


def shown(count: float) -> str:
    """A count in full, or an expectation to two decimals (more if it is small)."""
    return f"{count:,}" if isinstance(count, int) else f"{count:,.2f}" if count >= 1 else f"{count:.3g}"


def shown_exactly(value: Fraction) -> str:
    """An expectation as a fraction, unless that is long, and to four decimals."""
    text = fraction_text(value)
    return text if value.denominator == 1 else f"{text + ' = ' if len(text) <= 30 else ''}{float(value):,.4f}"


@dataclass(frozen=True, kw_only=True)
class GameResult(Judged, Traced):
    """What some adversary did to one learner."""

    learner: str
    instance: str
    agents: Agents
    mistakes: int | float
    """A count, or where chance has a part a mean."""
    fraction: str | None = None
    """An expectation that is exact, such as "107/60"."""
    stderr: float | None = None
    rounds: int | None
    guarantee: int | float | None
    """What the construction promises against every learner; None where it promises nothing."""
    claim: Claim | None
    verdict: Verdict | None
    """On the claim; None if there is none. A broken invariant makes it `refuted` all the same."""
    invariant: InvariantReport | None = None
    """None if the learner states none."""
    assumptions: tuple[str, ...] = ()
    """What is taken on trust."""
    set_aside: tuple[str, ...] = ()
    """The learner's variables that were shown never to influence a classifier."""
    wrong_key: Collision | None = None
    hash_seed: int | None = None
    """Of the process that searched. None if Python drew it at random."""
    audit: Audit | None = None
    notes: tuple[str, ...] = ()
    witness: Witness

    @property
    def trace(self) -> Trace:
        return self.witness.trace

    def to_dict(self) -> dict[str, Any]:
        trace = self.trace
        loop = None if trace.loop is None else {"start": trace.loop, "length": len(trace.rounds) - trace.loop}
        return {
            "learner": self.learner,
            "instance": self.instance,
            "agents": self.agents.to_dict(),
            **asdict(trace.variant),
            "randomized": trace.randomized,
            "mistakes": self.mistakes,
            "fraction": self.fraction,
            "stderr": self.stderr,
            "rounds": self.rounds,
            "guarantee": self.guarantee,
            "claim": None if self.claim is None else self.claim.to_dict(),
            "verdict": self.verdict,
            "invariant": self.invariant and asdict(self.invariant),
            "assumptions": list(self.assumptions),
            "set_aside": list(self.set_aside),
            "wrong_key": self.wrong_key and self.wrong_key.to_dict(),
            "hash_seed": self.hash_seed,
            "audit": self.audit and asdict(self.audit),
            "notes": list(self.notes),
            "witness": {
                "mistakes": self.witness.mistakes,
                "rounds": len(trace.rounds),
                "target": list(self.witness.target),
                "loop": loop,
            },
        }

    @abstractmethod
    def _findings(self) -> list[tuple[str, object]]: ...

    def _audited(self) -> str | None:
        if (audit := self.audit) is None:
            return None
        parts = ["drawn at random" if self.hash_seed is None else str(self.hash_seed)]
        for seeds, outcome in ((audit.same, f"the same for {audit.rounds:,} rounds"), (audit.different, "differently")):
            parts += [f"new processes under {', '.join(map(str, seeds))} played {outcome}"] * bool(seeds)
        return "; ".join(
            [*parts, *[f"the learner could not play in a new process: {audit.failure}"] * bool(audit.failure)]
        )

    def text(self, *, full: bool = False) -> str:
        claim = None
        if self.claim is not None:
            claim = f"{self.claim}{' (vacuous: no less than the rounds)' if self.claim.vacuous else ''}"
        rules = ("rules", str(self.trace.variant) or None)
        heading = fields([("learner", self.learner), ("instance", self.instance), ("agents", self.agents), rules])
        checked = "every move is legal, z3 finds the target fits, and a fresh learner plays the same"
        if self.trace.strategy is not None:
            checked = "every play of the adversary's strategy is legal and realizable, and its expectation is as stated"
        aside = ", ".join(f"`{name}`" for name in self.set_aside)
        summary = [
            *self._findings(),
            ("claim", claim),
            ("invariant", self.invariant),
            ("verdict", self.verdict),
            ("checked", checked),
            ("hash seed", self._audited()),
            ("set aside", f"{aside}, which cannot influence a classifier" if aside else None),
            *(("assumes", each) for each in self.assumptions),
            *(("note", each) for each in self.notes),
        ]
        return "\n\n".join([heading, rounds_table(self.trace, self.witness.target, full=full), fields(summary)])
