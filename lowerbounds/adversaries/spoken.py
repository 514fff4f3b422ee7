"""Values that stand for whatever a game may hold, and that can say what was asked of them.

A construction's own code is run on them. Each question that it asks is answered both ways in turn, so every way
through the code is seen. Formulas are in the notation of claims, between backticks.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction

from lowerbounds.core.unknowns import Unknown

_MOST_WAYS = 32
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Answers:
    """For one way through the code: the given answers, and after them yes."""

    def __init__(self, given: list[bool]) -> None:
        self.given = given
        self.facts: list[str] = []
        self._numbers: dict[str, Fraction] = {}

    def ask(self, yes: str, no: str) -> bool:
        if yes not in self.facts and no not in self.facts:
            self.given += [True] * (len(self.facts) == len(self.given))
            self.facts.append(yes if self.given[len(self.facts)] else no)
        return yes in self.facts

    def written(self, value: object) -> str:
        """A long fraction is rounded, and then has a decimal point. Two numbers must never look alike."""
        if isinstance(value, Number):
            return f"({value.formula})"
        if not isinstance(value, int | Fraction | float):
            raise TypeError("not a number")
        exact = Fraction(value)
        text = str(exact) if exact.denominator <= 1000 else f"{float(exact):#.5g}"
        if self._numbers.setdefault(text, exact) != exact:
            raise ValueError("two numbers are too close")
        return f"({text})"


def every_way[T](run: Callable[[Answers], T]) -> Iterator[tuple[list[str], T]]:
    """What holds on each way through the code, and the result there."""
    given: list[bool] = []
    for _ in range(_MOST_WAYS):
        result = run(answers := Answers(given))
        yield answers.facts, result
        if True not in answers.given:
            return
        given = [*answers.given[: len(answers.given) - 1 - answers.given[::-1].index(True)], False]
    raise OverflowError("too many ways to put into words")


def _arithmetic(sign: str, *, reflected: bool = False) -> Callable[[Number, object], Number]:
    def operation(self: Number, other: object) -> Number:
        operands = map(self.answers.written, (other, self) if reflected else (self, other))
        return Number(self.answers, f" {sign} ".join(operands))

    return operation


def _comparison(sign: str) -> Callable[[Number, object], bool]:
    def operation(self: Number, other: object) -> bool:
        written = self.answers.written(other)
        return self.answers.ask(*(f"`{self.formula} {each} {written}`" for each in (sign, _OPPOSITE[sign])))

    return operation


class Number(Unknown):
    """`truth` says in words that it is not 0, and that it is."""

    def __init__(self, answers: Answers, formula: str, truth: tuple[str, str] | None = None) -> None:
        self.answers, self.formula, self._truth = answers, formula, truth

    def __bool__(self) -> bool:
        return self != 0 if self._truth is None else self.answers.ask(*self._truth)

    def __repr__(self) -> str:
        raise TypeError("the number has no digits yet")

    __add__, __sub__, __mul__, __truediv__, __floordiv__, __mod__, __pow__ = map(
        _arithmetic, ("+", "-", "*", "/", "//", "%", "**")
    )
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_arithmetic(sign, reflected=True) for sign in "+-*/")
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, _OPPOSITE)


class Place(Unknown):
    """A position in the class, from 0, that only picks a member of a family. In the member's name it is a `mark`."""

    def __init__(self, mark: str, offset: int = 0) -> None:
        self._mark, self._offset = mark, offset

    def __add__(self, other: int) -> Place:
        return Place(self._mark, self._offset + other)

    def __lt__(self, _: object) -> bool:
        """It is taken to be within range. Whoever uses a place must check the result against real positions."""
        return True

    __ge__ = __lt__

    def __format__(self, _: str) -> str:
        if self._offset != 1:
            raise TypeError("names count from 1")
        return self._mark


class SomeNode:
    """A node that is known only by a description."""

    def __init__(self, answers: Answers, words: str) -> None:
        self._answers, self.words = answers, words

    def __eq__(self, other: object) -> bool:
        return self._answers.ask(*(f"{self.words} {verb} {named(other)}" for verb in ("is", "is not")))

    __hash__ = None  # type: ignore[assignment]

    def __str__(self) -> str:
        raise TypeError("the node has no name yet")


def named(node: object) -> str:
    return node.words if isinstance(node, SomeNode) else str(node)
