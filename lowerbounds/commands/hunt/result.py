"""The result of `hunt`."""

from dataclasses import dataclass
from typing import Any

from lowerbounds.api.result import Judged, Traced, Verdict
from lowerbounds.commands.verify import VerifyResult
from lowerbounds.formats.instance_file import InstanceData
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.agents import Agents
from lowerbounds.views.text import counted, fields


def described(instance: InstanceData) -> list[tuple[str, str]]:
    """The whole of a small instance, part by part."""
    edges = ", ".join(f"{source} -> {node}" for source, node in instance.edges) or "none but self-loops"
    listed = ", ".join(f"{name} = {{{', '.join(nodes)}}}" for name, nodes in instance.hypotheses.items())
    return [("nodes", ", ".join(instance.nodes)), ("edges", edges), ("class", listed)]


@dataclass(frozen=True, kw_only=True)
class HuntResult(Judged, Traced):
    learner: str
    agents: Agents
    claim: str | None
    has_invariant: bool
    instance: InstanceData | None
    """An instance on which the claim fails. No part can be removed from it, unless the time ran out."""
    refutation: VerifyResult | None
    """The learner's worst case on it."""
    covered: dict[str, int]
    """`settled`, `unsettled` and `skipped` instances; `every_up_to` and `largest`, in nodes."""
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        """A hunt never establishes a claim."""
        return "inconclusive" if self.refutation is None else "refuted"

    @property
    def trace(self) -> Trace | None:
        return None if self.refutation is None else self.refutation.trace

    def to_dict(self) -> dict[str, Any]:
        found = {"mistakes": None, "claim": self.claim and {"expression": self.claim}, "invariant": None}
        return (found if self.refutation is None else self.refutation.to_dict()) | {
            "learner": self.learner,
            "agents": self.agents.to_dict(),
            "verdict": self.verdict,
            "instance": self.instance and self.instance.to_dict(),
            "covered": self.covered,
            "notes": [*(() if self.refutation is None else self.refutation.notes), *self.notes],
        }

    def text(self, *, full: bool = False) -> str:
        notes = [("note", each) for each in self.notes]
        if self.refutation is not None and self.instance is not None:
            found = fields([*described(self.instance), *notes])
            broken = self.refutation.invariant is not None and self.refutation.invariant.scope == "broken"
            heading = f"The {'invariant' if broken else 'claim'} fails on this instance."
            return f"{heading}\n{found}\n\n{self.refutation.text(full=full)}"
        covered = self.covered
        holding = "the invariant holds" if self.claim is None else "the claim holds"
        holding = "the claim and the invariant hold" if self.claim is not None and self.has_invariant else holding
        tiny = f"every instance of up to {counted(covered['every_up_to'], 'node')}, up to isomorphism"
        return fields(
            [
                ("learner", self.learner),
                ("agents", self.agents),
                ("claim", self.claim),
                ("verdict", "inconclusive: no counterexample was found, which proves nothing about other instances"),
                ("tried", f"{tiny}; the largest had {covered['largest']}"),
                ("settled", f"{counted(covered['settled'], 'instance')}, on which {holding}"),
                ("unsettled", f"{covered['unsettled']:,}, where the search ran out" if covered["unsettled"] else None),
                *notes,
            ]
        )
