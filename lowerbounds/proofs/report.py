"""What an attempt at a proof comes back with."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from lowerbounds.adversaries.construction import Case, Construction

ObligationStatus = Literal["proved", "failed", "vacuous", "open"]

CountIs = Literal["false", "true", "unknown"]

STATELESS = "The adversary is a function of what the view tells it, with no memory but its phase."


@dataclass(frozen=True)
class Obligation:
    name: str
    statement: str
    method: str
    """How it was discharged."""
    status: ObligationStatus


@dataclass(frozen=True)
class Argument:
    """What a construction says about its proof, for people."""

    summary: str = ""
    source: str = ""
    invariant: str = ""
    cases: tuple[Case, ...] = ()

    @classmethod
    def of(cls, construction: Construction | None) -> Argument:
        if construction is None:
            return cls()
        summary = (type(construction).__doc__ or "").strip().partition("\n")[0]
        if summary.startswith(f"{type(construction).__name__}("):  # a dataclass without a docstring gets its signature
            summary = ""
        return cls(summary, str(construction.source), str(construction.invariant), joined_tables([construction.table]))


@dataclass(frozen=True)
class Script:
    """A learner that plays fixed classifiers, and then repeats those from index `repeat` on."""

    classifiers: tuple[tuple[str, ...], ...]
    repeat: int

    def source(self) -> str:
        rows = "".join(f"    {list(nodes)!r},\n" for nodes in self.classifiers)
        return _SCRIPT.format(rows=rows, repeat=self.repeat)


_SCRIPT = '''"""A learner that escapes an adversary by playing fixed classifiers."""

CLASSIFIERS = [
{rows}]
REPEAT_FROM = {repeat}


class Escape:
    def __init__(self, problem):
        self.nodes = {{str(node): node for node in problem.graph}}
        self.index = 0

    def classifier(self):
        return [self.nodes[name] for name in CLASSIFIERS[self.index]]

    def update(self, node, label):
        self.index = self.index + 1 if self.index + 1 < len(CLASSIFIERS) else REPEAT_FROM
'''


@dataclass(frozen=True)
class Failure:
    """A state of one copy, and a classifier, for which an obligation is false."""

    obligation: str
    reason: str
    phase: str
    alive: tuple[str, ...]
    weights: dict[str, str]
    """Those that are not 0. Where only their order matters, ranks."""
    classifier: tuple[str, ...] | None
    """None if the state itself breaks the obligation."""
    reachable: bool
    """True if some learner is known to get here. z3 reasons about all states that the invariant allows."""
    script: Script | None = None
    """Classifiers that lead here from the start of the game."""
    involved: tuple[str, ...] = ()
    """The nodes whose labels or weights z3 had to look at."""


@dataclass
class Attempt:
    """One method's work. It is a proof if it has obligations, and neither a failure nor a reason to stop."""

    obligations: list[Obligation] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    failure: Failure | None = None
    stopped: str | None = None
    value: int | float | None = None
    """The fewest mistakes that any learner makes against this adversary in one copy, if the method finds it."""

    @property
    def proved(self) -> bool:
        return bool(self.obligations) and self.failure is None and self.stopped is None

    def trust(self, step: str) -> None:
        if step not in self.trusted:
            self.trusted.append(step)

    def status(self, obligation: str) -> ObligationStatus:
        """A method stops at its first failure, which leaves the other obligations open."""
        if self.failure is not None and self.failure.obligation == obligation:
            return "failed"
        return "open" if self.failure or self.stopped else "proved"


def judged(statements: dict[str, str], method: str, attempt: Attempt) -> list[Obligation]:
    return [Obligation(name, statement, method, attempt.status(name)) for name, statement in statements.items()]


def joined_tables(tables: Iterable[Iterable[Case]]) -> tuple[Case, ...]:
    """A table may depend on the sizes. This one has every case, and claims of each only what all its versions do."""
    joined: dict[str, Case] = {}
    for table in tables:
        names = []
        for case in table:
            other = joined.get(case.name, case)
            drops = None if case.drops is None or other.drops is None else max(case.drops, other.drops)
            joined[case.name] = replace(other, mistake=bool(case.mistake) and bool(other.mistake), drops=drops)
            names.append(case.name)
        if len(names) == len(joined):  # the fullest table gives the order
            joined = {name: joined[name] for name in names}
    return tuple(joined.values())


def effect_of(case: Case) -> str:
    drops = {None: "any number of hypotheses", 0: "no hypothesis", 1: "at most 1 hypothesis"}
    return f"{'is a mistake and ' * case.mistake}drops {drops.get(case.drops, f'at most {case.drops} hypotheses')}"


def phase_name(phase: Hashable) -> str:
    return phase if isinstance(phase, str) else repr(phase)
