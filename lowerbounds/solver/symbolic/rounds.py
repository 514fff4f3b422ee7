"""One round of the game on sets of positions: which classifiers keep the learner safe?

A position is the agents' memory and the hypotheses that are left. An observation matters only through the hypotheses
that fit it, so observations are grouped by those.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cache

from oxidd.bcdd import BCDDSubstitution

from lowerbounds.core.bits import members
from lowerbounds.solver.symbolic.diagrams import Diagram, Name
from lowerbounds.solver.symbolic.encodings import Encoding
from lowerbounds.solver.symbolic.layout import life

_Fit = tuple[int, int]
"""A copy, and the hypotheses there that fit an observation."""


class Evidence:
    """What observations do to the hypotheses. Each copy counts its own errors, and only `impossible` adds them up."""

    def __init__(self, encoding: Encoding) -> None:
        self._diagrams, self._rules = encoding.diagrams, encoding.layout.rules
        self._charging = cache(self._charging_anew)
        diagrams, errors, self._hypotheses = self._diagrams, self._rules.variant.errors, encoding.layout.hypotheses
        within = [diagrams.true] * (errors + 1)
        """For each number of errors, that the copies so far have a target that made no more."""
        for copy in reversed(range(self._rules.instance.copies)):
            own = [
                diagrams.some(diagrams[life(copy, h, errors - e)] for h in members(self._hypotheses[copy]))
                for e in range(errors + 1)
            ]
            within = [
                diagrams.some(own[e] & within[total - e] for e in range(total + 1)) for total in range(errors + 1)
            ]
        self.impossible = ~within[errors]
        """The positions in which no target is left. The adversary may not go there, so they count as safe."""

    def _charging_anew(self, fit: _Fit) -> BCDDSubstitution:
        diagrams, errors, (copy, fitting) = self._diagrams, self._rules.variant.errors, fit
        return diagrams.substitution(
            {
                life(copy, hypothesis, left): diagrams[life(copy, hypothesis, left + 1)]
                if left < errors
                else diagrams.false
                for hypothesis in members(self._hypotheses[copy] & ~fitting)
                for left in range(errors + 1)
            }
        )

    def leads_to(self, positions: Diagram, conditions: dict[_Fit, Diagram]) -> Diagram:
        """That each observation, where its condition holds, leads to one of these positions."""
        return self._diagrams.every(
            conditions[fit].imp(positions.substitute(self._charging(fit)))
            for fit in sorted(conditions, key=lambda fit: -fit[1].bit_count())
        )

    def true_in(self, lives: Sequence[int]) -> Iterator[Name]:
        size = self._rules.errors.hypotheses
        return (life(copy, bit % size, bit // size) for copy, bits in enumerate(lives) for bit in members(bits))


class Round:
    """The adversary's moves in one turn. With an `origin`, those of the agent that it has announced."""

    def __init__(self, encoding: Encoding, evidence: Evidence, turn: int, origin: int | None) -> None:
        self._encoding, self._evidence, self._turn, self.origin = encoding, evidence, turn, origin
        rules, diagrams = encoding.layout.rules, encoding.diagrams
        self._rules, self._numbered = rules, rules.instance.numbered
        self._heavier = cache(lambda first, second: encoding.heavier(turn, first, second))
        self.labels = {encoding.label(turn, node): node for node in encoding.layout.nodes}
        self._all_labels = diagrams.every(diagrams[name] for name in reversed(self.labels))
        self._movers = {node: dict(self._who_may_go(node)) for node in encoding.layout.nodes}
        self._seen: dict[_Fit, Diagram] = defaultdict(lambda: diagrams.false)
        self._mistaken: dict[_Fit, Diagram] = defaultdict(lambda: diagrams.false)
        for name, node in self.labels.items():
            for label, wrong in enumerate((diagrams[name], ~diagrams[name])):
                for fitting, condition in self._fits(node, label):
                    self._seen[node // self._numbered.size, fitting] |= condition
                    self._mistaken[node // self._numbered.size, fitting] |= condition & wrong
        agents = range(self._numbered.size) if origin is None else [origin % self._numbered.size]
        if any(self._numbered.qualifying[agent] in (0, self._numbered.all_hypotheses) for agent in agents):
            # No wait is better than one that tells nothing.
            self._seen = {(0, self._numbered.all_hypotheses): diagrams.true}
        self._seen, self._mistaken = self._needed(self._seen), self._needed(self._mistaken)

    def _needed(self, conditions: dict[_Fit, Diagram]) -> dict[_Fit, Diagram]:
        """Without each observation that comes only where another leaves more, since fewer hypotheses are safer."""
        needed: dict[_Fit, Diagram] = {}
        for (copy, fitting), condition in sorted(conditions.items(), key=lambda each: -each[0][1].bit_count()):
            larger = (other for (its, fits), other in needed.items() if its == copy and fits & fitting == fitting)
            if not condition.imp(self._encoding.diagrams.some(larger)).valid():
                needed[copy, fitting] = condition
        return needed

    def _who_may_go(self, node: int) -> Iterator[tuple[int, Diagram]]:
        """Each agent that has an edge to the node, with the memories in which it may go there."""
        first, stays = node - node % self._numbered.size, self._rules.agents.ties == "stay"
        for own in self._numbered.predecessors[node - first]:
            if self.origin in (None, agent := first + own):
                others = (first + other for other in self._numbered.successors[own] if first + other != node)
                best = self._encoding.diagrams.every(~self._heavier(other, node) for other in others)
                moves = stays and agent != node
                yield agent, best & self._encoding.may_be_heavier(self._turn, node, agent) if moves else best

    def _fitting(self, agents: Sequence[int], label: int) -> int:
        return self._numbered.fitting([agent % self._numbered.size for agent in agents], label)

    def _fits(self, node: int, label: int) -> Iterator[tuple[int, Diagram]]:
        """Each set of hypotheses that may be just those which fit the observation, with the memories in which it is."""
        diagrams, movers = self._encoding.diagrams, self._movers[node]
        if self._rules.tells_origin:
            yield from ((self._fitting([agent], label), may_go) for agent, may_go in movers.items())
            return
        fits = {0: diagrams.some(movers.values())}
        for agent, may_go in movers.items():
            own = self._fitting([agent], label)
            for fitting in [fitting for fitting in fits if own & ~fitting]:
                diagrams.tick()
                fits[fitting | own] = fits.get(fitting | own, diagrams.false) | fits[fitting] & may_go
                fits[fitting] &= ~may_go
            fits = {fitting: condition for fitting, condition in fits.items() if condition.satisfiable()}
        yield from fits.items()

    def mistakes_lead_to(self, positions: Diagram) -> Diagram:
        """The positions with classifiers from which every mistake does. `positions` is taken one round earlier."""
        return self._evidence.leads_to(positions, self._mistaken)

    def all_moves_lead_to(self, positions: Diagram) -> Diagram:
        return self._evidence.leads_to(positions, self._seen)

    def with_some_classifier(self, choices: Diagram) -> Diagram:
        self._encoding.diagrams.tick()
        return choices.exists(self._all_labels)

    def movers(self, true: Set[Name], node: int) -> list[int]:
        """The agents that may go to the node, in the memory that has these variables true."""
        return [agent for agent, may_go in self._movers[node].items() if self._encoding.diagrams.holds(may_go, true)]
