"""Finding the mechanism, the bandit instance, the arms' strategies or the claim that a user has named or passed."""

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.instances import INSTANCES, LARGEST, Instance, instance_from
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.simulation import ArmStrategy
from lowerbounds.bandits.tactics import HONEST, PRESETS, Features, Tactic
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_json
from lowerbounds.core.numbers import Number, exact
from lowerbounds.core.specs import bind, looks_like_path, parse_spec, signature_of
from lowerbounds.submissions.resolving import Factory, Interface, has_methods, resolve

type CodeLike = PathLike | Callable[..., Any]
type InstanceLike = PathLike | Mapping[str, Any]
type ArmsLike = CodeLike | Sequence[CodeLike] | Mapping[int, CodeLike]

STRATEGY_NAMES = (*PRESETS, "features")

_HINT = "Or give a file, as mine.py:Name."
_MECHANISM = Interface(
    "mechanism",
    "a class with select(self, reports) and update(self, arm, reward)",
    has_methods("select", "update"),
    _HINT,
)
_STRATEGY = Interface("strategy", "a class with report(self, mean, rivals)", has_methods("report"), _HINT)


def mechanism(given: CodeLike) -> Factory:
    """A built-in name, `file.py:Name` or a class."""
    return resolve(given, _MECHANISM, MECHANISMS)


def instance(given: InstanceLike) -> tuple[str, Instance, dict[str, Any]]:
    """A name for the instance, the instance, and its parameters."""
    if isinstance(given, Mapping):
        listed = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in given.items()}
        built = instance_from(listed)
        return f"{built.arms} arms", built, {}
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"An instance is a name, a file, or a dict such as {{'means': [0.6, 0.4]}}, not {given!r}.")
    name = os.fspath(given)
    head = name.partition(":")[0]
    if head not in INSTANCES:
        if not (os.path.exists(name) or looks_like_path(name)):
            raise InputError(f"{unknown('bandit instance', head, INSTANCES)} No such file exists either.")
        return name, in_file(name, read_json(name)), {}
    factory, texts = INSTANCES[head], parse_spec(name).parameters
    values = {key: _real(texts[key], key) if key != "k" else value for key, value in bind(factory, texts, head).items()}
    return name, factory(**values), _defaults(factory) | values


def in_file(path: PathLike, content: object) -> Instance:
    try:
        return instance_from(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _real(text: str, what: str) -> float:
    if abs(number := exact(text, what)) > LARGEST:
        raise InputError(f"{what} is too large: {text[:40]}.")
    return float(number)


def _defaults(factory: Callable[..., Any]) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in signature_of(factory).parameters.items()}


def strategy(given: CodeLike, game: BanditGame) -> ArmStrategy:
    spec = parse_spec(given) if isinstance(given, str) else None
    if spec is None or spec.file is not None or spec.name not in STRATEGY_NAMES:
        return resolve(given, _STRATEGY, dict.fromkeys(STRATEGY_NAMES))
    if spec.name == "honest":
        if spec.parameters:
            raise InputError("honest takes no parameters.")
        return HONEST
    if (spec.name == "features") == game.theta_known:
        fitting = "inflate, bid, overbid or pool" if game.theta_known else "features"
        raise InputError(f"{spec.name} does not fit this instance, where {game.rules().split(';')[0]}. Use {fitting}.")
    if spec.name == "features":
        y = bind(Features, spec.parameters, "features") and spec.parameters["y"].split("/")
        if len(y) != game.instance.dimension:
            raise InputError(f"y needs {game.instance.dimension} numbers with / between them, not {len(y)}.")
        return Features(tuple(_real(each, "y") for each in y))
    values = {key: _real(spec.parameters[key], key) for key in bind(Tactic, spec.parameters, str(spec.name))}
    for key, value in values.items():
        low, high = {"by": (-1, 1), "budget": (0, LARGEST)}.get(key, (0, 1))
        if not low <= value <= high:
            raise InputError(f"In {given}, {key} must lie in [{low:g}, {high:g}].")
    tactic = Tactic(**PRESETS[str(spec.name)][0] | values)
    if tactic.by < 0 and not game.under_reporting:
        raise InputError(f"{given} may report less than its mean, so it needs --under-reporting.")
    if "over" in tactic.changed and not game.see_rivals:
        raise InputError(f"{given} looks at the other arms' means, so it needs --see-rivals.")
    return tactic


def strategies(given: ArmsLike | None, game: BanditGame) -> list[ArmStrategy]:
    """One for each arm, from one for all, one for each, or some under their numbers (from 1), as in `2=bid`."""
    count = game.instance.arms
    numbered: list[tuple[Any, CodeLike]] = list(given.items()) if isinstance(given, Mapping) else []
    plain: list[CodeLike] = []
    if given is not None and not isinstance(given, Mapping):
        for each in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
            if isinstance(each, str) and (match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(.*)", each, re.DOTALL)):
                numbered.append((int(match[1]), match[2]))
            else:
                plain.append(each)
    if len(plain) > 1 and (numbered or len(plain) != count):
        raise InputError(f"There are {count} arms. Give one strategy for all, one for each, or number them: 2=bid.")
    chosen = [strategy(each, game) for each in plain or ["honest"]] * (1 if len(plain) > 1 else count)
    for number, each in numbered:
        if not isinstance(number, int) or not 1 <= number <= count:
            raise InputError(f"There is no arm {number!r}: they are numbered from 1 to {count}.")
        if [other for other, _ in numbered].count(number) > 1:
            raise InputError(f"Arm {number} is given more than one strategy.")
        chosen[number - 1] = strategy(each, game)
    return chosen


def bound(expression: Number, game: BanditGame, parameters: Mapping[str, Any]) -> Claim:
    """Arithmetic on T, K, d, and the numeric parameters of the instance and the mechanism."""
    values = _defaults(game.mechanism.create) | dict(game.mechanism.parameters) | dict(parameters)
    values |= {"T": game.rounds, "K": game.instance.arms, "d": game.instance.dimension}
    numeric = {key: value for key, value in values.items() if type(value) in (int, float, Fraction)}
    variables = {key: partial(exact, value, key) for key, value in numeric.items()}
    return evaluate(expression, variables, math.ceil(game.rounds * max(1, game.instance.regret_range[1])))


def claim(text: Number, about: Sequence[str], game: BanditGame, parameters: Mapping[str, Any]) -> tuple[str, Claim]:
    """What `regret <= EXPR` bounds, and by how much. A bare EXPR bounds `about[0]`."""
    *left, right = re.split(r"<=|≤|<", str(text), maxsplit=1)
    subject = re.sub(r"[\s_-]+", "-", left[0].strip().lower()) if left else about[0]
    if subject not in about or re.search(r"[<>=≤≥]", right):
        forms = " or ".join(f"'{each} <= EXPR'" for each in about)
        raise InputError(f"Cannot read the claim {str(text)[:80]!r}. This command takes {forms}.")
    limit = bound(right, game, parameters)
    return subject, replace(limit, vacuous=limit.value >= game.rounds) if subject == "gain" else limit
