"""The checker on an adversary's strategy against a randomized learner, and on traces with label errors."""

import json

import networkx as nx
import pytest

from lowerbounds import InputError, Instance, check, verify
from lowerbounds.formats.trace_file import trace_from

ONE_NODE = Instance(nx.empty_graph("a"), [["a"]])


@pytest.fixture
def released(repository):
    return lambda name: json.loads((repository / "tests" / "released" / f"trace-2-{name}.json").read_text("utf-8"))


def overstate(strategy):
    strategy["turns"][0]["expected"] = "3/2"


def flip_a_late_label(strategy):
    strategy["turns"][-1]["label"] ^= 1


def lose_some_chance(strategy):
    strategy["turns"][0]["outcomes"].pop()


def move_illegally(strategy):
    strategy["turns"][0]["outcomes"][0][2] = "x0"


def call_it_endless(strategy):
    for turn in strategy["turns"]:
        turn["expected"] = "inf"


def shorten(strategy):
    strategy["rounds"] = 1


def invent_a_node(strategy):
    strategy["classifiers"][-1].append("x9")


def point_nowhere(strategy):
    strategy["turns"][0]["outcomes"][0][3] = -1


@pytest.mark.parametrize(
    "change",
    [
        overstate,
        flip_a_late_label,
        lose_some_chance,
        move_illegally,
        call_it_endless,
        shorten,
        invent_a_node,
        point_nowhere,
    ],
)
def test_a_changed_strategy_is_rejected(released, change):
    change((fields := released("strategy"))["strategy"])
    assert check(trace_from(fields)).fault.kind == "strategy"


def test_another_learner_does_not_have_the_strategys_distributions():
    trace = verify("uniform-mix:p=1/4", "star:k=3", ties="stay", rounds=4).trace
    assert check(trace, learner="uniform-mix:p=1/4").verdict == "holds"
    assert check(trace, learner="uniform-mix:p=1/3").fault.kind == "learner"


def test_errors_are_counted_on_the_whole_trace(released):
    fields = released("errors") | {"errors": 0}
    assert check(trace_from(fields)).fault.kind == "unrealizable"


def test_the_first_format_never_carries_the_new_rules(released):
    assert verify("conservative", "star:k=2", errors=1).trace.to_dict()["format"] == "lowerbounds-trace/2"
    assert verify("conservative", "star:k=2").trace.to_dict()["format"] == "lowerbounds-trace/1"
    with pytest.raises(InputError, match="lowerbounds-trace/3"):
        trace_from(released("errors") | {"format": "lowerbounds-trace/3"})


def test_the_rounds_must_be_a_play_of_the_strategy(released):
    fields = released("strategy")
    fields["rounds"] += [fields["rounds"][-1] | {"added": [], "removed": []}] * 9
    assert check(trace_from(fields)).fault.kind == "strategy"


def test_new_keys_are_never_dropped_in_silence(released):
    overstate((fields := released("strategy"))["strategy"])
    bare = {key: value for key, value in fields.items() if key not in ("format", "errors", "feedback", "randomized")}
    assert check(trace_from(bare)).fault.kind == "strategy"
    with pytest.warns(UserWarning, match='"strategy" has no effect'):
        trace_from(bare | {"format": "lowerbounds-trace/1"})


class Refusing:
    def __init__(self, problem, rounds=None):
        self.left, self.first = rounds, [min(problem.graph)]

    def distribution(self):
        return [(1, self.first * (self.left == 0))]

    def update(self, node, label):
        self.left = self.left and self.left - 1


def test_an_endless_strategy_does_not_fit_a_learner_that_stops_erring():
    trace = verify(Refusing, ONE_NODE).trace
    assert (check(trace, learner=Refusing).verdict, trace.strategy.expected) == ("holds", "inf")
    assert check(trace, learner=Refusing, parameters={"rounds": 100}).fault.kind == "learner"
    assert check(trace, learner=Refusing, parameters={"rounds": 10**6}).verdict == "inconclusive"


def test_weights_of_different_copies_are_never_compared():
    assert verify(Refusing, ONE_NODE.repeated(2), gamma="2/3", parameters={"rounds": 0}).scope == "unbounded"
