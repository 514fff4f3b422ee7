"""Learners that are programs of their own."""

import shlex
import sys

import networkx as nx
import psutil
import pytest

import lowerbounds

PROGRAM = """
import json, os, subprocess, sys, time
print(os.getpid(), file=open({log!r}, "a"), flush=True)
ever = 0
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "problem":
        problem = message
        continue
    if message["type"] == "reset":
        possible = problem["hypotheses"]
    elif message.get("label") == 0:
        possible = [h for h in possible if message["node"] not in h]
    ever += 1
    reply = {{"round": message["round"], "positive": [node for h in possible for node in h]}}
    {change}
    print(json.dumps(reply), flush=True)
{finally_}
"""
TREE = "layered-tree:k1=2,k2=2"


@pytest.fixture
def program(write, tmp_path):
    """The cautious learner with one line changed. Afterwards, none of its processes may be left."""
    log = write("pids", "")

    def make(change="pass", finally_=""):
        path = write("my learner.py", PROGRAM.format(log=str(log), change=change, finally_=finally_))
        return f"exec:{shlex.join([sys.executable, '-IS', str(path)])}"

    make.started = lambda: list(map(int, log.read_text().split()))
    make.alive = lambda: list(filter(is_alive, make.started()))
    yield make
    assert make.started() and not make.alive()


def is_alive(pid):
    try:
        psutil.Process(pid).wait(0.5)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return False


@pytest.fixture
def perl(repository):
    return f"exec:perl {shlex.quote(str(repository / 'examples/cautious.pl'))}"


def test_the_perl_example_is_refuted_and_its_trace_replays(cli, perl):
    done = cli(
        "verify", perl, "replicated-stars:n=2", "--gamma", "9/10", "--claim", "H-1", "--trace", "t.json", "--json"
    )
    assert (done.returncode, done.json["mistakes"]) == (1, 3)
    assert cli("check", "t.json", "--learner", perl).returncode == 0


@pytest.mark.parametrize(
    ("instance", "options"),
    [
        (TREE, {}),
        ("star:k=2,d=2", {"gamma": "1/2"}),
        (nx.path_graph(["Zoë", 0, (1, "#")]), {"hypotheses": "up-to:k=1"}),
    ],
)
def test_the_perl_example_equals_the_python_one(perl, repository, instance, options):
    theirs = lowerbounds.verify(perl, instance, **options)
    ours = lowerbounds.verify(repository / "examples/cautious.py", instance, **options)
    assert (theirs.mistakes, theirs.scope) == (ours.mistakes, ours.scope)
    assert "state_key" in theirs.assumptions[0]


def test_without_a_state_it_is_replayed_and_never_exact(cli, program):
    done = cli("verify", program(), TREE, "--claim", 3, "--max-states", 300, "--json")
    assert (done.returncode, done.json["mistakes"], done.json["assumptions"]) == (3, 3, [])
    assert done.json["scope"] in ("horizon", "at-least")
    assert len(program.started()) < 30  # not one for each replay


def test_a_horizon_can_be_established_without_a_state(program):
    result = lowerbounds.verify(program(), "star:k=3", claim=2, rounds=3)
    assert (result.verdict, result.scope, result.assumptions) == ("holds", "horizon", ())
    assert not program.alive()


def test_a_learner_that_wraps_a_program_is_not_copied(program):
    wrapped = f"patient:inner={program('reply.update(state=possible)')} --unused=1,2"
    result = lowerbounds.verify(wrapped, "star:k=2", gamma="1/2", max_states=200)
    assert result.scope != "exact" and not result.assumptions


def test_a_state_that_leaves_something_out_gives_no_wrong_bound(program):
    late = "reply.update(state=0, positive=problem['nodes'] * (message['round'] > 6) or reply['positive'])"
    assert lowerbounds.verify(program(late), "star:k=3", claim=2, max_states=300).verdict == "refuted"


def test_state_that_survives_a_reset_is_found(program):
    tiring = "reply['positive'] *= ever < 4"
    with pytest.raises(lowerbounds.SubmissionError, match="not deterministic"):
        lowerbounds.verify(program(tiring), "star:k=3", rounds=4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("1 / (message['round'] - 2)", "exited with status 1 before it answered the update for round 2"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('thinking')", "'thinking'. A reply is one line of JSON"),
        ("print(json.dumps(reply))", 'must have "round": 2'),
        ("reply['positive'] = ['nowhere']", "names 'nowhere'"),
        ("reply['positive'] = [0] * len(problem['nodes'])", "looks like a mask"),
        ("reply['positive'] = dict.fromkeys(problem['nodes'], 1)", "lists the positive nodes"),
        ("reply['state'] = message.get('label')", "in every reply or in none"),
    ],
)
def test_a_broken_program(cli, program, change, message):
    done = cli("attack", program(change), TREE, "--json")
    assert done.returncode == 4 and message in done.json["error"]
    if "status 1" in message:
        assert "ZeroDivisionError" in done.stderr and len(done.json["observations"]) == 1


def test_a_program_that_never_answers_is_stopped(cli, program):
    done = cli("attack", program("message['round'] < 2 or time.sleep(100)"), TREE, "--call-timeout", 3, "--json")
    assert done.returncode == 4 and "--call-timeout" in done.json["error"]


def test_a_program_that_lingers_is_ended_with_its_children(program, tmp_path):
    child = (
        f"ever == 1 and print(subprocess.Popen(['sleep', '100']).pid, file=open('{tmp_path}/pids', 'a'), flush=True)"
    )
    assert lowerbounds.attack(program(child, "time.sleep(100)"), "star:k=2").mistakes == 1
    assert not program.alive()


@pytest.mark.parametrize(("learner", "message"), [("exec:", "needs a command"), ("exec:./absent", "Cannot run")])
def test_a_command_that_cannot_run(cli, learner, message):
    done = cli("attack", learner, TREE)
    assert done.returncode == 2 and message in done.stderr


def test_a_randomized_program_is_told_the_draw(program):
    change = """
    if message["type"] == "update" and message["label"] and message["node"] not in message["drawn"]:
        possible = [h for h in possible if message["node"] in h] or possible
    chances = [[f"1/{len(possible)}", h] for h in possible]
    reply = {"round": message["round"], "distribution": chances, "state": possible}"""
    result = lowerbounds.verify(program(change), "star:k=3")
    assert (result.fraction, result.scope) == ("4/3", "exact")


def test_a_program_is_told_the_origin_first(program):
    change = """
    if message["type"] == "origin":
        reply["positive"] = [message["origin"]] * any(message["origin"] in ["x0", *h] for h in possible)
    reply |= {"wants_origin": True, "state": possible}"""
    result = lowerbounds.verify(program(change), "star:k=3", feedback="origin-first")
    assert (result.mistakes, result.scope) == (2, "exact")
