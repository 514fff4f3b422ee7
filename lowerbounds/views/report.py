"""The pages of a sweep's report: the grader's index, and the feedback on one submission. All strings are text."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from lowerbounds.views.page import escaped, page
from lowerbounds.views.text import counted

Kind = Literal["good", "bad", "open"]

_STYLES = ["report.css"]
_SIGNS: dict[Kind, str] = {"good": "✓", "bad": "✗", "open": "○"}


@dataclass(frozen=True)
class Verdict:
    words: str
    kind: Kind
    detail: str = ""


@dataclass(frozen=True)
class Failure:
    message: str
    place: str | None = None
    """The file and the number of the failing line."""
    source: str | None = None
    traceback: str = ""


@dataclass(frozen=True)
class Replay:
    """A game to step through."""

    caption: str
    rounds: int
    viewer: str | None
    """HTML. None if the game is too large to draw."""


@dataclass(frozen=True, kw_only=True)
class TaskFeedback:
    title: str
    verdict: Verdict
    facts: Sequence[tuple[str, str]]
    """Sentences, each under a heading."""
    failure: Failure | None
    replay: Replay | None
    command: str
    needs: Sequence[str]
    """The files that the command reads beside the student's own."""


@dataclass(frozen=True)
class Column:
    title: str
    remarks: Sequence[str]


@dataclass(frozen=True)
class IndexRow:
    title: str
    page: str
    verdicts: Mapping[str, Verdict]
    """By the key of their column, in the order of the tasks on the submission's page."""


def page_name_in(document: str) -> str | None:
    """The name under which a report's page was written. None for any other page."""
    found = re.search(r'<article class="report \w+" data-page="([^"]*)">', document)
    return found and html.unescape(found[1])


def _document(name: str, kind: str, title: str, body: str) -> str:
    article = f'<article class="report {kind}" data-page="{escaped(name)}"><h1>{escaped(title)}</h1>\n{body}</article>'
    return page(title, article, styles=_STYLES)


def index_page(name: str, columns: Mapping[str, Column], rows: Sequence[IndexRow], notes: Sequence[str]) -> str:
    headings = "".join(f'<th scope="col">{escaped(each.title)}{_small(each.remarks)}</th>' for each in columns.values())
    tallies = "".join(
        _cell(column.title, _tally(row.verdicts[key] for row in rows if key in row.verdicts))
        for key, column in columns.items()
    )
    body = (
        f'<p class="lead">{counted(len(rows), "submission")}, {counted(len(columns), "task")}. '
        "Each name links to a page that can be sent to its author. Do not send this one: it names everyone.</p>"
        + "".join(f'<p class="card notice">{escaped(note)}</p>' for note in notes)
        + f'<div class="grid" tabindex="0"><table><thead><tr><th scope="col">Submission</th>{headings}</tr></thead>\n'
        f"<tbody>{''.join(_index_row(row, columns) for row in rows)}</tbody>"
        f'<tfoot><tr><th scope="row">In all</th>{tallies}</tr></tfoot></table></div>'
        '<p class="quiet">✓ The claim was established, as far as the words say. '
        "✗ A checked game refutes it, or the code failed. ○ Neither was shown.</p>"
    )
    return _document(name, "index", "Grading report", body)


def _index_row(row: IndexRow, columns: Mapping[str, Column]) -> str:
    link = quote(row.page)
    cells = {
        key: f'<a href="{link}#task-{number}">{_verdict(verdict)}</a>{_small([verdict.detail])}'
        for number, (key, verdict) in enumerate(row.verdicts.items(), 1)
    }
    line = "".join(_cell(column.title, cells.get(key, "")) for key, column in columns.items())
    return f'<tr><th scope="row"><a href="{link}">{escaped(row.title)}</a></th>{line}</tr>\n'


def _cell(heading: str, content: str) -> str:
    return f'<td data-name="{escaped(heading)}"><div>{content}</div></td>'


