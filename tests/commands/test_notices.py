"""Options without effect, and slips in JSON, are named."""

import warnings

import networkx as nx
import pytest
from processes import learner

import lowerbounds as lb


@pytest.mark.parametrize(
    ("option", "call"),
    [
        ("--runs", lambda: lb.attack("conservative", "star:k=2", runs=100)),
        ("--seed", lambda: lb.attack("conservative", "star:k=2", seed=1)),
        ("--seed", lambda: lb.play("star:k=2", seed=1)),
        ("--ties", lambda: lb.solve("star:k=2", agents="revealed-std", ties="arbitrary")),
        ("--trust", lambda: lb.check(lb.solve("star:k=2").trace, trust="scipy")),
        ("--hypotheses", lambda: lb.show(lb.solve("star:k=2"), hypotheses="singletons")),
        ("--epsilon", lambda: lb.bandits.attack("ggtm", "static", rounds=9, equilibrium=False, epsilon=1)),
    ],
)
def test_an_option_without_effect_is_named_once(option, call):
    with pytest.warns(UserWarning, match=f"^{option} has no effect") as caught:
        call()
    assert len(caught) == 1


def test_the_weights_of_a_networkx_graph_are_named_once():
    with pytest.warns(UserWarning, match="edge weights have no effect") as caught:
        lb.solve(nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 3})]), hypotheses="singletons")
    assert len(caught) == 1


def test_options_that_have_an_effect_get_no_warning():
    with warnings.catch_warnings(action="error"):
        assert lb.attack("conservative", "mean-based", rounds=5, runs=2, seed=1).runs == 2


def test_the_command_prints_a_warning_once_as_a_plain_line(cli, write):
    write("mine.py", learner())
    done = cli("attack", "mine.py", "star:k=3", "--agents", "revealed-arb", "--runs", 5, "--json")
    assert done.stderr == "Warning: --runs has no effect: revealed-arb agents leave nothing to chance.\n"
    assert (done.returncode, done.json["mistakes"]) == (0, 2)


def test_the_command_says_when_it_has_no_trace_to_write(cli):
    done = cli("hunt", "conservative", "--claim", "H + 9", "--instances", 1, "--trace", "game.json")
    assert done.stderr == "Warning: --trace has no effect: this result has no witness.\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\n", "empty"), ("// mine\n{}", "no comments"), ("```json\n{}\n```", "start with ```"), ("[1,\n]", "comma")],
)
def test_a_slip_in_json_is_named(text, cause, write):
    with pytest.raises(lb.InputError, match=cause):
        lb.read_trace(write("game.json", text))
