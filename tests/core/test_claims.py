from fractions import Fraction

import networkx as nx
import pytest

from lowerbounds import InputError, verify
from lowerbounds.core.claims import evaluate

VALUES = {"k": lambda: 4, "gamma": lambda: Fraction(9, 10)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2*k^2 - 1", 31),
        ("-2**2", -4),
        ("1/(1 - gamma)", 10),
        ("0.1*30", 3),
        ("log(8)/log(2)", 3),
        ("floor(log2(2^29))", 29),
        ("ceil(sqrt(2)^2)", 2),
        ("ceil(log(k))", 2),
        ("8^(1/3)", 2),
        ("floor(3 - 1/10^80)", 2),
        ("ln(8)/ln(2)", 3),
        ("ceil(exp(ln(k)))", 4),
        ("ln(e^k)", 4),
        ("floor(1000*e)", 2718),
        ("floor(1000*e/(e - 1))", 1581),
        ("1e2 + ln(e)", 101),
        ("min(k, 3, 9) + max(1, 2)", 5),
    ],
)
def test_values_are_exact(text, value):
    assert evaluate(text, VALUES).value == value


@pytest.mark.parametrize(
    "text",
    [
        *("", "k +", "k.real", "'a'", "True", "k < 3", "[1]", "__import__('os')", "lambda: 1", "n", "T", "sin(1)"),
        *("ln(0)", "exp(10^9)", "e^(10^9)", "exp(-10^9)", "e(1)"),
        *("1/0", "0^-1", "log(0)", "sqrt(-1)", "(-8)^(1/3)", "log(1, 2)", "min()", "9**9**9", "1e9999", "(" * 300),
    ],
)
def test_anything_else_is_bad_input(text):
    with pytest.raises(InputError):
        evaluate(text, VALUES)


def test_a_parameter_named_e_hides_the_constant():
    assert str(evaluate("e^2 + e", {"e": lambda: 3})) == "e^2 + e = 3^2 + 3 = 12"
    assert evaluate("k*e", VALUES).filled == "4*e"


def test_a_claim_is_shown_with_its_values():
    claim = verify("conservative", "layered-tree:k1=2,k2=2,d=2", claim="k_in*k_out*ldim + H - k1*d + T", rounds=3).claim
    assert str(claim) == "k_in*k_out*ldim + H - k1*d + T = 3*4*2 + 16 - 2*2 + 3 = 39"
    assert claim.vacuous


@pytest.mark.parametrize(("claim", "verdict"), [("2/3", "holds"), ("2/3 - 1/10^30", "refuted")])
def test_a_rational_expectation_is_compared_exactly(claim, verdict):

    graph = nx.DiGraph([("a", "b"), ("a", "c")])
    assert (
        verify("conservative", graph, hypotheses=[{"b"}], agents="mult-weights", rounds=1, claim=claim).verdict
        == verdict
    )
