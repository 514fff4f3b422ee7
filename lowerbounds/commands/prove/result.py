"""What `prove` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from lowerbounds.api.result import Judged, Traced, Verdict, shown
from lowerbounds.core.claims import Claim
from lowerbounds.core.errors import abridged
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.agents import Agents
from lowerbounds.proofs.escapes import Escape
from lowerbounds.proofs.report import Argument, CountIs, Failure, Obligation
from lowerbounds.search.question import Witness
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.text import counted, fields, printable, table

_MEANINGS = {
    "holds": "the adversary forces the count from every deterministic learner",
    "refuted": "the proof fails",
    "inconclusive": "the proof was neither completed nor refuted",
}
_COUNT_IS = {
    "false": "false: some learner makes fewer mistakes against every adversary",
    "true": "true at this size, but beyond this proof: the solver finds an adversary that forces it",
    "unknown": "not known to be false: it may only be beyond this adversary",
    None: None,
}


def theorem_about(
    for_which: str | None, mistakes: str, instance: str, agents: str, definitions: Sequence[str] = ()
) -> str:
    """One sentence, with its formulas between backticks."""
    start = "Every" if for_which is None else f"{for_which}, every"
    where = f", where {' and '.join(definitions)}" * bool(definitions)
    instance = instance.replace("`", "'")
    return f"{start} deterministic learner makes at least {mistakes} on {instance} against {agents} agents{where}."


@dataclass(frozen=True, kw_only=True)
class ProveResult(Judged, Traced):
    instance: str
    agents: Agents
    every_gamma: bool = False
    """If so, the discount of `agents` means nothing."""
    rounds: int | None = None
    scope: Literal["one-size", "all-sizes"]
    marked_statement: str
    """`statement`, with its formulas between backticks."""
    argument: Argument = field(default_factory=Argument)
    formula: str | None = None
    """The count as a formula, if it was tested for many sizes or discounts."""
    formulas: Mapping[str, str] = field(default_factory=dict)
    """Those that were proved for k_in, k_out, H and ldim."""
    sizes: Mapping[str, int | str] | None = None
    """Values of what was left open: the smallest that fail, or those of the example game."""
    example: str | None = None
    """The instance with those values. The counts, the failure, the escapes and the witness are about it."""
    guarantee: int | float | None = None
    """What the construction promises for these agents; None where it promises nothing."""
    count: int | float | None = None
    """What was tested at one size: `at_least`, else the guarantee, else that for the construction's own agents."""
    claim: Claim | None = None
    verdict: Verdict
    count_is: CountIs | None = None
    """After a failed proof, what is known of the count itself."""
    value: float | None = None
    """The fewest mistakes of any learner against this adversary, where the method finds that."""
    obligations: tuple[Obligation, ...] = ()
    trusted: tuple[str, ...] = ()
    """The steps that no machine checked."""
    failure: Failure | None = None
    escapes: tuple[Escape, ...] = ()
    witness: Witness | None = None
    """A checked game: of an escape, or of the adversary against one learner."""
    notes: tuple[str, ...] = ()

    @property
    def trace(self) -> Trace | None:
        return None if self.witness is None else self.witness.trace

    @property
    def statement(self) -> str | None:
        """What was to be proved, in a sentence."""
        return self.marked_statement.replace("`", "") or None

    @property
    def theorem(self) -> str | None:
        return self.statement if self.verdict == "holds" else None

    @property
    def example_in_words(self) -> str | None:
        return f"{self.example} at gamma = {self.sizes['gamma']}" if self.every_gamma and self.sizes else self.example

    def to_dict(self) -> dict[str, Any]:
        plain = ("instance", "rounds", "scope", "statement", "theorem", "formula", "formulas", "sizes", "example")
        counts = ("guarantee", "count", "verdict", "count_is", "value", "trusted", "notes")
        return {name: getattr(self, name) for name in (*plain, *counts)} | {
            "agents": self.agents.to_dict() | ({"gamma": "all"} if self.every_gamma else {}),
            "claim": self.claim and self.claim.to_dict(),
            "obligations": [asdict(each) for each in self.obligations],
            "failure": self.failure and asdict(self.failure),
            "escapes": [
                {
                    "learner": each.learner,
                    "mistakes": each.witness.mistakes,
                    "from_every_adversary": each.from_every_adversary,
                    "script": each.script and asdict(each.script),
                }
                for each in self.escapes
            ],
        }

    def text(self, *, full: bool = False) -> str:
        rows = [(each.name, each.status, each.method, each.statement) for each in self.obligations]
        agents = f"weighted (gamma=all, ties={self.agents.ties})" if self.every_gamma else self.agents
        blocks = [fields([("instance", self.instance), ("agents", agents)])]
        blocks += [table(["obligation", "status", "by", "statement"], rows)] if rows else []
        example = self.example_in_words
        blocks += [] if self.failure is None else [_failure(self.failure, example)]
        blocks += [self._escape(each, full) for each in self.escapes]
        count = None if self.count is None else shown(self.count) + " at that size" * bool(example)
        if self.rounds:
            count = f"{count} in expectation, within {counted(self.rounds, 'round')}"
        game = None
        if example and self.witness and self.verdict == "holds":
            game = f"conservative makes {counted(self.witness.mistakes, 'mistake')} on {example}, in a checked game"
        summary = [
            ("theorem" if self.theorem else "statement", self.statement),
            ("scope", self.scope),
            ("count", count),
            ("best reply", None if self.value is None else f"{shown(self.value)}, over all sequences of classifiers"),
            ("verdict", f"{self.verdict}: {_MEANINGS[self.verdict]}"),
            ("count is", _COUNT_IS[self.count_is]),
            ("example", game),
            *(("on trust", each) for each in self.trusted if self.verdict == "holds"),
            *(("note", each) for each in self.notes),
        ]
        return "\n\n".join([*blocks, fields(summary)])

    def _escape(self, escape: Escape, full: bool) -> str:
        mistakes = counted(escape.witness.mistakes, "mistake")
        if escape.from_every_adversary:
            heading = f"The learner {escape.learner} escapes every adversary: at most {mistakes} in one copy."
        elif self.agents.random:
            heading = f"This adversary is escaped by {escape.learner}. One game:"
        else:
            heading = f"This adversary is escaped by {escape.learner}, with {mistakes} in one copy."
        return f"{printable(heading)}\n{rounds_table(escape.witness.trace, escape.witness.target, full=full)}"


def _failure(failure: Failure, smallest: str | None) -> str:
    lines: list[tuple[str, object]] = [("fails", f"{failure.obligation}: {failure.reason}"), ("smallest", smallest)]
    if not failure.alive:  # the instance was not built, so there is no state to show
        return fields(lines)
    weights = abridged((f"{node} = {weight}" for node, weight in failure.weights.items()), 12)
    known = "yes" if failure.reachable else "not known: the state may be one that a stronger invariant rules out"
    return fields(
        [
            *lines,
            ("phase", failure.phase),
            ("alive", abridged(failure.alive, 12)),
            ("weights", f"{weights}; others 0" if weights else None),
            ("classifier", None if failure.classifier is None else "{" + abridged(failure.classifier, 12) + "}"),
            ("reachable", known),
        ]
    )
