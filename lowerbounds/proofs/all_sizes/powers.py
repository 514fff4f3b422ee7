"""A discount γ that is unknown, and its powers.

γ^-j with an unknown j is no polynomial. Each such power gets a name of its own, with the facts that relate it to the
other powers on its path. Those facts are true, but they are not all that is true, so z3 may find a counterexample that
is none.
"""

from typing import Any

from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.proofs.paths import Path
from lowerbounds.proofs.terms import Term, integer, number

POWERS = (
    "For 0 < gamma < 1, its powers are positive, fall by the factor gamma from each exponent to the next, tend to 0, "
    "and obey Bernoulli's inequality."
)


class Discount(Term):
    __slots__ = ("_path",)

    def __init__(self, path: Path) -> None:
        super().__init__("gamma", path, "fraction")
        self._path = path

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, Term):
            return super().__pow__(exponent)
        return Term(self._inverse_power(integer(-exponent)), self._path, "fraction")

    def rounds_above_one(self, value: Any) -> Term:
        """The least j ≥ 0 with value ≤ γ^-j."""
        path, amount = self._path, number(value)
        rounds = path.name(("rounds above one", amount), "i")
        power = self._inverse_power(rounds)
        path.assume(f"(and (>= {rounds} 0) (<= {amount} {power}) (or (= {rounds} 0) (> {amount} (* gamma {power}))))")
        return Term(rounds, path, "whole")

    def _inverse_power(self, exponent: str) -> str:
        path = self._path
        if not path.decide("(and (< 0.0 gamma) (< gamma 1.0))"):
            raise NotSymbolic("a power of gamma with an unknown exponent, where gamma may be 0 or 1")
        others = _inverse_powers(path)
        power = path.name(("inverse power", exponent), "q")
        if exponent not in others:
            path.assume(f"(> {power} 0.0)")
            for other, its in {"0": "1.0", **others}.items():
                orders = [f"(and (= {exponent} {other}) (= {power} {its}))"]
                for low, small, high, large in ((other, its, exponent, power), (exponent, power, other, its)):
                    orders.append(f"(and (= {high} (+ {low} 1)) (= {small} (* gamma {large})))")
                    orders.append(f"(and (>= {high} (+ {low} 2)) (<= {small} (* gamma gamma {large})))")
                path.assume(f"(or {' '.join(orders)})")
        return power


def _inverse_powers(path: Path) -> dict[str, str]:
    return {key[1]: name for key, name in path.names.items() if isinstance(key, tuple) and key[0] == "inverse power"}


def has_powers(path: Path) -> bool:
    return bool(_inverse_powers(path))


def assume_bernoulli(path: Path) -> None:
    """Bound the exponents by γ itself, which a rate needs. Elsewhere these facts would only slow z3 down."""
    for exponent, power in _inverse_powers(path).items():
        spent = f"(* (to_real {exponent}) (- 1.0 gamma))"
        path.assume(f"(<= (* {power} (- 1.0 {spent})) 1.0)")
        path.assume(f"(>= (* gamma {power}) (+ gamma {spent}))")
