"""From what the user typed or passed to a mechanism, a bandit instance, arms or a claim."""

import inspect
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from lowerbounds.api.catalogue import Entry
from lowerbounds.bandits.game import BanditGame, PlayerFactory
from lowerbounds.bandits.instances import INSTANCES, LARGEST, Instance, instance_from
from lowerbounds.bandits.mechanisms import MECHANISMS
from lowerbounds.bandits.simulation import ArmStrategy
from lowerbounds.bandits.tactics import HONEST, PRESETS, Features, Tactic
from lowerbounds.core.claims import Claim, evaluate
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_json
from lowerbounds.core.numbers import Number, exact
from lowerbounds.core.specs import bind, looks_like_path, parse_spec
from lowerbounds.submissions.loading import load_class

PlayerLike: TypeAlias = PathLike | Callable[..., Any]
InstanceLike: TypeAlias = PathLike | Mapping[str, Any]
ArmsLike: TypeAlias = PlayerLike | Sequence[PlayerLike] | Mapping[int, PlayerLike]

_METHODS = {
    "mechanism": {"select": "select(self, reports)", "update": "update(self, arm, reward)"},
    "strategy": {"report": "report(self, mean, rivals)"},
}


def _player(given: PlayerLike, kind: str, built_in: Mapping[str, Any]) -> PlayerFactory:
    shape = f"a class with {' and '.join(_METHODS[kind].values())}"

    def fits(factory: type) -> bool:
        return all(callable(getattr(factory, name, None)) for name in _METHODS[kind]) and not inspect.isabstract(
            factory
        )

    if isinstance(given, str | os.PathLike):
        name = os.fspath(given)
        spec = parse_spec(name)
        if spec.file is None and spec.name not in built_in:
            raise InputError(f"{unknown(kind, spec.name or name, built_in)} Or give a file, as mine.py:Name.")
        factory = load_class(spec.file, spec.name, kind, fits, shape) if spec.file else built_in[spec.name or ""]
        player = PlayerFactory(name, factory, bind(factory, spec.parameters, spec.file or spec.name or name, skip=1))
    elif callable(given) and (not isinstance(given, type) or fits(given)):
        player = PlayerFactory(getattr(getattr(given, "func", given), "__name__", kind), given)
    else:
        raise InputError(f"A {kind} is {shape}. Pass the class itself, not {given!r}.")
    try:
        inspect.signature(player.factory).bind(None, **player.parameters)
    except TypeError as error:
        raise InputError(f"Cannot build {player.name}: {error}. Its __init__ must take the problem first.") from None
    return player


def mechanism(given: PlayerLike) -> PlayerFactory:
    """A built-in name, `file.py:Name` or a class."""
    return _player(given, "mechanism", MECHANISMS)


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
    return {name: parameter.default for name, parameter in inspect.signature(factory).parameters.items()}


def strategy(given: PlayerLike, game: BanditGame) -> ArmStrategy:
    spec = parse_spec(given) if isinstance(given, str) else None
    if spec is None or spec.file is not None or spec.name not in (*PRESETS, "features"):
        return _player(given, "strategy", dict.fromkeys([*PRESETS, "features"]))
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
    numbered: list[tuple[Any, PlayerLike]] = list(given.items()) if isinstance(given, Mapping) else []
    plain: list[PlayerLike] = []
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
    values = _defaults(game.mechanism.factory) | dict(game.mechanism.parameters) | dict(parameters)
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


def catalogue() -> dict[str, list[Entry]]:
    """The sections that `list` shows for this game."""

    def entries(factories: Mapping[str, Callable[..., Any]], skip: int) -> list[Entry]:
        return [
            Entry(name, tuple(_defaults(each))[skip:], (inspect.getdoc(each) or "").partition("\n")[0])
            for name, each in factories.items()
        ]

    parameters = tuple(each.name for each in fields(Tactic))
    arms = [
        Entry(name, parameters if preset else (), says.replace("`", "")) for name, (preset, says) in PRESETS.items()
    ]
    return {
        "bandit mechanisms": entries(MECHANISMS, 1),
        "bandit instances": entries(INSTANCES, 0),
        "bandit arms": [*arms, Entry("features", ("y",), "With θ unknown, pretends that its features are y.")],
    }
