"""Learners that import lazily or in a function. Each is Algorithm 2, but labels nothing in one late round."""

import sys

import pytest
from processes import learner

from lowerbounds import SubmissionError, verify
from lowerbounds.submissions.loading import load_module
from lowerbounds.submissions.needed_files import code_files

pytestmark = pytest.mark.usefixtures("search_alone")

CLOCK = "t = 0\ndef tick():\n global t\n t = min(t + 1, 7)\ndef late(): return t == 6"
OWN_CLOCK = {"start": "self.t = 0", "update": "self.t = min(self.t + 1, 7)"}


@pytest.fixture
def verified(write, tmp_path):
    """Verifies a learner beside its helper modules, which are forgotten afterwards."""

    def run(top, late, files=(), states=500, **parts):
        for name, code in {"clock.py": CLOCK, **dict(files)}.items():
            write(name, code)
        code = learner(top=top, classifier=f"if {late}: return []", **parts)
        return verify(write("mine.py", code), "star:k=3", max_states=states)

    yield run
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str([vars(module).get("__file__"), vars(module).get("__spec__")]):
            del sys.modules[name]


CLOSING = {
    "module": {"top": "lazy import clock", "late": "clock.late()", "update": "clock.tick()"},
    "functions": {"top": "lazy from clock import late, tick", "late": "late()", "update": "tick()"},
    "__lazy_modules__": {
        "top": "__lazy_modules__ = ['clock']\nimport clock as c",
        "late": "c.t == 6",
        "update": "c.tick()",
    },
    "first used in __init__": {
        "top": "lazy import clock",
        "start": "clock.tick()",
        "late": "clock.late()",
        "update": "clock.tick()",
    },
    "first used in a late round": {"top": "lazy import math", "late": "self.t > 5 and math.isclose(self.t, 6)"}
    | OWN_CLOCK,
    "submodule": {
        "top": "lazy import parts.inner.clock\nlazy import parts.other",
        "files": {"parts/__init__.py": "", "parts/other.py": "", "parts/inner/clock.py": CLOCK},
        "late": "parts.inner.clock.late()",
        "update": "parts.inner.clock.tick()",
    },
    "submodule of a loaded package": {
        "top": "import parts\nlazy import parts.clock\nparts.__name__",
        "files": {"parts/__init__.py": "", "parts/clock.py": CLOCK},
        "late": "parts.clock.late()",
        "update": "parts.clock.tick()",
    },
    "in a helper": {
        "top": "import parts",
        "files": {"parts/__init__.py": "lazy from .clock import late, tick", "parts/clock.py": CLOCK},
        "late": "parts.late()",
        "update": "parts.tick()",
    },
    "module as a value": {
        "top": "import helper",
        "files": {"helper.py": "lazy from clock import late, tick"},
        "start": "self.helper = helper",
        "late": "self.helper.late()",
        "update": "self.helper.tick()",
    },
    "list": {
        "top": "lazy from helper import SEEN",
        "files": {"helper.py": "from store import SEEN", "store.py": "SEEN = []"},
        "late": "len(SEEN) == 6",
        "update": "if len(SEEN) < 7: SEEN.append(0)",
    },
    "settings that stay": {
        "top": "import settings\nlazy import helper",
        "files": {"settings.py": "ALL = {'late': 6}", "helper.py": "import settings\nLATE = settings.ALL['late']"},
        "late": "self.t == helper.LATE == settings.ALL['late']",
    }
    | OWN_CLOCK,
    "a name that two modules have": {
        "top": "import clock\nlazy import helper",
        "files": {"helper.py": "t = 3\nLATE = 2 * t"},
        "late": "clock.t == helper.LATE",
        "update": "clock.tick()",
    },
    "seeded generator": {
        "top": "lazy import helper",
        "files": {"helper.py": "import random\nrandom.seed(1)\ndef draw(): return random.random()"},
        "start": "self.t = 0",
        "late": "self.t == 6",
        "update": "if self.t < 7: self.t += helper.draw() < 2",
    },
    "numpy": {"top": "lazy import numpy as np", "late": "np.linalg.norm([self.t]) == 6"} | OWN_CLOCK,
    "missing module": {"top": "lazy import not_installed", "late": "not_installed.f() if self.t < 0 else self.t == 6"}
    | OWN_CLOCK,
}


@pytest.mark.parametrize("case", CLOSING)
def test_the_search_closes_on_the_right_count(verified, case):
    result = verified(**CLOSING[case])
    assert (result.mistakes, result.scope) == (3, "exact"), result.notes


