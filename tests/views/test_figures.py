"""Figures, layouts, and what Jupyter displays."""

import html
import itertools
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import networkx as nx
import pytest
from tools import AWKWARD, awkward_instance, output_of

import lowerbounds
from lowerbounds.commands.setting import question_about
from lowerbounds.formats.convert import instance_from
from lowerbounds.views.drawing import Drawing
from lowerbounds.views.scenes import scenes_of
from lowerbounds.views.text import printable

SVG = "{http://www.w3.org/2000/svg}"
SMALL = ["star:k=5", "layered-tree:k1=3,k2=4", "layered-clique:k1=4,k2=2", "replicated-stars:n=3,d=2", "rook:m=4"]
LARGE = ["star:k=300", "layered-tree:k1=12,k2=15", "layered-clique:k1=10,k2=6", "replicated-stars:n=50", "rook:m=12"]
GRAPHS = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(30),
    "path": nx.path_graph(40),
    "clique": nx.complete_graph(9),
    "large clique": nx.complete_graph(40),
    "tree": nx.balanced_tree(3, 4),
    "twins": nx.complete_bipartite_graph(2, 30),
    "random": nx.gnm_random_graph(120, 200, seed=1, directed=True),
    "long names": nx.relabel_nodes(nx.petersen_graph(), lambda node: f"credit score {node}"),
}


def drawing_of(name):
    if name in GRAPHS:
        return Drawing(lowerbounds.Instance(GRAPHS[name], [set()]))
    question = question_about(name)[1]
    return Drawing(question.instance, question.annotations.layout)


@pytest.fixture
def awkward_trace(write):
    path = write("awkward.json", awkward_instance())
    return lowerbounds.verify("conservative", path, gamma="1/2", max_states=200).trace


@pytest.mark.parametrize("name", [*SMALL, *LARGE, "mean-based", *GRAPHS])
def test_nodes_lie_apart_and_every_edge_is_accounted_for(name):
    drawing = drawing_of(name)
    instance, radii = drawing.instance, drawing.radii
    places = [drawing.place(node) for node in range(len(instance.names))]
    for a, b in itertools.combinations(places, 2):
        assert ((a - b).real / radii.real) ** 2 + ((a - b).imag / radii.imag) ** 2 > 4
    assert all(radii.real < p.real < drawing.width - radii.real for p in places)
    assert all(radii.imag < p.imag < drawing.height - radii.imag for p in places)

    drawn = set()
    for source, destination, curve, forward, backward in drawing.links():
        ends = [destination]
        if destination is None:
            low, high, _ = next(
                b for b in drawing.boxes() if not b.caption and b.low.real < curve.end.real < b.high.real
            )
            ends = [n for n, p in enumerate(places) if low.real < p.real < high.real and low.imag < p.imag < high.imag]
        drawn |= {(source, end) for end in ends if forward} | {(end, source) for end in ends if backward}
    size = instance.numbered.size
    edges = {(x, v) for x, nodes in enumerate(instance.numbered.successors) for v in nodes if v != x}
    edges = {(x + first, v + first) for x, v in edges for first in range(0, len(places), size)}
    assert drawn <= edges
    assert len({frozenset(edge) for edge in edges - drawn}) == drawing.left_out * instance.copies


@pytest.mark.parametrize("name", SMALL)
def test_in_a_small_construction_every_edge_is_drawn_and_none_crosses_a_node(name):
    drawing = drawing_of(name)
    assert not drawing.left_out
    for source, destination, (start, control, end), *_ in drawing.links():
        points = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in (n / 50 for n in range(51))]
        for node in set(range(len(drawing.instance.names))) - {source, destination}:
            assert min(abs(point - drawing.place(node)) for point in points) > drawing.radii.imag


@pytest.mark.parametrize("gamma", ["0", "1/2", "9/10", "1"])
def test_scenes_agree_with_the_definitions(gamma):
    trace = lowerbounds.attack("conservative", "rook:m=3", gamma=gamma).trace
    data, instance = trace.instance, instance_from(trace.instance)
    reach = {x: {x} | {v for source, v in data.edges if source == x} for x in data.nodes}
    weights, alive = dict.fromkeys(data.nodes, Fraction(0)), set(data.hypotheses)
    for scene, each, positives in zip(scenes_of(trace, instance), trace.rounds, trace.classifiers(), strict=True):
        best = {x: {v for v in reach[x] if weights[v] == max(map(weights.get, reach[x]))} for x in data.nodes}
        fits = {
            (x, name)
            for x, name in itertools.product(data.nodes, alive)
            if each.observed in best[x] and bool(reach[x] & set(data.hypotheses[name])) == each.label
        }
        alive = {name for _, name in fits}
        assert list(scene.weights) == pytest.approx(list(map(float, weights.values())))
        assert set(instance.named(scene.options)) == best[each.agent]
        assert {data.nodes[x] for x in scene.suspects} == {x for x, _ in fits}
        assert {name for n, name in enumerate(data.hypotheses) if scene.alive >> n & 1} == alive
        weights = {x: Fraction(gamma) * weight + (x in positives) for x, weight in weights.items()}
    assert scene.mistakes == sum(trace.mistakes_by_round())


