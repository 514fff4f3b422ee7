"""The game written naively, straight from the paper's definitions. It imports nothing from lowerbounds.

A game here is a dict from each node to its neighbours (itself included) and a list of sets of positives.
"""

import copy
import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import z3


def neighbours_of(graph):
    return {x: sorted({x, *graph[x]}) for x in graph}


def true_label(neighbours, hypothesis, agent):
    return int(any(v in hypothesis for v in neighbours[agent]))


def destinations(neighbours, agent, classifier, weights, model, ties=None):
    if ties == "stay" and model != "weighted":
        return [agent] if agent in classifier else [v for v in neighbours[agent] if v in classifier] or [agent]
    if model == "revealed-std":
        return [v for v in neighbours[agent] if v in classifier] or [agent]
    score = {v: int(v in classifier) if model == "revealed-arb" else weights[v] for v in neighbours[agent]}
    best = [v for v in score if score[v] == max(score.values())]
    return [agent] if ties == "stay" and agent in best else best


def next_weights(weights, classifier, gamma):
    return {v: (gamma or 0) * w + (v in classifier) for v, w in weights.items()}


def shown(neighbours, target, classifier, weights, model, ties):
    """Every (node, label) that some agent and tie-break give under this target."""
    return {
        (v, true_label(neighbours, target, x))
        for x in neighbours
        for v in destinations(neighbours, x, classifier, weights, model, ties)
    }


def worst_within(learner, neighbours, hypotheses, rounds, model, gamma=None, ties=None):
    """The most mistakes in `rounds` rounds, over every target, agent and tie-break. `learner.state` is hashable."""

    def for_target(target):
        known = {}

        def value(learner, weights, left):
            key = (learner.state, tuple(weights.values()), left)
            if left and key not in known:
                classifier = set(learner.classifier())
                after = next_weights(weights, classifier, gamma)
                results = []
                for node, label in shown(neighbours, target, classifier, weights, model, ties):
                    twin = copy.copy(learner)
                    twin.update(node, label)
                    results.append(((node in classifier) != label) + value(twin, after, left - 1))
                known[key] = max(results)
            return known.get(key, 0)

        return value(learner, dict.fromkeys(neighbours, Fraction(0)), rounds)

    return max(map(for_target, hypotheses))


def worst_ever(learner, neighbours, hypotheses, model, gamma=None, ties=None):
    """The same over every length, or infinity, by Bellman-Ford. Weights are replaced by ranks, so γ ≤ 1/2."""

    def ranks(old, classifier):
        keys = {v: (v in classifier, old[v] if gamma else 0) for v in old}
        return {v: sorted(set(keys.values())).index(keys[v]) for v in old}

    def for_target(target):
        start = (learner.state, (0,) * len(neighbours))
        edges, pending = {}, [start]
        while pending:
            state = pending.pop()
            if state in edges:
                continue
            here = copy.copy(learner)
            here.state, weights = state[0], dict(zip(neighbours, state[1], strict=True))
            classifier = set(here.classifier())
            edges[state] = []
            for node, label in shown(neighbours, target, classifier, weights, model, ties):
                twin = copy.copy(here)
                twin.update(node, label)
                following = (twin.state, tuple(ranks(weights, classifier).values()))
                edges[state].append((following, (node in classifier) != label))
                pending.append(following)
        values = dict.fromkeys(edges, 0)
        for _ in range(len(edges) + 1):
            better = {state: max(mistake + values[to] for to, mistake in edges[state]) for state in edges}
            if better == values:
                return values[start]
            values = better
        return math.inf

    return max(map(for_target, hypotheses))


def probabilities(neighbours, agent, counts, model, rate):
    nodes = neighbours[agent]
    if model == "mult-weights":
        total = sum(math.exp(rate * counts[v]) for v in nodes)
        return {v: math.exp(rate * counts[v]) / total for v in nodes}
    best = [v for v in nodes if counts[v] == max(counts[u] for u in nodes)]
    return {v: rate / len(nodes) + (1 - rate) * (v in best) / len(best) for v in nodes}


def worst_expected(learner, neighbours, hypotheses, rounds, model, rate_at):
    """Expectimax over named agents, with the target left open."""

    def value(learner, counts, alive, t):
        if t > rounds:
            return 0
        classifier = set(learner.classifier())
        results = []
        for agent in neighbours:
            for label in {true_label(neighbours, h, agent) for h in alive}:
                left = [h for h in alive if true_label(neighbours, h, agent) == label]
                total = 0
                for node, chance in probabilities(neighbours, agent, counts, model, rate_at(t)).items():
                    twin = copy.copy(learner)
                    twin.update(node, label)
                    later = value(twin, next_weights(counts, classifier, 1), left, t + 1)
                    total += chance * (((node in classifier) != label) + later)
                results.append(total)
        return max(results)

    return value(learner, dict.fromkeys(neighbours, 0), hypotheses, 1)


