"""Graphs as other tools and people save them: the same instance, or an error with the place and the cause."""

import json
import random
import unicodedata

import networkx as nx
import numpy as np
import pytest

import lowerbounds

pytestmark = pytest.mark.filterwarnings("ignore:The edge weights")

NODES = ["Zoë", "New York", "C#", "#1", "0", "alone"]
EDGES = [("Zoë", "New York"), ("New York", "Zoë"), ("0", "C#"), ("0", "#1"), ("#1", "Zoë")]
CLASS = {"one": ["Zoë"], "two": ["New York", "0"], "three": ["#1", "alone"]}
MESSY_EDGES = [*EDGES, ("0", "C#"), ("Zoë", "Zoë")]
"""With a duplicate and a written self-loop."""


def meaning(fields):
    return set(fields["nodes"]), set(map(tuple, fields["edges"])), set(map(frozenset, fields["hypotheses"].values()))


CLEAN = meaning({"nodes": NODES, "edges": EDGES, "hypotheses": CLASS})


def read(source, hypotheses="singletons"):
    return lowerbounds.export(str(source), hypotheses=hypotheses).to_dict()


def graph_of(source):
    return meaning(read(source))[:2]


def messy_graph():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(NODES)
    graph.add_edges_from(MESSY_EDGES)
    return nx.relabel_nodes(graph, {"0": 0})


def rows(mark, quote=""):
    return "".join(f"{quote}{a}{quote}{mark}{quote}{b}{quote}\n" for a, b in MESSY_EDGES) + "alone\n"


MESSY = {
    "own.json": json.dumps({"nodes": [0, *NODES], "edges": MESSY_EDGES}, ensure_ascii=False, indent=1),
    "links.json": json.dumps(nx.node_link_data(messy_graph(), edges="links"), indent=1),
    "edges.json": json.dumps(nx.node_link_data(messy_graph(), edges="edges"), ensure_ascii=False),
    "g.graphml": "\n".join(nx.generate_graphml(messy_graph())),
    "g.gml": "\n".join(nx.generate_gml(messy_graph())).replace("multigraph 1", ""),
    "g.edgelist": "# directed\n" + rows(" ", '"'),
    "g.tsv": "# Directed graph: roads\n" + rows("\t"),
    "G.CSV": "# directed\nSource;Target\n;\n" + rows(";"),
}


@pytest.mark.parametrize("name", MESSY)
def test_a_messy_file_is_the_clean_instance(cli, tmp_path, name):
    (tmp_path / name).write_text(MESSY[name], "utf-8-sig", newline="\r\n")
    repeated = {**CLASS, "again": [0.0, "New\u00a0York", "0"], "one": [unicodedata.normalize("NFD", "Zoë")]}
    (tmp_path / "class.json").write_text(json.dumps(repeated, indent=1), "utf-8-sig", newline="\r\n")
    done = cli("export", name, "--hypotheses", "class.json")
    assert done.returncode == 0, done.stderr
    assert meaning(done.json) == CLEAN


def test_verify_counts_equal_hypotheses_once_and_its_trace_stands_alone(cli, write, tmp_path):
    write("path.gml", "\n".join(nx.generate_gml(nx.Graph([("B", "L"), ("B", "R")]))))
    write("class.json", [["L"], ["R"], ["L", "L"]])
    options = "--hypotheses class.json --claim 2*H-1 --trace t.json --json"
    done = cli("verify", "conservative", "path.gml", *options.split())
    direct = lowerbounds.verify("conservative", nx.Graph([("B", "L"), ("B", "R")]), hypotheses=[{"L"}, {"R"}])
    assert (done.json["claim"]["value"], done.json["mistakes"]) == (3, direct.mistakes)
    (tmp_path / "path.gml").unlink()
    assert cli("check", "t.json", "--json").json["mistakes"] == direct.mistakes


