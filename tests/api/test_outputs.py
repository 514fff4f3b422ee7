"""No output replaces the user's work, all that is written can be read, and a failure to write is no verdict."""

import json
import os
import subprocess
from fractions import Fraction

import pytest
from conftest import COMMAND
from processes import learner

import lowerbounds
from lowerbounds import InputError, bandits
from lowerbounds.proofs.report import Script
from lowerbounds.testing import assert_mistake_bound

GRAPH = {"nodes": ["a", "é→"], "edges": [["a", "é→"]], "hypotheses": [["a"], ["é→"]]}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "attack mine.py star:k=3 --trace mine.py",
        "verify mine.py:Mine star:k=3 --trace sub/../mine.py",
        "verify patient:inner=mine.py star:k=3 --trace soft.json",
        "attack mine.py star:k=3 --trace hard.json",
        "hunt mine.py --claim 0 -o helper.py",
        "solve ours.json --trace ./ours.json",
        "solve star:k=2 --trace mine.py",
        "export graph.json --hypotheses ours.json -o ours.json",
        "play ours.json --trace ours.json",
        "show ours.json:d=2 --format svg -o ours.json",
        "prove star:k=2 --escape mine.py",
        "bandit run ggtm arms.json --trace arms.json",
        "hunt conservative --claim 0 -o new.json --trace ./new.json",
    ],
)
def test_a_command_refuses_before_it_runs_any_code(command, cli, write, here):
    write("mine.py", learner(top="import helper; open('ran', 'w').close()"))
    os.link(write("helper.py", "LIMIT = 3"), "hard.json")
    os.symlink("mine.py", "soft.json")
    os.mkdir("sub")
    write("graph.json", GRAPH)
    write("arms.json", {"means": [0.6, 0.4]})
    lowerbounds.export("graph.json", "ours.json")
    before = contents(here)
    done = cli(*command.split(), input="")
    assert (done.returncode, done.stderr[:19]) == (2, "Error: Cannot write")
    assert contents(here) == before


def test_a_link_to_a_module_that_is_imported_indirectly_is_an_input(write, here):
    write("mine.py", learner(top="import first"))
    write("first.py", "from package import second")
    os.link(write("package/second.py", "LIMIT = 3"), "out.json")
    with pytest.raises(InputError, match=r"an input of this command \(package.second.py\)"):
        lowerbounds.hunt("mine.py", claim=0, path="out.json")
    with pytest.raises(InputError, match="an input of this command"):
        assert_mistake_bound("mine.py", "star:k=3", 0, trace="out.json")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("other.py", "x = 1"),
        ("paper.tex", r"\documentclass{article}"),
        ("script", "#!/bin/sh"),
        ("roads.GraphML", "<graphml/>"),
        ("roads.dot", "digraph { a -> b }"),
        ("edges.txt", "a b"),
        ("typed.json", {"format": "lowerbounds-instance/1", **GRAPH}),
        ("broken.json", '{"nodes": ["a",]}'),
        ("class.json", [["a"], ["b"]]),
    ],
)
def test_work_that_is_not_ours_is_kept(name, content, write, here):
    write(name, content)
    before = contents(here)
    with pytest.raises(InputError, match="did not write"):
        lowerbounds.export("star:k=2", name)
    with pytest.raises(InputError, match="did not write"):
        lowerbounds.solve("star:k=2").save_trace(name)
    assert contents(here) == before


@pytest.mark.parametrize("format", ["tex", "tikz", "dot", "svg", "html"])
def test_our_own_figure_is_replaced(format, here):
    name = f"figure.{format}"
    lowerbounds.show("star:k=2", name)
    assert lowerbounds.show("star:k=3", name).content == (here / name).read_text("utf-8")


@pytest.mark.parametrize("name", ["star", "star.json", "star.txt"])
def test_our_own_instance_is_replaced(name, here):
    for k in (2, 3):
        lowerbounds.export(f"star:k={k}", name)
    assert json.loads((here / name).read_bytes()) == lowerbounds.export("star:k=3").to_dict()


def test_our_own_learner_is_replaced_unless_it_is_imported(write, here):
    write("escape.py", Script((("a",),), 0).source())
    with pytest.warns(UserWarning, match="--escape has no effect"):
        assert lowerbounds.prove("star:k=2", escape="escape.py").verdict == "holds"
    write("mine.py", "import escape")
    with pytest.raises(InputError, match="an input of this command"):
        lowerbounds.prove("mine.py", escape="escape.py")


@pytest.mark.parametrize("gamma", ["1e-999", f"0.{'7' * 200}e-999", Fraction(1, 3**900)], ids=range(3))
def test_any_discount_that_is_accepted_is_read_back(gamma, here):
    result = lowerbounds.attack("conservative", "rook:m=2", gamma=gamma)
    result.save_trace("game.json")
    assert lowerbounds.read_trace("game.json").agents.gamma == Fraction(gamma)
    assert lowerbounds.check("game.json").mistakes == result.mistakes


def test_a_discount_that_could_not_be_read_back_is_refused():
    with pytest.raises(InputError, match="1,500 digits"):
        lowerbounds.export("rook:m=2", gamma=Fraction(1, 10**1500))


@pytest.mark.parametrize("claim", ["1e-999", "+".join("T" * 200), "T/3 + sqrt(T)"], ids=range(3))
def test_the_claim_of_a_bandit_witness_is_read_back(claim, here):
    result = bandits.run("ggtm", "static", rounds=100, runs=3, claim=claim, arms={2: "inflate:by=1e-9"})
    result.save_trace("witness.json")
    again = bandits.replay("witness.json")
    assert (again.claim.value, again.verdict) == (result.claim.value, result.verdict)


@pytest.mark.parametrize("command", [["export"], ["export", "--json"], ["show"]])
def test_a_printed_file_is_utf8_in_any_locale(command, write):
    def printed(encoding):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.check_output([COMMAND, *command, write("graph.json", GRAPH)], env=environment)

    assert printed("cp1252").decode() == printed("utf-8").decode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "command",
    ["solve star:k=3 > /dev/full", "list > /dev/full", "--help > /dev/full", "list >&-", "nonsense 2> /dev/full"],
)
def test_output_that_cannot_be_written_is_no_verdict(command):
    done = subprocess.run(["sh", "-c", f'"$0" {command}', COMMAND], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_closed_pipe_is_no_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([COMMAND, "solve", "star:k=3"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")
