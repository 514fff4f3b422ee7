"""An instance or a round as TikZ, with named nodes and a style for each kind of thing, so that it can be edited."""

from lowerbounds.views.drawing import Curve, Drawing
from lowerbounds.views.latex import typewriter
from lowerbounds.views.narration import weight_text
from lowerbounds.views.scenes import Scene
from lowerbounds.views.svg import BLUE, ORANGE

_POINTS_PER_PIXEL = 0.56
_LARGEST = 4000
"""In points. TeX's arithmetic overflows at 16,384."""

_DOCUMENT = r"""\documentclass{article}
\usepackage{tikz}
\begin{document}
\setbox0=\hbox{%%
%s}
%% The page is cut to the size of the picture.
\ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
\pdfpagewidth=\wd0 \pdfpageheight=\ht0 \hoffset=-1in \voffset=-1in
\shipout\box0
\end{document}
"""


def tikz_document(drawing: Drawing, scene: Scene | None, target: int) -> str:
    return _DOCUMENT % tikz(drawing, scene, target)


def tikz(drawing: Drawing, scene: Scene | None, target: int) -> str:
    """A `tikzpicture`, which needs no library but TikZ itself."""
    shrink = min(1, _LARGEST / (_POINTS_PER_PIXEL * max(drawing.width, drawing.height)))
    width, height = 2 * _POINTS_PER_PIXEL * drawing.radii.real, 2 * _POINTS_PER_PIXEL * drawing.radii.imag
    unit = _POINTS_PER_PIXEL * shrink * 100

    def at(point: complex) -> str:
        return f"({point.real / 100:.2f},{point.imag / 100:.2f})"

    def way(curve: Curve) -> str:
        start, control, end = curve
        if curve.straight:
            return "--"
        return f".. controls {at((start + 2 * control) / 3)} and {at((end + 2 * control) / 3)} .."

    lines = [
        rf"\begin{{tikzpicture}}[x={unit:.2f}pt, y=-{unit:.2f}pt, >=stealth, font=\scriptsize,",
        f"  vertex/.style={{draw, fill=white, rounded corners={height / 2:.1f}pt, inner sep=0pt,",
        f"    align=center, minimum width={width:.1f}pt, minimum height={height:.1f}pt, scale={shrink:.4f}}},",
        f"  positive/.style={{fill={_colour(BLUE)}, text=white}},",
        f"  move/.style={{draw={_colour(ORANGE)}, line width=1.6pt}},",
        f"  tag/.style={{fill={_colour(ORANGE)}, text=white, rounded corners=3pt, inner sep=1.5pt}},",
        r"  target/.style={label={[inner sep=0pt, label distance=-3pt, font=\LARGE]north east:$\star$}},",
        "  link/.style={draw=black!55}, box/.style={draw=black!30, rounded corners}]",
        rf"\path (0,0) rectangle {at(complex(drawing.width, drawing.height))};",
    ]
    for low, high, caption in drawing.boxes():
        words = f" node[below right, text=black!60] {{{caption}}}" * bool(caption)
        lines.append(rf"\draw[box] {at(low)}{words} rectangle {at(high)};")
    for link in drawing.links():
        arrow = "" if link.forward == link.backward else ", ->" if link.forward else ", <-"
        lines.append(rf"\draw[link{arrow}] {at(link.curve.start)} {way(link.curve)} {at(link.curve.end)};")
    for node in range(len(drawing.instance.names)):
        style, text = "vertex", r"\\".join(map(typewriter, drawing.labels[node % drawing.numbered.size]))
        if scene is not None:
            style += ", positive" * (scene.classifier >> node & 1) + ", move" * (node == scene.step.node)
            text += "" if scene.weights is None else rf"\\[-1pt]\tiny {weight_text(scene.weights[node])}"
        style += ", target" * (target >> node & 1)
        lines.append(rf"\node[{style}] (n{node}) at {at(drawing.place(node))} {{{text}}};")
    if scene is not None:
        node, label, agent, _ = scene.step
        if agent is not None and agent != node:
            curve = drawing.route(agent, node)
            lines.append(rf"\draw[move, ->] {at(curve.start)} {way(curve)} {at(curve.end)};")
        rising = agent is not None and drawing.place(agent).imag > drawing.place(node).imag
        for where, words, above in ((agent, "agent", not rising), (node, f"label {label}", rising)):
            anchor, side = ("south", "north") if above else ("north", "south")
            lines.append(rf"\node[tag, anchor={anchor}] at (n{where}.{side}) {{{words}}};")
    if drawing.notes:
        lines.append(rf"\node[below] at (current bounding box.south) {{{' '.join(drawing.notes)}}};")
    return "\n".join([*lines, "\\end{tikzpicture}%\n"])


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
