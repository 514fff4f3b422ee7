"""How instances, traces and results display themselves in Jupyter."""

import html
from functools import singledispatch

from lowerbounds.adversaries.construction import Construction
from lowerbounds.checker.trace_check import Checked, check_trace
from lowerbounds.formats.trace_file import Trace
from lowerbounds.game.instance import Instance
from lowerbounds.game.rules import Rules
from lowerbounds.search.question import Question
from lowerbounds.views.drawing import Drawing
from lowerbounds.views.layout import Layout
from lowerbounds.views.page import framed
from lowerbounds.views.svg import svg
from lowerbounds.views.viewer import viewer_page

_MOST_NODES = 2000
_MOST_ROUNDS = 10_000
"""Displaying a value must not stall a notebook. Past these it falls back on text, and `show` draws it."""


@singledispatch
def markup(value: object) -> str | None:
    raise TypeError(f"A {type(value).__name__} has no picture.")


@markup.register
def _construction_svg(construction: Construction) -> str | None:
    instance = construction.instance
    return _instance_svg(instance, Question(Rules(instance, construction.agents), construction).annotations.layout)


@markup.register
def _instance_svg(instance: Instance, layout: Layout | None = None) -> str | None:
    if len(instance.names) > _MOST_NODES:
        return None
    drawing = Drawing(instance, layout)
    return svg(drawing, captions=drawing.notes)


@markup.register
def _trace_html(trace: Trace) -> str | None:
    """The viewer, for a trace that the checker accepts."""
    if len(trace.rounds) > _MOST_ROUNDS or len(trace.instance.nodes) * trace.instance.copies > _MOST_NODES:
        return None
    checked = check_trace(trace)
    return framed(viewer_page(trace, checked.target)) if isinstance(checked, Checked) else None


def result_html(text: str, trace: Trace | None) -> str:
    return f"<pre>{html.escape(text)}</pre>{(trace and _trace_html(trace)) or ''}"