def _tally(verdicts: Iterable[Verdict]) -> str:
    return _small(f"{words}: {count:,}" for words, count in Counter(each.words for each in verdicts).most_common())


def _small(lines: Iterable[str]) -> str:
    return "".join(f"<small>{escaped(line)}</small>" for line in lines if line)


def _verdict(verdict: Verdict) -> str:
    sign = f'<span aria-hidden="true">{_SIGNS[verdict.kind]}</span>'
    return f'<b class="verdict {verdict.kind}">{sign} {escaped(verdict.words)}</b>'


def feedback_page(name: str, title: str, tasks: Sequence[TaskFeedback]) -> str:
    """Of several games, only the shortest is open at first. A failure that repeats is spelt out once."""
    numbered = list(enumerate(tasks, 1))
    games = [(bool(task.failure), task.replay.rounds, n) for n, task in numbered if task.replay and task.replay.viewer]
    crashed, _, shortest = min(games, default=(True, 0, 0))
    first_with = {task.failure: number for number, task in reversed(numbered)}
    summary = "".join(
        f'<li><a href="#task-{number}">{escaped(task.title)}</a>'
        f"<div>{_verdict(task.verdict)}{_small([task.verdict.detail])}</div></li>"
        for number, task in numbered
    )
    body = [f'<ol class="summary card">{summary}</ol>']
    if not crashed:
        rounds = counted(min(games)[1], "round")
        body.append(
            f'<p class="lead">Start with <a href="#game-{shortest}">the shortest counterexample that was found</a>. '
            f"It has {rounds}.</p>"
        )
    for number, task in numbered:
        body.append(f'<section id="task-{number}"><h2>{number}. {escaped(task.title)} {_verdict(task.verdict)}</h2>')
        facts = "".join(f"<dt>{escaped(heading)}</dt><dd>{escaped(text)}</dd>" for heading, text in task.facts)
        body.append(f"<dl>{facts}</dl>")
        if task.failure and (first := first_with[task.failure]) < number:
            body.append(f'<p>The same went wrong as in <a href="#task-{first}">task {first}</a>.</p>')
        elif task.failure:
            body.append(_failure(task.failure))
        if task.replay:
            body.append(_replay(task.replay, number, crashed=bool(task.failure), is_open=number == shortest))
        needs = f", with {' and '.join(task.needs)} from the assignment" * bool(task.needs)
        body.append(f"<p>To run this task yourself, in the folder of your file{escaped(needs)}:</p>")
        body.append(f"{_lines(task.command, 'command')}</section>\n")
    return _document(name, "feedback", f"Feedback on {title}", "".join(body))


def _failure(failure: Failure) -> str:
    parts = [f"<h3>What went wrong</h3>{_lines(failure.message, 'message')}"]
    if failure.place:
        parts.append(f"<p>It happened in <b>{escaped(failure.place)}</b>{':' if failure.source else '.'}</p>")
        parts += [_lines(failure.source, "source")] if failure.source else []
    if failure.traceback:
        parts.append(f"<details><summary>The traceback</summary>{_lines(failure.traceback, 'traceback')}</details>")
    return "".join(parts)


def _replay(replay: Replay, number: int, *, crashed: bool, is_open: bool) -> str:
    if replay.viewer is None:
        return f"<p>{escaped(replay.caption)} It cannot be drawn here, but the command below finds it.</p>"
    return (
        f'<details class="game" id="game-{number}"{" open" * is_open}>'
        f"<summary>Step through the {'game' if crashed else 'counterexample'}</summary>"
        f"<p>{escaped(replay.caption)}</p>{replay.viewer}</details>"
    )


def _lines(text: str, kind: str) -> str:
    lines = "\n".join(escaped(line.expandtabs(4)) for line in text.split("\n"))
    if kind == "command":  # a line must not break after an option's hyphens
        lines = re.sub(r"(?<= )--[a-z-]+", r"<span>\g<0></span>", lines)
    return f'<pre class="{kind}">{lines}</pre>'
