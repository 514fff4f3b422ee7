"""Running Python code on symbolic values, once for each way through it."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from lowerbounds.core.unknowns import NotSymbolic
from lowerbounds.proofs.queries import Queries
from lowerbounds.proofs.terms import negation


class Impossible(BaseException):
    """No state takes this path. It is no `Exception`, so that the code being run cannot catch it."""


class Path:
    """The facts that one run has assumed. Past its `script` of earlier choices, it forks."""

    def __init__(self, queries: Queries, script: list[tuple[int, str]], forks: list[list[tuple[int, str]]]) -> None:
        self.queries = queries
        self.eager = False
        self.ended = False
        self.facts: list[str] = []
        self.chosen: dict[Hashable, int] = {}
        self.names: dict[Hashable, str] = {}
        self._script, self._forks, self._taken = script, forks, 0
        self._refinements: list[Callable[[], str]] = []

    def decide(self, fact: str) -> bool:
        if fact in ("true", "false"):
            return fact == "true"
        return not self.choose(fact, 2, lambda option: negation(fact) if option else fact)

    def choose(
        self, key: Hashable, options: int, fact: Callable[[int], str], first: Callable[[int], str] | None = None
    ) -> int:
        """One of some options that together cover every state. The same `key` gets the same answer.

        `first` says that no earlier option applies. It is seldom needed, and without it like cases give one query.
        """
        if self.ended:
            raise NotSymbolic("a value kept from an earlier run, as in a cache; use cache_numbers or cached_property")
        if key not in self.chosen:
            if self._taken == len(self._script):
                open_options = [
                    (option, text)
                    for option in range(options)
                    if self.queries.possible([*self.facts, text := fact(option)], "can this branch be taken?")
                ]
                if not open_options:
                    raise Impossible
                self._forks += [[*self._script, other] for other in reversed(open_options[1:])]
                self._script.append(open_options[0])
            option, text = self._script[self._taken]
            if option >= options or fact(option) != text:
                raise NotSymbolic("other questions on a second run; it must have no memory but its phase")
            self._taken += 1
            self.chosen[key] = option
            self.facts.append(text)
            if first is not None:
                self._refinements.append(partial(first, option))
        return self.chosen[key]

    def assume(self, fact: str) -> None:
        """Add a fact that holds in every state of this path."""
        if fact != "true" and fact not in self.facts:
            self.facts.append(fact)

    def name(self, key: Hashable, letter: str) -> str:
        """A variable of this path's own. The same `key` gets the same one."""
        return self.names.setdefault(key, f"{letter}{len(self.names)}")

    def exact_facts(self) -> list[str]:
        return [*self.facts, *(refinement() for refinement in self._refinements)]

    def allows(self, fact: str, purpose: str) -> bool:
        """True if some state on this path makes the fact true."""
        if not self.queries.satisfiable([*self.facts, fact], purpose):
            return False
        return not self._refinements or self.queries.satisfiable([*self.exact_facts(), fact], purpose)


def every_path(queries: Queries) -> Iterator[Path]:
    """Paths that together cover every state, provided that the caller runs the same code on each."""
    forks: list[list[tuple[int, str]]] = [[]]
    while forks:
        yield (path := Path(queries, forks.pop(), forks))
        path.ended = True
