"""One run's excess and threshold for each arm, as an SVG element."""

import numpy as np

from lowerbounds.bandits.instances import Floats
from lowerbounds.bandits.simulation import History
from lowerbounds.views.plotting import COLOURS

_WIDTH, _HEIGHT = 620, 230
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 600, 28, 190


def trigger_chart(history: History) -> str:
    rounds, excess, threshold, out = map(np.array, (history.rounds, history.excess, history.threshold, history.out))
    shown = np.vstack([np.ones_like(out[:1]), 1 - out[:-1]]) > 0
    low, high = min(0.0, excess[shown].min()), max(threshold[shown].max(), excess[shown].max())

    def x(values: Floats) -> Floats:
        return np.asarray(_LEFT + (_RIGHT - _LEFT) * values / rounds[-1])

    def y(values: Floats) -> Floats:
        return np.asarray(_BOTTOM - (_BOTTOM - _TOP) * (values - low) / (high - low))

    def label(across: float, down: float, words: str, anchor: str = "middle", colour: str = "#56606d") -> str:
        return f'<text x="{across:.0f}" y="{down:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    step = next(size for power in range(9) for unit in (1, 2, 5) if (high - low) / (size := unit * 10**power) <= 5)
    levels, ticks = np.arange(np.ceil(low / step), high / step) * step + 0.0, np.linspace(0, rounds[-1], 5)
    parts = [label(_LEFT, 14, "reported − paid", "start"), label((_LEFT + _RIGHT) / 2, _HEIGHT - 3, "round")]
    for level, at in zip(levels, y(levels), strict=True):
        parts += [
            f'<path d="M{_LEFT} {at:.1f}H{_RIGHT}" stroke="#e3e6eb"/>',
            label(_LEFT - 6, at + 4, f"{level:g}", "end"),
        ]
    parts += [label(at, _BOTTOM + 18, f"{tick:,.0f}") for tick, at in zip(ticks, x(ticks), strict=True)]
    for arm, colour in zip(range(excess.shape[1]), COLOURS, strict=False):
        across, down = x(rounds[shown[:, arm]]), y(excess[shown[:, arm], arm])
        for heights, dashes in ((y(threshold[shown[:, arm], arm]), "5 4"), (down, "none")):
            points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, heights, strict=True))
            style = f'fill="none" stroke="{colour}" stroke-width="1.6" stroke-dasharray="{dashes}"'
            parts.append(f'<polyline points="{points}" {style}/>')
        if out[-1, arm]:
            cross = f"M{across[-1] - 6:.1f} {down[-1] - 6:.1f}l12 12m0 -12l-12 12"
            parts.append(f'<path d="{cross}" stroke="{colour}" stroke-width="3"/>')
        parts.append(label(_RIGHT - 70 * (excess.shape[1] - 1 - arm), 14, f"━ arm {arm + 1}", "end", colour))
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" font-size="13" role="img" '
        f'aria-label="Excess and threshold of each arm over the rounds">{"".join(parts)}</svg>'
    )
