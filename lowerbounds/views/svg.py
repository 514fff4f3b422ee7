"""An instance or a round as SVG. Styles are attributes, so that any program draws them and a page can override them."""

import cmath

from lowerbounds.views.drawing import Curve, Drawing
from lowerbounds.views.narration import weight_text
from lowerbounds.views.page import escaped
from lowerbounds.views.scenes import Scene

INK, GREY, BLUE, ORANGE = "#1c232c", "#8a94a1", "#14508c", "#c8500a"
_FONT = 'font-family="Helvetica, Arial, sans-serif" font-size="14" text-anchor="middle"'
_MOST_SUSPECTS = 64


def svg(
    drawing: Drawing,
    scene: Scene | None = None,
    target: int = 0,
    captions: list[str] | None = None,
    *,
    weighted: bool = False,
) -> str:
    """`target` holds the nodes that get a star. `captions` are lines under the picture.

    If it is `weighted`, a picture without a scene has a place for each weight, which a page's script fills in.
    """
    lines = captions or []
    size = 14 * max(1, drawing.width / 900)
    width = max([drawing.width, *(0.56 * size * len(line) + 16 for line in lines)])
    height = drawing.height + (len(lines) + 0.3) * 1.4 * size * bool(lines)
    left = (drawing.width - width) / 2
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} 0 {width:.0f} {height:.0f}" '
        f'width="{width / drawing.emphasis:.0f}" height="{height / drawing.emphasis:.0f}" {_FONT}>',
        f'<rect class="ground" x="{left:.0f}" width="{width:.0f}" height="{height:.0f}" fill="#fff"/>',
    ]
    for low, high, caption in drawing.boxes():
        shape = f'width="{(high - low).real:.0f}" height="{(high - low).imag:.0f}" rx="14"'
        filling = 'fill="none"' if caption else 'class="group" fill="#f0f2f5"'
        parts.append(f'<rect {_at(low)} {shape} {filling} stroke="#c3cad3"/>')
        if caption:
            style = 'class="caption" text-anchor="start" font-size="13" fill="#56606d"'
            parts.append(f"<text {_at(low + 10 + 17j)} {style}>{caption}</text>")
    links = list(drawing.links())
    heads = [
        _head(link.curve if link.forward else Curve(*reversed(link.curve)), 10)
        for link in links
        if link.forward != link.backward
    ]
    for straight, colour in ((False, "#b9c1cb"), (True, GREY)):
        ways = "".join(_path(link.curve) for link in links if link.curve.straight == straight)
        parts.append(
            f'<path d="{ways}" fill="none" stroke="{colour}" stroke-width="{1.5 * drawing.emphasis**0.4:.1f}"/>'
        )
    parts += [
        f'<path d="{"".join(heads)}" fill="{GREY}"/>',
        '<g class="nodes" stroke-width="1.5">',
        *(_node(drawing, node, scene, target, weighted) for node in range(len(drawing.instance.names))),
        f'</g>\n<g class="marks">{"" if scene is None else marks(drawing, scene)}</g>',
    ]
    for number, line in enumerate(lines):
        place = complex(drawing.width / 2, drawing.height + (number + 0.7) * 1.4 * size)
        parts.append(f'<text {_at(place)} font-size="{size:.0f}" fill="{INK}">{escaped(line)}</text>')
    return "\n".join([*parts, "</svg>\n"])


