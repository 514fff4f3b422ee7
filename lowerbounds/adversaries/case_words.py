"""A construction's table in words: when each case applies, and its move. They come from running the table itself."""

from collections.abc import Callable, Hashable, Iterable, Set
from functools import partial
from typing import Any, NamedTuple, cast

from lowerbounds.adversaries.construction import Case, Construction, Move
from lowerbounds.adversaries.groups import Block, Group
from lowerbounds.adversaries.spoken import Answers, Number, Place, SomeNode, every_way, named
from lowerbounds.core.errors import abridged
from lowerbounds.game.agents import Agents

_MOST_PHASES = 6
_MOST_PLACES = 200
_MARKS = {"i": "ⅈ", "j": "ⅉ"}
"""What stands for each letter in a node's name, until the rules are checked."""
_MEANINGS = {
    "h": "`h(v)` is the label, 1 or 0, that this round's classifier gives the node `v`.",
    "w": "`w(v)` is the weight of the node `v` before this round.",
    "w revealed": "`w(v)`, the weight of the node `v`, is its label in this round's classifier, 1 or 0.",
    "i": "`i` is the number, from 1, of the first hypothesis that is not ruled out. It also stands in names of nodes.",
    "j": "`j` is the number, from 1, of the target, which is drawn at random and kept hidden. It also stands in names.",
    "t": "`t` is the number of this round.",
    "a": "`a` is the number of hypotheses that are not ruled out.",
    "heavy": "A node is heavier if its weight is greater. The first heaviest is the earliest of those that tie.",
    "goes": "An agent goes to a best response. Unless the move says where, the adversary breaks a tie so: "
    "the agent stays if that is a best response, and else takes the first.",
    "chance": "The learner may draw its classifier. The adversary knows each probability `P`, but not the draw.",
}

type _Act = Callable[[Any], Move | bool | None]


class Rule(NamedTuple):
    when: list[str]
    """All of these hold. There are none if the rule always applies."""
    move: str


class TableInWords(NamedTuple):
    rules: dict[str, list[Rule] | None]
    """By the name of the case. None if its code cannot be followed."""
    stops: list[Rule] | None
    phases: list[Hashable]
    meanings: list[str]
    """Of the symbols and phrases that the rules use."""


class _SpeakingView:
    """Answers as `View` and `ChanceView` do, with values that stand for every game."""

    def __init__(self, table: _Reader, phase: Hashable, place: int | None, answers: Answers) -> None:
        """With a `place`, that is the position of the first hypothesis alive, or of the target."""
        self._reader, self._phase, self._given_place = table, phase, place
        self.agents, self.rounds = table.agents, table.rounds
        self._answers, self._used = answers, table.used

    def _number(self, symbol: str) -> Number:
        self._used.add(symbol)
        return Number(self._answers, symbol)

    def _place(self, letter: str) -> Place | int:
        self._used.add(letter)
        return Place(_MARKS[letter]) if self._given_place is None else self._given_place

    @property
    def phase(self) -> Hashable:
        if self._reader.may_miss_phases:
            raise TypeError("the phases are not all known")
        return self._phase

    round = property(lambda self: self._number("t"))
    alive = property(lambda self: self._number("a"))
    target = property(lambda self: self._place("j"))

    def first_alive(self) -> Place | int:
        return self._place("i")

    def survives(self, hypothesis: str) -> bool:
        return self._answers.ask(f"{hypothesis} can still be the target", f"{hypothesis} is ruled out")

    def label(self, node: Any) -> Number:
        truth = f"{named(node)} is labelled positive", f"{named(node)} is labelled negative"
        return Number(self._answers, f"h({named(node)!r})", truth)

    def some_positive(self, group: Iterable[Any]) -> bool:
        rest = f"node among {_listed(group)} is labelled positive"
        return self._answers.ask(f"some {rest}", f"no {rest}")

    def positive(self, group: Iterable[Any]) -> SomeNode:
        return SomeNode(self._answers, f"the first positive node among {_listed(group)}")

    def weight(self, node: Any) -> Number:
        self._use_weights()
        return Number(self._answers, f"w({named(node)!r})")

    def _use_weights(self, *more: str) -> None:
        self._used.update(["w" if self.agents.weighs_past else "w revealed", *more])

    def heaviest(self, group: Iterable[Any] | None = None) -> SomeNode:
        self._use_weights("heavy")
        return SomeNode(
            self._answers, "the first heaviest node" + ("" if group is None else f" among {_listed(group)}")
        )

    def outweighs(self, group: Iterable[Any], others: Iterable[Any]) -> bool:
        self._use_weights("heavy")
        rest = f"node among {_listed(group)} is heavier than every node among {_listed(others)}"
        return self._answers.ask(f"some {rest}", f"no {rest}")

    def destination(self, agent: Any) -> SomeNode:
        self._used.add("goes")
        return SomeNode(self._answers, f"the node that {named(agent)} goes to")

    def chance(self, event: Callable[[Set[Any]], object]) -> Number:
        """Only for an event which says that some, or none, of certain nodes are positive."""
        self._used.add("chance")
        drawn = _Drawn(disjoint=True), _Drawn(disjoint=False)
        without, with_some = (bool(event(cast(Set[Any], each))) for each in drawn)
        if without == with_some or drawn[0].groups != drawn[1].groups or len(drawn[0].groups) != 1:
            raise TypeError("not an event about one group")
        words = f"{'no' if without else 'some'} positive among {drawn[0].groups[0]}"
        return Number(self._answers, f"P({words!r})")


