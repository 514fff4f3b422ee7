"""Ordinary Python and honest slips in an indexed construction: `prove` is right about them, or says that it cannot."""

import functools
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest
import z3
from declarations import changed, flipped, with_case

from lowerbounds import (
    Agents,
    Case,
    HypothesisFamily,
    IndexedConstruction,
    InputError,
    NodeFamily,
    observe,
    prove,
    send,
    solve,
)
from lowerbounds.core.errors import Undecided
from lowerbounds.proofs.all_sizes.boxes import Element
from lowerbounds.proofs.all_sizes.names import same_name
from lowerbounds.views.latex import formula
from lowerbounds_constructions import LayeredTree, Rook, Star


def past_five(index, **parts):
    """A star with one case changed where k > 5, out of the sight of the example game."""

    def change(self, case):
        return replace(case, **{name: functools.partial(part, self) for name, part in parts.items()})

    return with_case(Star, index, lambda self, case: change(self, case) if self.k > 5 else case)


@pytest.mark.parametrize(
    "move",
    [
        lambda self, view: send(view.positive(iter([self.centre])), 1),
        lambda self, view: observe(self.centre, int(view.positive([self.centre]) is self.centre)),
    ],
    ids=["an iterator", "is"],
)
def test_a_wrong_label_is_found(move):
    result = prove(past_five(0, move=move))
    assert (result.verdict, result.sizes) == ("refuted", {"k": 6, "d": 1})


def catches_everything(self, view):
    try:
        return not str(view.heaviest(self.leaves)).startswith("x")
    except Exception:
        return True


@pytest.mark.parametrize(
    ("kind", "note"),
    [
        (past_five(0, when=lambda self, view: view.some_positive(self.centre)), "put it in a list"),
        (past_five(1, when=lambda self, view: view.some_positive([self.centre, self.leaves])), "join groups"),
        (past_five(2, when=lambda self, view: self.leaves[0] not in self.targets), "compared with a hypothesis"),
        (past_five(2, when=catches_everything), "used as a name"),
        (changed(Star, first_phase=property(lambda self: self.k)), "a plain int"),
        (changed(Star, guarantee=lambda self, *game: 0.0), "the float 0.0"),
        (with_case(Star, 1, lambda self, case: replace(case, drops=self.k)), "(test_ordinary_python.py, line"),
        (changed(LayeredTree, leaves=NodeFamily("y{}{}", "k1", "k2")), "may coincide"),
        (with_case(Star, 0, lambda self, case: flipped(self, case) if type(self.k) is int else case), "real adversary"),
    ],
)
def test_what_acts_otherwise_in_a_game_does_not_hold(kind, note):
    result = prove(kind)
    assert (result.verdict, result.theorem) == ("inconclusive", None) and note in result.notes[-1]


def test_a_cache_cannot_carry_values_from_one_run_to_the_next():
    @functools.cache
    def leaves(self):
        return self.leaves

    def move(self, view):
        return None if view.label(self.centre) and self.leaves[0] in leaves(self) else Star.move(self, view)

    kind = changed(Star, move=move, holds=lambda self, view: leaves(self) is not None)
    assert prove(kind(k=201), method="z3", max_states=200).failure.obligation == "cover"

    kept = []  # a size of the first run, compared in a later one

    def holds(self, view):
        kept.append(self.k)
        return bool(kept[0] > 0)

    assert "kept from an earlier run" in prove(changed(Star, holds=holds)).notes[-1]


def test_one_large_size_is_proved_by_itself_where_the_general_proof_does_not_apply():
    looping = changed(Star, cases=lambda self: Star.cases(self) if list(self.leaves) else [])
    assert prove(looping(k=201), method="z3").verdict == "holds"

    def grow(self):
        object.__setattr__(self, "k", self.k + 1)

    assert prove(changed(Star, __post_init__=grow)(k=200), method="z3", at_least=201).verdict != "holds"


def test_names_that_coincide_at_a_large_size():
    result = prove(changed(Star, centre=NodeFamily("x99999", to=lambda self: self.leaves)))
    assert (result.failure.reason, result.sizes["k"]) == ("two nodes have the same name", 99_999)


def test_the_fact_that_two_names_are_equal_is_exact():
    patterns = ["x", "x0", "x11", "x01", "x{}", "x1{}", "x2{}", "x{}1", "x0{}", "x{}_{}", "x1_{}", "y{}"]
    members = {each: list(product((0, 1, 10), repeat=each.count("{}"))) for each in patterns}
    undecided = set()
    for one, other in combinations_with_replacement(patterns, 2):
        for first, second in product(members[one], members[other]):
            elements = [Element("f", tuple(map(str, each))) for each in (first, second)]
            try:
                fact = same_name(elements[0], one, elements[1], other)
            except Undecided:
                undecided.add((one, other))
                continue
            equal = one.format(*(i + 1 for i in first)) == other.format(*(i + 1 for i in second))
            assert z3.is_true(z3.simplify(z3.parse_smt2_string(f"(assert {fact})")[0])) == equal
    assert ("x{}", "x1{}") in undecided and ("x1{}", "x2{}") not in undecided and len(undecided) < 10


