"""`verify` beside a depth-first search with `deepcopy`, and beside Hypothesis with `target()`."""

import contextlib
import copy
import gc
import sys
import time
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import SimpleNamespace

from games import Rules, catalogued, unstructured
from learners import Cautious, Eager, OneAtATime, Voting
from measure import Row, agree, cost, duration, measured, summary

import lowerbounds
from lowerbounds.search import worst_case

PATIENCE = 20
"""The seconds that each side gets to find a game with as many mistakes as the goal."""


def _problem(graph, hypotheses):
    return SimpleNamespace(graph=graph, hypotheses=tuple(hypotheses), size=len(hypotheses))


def _hashable(value):
    if isinstance(value, dict):
        return tuple(value.items())
    return tuple(value) if isinstance(value, list) else frozenset(value) if isinstance(value, set) else value


def depth_first(learner, graph, hypotheses, remembering):
    """The worst case over states (learner, version space, order of the nodes), with the problem shared by copies.

    It assumes that a state recurs only without a mistake, which is so for these learners.
    """
    rules, problem, values = Rules(graph, hypotheses), _problem(graph, hypotheses), {}
    shared = {id(each): each for each in (graph, problem.hypotheses, *hypotheses)}
    sys.setrecursionlimit(10**5)

    def value(learner, alive, ranks):
        key = (*map(_hashable, vars(learner).values()), alive, ranks)
        if key not in values:
            values[key] = best = 0
            positives = set(learner.classifier())
            score, following = positives.__contains__, ()
            if remembering:
                score = dict(zip(rules.nodes, ranks, strict=True)).get
                marks = [(node in positives, score(node)) for node in rules.nodes]
                following = tuple(map(sorted(set(marks)).index, marks))
            for (node, label), left in rules.observations(alive, score).items():
                twin = copy.deepcopy(learner, dict(shared))
                twin.update(node, label)
                best = max(best, ((node in positives) != label) + value(twin, left, following))
            values[key] = best
        return values[key]

    return value(learner(problem), rules.everything, (0,) * len(graph) if remembering else ())


def by_hypothesis(learner, graph, hypotheses, agents, rounds, goal):
    """The most mistakes found, stopping at `goal`. An example picks one observation in each round.

    As in our search, the target and the agents are left open, and mistakes are listed first.
    """
    from hypothesis import HealthCheck, Phase, given, settings, strategies as st, target

    rules, problem = Rules(graph, hypotheses), _problem(graph, hypotheses)
    most, deadline = 0, time.process_time() + PATIENCE
    moves = st.lists(st.integers(0, 2 * len(graph)), min_size=rounds, max_size=rounds)

    class Done(BaseException):
        pass

    phases = [Phase.generate, Phase.target]

    @settings(max_examples=2000, deadline=None, database=None, phases=phases, suppress_health_check=list(HealthCheck))
    @given(moves)
    def play(moves):
        nonlocal most
        handle, weights, scale, mistakes = learner(problem), dict.fromkeys(graph, 0), 1, 0
        alive = rules.everything
        for choice in moves:
            positives = set(handle.classifier())
            seen = rules.observations(alive, weights.get, stays=agents.ties == "stay")
            listed = sorted(seen, key=lambda each: ((each[0] in positives) == each[1], -len(seen[each]), each))
            node, label = listed[choice % len(listed)]
            alive = seen[node, label]
            mistakes += (node in positives) != label
            handle.update(node, label)
            scale *= agents.gamma.denominator
            weights = {v: w * agents.gamma.numerator + scale * (v in positives) for v, w in weights.items()}
        most = max(most, mistakes)
        if most >= goal or time.process_time() > deadline:
            raise Done
        target(float(mistakes))

    try:
        with contextlib.redirect_stdout(None):
            while True:  # Hypothesis turns to `target` halfway through its examples
                play()
    except Done:
        return most


def ours(learner, graph, hypotheses, **options):
    return lowerbounds.verify(learner, graph, hypotheses=hypotheses, **options).mistakes


def exact(learner, graph, hypotheses, gamma):
    result = lowerbounds.verify(learner, graph, hypotheses=hypotheses, gamma=gamma, timeout=600)
    assert result.scope == "exact"
    return result.mistakes


def without_audit(*arguments):
    """The count, and the CPU time in this thread and the time by the clock that the audit took."""
    spent = [0.0, 0.0]

    def timed(function):
        def run(*given):
            cpu, clock = time.thread_time(), time.perf_counter()
            value = function(*given)
            spent[:] = spent[0] + time.thread_time() - cpu, spent[1] + time.perf_counter() - clock
            return value

        return run

    command = import_module("lowerbounds.commands.verify")
    command.audit, worst_case._Search._audit = timed(command.audit), timed(worst_case._Search._audit)
    return exact(*arguments), *spent