class _Drawn:
    """The positive nodes of a classifier, of which nothing can be asked but `isdisjoint`."""

    __hash__ = __eq__ = __bool__ = None  # type: ignore[assignment]

    def __init__(self, *, disjoint: bool) -> None:
        self._disjoint, self.groups = disjoint, list[str]()

    def isdisjoint(self, group: Iterable[Any]) -> bool:
        self.groups.append(_listed(group))
        return self._disjoint


def _listed(group: Iterable[Any]) -> str:
    """A whole family goes by its first and last members."""
    words = []
    for part in sorted(group.parts if isinstance(group, Group) else group, key=_listing_order):
        names = list(part.names()) if isinstance(part, Block) else [named(part)]
        is_whole = isinstance(part, Block) and len(names) == part.family.count() > 3
        words += [f"the {part.family.name} {names[0]} to {names[-1]}"] if is_whole else names
    return abridged(words, 12)


def _listing_order(part: object) -> tuple[bool, str]:
    return (True, "") if isinstance(part, Block) else (False, named(part))


class _Reader:
    def __init__(self, construction: Construction, agents: Agents, rounds: int | None) -> None:
        self.construction, self.agents, self.rounds = construction, agents, rounds
        self.used, self.phases, self.may_miss_phases = set[str](), [construction.first_phase], False

    def in_phase(self, act: _Act, phase: Hashable) -> list[Rule]:
        """A name such as Li is a plain string to the code, so the rules are checked against each real position."""
        rules = self._followed(act, phase, None)
        places = len(self.construction.one_copy.numbered.hypotheses) if self.used & _MARKS.keys() else 0
        for place in range(min(places, _MOST_PLACES)):
            if _filled_in(rules, dict.fromkeys(_MARKS, str(place + 1))) != self._followed(act, phase, place):
                raise TypeError("the code depends on the position in another way")
        return _filled_in(rules, {letter: letter for letter in _MARKS})

    def _followed(self, act: _Act, phase: Hashable, place: int | None) -> list[Rule]:
        ways = every_way(lambda answers: act(_SpeakingView(self, phase, place, answers)))
        return [Rule(facts, self._move(move, phase) if isinstance(move, Move) else "") for facts, move in ways if move]

    def _move(self, move: Move, phase: Hashable) -> str:
        if not isinstance(move.label, int):
            raise TypeError("the label is not known")
        label = f"true label {int(move.label)}"
        if move.agent is None:
            words = f"Show an agent with {label} at {named(move.observed)}, and leave open where it came from."
        else:
            where = "" if move.observed is None else f", to {named(move.observed)}"
            words = f"Send the agent at {named(move.agent)}, with {label}{where}."
            self.used.update(["goes"] * (move.observed is None and not self.agents.random))
        if move.then in (None, phase):
            return words
        if move.then not in self.phases:
            self.may_miss_phases |= len(self.phases) == _MOST_PHASES
            self.phases += [move.then] * (not self.may_miss_phases)
        return f"{words} Enter the phase {move.then}."

    def rules(self, act: _Act, only: Hashable = None) -> list[Rule] | None:
        """A phase is named only where it makes a difference."""
        try:
            found = {phase: self.in_phase(act, phase) for phase in (self.phases.copy() if only is None else [only])}
        except Exception:  # the code does something with these values that only a real game can
            self.may_miss_phases = True
            return None
        first, *others = found.values()
        if all(each == first for each in others):
            return first
        return [Rule([f"the phase is {phase}", *when], move) for phase, rules in found.items() for when, move in rules]


def _filled_in(rules: list[Rule], letters: dict[str, str]) -> list[Rule]:
    marks = str.maketrans({_MARKS[letter]: text for letter, text in letters.items()})
    return [Rule([fact.translate(marks) for fact in when], move.translate(marks)) for when, move in rules]


def _played(case: Case, view: Any) -> Move | None:
    return case.move(view) if case.when(view) else None


def in_words(construction: Construction, agents: Agents, rounds: int | None) -> TableInWords:
    reader = _Reader(construction, agents, rounds)
    while True:  # reading the table again, until that shows nothing new about the phases
        known = len(reader.phases), reader.may_miss_phases
        rules = {case.name: reader.rules(partial(_played, case), case.phase) for case in construction.table}
        if known == (len(reader.phases), reader.may_miss_phases):
            break
    stops = reader.rules(lambda view: bool(construction.finished(view)))
    if any("h(" in fact for each in rules.values() for rule in each or () for fact in rule.when):
        reader.used.add("h")
    return TableInWords(
        rules, stops, reader.phases, [meaning for key, meaning in _MEANINGS.items() if key in reader.used]
    )
