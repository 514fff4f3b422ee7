"""Plots of `confirm` and of sweeps."""

import json
import math
import sys

import pytest

import lowerbounds
from lowerbounds.commands.confirm.result import ConfirmResult, Finding, Point
from lowerbounds.commands.sweep.row import SWEEP_FORMAT


def curves(axes):
    return [(line.get_linestyle(), list(map(tuple, line.get_xydata()))) for line in axes.lines]


@pytest.fixture
def rows(write):
    def row(learner, k, d, mistakes, scope):
        fields = {"format": SWEEP_FORMAT, "learner": learner, "instance": f"star:k={k},d={d}", "scope": scope}
        fields |= {"parameters": {"d": d, "k": k}, "instance_pattern": "star:k=2..4,d=1|2", "mistakes": mistakes}
        return json.dumps(fields | {"guarantee": None if mistakes is None else d * (k - 1)})

    grid = [(k, d) for k in (4, 2, 3) for d in (1, 2)]
    lines = [row("_$x^{$", k, d, d * k, "exact") for k, d in grid]
    lines += [row("halving", 2, 1, 7, "unbounded"), row("broken", 2, 1, None, None)]
    return write("rows.jsonl", "\n".join(lines) + "\n")


def test_a_sweep_is_drawn_against_its_guarantee(rows, tmp_path):
    result = lowerbounds.plot(rows, tmp_path / "rows.svg")
    (axes,) = result.figure.axes
    assert axes.get_xlabel() == "k" and result.left_out == 1
    assert ("-", [(2, 4), (3, 6), (4, 8)]) in curves(axes) and ("--", [(2, 2), (3, 4), (4, 6)]) in curves(axes)
    assert ("-", [(2, math.inf)]) in curves(axes)  # the length of a loop's witness is not its count
    assert any("x^{" in text.get_text() for text in axes.get_legend().get_texts())
    assert ("-", [(1, 3), (2, 6)]) in curves(lowerbounds.plot(rows, x="d").figure.axes[0])


def test_confirm_is_drawn_alike_from_its_result_and_its_json(write):
    points = (Point("k=2", 1, 2), Point("k=3", 2.5, 3))
    told = {"claim": "", "status": "corrected", "evidence": "", "computed": ""}
    result = ConfirmResult((Finding(id="3.3", rate_name="k", points=points, **told), Finding(id="no grid", **told)))
    for source in (result, write("claims.json", result.to_dict())):
        drawn = lowerbounds.plot(source)
        assert drawn.panels == ("3.3: corrected",)
        assert curves(drawn.figure.axes[0]) == [("None", [(2, 1), (3, 2.5)]), ("--", [(2, 2), (3, 3)])]


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_the_command_plots_a_released_sweep(cli, repository, tmp_path, suffix, start):
    assert cli("plot", repository / "tests" / "released" / "sweep-1.csv", "-o", f"rows.{suffix}").returncode == 0
    assert (tmp_path / f"rows.{suffix}").read_bytes().startswith(start)


def test_plot_says_what_is_wrong(rows, write, tmp_path, monkeypatch):
    for arguments, options, words in [
        ([rows, tmp_path / "rows.txt"], {}, "Cannot tell the format"),
        ([rows], {"x": "m"}, "Unknown parameter 'm'"),
        ([write("claims.json", {"claims": 3})], {}, "not what `confirm --json` prints"),
        ([write("empty.jsonl", "")], {}, "nothing to plot"),
        ([tmp_path / "absent.csv"], {}, "Cannot read"),
    ]:
        with pytest.raises(lowerbounds.InputError, match=words):
            lowerbounds.plot(*arguments, **options)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(lowerbounds.InputError, match="plot extra"):
        lowerbounds.plot(rows)


@pytest.mark.parametrize("varied", [True, False])
def test_brackets_horizons_and_verdicts_are_drawn(write, varied):
    def row(k, **fields):
        named = {"instance": f"star:k={k}", "instance_pattern": "star", "parameters": {"k": k} if varied else {}}
        return json.dumps({"format": SWEEP_FORMAT, "job": "solve", "guarantee": 2} | named | fields)

    lines = [
        row(0, mistakes=2, scope="exact", verdict="holds"),
        row(1, mistakes=1, scope="at-least", verdict="inconclusive", exit_code=3, details={"lower": 1, "upper": 9}),
        row(2, mistakes=3, scope="horizon", details={"rounds": 4}),
        row(3, verdict="refuted", exit_code=1),
    ]
    (axes,) = lowerbounds.plot(write("rows.jsonl", "\n".join(lines))).figure.axes
    assert [each.tolist() for each in axes.collections[0].get_segments()] == [[[1, 1], [1, 9]]]
    assert axes.get_ylim()[1] > 9 and "within 4 rounds" in [text.get_text() for text in axes.texts]
    marks = {line.get_label(): line.get_xydata().tolist() for line in axes.lines if line.get_label().isalpha()}
    assert marks == {"holds": [[0, 2]], "inconclusive": [[1, 1]], "refuted": [[3, 2]]}
    assert {*marks, "guarantee"} < {text.get_text().strip() for text in axes.get_legend().get_texts()}
    assert lowerbounds.plot(write("one.jsonl", lines[2])).figure.axes[0].get_ylabel() == "mistakes within 4 rounds"


def test_a_plot_does_not_replace_its_rows(rows):
    before, link = rows.read_bytes(), rows.with_name("rows.svg")
    link.symlink_to(rows)
    with pytest.raises(lowerbounds.InputError, match="an input of this command"):
        lowerbounds.plot(rows, link)
    assert rows.read_bytes() == before
