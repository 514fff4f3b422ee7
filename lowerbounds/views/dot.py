"""An instance or a round in Graphviz's DOT language, with every edge. `neato -n` keeps the layout."""

from lowerbounds.views.drawing import Drawing
from lowerbounds.views.narration import weight_text
from lowerbounds.views.scenes import Scene
from lowerbounds.views.svg import BLUE, GREY, ORANGE
from lowerbounds.views.text import printable

_MOST_ROUTED = 100
"""Graphviz takes minutes to lead the edges round more nodes than this."""


def dot(drawing: Drawing, scene: Scene | None, target: int) -> str:
    names, numbered = drawing.instance.names, drawing.numbered
    lines = [
        "digraph {",
        f"  graph [outputorder=edgesfirst, splines={'true' if len(names) <= _MOST_ROUTED else 'line'}];",
        '  node [fontname="Helvetica", fontsize=11, style=filled, fillcolor=white, width=0.6, height=0.6, margin=0];',
        f'  edge [color="{GREY}", fontname="Helvetica", fontsize=11];',
    ]
    for node, name in enumerate(names):
        place = drawing.place(node)
        label, style = _quoted(name), f'pos="{place.real:.0f},{drawing.height - place.imag:.0f}"'
        if scene is not None:
            label += "" if scene.weights is None else rf"\n{weight_text(scene.weights[node])}"
            style += f', fillcolor="{BLUE}", fontcolor=white' * (scene.classifier >> node & 1)
            style += f', color="{ORANGE}", penwidth=3, xlabel="label {scene.step.label}"' * (node == scene.step.node)
        lines.append(f'  n{node} [label="{label}", {style}{", peripheries=2" * (target >> node & 1)}];')
    for first in range(0, len(names), numbered.size):
        for x, nodes in enumerate(numbered.successors):
            for v in nodes:
                mutual = numbered.reach[v] >> x & 1
                if x < v or not mutual:
                    lines.append(f"  n{first + x} -> n{first + v}{' [dir=none]' * mutual};")
    if scene is not None:
        style = f'color="{ORANGE}", fontcolor="{ORANGE}", penwidth=3, constraint=false, label="agent"'
        lines.append(f"  n{scene.step.agent} -> n{scene.step.node} [{style}];")
    return "\n".join([*lines, "}\n"])


def _quoted(name: str) -> str:
    """Graphviz reads both backslashes and HTML entities in a label."""
    return printable(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
