"""The result of `explain grim-trigger`. Its pictures are plain SVG, so the page needs no plotting library."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from lowerbounds.api.result import Result
from lowerbounds.bandits.simulation import History
from lowerbounds.bandits.views.chart import trigger_chart
from lowerbounds.views.page import escaped, framed, page
from lowerbounds.views.text import printable

_TITLE = "The grim trigger"
_SOURCE = "After Thomas Kleine Buening, Strategic Interactive Decision-Making, slides, 2024."


@dataclass(frozen=True)
class Scenario:
    title: str
    story: str
    command: str
    regret: float
    selections: list[float]
    eliminated: list[float]
    history: History = field(repr=False)

    def outcome(self) -> str:
        arms = [
            f"Arm {number} is played {plays:,.0f} times{f' and eliminated in {out:.0%} of the runs' if out else ''}."
            for number, (plays, out) in enumerate(zip(self.selections, self.eliminated, strict=True), 1)
        ]
        return f"{' '.join(arms)} The regret is {self.regret:,.0f}."


@dataclass(frozen=True)
class TriggerLesson(Result):
    rules: tuple[str, ...]
    scenes: tuple[Scenario, ...]
    rounds: int
    runs: int
    path: str | None

    def _method(self) -> str:
        return f"The numbers are means over {self.runs} runs of T = {self.rounds:,} rounds. {_SOURCE}"

    def to_dict(self) -> dict[str, Any]:
        scenes = [{key: value for key, value in vars(scene).items() if key != "history"} for scene in self.scenes]
        return {"name": "grim-trigger", "statement": list(self.rules), "scenes": scenes, "path": self.path}

    def text(self, *, full: bool = False) -> str:
        if self.path is not None:
            return printable(f"Wrote {self.path}.")
        blocks = [_TITLE, *(textwrap.fill(rule, 100) for rule in self.rules)]
        for number, scene in enumerate(self.scenes, 1):
            words = textwrap.fill(scene.story, 97) + "\n" + textwrap.fill(scene.outcome(), 97)
            blocks.append(f"{number}. {scene.title}\n" + textwrap.indent(f"{words}\n$ {scene.command}", "   "))
        return "\n\n".join([*blocks, textwrap.fill(self._method(), 100)])

    def page(self) -> str:
        parts = [f"<h1>{_TITLE}</h1>", *(f"<p>{escaped(rule)}</p>" for rule in self.rules)]
        for number, scene in enumerate(self.scenes, 1):
            parts += [f"<h2>{number}. {escaped(scene.title)}</h2>", f"<p>{escaped(scene.story)}</p>"]
            if scene.history.excess:
                caption = "One run: each arm's excess (solid) and its threshold (dashed). A cross is an elimination."
                parts.append(f"<figure>{trigger_chart(scene.history)}<figcaption>{caption}</figcaption></figure>")
            parts += [f"<p><strong>{escaped(scene.outcome())}</strong></p>", f"<pre>{escaped(scene.command)}</pre>"]
        return page(_TITLE, "\n".join(["<article>", *parts, f'<p class="quiet">{self._method()}</p>', "</article>"]))

    def _repr_html_(self) -> str:
        return framed(self.page(), 900)
