"""What a randomized learner plays: a probability for each of some classifiers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, islice
from numbers import Rational, Real
from random import Random
from typing import Any

from lowerbounds.core.errors import SubmissionError, abridged
from lowerbounds.core.numbers import written
from lowerbounds.game.classifiers import ClassifierReader
from lowerbounds.game.instance import Instance

Distribution = tuple[tuple[Fraction, int], ...]
"""Pairs of a positive probability and a classifier, in the order of the classifiers, each of which comes once."""

_EXPECTED = "it must give pairs (probability, positive nodes)"
_MOST_PAIRS = 100_000
_ROUNDING = Fraction(1, 10**9)


def read_distribution(given: Any, reader: ClassifierReader) -> Distribution:
    """Floats are read exactly, and scaled to sum to 1 if only rounding keeps them from it."""
    if isinstance(given, Mapping | str) or not isinstance(given, Iterable):
        raise SubmissionError(f"The distribution is a {type(given).__name__}; {_EXPECTED}.")
    chances, rounded, count = dict[int, Fraction](), False, 0
    for count, pair in enumerate(islice(given, _MOST_PAIRS + 1), 1):  # noqa: B007
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Real)):
            raise SubmissionError(f"The distribution holds {repr(pair)[:60]}; {_EXPECTED}.")
        chance: Any = pair[0]
        if type(chance) is not Fraction:
            rounded |= not isinstance(chance, Rational)
            chance = _exactly(chance)
        if chance is None or chance.numerator < 0:
            raise SubmissionError(f"The distribution has the probability {pair[0]}.")
        classifier = reader.read(pair[1])
        chances[classifier] = chances[classifier] + chance if classifier in chances else chance
    if count > _MOST_PAIRS:
        raise SubmissionError(f"The distribution has more than {_MOST_PAIRS:,} classifiers.")
    scale = math.lcm(*(chance.denominator for chance in chances.values()))
    total = Fraction(sum(chance.numerator * (scale // chance.denominator) for chance in chances.values()), scale)
    if total != 1 and abs(total - 1) > _ROUNDING * rounded:
        raise SubmissionError(
            f"The distribution's probabilities sum to {float(total) if rounded else total}, not to 1."
        )
    if total != 1:
        chances = {classifier: chance / total for classifier, chance in chances.items()}
    return tuple((chance, classifier) for classifier, chance in sorted(chances.items()) if chance)


def _exactly(number: Any) -> Fraction | None:
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    return Fraction(float(number)) if math.isfinite(number) else None


def described(instance: Instance, choice: int | Distribution) -> str:
    """A classifier or a distribution, for a message."""
    if isinstance(choice, int):
        return "{" + abridged(instance.named(choice), 12) + "}"
    return "[" + abridged((f"{written(chance)} for {described(instance, each)}" for chance, each in choice), 4) + "]"


def certain(classifier: int) -> Distribution:
    return ((Fraction(1), classifier),)


def drawn(distribution: Distribution, random: Random) -> int:
    """A classifier, with exactly its probability."""
    scale = math.lcm(*(chance.denominator for chance, _ in distribution))
    ticket = random.randrange(scale)
    for chance, classifier in distribution:
        if (ticket := ticket - chance.numerator * (scale // chance.denominator)) < 0:
            return classifier
    raise AssertionError("the probabilities sum to 1")


def coupled(instance: Instance, parts: Sequence[Distribution]) -> Distribution:
    """One distribution from one for each copy. One draw decides all copies, so that the classifiers stay few."""
    if len(parts) == 1:
        return parts[0]
    ends = [list(accumulate(chance for chance, _ in part)) for part in parts]
    places, pairs, start = [0] * len(parts), [], Fraction(0)
    for end in sorted(set[Fraction]().union(*ends)):
        pairs.append((end - start, instance.joined(part[i][1] for part, i in zip(parts, places, strict=True))))
        places, start = [i + (own[i] == end) for own, i in zip(ends, places, strict=True)], end
    return tuple(pairs)