@pytest.mark.parametrize("seed", range(12))
def test_what_networkx_writes_comes_back(tmp_path, seed):
    chance = random.Random(seed)
    graph = nx.gnp_random_graph(7, 0.4, seed=seed, directed=seed % 2)
    graph = nx.relabel_nodes(graph, dict(zip(graph, chance.sample(range(10), 7), strict=True)))
    nx.set_edge_attributes(graph, {edge: chance.choice([1, 2.5]) for edge in graph.edges}, "weight")
    arcs = {(str(a), str(b)) for a, b in graph.to_directed().edges}
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nx.write_gml(graph, tmp_path / "g.gml")
    (tmp_path / "g.json").write_text(json.dumps(nx.node_link_data(graph, edges="edges")))
    nx.write_gexf(graph, tmp_path / "g.gexf")
    nx.write_pajek(graph, tmp_path / "g.net")
    (tmp_path / "g.cyjs").write_text(json.dumps(nx.cytoscape_data(graph)))
    np.savetxt(tmp_path / "g.txt", nx.to_numpy_array(graph, list(graph)), header=" ".join(map(str, graph)), comments="")
    for name in ("g.graphml", "g.gml", "g.json", "g.gexf", "g.net", "g.cyjs", "g.txt:format=matrix,header=true"):
        assert graph_of(tmp_path / name) == (set(map(str, graph)), arcs)
    for data in (True, False, ["weight"]):
        for mark in " \t,":
            nx.write_edgelist(graph, tmp_path / "g.edgelist", data=data, delimiter=mark)
            assert graph_of(f"{tmp_path}/g.edgelist:directed={graph.is_directed()}")[1] == arcs


def graphml(body, default=' edgedefault="directed"', keys=""):
    return f'<graphml>{keys}<graph{default}><node id="a"/><node id="b"/>{body}</graph></graphml>'


AB = '<edge source="a" target="b"/>'
GML = 'graph [ node [ id 0 label "a" ] node [ id 1 label "%s" ] edge [ source 0 target %d ] ]'
NAMED = (
    '<graphml><key id="k" for="node" attr.name="name" attr.type="string"/><graph edgedefault="directed">'
    '<node id="n0"><data key="k">a</data></node><node id="n1"><data key="k">b</data></node>'
    '<edge source="n0" target="n1"/></graph></graphml>'
)
LINKS = {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}


@pytest.mark.parametrize(
    ("name", "content", "edges"),
    [
        ("g.txt", "a b\nb a\n", "a>b b>a"),
        ("g.txt", "% undirected\n\n  a   b  # the only edge, so far\n", "a>b b>a"),
        ("g.txt:directed=true", "1.0 2.0\n2 3\n", "1>2 2>3"),
        ("g.txt:directed=true", "é b\nb e\u0301\n", "é>b b>é"),
        ("g.txt:directed=true", "a\nb\na b\n", "a>b"),
        ("g.txt:directed=true", "a b {}\nc d {}\n", "a>b c>d"),
        ("g.txt:directed=true", "node1 node2\nnode3 node4\n", "node1>node2 node3>node4"),
        ("g.txt:directed=true", "a #1\n#1 b\r", "a>#1 #1>b"),
        ("g.txt:directed=true,delimiter=space", "0,0 0,1\n", "0,0>0,1"),
        ("g.dat:format=edgelist,directed=true,header=false", "a b\nc d\n", "a>b c>d"),
        ("g.csv:directed=true,header=true", "agent,option\na,b\n", "a>b"),
        ("g.csv:directed=true", ",target,source,note\n0,b,a,x\n", "a>b"),
        ("g.csv:directed=true", "a;b;0,5\nb;c;1,5\n", "a>b b>c"),
        ("g.csv", "Source,Target,Type,Weight\na,b,Undirected,1\n", "a>b b>a"),
        ("g.graphml", graphml(AB + '<node id="c"/><edge source="b" target="c" directed="false"/>'), "a>b b>c c>b"),
        ("g.graphml:directed=false", graphml(AB), "a>b b>a"),
        ("g.graphml:names=name", NAMED, "a>b"),
        ("g.gml", '# a graph [ of two\nCreator "graph ["\n' + GML % ("b", 1), "a>b b>a"),
        ("g.gml:names=id", GML % ("a", 1), "0>1 1>0"),
        ("g.json:directed=true", {"nodes": [{"name": "a"}, {}], "links": [{"source": 0, "target": 1.0}]}, "0>1"),
        ("g.json", {"nodes": [0, 1.0], "edges": [["0", 1]], "copies": 1.0}, "0>1"),
    ],
)
def test_what_a_file_means(write, tmp_path, name, content, edges):
    write(name.partition(":")[0], content)
    arcs = {tuple(edge.split(">")) for edge in edges.split()}
    assert graph_of(f"{tmp_path}/{name}") == ({node for arc in arcs for node in arc}, arcs)


