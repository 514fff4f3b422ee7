"""`attack` in long games: our share of a round, and the price of exact weights."""

import math
import time
from functools import partial

import numpy as np
from learners import Cautious, Eager, Restless
from measure import Row, agree, measured

from lowerbounds import Problem
from lowerbounds.commands.setting import question_about
from lowerbounds.core.bits import members
from lowerbounds.game.referee import Referee
from lowerbounds.learners.handle import LearnerFactory, LearnerHandle
from lowerbounds.search.attacking import play_proof

ROUNDS = 20_000


def _game(learner, question):
    """The game alone, without the check and the replay that follow it."""
    referee = Referee(question.rules)
    with LearnerHandle(LearnerFactory("learner", learner), question.rules) as handle:
        started = time.process_time()
        play_proof(question, handle, referee, None)
        return time.process_time() - started, referee


def _share(learner, name, options):
    """Microseconds a round: ours, the learner's own, and one pass over each classifier."""
    _, question = question_about(name, **options)
    whole, referee = _game(learner, question)
    nodes, numbers = question.instance.nodes, question.instance.numbers
    handle, own, reading = learner(Problem(question.instance, question.agents)), 0.0, 0.0
    for _, step, _ in referee.rounds:
        started = time.perf_counter()
        classifier = handle.classifier()
        handle.update(nodes[step.node], step.label)
        middle = time.perf_counter()
        [numbers[node] for node in classifier]
        own, reading = own + middle - started, reading + time.perf_counter() - middle
    return [1e6 * seconds / len(referee.rounds) for seconds in (whole - own, own, reading)]


def _weights(gamma, changing, random):
    """Microseconds a round to keep the weights and find one agent's best responses: exactly, and in float64."""
    _, question = question_about("replicated-stars:n=30", gamma=gamma)
    numbered, classifier, moves = question.instance.numbered, 0, []
    for _ in range(ROUNDS):
        classifier ^= (random.random() < changing) << random.randrange(numbered.size)
        moves.append((classifier, random.randrange(numbered.size)))

    started, memory, exact = time.process_time(), Referee(question.rules).memory[0], []
    for classifier, agent in moves:
        exact.append(memory.destinations(agent, classifier))
        memory = memory.after(classifier)
    middle = time.process_time()
    weights, discount, size = np.zeros(numbered.size), float(question.agents.gamma), math.ceil(numbered.size / 8)
    neighbours, rounded = [np.array(nodes) for nodes in numbered.successors], []
    for classifier, agent in moves:
        near = weights[neighbours[agent]]
        rounded.append(neighbours[agent][near >= near.max() - 1e-9])
        bits = np.frombuffer(classifier.to_bytes(size, "little"), np.uint8)
        weights = discount * weights + np.unpackbits(bits, count=numbered.size, bitorder="little")
    ended = time.process_time()
    within = sum(set(members(best)) <= set(nodes) for best, nodes in zip(exact, rounded, strict=True))
    agree("best responses, which floats may only add to", ROUNDS, within)
    return [1e6 * seconds / ROUNDS for seconds in (middle - started, ended - middle)]


def compare(random):
    m = random.randint(7, 9)
    for title, learner, name, options in [
        ("Cautious, tree 32×32", Cautious, "layered-tree:k1=32,k2=32", {"rounds": ROUNDS}),
        ("Restless, tree 8×8", Restless, "layered-tree:k1=8,k2=8,d=40", {"rounds": ROUNDS}),
        (f"Restless, rook {m}×{m}, γ = 1/2", partial(Restless, width=1), f"rook:m={m}", {"rounds": ROUNDS}),
        (
            f"Restless, rook {m}×{m}, γ = 99/100",
            partial(Restless, width=1),
            f"rook:m={m}",
            {"rounds": ROUNDS, "gamma": "99/100"},
        ),
        ("Eager, 30 stars, γ = 999/1000", Eager, "replicated-stars:n=30", {"rounds": ROUNDS, "gamma": "999/1000"}),
    ]:
        ours, own, reading = measured(partial(_share, learner, name, options)).value
        allowed = 20 + 2 * reading
        result = f"{ours:.0f} µs"
        yield Row(
            f"attack, {title}",
            f"{result} a round",
            f"the learner: {own:.1f} µs",
            result,
            f"{allowed:.0f} µs",
            ours <= allowed,
        )
    for gamma, changing in [("1/100", 1), ("99/100", 0.002), ("99/100", 1)]:
        exact, rounded = measured(partial(_weights, gamma, changing, random)).value
        ratio = exact / rounded
        job = f"exact weights, 90 nodes, γ = {gamma}, a change in {changing:.1%} of {ROUNDS:,} rounds"
        yield Row(
            job, f"{exact:.1f} µs a round", f"float64: {rounded:.1f} µs", f"{ratio:.1f}× the time", "2×", ratio <= 2
        )
