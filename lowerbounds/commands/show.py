"""`show`: a trace as a page to step through, and an instance or a round as a figure."""

import os
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.parameter import Parameter
from lowerbounds.api.result import Result
from lowerbounds.checker.legality import Fault
from lowerbounds.checker.trace_check import check_trace
from lowerbounds.commands.examples import with_example_parameters
from lowerbounds.commands.names import ClassLike, InstanceLike
from lowerbounds.commands.setting import question_about
from lowerbounds.core.errors import IllegalMove, InputError, unknown
from lowerbounds.core.files import PathLike, read_bytes, read_json, write_text
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import whole
from lowerbounds.formats.convert import instance_from
from lowerbounds.formats.trace_file import TRACE_FORMAT, WIDER_TRACE_FORMAT, Trace, read_trace
from lowerbounds.views import narration
from lowerbounds.views.dot import dot
from lowerbounds.views.drawing import Drawing, check_drawable
from lowerbounds.views.page import escaped, framed, page
from lowerbounds.views.scenes import Scene, scenes_of
from lowerbounds.views.svg import svg
from lowerbounds.views.text import counted, printable
from lowerbounds.views.tikz import tikz, tikz_document
from lowerbounds.views.viewer import check_viewable, viewer_page

type Showable = Trace | Result | InstanceLike

FORMATS = ("html", "svg", "tikz", "tex", "dot")
_OTHER_SUFFIXES = {"htm": "html", "gv": "dot"}


@dataclass(frozen=True)
class ShowResult(Result):
    """A page or a figure."""

    format: str
    content: str = field(repr=False)
    path: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"format": self.format, "path": self.path, "content": self.content if self.path is None else None}

    def text(self, *, full: bool = False) -> str:
        return self.content.rstrip() if self.path is None else printable(f"Wrote {self.path}.")

    def _repr_html_(self) -> str:
        if self.format == "html":
            return framed(self.content)
        return f"<div>{self.content}</div>" if self.format == "svg" else super()._repr_html_()


@command(
    replace(shared.INSTANCE, name="source", metavar="TRACE_OR_INSTANCE"),
    shared.OUTPUT,
    Parameter("round", "N", "Draw this round of a trace as a figure, counting from 1.", type=int),
    Parameter("format", "NAME", "html, svg, tikz, tex or dot. Default: by the suffix of the output."),
    shared.HYPOTHESES,
    shared.JSON,
    details="Example: lowerbounds show trace.json -o page.html",
    prints_file=True,
)
def show(
    source: Showable,
    path: PathLike | None = None,
    *,
    round: int | None = None,
    format: str | None = None,
    hypotheses: ClassLike | None = None,
) -> ShowResult:
    """Draw a trace, a result's trace or an instance. With `path`, the file is written.

    `format` is html, svg, tikz (a picture to input), tex (a whole document) or dot. By default it follows the
    suffix of `path`; without one, a whole trace is a page and anything else is SVG. `round` counts from 1.
    A trace is checked first, and an illegal one raises `IllegalMove`.
    """
    trace = _trace_in(source)
    format = _format(format, path) or ("html" if trace is not None and round is None else "svg")
    if trace is not None:
        if hypotheses is not None:
            no_effect("--hypotheses", "a trace has its own")
        content = _game(trace, format, round)
    elif round is not None:
        raise InputError("An instance has no rounds. Show a trace, such as `attack --trace FILE` writes.")
    else:
        name, question = question_about(with_example_parameters(source), hypotheses=hypotheses)  # type: ignore[arg-type]
        content = _figure(format, name, Drawing(question.instance, question.annotations.layout))
    if path is not None:
        write_text(path, content)
    return ShowResult(format, content, None if path is None else str(path))


def _trace_in(source: Showable) -> Trace | None:
    if isinstance(source, Result):
        trace = getattr(source, "trace", None)
        if not isinstance(trace, Trace):
            raise InputError("This result holds no trace to show.")
        return trace
    if isinstance(source, str | os.PathLike) and os.path.isfile(source) and _holds_json(source):
        fields = read_json(source)
        if isinstance(fields, dict) and "witness" in fields and "instance" in fields:
            raise InputError(f"{source} is what --json printed, and holds no rounds. Write the game with --trace FILE.")
        if isinstance(fields, dict) and (
            "rounds" in fields or fields.get("format") in (TRACE_FORMAT, WIDER_TRACE_FORMAT)
        ):
            return read_trace(source)
    return source if isinstance(source, Trace) else None


def _holds_json(path: PathLike) -> bool:
    """A trace may have any name, so the first character decides; it is looked for past a byte order mark."""
    return Path(path).suffix.lower() == ".json" or read_bytes(path).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] == b"{"


def _format(given: str | None, path: PathLike | None) -> str | None:
    if given is not None and given not in FORMATS:
        raise unknown("format", given, FORMATS)
    if given is not None or path is None:
        return given
    suffix = Path(path).suffix.lower().removeprefix(".")
    suffix = _OTHER_SUFFIXES.get(suffix, suffix)
    if suffix not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .{', .'.join(FORMATS)}, or give --format.")
    return suffix


def _game(trace: Trace, format: str, number: int | None) -> str:
    check_drawable(len(trace.instance.nodes) * trace.instance.copies)
    if number is not None and whole(number, "round", 1) > len(trace.rounds):
        raise InputError(f"There is no round {number}: the trace has {counted(len(trace.rounds), 'round')}.")
    whole_game = format == "html" and number is None
    if whole_game:
        check_viewable(trace)
    checked = check_trace(trace)
    if isinstance(checked, Fault):
        raise IllegalMove(f"Nothing was drawn, because the trace fails its check. {checked.reason}")
    if whole_game:
        return viewer_page(trace, checked.target)
    instance = instance_from(trace.instance)
    drawing, title = Drawing(instance, trace.annotations.layout), trace.annotations.title or "The instance"
    if number is None:
        return _figure(format, title, drawing)
    scene = next(islice(scenes_of(trace, instance), number - 1, None))
    return _figure(format, f"{title}, round {number}", drawing, scene, narration.target_nodes(instance, checked.target))


def _figure(format: str, title: str, drawing: Drawing, scene: Scene | None = None, target: int = 0) -> str:
    if format not in ("svg", "html"):
        return {"tikz": tikz, "tex": tikz_document, "dot": dot}[format](drawing, scene, target)
    picture = svg(drawing, scene, target, drawing.notes)
    if format == "svg":
        return picture
    return page(title, f"<article><h1>{escaped(title)}</h1><figure>{picture}</figure></article>")
