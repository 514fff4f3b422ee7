"""A lesson as text, and as a page on which the terms and the cases can be pointed at."""

from collections.abc import Sequence
from itertools import islice

from lowerbounds.core.bits import members
from lowerbounds.core.errors import abridged
from lowerbounds.views import narration, stage
from lowerbounds.views.drawing import Drawing, for_screens
from lowerbounds.views.formulas import MathML, Notation, with_formulas
from lowerbounds.views.lesson_words import NO_TABLE, NO_WORDS, OPENING, CaseRow, Lesson, conditions
from lowerbounds.views.page import escaped, page
from lowerbounds.views.rounds import rounds_table
from lowerbounds.views.scenes import Scene, scenes_of
from lowerbounds.views.svg import svg
from lowerbounds.views.text import wrapped
from lowerbounds.views.text_instance import described
from lowerbounds.views.viewer import SCRIPTS, viewer

_NOTES = "Notes for readers of the sources"
_TABLE = "A long classifier is given by its size and its changes from the last. Each mistake shows the count so far."
_MOST_HYPOTHESES = 40
_MOST_NODES_IN_A_CASE = 200
"""On a larger graph a case gets no picture of its own, only the link to its round."""


def _first_rounds(lesson: Lesson) -> dict[str | None, Scene]:
    """The first round of each case in the worked game."""
    found: dict[str | None, Scene] = {}
    for scene in scenes_of(lesson.trace, lesson.instance):
        found.setdefault(scene.step.case, scene)
    return found


def _told(lesson: Lesson, scene: Scene) -> list[str]:
    instance = lesson.instance
    target = narration.target_nodes(instance, lesson.target)
    head = f"Round {scene.number}. Positive: {abridged(instance.named(scene.classifier), 9) or 'no node'}."
    return [
        head,
        narration.happened(scene, instance, lesson.trace.agents, target),
        *narration.answer(scene, instance, {}),
    ]


def _lines(case: CaseRow) -> list[tuple[str, str]]:
    rules = [pair for rule in case.rules or () for pair in (("When", f"{conditions(rule)}."), ("Move", rule.move))]
    return [
        *(rules or [("When", NO_WORDS if case.rules is None else "never.")]),
        ("Why", case.says),
        ("Effect", case.effect),
    ]


def _title(number: int, case: CaseRow) -> str:
    return f"{number}. {case.name}" + f" (phase {case.phase})" * (case.phase is not None)


def _plain(text: str, indent: str = "") -> str:
    return wrapped(with_formulas(text, Notation(), str, str), indent)


def lesson_text(lesson: Lesson) -> str:
    trace = lesson.trace
    cases = [
        "\n".join([wrapped(_title(number, case), "  "), *(_plain(f"{x}: {y}", "     ") for x, y in _lines(case))])
        for number, case in enumerate(lesson.cases, 1)
    ]
    rounds = [
        "\n".join([wrapped(f"{head} Case: {case}." if case else head, "  "), *(wrapped(x, "     ") for x in rest)])
        for case, scene in _first_rounds(lesson).items()
        for head, *rest in [_told(lesson, scene)]
    ]
    game = [
        wrapped(f"{lesson.ending} {_TABLE}"),
        rounds_table(trace, lesson.target),
        "The first round of each case, in words:",
    ]
    sections = {
        "The game": map(wrapped, narration.rules(trace.agents)),
        "The graph": [_plain(lesson.sizes), described(lesson.instance, trace.annotations.layout)],
        "Terms": ["\n".join(_plain(f"{term.name}: {term.meaning}") for term in lesson.terms)],
        "The theorem": map(_plain, lesson.theorem),
        "The adversary": ["\n".join(map(_plain, lesson.procedure)), *cases] if cases else [NO_TABLE],
        "Why no learner escapes": [_plain(lesson.invariant)],
        "A worked game": [*game, *rounds],
        "Your turn": [wrapped(lesson.command or "")],
        _NOTES: map(_plain, lesson.statement),
    }
    bodies = {name: "\n\n".join(filter(None, parts)) for name, parts in sections.items()}
    heading = wrapped(lesson.name + f", from {lesson.source}" * bool(lesson.source))
    texts = (f"{name}\n{'-' * len(name)}\n{body}" for name, body in bodies.items() if body)
    return "\n\n".join([heading, wrapped(OPENING), *texts])


def _marked(text: str) -> str:
    return with_formulas(text, MathML(), escaped, lambda code: f"<code>{escaped(code)}</code>")


