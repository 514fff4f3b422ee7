"""What happens when somebody adds an agent model: `verify` searches it, and every other engine refuses it by name."""

import ast
import copy
import math
import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import brute
import msgspec
import pytest
from samples import Automaton, Settling, random_instance

import lowerbounds as lb
from lowerbounds.checker.models import RULES, Rule
from lowerbounds.core.budget import Budget
from lowerbounds.game.agents import MODELS
from lowerbounds.game.rules import Rules
from lowerbounds.search.expectation import worst_expectation
from lowerbounds.search.question import Question
from lowerbounds.search.relaxation import relaxations

pytestmark = pytest.mark.usefixtures("short_audits")


class TwoBackRule(Rule):
    def objections(self, rounds, classifiers):
        for each, older in zip(rounds, [set(), set(), *classifiers], strict=False):
            yield self.passed_over(each, older.__contains__, "was positive two rounds ago")

    def written_rounds(self):
        return self.objections(self.trace.rounds, [set(each) for each in self.trace.classifiers()])

    def later_passes(self, start):
        """From the third pass on, the agents remember nothing but the loop."""
        rounds, classifiers = self.trace.rounds, [set(each) for each in self.trace.classifiers()]
        found = list(self.objections(rounds + 2 * rounds[start:], classifiers + 2 * classifiers[start:]))
        length = len(rounds) - start
        return [found[len(rounds) + index] or found[len(rounds) + length + index] for index in range(length)]


@pytest.fixture
def agents():
    runpy.run_path(str(Path(__file__).with_name("two_back.py")))
    yield lb.Agents("two-back")
    del MODELS["two-back"]


@pytest.fixture
def checker_has_the_rule(monkeypatch):
    monkeypatch.setitem(RULES, "two-back", TwoBackRule)


def naive_worst_case(learner, neighbours, target, rounds):
    """Value iteration over (the learner's state, the last two classifiers). None for `rounds` means every length."""
    start = learner.state, frozenset(), frozenset()
    edges, pending = {}, [start]
    while pending:
        if (state := pending.pop()) in edges:
            continue
        here = copy.copy(learner)
        here.state, older, newer = state
        classifier, edges[state] = frozenset(here.classifier()), []
        for node, label in brute.shown(neighbours, target, older, None, "revealed-arb", None):
            twin = copy.copy(here)
            twin.update(node, label)
            pending.append((twin.state, newer, classifier))
            edges[state].append((pending[-1], (node in classifier) != label))
    values = dict.fromkeys(edges, 0)
    for _ in range(rounds or len(edges) + 1):
        before, values = values, {state: max(wrong + values[to] for to, wrong in edges[state]) for state in edges}
    return values[start] if rounds or values == before else math.inf


@pytest.mark.usefixtures("checker_has_the_rule")
@pytest.mark.parametrize("guesses", [True, False])
@pytest.mark.parametrize("rounds", [None, 4])
def test_verify_finds_what_brute_force_finds(agents, rounds, guesses, request):
    if not guesses:
        request.getfixturevalue("search_alone")
    scopes, unlike_revealed = set(), 0
    for seed in range(20):
        graph, hypotheses = random_instance(seed)
        learner, instance = partial(Settling if seed % 4 else Automaton, seed=seed), lb.Instance(graph, hypotheses)
        naive = learner(SimpleNamespace(graph=graph, hypotheses=hypotheses)), brute.neighbours_of(graph)
        expected = max(naive_worst_case(*naive, target, rounds) for target in hypotheses)
        result = lb.verify(learner, instance, agents=agents, rounds=rounds)
        assert (math.inf if result.scope == "unbounded" else result.mistakes) == expected, seed
        scopes.add(result.scope)
        unlike_revealed += expected != brute.worst_ever(*naive, hypotheses, "revealed-arb")
    assert scopes == ({"horizon"} if rounds else {"exact", "unbounded"})
    assert unlike_revealed


@pytest.mark.usefixtures("checker_has_the_rule")
def test_its_games_are_saved_checked_and_shown_and_a_construction_promises_nothing(agents, tmp_path):
    result = lb.verify("conservative", "rook:m=2", agents="two-back")
    assert (result.scope, result.guarantee) == ("exact", None)
    result.save_trace(tmp_path / "game.json")
    assert lb.check(tmp_path / "game.json", learner="conservative").mistakes == result.mistakes
    assert "two rounds ago" in lb.show(tmp_path / "game.json").content


def test_the_checker_does_not_guess_a_rule(agents):
    with pytest.raises(lb.InputError, match="checker has no rule for two-back agents"):
        lb.verify("conservative", "star:k=3", agents=agents)
    with pytest.raises(lb.InputError, match="checker has no rule for two-back agents"):
        lb.check(msgspec.structs.replace(lb.solve("star:k=3").trace, agents=agents))


@pytest.mark.usefixtures("checker_has_the_rule")
@pytest.mark.parametrize(
    ("engine", "call"),
    [
        ("The solver", partial(lb.solve, "star:k=3")),
        ("The solver", partial(lb.solve, "star:k=3", rounds=2)),
        ("The solver", partial(lb.verify, "optimal", "star:k=3")),
        ("The solver", partial(lb.verify, "conservative", "star:k=3", best=True)),
        ("The solver", partial(lb.attack, "conservative", "star:k=3", optimal=True)),
        ("A construction's adversary", partial(lb.attack, "conservative", "star:k=3")),
        ("The proof by z3", partial(lb.prove, "star:k=3", method="z3")),
        ("The proof by play", partial(lb.prove, "star:k=3", method="play")),
    ],
)
def test_an_engine_that_was_not_taught_it_refuses_it_by_name(agents, engine, call):
    with pytest.raises(lb.InputError, match=f"^{engine} does not support two-back agents"):
        call(agents=agents)


def test_so_do_the_engines_for_chance_and_for_long_memory(agents, monkeypatch):
    rules = Rules(lb.construction("star:k=3").instance, agents)
    assert not list(relaxations(rules))
    monkeypatch.setattr(type(agents), "random", True)
    with pytest.raises(lb.InputError, match="against random agents does not support two-back agents"):
        lb.prove("star:k=2", agents=agents, at_least=1)
    with pytest.raises(lb.InputError, match="worst expectation does not support two-back agents"):
        worst_expectation(Question(rules, rounds=2), None, Budget())


def lines_that_test_a_model(tree):
    """Comparisons with a model's name, or of `.model`, and methods called on `.model` such as `startswith`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.MatchValue):
            for part in ast.walk(node):
                if isinstance(part, ast.Constant) and part.value in MODELS:
                    yield node.lineno
        if isinstance(node, ast.Compare) and ast.unparse(node.left).endswith("agents.model"):
            yield node.lineno
        if isinstance(node, ast.Attribute) and ast.unparse(node.value).endswith("agents.model"):
            yield node.lineno
        if isinstance(node, ast.IfExp | ast.If) and "agents.gamma is" in ast.unparse(node.test):
            yield node.lineno


def test_only_the_models_the_checker_and_the_declarations_test_a_models_name(repository):
    assert list(lines_that_test_a_model(ast.parse("if agents.model == 'weighted': pass")))
    allowed = ("lowerbounds/game/agents/", "lowerbounds/game/engines.py", "lowerbounds/checker/")
    found = [
        f"{name}:{line}"
        for file in (repository / "lowerbounds").rglob("*.py")
        if not (name := file.relative_to(repository).as_posix()).startswith(allowed)
        for line in lines_that_test_a_model(ast.parse(file.read_bytes()))
    ]
    assert found == []
