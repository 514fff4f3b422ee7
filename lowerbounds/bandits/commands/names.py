"""Finding the mechanism, the bandit instance or the claim that a user has named or passed."""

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
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_json
from lowerbounds.core.numbers import Number, exact
from lowerbounds.core.specs import bind, looks_like_path, parse_spec, signature_of
from lowerbounds.submissions.resolving import Factory, Interface, has_methods, resolve

type CodeLike = PathLike | Callable[..., Any]
type InstanceLike = PathLike | Mapping[str, Any]
type ArmsLike = CodeLike | Sequence[CodeLike] | Mapping[int, CodeLike]

_MECHANISM = Interface(
    "mechanism",
    "a class with select(self, reports) and update(self, arm, reward)",
    has_methods("select", "update"),
    "Or give a file, as mine.py:Name.",
)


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
    values = {key: real(texts[key], key) if key != "k" else value for key, value in bind(factory, texts, head).items()}
    return name, factory(**values), _defaults(factory) | values


def in_file(path: PathLike, content: object) -> Instance:
    try:
        return instance_from(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def real(text: str, what: str, largest: float = LARGEST) -> float:
    if abs(number := exact(text, what)) > largest:
        raise InputError(f"{what} is too large: {text[:40]}.")
    return float(number)


def _defaults(factory: Callable[..., Any]) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in signature_of(factory).parameters.items()}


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
    return subject, replace(limit, vacuous=limit.value >= game.rounds) if subject.endswith("gain") else limit