@pytest.mark.parametrize("suffix", ["edgelist", "gml", "graphml"])
def test_the_nodes_of_a_grid_are_tuples(write, tmp_path, suffix):
    getattr(nx, f"write_{suffix}")(nx.grid_2d_graph(2, 3), tmp_path / f"g.{suffix}")
    write("class.json", [[[0, 1]], [[1, 2]]])
    found = read(f"{tmp_path}/g.{suffix}:directed=false", tmp_path / "class.json")
    assert (len(found["nodes"]), len(found["edges"])) == (6, 14)
    assert [name.replace(" ", "") for (name,) in found["hypotheses"].values()] == ["(0,1)", "(1,2)"]


AMBIGUOUS = [
    ("g.txt", "a b\nb c\n", "g.txt:directed=true"),
    ("g.txt", "a b\nNew York b\n", "Line 2, 'New York b': there are 3 fields"),
    ("g.txt", "a b\n#1 b\n", "Line 2, '#1 b': this may be a comment or a name"),
    ("g.csv", "agent,option\na,b\n", "Line 1, 'agent,option': this may be a header or an edge"),
    ("g.graphml", graphml('<edge source="a" target="x"/>'), "Edge 1, ['a', 'x'], names 'x'"),
    ("g.gml", GML % ("b", 5), "undefined target 5"),
    ("g.json", {**LINKS, "links": [{"source": "a", "target": "x"}]}, "Edge 1, ['a', 'x'], names 'x'"),
]


