"""What a proof for all sizes reads from a declaration is what is built from it, and what a real game does."""

import inspect
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import z3
from declarations import changed, random_declaration
from samples import FINITE_MODELS, LONG_MEMORY_MODELS

from lowerbounds import (
    HypothesisFamily,
    IndexedConstruction,
    InputError,
    NodeFamily,
    View,
    observe,
    prove,
    rounds_above_one,
    send,
)
from lowerbounds.adversaries.game_view import GameView
from lowerbounds.adversaries.groups import Member
from lowerbounds.core.budget import Budget
from lowerbounds.core.claims import evaluate
from lowerbounds.core.errors import Undecided
from lowerbounds.game.referee import Referee, Step
from lowerbounds.game.rules import Rules
from lowerbounds.proofs.all_sizes.boxes import Element
from lowerbounds.proofs.all_sizes.declaration import Declaration
from lowerbounds.proofs.all_sizes.moves import Moves, with_state
from lowerbounds.proofs.all_sizes.prover import at_one_size
from lowerbounds.proofs.all_sizes.quantities import Quantities
from lowerbounds.proofs.all_sizes.queries import IndexedQueries
from lowerbounds.proofs.all_sizes.statement import Statement
from lowerbounds.proofs.all_sizes.view import IndexedView
from lowerbounds.proofs.induction import by_induction
from lowerbounds.proofs.one_size import OneSize
from lowerbounds.proofs.paths import every_path
from lowerbounds.proofs.queries import OneSizeQueries
from lowerbounds.proofs.terms import Term, number, truth
from lowerbounds_constructions import LayeredClique, LayeredTree, ReplicatedStars, Rook, Star

BUILT_IN = [Star, LayeredTree, LayeredClique, Rook, ReplicatedStars]
KINDS = [*BUILT_IN, *map(random_declaration, (0, 2, 4, 5, 7, 8))]
MODELS = [*FINITE_MODELS[:4], *LONG_MEMORY_MODELS[2:4]]


def small(kind, random, most=3):
    return kind(**{name: random.randint(least, most) for name, least in kind.least.items()})


def read(kind, agents=None):
    free = {**kind.least, "d": 1}
    unbuilt = Statement(kind, {}, free, agents or kind.agents, IndexedQueries(Budget(120))).unbuilt
    declaration = Declaration(unbuilt)
    return with_state(unbuilt, declaration), declaration


def elements(built, kind):
    """By name."""
    return {
        name: Element(declared.name, tuple(map(str, indices)))
        for declared in built.declared(kind)
        for indices, name in declared.members(built)
    }


def value_at(unbuilt, built, term):
    tree = unbuilt.queries.parsed(term)
    sizes = [(z3.Int(f"size_{name}", tree.ctx), z3.IntVal(x, tree.ctx)) for name, x in built.parameters.items()]
    return {"True": 1, "False": 0}.get(text := str(z3.simplify(z3.substitute(tree, *sizes))), text)


@pytest.mark.parametrize("seed", range(len(KINDS)))
def test_the_declaration_is_the_built_graph(seed):
    kind, random = KINDS[seed], Random(seed)
    unbuilt, declaration = read(kind)
    moves, quantities = Moves(declaration, kind.agents), Quantities(declaration, unbuilt.queries)
    for built in [small(kind, random), small(kind, random, 5)]:
        instance, graph, positives = built.instance, built.graph(), built.hypotheses()
        nodes, hypotheses = elements(built, NodeFamily), elements(built, HypothesisFamily)
        facts = {}
        for _ in range(60):
            x, v, h = random.choice(list(nodes)), random.choice(list(nodes)), random.choice(list(hypotheses))
            facts[moves.has_edge(nodes[x], nodes[v])] = x == v or graph.has_edge(x, v)
            facts[declaration.before(nodes[x], nodes[v])] = instance.numbers[x] < instance.numbers[v]
            facts[declaration.labels(hypotheses[h], nodes[v])] = v in positives[h]
            facts[declaration.qualifies(hypotheses[h], nodes[x])] = bool({x, *graph[x]} & set(positives[h]))
            facts[declaration.position(hypotheses[h])] = str(instance.numbered.hypothesis_numbers[h])
        facts[declaration.class_size] = str(instance.size)
        for name in ("k_in", "k_out"):
            try:
                facts[getattr(quantities, name).term] = str(getattr(instance, name))
            except Undecided:
                assert kind not in BUILT_IN
        assert {term: value_at(unbuilt, built, term) for term in facts} == facts
        assert int(value_at(unbuilt, built, quantities.least_ldim)) <= instance.ldim <= (quantities.most_ldim or 99)


