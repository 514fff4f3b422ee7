"""The rounds of a trace as a table that a person can follow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lowerbounds.checker.graph import Graph
from lowerbounds.core.errors import abridged
from lowerbounds.formats.trace_file import Round, Trace
from lowerbounds.views.text import counted, printable, table

_LISTED = 6
_HEAD, _TAIL = 24, 10


@dataclass
class _RoundGroup:
    """Rounds `first` to `last`, which are all alike."""

    first: int
    last: int
    each: Round
    positives: str
    predicted: int
    total: int


def rounds_table(trace: Trace, target: Sequence[str] = (), *, full: bool = False, stop: int | None = None) -> str:
    """The rounds up to `stop`. Equal rounds share a row, and the middle of a long game is left out unless `full`."""
    rows = _groups(trace, stop)
    if not rows:
        return "No rounds."
    with_cases = any(row.each.case for row in rows)
    header = ["round", "classifier", "agent", "seen at", "label", "predicted", "mistakes", "case"][: 7 + with_cases]
    lines = [_cells(row, trace.loop)[: len(header)] for row in rows]
    notes = []
    if not full and len(lines) > _HEAD + _TAIL + 1:
        lines[_HEAD:-_TAIL] = [["...", *[""] * (len(header) - 1)]]
        notes.append(f"Rounds {rows[_HEAD].first:,} to {rows[-_TAIL - 1].last:,} are left out; --full shows them.")
    if trace.loop is not None and stop is None:
        span = _span(trace.loop + 1, len(trace.rounds))
        length = counted(len(trace.rounds) - trace.loop, "round")
        notes.append(f"A loop of {length} ({span}, marked *) repeats for ever.")
    if trace.randomized:
        notes.append("The learner is randomized, and these are the classifiers that it drew in one play.")
    if wrong := _wrong_labels(trace) if target else []:
        notes.append(f"The label is wrong in round{'s' * (len(wrong) > 1)} {abridged(map(str, wrong), 12)}.")
    if target:
        positive = "" if trace.target is None else f", which labels {_set(trace.target)} positive"
        notes.append(printable(f"The target is {abridged(target, 8)}{positive}."))
    return "\n".join([table(header, lines, right=(0, 4, 5, 6)), *notes])


def _wrong_labels(trace: Trace) -> list[int]:
    if not trace.variant.errors or trace.target is None:
        return []
    graph, positives = Graph(trace.instance), set(trace.target)
    return [
        n for n, each in enumerate(trace.rounds, 1) if positives.isdisjoint(graph.neighbours(each.agent)) == each.label
    ]


def _groups(trace: Trace, stop: int | None) -> list[_RoundGroup]:
    rows: list[_RoundGroup] = []
    total = 0
    order = {name: number for number, name in enumerate(trace.instance.nodes)}
    for number, (each, positives) in enumerate(zip(trace.rounds[:stop], trace.classifiers(), strict=False), 1):
        predicted = int(each.observed in positives)
        total += predicted != each.label
        unchanged = rows and not each.added and not each.removed
        if unchanged and number - 1 != trace.loop and _move(each) == _move(rows[-1].each):
            rows[-1].last, rows[-1].total = number, total
            continue
        if len(positives) <= _LISTED:
            shown = _set(sorted(positives, key=lambda name: (order.get(name, 0), name)))
        else:
            changes = [*(f"+{name}" for name in each.added), *(f"-{name}" for name in each.removed)]
            shown = f"{len(positives):,} nodes: {abridged(changes, 3) or 'as before'}"
        rows.append(_RoundGroup(number, number, each, shown, predicted, total))
    return rows


def _move(each: Round) -> tuple[object, ...]:
    return each.agent, each.observed, each.label, each.case


def _set(names: Iterable[str]) -> str:
    return "{" + abridged(names, _LISTED) + "}"


def _span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def _cells(row: _RoundGroup, loop: int | None) -> list[object]:
    mark = "*" if loop is not None and row.first > loop else ""
    each = row.each
    mistakes = f"{row.total:,}" if row.predicted != each.label else ""
    span = mark + _span(row.first, row.last)
    return [span, row.positives, each.agent, each.observed, each.label, row.predicted, mistakes, each.case or ""]
