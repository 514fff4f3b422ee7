"""Programs that some tests run. `.ci/tools` installs them."""

import os
import shutil
import subprocess

import pytest

AWKWARD = ["</script>", "a_b%", "[red]", '"q" \\N &amp;', "$x^{2}#~", "<b>é γ\x1b[2J"]
"""Names that mean something in HTML, TeX, DOT or a terminal."""


def program(*names):
    """The path of the first that is installed. Without one the test is skipped, but fails under `.ci/run`."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        absent = pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip
        absent(f"{names[0]} is not installed; .ci/tools installs it")
    return path


def output_of(name, *arguments, cwd):
    done = subprocess.run([program(name), *arguments], cwd=cwd, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-2000:]
    return done.stdout.decode(errors="replace")


def awkward_instance():
    centre, *leaves = AWKWARD
    edges = [edge for leaf in leaves for edge in ([centre, leaf], [leaf, centre])]
    return {"nodes": AWKWARD, "edges": edges, "hypotheses": {f"<i>{leaf}": [leaf] for leaf in leaves}}
