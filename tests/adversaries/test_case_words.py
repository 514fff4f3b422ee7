"""A table of cases in words. The words are read off the code that runs, so they change when it does."""

from dataclasses import dataclass
from fractions import Fraction

import pytest

from lowerbounds import Agents, Case, construction, send
from lowerbounds.adversaries.case_words import in_words
from lowerbounds.views.formulas import MathML, Notation, with_formulas
from lowerbounds_constructions.star import Star


def plain(text):
    return with_formulas(text, Notation(), str, str)


def rules_of(proof, agents=None, rounds=None):
    found = in_words(proof, agents or proof.agents, rounds).rules
    return {name: rules and [(list(map(plain, when)), move) for when, move in rules] for name, rules in found.items()}


def test_the_commit_of_replicated_stars_has_its_threshold():
    rules = rules_of(construction("replicated-stars:n=3"), Agents("weighted", gamma="3/4"))
    assert rules["commit"] == [  # θ = ((4/3)^(k - 1) - 1)/(1/4) with k = 2
        (
            ["the node that Bi goes to is Li", "(3/4)·(w(Li) − w(Ri)) + 1 − h(Ri) > 4/3"],
            "Send the agent at Li, with true label 0. Enter the phase committed.",
        )
    ]
    assert rules["wait"] == [([], "Send the agent at Bi, with true label 1.")]


def test_a_case_that_depends_on_the_phase_names_it():
    rules = rules_of(construction("mean-based"), rounds=10)
    assert [when for when, _ in rules["first half"]] == [["t ≤ 5"]]
    assert (["the phase is R", "w(B) > w(R)"], "Send the agent at L, with true label 1.") in rules[
        "centre leads, negative"
    ]


def star_with(when):
    @dataclass(frozen=True)
    class Changed(Star):
        def cases(self):
            return [Case("only", lambda view: when(self, view), lambda view: send(self.centre, 1), "")]

    return rules_of(Changed(3))["only"]


def test_each_way_through_a_condition_is_a_rule():
    rules = star_with(lambda self, view: view.label("x1") or (view.alive > 2 and not view.label("x1")))
    assert [when for when, _ in rules] == [["x1 is labelled positive"], ["x1 is labelled negative", "a > 2"]]


@pytest.mark.parametrize(
    "when",
    [
        lambda self, view: view.heaviest() in self.leaves.members,
        lambda self, view: str(view.heaviest()).endswith("1"),
        lambda self, view: [0, 1, 1][view.first_alive()],
        lambda self, view: self.leaves[view.first_alive()] == self.leaves[0],
        lambda self, view: view.some_positive([x for x in self.leaves if x != self.leaves[view.first_alive()]]),
        lambda self, view: view.label(f"x{view.alive}"),
        lambda self, view: view.chance(lambda positives: "x0" in positives) > 0,
        lambda self, view: 1 - Fraction(1, 10**9) < view.weight("x1") < 1 - Fraction(1, 10**10),
        lambda self, view: any(view.round == number for number in range(100)),
    ],
)
def test_code_that_cannot_be_followed_gets_no_words(when):
    assert star_with(when) is None


def test_a_generator_is_read_once_and_a_rounded_number_shows_it():
    rules = star_with(lambda self, view: not view.some_positive(x for x in self.leaves) and view.alive > 1e4 / 3)
    assert rules[0][0] == ["no node among x1, x2, x3 is labelled positive", "a > 3333.3"]


def test_a_phase_gets_no_words_if_a_case_that_may_enter_another_has_none():
    @dataclass(frozen=True)
    class Late(Star):
        def cases(self):
            return [
                Case("first", lambda view: view.phase == "open", lambda view: send("x0", 1), ""),
                Case("second", lambda view: str(view.heaviest()), lambda view: send("x0", 1, then="late"), ""),
            ]

    assert rules_of(Late(3)) == {"first": None, "second": None}


def test_formulas_in_mathml_keep_names_as_text():
    assert MathML().set("k_in^2/sqrt(gamma)") == (
        "<math><msup><mrow><msub><mi>k</mi><mtext>in</mtext></msub></mrow><mrow><mn>2</mn></mrow></msup>"
        '<mo lspace="0" rspace="0">/</mo><msqrt><mi>γ</mi></msqrt></math>'
    )
    assert "<mtext>&lt;b&gt;</mtext>" in MathML().set("w('<b>')")
    assert with_formulas("`revealed-arb` and `n-1`", Notation(), str, "[{}]".format) == "[revealed-arb] and n − 1"
