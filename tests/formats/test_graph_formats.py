"""What Gephi, Cytoscape, Pajek, R and spreadsheets save: the right graph, or advice that leads to it."""

import re
import warnings

import pytest

import lowerbounds

pytestmark = pytest.mark.filterwarnings("ignore:The edge weights")


@pytest.fixture
def read(write, tmp_path, monkeypatch):
    """The graph in a file, as its edges and then its nodes without edges, such as `a>b b>c d`."""
    monkeypatch.chdir(tmp_path)

    def graph(name, content):
        write(name.partition(":")[0], content)
        found = lowerbounds.export(name, hypotheses="singletons").to_dict()
        alone = set(found["nodes"]).difference(*found["edges"])
        return " ".join(sorted(f"{a}>{b}" for a, b in found["edges"]) + sorted(alone))

    return graph


def gml(graph="", node="", edge=""):
    return f"graph [\n{graph}\ndirected 1\nnode [ id 0 {node}\n]\nnode [ id 1 ]\nedge [ source 1 {edge}\ntarget 0 ]\n]"


def graphml(key="", node="", edge=""):
    return (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{key}<graph edgedefault="directed"><node id="0">{node}'
        f'</node><node id="1"/><edge source="1" target="0">{edge}</edge></graph></graphml>'
    )


def gexf(edges, default='defaultedgetype="directed"', head="", node=""):
    return (
        f'<gexf xmlns="http://gexf.net/1.3"><graph {default}>{head}<nodes><node id="0" label="a">{node}</node>'
        f'<node id="1" label="b"/><node id="2" label="c"/></nodes><edges>{edges}</edges></graph></gexf>'
    )


def elements(*entries):
    return [{"data": entry} for entry in entries]


