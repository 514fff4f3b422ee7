"""`solve` beside a memoised recursion, and against weighted agents."""

from functools import cache, partial
from statistics import median

from games import Rules, catalogued, unstructured
from measure import Row, agree, cost, duration, measured, summary

import lowerbounds

COMPARED = [(18, 36)] * 3 + [(20, 40)] * 3
"""Nodes and hypotheses at which the recursion finishes. It takes about 40 MB a second."""
ALONE, EACH = [(25, 50), (30, 60)], 10
WEIGHTED = [
    ("layered-clique:k1=4,k2=4", "0", "arbitrary"),
    ("layered-clique:k1=5,k2=5", "0", "arbitrary"),
    ("rook:m=3", "0", "arbitrary"),
    ("replicated-stars:n=10", "1/2", "arbitrary"),
    ("layered-clique:k1=2,k2=3", "1/2", "arbitrary"),
    ("layered-clique:k1=3,k2=2", "1/2", "arbitrary"),
    *((name, "9/10", ties) for name in ("replicated-stars:n=2", "rook:m=2") for ties in ("arbitrary", "stay")),
    ("replicated-stars:n=3", "9/10", "arbitrary"),
]


def recursion(graph, hypotheses):
    """The value against revealed-arb agents, on frozensets: deferred agents, no loop over classifiers, and H - 1."""
    rules = Rules(graph, hypotheses)
    kept = {v: frozenset().union(*(rules.giving[x][0] for x in rules.into[v])) for v in graph}

    @cache
    def within(alive, mistakes):
        if len(alive) - 1 <= mistakes:
            return True
        if mistakes < 0:
            return False

        def cheap(left):
            return left != alive and within(left, mistakes - 1)

        positives = {v for v in rules.nodes if cheap(alive & kept[v])}
        stuck = {x: alive & rules.giving[x][1] for x in rules.nodes if positives.isdisjoint(rules.out[x])}
        return all(
            cheap(frozenset().union(*(stuck[x] for x in rules.into[v] if x in stuck)))
            for v in rules.nodes
            if v not in positives
        )

    return next(mistakes for mistakes in range(len(hypotheses)) if within(rules.everything, mistakes))


def ours(graph, hypotheses, **options):
    result = lowerbounds.solve(graph, hypotheses=hypotheses, timeout=600, **options)
    assert result.scope == "exact"
    return result.mistakes


def _beside_the_recursion(random):
    ratios = []
    for nodes, hypotheses in COMPARED:
        game = unstructured(random, nodes, hypotheses)
        mine, peer = measured(partial(ours, *game)), measured(partial(recursion, *game))
        agree("solve", mine.value, peer.value)
        ratios.append(ratio := peer.seconds / mine.seconds)
        job = f"solve, {nodes} nodes, {hypotheses} hypotheses, value {mine.value}"
        yield Row(job, cost(mine), f"frozenset recursion: {cost(peer)}", f"{ratio:.0f}×", "100×", ratio >= 100)
    yield summary("solve", ratios, 100)


def _alone(random):
    for nodes, hypotheses in ALONE:
        times = [measured(partial(ours, *unstructured(random, nodes, hypotheses))).seconds for _ in range(EACH)]
        result = f"median {duration(median(times))}, worst {duration(max(times))}"
        yield Row(f"solve, {EACH} of {nodes} nodes, {hypotheses} hypotheses", result, "", "", "5 s", max(times) <= 5)


def weighted_rows(random):
    """The value, and the time from the name and from the slowest of three shuffled graphs."""
    for name, gamma, ties in WEIGHTED:
        named = measured(partial(ours, name, None, gamma=gamma, ties=ties))
        runs = [measured(partial(ours, *catalogued(name, random), gamma=gamma, ties=ties)) for _ in range(3)]
        agree(name, {named.value}, {run.value for run in runs})
        slowest = max(runs, key=lambda run: run.seconds)
        yield [f"`{name}`", gamma, ties, str(named.value), cost(named), cost(slowest)]


def compare(random):
    yield from _beside_the_recursion(random)
    yield from _alone(random)