def charged(neighbours, hypotheses, errors, agents, label):
    """Each hypothesis's errors, with one more if it gives none of these agents the label."""
    return tuple(
        count + all(true_label(neighbours, h, x) != label for x in agents)
        for h, count in zip(hypotheses, errors, strict=True)
    )


def is_valid(trace):
    """True if a trace of one copy, as JSON, is legal and its target (or some hypothesis) realizes it."""
    instance, agents = trace["instance"], trace["agents"]
    neighbours = {x: [x, *(v for u, v in instance["edges"] if u == x)] for x in instance["nodes"]}
    fitting = [set(h) for h in instance["hypotheses"].values() if set(h) == set(trace.get("target", h))]
    weights, classifier, errors = dict.fromkeys(neighbours, 0), set(), [0] * len(fitting)
    for each in trace["rounds"]:
        if classifier & set(each["added"]) or set(each["removed"]) - classifier:
            return False
        classifier = classifier - set(each["removed"]) | set(each["added"])
        legal = destinations(neighbours, each["agent"], classifier, weights, agents["model"], agents.get("ties"))
        if each["observed"] not in legal:
            return False
        errors = charged(neighbours, fitting, errors, [each["agent"]], each["label"])
        weights = next_weights(weights, classifier, Fraction(agents.get("gamma", 0)))
    return any(count <= trace.get("errors", 0) for count in errors)


@cache
def ldim(hypotheses):
    """The Littlestone dimension of a frozenset of frozensets."""
    splits = [frozenset(h for h in hypotheses if v in h) for v in frozenset().union(*hypotheses)]
    return max((1 + min(ldim(ones), ldim(hypotheses - ones)) for ones in splits if ones != hypotheses), default=0)


def best_value(neighbours, hypotheses, model, gamma=None, ties=None, rounds=None):
    """The value over all learners, trying every classifier in every position, by value iteration.

    Without `rounds`, weights are replaced by ranks, so γ ≤ 1/2.
    """
    nodes = list(neighbours)
    classifiers = [{v for i, v in enumerate(nodes) if mask >> i & 1} for mask in range(2 ** len(nodes))]

    @cache
    def options(alive, weights):
        """For each classifier, the (mistake, next position) of each observation."""
        weights, found = dict(zip(nodes, weights, strict=True)), []
        for classifier in classifiers:
            after = next_weights(weights, classifier, Fraction(1, 2) if gamma and not rounds else gamma)
            after = list(after.values()) if gamma is not None else [0] * len(nodes)
            if not rounds:  # ranks, scaled to stay below 1
                after = [Fraction(sorted(set(after)).index(w), len(nodes)) for w in after]
            shows = {h: shown(neighbours, h, classifier, weights, model, ties) for h in alive}
            found.append(
                [
                    (
                        (node in classifier) != label,
                        (frozenset(h for h in alive if (node, label) in shows[h]), tuple(after)),
                    )
                    for node, label in set().union(*shows.values())
                ]
            )
        return found

    def best_reply(position, value_of):
        return min(max(mistake + value_of(to) for mistake, to in replies) for replies in options(*position))

    start = (frozenset(hypotheses), (0,) * len(nodes))
    if rounds:

        @cache
        def within(position, left):
            return left and best_reply(position, lambda to: within(to, left - 1))

        return within(start, rounds)
    values, pending = {}, [start]
    while pending:
        if (position := pending.pop()) not in values:
            values[position] = 0
            pending += [to for replies in options(*position) for _, to in replies]
    while (better := {position: best_reply(position, values.get) for position in values}) != values:
        values = better
    return values[start]


