"""The shell of every page: one HTML document that holds its own style and scripts, and loads nothing."""

import html
from collections.abc import Sequence
from importlib.resources import files

from lowerbounds.views.text import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; connect-src 'self'"


def asset(name: str) -> str:
    return (files("lowerbounds.views") / "assets" / name).read_text(encoding="utf-8")


def escaped(text: object) -> str:
    """A user's text, safe in the content and the attributes of HTML and SVG."""
    return html.escape(printable(text))


def page(title: str, body: str, *, styles: Sequence[str] = (), scripts: Sequence[str] = ()) -> str:
    """`title` is text and `body` is HTML. `styles` and `scripts` name further files in `assets/`.

    Wrap running text in `<article>`. `page.css` also styles `figure`, `.card`, `.lead` and `.quiet`.
    """
    style = "".join(map(asset, ["page.css", *styles]))
    script = f'<script type="module">\n{"".join(map(asset, scripts))}</script>\n' if scripts else ""
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n<link rel="icon" href="data:,">\n'
        f"<title>{escaped(title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n{body}\n{script}</body>\n</html>\n"
    )


def framed(document: str, height: int = 680) -> str:
    """A whole page inside a notebook's output, where neither can restyle or script the other."""
    style = f"width:100%;height:{height}px;border:1px solid #d5dae1;border-radius:8px"
    return f'<div><iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(document)}"></iframe></div>'