def test_svg_shows_the_round_and_keeps_names_as_text(awkward_trace):
    root = ElementTree.fromstring(lowerbounds.show(awkward_trace, round=1).content)
    nodes = root.find(f"{SVG}g[@class='nodes']")
    assert [node.find(f"{SVG}text").text for node in nodes] == list(map(printable, AWKWARD))
    filled = [
        name for name, node in zip(AWKWARD, nodes, strict=True) if node.find(f"{SVG}ellipse").get("fill") != "#fff"
    ]
    assert filled == awkward_trace.rounds[0].added


def test_tikz_compiles_and_keeps_names_as_text(awkward_trace, tmp_path):
    lowerbounds.show(awkward_trace, tmp_path / "round.tex", round=2)
    output_of("pdflatex", "-halt-on-error", "round.tex", cwd=tmp_path)
    text = output_of("pdftotext", "round.pdf", "-", cwd=tmp_path)
    assert all(name in text for name in AWKWARD[:5]) and "U+03B3" in text
    assert text.count("\f") == 1
    assert text.count("⋆") == len(awkward_trace.target)


def test_tikz_pictures_can_be_input_into_a_paper(tmp_path):
    names = [*SMALL, "layered-tree:k1=150,k2=2"]
    for number, name in enumerate(names):
        lowerbounds.show(lowerbounds.attack("conservative", name), tmp_path / f"{number}.tikz", round=2)
    inputs = "\n\n".join(rf"\input{{{number}.tikz}}" for number in range(len(names)))
    paper = rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{inputs}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper)
    output_of("pdflatex", "-halt-on-error", "paper.tex", cwd=tmp_path)
    assert "x3_4" in output_of("pdftotext", "paper.pdf", "-", cwd=tmp_path)


def test_graphviz_reads_dot_and_keeps_names_as_text(awkward_trace, tmp_path):
    lowerbounds.show(awkward_trace, tmp_path / "round.dot", round=1)
    root = ElementTree.fromstring(output_of("dot", "-Tsvg", "round.dot", cwd=tmp_path))
    assert set(map(printable, AWKWARD)) <= {text.text for text in root.iter(f"{SVG}text")}
    assert len(root.findall(f".//{SVG}g[@class='edge']")) == 5 + 1  # the move is one more


def test_a_trace_carries_what_its_page_needs(tmp_path):
    trace = lowerbounds.attack("experts", "star:k=3,d=2", claim="H/2").trace
    trace.save(tmp_path / "game.json")
    told = lowerbounds.read_trace(tmp_path / "game.json").annotations
    assert told == trace.annotations
    assert (told.guarantee, told.allowed, told.layout[0]) == (4, 4, (1, 0))
    assert {each.case for each in trace.rounds} <= set(told.cases)


@pytest.mark.parametrize("annotations", ["mine", {"layout": 3}, {"layout": [[0, 0]]}, {"layout": [[1, 1]] * 4}])
def test_unusable_annotations_do_not_stop_a_trace(annotations, write):
    fields = lowerbounds.attack("experts", "star:k=3").trace.to_dict() | {"annotations": annotations}
    assert lowerbounds.show(write("game.json", fields), round=1).content.count("<title>") == 4


def test_released_traces_are_shown(repository):
    paths = sorted((repository / "tests" / "released").glob("trace-*.json"))
    assert any(lowerbounds.read_trace(path).annotations.layout for path in paths)
    for path in paths:
        data = json.loads(re.search(r'type="application/json">(.*?)</script>', lowerbounds.show(path).content)[1])
        assert data["errors"].count("1") == lowerbounds.check(path).mistakes


def test_show_refuses_clearly(cli, write, tmp_path):
    fields = lowerbounds.attack("experts", "star:k=3").trace.to_dict()
    before = write("game.json", fields).read_text()
    fields["rounds"][0]["observed"] = "x1"
    write("illegal.json", fields)
    for arguments, code, words in [
        (["illegal.json", "-o", "page.html"], 1, "Round 1 is illegal"),
        (["game.json", "--round", "9"], 2, "has 3 rounds"),
        (["game.json", "-o", "page.png"], 2, "Cannot tell the format"),
        (["game.json", "-o", "game.json", "--format", "svg"], 2, "an input of this command"),
        (["star", "--round", "1"], 2, "no rounds"),
        (["star:k=9,d=5000"], 2, "Too many nodes to draw"),
    ]:
        done = cli("show", *arguments)
        assert (done.returncode, words in done.stderr) == (code, True), done.stderr
    assert not (tmp_path / "page.html").exists() and (tmp_path / "game.json").read_text() == before


def test_values_display_themselves_in_a_notebook(awkward_trace):
    instance = lowerbounds.Instance(nx.path_graph(3), [{0}])
    assert len(ElementTree.fromstring(instance._repr_svg_()).find(f"{SVG}g[@class='nodes']")) == 3
    result = lowerbounds.check(awkward_trace)
    text, frame = re.fullmatch(r"<pre>([^<]*)</pre>(.*)", result._repr_html_(), re.S).groups()
    assert html.unescape(text) == result.text() and frame == awkward_trace._repr_html_()
    assert html.unescape(re.search('srcdoc="([^"]*)"', frame)[1]) == lowerbounds.show(awkward_trace).content
    assert lowerbounds.construction("star:k=3000").instance._repr_svg_() is None
    assert "replicated-stars" in lowerbounds.catalogue()._repr_html_()
