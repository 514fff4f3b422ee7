"""`explain`: a construction's statement, picture, cases and invariant, with a worked game."""

import inspect
import shlex
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from lowerbounds.adversaries.case_words import Rule, in_words
from lowerbounds.adversaries.construction import Case, Construction
from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.result import Result
from lowerbounds.commands.examples import as_an_example
from lowerbounds.commands.play.game import Game
from lowerbounds.commands.setting import question_about
from lowerbounds.commands.worked_game import demonstrate
from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, write_text
from lowerbounds.core.numbers import Number
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.agents import Agents
from lowerbounds.views.drawing import check_drawable
from lowerbounds.views.lesson import lesson_page, lesson_text
from lowerbounds.views.lesson_words import CaseRow, Lesson
from lowerbounds.views.page import framed
from lowerbounds.views.text import printable
lazy from lowerbounds.bandits.commands.explain import explain_trigger

_RANDOM_ROUNDS = 12


@dataclass(frozen=True)
class ExplainResult(Result):
    lesson: Lesson = field(repr=False)
    path: str | None

    @property
    def trace(self) -> Trace:
        """The worked game."""
        return self.lesson.trace

    def page(self) -> str:
        return lesson_page(self.lesson)

    def to_dict(self) -> dict[str, Any]:
        lesson = self.lesson
        told = {name: getattr(lesson, name) for name in ("name", "source", "statement", "promise", "invariant")}
        cases = [
            case._asdict() | {"rules": None if case.rules is None else [rule._asdict() for rule in case.rules]}
            for case in lesson.cases
        ]
        game = {"guarantee": lesson.trace.annotations.guarantee, "game": lesson.trace.to_dict(), "path": self.path}
        return told | {"cases": cases} | game

    def text(self, *, full: bool = False) -> str:
        return lesson_text(self.lesson) if self.path is None else printable(f"Wrote {self.path}.")

    def _repr_html_(self) -> str:
        return framed(self.page(), 900)


class LessonOptions(TypedDict, total=False):
    """The agents, and the length of the worked game where that is part of the theorem."""

    agents: str | Agents | None
    gamma: Number | None
    ties: str | None
    rate: Number | None
    rounds: int | None


@overload
def explain(construction: Literal["grim-trigger"], path: PathLike | None = None) -> Result: ...  # type: ignore[overload-overlap]
@overload
def explain(
    construction: PathLike | Construction, path: PathLike | None = None, **options: Unpack[LessonOptions]
) -> ExplainResult: ...
@command(
    replace(shared.INSTANCE, name="construction"),
    replace(shared.OUTPUT, help="Write a page, and not text to standard output."),
    *shared.AGENTS,
    replace(shared.ROUNDS, help="The length of the worked game against random agents."),
    shared.JSON,
    details="CONSTRUCTION may also be grim-trigger, the bandit mechanism.\n\n"
    "Example: lowerbounds explain layered-tree -o lesson.html",
)
def explain(
    construction: PathLike | Construction, path: PathLike | None = None, **options: Unpack[LessonOptions]
) -> Result:
    """Explain a construction, or the bandit mechanism `grim-trigger`. With `path`, a page is written.

    A built-in construction needs no parameters here.
    """
    source, given = as_an_example(construction, options)
    typed = [word for option, value in given.items() for word in (f"--{option}", str(value))]
    if construction == "grim-trigger":
        if typed:
            raise InputError(f"{typed[0]} does not apply to grim-trigger.")
        return explain_trigger(path)
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"explain writes a page, so end the name {path} in .html. For a figure, use show.")
    name, question = question_about(source, **given)
    proof = question.construction
    if proof is None:
        raise InputError(f"explain needs a construction, and {name} is a bare instance. Use show or play.")
    if question.has_chance and question.rounds is None:
        question = replace(question, rounds=_RANDOM_ROUNDS)
    if question.agents != proof.agents and question.guarantee is None:
        raise InputError(f"{name} promises nothing against {question.agents} agents. It is meant for {proof.agents}.")
    check_drawable(len(question.instance.names))
    game = Game(name, question, "a curious learner")
    demonstrate(game)
    played, words = game.result(), in_words(proof, question.agents, question.rounds)
    lesson = Lesson(
        name=question.annotations.title or name,
        source=proof.source,
        statement=_statement(type(proof)),
        promise=proof.promise,
        invariant=proof.invariant,
        shape=" ".join(_own_docstring(type(proof)).partition("\n\n")[0].split()),
        significance=proof.significance,
        covers_draws=proof.hides_target,
        glossary=proof.glossary,
        cases=[_row(case, words.rules[case.name]) for case in proof.table],
        first_phase=str(proof.first_phase) if len(words.phases) > 1 else None,
        stops=words.stops,
        meanings=words.meanings,
        trace=played.trace,
        target=played.target,
        finished=played.finished,
        rounds=question.rounds,
        command=shlex.join(["lowerbounds", "play", name, *typed]) if isinstance(source, str) else None,
    )
    result = ExplainResult(lesson, None if path is None else str(path))
    if path is not None:
        write_text(path, result.page())
    return result


def _own_docstring(kind: type[Construction]) -> str:
    """Not the one that a dataclass makes up."""
    return "" if (kind.__doc__ or "").startswith(f"{kind.__name__}(") else kind.__doc__ or ""


def _statement(kind: type[Construction]) -> list[str]:
    """The docstring of the construction's file if that holds no other, else its own. Indented examples are left out."""
    module = sys.modules.get(kind.__module__)
    defined = [each for _, each in inspect.getmembers(module, inspect.isclass) if each.__module__ == kind.__module__]
    alone = kind.__module__ != "__main__" and [each for each in defined if issubclass(each, Construction)] == [kind]
    paragraphs = inspect.cleandoc((alone and module and module.__doc__) or _own_docstring(kind)).split("\n\n")
    return [" ".join(text.split()) for text in paragraphs if text and not text.startswith(" ")]


def _row(case: Case, rules: list[Rule] | None) -> CaseRow:
    drops = {None: "may rule out many hypotheses", 0: "rules out nothing", 1: "rules out one hypothesis at most"}
    lost = drops.get(case.drops, f"rules out {case.drops} hypotheses at most")
    effect = f"{'A mistake' if case.mistake else 'Not always a mistake'}; it {lost}."
    return CaseRow(case.name, None if case.phase is None else str(case.phase), case.says, effect, rules)
