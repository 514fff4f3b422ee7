"""The built-in mechanisms beside plain Python loops that do the same job.

Both sides play honest arms, and are timed in CPU seconds for each round of one run. We play 1,000 runs; a
loop's speed does not depend on the number of runs, so it plays fewer. Their mean regret and selections must agree.
"""

import math
import random
import statistics
import time
from operator import mul

from measure import Row, duration

from lowerbounds import bandits

RUNS = 1000
REPEATS = 3


def means_loop(situations, rounds, rng, trigger):
    """`ggtm`, or `greedy` without the trigger. Returns the regret and the selections."""
    situations = [(means, max(means)) for means in situations]
    count, uniform, sqrt = len(situations), rng.random, math.sqrt
    alive = list(range(len(situations[0][0])))
    plays, excess, regret = [0] * len(alive), [0.0] * len(alive), 0.0
    width = 2 * sqrt(math.log(rounds))
    for _ in range(rounds):
        means, best = situations[int(uniform() * count)]
        top, leaders = -1.0, []
        for arm in alive:
            report = means[arm]
            if report > top:
                top, leaders = report, [arm]
            elif report == top:
                leaders.append(arm)
        if not leaders:
            regret += best
            continue
        arm = leaders[0] if len(leaders) == 1 else rng.choice(leaders)
        reward = uniform() < means[arm]
        regret += best - means[arm]
        plays[arm] += 1
        if trigger:
            excess[arm] += top - reward
            if excess[arm] > width * sqrt(plays[arm]):
                alive.remove(arm)
    return regret, plays


def linear_loop(rounds, rng, trigger):
    """`optgtm`, or `linucb` without the trigger, with V⁻¹ kept up to date by rank-one steps."""
    d, theta = 5, (1, 1, 0.8, 1, 1)
    features = [[0.1 if i == j else -0.1 for j in range(d)] for i in range(4)]
    beta = d + math.sqrt(2 * math.log(rounds) + d * math.log(1 + rounds * d))
    models = [([[float(i == j) for j in range(d)] for i in range(d)], [0.0] * d) for _ in features]
    models = models if trigger else models[:1] * 4
    alive, plays, excess, regret = [0, 1, 2, 3], [0] * 4, [0.0] * 4, 0.0
    for _ in range(rounds):
        common = [2 * rng.random() - 1 for _ in range(d)]
        contexts = [list(map(mul, common, y)) for y in features]
        means = [sum(map(mul, theta, x)) for x in contexts]
        offers = []
        for arm in alive:
            x, (inverse, guess) = contexts[arm], models[arm]
            direction = [sum(map(mul, row, x)) for row in inverse]
            variance, estimate = sum(map(mul, direction, x)), sum(map(mul, guess, x))
            offers.append((estimate + beta * math.sqrt(variance), rng.random(), arm, estimate, variance, direction))
        upper, _, arm, estimate, variance, direction = max(offers)
        reward = rng.gauss(means[arm], 0.5)
        regret += max(means) - means[arm]
        plays[arm] += 1
        inverse, guess = models[arm]
        for i, entry in enumerate(direction):
            gain = entry / (1 + variance)
            guess[i] += gain * (reward - estimate)
            inverse[i] = [v - gain * u for v, u in zip(inverse[i], direction, strict=True)]
        if trigger:
            excess[arm] += 2 * estimate - upper - reward
            if excess[arm] > 2 * math.sqrt(plays[arm] * math.log(rounds)):
                alive.remove(arm)
    return regret, plays


FIVE_ARMS = [[0.7 if i == j else 0.3 for i in range(5)] for j in range(5)]
JOBS = [  # mechanism, instance, rounds, the loop's runs, the loop
    ("greedy", "sym:k=5", 10_000, 40, lambda rounds, rng: means_loop(FIVE_ARMS, rounds, rng, False)),
    ("ggtm", "sym:k=5", 10_000, 40, lambda rounds, rng: means_loop(FIVE_ARMS, rounds, rng, True)),
    ("linucb", "linear", 1000, 20, lambda rounds, rng: linear_loop(rounds, rng, False)),
    ("optgtm", "linear", 1000, 20, lambda rounds, rng: linear_loop(rounds, rng, True)),
]


def timed(function, *arguments, **options):
    started = time.process_time()
    answer = function(*arguments, **options)
    return time.process_time() - started, answer


def race(mechanism, instance, rounds, loop_runs, loop):
    ours = peer = math.inf
    for _ in range(REPEATS):
        seconds, result = timed(bandits.run, mechanism, instance, rounds=rounds, runs=RUNS)
        ours = min(ours, seconds)
        seconds, games = timed(lambda: [loop(rounds, random.Random(seed)) for seed in range(loop_runs)])
        peer = min(peer, seconds * RUNS / loop_runs)
    columns = zip(*([regret, *plays] for regret, plays in games), strict=True)
    for mean, sample in zip([result.regret, *result.selections], columns, strict=True):
        if abs(mean - statistics.fmean(sample)) > 5 * statistics.stdev(sample) / math.sqrt(loop_runs) + 1e-6:
            raise AssertionError(f"{mechanism} on {instance}: we give {mean}, and the loop {statistics.fmean(sample)}")
    job, ratio = f"bandit run, {mechanism} on {instance}, {RUNS:,} runs of {rounds:,} rounds", peer / ours
    return Row(job, duration(ours), f"plain loop: {duration(peer)}", f"{ratio:.0f}×", "15×", ratio >= 15)


def compare(_):
    return (race(*job) for job in JOBS)
