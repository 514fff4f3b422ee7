import copy
from random import Random

import brute
import networkx as nx
import pytest
from samples import FINITE_MODELS, LONG_MEMORY_MODELS, Settling, random_instance

from lowerbounds import InputError, Instance, Undecided, attack, check, read_trace, verify
from lowerbounds.formats.trace_file import trace_from

PATH = {
    "format": "lowerbounds-instance/1",
    "nodes": ["B", "L", "R"],
    "edges": [["B", "L"], ["L", "B"], ["B", "R"], ["R", "B"]],
    "hypotheses": {"left": ["L"], "right": ["R"]},
}


def trace(rounds, instance=PATH, **more):
    """Rounds as (classifier, agent, observed, label). Keywords other than the trace's own describe the agents."""
    own = {key: more.pop(key) for key in ("target", "loop") if key in more}
    listed, before = [], set()
    for classifier, agent, observed, label in rounds:
        added, removed = sorted(set(classifier) - before), sorted(before - set(classifier))
        listed.append({"added": added, "removed": removed, "agent": agent, "observed": observed, "label": label})
        before = set(classifier)
    agents = {"model": "weighted" if "gamma" in more else "revealed-arb", **more}
    return {"format": "lowerbounds-trace/1", "instance": instance, "agents": agents, "rounds": listed, **own}


def checked(fields):
    return check(trace_from(fields))


def corrupt(fields, random):
    fields = copy.deepcopy(fields)
    each, nodes = random.choice(fields["rounds"]), fields["instance"]["nodes"]
    match random.randrange(6):
        case 0:
            each["label"] ^= 1
        case 1 | 2:
            each[random.choice(["agent", "observed"])] = random.choice(nodes)
        case 3:
            fields["rounds"].remove(each)
        case 4:
            fields["target"] = random.choice([*fields["instance"]["hypotheses"].values(), nodes])
        case 5:
            each["added"] = sorted({*each["added"], random.choice(nodes)})
    if random.random() < 0.4:
        del fields["target"]
    return fields


@pytest.mark.parametrize("agents", FINITE_MODELS + LONG_MEMORY_MODELS, ids=str)
@pytest.mark.usefixtures("short_audits")
def test_corrupted_traces_are_judged_as_by_brute_force(agents):
    random, verdicts = Random(0), []
    for seed in range(1, 16):
        instance = Instance(*random_instance(seed))
        good = verify(Settling, instance, agents=agents, rounds=6, parameters={"seed": seed}).trace.to_dict()
        for _ in range(8 if good["rounds"] else 0):
            fields = corrupt(good, random)
            verdicts.append(checked(fields).verdict)
            assert (verdicts[-1] == "holds") == brute.is_valid(fields), fields
    assert verdicts.count("refuted") > 25 and "holds" in verdicts


@pytest.mark.parametrize("gamma", ["0", "1/3", "2/3", "9/10", "1"])
@pytest.mark.parametrize("ties", ["arbitrary", "stay"])
def test_a_loop_is_accepted_just_when_unrolling_it_stays_legal(gamma, ties):
    random, verdicts = Random(1), []
    while len(verdicts) < 40:
        rounds = [
            ([v for v in "BLR" if random.random() < 0.5], "B", random.choice("BLR"), 1)
            for _ in range(random.randint(1, 5))
        ]
        loop = random.randrange(len(rounds))
        if brute.is_valid(trace(rounds, gamma=gamma, ties=ties)) and any(r[2] not in r[0] for r in rounds[loop:]):
            verdicts.append(checked(trace(rounds, gamma=gamma, ties=ties, loop=loop)).verdict)
            assert (verdicts[-1] == "holds") == brute.is_valid(
                trace(rounds + rounds[loop:] * 60, gamma=gamma, ties=ties)
            )
    assert set(verdicts) == {"holds", "refuted"}


def test_a_loop_needs_a_mistake_and_a_start():
    assert "no mistake" in checked(trace([("L", "B", "L", 1)], loop=0)).fault.reason
    assert checked(trace([("", "B", "L", 1)], loop=1)).fault.kind == "loop"


@pytest.mark.parametrize("gamma", ["1/100", "9/10"])
def test_an_order_set_in_round_1_holds_5000_rounds_later(gamma):
    rounds = [("L", "B", "B", 1)] + [("LR", "B", "L", 1)] * 5000
    assert checked(trace(rounds, gamma=gamma)).verdict == "holds"
    assert checked(trace([*rounds, ("LR", "B", "R", 1)], gamma=gamma)).fault.rounds == (5002,)


class LeftOnce:
    """Puts L ahead in round 1 and then treats L and R alike. R is exposed in round 5,001."""

    def __init__(self, problem):
        self.round = 1

    def classifier(self):
        return {1: ["L"], 5001: ["L"]}.get(self.round, ["L", "R"])

    def update(self, node, label):
        self.round = min(self.round + 1, 5002)


