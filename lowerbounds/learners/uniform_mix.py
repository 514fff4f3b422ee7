"""The randomized learner of Theorem 3 of Hutton, Melrod and Shao."""

from fractions import Fraction

from lowerbounds.core.bits import members
from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import Number, exact
from lowerbounds.game.distributions import coupled
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, instance_of


class UniformMix:
    """Randomized: every node with chance p, else a uniform survivor. pT + ((1 - p)/p) ln H on average if agents stay.

    An agent that stays on a tie does not move when every node is positive, so only those rounds show its origin.
    """

    def __init__(self, problem: Problem, p: Number = Fraction(1, 4)) -> None:
        self.p = exact(p, "p")
        if not 0 <= self.p <= 1:
            raise InputError(f"p must lie between 0 and 1, not {p}.")
        self.instance = instance_of(problem)
        self.alive = list(self.instance.targets())

    def distribution(self) -> list[tuple[Fraction, NodeSet]]:
        instance, hypotheses = self.instance, self.instance.numbered.hypotheses
        uniform = [
            tuple((Fraction(1, alive.bit_count()), hypotheses[h]) for h in members(alive)) for alive in self.alive
        ]
        survivors = [((1 - self.p) * chance, NodeSet(instance, each)) for chance, each in coupled(instance, uniform)]
        return [(self.p, NodeSet(instance, (1 << len(instance.nodes)) - 1)), *survivors]

    def update(self, node: Node, label: int, drawn: frozenset[Node]) -> None:
        if len(drawn) == len(self.instance.nodes):
            copy, agent = divmod(self.instance.numbers[node], self.instance.numbered.size)
            self.alive[copy] = self.alive[copy] & self.instance.numbered.fitting([agent], label) or self.alive[copy]
