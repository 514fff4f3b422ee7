"""The result of `explain`."""

from dataclasses import dataclass, field
from typing import Any

from lowerbounds.results.base import Result
from lowerbounds.traces.trace_file import Trace
from lowerbounds.views.lesson import Lesson, lesson_page, lesson_text
from lowerbounds.views.page import framed
from lowerbounds.views.text import printable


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
        cases = [case._asdict() for case in lesson.cases]
        game = {"guarantee": lesson.trace.annotations.guarantee, "game": lesson.trace.to_dict(), "path": self.path}
        return told | {"cases": cases} | game

    def text(self, *, full: bool = False) -> str:
        return lesson_text(self.lesson) if self.path is None else printable(f"Wrote {self.path}.")

    def _repr_html_(self) -> str:
        return framed(self.page(), 900)
