import itertools
import json
from dataclasses import replace
from functools import partial

import networkx as nx
import pytest

from lowerbounds import InputError, SubmissionError, confirm, hunt, verify
from lowerbounds.commands.confirm import bound_checks, command as confirm_api
from lowerbounds.commands.confirm.command import STUDIES
from lowerbounds.commands.confirm.settings import DEFAULT_GRID, Grid
from lowerbounds.commands.hunt.small_instances import every_small_instance
from lowerbounds.commands.names import learner_factory
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.learners.conservative import Conservative, cleared
from lowerbounds.learners.epochs import Epochs
from lowerbounds.learners.experts import Experts
from lowerbounds.learners.patient import Patient
from lowerbounds.learners.uniform_mix import UniformMix
from lowerbounds_constructions import Rook
from lowerbounds_constructions.hidden_index import HiddenIndex

SMALL_GRID = Grid(sides=[(2, 2)], copies=(1, 2), gammas=("3/4",), rooks=(2,), horizons=(20,), random_instances=6)


def test_a_counterexample_is_written_with_its_trace(cli, tmp_path):
    done = cli("hunt", "conservative", "--claim", "k_in*k_out*ldim", "-o", "i.json", "--trace", "t.json", "--json")
    assert (done.returncode, done.json["verdict"]) == (1, "refuted")
    assert len(json.loads((tmp_path / "i.json").read_text())["nodes"]) <= 3
    assert cli("verify", "conservative", "i.json", "--claim", "k_in*k_out*ldim").returncode == 1
    assert cli("check", "t.json", "--learner", "conservative").returncode == 0


@pytest.mark.parametrize("size", [1, 2, 3])
def test_tiny_instances_are_counted_by_burnsides_lemma(size):
    def orbits(items, image):
        return nx.number_connected_components(nx.Graph((item, image(item)) for item in items))

    fixed = []
    for order in itertools.permutations(range(size)):
        pairs = orbits(itertools.permutations(range(size), 2), lambda pair, o=order: (o[pair[0]], o[pair[1]]))
        labellings = orbits(itertools.product((0, 1), repeat=size), lambda h, o=order: tuple(h[v] for v in o))
        fixed.append(2**pairs * (2**labellings - 1))
    assert len(list(every_small_instance(size))) == sum(fixed) / len(fixed)


def test_a_larger_counterexample_is_found_and_shrunk():
    result = hunt("conservative", claim=4, instances=4000)
    assert result.verdict == "refuted" and result.covered["every_up_to"] == 3
    assert (len(result.instance.nodes), result.instance.edges, len(result.instance.hypotheses)) == (5, [], 6)


def test_finding_none_is_inconclusive():
    result = hunt("conservative", claim="2*H - 1", gamma="1/2", max_nodes=2)
    assert (result.exit_code, result.covered["every_up_to"]) == (3, 2)
    assert result.covered["settled"] == len([*every_small_instance(1), *every_small_instance(2)])


def test_instances_where_the_claim_has_no_value_are_skipped():
    result = hunt("conservative", claim="100 + log(ldim)", max_nodes=1)
    assert (result.covered["skipped"], result.covered["settled"]) == (2, 1)


def test_bad_hunts():
    class Crashing:
        def __init__(self, problem): ...
        def update(self, node, label): ...
        def classifier(self):
            raise KeyError

    with pytest.raises(InputError, match="Unknown name"):
        hunt("conservative", claim="k")
    with pytest.raises(InputError, match="needs weighted agents"):
        hunt("patient", claim=1, max_nodes=2)
    with pytest.raises(SubmissionError, match=r"on the nodes \['x1'\]"):
        hunt(Crashing, claim=1)


@pytest.fixture
def statuses(monkeypatch):
    monkeypatch.setattr(confirm_api, "DEFAULT_GRID", SMALL_GRID)
    return lambda *keys: {each.id: each.status for each in confirm(only=keys or confirm_api.STUDIES).claims}


