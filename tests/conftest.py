import json
import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

from lowerbounds.search import worst_case

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

COMMAND = Path(sys.executable).with_name("lowerbounds")


class Finished(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command in a fresh folder."""

    def run(*arguments, **options):
        done = subprocess.run(
            [COMMAND, *map(str, arguments)], capture_output=True, text=True, cwd=tmp_path, timeout=120, **options
        )
        return Finished(done.args, done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def write(tmp_path):
    """Writes a file, from indented text or as JSON, into the folder where `cli` runs."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(content) if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return save


@pytest.fixture
def short_audits(monkeypatch):
    """For tests of the search itself, which would spend most of their time on long games in new processes."""
    for command in ("verify", "attack"):
        monkeypatch.setattr(import_module(f"lowerbounds.commands.{command}"), "audit", lambda handle, games: None)
    monkeypatch.setattr(worst_case, "_LONG_AUDITS", ())


@pytest.fixture
def search_alone(monkeypatch, short_audits):
    """Guesses and audits find most worst cases of small games, and would hide a search that misses them."""
    monkeypatch.setattr(worst_case._Search, "_guess", lambda self, style: 10**9)
    monkeypatch.setattr(worst_case._Search, "_audit", lambda self, seconds: [[]])


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent
