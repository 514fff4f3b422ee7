"""A learner that pays the sum of the costs of the graph and of the agents' memory, and not their product.

A false positive is informative however stale the weights are, and agents soon follow a classifier that only shrinks.
So within an epoch the classifier only shrinks, and only a new epoch needs a long wait. docs/findings/epochs.md has the
proof, whose steps are numbered here as they are there.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import gcd
from operator import or_
from typing import NamedTuple

from lowerbounds.core.bits import lowest, members
from lowerbounds.core.errors import InputError
from lowerbounds.core.numbers import rounds_to_fade, whole
from lowerbounds.game.instance import Node, NodeSet
from lowerbounds.game.problem import Problem, VersionSpace, alive_in, computed_once, instance_of
from lowerbounds.learners.invariant import for_each_target, require
from lowerbounds.learners.soa_experts import Expert, Weights, heavy, merged, suspects, taught, vote


def waits(gamma: Fraction, degrees: int) -> tuple[int, int]:
    """τ and r: the rounds to wait at the start of an epoch, and after a false positive. `degrees` is k_in·k_out."""
    pause = rounds_to_fade(gamma, 1 - Fraction(1, 2 * degrees))
    return max(pause, rounds_to_fade(gamma, 1 - gamma**pause)), pause


def _without(experts: dict[Expert, int], others: Weights) -> dict[Expert, int]:
    rest = experts.copy()
    for each in others:
        del rest[each]
    return rest


class _Epoch(NamedTuple):
    """The experts of one copy."""

    active: dict[Expert, int]
    benched: dict[Expert, int]
    """Those that were fed a false positive. They neither vote nor learn until the next epoch."""
    total: int
    """W: the weight of all experts when the epoch began."""
    positives: int
    covered: int
    """The hypotheses that agree with an expert which has kept its share of the weight."""
    broken_step: str | None


class Epochs:
    """Experts whose vote only shrinks within an epoch. About (k_in k_out + 1/(1 - gamma)) Ldim mistakes, weighted.

    Each copy has experts and epochs of its own. `settle` and `pause` replace τ and r, to see the proof break.
    """

    def __init__(self, problem: Problem, settle: int | None = None, pause: int | None = None) -> None:
        gamma, degrees = problem.agents.gamma, problem.k_in * problem.k_out
        if gamma is None or gamma == 1:
            raise InputError(f"epochs needs weighted agents with gamma below 1, not {problem.agents}.")
        self.instance = instance = instance_of(problem)
        self.errors = problem.errors
        self.share, self.ldim = 2 * degrees, problem.ldim // instance.copies
        proved = computed_once(problem, waits, lambda: waits(gamma, degrees))
        self.settle = proved[0] if settle is None else whole(settle, "settle", 0)
        self.pause = proved[1] if pause is None else whole(pause, "pause", 0)
        self.epochs = [self._begun({(instance.numbered.all_hypotheses,): 1}, None)] * instance.copies
        self.unsettled = [self.settle] * instance.copies
        """For each copy, the rounds that must pass before a false negative can be trusted."""

    def classifier(self) -> NodeSet:
        return NodeSet(self.instance, self.instance.joined(epoch.positives for epoch in self.epochs))

    def update(self, node: Node, label: int) -> None:
        copy, place = divmod(self.instance.numbers[node], self.instance.numbered.size)
        epoch, settled = self.epochs[copy], not self.unsettled[copy]
        self.unsettled = [rounds and rounds - 1 for rounds in self.unsettled]  # time passes in every copy
        if epoch.positives >> place & 1 == label or (label and not settled):
            return
        numbered = self.instance.numbered
        nodes = suspects(numbered, epoch.positives, place) if label else 1 << place
        if not nodes:
            self.epochs[copy] = epoch._replace(broken_step="2: an agent passed over a positive node in a settled round")
            return
        saying_1 = self._predicting_1(epoch.active, nodes)
        wrong = _without(epoch.active, saying_1) if label else saying_1
        active = _without(epoch.active, wrong)
        _, children, scale = taught(numbered, wrong, 0, nodes, label)
        left, broken = sum(active.values()), epoch.broken_step
        if not label and sum(wrong.values()) * self.share < epoch.total:
            broken = f"6: a false positive benched less than 1/{self.share} of the weight"
        if label or 2 * left <= epoch.total:
            experts = merged({each: w * scale for each, w in merged(active, epoch.benched).items()}, children)
            if 4 * sum(experts.values()) > 3 * scale * epoch.total:
                broken = "4: an epoch left more than 3/4 of the weight"
            self.epochs[copy], self.unsettled[copy] = self._begun(experts, broken), self.settle
        else:
            halves = {each: weight // scale for each, weight in children.items()}
            self.epochs[copy] = self._benching(epoch._replace(active=active, broken_step=broken), wrong, halves)
            self.unsettled[copy] = max(self.unsettled[copy], self.pause)

    def _predicting_1(self, experts: Weights, nodes: int) -> dict[Expert, int]:
        """At some of the nodes. Only one that has a hypothesis which labels them so can, and that is quick to see."""
        numbered = self.instance.numbered
        labelling, prediction = numbered.labelling_any(members(nodes)), numbered.littlestone.prediction
        return {each: weight for each, weight in experts.items() if each[0] & labelling and prediction(each[0]) & nodes}

    def _begun(self, experts: Weights, broken: str | None) -> _Epoch:
        common = gcd(*experts.values())
        active = {each: 2 * weight // common for each, weight in experts.items()}  # even, so that each can be halved
        total = sum(active.values())
        positives = vote(self.instance.numbered, active, 0, total, self.share)
        return _Epoch(active, {}, total, positives, self._covered(active, total), broken)

    def _benching(self, epoch: _Epoch, leaving: Weights, children: Weights) -> _Epoch:
        """Only the nodes and the hypotheses of the experts that leave need another look."""
        numbered, prediction = self.instance.numbered, self.instance.numbered.littlestone.prediction
        nodes = reduce(or_, (prediction(hypotheses) for (hypotheses,) in leaving), 0)
        voters = self._predicting_1(epoch.active, nodes)
        positives = epoch.positives & ~nodes | vote(numbered, voters, 0, epoch.total, self.share) & nodes
        benched, held = merged(epoch.benched, children), reduce(or_, (hypotheses for (hypotheses,) in leaving), 0)
        holders = merged(*({each: w for each, w in part.items() if each[0] & held} for part in (epoch.active, benched)))
        covered = epoch.covered & ~held | self._covered(holders, epoch.total)
        broken = "1: the classifier grew within an epoch" if positives & ~epoch.positives else epoch.broken_step
        return epoch._replace(benched=benched, positives=positives, covered=covered, broken_step=broken)

    def _covered(self, experts: Weights, total: int) -> int:
        kept = heavy(self.instance.numbered, experts, total, self.ldim, self.share)
        return reduce(or_, (hypotheses for (hypotheses,) in kept), 0)

    @property
    def invariant(self) -> Callable[[VersionSpace], None] | None:
        """The theorem is about true labels."""
        return None if self.errors else self._invariant

    @for_each_target
    def _invariant(self, space: VersionSpace) -> None:
        for epoch, alive in zip(self.epochs, alive_in(space), strict=True):
            require(epoch.broken_step is None, f"step {epoch.broken_step}")
            if lost := alive & ~epoch.covered:
                target = self.instance.numbered.hypothesis_names[lowest(lost)]
                require(False, f"step 3: no expert that agrees with the possible target {target} has kept its weight")
