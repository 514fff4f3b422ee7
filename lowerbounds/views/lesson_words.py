"""What a lesson says about a construction, in the order that a newcomer needs. Formulas stand between backticks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lowerbounds.adversaries.case_words import Rule
from lowerbounds.core.bits import members
from lowerbounds.core.errors import abridged
from lowerbounds.formats.convert import instance_from
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.instance import Instance
from lowerbounds.views.formulas import Notation
from lowerbounds.views.text import counted

OPENING = (
    "A learner must label agents who move along a graph to get a positive label. This lesson gives the rules, "
    "one graph, and an adversary that makes every learner err on it."
)
NO_TABLE = "This adversary is written in plain Python, and has no table of cases."
NO_WORDS = "Its code could not be put into words."


class CaseRow(NamedTuple):
    name: str
    phase: str | None
    says: str
    effect: str
    rules: list[Rule] | None


class Term(NamedTuple):
    name: str
    meaning: str
    nodes: list[int]
    """Those that show it in the picture."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    name: str
    source: str
    shape: str
    """The graph at every size, in a sentence."""
    statement: list[str]
    """The author's paragraphs. The first is a headline."""
    promise: str
    significance: str
    covers_draws: bool
    """True if the count is also forced from randomized learners."""
    invariant: str
    glossary: Mapping[str, str]
    cases: list[CaseRow]
    first_phase: str | None
    """None if the adversary has only one."""
    stops: list[Rule] | None
    meanings: list[str]
    trace: Trace
    target: tuple[str, ...]
    finished: bool
    rounds: int | None
    """The length of the game, if it has one."""
    command: str | None
    """What to type to play it."""

    @cached_property
    def instance(self) -> Instance:
        return instance_from(self.trace.instance)

    @property
    def sizes(self) -> str:
        named = (self.trace.annotations.parameters or {}).items()
        given = [f"`{name} = {value}`" for name, value in named if (name, value) != ("d", "1")]
        return " ".join(filter(None, [self.shape, f"Here {' and '.join(given)}." * bool(given)]))

    @property
    def terms(self) -> list[Term]:
        instance, numbered = self.instance, self.instance.numbered
        names, first = numbered.names, numbered.hypothesis_names[0]
        widest, busiest = (
            max(range(numbered.size), key=lambda node: len(edges[node]))
            for edges in (numbered.successors, numbered.predecessors)
        )
        positive = [agent for agent, hypotheses in enumerate(numbered.qualifying) if hypotheses & 1]
        ones = abridged([names[agent] for agent in positive], 8) or "no node"
        standard = [
            Term(
                "True label",
                f"If the target is the hypothesis {first}, it is 1 for the agents at {ones}, and 0 for the others.",
                positive,
            ),
            Term(
                "Out-degree `k_out`",
                f"The most neighbours that one agent has, its own node included: {instance.k_out}, at {names[widest]}.",
                list(numbered.successors[widest]),
            ),
            Term(
                "In-degree `k_in`",
                f"The most agents that can go to one node, its own included: {instance.k_in}, at {names[busiest]}.",
                list(numbered.predecessors[busiest]),
            ),
            Term(
                "Littlestone dimension",
                f"The mistakes that the best learner would make if agents could not move: {instance.ldim}.",
                members(numbered.union(numbered.all_hypotheses)),
            ),
        ]
        standard.append(Term("Deterministic learner", "One whose next classifier follows from what it has seen.", []))
        copies = (
            "Separate copies of the graph, each with a target of its own. The adversary plays them one after "
            f"another. The Littlestone dimension is `d` times that of one copy. Here `d = {instance.copies}`."
        )
        standard += [Term("Copies `d`", copies, [])] * (not isinstance(self.trace.annotations.guarantee, float))
        standard += [Term("Rounds `T`", f"The length of the game: {self.rounds}.", [])] * (self.rounds is not None)
        growth = "At least a fixed positive multiple of `f`, however large `f` grows."
        standard += [Term("`Ω(f)`", growth, [])] * ("Ω" in self.promise + self.significance)
        return standard + [Term(name, meaning, []) for name, meaning in self.glossary.items()]

    @property
    def theorem(self) -> list[str]:
        count = self.trace.annotations.guarantee
        if count is None:
            return [f"It promises nothing against {self.trace.agents} agents."]
        here = f"{count:,}" if isinstance(count, int) else f"{count:.3g} on average, in {self.rounds} rounds"
        learner = "learner, even one that draws at random," if self.covers_draws else "deterministic learner"
        formula, *remark = self.promise.split(" in expectation")
        general = f"`{formula}`" if Notation().set(formula) else formula
        forced = (
            f"{general} mistakes{' on average' * bool(remark)}. Here that is {here}" if formula else f"{here} mistakes"
        )
        return [
            f"Against these agents on this graph, every {learner} can be forced into at least {forced}.",
            self.significance,
        ]

    @property
    def procedure(self) -> list[str]:
        """How to read the cases."""
        phases = f" It remembers only a phase, at first {self.first_phase}, and skips the cases of other phases."
        order = ", ".join(self.instance.numbered.names[:12]) + ", …" * (self.instance.numbered.size > 12)
        stops = (
            [f"The adversary is done when {'; or when '.join(conditions(each) for each in self.stops)}."]
            if self.stops
            else []
        )
        return [
            "In each round the adversary looks at the learner's classifier, and plays the first case that applies."
            + phases * (self.first_phase is not None),
            "A move either sends a named agent, or only shows the learner a node and a label, and settles at the end "
            "who came. A hypothesis is ruled out when it gives the agent that was sent another label, or does so to "
            "all who could have come. The learner, who sees less than the adversary, may rule out fewer.",
            *self.meanings,
            f"Nodes come in the order {order}." + " Numbers with a decimal point are rounded." * self._has_decimals,
            *stops,
        ]

    @property
    def _has_decimals(self) -> bool:
        return any("." in fact for case in self.cases for rule in case.rules or () for fact in rule.when)

    @property
    def ending(self) -> str:
        mistakes, rounds = counted(sum(self.trace.mistakes_by_round()), "mistake"), len(self.trace.rounds)
        score = f"This learner tries out the cases, and makes {mistakes} in {counted(rounds, 'round')}."
        return score + " The game would go on." * (not self.finished)


def conditions(rule: Rule) -> str:
    return " and ".join(rule.when) or "no earlier case applies"
