"""Weighted SOA experts, which Algorithm 1 and `epochs` share.

An expert is a run of SOA, and is known by the hypotheses that it has left in each copy. Equal experts merge, and one
with no hypothesis is dropped. Only the ratios of the weights matter, so they are integers.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lowerbounds.core.bits import mask_of, members
from lowerbounds.game.numbered import NumberedInstance
from lowerbounds.learners.classical import agreeing

Expert = tuple[int, ...]
Weights = Mapping[Expert, int]


def suspects(numbered: NumberedInstance, positives: int, node: int) -> int:
    """After a false negative at the node: the neighbours of every agent that came for want of a positive one."""
    nodes = 0
    for agent in numbered.predecessors[node]:
        if not numbered.reach[agent] & positives:
            nodes |= numbered.reach[agent]
    return nodes


def taught(
    numbered: NumberedInstance, weights: Weights, copy: int, nodes: int, label: int
) -> tuple[dict[Expert, int], dict[Expert, int], int]:
    """One of the nodes has this label. An expert that gives it to none splits, and its children share half its weight.

    The result has the experts that were left alone, the children, and the factor by which all weights have grown.
    """
    listed, prediction = members(nodes), numbered.littlestone.prediction
    scale, kept, children = 2 * len(listed), {}, defaultdict[Expert, int](int)
    for expert, weight in weights.items():
        if bool(prediction(expert[copy]) & nodes) == label:
            kept[expert] = weight * scale
            continue
        for node in listed:
            if left := agreeing(numbered, expert[copy], node, label):
                children[*expert[:copy], left, *expert[copy + 1 :]] += weight
    return kept, children, scale


def merged(first: Weights, *others: Weights) -> dict[Expert, int]:
    """In a fixed order, so that equal states look alike."""
    weights = dict(first)
    for part in others:
        for expert, weight in part.items():
            weights[expert] = weights.get(expert, 0) + weight
    return dict(sorted(weights.items()))


def vote(numbered: NumberedInstance, weights: Weights, copy: int, total: int, share: int) -> int:
    """The nodes of the copy at which the experts that predict 1 weigh at least `total / share`."""
    by_state, support = defaultdict[int, int](int), defaultdict[int, int](int)
    for expert, weight in weights.items():
        by_state[expert[copy]] += weight
    for hypotheses, weight in by_state.items():
        for node in members(numbered.littlestone.prediction(hypotheses)):
            support[node] += weight
    return mask_of(node for node, weight in support.items() if weight * share >= total)


def heavy(numbered: NumberedInstance, weights: Weights, total: int, ldim: int, share: int) -> list[Expert]:
    """The experts that keep their place in the proof: `total`, divided by `share` for each example they were fed.

    SOA is fed only what it gets wrong, so each example lowers the Littlestone dimension of what it has left.
    """
    dimension = numbered.littlestone.dimension
    return [each for each, weight in weights.items() if weight * share ** (ldim - sum(map(dimension, each))) >= total]


def uncovered(experts: Iterable[Expert], alive: Sequence[int]) -> tuple[int, ...] | None:
    """A target, as one hypothesis for each copy, that none of the experts agrees with."""
    if len(alive) == 1:
        left = alive[0]
        for expert in experts:
            left &= ~expert[0]
        return (members(left)[0],) if left else None
    rests, checked = defaultdict[int, set[Expert]](set), set[frozenset[int]]()
    for expert in experts:
        rests[expert[0] & alive[0]].add(expert[1:])
    for hypothesis in members(alive[0]):
        if (firsts := frozenset(first for first in rests if first >> hypothesis & 1)) not in checked:
            checked.add(firsts)
            if (rest := uncovered(set[Expert]().union(*map(rests.__getitem__, firsts)), alive[1:])) is not None:
                return hypothesis, *rest
    return None