@pytest.mark.parametrize(("name", "content", "message"), AMBIGUOUS)
def test_the_command_names_the_place_and_the_cause(cli, write, name, content, message):
    write(name, content)
    done = cli("export", name, "--hypotheses", "singletons")
    assert done.returncode == 2 and done.stderr.startswith(f"Error: {name}: ") and message in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.txt", "a b\nb Room 1\n", "Line 2.*3 fields"),
        ("g.txt", "0 1 2 3\n1 2\n", "Line 1.*4 fields"),
        ("g.txt", "New York Boston\nBoston Austin\n", "Line 1.*3 fields"),
        ("g.txt", "#my graph\n0 1\n1 0\n", "Line 1.*a comment or a name"),
        ("g.txt", "u v\n0 1\n1 0\n", "header or an edge"),
        ("g.txt", "node1 node2\na b\nb a\n", "header or an edge"),
        ("g.txt", "0 1 2\n1\n2\n", "adjacency list"),
        ("g.csv", "Road map\na,b\nb,a\n", "Line 1.*a title or a node"),
        ("g.csv", "node,node\na,b\nb,a\n", "header or an edge"),
        ("g.tsv", "a\tb\nb\ta\n\tb\n", "Line 3.*not a name"),
        ("g.csv", "source,target,weight\na,b,2\nTotal,,2\n", "Line 3.*no target"),
        ("g.txt", "hall Room 1\nhall Room 2\n", "Line 2.*may end a name"),
        ("g.txt", "0 -> 1\n", "'->' is not a name"),
        ("g.txt", "0 1 0\n1 0 1\n", "weight 0"),
        ("g.txt", "0,0 0,1\n", "delimiter=space"),
        ("g.txt", "a\tb\nb c\nb\ta\n", "Line 2.*another delimiter"),
        ("g.txt", 'a b\n"b c\n', "Line 2.*quote is not closed"),
        ("g.txt", "a->b\n", "No line holds an edge"),
        ("g.txt", "", "No line holds an edge"),
        ("g.txt", '{"nodes": []}', "format=json"),
        ("g.dat", "a b\n", "format=graphml, gml, edgelist"),
        ("g.txt:directed=yes", "a b\n", "true or false"),
        ("g.txt:direted=true", "a b\n", "Did you mean 'directed'"),
        ("g.csv", "a,b\nb,a # back\n", "Line 2.*comment"),
        ("g.csv", "Roads\nsource,target\na,b\n", "Line 1.*above the header in line 2"),
        ("g.csv", "source,target\nsource,a\n", "header or an edge"),
        ("g.csv", "source,target\nParis, TX,b\n", "Line 2.*more cells"),
        ("g.csv", "source,target\n,b\n", "Line 2.*not a name"),
        ("g.csv", "Source,Target,Type\na,b,Mixed\nb,c,Undirected\n", "does not say"),
        ("g.graphml", graphml(AB, ""), "does not say"),
        ("g.graphml", graphml('<node id="c"><graph><node id="d"/></graph></node>'), "2 <graph> elements"),
        ("g.graphml", graphml('<edge source="a"/>'), "Edge 1 has no target"),
        ("g.graphml", graphml("<hyperedge/>"), "hyperedges"),
        ("g.graphml", graphml('<node id="é"/><node id="e\u0301"/>'), "both named"),
        ("g.graphml", "<graphml><graph>", "not valid GraphML.*line 1"),
        ("g.gml", GML % ("a", 1), "0 and 1 are both named 'a'"),
        ("g.gml", GML % ("", 1), "Node 1 has no label"),
        ("g.json", LINKS, "does not say"),
        ("g.json", {**LINKS, "edges": []}, "one key"),
        ("g.json", {**LINKS, "nodes": [{"id": "a"}, {"name": "b"}]}, 'Node 2 has no "id"'),
        ("g.json", {"nodes": [True], "edges": []}, "string or a number"),
    ],
)
def test_nothing_is_guessed(write, tmp_path, name, content, message):
    write(name.partition(":")[0], content)
    with pytest.raises(lowerbounds.InputError, match=message):
        read(f"{tmp_path}/{name}")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_edge_list_in_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "g.txt").write_text("a b\nb a\n" + "é\n" * (encoding == "cp1252"), encoding)
    with pytest.raises(lowerbounds.InputError, match="UTF-8"):
        read(tmp_path / "g.txt")


@pytest.mark.parametrize(
    ("name", "hypotheses"),
    [
        ("singletons", {"10": ["10"], "9": ["9"], "2": ["2"]}),
        ("thresholds", {"from-2": ["10", "9", "2"], "from-9": ["10", "9"], "from-10": ["10"], "none": []}),
        ("thresholds:order=listed", {"from-10": ["10", "9", "2"], "from-9": ["9", "2"], "from-2": ["2"], "none": []}),
        ("up-to:k=1", {"none": [], "10": ["10"], "9": ["9"], "2": ["2"]}),
    ],
)
def test_named_classes(cli, write, name, hypotheses):
    write("g.txt", "10 9\n9 2\n")
    assert cli("export", "g.txt:directed=false", "--hypotheses", name).json["hypotheses"] == hypotheses


def test_named_classes_have_their_known_sizes_and_dimensions():
    def measured(hypotheses):
        result = lowerbounds.attack("soa", nx.empty_graph(7), hypotheses=hypotheses, claim="1000*H + ldim")
        return divmod(result.claim.value, 1000)

    assert [measured(name) for name in ("singletons", "thresholds", "up-to:k=2")] == [(7, 1), (8, 3), (29, 2)]