@pytest.mark.parametrize("kind", BUILT_IN)
def test_the_printed_theorem_is_true_of_built_instances_and_their_proofs_agree(kind):
    random, general = Random(1), prove(kind)
    assert set(general.formulas) == {"k_in", "k_out", "H", "ldim"}
    for _ in range(3):
        built = replace(small(kind, random, 4), d=random.randint(1, 3))
        values = {name: (lambda value=value: value) for name, value in built.parameters.items()}
        instance, one_size = built.instance, prove(built, method="z3")
        real = {"k_in": instance.k_in, "k_out": instance.k_out, "H": instance.size, "ldim": instance.ldim}
        assert {name: evaluate(formula, values).value for name, formula in general.formulas.items()} == real
        assert (one_size.verdict, one_size.count) == ("holds", evaluate(general.formula, values).value)


def one_round(kind, seed):
    """An adversary that claims one mistake, and may or may not get it."""

    def move(self, view):
        groups = [self.row, self.twin[1:] | [self.hub], self.grid[0, :], self.grid[:, 0] | self.row]
        group = groups[seed % 4]
        node = view.positive(group) if seed % 3 and view.some_positive(group) else view.heaviest(group)
        if seed % 5 == 0:
            return send(node, 1 - view.label(view.destination(node)), then="done")
        node = view.heaviest() if seed % 2 else node
        return observe(node, 1 - view.label(node), then="done")

    return changed(
        kind,
        move=move,
        guarantee=lambda self, agents, rounds: 1,
        finished=lambda self, view: view.phase == "done",
        owed=lambda self, view: int(view.phase == "open"),
        holds=lambda self, view: view.phase == "done" or view.alive == self.a + 1,
    )


def test_both_proofs_by_z3_agree_on_random_adversaries():
    verdicts = []
    for seed in range(36):
        agents, built = MODELS[seed % len(MODELS)], one_round(random_declaration(seed), seed)(a=2, b=2, d=2)
        general = at_one_size(built, agents, Fraction(2), IndexedQueries(Budget(120)))
        if general.stopped is None:
            assert general.proved == by_induction(OneSize(built, 1, OneSizeQueries(agents, 3, Budget(120)))).proved, (
                seed
            )
            verdicts.append(general.proved)
    assert len(verdicts) > 30 and set(verdicts) == {True, False}


def random_state(built, agents, random):
    referee, nodes = Referee(Rules(built.instance, agents)), len(built.instance.nodes)
    for _ in range(random.randrange(4)):
        classifier = random.getrandbits(nodes)
        moves = referee.rules.moves(referee.memory[0], classifier)
        node, label, *_ = random.choice([move for move in moves if move[2] & referee.alive[0]])
        referee.play(classifier, Step(node, label))
    view = GameView(referee, built.instance, 0, "open", None)
    view.classifier = random.getrandbits(nodes) & random.getrandbits(nodes)
    return referee, view


def state_as_facts(built, referee, view):
    facts = [f"(= size_{name} {value})" for name, value in built.parameters.items()]
    facts += [f"(= n {view.alive})", f"(= t {view.round})"]
    facts += [
        f"(= {h.under('a')} {truth(view.survives(name))})" for name, h in elements(built, HypothesisFamily).items()
    ]
    for name, node in elements(built, NodeFamily).items():
        facts.append(f"(= {node.under('h')} {truth(view.label(name))})")
        if referee.agents.weighs_past:
            facts.append(f"(= {node.under('w')} {(number if referee.agents.gamma else truth)(view.weight(name))})")
    return facts


