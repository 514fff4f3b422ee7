"""Exact numbers: reading, writing and powers of a discount."""

import math
import numbers
import re
from decimal import Context, Decimal
from fractions import Fraction

from lowerbounds.core.errors import InputError

Number = int | float | str | Fraction
"""What users may pass for an exact number. A float means the decimal that it prints as."""

_NUMBER = re.compile(
    r"[-+]?(\d{1,1500}(/0{0,200}[1-9]\d{0,1499})?|(\d{1,200}\.?\d{0,200}|\.\d{1,200})([eE][-+]?\d{1,3})?)"
)
"""Files hold numbers as fractions, so that form has room for the value of any decimal."""
_TOO_LONG = 10**1500
_SLOWEST_FADE = 200_000


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def exact(value: object, what: str) -> Fraction:
    """Read `9/10`, `0.9` or a Python number without rounding."""
    if isinstance(value, Fraction):
        if max(abs(value.numerator), value.denominator) >= _TOO_LONG:
            raise InputError(f"{what} may have at most 1,500 digits above and below the line.")
        return value
    text = str(value).strip()
    if not is_number(text):
        raise InputError(f"{what} must be a number such as 9/10 or 0.9, not {text[:40]!r}.")
    return Fraction(text)


def whole(value: object, what: str, least: int) -> int:
    """`value` as an integer of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {str(value)[:40]}.")
    return int(value)


def written(value: int | Fraction) -> str:
    """A number for people: exact while it is short, to six digits after that."""
    if max(abs(value.numerator), value.denominator) < 10**15:
        return str(value)
    return format(Context(prec=6).divide(value.numerator, value.denominator), "g")


def rounds_to_fade(discount: Fraction, share: Fraction) -> int:
    """The least j ≥ 1 with discount**j ≤ share, for 0 ≤ discount < 1 and 0 < share < 1."""
    if discount <= share:
        return 1
    if math.log(1 / share) > _SLOWEST_FADE * (1 - discount):
        raise InputError(
            f"gamma = {discount} is too close to 1: weights would need over {_SLOWEST_FADE:,} rounds to fade."
        )
    rounds = max(1, int(math.log(share) / math.log1p(discount - 1)) - 1)  # an underestimate
    while discount**rounds > share:
        rounds += 1
    return rounds


def fraction_text(value: Fraction) -> str:
    """Such as "107/60" or "1", however many digits that takes. `str` refuses very long integers."""
    above, below = (format(Decimal(part), "f") for part in value.as_integer_ratio())
    return above if below == "1" else f"{above}/{below}"


def fraction_in(text: str) -> Fraction | None:
    """The opposite of `fraction_text`, for numbers that are not negative. None for any other text."""
    found = re.fullmatch(r"([0-9]{1,200000})(?:/([1-9][0-9]{0,200000}))?", text)
    return Fraction(int(Decimal(found[1])), int(Decimal(found[2] or 1))) if found else None