def test_a_class_reaches_a_graph_from_python_and_the_other_way_round(write):
    grid = nx.grid_2d_graph(1, 2)
    expected = {"h1": ["(0, 1)"], "h2": []}
    assert lowerbounds.export(grid, hypotheses=write("h.json", [[[0, 1]], []])).to_dict()["hypotheses"] == expected
    assert read(write("g.json", nx.node_link_data(grid, edges="links")), [{(0, 1)}, set()])["hypotheses"] == expected
    grid.graph["hypotheses"] = [[(0, 1)], []]
    copied = read(f"{write('g.json', nx.node_link_data(grid, edges='links'))}:d=3", None)
    assert (copied["hypotheses"], copied["copies"]) == (expected, 3)


@pytest.mark.parametrize(
    ("graph", "hypotheses", "message"),
    [
        ("g.txt", None, "Give --hypotheses"),
        ("g.txt", "singleton", "Did you mean 'singletons'"),
        ("g.txt", "up-to", "up-to:k="),
        ("g.txt", [[0, 1, 1]], "h.json: Hypothesis 'h1' looks like a mask"),
        ("g.txt", {"h": {"0": 1}}, "not a list"),
        ("g.txt", [], "at least one hypothesis"),
        ("words.txt", "thresholds", "order=listed .low, high"),
        ("g.graphml", [["a"]], "names=name"),
        ("star:k=3", "singletons", "star:k=3 is neither"),
    ],
)
def test_a_class_that_does_not_fit(write, tmp_path, monkeypatch, graph, hypotheses, message):
    monkeypatch.chdir(tmp_path)
    write("g.txt", "# directed\n0 1\n1 2\n")
    write("words.txt", "low high\nhigh low\n")
    write("g.graphml", NAMED)
    with pytest.raises(lowerbounds.InputError, match=message):
        read(graph, hypotheses if isinstance(hypotheses, str | None) else write("h.json", hypotheses))


def test_a_hypothesis_with_an_undeclared_node(cli, write):
    write("g.txt", "a b\nb a\n")
    write("h.json", {"odd": ["c"]})
    done = cli("export", "g.txt", "--hypotheses", "h.json")
    assert done.returncode == 2
    assert "h.json: Hypothesis 'odd' names 'c'" in done.stderr and "a line of its own" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export layered-tree:k1=100000,k2=100000", "Too many nodes"),
        ("verify halving star:k=3 --claim 9**9**9", "100,000 bits"),
        ("export long.txt --hypotheses up-to:k=5000", "Too many hypotheses"),
        ("export long.txt --hypotheses thresholds", "Too many positive labels"),
        ("export long.txt:d=1000 --hypotheses singletons", "Too many nodes in all copies"),
        ("export huge.graphml --hypotheses singletons", "Too many bytes"),
    ],
)
def test_past_a_limit(cli, write, arguments, message):
    write("long.txt", "# directed\n" + "".join(f"{n} {n + 1}\n" for n in range(10_000)))
    with write("huge.graphml", "").open("wb") as sparse:
        sparse.truncate(600_000_000)
    done = cli(*arguments.split())
    assert done.returncode == 2 and message in done.stderr


def test_a_long_edge_list_is_judged_as_a_whole(write):
    filler = "".join(f"{'x' * 100}{n % 50} {'x' * 100}{n % 49}\n" for n in range(12_000))
    assert ("#1", "b") in graph_of(write("g.txt", f"# directed\n#1 b\n{filler}b #1\n"))[1]
    with pytest.raises(lowerbounds.InputError, match="Too many nodes"):
        read(write("g.txt", "".join(f"{n} {n + 1}\n" for n in range(200_000))))


def test_saving_keeps_a_files_permissions_and_any_name(write):
    source = write("g.json", {"nodes": ["\ud800", "1", "1.0"], "edges": [["1", "1.0"]], "hypotheses": [["\ud800"]]})
    lowerbounds.export("star:k=2", path := source.with_name("saved.json"))
    path.chmod(0o600)
    before = lowerbounds.export(source, path).to_dict()
    assert read(path, None) == before and before["edges"] == [["1", "1.0"]]
    assert path.stat().st_mode & 0o777 == 0o600
