"""Turning the options that commands share into a `Question` for the engines: the game, the learner and the claim."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypedDict

from lowerbounds.adversaries.construction import Construction
from lowerbounds.api.catalogue import constructions
from lowerbounds.commands.names import ClassLike, InstanceLike, instance_named
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError
from lowerbounds.core.limits import within_limit
from lowerbounds.core.notices import no_effect
from lowerbounds.core.numbers import Number, exact, is_number, whole, written
from lowerbounds.core.specs import signature_of
from lowerbounds.game.agents import Agents
from lowerbounds.game.rules import Rules
from lowerbounds.game.variant import PLAIN, Variant
from lowerbounds.learners.handle import LearnerFactory
from lowerbounds.learners.optimal import optimal
from lowerbounds.search.question import Question


class GameOptions(TypedDict, total=False):
    """Which game is meant. Each has the meaning of the command line's option of that name."""

    hypotheses: ClassLike | None
    """The class for a networkx graph or a data file: the hypotheses, a JSON file, or a name such as `singletons`."""
    agents: str | Agents | None
    gamma: Number | None
    ties: str | None
    rate: Number | None
    errors: int
    feedback: str
    rounds: int | None
    target: str | None
    seed: int


def question_about(
    source: InstanceLike,
    *,
    hypotheses: ClassLike | None = None,
    agents: str | Agents | None = None,
    gamma: Number | None = None,
    ties: str | None = None,
    rate: Number | None = None,
    errors: int = 0,
    feedback: str = PLAIN.feedback,
    rounds: int | None = None,
    target: str | None = None,
    seed: int = 0,
) -> tuple[str, Question]:
    """A name for the instance, and the question."""
    if rounds is not None:
        rounds = whole(rounds, "rounds", 1)
        within_limit("rounds", rounds)
    name, instance, construction = instance_named(source, hypotheses)
    model = agents_for(instance.agents or Agents("revealed-arb"), agents, gamma, ties, rate)
    instance.targets(target)
    rules, title = Rules(instance, model, Variant(errors, feedback)), _title(name, construction)
    return name, Question(rules, construction, rounds, target, seed=whole(seed, "seed", 0), title=title)


def _title(name: str, construction: Construction | None) -> str | None:
    """A built-in name, or a file's name without its folder."""
    if construction is None:
        return None
    file = re.search(r"[^/\\]*\.py(:\w+(?=:|$))?", name)
    return next((key for key, kind in constructions().items() if kind is type(construction)), file and file[0])


def agents_for(
    default: Agents, agents: str | Agents | None, gamma: Number | None, ties: str | None, rate: Number | None
) -> Agents:
    model = default.overridden(agents, gamma=gamma, ties=ties, rate=rate)
    if ties is not None and model.ties is None:
        no_effect("--ties", f"{model.model} agents have their own rule for ties, unless they stay")
    return model


def bound_for(
    question: Question,
    expression: Number,
    learner: LearnerFactory | None = None,
    named: Mapping[str, str] | None = None,
) -> Claim:
    """The value of a claim in this game. The instance's names hide the learner's parameters."""
    instance, construction = question.instance, question.construction
    known: dict[str, Any] = {} if learner is None else _parameters(learner)
    known |= named or {}
    known |= {"d": instance.copies, **({} if construction is None else construction.parameters)}
    known |= {"gamma": question.agents.gamma, "T": question.rounds, "OPT": question.rules.variant.errors}
    variables: dict[str, Callable[[], int | Fraction]] = {
        name: partial(exact, value, name) for name, value in known.items() if is_number(str(value))
    }
    for name, field in {"k_in": "k_in", "k_out": "k_out", "ldim": "ldim", "H": "size"}.items():
        variables[name] = partial(getattr, instance, field)
    return evaluate(expression, variables, question.rounds)


def with_claim(question: Question, expression: Number | None, learner: LearnerFactory | None) -> Question:
    return question if expression is None else replace(question, claim=bound_for(question, expression, learner))


def lower_bound_for(question: Question, expression: Number) -> Claim:
    """The value of `--at-least` in this game."""
    bound = bound_for(question, expression)
    if abs(bound.value) > 10**15:
        raise InputError(f"--at-least may be at most 10^15, not {written(bound.value)}.")
    return replace(bound, vacuous=False)


def with_horizon(learner: LearnerFactory, question: Question) -> LearnerFactory:
    """The learner `optimal` is told the number of rounds that the user asks about. Others are unchanged."""
    if learner.create is not optimal or "rounds" in learner.parameters or question.rounds is None:
        return learner
    name = f"optimal:{'randomized=true,' * bool(learner.parameters.get('randomized'))}rounds={question.rounds}"
    return LearnerFactory(name, optimal, {**learner.parameters, "rounds": question.rounds})


def note_if_nothing_is_random(question: Question, **options: object) -> None:
    """Warn about each of these options that is given although nothing is left to chance."""
    for name, value in options.items():
        if value is not None and not question.has_chance:
            no_effect(f"--{name}", f"{question.agents.model} agents leave nothing to chance")


def _parameters(learner: LearnerFactory) -> dict[str, Any]:
    call = signature_of(learner.create).bind(None, **learner.parameters)
    call.apply_defaults()
    return {**call.arguments, **learner.parameters}