class Game(NamedTuple):
    """The game with label errors, feedback and draws. A position is each hypothesis's errors, and the weights."""

    neighbours: dict
    hypotheses: list
    model: str
    gamma: Fraction | None
    ties: str | None
    errors: int
    feedback: str

    def start(self):
        return (0,) * len(self.hypotheses), (0,) * len(self.neighbours)

    def classifiers(self):
        nodes = list(self.neighbours)
        return [frozenset(v for i, v in enumerate(nodes) if mask >> i & 1) for mask in range(2 ** len(nodes))]

    def destinations(self, agent, classifier, weights):
        weights = dict(zip(self.neighbours, weights, strict=True))
        return destinations(self.neighbours, agent, classifier, weights, self.model, self.ties)

    def after(self, weights, classifier):
        if self.gamma is None:
            return weights
        return tuple(self.gamma * w + (v in classifier) for v, w in zip(self.neighbours, weights, strict=True))

    def labelled(self, errors, agents):
        """Each label that these agents may show, with the errors after it."""
        for label in (0, 1):
            after = charged(self.neighbours, self.hypotheses, errors, agents, label)
            if min(after) <= self.errors:
                yield label, tuple(min(count, self.errors + 1) for count in after)

    def choices(self, learner, errors, weights):
        """For each agent and label: for each draw, its chance and the (mistake, next state) of each tie-break."""
        for agent in self.neighbours:
            asked = {"origin": agent} if self.feedback == "origin-first" else {}
            told = {} if self.feedback == "observed" else {"origin": agent}
            randomized = hasattr(learner, "distribution")
            pairs = learner.distribution(**asked) if randomized else [(1, learner.classifier(**asked))]
            for label, after in self.labelled(errors, [agent]):
                draws = []
                for chance, positives in pairs:
                    drawn, ties = frozenset(positives), []
                    for node in self.destinations(agent, drawn, weights):
                        twin = copy.copy(learner)
                        twin.update(node, label, **told, **({"drawn": drawn} if randomized else {}))
                        ties.append(((node in drawn) != label, (twin.state, after, self.after(weights, drawn))))
                    draws.append((chance, ties))
                yield draws

    def options_of(self, learner):
        @cache
        def options(state, errors, weights):
            here = copy.copy(learner)
            here.state = state
            return list(self.choices(here, errors, weights))

        return options

    def worst_within(self, learner, rounds):
        """The adversary names the agent and its label, then the classifier is drawn, and then it breaks the tie."""
        options = self.options_of(learner)

        @cache
        def value(state, left):
            return left and backed_up(options(*state), lambda following: value(following, left - 1))

        return value((learner.state, *self.start()), rounds)

    def worst_ever(self, learner, sweeps=300):
        """By value iteration in floats: the values after half of the sweeps, and after all. Needs γ = 0 or none."""
        options, start = self.options_of(learner), (learner.state, *self.start())
        values, pending, history = {}, [start], []
        while pending:
            if (state := pending.pop()) not in values:
                values[state] = 0.0
                pending += [to for draws in options(*state) for _, ties in draws for _, to in ties]
        floats = {x: [[(float(chance), ties) for chance, ties in draws] for draws in options(*x)] for x in values}
        for _ in range(sweeps):
            values = {state: backed_up(floats[state], values.get) for state in values}
            history.append(values[start])
        return history[sweeps // 2], history[-1]

    def best_within(self, rounds):
        """The value over deterministic learners, which know only what they were told."""

        def replies(errors, weights, classifier, agents, left):
            for node in self.neighbours:
                movers = [x for x in agents if node in self.destinations(x, classifier, weights)]
                for group in [[x] for x in movers] if self.feedback != "observed" else [movers] * bool(movers):
                    for label, after in self.labelled(errors, group):
                        yield ((node in classifier) != label) + value(after, self.after(weights, classifier), left - 1)

        @cache
        def value(errors, weights, left):
            return left and max(
                min(max(replies(errors, weights, classifier, agents, left)) for classifier in self.classifiers())
                for agents in self.possible_agents()
            )

        return value(*self.start(), rounds)

    def possible_agents(self):
        """What the learner may know of the agent before it chooses."""
        return [[x] for x in self.neighbours] if self.feedback == "origin-first" else [list(self.neighbours)]

    def best_randomized(self, rounds):
        """The value over randomized learners that are told origins, by one linear programme for each position."""
        classifiers = self.classifiers()

        def programme(errors, weights, agents, left):
            rows = [
                [
                    max((node in classifier) != label for node in self.destinations(agent, classifier, weights))
                    + value(after, self.after(weights, classifier), left - 1)
                    for classifier in classifiers
                ]
                for agent in agents
                for label, after in self.labelled(errors, [agent])
            ]
            optimizer, worst, chances = z3.Optimize(), z3.Real("worst"), z3.RealVector("chance", len(classifiers))
            optimizer.add(z3.Sum(chances) == 1, *(chance >= 0 for chance in chances))
            for row in set(map(tuple, rows)):
                optimizer.add(z3.Sum([z3.RealVal(cost) * p for cost, p in zip(row, chances, strict=True)]) <= worst)
            optimizer.minimize(worst)
            assert optimizer.check() == z3.sat
            return optimizer.model()[worst].as_fraction()

        @cache
        def value(errors, weights, left):
            return left and max(programme(errors, weights, agents, left) for agents in self.possible_agents())

        return value(*self.start(), rounds)


def backed_up(options, value_of):
    return max(
        sum(chance * max(mistake + value_of(to) for mistake, to in ties) for chance, ties in draws) for draws in options
    )
