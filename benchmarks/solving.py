"""`solve` beside a memoised recursion, and beside OpenSpiel's alpha-beta."""

from functools import cache, partial

from games import Rules, catalogued, unstructured
from measure import Row, agree, cost, duration, measured

import lowerbounds

SIZES = [(20, 40), (20, 40), (21, 42), (22, 44), (25, 50), (30, 60)]
"""Nodes and hypotheses. Most are small, because only there does the recursion finish and give an answer to compare."""
PATIENCE = 60
"""The seconds that the recursion gets for an instance. It takes about 40 MB a second."""
SECONDS = 10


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


def alpha_beta(graph, hypotheses):
    """The same game in OpenSpiel: the learner picks a classifier, and the adversary one of the mistakes."""
    import pyspiel
    from open_spiel.python.algorithms import minimax

    rules, kinds = Rules(graph, hypotheses), pyspiel.GameType
    most = len(hypotheses)

    @cache
    def mistakes(alive, mask):
        positives = {v for bit, v in enumerate(rules.nodes) if mask >> bit & 1}
        seen = rules.observations(alive, positives.__contains__)
        return sorted({left for (v, label), left in seen.items() if (v in positives) != label}, key=len, reverse=True)

    class State:
        """What `minimax` asks of a state, without the cost of pyspiel's wrapper."""

        def __init__(self, alive=rules.everything, mask=None, count=0, over=False):
            self.alive, self.mask, self.count, self.over = alive, mask, count, over

        def clone(self):
            return State(self.alive, self.mask, self.count, self.over)

        def current_player(self):
            return int(self.mask is not None)

        def is_terminal(self):
            return self.over or len(self.alive) == 1

        def player_return(self, handle):
            return self.count if handle else -self.count

        def legal_actions(self):
            return range(2 ** len(rules.nodes) if self.mask is None else len(mistakes(self.alive, self.mask)))

        def apply_action(self, action):
            if self.mask is None:
                self.mask, self.over = action, not mistakes(self.alive, action)
                return
            left = mistakes(self.alive, self.mask)[action]
            self.over = left == self.alive  # a mistake that teaches nothing can be repeated for ever
            self.alive, self.mask, self.count = left, None, most if self.over else self.count + 1

    class Game:
        def num_players(self):
            return 2

        def get_type(self):
            return kinds(
                *("strategic", "Strategic classification", kinds.Dynamics.SEQUENTIAL, kinds.ChanceMode.DETERMINISTIC),
                *(kinds.Information.PERFECT_INFORMATION, kinds.Utility.ZERO_SUM, kinds.RewardModel.TERMINAL, 2, 2),
                *(False, False, False, False),
            )

    return minimax.alpha_beta_search(Game(), State(), maximum_depth=2 * most + 2, maximizing_player_id=1)[0]


def ours(graph, hypotheses):
    result = lowerbounds.solve(graph, hypotheses=hypotheses, timeout=600)
    assert result.scope == "exact"
    return result.mistakes


def _largest(solver, sides, random):
    """The most hypotheses of a layered tree that is solved in time, and how long that took."""
    best = (0, None)
    for k1, k2 in sides:
        run = measured(partial(solver, *catalogued(f"layered-tree:k1={k1},k2={k2}", random)), limit=2 * SECONDS)
        if run is None or run.seconds > SECONDS:
            break
        agree("layered tree", k1 * k2 - 1, run.value)
        best = (k1 * k2, run)
    return best


def compare(random):
    for nodes, hypotheses in SIZES:
        game = unstructured(random, nodes, hypotheses)
        mine, peer = measured(partial(ours, *game)), measured(partial(recursion, *game), limit=PATIENCE)
        if peer is not None:
            agree("solve", mine.value, peer.value)
        ratio = (PATIENCE if peer is None else peer.seconds) / mine.seconds
        yield Row(
            f"solve, {nodes} nodes, {hypotheses} hypotheses, value {mine.value}",
            cost(mine),
            f"frozenset recursion: {f'over {PATIENCE} s' if peer is None else cost(peer)}",
            f"{'over ' * (peer is None)}{ratio:.0f}×",
            "100×",
            True if ratio >= 100 else None if peer is None else False,
        )

    size, run = _largest(ours, [(32, 32), (64, 64), (128, 128), (170, 170)], random)
    try:
        import pyspiel  # noqa: F401
    except ImportError:
        peer = "OpenSpiel is not installed"
    else:
        reached, its = _largest(alpha_beta, [(1, 2), (2, 2), (1, 5), (2, 3), (2, 4), (3, 3)], random)
        peer = f"OpenSpiel alpha-beta: {reached} in {duration(its.seconds)}"
    job = f"solve, largest layered tree in {SECONDS} s"
    yield Row(job, f"{size:,} in {cost(run)}", peer, f"{size:,} hypotheses", "4,096", size >= 4096)