def _paragraphs(*texts: str, kind: str = "") -> str:
    return "".join(f'<p class="{kind}">{_marked(text)}</p>' for text in texts if text.strip())


def _pictures(drawings: Sequence[Drawing], scene: Scene | None = None, target: int = 0) -> str:
    return f'<div class="pictures">{"".join(svg(drawing, scene, target) for drawing in drawings)}</div>'


def _lighting(nodes: Sequence[int]) -> str:
    return f' tabindex="0" data-lights="{" ".join(map(str, nodes))}"' * bool(nodes)


def _terms(lesson: Lesson, drawings: Sequence[Drawing]) -> str:
    numbered = lesson.instance.numbered
    hypotheses = islice(zip(numbered.hypothesis_names, numbered.hypotheses, strict=True), _MOST_HYPOTHESES)
    chips = [f'<span class="chip"{_lighting(members(nodes))}>{escaped(name)}</span>' for name, nodes in hypotheses]
    chips += ["…"] * (len(numbered.hypotheses) > _MOST_HYPOTHESES)
    terms = "".join(
        f'<div class="card"{_lighting(term.nodes)}><b>{_marked(term.name)}</b>{_paragraphs(term.meaning)}</div>'
        for term in lesson.terms
    )
    caption = " ".join(["A plain edge goes both ways, and an arrow one way.", *drawings[0].notes])
    return (
        '<section id="terms" class="beside"><div><div class="card"><b>Hypotheses</b>'
        f'<p>Point at one, or at a term below, to see its nodes.</p><div class="chips">{"".join(chips)}</div></div>'
        f"{terms}</div><figure>{_pictures(drawings)}<figcaption>{escaped(caption)}</figcaption></figure></section>"
    )


def _cases(lesson: Lesson, drawings: Sequence[Drawing]) -> str:
    first_rounds, target, cards = _first_rounds(lesson), narration.target_nodes(lesson.instance, lesson.target), []
    for number, case in enumerate(lesson.cases, 1):
        lines = "".join(f"<dt>{name}</dt><dd>{_marked(text)}</dd>" for name, text in _lines(case))
        example = "<figcaption>The worked game has no round of this case.</figcaption>"
        if scene := first_rounds.get(case.name):
            picture = _pictures(drawings, scene, target) if len(lesson.instance.names) <= _MOST_NODES_IN_A_CASE else ""
            link = f'<p><a class="button" href="#round={scene.number}">Step on from here</a></p>'
            example = f"{picture}<figcaption>{escaped(' '.join(_told(lesson, scene)))}{link}</figcaption>"
        cards.append(
            f'<div class="card case" tabindex="0"><b>{escaped(_title(number, case))}</b><dl>{lines}</dl>'
            f"<template>{example}</template></div>"
        )
    key = "Filled nodes are positive, a star marks the target's, and a number in a node is its weight."
    return (
        f'<p class="quiet">Point at a case to see a round in which it applies. {key}</p>'
        f'<section id="cases" class="beside"><div>{"".join(cards)}</div><figure></figure></section>'
    )


def lesson_page(lesson: Lesson) -> str:
    trace = lesson.trace
    drawings = for_screens(lesson.instance, trace.annotations.layout)
    claim, *remarks = lesson.theorem
    sections = {
        "The game": _paragraphs(*narration.rules(trace.agents)),
        "The graph": _paragraphs(lesson.sizes) + _terms(lesson, drawings),
        "The theorem": _paragraphs(claim, kind="card lead") + _paragraphs(*remarks),
        "The adversary": _paragraphs(*lesson.procedure) + _cases(lesson, drawings) if lesson.cases else NO_TABLE,
        "Why no learner escapes": _paragraphs(lesson.invariant, kind="card"),
        _NOTES: _paragraphs(*lesson.statement),
        "Your turn": f"<pre>{escaped(lesson.command)} --web</pre>" * bool(lesson.command),
        "A worked game": _paragraphs(lesson.ending),
    }
    source = f'<p class="quiet">From {escaped(lesson.source)}</p>' * bool(lesson.source)
    text = "".join(f"<h2>{name}</h2>{body}" for name, body in sections.items() if body)
    body = f"<article><h1>{escaped(lesson.name)}</h1>{source}{_paragraphs(OPENING, kind='lead')}{text}</article>"
    body += viewer(trace, lesson.target, "Step through it")
    return page(lesson.name, body, styles=[*stage.STYLES, "lesson.css"], scripts=[*SCRIPTS, "lesson.js"])