def marks(drawing: Drawing, scene: Scene, *, suspects: bool = False) -> str:
    """What is laid over the graph in a round: the observation, and the agent's move if that is known."""
    node, label, agent, _ = scene.step
    scale = min(drawing.emphasis, 1.6)
    parts = [_ring(drawing, node, f'stroke-width="{4 * scale:.1f}"', 1 + 2 * scale)]
    if suspects and len(scene.suspects) <= _MOST_SUSPECTS:
        dashed = f'class="suspect" stroke-width="{2 * scale:.1f}" stroke-dasharray="5 4"'
        parts += [_ring(drawing, x, dashed, 4) for x in scene.suspects if x != node]
    if agent is not None:
        parts.append('<g class="truth">')
        if agent != node:
            start, control, end = drawing.route(agent, node)
            scale = max(1, min(drawing.emphasis, abs(end - start) / 80))
            back = (control - end) / abs(control - end)
            tip, base = end + 4 * scale * back, end + 14 * scale * back
            line = f'fill="none" stroke="{ORANGE}" stroke-width="{4 * scale:.1f}"'
            parts.append(f'<path d="{_path(Curve(start, control, base))}" {line}/>')
            parts.append(f'<path d="{_head(Curve(start, tip + back, tip), 15 * scale)}" fill="{ORANGE}"/>')
        upper = agent == node or drawing.place(agent).imag <= drawing.place(node).imag
        parts += [_tag(drawing, agent, "agent", -1 if upper else 1), "</g>"]
    lower = agent is None or drawing.place(agent).imag <= drawing.place(node).imag
    return "".join([*parts, _tag(drawing, node, f"label {label}", 1 if lower else -1)])


def star(drawing: Drawing, place: complex = 0) -> str:
    """The target's mark on the node at `place`."""
    centre = place + 0.9 * drawing.radii.conjugate()
    size = min(drawing.emphasis, 1.5)
    points = (centre - 1j * cmath.rect(size * (4.5 if n % 2 else 10), n * cmath.pi / 5) for n in range(10))
    return f'<path class="truth" d="M{" ".join(map(_xy, points))}Z" fill="#f2c12e" stroke="{INK}" stroke-width="1"/>'


def _node(drawing: Drawing, node: int, scene: Scene | None, target: int, weighted: bool) -> str:
    positive = scene is not None and scene.classifier >> node & 1
    fill, ink = (BLUE, "#fff") if positive else ("#fff", INK)
    radii, (first, *more) = drawing.radii, map(escaped, drawing.labels[node % drawing.numbered.size])
    weight = "0" * weighted if scene is None or scene.weights is None else weight_text(scene.weights[node])
    top = 5 - 8 * len(more) - 7 * bool(weight)
    name = first + "".join(f'<tspan x="0" dy="16"> {line}</tspan>' for line in more)
    text = f'<text y="{top}" fill="{ink}">{name}</text>'
    if weight:
        text += f'<text class="weight" y="{top + 16 * len(more) + 16}" font-size="13" fill="{ink}">{weight}</text>'
    if target >> node & 1:
        text += star(drawing)
    return (
        f'<g{' class="on"' * bool(positive)} transform="translate({_xy(drawing.place(node))})">'
        f"<title>{escaped(drawing.instance.names[node])}</title>"
        f'<ellipse rx="{radii.real:.0f}" ry="{radii.imag:.0f}" fill="{fill}" stroke="{INK}"/>{text}</g>'
    )


def _ring(drawing: Drawing, node: int, style: str, gap: float) -> str:
    radii = f'rx="{drawing.radii.real + gap:.0f}" ry="{drawing.radii.imag + gap:.0f}"'
    return f'<ellipse transform="translate({_xy(drawing.place(node))})" {radii} fill="none" stroke="{ORANGE}" {style}/>'


def _tag(drawing: Drawing, node: int, words: str, side: int) -> str:
    scale = drawing.emphasis
    place = drawing.place(node) + 1j * side * (drawing.radii.imag + 2)
    return (
        f'<g class="tag" transform="translate({_xy(place)}) scale({scale:.2f})">'
        f'<rect x="-28" y="{9 * side - 9}" width="56" height="18" rx="9" fill="{ORANGE}"/>'
        f'<text y="{9 * side + 4}" font-size="12" font-weight="bold" fill="#fff">{words}</text></g>'
    )


def _head(curve: Curve, size: float) -> str:
    back = size * (curve.control - curve.end) / (abs(curve.control - curve.end) or 1)
    return f"M{_xy(curve.end)} {_xy(curve.end + back * (1 + 0.42j))} {_xy(curve.end + back * (1 - 0.42j))}Z"


def _path(curve: Curve) -> str:
    return f"M{_xy(curve.start)}Q{_xy(curve.control)} {_xy(curve.end)}"


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}".replace(".0", "")


def _at(point: complex) -> str:
    return f'x="{point.real:.0f}" y="{point.imag:.0f}"'
