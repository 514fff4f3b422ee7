"""The page on which a person plays by clicking nodes."""

from collections.abc import Sequence

from lowerbounds.formats.trace_file import Annotations
from lowerbounds.game.rules import Rules
from lowerbounds.views import stage
from lowerbounds.views.drawing import Drawing
from lowerbounds.views.page import page

_NOTICE = """<section class="card" id="notice" aria-live="polite"><h2 id="headline"></h2><p id="message"></p>
<div id="review"></div>
<nav id="after" hidden><a class="button" href="review">Step through it</a>
<button id="retry" hidden></button>
<a class="button" href="trace.json" download>Save the trace</a></nav></section>"""

_CONTROLS = """<footer class="card"><nav><span id="verdict" aria-hidden="true"></span>
<button id="submit" class="main" title="Enter">Play this classifier</button>
<button id="repeat" title="R" hidden>Repeat until something changes</button>
<button id="clear" title="C">Clear</button>
<span id="position"></span><span class="gap"></span>
<button id="hint" title="H">Hint</button>
<button id="undo" title="U">Undo</button>
<button id="restart">Restart</button>
<button id="reveal">Give up</button>
</nav></footer>"""


def playground(name: str, drawings: Sequence[Drawing], rules: Rules, annotations: Annotations) -> str:
    agents = rules.agents
    heading = stage.heading(f"You are the learner on {name}", [f"{agents} agents"])
    cards = stage.cards(agents, rules.variant, "you", _NOTICE)
    body = f"{heading}{stage.picture(drawings, agents, None)}{_CONTROLS}{cards}"
    data = stage.embedded(stage.constants(drawings[0], annotations))
    body = f'<main id="stage" class="playing">{body}</main>{data}'
    return page(f"Play {name}", body, styles=stage.STYLES, scripts=["stage.js", "playground.js"])