def own_time(*game):
    """The number of distinct calls that a search must make, and their time in a plain loop."""
    calls = {}

    class Recording(Cautious):
        def classifier(self):
            calls[*self.possible, None] = self.possible, None, None
            return super().classifier()

        def update(self, node, label):
            calls[*self.possible, node, label] = self.possible, node, label
            super().update(node, label)

    depth_first(Recording, *game, remembering=False)
    learner = Cautious(_problem(*game))
    gc.freeze()
    started = time.perf_counter()
    for learner.possible, node, label in calls.values():
        learner.classifier() if node is None else learner.update(node, label)
    return len(calls), time.perf_counter() - started


def by_the_clock(*game):
    started = time.perf_counter()
    exact(Cautious, *game, None)
    return time.perf_counter() - started


def _beside_the_learner(random):
    game = catalogued("layered-tree:k1=3,k2=5", random)
    whole, (calls, own) = (measured(partial(work, *game)).value for work in (by_the_clock, own_time))
    job, result = "verify, Cautious, tree 3×5, with the audit", f"{whole / own:.1f}× the time"
    yield Row(job, duration(whole), f"its {calls:,} calls: {duration(own)}", result, "5×", whole <= 5 * own)


def _exhaustive(random):
    ratios = []
    for title, learner, game, gamma in [
        ("Cautious, tree 3×4", Cautious, catalogued("layered-tree:k1=3,k2=4", random), None),
        ("Voting, tree 2×4", Voting, catalogued("layered-tree:k1=2,k2=4", random), None),
        ("Cautious, clique 2×4, γ = 1/2", Cautious, catalogued("layered-clique:k1=2,k2=4", random), "1/2"),
        ("Cautious, unstructured", Cautious, unstructured(random, 14, 24), None),
        ("OneAtATime, unstructured", OneAtATime, unstructured(random, 14, 24), None),
    ]:
        whole = measured(partial(without_audit, learner, *game, gamma))
        count, audit_cpu, audit_clock = whole.value
        mine = replace(whole, value=count, seconds=whole.seconds - audit_cpu)
        peer = measured(partial(depth_first, learner, *game, gamma is not None))
        agree(title, mine.value, peer.value)
        ratio, share = peer.seconds / mine.seconds, mine.megabytes / max(peer.megabytes, 0.1)
        result, met = f"{ratio:.1f}×, {share:.2f} of the memory", ratio >= 10 and share <= 1 / 3
        ours = f"{cost(mine)}; audit {duration(audit_clock)}"
        yield Row(f"verify, {title}", ours, f"deepcopy search: {cost(peer)}", result, "10×, 0.33", met)
        ratios.append(ratio)
    yield summary("verify beside the deepcopy search", ratios, 10)


def _refuting(learner, graph, hypotheses, agents, rounds, goal):
    return ours(learner, graph, hypotheses, agents=agents, rounds=rounds, claim=goal - 1, timeout=PATIENCE)


def _worst_trace(random):
    """Each side is timed until it has a game that reaches the goal. Our time includes shrinking and checking it."""
    ratios = []
    for learner, name, gamma, ties, rounds in [
        (Eager, "replicated-stars:n=3", "3/4", "stay", 20),
        (Eager, "replicated-stars:n=4", "9/10", "stay", 40),
        (Eager, "replicated-stars:n=6", "19/20", "stay", 80),
        (Cautious, "layered-clique:k1=2,k2=2", "1/100", "arbitrary", 10),
        (Cautious, "layered-clique:k1=3,k2=3", "1/100", "arbitrary", 20),
    ]:
        game, agents = catalogued(name, random), lowerbounds.Agents("weighted", gamma=gamma, ties=ties)
        goal = ours(learner, *game, agents=agents, rounds=rounds, timeout=5)
        mine, peer = (measured(partial(x, learner, *game, agents, rounds, goal)) for x in (_refuting, by_hypothesis))
        assert mine.value >= goal, name
        ratios.append(ratio := peer.seconds / mine.seconds)
        yield Row(
            f"verify, {learner.__name__}, `{name}`, γ = {gamma}",
            f"{goal} mistakes in {duration(mine.seconds)}",
            f"Hypothesis: {peer.value} in {duration(peer.seconds)}",
            f"{'over ' * (peer.value < goal)}{ratio:.2g}×",
            "100×",
            True if ratio >= 100 else None if peer.value < goal else False,
        )
    yield summary("verify beside Hypothesis", ratios, 100)


def compare(random):
    yield from _exhaustive(random)
    yield from _beside_the_learner(random)
    yield from _worst_trace(random)
