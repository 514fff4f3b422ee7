"""Reading the strategies that a user gives to the arms."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lowerbounds.bandits.commands.names import ArmsLike, CodeLike, real
from lowerbounds.bandits.game import BanditGame
from lowerbounds.bandits.strategies.disguises import Disguise
from lowerbounds.bandits.strategies.parameters import ranges
from lowerbounds.bandits.strategies.profiles import ArmStrategy, SubmittedArm
from lowerbounds.bandits.strategies.tactics import FORGETTING, HONEST, LEDGER, PRESETS, Tactic
from lowerbounds.bandits.strategies.timing import STREAKS
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.specs import bind, parse_spec
from lowerbounds.submissions.resolving import Interface, has_methods, resolve

DISGUISES = {
    "features": "With θ unknown, pretends that its features are y.",
    "context": "With θ unknown, reports a direction times a length that may grow.",
}
STRATEGY_NAMES = (*PRESETS, *DISGUISES)

_STRATEGY = Interface(
    "strategy", "a class with report(self, mean, rivals)", has_methods("report"), "Or give a file, as mine.py:Name."
)
_NEEDS = {
    "skip": {"period"},
    "period": {"skip"},
    "pause": STREAKS,
    "hold": {"axes"},
} | dict.fromkeys(LEDGER, frozenset({"budget"}))
"""A parameter means nothing without one of these."""


def strategy(given: CodeLike, game: BanditGame) -> ArmStrategy:
    spec = parse_spec(given) if isinstance(given, str) else None
    if spec is None or spec.file is not None or spec.name not in STRATEGY_NAMES:
        found = resolve(given, _STRATEGY, dict.fromkeys(STRATEGY_NAMES))
        return SubmittedArm(found.name, found.create, found.parameters)
    if spec.name == "honest":
        if spec.parameters:
            raise InputError("honest takes no parameters.")
        return HONEST
    if (spec.name in DISGUISES) == game.theta_known:
        fitting = "inflate, bid, overbid or pool" if game.theta_known else "features or context"
        raise InputError(f"{spec.name} does not fit this instance, where {game.rules().split(';')[0]}. Use {fitting}.")
    if spec.name == "features" and "y" not in spec.parameters:
        raise InputError("features needs a value for y: features:y=...")
    family = Tactic if game.theta_known else Disguise
    try:
        keys = bind(family, spec.parameters, str(spec.name))
        values = {key: _value(family, key, spec.parameters[key], game) for key in keys}
        built = family(**PRESETS[str(spec.name)][0] | values if game.theta_known else values)
        _check_combination(built)
    except InputError as error:
        raise InputError(f"In {given}: {error}") from None
    if isinstance(built, Tactic) and min(built.by, built.guard) < 0 and not game.under_reporting:
        raise InputError(f"{given} may report less than its mean, so it needs --under-reporting.")
    if "over" in built.changed and not game.see_rivals:
        raise InputError(f"{given} looks at the other arms' means, so it needs --see-rivals.")
    return built if built.changed else HONEST


def _value(family: type, key: str, text: str, game: BanditGame) -> Any:
    if key == "clock":
        if text not in ("rounds", "plays"):
            raise unknown("clock", text, ("rounds", "plays"))
        return text
    if key == "skip":
        return tuple(map(_stretch, text.split("/")))
    if key not in ranges(family):
        if len(entries := text.split("/")) != game.instance.dimension:
            raise InputError(f"{key} needs {game.instance.dimension} numbers with / between them, not {len(entries)}.")
        return tuple(real(each, key) for each in entries)
    low, high, scale = ranges(family)[key]
    if not low <= (value := real(text, key, 1e18)) <= high:
        raise InputError(f"{key} must lie in [{low:g}, {high:g}].")
    if scale == "count" and not value.is_integer():
        raise InputError(f"{key} must be a whole number.")
    return int(value) if scale == "count" else value


def _stretch(text: str) -> range:
    match = re.fullmatch(r"\s*(\d{1,7})(?:\.\.(\d{1,7}))?\s*", text)
    if not match or not (stretch := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise InputError(f"Cannot read {text!r} in skip. Write numbers or ranges with / between them, as 0/5..9.")
    return stretch


def _check_combination(built: Tactic | Disguise) -> None:
    keys = built.changed.keys()
    for key in keys:
        if key in _NEEDS and not keys & _NEEDS[key]:
            raise InputError(f"{key} needs {' or '.join(sorted(_NEEDS[key]))}.")
    if any(stretch.stop > built.period for stretch in built.skip):
        raise InputError(f"skip must lie between 0 and {built.period - 1}, as it is taken modulo the period.")
    if len(ways := sorted(keys & FORGETTING)) > 1:
        raise InputError(f"a ledger forgets in one way only, so give just one of {' and '.join(ways)}.")


def _sorted_out(given: ArmsLike | None, count: int) -> tuple[list[CodeLike], list[tuple[int, CodeLike]]]:
    """Those without a number, and those with one (from 1), as in `2=bid`."""
    numbered: list[tuple[Any, CodeLike]] = list(given.items()) if isinstance(given, Mapping) else []
    plain: list[CodeLike] = []
    if given is not None and not isinstance(given, Mapping):
        for each in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
            if isinstance(each, str) and (match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(.*)", each, re.DOTALL)):
                numbered.append((int(match[1]), match[2]))
            else:
                plain.append(each)
    for number, _ in numbered:
        if not isinstance(number, int) or not 1 <= number <= count:
            raise InputError(f"There is no arm {number!r}: they are numbered from 1 to {count}.")
    return plain, numbered


def strategies(given: ArmsLike | None, game: BanditGame) -> list[ArmStrategy]:
    """One for each arm, from one for all, one for each, or some under their numbers."""
    count = game.instance.arms
    plain, numbered = _sorted_out(given, count)
    if len(plain) > 1 and (numbered or len(plain) != count):
        raise InputError(f"There are {count} arms. Give one strategy for all, one for each, or number them: 2=bid.")
    chosen = [strategy(each, game) for each in plain or ["honest"]] * (1 if len(plain) > 1 else count)
    for number, each in numbered:
        if [other for other, _ in numbered].count(number) > 1:
            raise InputError(f"Arm {number} is given more than one strategy.")
        chosen[number - 1] = strategy(each, game)
    return chosen


def candidates(given: ArmsLike | None, game: BanditGame) -> list[list[ArmStrategy]]:
    """Any number for each arm. One without a number is for all of them."""
    plain, numbered = _sorted_out(given, game.instance.arms)
    for_all = [strategy(each, game) for each in plain]
    return [
        list(dict.fromkeys([*for_all, *(strategy(each, game) for number, each in numbered if number == arm + 1)]))
        for arm in range(game.instance.arms)
    ]