@pytest.mark.parametrize(("gamma", "mistakes"), [("1/100", 1), ("0", 2)])
def test_the_search_respects_that_order_too(gamma, mistakes):
    """Only agents that have forgotten round 1 can go to R in round 5,001."""
    graph = nx.DiGraph([("B", "L"), ("B", "R"), ("R", "L")])
    result = verify(LeftOnce, graph, hypotheses=[{"L"}], gamma=gamma, max_states=10**5)
    assert (result.mistakes, result.scope) == (mistakes, "exact")


def test_the_first_illegal_round_is_named():
    result = checked(trace([("L", "B", "L", 1), ("L", "B", "R", 1), ("L", "L", "R", 0)]))
    assert (result.fault.kind, result.fault.rounds, result.mistakes) == ("illegal", (2,), None)
    assert "L is labelled positive" in str(result)


def test_a_minimal_conflict_is_named():
    singles = {"nodes": list("abcd"), "edges": [], "hypotheses": {v: [v] for v in "abc"}}
    rounds = [("", v, v, 0) for v in "dadbadcb"]
    assert checked(trace(rounds, singles)).fault.rounds == (2, 4, 7)
    assert checked(trace(rounds, singles, target=["a"])).fault.rounds == (2, 4, 7)
    assert checked(trace([*rounds[:2], ("", "a", "a", 1)], singles)).fault.rounds == (2, 3)


def test_a_target_is_found_or_held_to():
    rounds = [("", "B", "B", 1), ("", "L", "L", 0)]
    assert checked(trace(rounds)).target == ("right",)
    assert checked(trace(rounds, target=["L"])).fault.rounds == (2,)
    assert "not a hypothesis" in checked(trace(rounds, target=["L", "R"])).fault.reason


def test_copies_are_realized_one_by_one():
    many = {**PATH, "copies": 200}
    rounds = [("", "L@1", "L@1", 0), ("", "L@200", "L@200", 1)]
    assert checked(trace(rounds, many)).target[::199] == ("right", "left")
    assert checked(trace([*rounds, ("", "R@200", "R@200", 1)], many)).fault.rounds == (2, 3)
    assert checked(trace([("", "B@1", "L@2", 1)], many)).fault.kind == "illegal"
    assert "not a node" in checked(trace([("", "B@201", "B@201", 1)], many)).fault.reason


def test_unknown_from_z3_is_no_answer(monkeypatch):
    import z3

    monkeypatch.setattr(z3.Solver, "check", lambda self, *assumptions: z3.unknown)
    with pytest.raises(Undecided):
        checked(trace([("", "B", "B", 1)]))
    with pytest.raises(Undecided):
        verify("conservative", "star:k=2")


def test_a_fault_in_the_rules_stops_the_report(monkeypatch):
    from lowerbounds.game.agents.revealed_std import _StaysUnlessAccepted

    monkeypatch.setattr(
        _StaysUnlessAccepted, "destinations", lambda self, agent, classifier: self.numbered.reach[agent]
    )
    with pytest.raises(Undecided, match="checker rejected"):
        verify("conservative", "star:k=3")


def test_a_counterexample_becomes_a_regression_test(tmp_path):
    path = tmp_path / "trace.json"
    verify("halving", "star:k=3", claim=5).save_trace(path)
    assert check(path, learner="halving").verdict == "holds"
    assert check(path, learner="conservative").fault.rounds == (1,)
    assert check(path, learner="halving", claim=50).verdict == "refuted"
    assert check(path, learner="conservative", claim="H - 1").verdict == "holds"
    with pytest.raises(InputError, match="--learner"):
        check(path, claim=3)


def test_a_trace_is_read_back_whole(tmp_path):
    written = attack("left-first", "replicated-stars:n=3,d=2", gamma="3/4", ties="stay").trace
    written.save(tmp_path / "trace.json")
    assert read_trace(tmp_path / "trace.json") == written


@pytest.mark.parametrize(("name", "mistakes"), [("loop", 4), ("copies", 7), ("random", 5)])
def test_released_traces_still_open(repository, name, mistakes):
    result = check(repository / "tests" / "released" / f"trace-1-{name}.json")
    assert (result.verdict, result.mistakes) == ("holds", mistakes)


def test_released_instances_still_open(repository):
    result = verify("conservative", repository / "tests" / "released" / "instance-1.json")
    assert (result.mistakes, str(result.agents)) == (5, "weighted (gamma=1/3, ties=stay)")


class EveryThird:
    def __init__(self, problem, period=3):
        self.round, self.period = 0, period

    def classifier(self):
        return ["x0"] if self.round % 3 else []

    def update(self, node, label):
        self.round = (self.round + 1) % self.period


@pytest.mark.parametrize(
    ("learner", "period", "claim", "verdict"),
    [
        ("halving", None, 10**9, "refuted"),
        (EveryThird, 3, 10, "refuted"),
        (EveryThird, 10**9, 10**6, "inconclusive"),
        ("conservative", None, "k - 1", "holds"),
    ],
)
def test_a_regression_test_does_not_pass_while_the_loop_still_hurts(learner, period, claim, verdict):
    looping = verify("halving", "star:k=3").trace
    assert check(looping, learner=learner, claim=claim, parameters=period and {"period": period}).verdict == verdict