def test_a_family_has_one_name():
    with pytest.raises(InputError, match="cannot also be called"):
        changed(Star, spokes=Star.leaves)
    assert Star.leaves.name == "leaves"


def test_a_table_that_depends_on_a_size_is_reported_with_what_holds_at_every_size():
    def varying(self, case):
        return replace(case, mistake=self.k > 3, drops=1 if self.k > 3 else 2)

    result = prove(with_case(Star, 1, varying))
    (effect,) = (each for each in result.obligations if each.name == "effect: positive leaf")
    assert (result.verdict, effect.statement) == ("holds", "The move drops at most 2 hypotheses.")
    assert (result.argument.cases[1].mistake, result.argument.cases[1].drops) == (False, 2)


@pytest.mark.parametrize(
    "promise", [lambda k: k + -k // 2 - 1, lambda k: (1 - k) // 3 - k % 2, lambda k: -(-k // 2) - 1]
)
def test_the_printed_count_is_the_guarantee(promise):
    printed = prove(changed(Star, guarantee=lambda self, *game: promise(self.k))).formula
    assert [eval(printed, {"k": k, "d": 2}) for k in range(1, 8)] == [2 * promise(k) for k in range(1, 8)]


def test_a_count_with_a_power_shows_no_variable_of_the_solver():
    def guarantee(self, agents, rounds):
        return (self.m - 1) * agents.gamma**self.m if 0 < agents.gamma < 1 else None

    assert prove(changed(Rook, guarantee=guarantee), gamma="all").formula == "d*guarantee()"


def test_a_failure_too_large_to_build_is_refuted_only_where_z3_knows_enough():
    assert prove("star", at_least="k - 1 + max(0, k - 10**19)").sizes == {"k": 10**19 + 1, "d": 1}

    def holds(self, view):
        """True of every state, but only by counting."""
        both = self.k > 10**6 and view.survives(self.targets[0]) & view.survives(self.targets[1])
        return view.alive >= 2 if both else True

    result = prove(changed(Star, holds=holds))
    assert result.verdict == "inconclusive" and "may not be real" in result.notes[-1]


@dataclass(frozen=True)
class Bipartite(IndexedConstruction):
    """Complete, with two hypotheses for each node on the right, so that a move drops two."""

    k_in: int
    b: int

    least = {"k_in": 1, "b": 1}  # noqa: RUF012
    agents = Agents("revealed-std")

    left = NodeFamily("l{}", lambda self: max(self.k_in, 2), to=lambda self, i: self.right)
    right = NodeFamily("r{}", "b", to=lambda self, i: self.left)
    ring = NodeFamily("c{}", "b", to=lambda self, i: self.ring[(i + 1) % self.b])
    plain = HypothesisFamily("p{}", "b", positive=lambda self, i: self.right[i])
    marked = HypothesisFamily("m{}", "b", positive=lambda self, i: self.ring | [self.right[i]])

    def guarantee(self, agents, rounds):
        return self.b - 1

    def owed(self, view):
        return Fraction(1, 2) * view.alive - 1

    def finished(self, view):
        return view.alive <= 2

    def cases(self):
        left, right = self.left, self.right
        return [
            Case("left", lambda view: view.some_positive(left), lambda view: observe(view.positive(left), 0), ""),
            Case(
                "right", lambda view: view.some_positive(right), lambda view: send(view.positive(right), 0), "", drops=2
            ),
            Case("none", lambda view: True, lambda view: send(left[0], 1), ""),
        ]


def test_a_new_construction_with_a_cycle_and_a_size_that_has_cases():
    result = prove(Bipartite)
    assert (result.verdict, result.formula, result.formulas["H"]) == ("holds", "d*(b - 1)", "(2*b)^d")
    assert solve(Bipartite(k_in=1, b=3)).mistakes >= 2
    for k_in, b in product((1, 4), (1, 2, 5)):
        assert eval(result.formulas["k_out"], {"k_in": k_in, "b": b}) == Bipartite(k_in=k_in, b=b).instance.k_out


def test_an_index_that_goes_round_a_cycle_is_read_exactly():
    def move(self, view):
        wraps = (self.leaves.indices(view.heaviest(self.leaves))[0] - 7) % self.k == self.k - 7
        return None if wraps and self.k > 8 else Star.move(self, view)

    assert prove(changed(Star, move=move), where="k >= 7", method="z3").sizes == {"k": 9, "d": 1}
    assert "% by a size" in prove(changed(Star, move=move), where="k < 7").notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"at_least": "k_in - 5"}, "could be read in two ways"), ({"where": "b > 2 # or not"}, "it has a #")],
)
def test_a_theorem_that_could_be_misread_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        prove(Bipartite, **options)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("k + k%2", r"$k + (k \bmod 2)$"),
        ("1/2*k", r"$(1/2) \cdot k$"),
        ("1e400", r"\texttt{1e400}"),
        ("0.25", "$0.25$"),
    ],
)
def test_latex_keeps_the_meaning_of_a_formula(text, latex):
    assert formula(text) == latex
