"""Walks the manual's table of commands by options. Each cell gives a checked result, or a refusal by name."""

import re
import shlex
import sys
from pathlib import Path

import pytest

import lowerbounds as lb
from lowerbounds.game.variant import Variant
from lowerbounds.testing import assert_mistake_bound

pytestmark = [pytest.mark.usefixtures("short_audits"), pytest.mark.filterwarnings("error")]

AGENTS = {
    "revealed": ("star:k=2,d=2", {"agents": "revealed-arb"}),
    "weighted": ("star:k=2", {"gamma": "1/2"}),
    "random": ("mean-based", {}),
}
OPTIONS = {
    "`--ties stay`": ({"ties": "stay"}, "ties"),
    "`--errors`": ({"errors": 1}, "errors"),
    "`--feedback origin`": ({"feedback": "origin"}, "feedback"),
    "`--feedback origin-first`": ({"feedback": "origin-first"}, "feedback"),
    "Randomized": ({}, "randomized"),
}
PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "problem":
        first = message["nodes"][:1]
        continue
    mixed = {"distribution": [["1/3", first], ["2/3", []]]} if sys.argv[1] == "True" else {"positive": first}
    print(json.dumps({"round": message["round"], "wants_origin": True, **mixed}), flush=True)
"""


class Cell:
    """Each method runs one command, and returns a trace of what it played."""

    def __init__(self, agents, option, folder):
        self.instance, given = AGENTS[agents]
        self.options, self.folder = {**given, **OPTIONS[option][0], "rounds": 3}, folder
        self.randomized = option == "Randomized"
        self.learner = "uniform-mix" if self.randomized else "biased-majority"

    def verify(self):
        return lb.verify(self.learner, self.instance, **self.options).trace

    def attack(self):
        runs = {"runs": 3} if self.randomized or self.instance == "mean-based" else {}
        return lb.attack(self.learner, self.instance, **self.options, **runs).trace

    def solve(self):
        return lb.solve(self.instance, randomized=self.randomized, **self.options).trace

    def hunt(self):
        options = {"agents": "mult-weights"} if self.instance == "mean-based" else {}
        found = lb.hunt(self.learner, claim="0", instances=200, **options, **self.options)
        return found.refutation.trace

    def _written(self):
        return self.attack() if self.instance == "mean-based" else self.verify()

    def check(self):
        self._written().save(path := self.folder / "trace.json")
        result = lb.check(path, learner=self.learner)
        assert result.verdict == "holds"
        return result.trace

    def show(self):
        trace = self._written()
        assert "<svg" in lb.show(trace).content
        return trace

    def play(self):
        game = lb.play(self.instance, **self.options)
        while not game.over:
            game.move([])
        return game.result().trace

    def sweep(self):
        [row] = lb.sweep(self.learner, self.instance, self.folder / "rows.csv", workers=1, **self.options).rows
        if row["exit_code"] == 2:
            raise lb.InputError(row["error"])
        alone = lb.verify(self.learner, self.instance, **self.options)
        assert (row["exit_code"], row["mistakes"]) == (0, alone.mistakes)
        return alone.trace

    def exec(self):
        (path := self.folder / "program.py").write_text(PROGRAM)
        command = shlex.join([sys.executable, "-IS", str(path), str(self.randomized)])
        return lb.verify(f"exec:{command}", self.instance, **self.options).trace

    def assert_mistake_bound(self):
        return assert_mistake_bound(self.learner, self.instance, "T", **self.options).trace


def cells():
    page = (Path(__file__).parents[2] / "docs" / "reference" / "game.md").read_text("utf-8")
    header, _, *rows = re.findall(r"^\| ?(.*?) ?\|$", page.split("## What works together")[1], re.M)
    for row in rows:
        commands, *entries = row.split(" | ")
        for option, entry in zip(header.split(" | ")[1:], entries, strict=True):
            for command in re.findall(r"`(\w+)", commands) * (entry != "Does not apply"):
                yield from ((command, option, agents, entry == "All" or agents in entry.lower()) for agents in AGENTS)


def test_the_table_has_every_command_and_option():
    commands = {name for name in vars(Cell) if not name.startswith("_")}
    assert {cell[0] for cell in cells()} == commands and {cell[1] for cell in cells()} == set(OPTIONS)


@pytest.mark.parametrize(("command", "option", "agents", "works"), list(cells()))
def test_cell(command, option, agents, works, tmp_path):
    cell = Cell(agents, option, tmp_path)
    if not works:
        with pytest.raises((lb.InputError, UserWarning), match=f"{OPTIONS[option][1]}|weighted|mult-weights"):
            getattr(cell, command)()
        return
    trace = getattr(cell, command)()
    asked = Variant(cell.options.get("errors", 0), cell.options.get("feedback", "observed"))
    assert (trace.variant, trace.randomized) == (asked, cell.randomized)
    assert (trace.agents.ties == "stay") == ("ties" in cell.options)
    assert lb.check(trace).verdict == "holds"
