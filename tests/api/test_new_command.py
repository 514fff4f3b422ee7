"""A command that is declared once gets its command line, supervision, sweeps and the check on outputs."""

import json
import subprocess
import sys

import pytest

MODULE = """
from dataclasses import dataclass

from lowerbounds.api import shared
from lowerbounds.api.declaration import command
from lowerbounds.api.result import Result
from lowerbounds.commands.names import learner_factory
from lowerbounds.commands.setting import question_about
from lowerbounds.core.files import write_text
from lowerbounds.learners.handle import LearnerHandle


@dataclass(frozen=True)
class FirstResult(Result):
    positives: int

    def to_dict(self):
        return {"positives": self.positives}

    def text(self, *, full=False):
        return f"{self.positives} nodes are positive."


@command(shared.LEARNER, shared.INSTANCE, shared.OUTPUT, *shared.LIMITS_AND_PRINTING, sweepable=True)
def first(learner, instance, *, path=None):
    _, question = question_about(instance)
    with LearnerHandle(learner_factory(learner), question.rules) as handle:
        handle.start()
        result = FirstResult(handle.classifier().bit_count())
    if path is not None:
        write_text(path, result.text())
    return result
"""
PROGRAM = """
from lowerbounds.commands.table import COMMANDS

COMMANDS["first"] = ("first_command:first", "Count the positives of the first classifier.")
from lowerbounds.cli.main import main

main()
"""
LEARNER = """
class Mine:
    def __init__(self, problem):
        self.nodes = list(problem.graph)

    def classifier(self):
        {first}
        return self.nodes

    def update(self, node, label):
        pass
"""


@pytest.fixture
def program(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))  # as if the module were installed
    write("first_command.py", MODULE)
    write("program.py", PROGRAM)
    write("mine.py", LEARNER.format(first=""))

    def run(*words):
        return subprocess.run([sys.executable, "program.py", *words], capture_output=True, text=True, cwd=tmp_path)

    return run


def test_it_has_a_command_line(program):
    assert "Count the positives" in program("--help").stdout
    assert "--call-timeout" in program("first", "--help").stdout
    assert json.loads(program("first", "mine.py", "star:k=3", "--json").stdout) == {"positives": 4}


def test_its_learner_is_supervised(program, write):
    write("stuck.py", LEARNER.format(first="while True: pass"))
    assert program("first", "stuck.py", "star:k=3", "--call-timeout", "0.3").returncode == 4


def test_its_output_replaces_no_input(program, tmp_path):
    done = program("first", "mine.py", "star:k=3", "-o", "./mine.py")
    assert (done.returncode, "an input of this command" in done.stderr) == (2, True)
    assert "class Mine" in (tmp_path / "mine.py").read_text()


def test_a_sweep_runs_it(program, tmp_path):
    done = program("sweep", "mine.py", "--job", "first", "-i", "star:k=2..3", "-o", "rows.jsonl")
    assert done.returncode == 0, done.stderr
    rows = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    assert sorted(row["details"]["positives"] for row in rows) == [3, 4]
