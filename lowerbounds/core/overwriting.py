"""Telling the files that an output may replace from the user's own work."""

import json
import os
import re
from pathlib import Path

from lowerbounds.core.errors import InputError
from lowerbounds.core.files import PathLike, check_writable, read_bytes

_SOURCE_SUFFIX = re.compile(
    r"\.(py[iwx]?|ipynb|sage|[ch](pp|xx)?|cc|cs|java|kt|scala|[cm]?js|ts|go|rs|swift|p[lm]|rb|php|lua|jl|r|rmd|m|ml|hs"
    r"|lean|sh|bat|ps1|tex|tikz|bib|md|toml|ya?ml)"
)
_GRAPH_SUFFIX = re.compile(
    r"\.(graphml|xml|gml|gexf|gephi|net|paj|cyjs|dot|gv|[ct]sv|txt|edgelist|edges|el|adjlist|mtx|mat)"
)
_GRAPH_KEYS = frozenset({"nodes", "edges", "links", "elements", "adjacency", "graph", "hypotheses", "means", "theta"})

_OUR_FILE_STARTS = re.compile(
    rb"""\{\r?\n\ "format":\ "lowerbounds-(trace|instance|bandit-witness)/
    | "{3}A\ learner\ that\ escapes\ an\ adversary
    | (\\documentclass\{article\}\s+\\usepackage\{tikz\}\s+\\begin\{document\}\s+\\setbox0=\\hbox\{%\s+)?
      \\begin\{tikzpicture\}\[x=[\d.]+pt,\ y=-[\d.]+pt,\ >=stealth
    | %\ A\ theorem\ proved\ by\ lowerbounds\.
    | digraph\ \{\s+graph\ \[outputorder=edgesfirst
    | <svg\ xmlns="http://www.w3.org/2000/svg"\ viewBox="0\ 0
    | <!doctype\ html>\s+<html\ lang="en">
    """,
    re.VERBOSE,
)
"""How the files that we write begin."""


def is_our_output(path: PathLike) -> bool:
    return _OUR_FILE_STARTS.match(read_bytes(path)) is not None


def check_replaceable(path: PathLike) -> None:
    """Refuse a path that cannot be written, or that holds source code or a graph that we did not write."""
    check_writable(path)
    if os.path.isfile(path) and (kind := _foreign_kind(path)):
        raise InputError(
            f"Cannot write {path}: it is {kind} that lowerbounds did not write. Choose another name, or delete it."
        )


def _foreign_kind(path: PathLike) -> str | None:
    content = read_bytes(path)
    if not content.strip() or _OUR_FILE_STARTS.match(content):
        return None
    suffixes = Path(path).suffix.lower(), Path(path).resolve().suffix.lower()
    if content.startswith(b"#!") or any(map(_SOURCE_SUFFIX.fullmatch, suffixes)):
        return "a source file"
    if any(map(_GRAPH_SUFFIX.fullmatch, suffixes)) or re.search(
        rb"<graphml|<gexf|^graph\s*\[", content[:2000], re.MULTILINE
    ):
        return "a graph or a table"
    try:
        fields = json.loads(content)
    except ValueError, RecursionError:
        # A graph with a typing error in it is still somebody's work.
        return "a graph or an instance" if re.search(rb'"(nodes|edges|links)"\s*:', content) else None
    if isinstance(fields, list) and fields and all(isinstance(each, list) for each in fields):
        return "a graph or a class"
    return "a graph or an instance" if isinstance(fields, dict) and _GRAPH_KEYS & fields.keys() else None