@pytest.mark.parametrize(
    ("top", "late", "named"),
    [
        ("lazy from time import time as now", "self.t > 5 and now() < 0", "reads the clock"),
        ("lazy from random import random as draw", "self.t > 5 and draw() > 2", "nothing seeds"),
        ("lazy import helper", "self.t > 5 and helper.now() < 0", "reads the clock"),
        ("lazy import xml.dom.minidom", "self.t > 5 and not xml.dom.minidom.Document()", "Document"),
        ("lazy import broken", "self.t < 0 and broken.f()", "cannot be loaded"),
    ],
)
def test_an_obstacle_behind_a_lazy_import(verified, top, late, named):
    files = {"helper.py": "lazy import time\ndef now(): return time.time()", "broken.py": "1 / 0"}
    result = verified(top, late, files, states=30, **OWN_CLOCK)
    assert result.scope in ("horizon", "at-least") and named in result.notes[1]


def test_a_clock_that_is_only_printed(verified):
    result = verified("lazy from time import time as now", "False", start="self.log = []", update="self.log += [now()]")
    assert (result.mistakes, result.scope, result.set_aside) == (2, "exact", ("log",))


AFTER_A_WHILE = {"start": "self.t = 0", "update": "self.t = min(self.t + 1, 7); clock.tick()"}
TIMED = {
    "a value that is rebound": {"top": "lazy import clock\nlazy from clock import t", "late": "self.t == 6 and t == 6"},
    "a module that copies it": {
        "top": "import clock\nlazy import helper",
        "files": {"helper.py": "from clock import t as then"},
        "late": "self.t == 6 and helper.then == 6",
    },
    "a module that copies everything": {
        "top": "import clock\nlazy import helper",
        "files": {"helper.py": "from clock import *"},
        "late": "self.t == 6 and helper.t == 6",
    },
    "a module that calls for it": {
        "top": "import clock\ndef then():\n import helper\n return helper.LATE",
        "files": {"helper.py": "import clock\nLATE = clock.late()"},
        "late": "self.t == 6 and then()",
    },
    "a module that registers": {
        "top": "import clock\nlazy import plugin\nlazy import registry",
        "files": {"registry.py": "ALL = []", "plugin.py": "from registry import ALL as A\nA.append(0)\nON = True"},
        "late": "self.t == 6 and (not plugin.ON if self.t < 0 else not registry.ALL)",
    },
    "a module that sets a class attribute": {
        "top": "import clock, settings\nlazy import plugin",
        "files": {"settings.py": "class S:\n on = True", "plugin.py": "from settings import S\nS.on = False\nX = 0"},
        "late": "self.t == 6 and settings.S.on and not plugin.X",
    },
    "a module that seeds": {
        "top": "import clock\nlazy import helper\nrandom.seed(1)",
        "files": {"helper.py": "import random\nrandom.seed(2)\nON = True"},
        "late": "self.t == 6 and random.random() < 0.5 and helper.ON",
    },
}


@pytest.mark.parametrize("case", TIMED)
def test_an_import_whose_time_matters_is_refused(verified, case):
    """Each makes 3 mistakes, and would make 2 if it imported at once."""
    with pytest.raises(SubmissionError, match=r"mine\.py, line \d+ .* import that is made late"):
        verified(**TIMED[case], **AFTER_A_WHILE)


def test_a_second_try_is_refused_too(verified):
    for _ in range(2):
        with pytest.raises(SubmissionError, match="`t`, which changes"):
            verified(**TIMED["a module that copies it"], **AFTER_A_WHILE)


def test_a_file_that_only_imports_its_learner(write, verified):
    write("elsewhere.py", learner())
    assert verify(write("mine.py", "lazy from elsewhere import Mine"), "star:k=3").mistakes == 2


def test_a_sibling_is_not_taken_from_a_folder_that_was_loaded_later(write):
    loaded = []
    for folder, late in (("a", 6), ("b", 99)):
        write(f"{folder}/lazy_setting.py", f"LATE = {late}")
        code = learner("lazy import lazy_setting", classifier="if self.t == lazy_setting.LATE: return []", **OWN_CLOCK)
        loaded.append(load_module(str(write(f"{folder}/mine.py", code))).Mine)
    assert [verify(each, "star:k=3").mistakes for each in loaded] == [3, 2]


def test_lazily_imported_files_are_needed(write):
    helpers = [write(name, "") for name in ("one.py", "parts/two.py", "three.py")]
    path = write("mine.py", "lazy import one\nlazy from parts import two\n__lazy_modules__ = ['three']\nimport three")
    assert set(code_files(path)) == {path, *helpers}
