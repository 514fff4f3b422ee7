"""What a measurement shows of each arm, as JSON and as a table."""

from typing import Any

from lowerbounds.bandits.measurement import Measurement
from lowerbounds.bandits.statistics import Estimate, estimate, proportion
from lowerbounds.bandits.strategies.profiles import Profile
from lowerbounds.bandits.witness import profile_fields
from lowerbounds.views.text import counted, table

_SHOWN_STRATEGIES = 3
_SHOWN_ROWS = 24


def per_arm(taken: Measurement) -> dict[str, list[Estimate]]:
    return {
        "selections": [estimate(sample) for sample in taken.outcome.selections[0]],
        "eliminated": [proportion(sample) for sample in taken.outcome.eliminated[0]],
    }


def measured(taken: Measurement, **more: Estimate) -> dict[str, Any]:
    totals, arms = more | {"regret": taken.estimate("regret")}, per_arm(taken)

    def part(name: str) -> dict[str, Any]:
        lists = {key: [getattr(each, name) for each in values] for key, values in arms.items()}
        return {key: getattr(value, name) for key, value in totals.items()} | lists

    return part("mean") | {
        "stderr": part("stderr"),
        "intervals": part("interval"),
        "arms": profile_fields(taken.profile),
    }


def _mixtures(profile: Profile, full: bool) -> list[list[str]]:
    """For each arm, a line for each of its likeliest strategies."""
    lines = []
    for mixture in profile:
        ranked = sorted(mixture, key=lambda each: -each[1])
        shown = ranked if full or len(ranked) <= _SHOWN_STRATEGIES + 1 else ranked[:_SHOWN_STRATEGIES]
        texts = [each.name if len(mixture) == 1 else f"{chance:5.1%} {each.name}" for each, chance in shown]
        lines.append(texts + [f"and {len(ranked) - len(shown)} more (see --full)"] * (len(shown) < len(ranked)))
    return lines


def arms_table(taken: Measurement, full: bool) -> str:
    rows: list[list[object]] = []
    columns = zip(_mixtures(taken.profile, full), *per_arm(taken).values(), strict=True)
    for number, ((first, *rest), selections, out) in enumerate(columns, 1):
        low, high = out.interval or (0, 1)
        share = f"{out.mean:.1%} ({low:.1%} to {high:.1%})" if taken.outcome.tells_eliminations else "-"
        rows += [[number, first, selections, share], *(["", more, "", ""] for more in rest)]
    return short_table(["arm", "strategy", "selections", "eliminated"], rows, full)


def short_table(header: list[str], rows: list[list[object]], full: bool) -> str:
    shown = rows if full else rows[:_SHOWN_ROWS]
    left_out = f"\nand {counted(len(rows) - len(shown), 'more row')} (see --full)" * (len(shown) < len(rows))
    return table(header, shown, (0, 2, 3)) + left_out
