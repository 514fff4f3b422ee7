"""The page that steps through a trace.

Every round is worked out here. The page holds the rounds in compressed chunks, and unpacks one when it is needed.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import Any

import numpy as np

from lowerbounds.core.errors import InputError
from lowerbounds.formats.convert import instance_from
from lowerbounds.formats.trace_file import Trace
from lowerbounds.views import narration, stage
from lowerbounds.views.drawing import for_screens
from lowerbounds.views.page import escaped, page
from lowerbounds.views.scenes import Scene, flags, scenes_of
from lowerbounds.views.text import counted, printable

MOST_ROUNDS = 200_000
MOST_CELLS = 200_000_000
"""Nodes times rounds."""
SCRIPTS = ["stage.js", "viewer.js"]

_CONTROLS = """<nav>
<button id="first" aria-label="To the start" title="Home">|◀</button>
<button id="back" aria-label="Previous round" title="Left arrow">◀</button>
<button id="play" class="main" title="Space">Play</button>
<button id="next" aria-label="Next round" title="Right arrow">▶</button>
<button id="last" aria-label="To the end" title="End">▶|</button>
<span id="position"></span>
<span class="gap"></span>
<button id="mistake" title="M">Next mistake</button>
<select id="speed" aria-label="Speed">
<option value="0.5">slow</option><option value="1" selected>1×</option>
<option value="5">5×</option><option value="50">50×</option></select>
<label title="L"><input type="checkbox" id="blind"> Learner's view</label>
</nav>"""
_LOOPING = '<div id="looping" class="card" hidden>↻ This loop repeats for ever</div>'


def check_viewable(trace: Trace) -> None:
    rounds, nodes = len(trace.rounds), len(trace.instance.nodes) * trace.instance.copies
    if rounds > MOST_ROUNDS or rounds * nodes > MOST_CELLS:
        raise InputError(
            f"Too large for a page: {rounds:,} rounds on {nodes:,} nodes. The limits are {MOST_ROUNDS:,} rounds "
            f"and {MOST_CELLS:,} for nodes times rounds. Draw one round with --round N -o round.svg."
        )


def viewer_page(trace: Trace, target: Sequence[str]) -> str:
    """`target` names the hypothesis of each copy that the checker found to fit."""
    nodes = counted(len(trace.instance.nodes) * trace.instance.copies, "node")
    title = trace.annotations.title or f"a graph of {nodes}"
    title = f"{trace.learner} on {title}" if trace.learner else f"A game on {title}"
    return page(title, viewer(trace, target, title), styles=stage.STYLES, scripts=SCRIPTS)


def viewer(trace: Trace, target: Sequence[str], title: str) -> str:
    """The viewer as part of a page that has `stage.STYLES` and `SCRIPTS`."""
    instance, annotations = instance_from(trace.instance), trace.annotations
    drawings, positives = for_screens(instance, annotations.layout), narration.target_nodes(instance, target)
    span = max(1, min(500, 250_000 // len(instance.names)))
    chunks, ruled_out, errors = [], [], []
    scenes = scenes_of(trace, instance)
    while batch := list(islice(scenes, span)):
        frames = [stage.frame(drawings, scene, trace.agents, annotations, positives) for scene in batch]
        chunks.append([_packed(json.dumps(frames).encode()), _packed(_cells(batch, len(instance.names)))])
        errors += [scene.mistake for scene in batch]
        ruled_out += stage.ruled_out(batch, instance.numbered.size)
    data: dict[str, Any] = stage.constants(drawings[0], annotations)
    data |= {"rounds": len(errors), "span": span, "chunks": chunks, "ruledOut": ruled_out, "loop": trace.loop}
    data |= {"errors": "".join("01"[error] for error in errors)}
    data |= {"target": [instance.numbered.hypothesis_numbers[name] for name in target]}
    data |= {"opening": printable(narration.target_line(instance, target))}
    facts = [f"{trace.agents} agents", f"{counted(sum(errors), 'mistake')} in {counted(len(errors), 'round')}"]
    return (
        f'<main id="stage">{stage.heading(title, facts)}{stage.picture(drawings, trace.agents, positives)}'
        f'<footer class="card">{_CONTROLS}{_timeline(trace, errors)}</footer>'
        f"{stage.cards(trace.agents, trace.variant, 'the learner', _LOOPING)}</main>{stage.embedded(data)}"
    )


def _cells(scenes: list[Scene], size: int) -> bytes:
    """For each round and node, twice the weight in hundredths plus the label, as the change from the round before."""
    cells = np.array([flags(scene.classifier, size) for scene in scenes], dtype="<i4")
    if scenes[0].weights is not None:
        cells += 2 * np.rint(100 * np.array([scene.weights for scene in scenes])).astype("<i4")
    cells[1:] -= cells[:-1].copy()
    return cells.tobytes()


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _timeline(trace: Trace, errors: list[bool]) -> str:
    """Mistakes so far against the guarantee and the claim, as the track of the slider."""
    rounds, totals = max(1, len(errors)), [0, *accumulate(errors)]
    lines = [(words.split()[0], level) for words, level in narration.bounds(trace.annotations) if level is not None]
    lines = [(name, level) for name, level in lines if 0 <= level <= 3 * totals[-1] + 3]
    top = 1.05 * max(1, totals[-1], *(level for _, level in lines))
    samples = sorted({*range(0, len(totals), -(-len(totals) // 600)), len(totals) - 1})
    steps = "".join(f"V{100 - 100 * totals[t] / top:.1f}H{100 * t / rounds:.2f}" for t in samples)
    parts = [f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><path d="M0 100{steps}V100"/></svg>']
    if trace.loop is not None:
        parts.append(f'<div class="loop" style="left:{100 * trace.loop / rounds:.3f}%"><span>↻ loop</span></div>')
    for name, level in lines:
        style = f"bottom:{100 * level / top:.1f}%"
        side = "under" if level > top / 2 else "over"
        parts.append(f'<div class="bound {name} {side}" style="{style}"><span>{escaped(name)}</span></div>')
    slider = f'<input id="slider" type="range" min="0" max="{len(errors)}" value="0" aria-label="Round">'
    chart = f'<div id="chart" aria-hidden="true">{"".join(parts)}<div id="cursor"></div></div>'
    return f'<div id="timeline">{chart}{slider}</div>'
