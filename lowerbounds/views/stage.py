"""What the viewer and the game in a browser share: the picture with its legend, and the cards beside it."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lowerbounds.core.bits import members
from lowerbounds.formats.trace_file import Annotations
from lowerbounds.game.agents import Agents
from lowerbounds.game.variant import Variant
from lowerbounds.views import narration
from lowerbounds.views.drawing import MOST_NODES_ON_A_PHONE, Drawing
from lowerbounds.views.page import escaped
from lowerbounds.views.scenes import Scene
from lowerbounds.views.svg import marks, svg
from lowerbounds.views.text import printable

STYLES = ["stage.css"]
_MOST_NUMBERS = 60_000
"""Edges, or positive labels of hypotheses, beyond which a page no longer lights them up under the pointer."""
_OPTIONS = 4


def heading(title: str, facts: list[str]) -> str:
    return (
        f'<header><div><h1>{escaped(title)}</h1><div class="quiet">{" · ".join(map(escaped, facts))}</div></div>'
        '<div id="score"><b id="mistakes">0</b> <span id="noun">mistakes</span><div id="bounds" class="quiet"></div>'
        "</div></header>"
    )


def picture(drawings: Sequence[Drawing], agents: Agents, target: int | None) -> str:
    """`target` is None while it and the true agents are secret. The page's script keeps one of the drawings."""
    keys = [("positive", "labelled positive"), ("negative", "negative"), ("seen", "seen here")]
    keys += [("suspect", "may have started here")]
    keys += [("move truth", "the agent's move"), ("target truth", "positive for the target")] * (target is not None)
    legend = "".join(f'<span class="key {kind}">{words}</span>' for kind, words in keys)
    notes = [f"Numbers are weights{' for the next round' * (target is None)}, rounded."] * (agents.weighs_past)
    notes += ["Plain edges go both ways.", *drawings[0].notes]
    pictures = "".join(svg(drawing, None, target or 0, weighted=agents.weighs_past) for drawing in drawings)
    return (
        f'<section id="picture" class="card"><div id="canvas">{pictures}</div>'
        '<div id="zoom"><button id="zoom-out" aria-label="Zoom out">−</button>'
        '<button id="zoom-in" aria-label="Zoom in">+</button></div>'
        f'<div id="legend" class="quiet">{legend}<span>{" ".join(notes)}</span></div></section>'
    )


def cards(agents: Agents, variant: Variant, who: str, extra: str = "") -> str:
    rules = "".join(f"<p>{escaped(rule)}</p>" for rule in narration.rules(agents, variant))
    return f"""<aside>{extra}
<section class="card round" aria-live="polite">
<h2>What {who} saw <span id="outcome"></span></h2><p id="seen"></p></section>
<section class="card round truth" id="truth"><h2>What happened</h2><p id="happened"></p>
<table id="options"></table></section>
<section class="card round" id="why"><h2>The adversary's case: <span id="case"></span></h2><p id="says"></p></section>
<section class="card"><h2>Hypotheses that fit what was seen</h2><p id="learnt"></p><div id="hypotheses"></div></section>
<details class="card" id="rules"><summary><h2>The rules</h2></summary>{rules}</details>
</aside>"""


def constants(drawing: Drawing, told: Annotations) -> dict[str, Any]:
    numbered = drawing.numbered
    listed = sum(nodes.bit_count() for nodes in numbered.hypotheses) <= _MOST_NUMBERS
    return {
        "size": numbered.size,
        "emphasis": drawing.emphasis,
        "small": len(drawing.instance.names) <= MOST_NODES_ON_A_PHONE,
        "hypotheses": list(map(printable, numbered.hypothesis_names)),
        "positives": list(map(members, numbered.hypotheses)) if listed else None,
        "neighbours": numbered.successors if sum(map(len, numbered.successors)) <= _MOST_NUMBERS else None,
        "bounds": [words for words, _ in narration.bounds(told)],
    }


def frame(drawings: Sequence[Drawing], scene: Scene, agents: Agents, told: Annotations, target: int) -> dict[str, Any]:
    """One round, ready to be put on the page. `marks` has SVG for each drawing, and all other strings are text."""
    instance, step = drawings[0].instance, scene.step
    shown = {
        "node": step.node,
        "marks": [marks(drawing, scene, suspects=True) for drawing in drawings],
        "mistakes": scene.mistakes,
        "mistake": scene.mistake,
        "outcome": narration.outcome(scene),
        "seen": printable(narration.seen(scene, instance)),
        "case": step.case and printable(step.case),
        "says": printable(told.cases.get(step.case or "", "")),
        "learnt": printable(narration.learnt(scene, instance)),
    }
    if step.agent is not None:
        shown["happened"] = printable(narration.happened(scene, instance, agents, target))
        shown["options"] = [] if scene.weights is None else _options(drawings[0], scene, step.agent, agents)
    return shown


def _options(drawing: Drawing, scene: Scene, agent: int, agents: Agents) -> list[tuple[str, str, float, str]]:
    """The agent's heaviest neighbours: name, weight, share of the greatest weight, and a remark."""
    assert scene.weights is not None
    local = agent % drawing.numbered.size
    nodes = np.array(drawing.numbered.successors[local]) + agent - local
    weights = scene.weights[nodes]
    order = np.lexsort((-weights, nodes != scene.step.node))[:_OPTIONS]
    rows = []
    for node, weight in zip(nodes[order].tolist(), weights[order].tolist(), strict=True):
        remark = "chosen" if node == scene.step.node else "tied" * (scene.options >> node & 1 and not agents.random)
        share = round(weight / (float(weights.max()) or 1), 2)
        rows.append((printable(drawing.instance.names[node]), narration.weight_text(weight), share, remark))
    return rows


def ruled_out(scenes: Iterable[Scene], size: int) -> list[tuple[int, int, list[int]]]:
    """The round, the copy and the hypotheses of each drop. `size` is the number of nodes in a copy."""
    return [(scene.number, scene.step.node // size, members(scene.dropped)) for scene in scenes if scene.dropped]


def embedded(data: object) -> str:
    """Data for a page's script. No name in it can close the element."""
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script id="data" type="application/json">{text}</script>'
