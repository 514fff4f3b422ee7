"""The most expected mistakes that any adversary gets from one randomized learner, with its strategy as the witness."""

import math
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from msgspec import structs

from lowerbounds.core.budget import Budget, OutOfBudget
from lowerbounds.core.numbers import fraction_text
from lowerbounds.formats.strategy_file import AdversaryStrategy, Outcome, StrategyTurn
from lowerbounds.game.engines import EVERY_VARIANT, Engine
from lowerbounds.game.instance import Instance
from lowerbounds.learners.handle import LearnerHandle
from lowerbounds.search.audit import NumberedRounds
from lowerbounds.search.decision_process import DecisionProcess
from lowerbounds.search.policies import AtEveryLength, Policy, Value, WithinHorizon
from lowerbounds.search.question import Question, Scope, Witness, retried
from lowerbounds.search.random_walk import random_walks
from lowerbounds.search.replay import certify
from lowerbounds.search.strategy_plays import sampled_plays

RANDOMIZED = Engine(
    "The search against a randomized learner", ("revealed-std", "revealed-arb", "weighted"), EVERY_VARIANT
)

_STATES_OF_A_FIRST_LOOK = 400
"""If these already refute the claim, a search that has not closed goes no further."""


@dataclass(frozen=True)
class WorstExpectation:
    value: Value
    scope: Scope
    rounds: int | None
    """The horizon, if the scope is `horizon`."""
    stopped: str | None
    witness: Witness
    """A likely play, in a trace that also holds the strategy."""
    games: list[NumberedRounds]


def worst_against_draws(question: Question, handle: LearnerHandle, budget: Budget) -> WorstExpectation:
    return retried(handle, budget, lambda: _witnessed(question, handle, *_best_policy(question, handle, budget)))


def exceeds_on_average(
    question: Question, handle: LearnerHandle, bound: float | Fraction, budget: Budget
) -> tuple[bool | None, float]:
    """A quick screening, as `worst_case.exceeds` is for a deterministic learner."""

    def attempt() -> tuple[bool | None, float]:
        policy, process, stopped = _best_policy(question, handle, budget)
        if handle.has_invariant:
            random_walks(question, handle, process, long=False)
        process.automaton.require_pure_memos()
        value = policy.value(0, 0)
        return True if value > bound else None if stopped or handle.has_invariant else False, float(value)

    return retried(handle, budget, attempt)


def _best_policy(
    question: Question, handle: LearnerHandle, budget: Budget
) -> tuple[Policy, DecisionProcess, str | None]:
    """With the limit that ended the search, if it did not finish."""
    RANDOMIZED.require(question.rules)
    expanding, stopped = budget.part(1 / 2), None
    process = DecisionProcess(question, handle, expanding)
    try:
        if question.claim is not None and question.rounds is None:
            process.expand(None, _STATES_OF_A_FIRST_LOOK)
            if not process.is_closed:
                (early := WithinHorizon(process)).extend(len(process.within) - 1, budget)
                if early.value(0, 0) > question.claim.value:
                    budget.states = expanding.states
                    return early, process, "the claim's refutation"
        process.expand(question.rounds)
    except OutOfBudget as limit:
        stopped = str(limit)
    budget.states = expanding.states
    policy = AtEveryLength(process) if process.is_closed and question.rounds is None else WithinHorizon(process)
    try:
        if isinstance(policy, AtEveryLength):
            policy.improve(budget)
        else:
            policy.extend(len(process.within) - 1 if stopped or not question.rounds else question.rounds, budget)
    except OutOfBudget as limit:
        stopped = stopped or str(limit)
    return policy, process, stopped


def _strategy(policy: Policy, instance: Instance) -> AdversaryStrategy:
    """The turns that the policy can reach while mistakes are still to come. If they are endless, only those."""
    numbers: dict[tuple[int, int], int] = {}
    pending, classifiers, turns = list[tuple[int, int]](), dict[int, int](), list[StrategyTurn]()
    is_endless = policy.value(0, 0) == math.inf

    def turn_of(state: int, played: int) -> int | None:
        if (key := (state, played * (policy.rounds is not None))) not in numbers:
            if not (value := policy.value(*key)) or (is_endless and value < math.inf):
                return None
            numbers[key] = len(pending)
            pending.append(key)
        return numbers[key]

    turn_of(0, 0)
    for state, played in pending:  # it grows as turns are found
        action, chosen = policy.move(state, played)
        outcomes = []
        for chance, classifier, options in action.draws:
            option, place = chosen[tuple(options)], classifiers.setdefault(classifier, len(classifiers))
            following = turn_of(option[1], played + 1)
            outcomes.append(Outcome(fraction_text(chance), place, instance.names[options[option]], following))
        expected = "inf" if is_endless else fraction_text(policy.value(state, played))
        turns.append(StrategyTurn(instance.names[action.agent], 1 if action.label else 0, expected, outcomes))
    return AdversaryStrategy(turns, list(map(instance.named, classifiers)), policy.rounds or None)


def _witnessed(
    question: Question, handle: LearnerHandle, policy: Policy, process: DecisionProcess, stopped: str | None
) -> WorstExpectation:
    value, strategy = policy.value(0, 0), _strategy(policy, question.instance)
    plays = sampled_plays(question.referee, handle, strategy, Random(question.seed))
    games = [*(rounds for _, rounds in plays), *random_walks(question, handle, process, long=True)]
    for rounds in games:
        process.automaton.confirm(rounds)
    likely = min(
        (game for game, _ in plays), key=lambda game: (abs(game.mistakes - min(value, 10**9)), len(game.rounds))
    )
    trace = structs.replace(question.trace(likely, handle.factory.name), strategy=strategy)
    witness = Witness(trace, likely.mistakes, certify(trace, handle, likely.mistakes).target)
    scope: Scope = "unbounded" if value == math.inf else "exact" if policy.rounds is None else "horizon"
    if stopped is not None and (question.rounds is not None or not policy.rounds):
        scope = "at-least"
    horizon = policy.rounds if scope == "horizon" else None
    return WorstExpectation(value, scope, horizon, stopped, witness, games)