def ask(view, member, construction, pick):
    groups = [construction.row | construction.twin, construction.grid[1:, :], construction.twin[5:], [construction.hub]]
    drawn = {
        "node": construction.grid[pick % 2, 1],
        "agent": [construction.row[1], construction.hub, construction.grid[1, 0]][pick % 3],
        "hypothesis": construction.targets[pick % 2],
        "group": groups[pick % 4],
        "others": groups[pick // 2 % 4],
    }
    function, value = vars(View)[member], getattr(view, member)
    try:
        names = list(inspect.signature(function).parameters)[1:] if inspect.isfunction(function) else None
        return value if names is None else value(*map(drawn.get, names))
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("member", [name for name in vars(View) if not name.startswith("_")])
def test_the_view_answers_as_that_of_a_real_game(member):
    for seed, agents in enumerate(MODELS + MODELS[2:]):
        kind = random_declaration(seed)
        built, (unbuilt, declaration) = kind(a=2, b=2), read(kind, agents)
        referee, real = random_state(built, agents, Random(seed))
        expected, answers = ask(real, member, built, seed), 0
        for path in every_path(unbuilt.assuming(*state_as_facts(built, referee, real)).queries):
            construction = unbuilt.construction(path)
            found = ask(
                IndexedView(path, declaration, construction, agents, "open", "in round"), member, construction, seed
            )
            if isinstance(found, Member):
                wrong = f"(not {declaration.element(found).same(elements(built, NodeFamily)[expected])})"
            elif isinstance(found, Term):
                wrong = f"(distinct {number(found)} {number(Fraction(expected))})"
            else:
                wrong = truth(found != expected)
            answers += path.allows("true", "")
            assert not path.allows(wrong, ""), seed
        assert answers == 1


def test_rounds_above_one():
    for gamma, value in product(map(Fraction, ("1/100", "1/2", "9/10")), map(Fraction, ("-1", "1", "2", "4", "41/10"))):
        count = sum(gamma**j * value > 1 for j in range(100))
        assert (rounds_above_one(gamma, value), rounds_above_one(gamma, value, most=2)) == (count, min(count, 2))


def test_slices_are_cut_to_the_family_and_indices_are_checked():
    tree = LayeredTree(k1=3, k2=2)
    assert list(tree.middle[-1:2] | tree.root | [tree.leaves[2, 0]]) == ["x1", "x2", "x0", "x3_1"]
    assert tree.leaves.indices("x3_1") == (2, 0) and "x3_2" in tree.leaves[2:, :] and "x3" not in tree.leaves
    for index in (-1, 3, (0, 0)):
        with pytest.raises(IndexError):
            tree.middle[index]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"leaves": NodeFamily("x{}{}", "k1", "k2")}, "Two nodes have the name"),
        ({"root": NodeFamily("x0", to=lambda self: "elsewhere")}, "in no family"),
        ({"middle": NodeFamily("x{}", lambda self: -1)}, "A size of middle"),
    ],
)
def test_slips_in_a_declaration_are_named(members, message):
    with pytest.raises(InputError, match=message):
        changed(LayeredTree, **members)(k1=11, k2=11).graph()


def test_too_many_edges_are_refused_before_they_are_listed():
    with pytest.raises(InputError, match="Too many edges"):
        Rook(m=170)


@dataclass(frozen=True)
class Thresholds(IndexedConstruction):
    n: int

    least = {"n": 1}  # noqa: RUF012

    line = NodeFamily("p{}", "n", to=lambda self, i: self.line[i - 1 : i + 2])
    targets = HypothesisFamily("from{}", "n", positive=lambda self, i: self.line[i:])


def test_a_path_with_thresholds_has_a_degree_but_no_dimension():
    unbuilt, declaration = read(Thresholds)
    quantities = Quantities(declaration, unbuilt.queries)
    assert [value_at(unbuilt, Thresholds(n), quantities.k_in.term) for n in (1, 2, 3, 50)] == ["1", "2", "3", "3"]
    assert quantities.most_ldim is None