def test_the_papers_results(statuses):
    assert statuses() == {
        "Theorem 3.1": "confirmed",
        "Corollary 3.2": "confirmed",
        "Theorem 3.3": "corrected",
        "Theorem 4.1": "confirmed",
        "Lemma 4.2": "confirmed",
        "Lemma 4.3": "corrected",
        "Theorem 4.4, first part": "fails on its instance",
        "Theorem 4.4, second part": "confirmed",
        "Observation C.1": "corrected",
        "rook repair": "confirmed",
        "unequal degrees": "confirmed",
        "the costs add": "confirmed",
        "Ahmadi, Blum and Yang 2023": "confirmed",
        "Hutton, Melrod and Shao 2026, Theorem 3": "confirmed",
        "Hutton, Melrod and Shao 2026, Theorem 6": "confirmed",
    }


def test_statuses_are_computed(statuses, monkeypatch):
    monkeypatch.setitem(LEARNERS, "experts", LEARNERS["halving"])
    monkeypatch.setattr(Rook, "guarantee", lambda self, agents, rounds: self.m**2)
    assert statuses("3.1", "rook") == {"Theorem 3.1": "fails", "rook repair": "fails"}
    monkeypatch.setattr(HiddenIndex, "guarantee", lambda self, agents, rounds: rounds / 2)
    assert set(statuses("hidden-index").values()) == {"fails"}
    monkeypatch.setattr(
        bound_checks, "verify", lambda *game, **options: replace(verify(*game, **options), scope="at-least")
    )
    assert statuses("4.2") == {"Lemma 4.2": "inconclusive"}


class Impatient(Patient):
    def __init__(self, problem, inner):
        super().__init__(problem, inner)
        self.patience = 1


class Unweighted(Experts):
    """It makes few mistakes on small instances, so only the invariant shows that the proof does not cover it."""

    def update(self, node, label):
        super().update(node, label)
        self.weights = {expert: 1000**rank for rank, expert in enumerate(self.weights)}


class Forgetful(Conservative):
    def learn(self, state, positives, node, label):
        return cleared(self.numbered, state, positives, node)


@pytest.mark.parametrize(
    ("key", "name", "broken", "reason"),
    [
        ("3.1", "experts", "cautious", "exceeds the bound"),
        ("3.1", "experts", Unweighted, "invariant is broken"),
        ("3.2", "experts", "cautious", "exceeds the bound"),
        ("4.1", "experts", "cautious", "exceeds the bound"),
        ("4.1", "conservative", Forgetful, "invariant is broken"),
        ("4.2", "conservative", LEARNERS["halving"], "invariant is broken"),
        ("4.3", "patient", Impatient, "invariant is broken"),
        ("epochs", "epochs", "cautious", "exceeds the bound"),
        ("epochs", "epochs", partial(Epochs, settle=0), "invariant is broken"),
        ("biased-majority", "biased-majority", LEARNERS["halving"], "invariant is broken"),
        ("uniform-mix", "uniform-mix", lambda problem, p: UniformMix(problem, p / 50), "exceeds the bound"),
    ],
)
def test_each_upper_bound_fails_for_a_broken_learner(key, name, broken, reason, repository, monkeypatch, short_audits):
    if broken == "cautious":
        broken = learner_factory(repository / "examples" / "cautious.py").create
    monkeypatch.setitem(LEARNERS, name, broken)
    monkeypatch.setattr(bound_checks, "_STATES_OF_A_LARGE_GAME", 100)
    finding = STUDIES[key](replace(DEFAULT_GRID, random_instances=0))
    assert finding.status == "fails" and reason in finding.computed


def test_confirm_from_the_command_line(cli):
    [claim] = cli("confirm", "--only", "3.3", "--json").json["claims"]
    assert (claim["id"], claim["status"]) == ("Theorem 3.3", "corrected")
    assert "z3" in claim["evidence"] and 0.1 < claim["ratios"][0] < claim["ratios"][1] < 1
    assert cli("confirm", "--only", "9.9").returncode == 2