EDGE = '<edge source="0" target="1"/>'
PAJEK = '*Vertices 3\n1 "ant"\n2 "bee"\n3 "cow"\n*Arcs\n1 2\n2 3\n'
DESKTOP = {
    "elements": {
        "nodes": elements({"id": "71", "SUID": 71, "name": "a"}, {"id": "72", "SUID": 72, "name": "b"}),
        "edges": elements({"id": "80", "source": "71", "target": "72"}),
    }
}
TOWNS = '<attributes class="node"><attribute id="0" title="town" type="liststring"/></attributes>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.gml", gml('# for a 24" screen')),
        ("g.gml", gml('comment "two\n\nlines ] # [" Creator Gephi')),
        *(("g.gml", gml(node=f"cost {cost}")) for cost in ("Inf", "-Inf", "NaN", "1e-05", "true", "#ff00aa", "1,5")),
        ("g.gml", gml(node='_größe 1 node_for_adding 2 graphics [ label "x" directed 0 node [ id 5 ] ]')),
        ("g.gml", gml("multigraph 0", edge="key [ x 1 ] u_for_edge 1 weight NA")),
        ("g.graphml", graphml('<key id="k" attr.name="p" attr.type="vector_float"/>', '<data key="k">1, 2</data>')),
        ("g.graphml", graphml('<key id="k" attr.name="n" attr.type="int"><default/></key>', '<data key="k">NA</data>')),
        ("g.graphml", graphml('<key id="k" attr.type="boolean"/>', '<data key="k">yes</data><port name="p"/>')),
        ("g.graphml", graphml(node='<data key="undeclared"><graph/></data>', edge="<data>1</data>")),
        ("g.gexf:names=id", gexf('<edge source="1" target="0" weight="x" start="May"/>').replace('<node id="2"', "<x")),
        (
            "g.json",
            {"directed": True, "nodes": [{"id": 0, "self": 1}, {"id": 1}], "links": [{"source": 1, "target": 0}]},
        ),
        ("g.csv", 'source,target,type,note\n1,0,Directed,"' + "x;" * 100_000 + '"\n'),
        ("g.csv", "note,source,target,type\nsee # 3 on source,1,0,directed\nsource,1,0,directed\n"),
        ("g.net", "*Vertices 2\n1 0 0.1 0.2 box ic it's\n2 1\n*Arcs\n2 1 c Red l \"x\n"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_unused_attributes_and_comments_change_nothing(read, name, content):
    assert read(name, content) == "1>0"


@pytest.mark.parametrize(
    ("name", "content", "graph"),
    [
        ("g.csv", "Source,Target,Type,Id,Label,Weight\nx,y,Directed,0,,1\ny,z,Undirected,1,,1\n", "x>y y>z z>y"),
        ("g.csv:directed=true", "Source,Target,Type\nx,y,\ny,z,Undirected\n", "x>y y>z z>y"),
        ("g.csv:directed=false", "Source,Target,Type\nx,y,\ny,z,Directed\n", "x>y y>x y>z"),
        ("g.csv:directed=true", 'source,target,note\nx,y,"one\n\n# undirected\nq,r"\ny,z,\n', "x>y y>z"),
        ("g.csv:header=true,directed=true", '"","V1","V2"\n"1",7,8\n"2",8,9\n', "7>8 8>9"),
        ("g.csv:header=true:directed=true", "agent,option,note\nx,y,old\ny,z,new\n", "x>y y>z"),
        ("g.csv:header=true,directed=true", "agent,option,cost\nx,y,2\nx,z,3\n", "x>y x>z"),
        ("g.csv:source=u,target=v,directed=true", "id,v,u\n1,2,3\n2,3,1\n", "1>3 3>2"),
        ("g.csv", 'sep=;\n"# directed";\n"x";"y"\n"y";"z"\n', "x>y y>z"),
        ("g.txt:directed=true", "1.000e+00 2.000e+00\n2 1.2E+01\n", "1>2 2>12"),
        ("g.txt:directed=true", "# source target weight\n0 1 2\n1 2 5\n2 0 7\n", "0>1 1>2 2>0"),
        ("g.gml", gml(edge="directed 0"), "0>1 1>0"),
        ("g.gml:directed=true", gml().replace("directed 1", ""), "1>0"),
        ("g.gexf", gexf(EDGE + '<edge source="1" target="2" type="mutual"/>'), "a>b b>c c>b"),
        ("g.xml", gexf(EDGE + '<edge source="1" target="2" type="directed"/>', ""), "a>b b>a b>c"),
        ("g.gexf", gexf(EDGE, head=TOWNS, node='<attvalues><attvalue for="9" value="["/></attvalues>'), "a>b c"),
        ("g.net", PAJEK, "ant>bee bee>cow"),
        ("g.net:names=id", PAJEK.replace("cow", "ant"), "1>2 2>3"),
        ("g.net", '% x\n*Network n\n*Vertices 4\n*Arcs :1 "likes"\n1 2\n\n*Edges\n2 3 1\n', "1>2 2>3 3>2 4"),
        ("g.net", "*vertices 3\n*arcslist\n1 2 3\n*edgeslist\n2 3\n", "1>2 1>3 2>3 3>2"),
        ("g.paj", "*Vertices 2\n*Matrix\n0 0.5\n0 0\n*Partition p\n*Vertices 2\n1\n2\n", "1>2"),
        ("g.cyjs:directed=true", DESKTOP, "a>b"),
        ("g.json:directed=true", {"elements": elements({"source": 1, "target": 2}, {"id": 1}, {"id": 2})}, "1>2"),
    ],
)
def test_what_other_tools_save(read, name, content, graph):
    assert read(name, content) == graph


@pytest.mark.parametrize(
    ("parameters", "content", "graph"),
    [
        ("", "1,1,0\n0,1,1\n0,0,1\n", "0>1 1>2"),
        ("", "0.0e+00 2.5e-01\n0.0e+00 0.0e+00\n", "0>1"),
        ("", "FALSE,TRUE,\nFALSE,FALSE,\n", "0>1"),
        ("", ";a;b;c\na;0;0,5;0\nb;0;0;0\nc;0;0;0\n", "a>b c"),
        ("", "from,b,a\na,1,0\nb,0,0\n", "a>b"),
        ("", '"a" "b"\n"a" 0 1\n"b" 0 0\n', "a>b"),
        ("", "a,b\n0,1\n0,0\n", "a>b"),
        ("", "a,0,1\nb,0,0\n", "a>b"),
        ("", ",5,7\n5,0,1\n7,0,0\n", "5>7"),
        ("", '"","V1","V2"\n"1",0,1\n"2",0,0\n', "V1>V2"),
        (",header=true", "5,7\n0,1\n0,0\n", "5>7"),
        (",directed=false", "\ta\tb\na\t\t1\nb\t\t\n", "a>b b>a"),
    ],
)
def test_adjacency_matrices(read, parameters, content, graph):
    assert read(f"g.csv:format=matrix{parameters}", content) == graph


@pytest.mark.parametrize(
    ("name", "content", "graph"),
    [
        ("g.txt", PAJEK, "ant>bee bee>cow"),
        ("g.net:format=edgelist,directed=true", PAJEK, "ant>bee bee>cow"),
        ("g.txt", 'Creator "x"\n' + gml(), "1>0"),
        ("g.txt", '<?xml version="1.0"?>\n' + gexf(EDGE), "a>b c"),
        ("g.csv:directed=true", "1,1,1\n0,1,1\n0,0,1\n", "0>1 0>2 1>2"),
        ("g.csv", "0,2,3\n0,0,0\n0,0,0\n", "0>1 0>2"),
        ("g.txt", "0 1 0 0\n0 0 0 0\n0 0 0 1\n0 0 0 0\n", "0>1 2>3"),
        ("g.csv:header=true", ",a,b\na,1,1\nb,2,1\n", "a>b b>a"),
        ("g.csv:header=true", "a,b,c\n1,1,1\n0,1,1\n0,0,1\n", "a>b a>c b>c"),
        ("g.csv", '"","V1","V2"\n"1",7,8\n"2",8,9\n', "7>8 8>9"),
        ("g.csv", ",0,1\n0,7,8\n1,8,9\n2,9,7\n", "7>8 8>9 9>7"),
        ("g.dat:format=csv", "agent,option\nx,y\n", "x>y"),
    ],
)
def test_following_the_advice_leads_to_the_right_graph(read, name, content, graph):
    for _ in range(4):
        try:
            found = read(name, content)
            break
        except lowerbounds.InputError as error:
            found = str(error)
            whole_name = re.search(r"Write (\S+)", found)
            name = whole_name[1] if whole_name else name + re.search(r" (:\w+=\w+)", found)[1]
    assert found == graph


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.net:format=edgelist,directed=true", PAJEK, "format=pajek"),
        ("g.net", PAJEK + "3 4\n", "Line 8.*'4' is not the number of a vertex"),
        ("g.net", PAJEK + PAJEK, "Line 8.*one network"),
        ("g.net", PAJEK.replace("*Arcs\n", ""), "Line 5.*listed twice"),
        ("g.net", PAJEK.replace("cow", "ant"), "both named 'ant'.*names=id"),
        ("g.net", "*Vertices 99999999999\n", "Too many nodes"),
        ("g.gml", gml(node='label "24" wide"'), "not valid GML: line"),
        ("g.gml", gml("directed 0"), "must be 0 or 1"),
        ("g.gexf", gexf('<edge source="0" target="9"/>'), "names '9'"),
        ("g.gexf", gexf('<edge source="0" target="1" type="both"/>'), "type 'both'"),
        ("g.gexf", gexf(EDGE, node='<nodes><node id="5"/></nodes>'), "nodes inside nodes"),
        ("g.cyjs", DESKTOP, "does not say"),
        ("g.csv:header=true", "id,u,v\n1,2,3\n2,3,1\n", "source=NAME,target=NAME"),
        ("g.csv:header=true", "target,origin\nx,y\n", "source=NAME,target=NAME"),
        ("g.csv:source=u,target=w", "u,v\nx,y\n", "Unknown column 'w'"),
        ("g.csv", 'source,target\nx,"y\ny,z"\n', "Line 2.*not a name"),
        ("g.tsv", "#\tsource\ttarget\n1\t7\t8\n2\t8\t9\n", "Line 1.*a comment or a header"),
        ("g.txt", "# target source\n1 2\n", "Line 1.*a comment or a header"),
        ("g.csv:format=matrix", "0,1,1\n1,0\n1,0,0\n", "Line 2.*2 entries"),
        ("g.csv:format=matrix", "n/a,1,0\n0,0,1\n1,1,0\n", "Line 1.*names or entries"),
        ("g.csv:format=matrix", "0,1\nNaN,0\n", "Line 2.*not a number"),
        ("g.csv:format=matrix", ",a,b\nc,0,1\nd,1,0\n", "must name the same nodes"),
        ("g.csv:format=matrix", ",a,b\na,,1\nb,,\n", "does not say"),
        ("g.csv:format=matrix,header=false", ",1,\n1,,\n,,\n", "3 entries"),
        ("g.csv:format=matrix", "Roads,\n0,1\n1,0\n", "Line 1.*no row of the matrix"),
    ],
)
def test_refusals_name_their_cause(read, name, content, message):
    with pytest.raises(lowerbounds.InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", "a b W\nb a W\n"),
        ("g.txt", "a b {'weight': W}\nb a {}\n"),
        ("g.csv", "weight,source,target\nW,a,b\nW,b,a\n"),
        ("g.csv:format=matrix", "0,W\nW,0\n"),
        ("g.gml", gml(edge="value W")),
        ("g.graphml", graphml('<key id="d" attr.name="weight"/>', edge='<data key="d">W</data>')),
        ("g.gexf", gexf('<edge source="0" target="1" weight="W"/>')),
        ("g.net", "*Vertices 2\n*Arcs\n1 2 W\n"),
        ("g.json", '{"nodes": [{"id": 0}], "links": [{"source": 0, "target": 0, "weight": W}]}'),
    ],
)
@pytest.mark.parametrize(("weight", "times"), [("2.5", 1), ("1.0", 0)])
def test_weights_are_said_once_to_have_no_effect(read, name, content, weight, times):
    with warnings.catch_warnings(record=True, action="always") as said:
        read(name, content.replace("W", weight))
    expected = UserWarning, f"The edge weights in {name.partition(':')[0]} have no effect."
    assert [(each.category, str(each.message)) for each in said] == [expected] * times
