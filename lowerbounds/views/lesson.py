"""A construction explained: its statement, picture, cases, invariant and a worked game, as text or as a page."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from lowerbounds.core.errors import abridged
from lowerbounds.formats.convert import instance_from
from lowerbounds.formats.trace_file import Trace
from lowerbounds.views import narration, stage
from lowerbounds.views.drawing import Drawing
from lowerbounds.views.page import escaped, html_table, page
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.scenes import scenes_of
from lowerbounds.views.svg import svg
from lowerbounds.views.text import counted, wrapped
from lowerbounds.views.text_instance import described, hypothesis_list
from lowerbounds.views.viewer import SCRIPTS, viewer

_ORDER = "The adversary looks at the learner's classifier, and plays the first case that applies."
_NO_TABLE = "This adversary is written in plain Python, and has no table of cases."


class CaseRow(NamedTuple):
    name: str
    phase: str | None
    says: str
    effect: str


@dataclass(frozen=True, kw_only=True)
class Lesson:
    name: str
    source: str
    statement: list[str]
    """Paragraphs. The first is a headline."""
    promise: str
    invariant: str
    cases: list[CaseRow]
    trace: Trace
    target: tuple[str, ...]
    finished: bool
    rounds: int | None
    """The length of the game, if it has one."""
    command: str | None
    """What to type to play it."""

    @property
    def guarantee(self) -> str:
        count, agents = self.trace.annotations.guarantee, self.trace.agents
        if count is None:
            return f"It promises nothing against {agents} agents."
        forced = counted(count, "mistake") if isinstance(count, int) else f"{count:.3g} mistakes on average"
        forced += "" if isinstance(count, int) else f" in {self.rounds} rounds"
        formula = f" In general: {self.promise}." if self.promise else ""
        copies = " Here d is the number of copies of the graph." * bool(re.search(r"\bd\b", self.promise))
        return f"Against {agents} agents, every deterministic learner makes at least {forced} here.{formula}{copies}"

    @property
    def ending(self) -> str:
        score = (
            f"{counted(sum(self.trace.mistakes_by_round()), 'mistake')} in {counted(len(self.trace.rounds), 'round')}"
        )
        return f"This learner tries out the cases, and makes {score}." + " The game would go on." * (not self.finished)


def lesson_text(lesson: Lesson) -> str:
    trace, annotations = lesson.trace, lesson.trace.annotations
    instance = instance_from(trace.instance)
    target = narration.target_nodes(instance, lesson.target)
    cases = [
        wrapped(f"{number}. {case.name}{f' (phase {case.phase})' if case.phase else ''}: {case.effect}", "  ")
        + f"\n{wrapped(case.says, '     ')}"
        for number, case in enumerate(lesson.cases, 1)
    ]
    rounds, narrated = [], set()
    for scene in scenes_of(trace, instance):
        if scene.step.case in narrated:
            continue
        narrated.add(scene.step.case)
        first, *rest = narration.answer(scene, instance, annotations.cases)
        lines = [first, narration.happened(scene, instance, trace.agents, target), *rest]
        head = f"Round {scene.number}. Positive: {abridged(instance.named(scene.classifier), 9) or 'no node'}."
        rounds.append("\n".join([wrapped(head, "  "), *(wrapped(line, "     ") for line in lines)]))
    game = [wrapped(lesson.ending), rounds_table(trace, lesson.target), "The first round of each case, in words:"]
    sections = {
        "Statement": "\n\n".join(map(wrapped, [*lesson.statement, lesson.guarantee])),
        "The game": "\n".join(map(wrapped, narration.rules(trace.agents))),
        "The instance": described(instance, annotations.layout),
        "The adversary": "\n".join([_ORDER, *cases]) if cases else _NO_TABLE,
        "Why no learner escapes": wrapped(lesson.invariant),
        "A worked game": "\n\n".join([*game, *rounds]),
        "Your turn": wrapped(lesson.command or ""),
    }
    heading = wrapped(lesson.name + f", from {lesson.source}" * bool(lesson.source))
    return "\n\n".join([heading, *(f"{name}\n{'-' * len(name)}\n{body}" for name, body in sections.items() if body)])


def lesson_page(lesson: Lesson) -> str:
    trace = lesson.trace
    instance = instance_from(trace.instance)
    drawing = Drawing(instance, trace.annotations.layout)
    phased = any(case.phase for case in lesson.cases)
    header = ["Case", *["Phase"] * phased, "Argument", "Effect"]
    rows = [[case.name, *[case.phase or "any"] * phased, case.says, case.effect] for case in lesson.cases]
    hypotheses = "; ".join(line.strip() for line in hypothesis_list(instance).splitlines())
    caption = " ".join(
        [f"Hypotheses, by their positive nodes — {hypotheses}. Plain edges go both ways.", *drawing.notes]
    )
    parts = [
        f"<h1>{escaped(lesson.name)}</h1>",
        f'<p class="quiet">From {escaped(lesson.source)}</p>' * bool(lesson.source),
        *(_paragraph(text, "lead" * (not number)) for number, text in enumerate(lesson.statement)),
        _paragraph(lesson.guarantee, "card"),
        f"<figure>{svg(drawing)}<figcaption>{escaped(caption)}</figcaption></figure>",
        "<h2>The game</h2>",
        *map(_paragraph, narration.rules(trace.agents)),
        "<h2>The adversary</h2>",
        _paragraph(_ORDER) + html_table(header, rows) if rows else _paragraph(_NO_TABLE),
        f"<h2>Why no learner escapes</h2>{_paragraph(lesson.invariant, 'card')}" * bool(lesson.invariant),
        f"<h2>Your turn</h2><pre>{escaped(lesson.command)} --web</pre>" * bool(lesson.command),
        f"<h2>A worked game</h2>{_paragraph(lesson.ending)}",
    ]
    body = f"<article>{''.join(parts)}</article>{viewer(trace, lesson.target, 'Step through it')}"
    return page(lesson.name, body, styles=stage.STYLES, scripts=SCRIPTS)


def _paragraph(text: str, kind: str = "") -> str:
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped(text))
    return f'<p class="{kind}">{marked}</p>' if kind else f"<p>{marked}</p>"
