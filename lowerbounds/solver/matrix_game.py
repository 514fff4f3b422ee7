"""The best mixed strategy in a matrix game, by the simplex method in exact arithmetic."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from lowerbounds.core.budget import Budget


def least_worst_cost[Choice](
    costs: Mapping[Choice, Sequence[Fraction]], budget: Budget
) -> tuple[Fraction, dict[Choice, Fraction]]:
    """Chances for the choices that make the greatest expected cost least, and that cost.

    Each choice has a cost of at least 0 against each of the opponent's replies. With 1 added to every cost, the
    chances divided by the value are the y ≥ 0 of greatest sum whose cost is at most 1 against every reply.
    """
    distinct = {tuple(column): choice for choice, column in reversed(list(costs.items()))}
    if not (replies := len(next(iter(distinct)))):
        return Fraction(0), {next(iter(costs)): Fraction(1)}
    scale, width = math.lcm(*(cost.denominator for column in distinct for cost in column)), len(distinct)
    # Each row of the tableau is kept as integers with no common factor. The last row is the sum of y.
    rows = [
        [*(int((column[reply] + 1) * scale) for column in distinct), *(int(i == reply) for i in range(replies)), scale]
        for reply in range(replies)
    ]
    rows.append([-1] * width + [0] * (replies + 1))
    basis = list(range(width, width + replies))
    while (entering := next((i for i, gain in enumerate(rows[-1][:-1]) if gain < 0), None)) is not None:  # Bland's rule
        budget.tick()
        limiting = (i for i in range(replies) if rows[i][entering] > 0)
        leaving = min(limiting, key=lambda i: (Fraction(rows[i][-1], rows[i][entering]), basis[i]))
        pivot, basis[leaving] = rows[leaving], entering
        for i, row in enumerate(rows):
            if i != leaving and (factor := row[entering]):
                changed = [pivot[entering] * own - factor * other for own, other in zip(row, pivot, strict=True)]
                common = math.gcd(*changed)
                rows[i] = [each // common for each in changed]
    choices = list(distinct.values())
    amounts = {choices[at]: Fraction(row[-1], row[at]) for at, row in zip(basis, rows, strict=False) if at < width}
    total = sum(amounts.values(), Fraction(0))
    return 1 / total - 1, {choice: amount / total for choice, amount in amounts.items() if amount}
