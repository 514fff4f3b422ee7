"""What Windows and macOS need, as far as any system can show it."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

import lowerbounds
from lowerbounds.core import specs


@pytest.mark.parametrize(
    ("platform", "command", "words"),
    [
        ("win32", r'"C:\My Perl\perl.exe" .\mine.pl \\host\a#1', [r"C:\My Perl\perl.exe", r".\mine.pl", r"\\host\a#1"]),
        ("linux", r"perl my\ file.pl 'a b' #1", ["perl", "my file.pl", "a b", "#1"]),
    ],
)
def test_a_backslash_escapes_except_on_windows(platform, command, words, monkeypatch):
    monkeypatch.setattr(specs, "sys", SimpleNamespace(platform=platform))
    assert specs.split_command(command) == words


@pytest.mark.parametrize("file", [r"C:\work\mine.py", r"C:\k=3\mine.py", r"\\host\share\mine.py"])
def test_a_drive_is_part_of_a_path(file):
    assert specs.parse_spec(f"{file}:Mine:a=1") == specs.Spec(file, "Mine", {"a": "1"})


def test_a_missing_file_on_a_drive_is_not_taken_for_a_name():
    for call in (lowerbounds.solve, lambda name: lowerbounds.bandits.run("ggtm", name)):
        with pytest.raises(lowerbounds.InputError, match=r"Cannot read C:\\work\\missing\.json"):
            call(r"C:\work\missing.json")


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_on_macos_the_command_forks_from_its_only_thread():
    script = """
import os, sys
from lowerbounds.cli import start
start.sys = type("Mac", (), dict(platform="darwin", argv=sys.argv))
os.environ["PYTHONHASHSEED"] = "0"
os.register_at_fork(before=lambda: print("threads:", len(os.listdir("/proc/self/task")), file=sys.stderr))
start.start()
"""
    command = [sys.executable, "-c", script, "bandit", "run", "ggtm", "static", "--rounds", "9"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "threads: 1\n")
