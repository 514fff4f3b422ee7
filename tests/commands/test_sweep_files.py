"""A sweep's file after people and spreadsheets have worked on it, and the files that a sweep must leave alone."""

import csv
import io
import json
import os
import py_compile
import shutil
import signal

import pytest
from processes import learner

import lowerbounds
from lowerbounds.commands.sweep.file import read_rows
from lowerbounds.commands.sweep.progress import Progress
from lowerbounds.commands.sweep.row import identity

REMARKS = ['très bien; "1,5"\n\nsee me', "-1", "'quoted", " 007 "]


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def released(repository):
    return repository / "tests" / "released" / "sweep-1.csv"


def cells_of(path, delimiter=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=delimiter))


def save(path, table, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(table)
    return path


def changed(table, column, change):
    place = table[0].index(column)
    return [table[0], *([*row[:place], change(row[place]), *row[place + 1 :]] for row in table[1:])]


def in_german(table):
    return changed(table, "seconds", lambda cell: cell.replace(".", ","))


SAVED = {
    "German Excel": (in_german, {"delimiter": ";", "encoding": "utf-8-sig"}),
    "decimal commas in quotes": (in_german, {"quoting": csv.QUOTE_ALL}),
    "tabs and old line ends": (list, {"delimiter": "\t", "lineterminator": "\r"}),
    "columns reversed": (lambda table: [row[::-1] for row in table], {}),
    "a title, gaps and a total": (lambda table: [["Grades"], [], *table, [""] * 21, ["Total", "", "8"]], {}),
    "headings capitalised": (lambda table: [[name.capitalize() + " " for name in table[0]], *table[1:]], {}),
    "headings in capitals": (lambda table: [[name.upper() for name in table[0]], *table[1:]], {}),
    "pandas": (lambda table: changed(changed(table, "exit_code", float), "parameters.k", float), {}),
    "R": (lambda table: [[str(n or ""), *(cell or "NA" for cell in row)] for n, row in enumerate(table)], {}),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_that_was_saved_again_has_the_same_rows(released, tmp_path, way):
    change, dialect = SAVED[way]
    saved = save(tmp_path / "r.csv", change(cells_of(released)), **dialect)
    assert json.dumps(read_rows(saved)) == json.dumps(read_rows(released))
    Progress(saved, {}, ())
    assert read_rows(saved) == read_rows(released)


@pytest.mark.parametrize(("delimiter", "seconds", "large"), [(";", "1,234", "20.000"), (",", "1.234", "20,000")])
def test_numbers_are_read_as_the_spreadsheet_shows_them(released, tmp_path, delimiter, seconds, large):
    table = changed(changed(cells_of(released), "seconds", lambda _: seconds), "parameters.k", lambda _: large)
    table = changed(table, "details", lambda _: '{"mistakes": 1.23449}')
    table = changed(table, "mistakes", lambda cell: seconds if cell == "1" else cell)
    rows = read_rows(save(tmp_path / "r.csv", table, delimiter=delimiter))
    assert (rows[0]["seconds"], rows[0]["parameters"]) == (1.234, {"k": 20000})
    assert [row["mistakes"] for row in rows] == [1.23449, 2, 2, 3]


def test_counts_keep_their_values_and_types(released, write, tmp_path):
    row = read_rows(released)[0] | {"opened_files": {}}
    assert repr(read_rows(write("r.jsonl", row | {"mistakes": 1.0}))[0]["mistakes"]) == "1"
    row |= {"claim": 7**500, "regret": 1e-20, "gain": -0.5, "details": {"claim": {"value": 7**500}}}
    Progress("r.csv", {identity(row): row}, ()).add(row, None)
    assert read_rows(tmp_path / "r.csv") == [row]


@pytest.mark.parametrize(
    ("change", "dialect", "cause"),
    [
        (lambda table: [[*row, "é"] for row in table], {"encoding": "cp1252"}, "Save it as UTF-8"),
        (lambda table: [["verdict", *row] for row in table], {}, "two columns are called 'verdict'"),
        (lambda table: [row[:10] + row[11:] for row in table], {}, "no column 'scope'"),
        (lambda table: changed(table, "mistakes", lambda _: "few"), {}, "row 2, 'few' under 'mistakes'"),
        (lambda table: changed(table, "format", lambda _: "lowerbounds-sweep/2"), {}, "its format is"),
        (lambda table: changed(table, "scope", str.upper), {}, "its scope is 'EXACT', and not one of exact"),
        (lambda table: [*table, table[0][::-1]], {}, "row 6, other headings begin"),
        (lambda table: [["format", "instance"], ["A4", "first"]], {}, "no column 'job'"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(released, tmp_path, change, dialect, cause):
    saved = save(tmp_path / "r.csv", change(cells_of(released)), **dialect)
    before = saved.read_bytes()
    with pytest.raises(lowerbounds.InputError, match=cause):
        lowerbounds.sweep("halving", "star:k=2", saved)
    assert saved.read_bytes() == before


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_a_kill_may_cut_the_last_line_anywhere(released, tmp_path, name):
    path, first = tmp_path / name, read_rows(released)[0] | {"opened_files": {}}
    ledger = Progress(path, {identity(first): first}, ())
    ledger.add(first, None)
    start = path.stat().st_size
    ledger.add(last := first | {"learner": "é.py", "opened_files": {"é.py": "0"}}, None)
    data = path.read_bytes()
    for end in range(start, len(data)):
        path.write_bytes(data[:end])
        rows = read_rows(path)
        assert rows in ([first], [first, last]) or (rows[0], rows[1]["opened_files"]) == (first, None)


def test_a_graders_columns_and_rows_outlive_rows_that_are_run_again(released, tmp_path):
    table = in_german(cells_of(released))
    table = [[remark, *row, "1,5"] for remark, row in zip(["remark", *REMARKS], table, strict=True)]
    table = [["Grades"], table[0][:-1], *table[:0:-1], ["Total", "", "", "=SUM(G3:G6)"]]
    saved = save(tmp_path / "r.csv", table, "utf-8-sig", delimiter=";")
    for resumed in (0, 2):
        assert lowerbounds.sweep("conservative", "star:k=2..3", saved, claim="k - 1", workers=1).resumed == resumed
        title, headings, *rows, total = cells_of(saved, ";")
        assert (title, headings, total[:4]) == (table[0], [*table[1], "", "opened_files"], table[-1])
        assert [(row[0], row[3:5], row[-2]) for row in rows] == [(row[0], row[3:5], "1,5") for row in table[2:-1]]
        assert all("," in row[headings.index("seconds")] for row in rows)
    assert saved.read_bytes().startswith(b"\xef\xbb\xbfGrades\r\n")


def test_a_users_keys_wait_for_a_row_that_is_out_of_date(released, tmp_path):
    rows = read_rows(released.with_suffix(".jsonl"))
    path = tmp_path / "r.jsonl"
    lines = [rows[0] | {"grade": [1, "é"]}, rows[1] | {"exit_code": 2, "late": None}, rows[2] | {"exit_code": 2}]
    path.write_text("\n".join(map(json.dumps, lines)))
    plan = rows[0] | {"digest": "new", "opened_files": {}}
    ledger = Progress(path, {identity(plan): plan}, ())
    waiting, other = map(json.loads, path.read_text().splitlines())
    assert (waiting["grade"], waiting["verdict"], waiting["exit_code"], other) == ([1, "é"], None, 3, lines[1])
    ledger.add(plan, None)
    assert Progress(path, {identity(plan): plan}, ()).rows == [plan]  # as after a kill
    assert list(map(json.loads, path.read_text().splitlines())) == [plan | {"grade": [1, "é"]}, lines[1]]


def test_a_file_that_is_saved_during_a_sweep_keeps_what_was_added(tmp_path):
    def remark(finished, planned, row):
        if finished == 1:
            headings, cells = cells_of(path)
            save(path, [["remark", *headings], ["first", *cells]], delimiter=";")

    path = tmp_path / "r.csv"
    result = lowerbounds.sweep([], "star:k=2..4", path, workers=1, progress=remark)
    assert [row[0] for row in cells_of(path, ";")] == ["remark", "first", "", ""] and read_rows(path) == result.rows


def test_a_row_is_run_again_if_a_file_that_it_read_has_changed(write, tmp_path, monkeypatch):
    top = """HERE = pathlib.Path(__file__).parent
EXTRA = [node for file in (HERE / 'parts').iterdir() for node in file.read_text().split()]
EXTRA += __import__('ex' + 'tra').NODES
try: EXTRA += open('late' + '.txt').read().split()
except OSError: pass
open('log' + '.txt', 'a').write('loaded')"""
    write("desk/mine.py", learner(top=top, classifier="return [v for h in self.alive for v in h] + EXTRA"))
    write("desk/parts/a", "")
    py_compile.compile(write("desk/extra.py", "NODES = []"))  # so an import opens only the compiled file

    def sweep():
        result = lowerbounds.sweep("mine.py", "star:k=2", "r.csv", job="attack", claim=1)
        return result.resumed, result.rows[0]["verdict"] == "refuted", set(result.rows[0]["opened_files"])

    monkeypatch.chdir(tmp_path / "desk")
    opened = {"mine.py", "parts", "parts/a", "extra.py", "late.txt"}
    assert sweep() == (0, False, opened)
    write("desk/another_student.py", "")
    assert sweep() == (1, False, opened)
    for number, (name, text) in enumerate([("parts/a", "x0"), ("parts/b", "x0"), ("late.txt", "x0")]):
        monkeypatch.chdir(shutil.copytree(tmp_path / "desk", tmp_path / str(number)))
        write(f"{number}/{name}", text)
        assert sweep() == (0, True, opened | {name})


def test_a_note_says_when_a_kept_row_may_be_out_of_date(write):
    write("mine.py", learner(top="open('ca' + 'che', 'a+').write('more')"))
    learners = ["mine.py", "exec:false"]
    assert lowerbounds.sweep(learners, "star:k=2", "r.csv", job="attack").notes[0].endswith("here now: cache.")
    again = lowerbounds.sweep(learners, "star:k=2", "r.csv", job="attack")
    assert again.resumed == 1 and again.notes[1].startswith("1 row from before ran another program")


@pytest.mark.parametrize("output", ["empty.txt", "./link.csv", "hard.csv", "helper.py", "new.py"])
def test_the_file_replaces_no_input_even_if_that_is_empty(write, tmp_path, output):
    write("mine.py", learner(top="import helper"))
    (tmp_path / "link.csv").symlink_to(write("helper.py", ""))
    os.link(write("empty.txt", ""), tmp_path / "hard.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(lowerbounds.InputError, match=r"which this sweep reads|source file"):
        lowerbounds.sweep("mine.py", "empty.txt", output)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_learner_may_name_the_file_of_its_own_sweep(write):
    write("mine.py", learner(top="RESULTS = 'r.csv'"))
    assert [lowerbounds.sweep("mine.py", "star:k=2", "r.csv", job="attack").resumed for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("kind", ["ours", "notes", "link", "input"])
def test_a_trace_replaces_only_the_trace_of_its_own_row(released, write, tmp_path, kind):
    def run(digest, inputs=()):
        plan = row | {"digest": digest}
        ledger = Progress("r.csv", {identity(plan): plan}, inputs)
        ledger.add(plan, json.dumps({"format": "lowerbounds-trace/1", "of": digest}))
        return tmp_path / plan["trace"]

    row = read_rows(released)[2] | {"opened_files": {}}
    first = run("old")
    if kind == "notes":
        first.write_text("my notes")
    elif kind == "link":
        first.symlink_to(first.rename(tmp_path / "kept.json"))
    before = first.read_text()
    second = run("new", [str(first)] * (kind == "input"))
    assert json.loads(second.read_text())["of"] == "new"
    assert second == first if kind == "ours" else first.read_text() == before


def test_ctrl_c_in_python_raises_with_the_finished_rows_and_the_sweep_resumes():
    def press_ctrl_c(finished, planned, row):
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        lowerbounds.sweep("conservative", "star:k=2..4", "r.csv", workers=1, progress=press_ctrl_c)
    assert (
        [row["mistakes"] for row in caught.value.result.rows] == [row["mistakes"] for row in read_rows("r.csv")] == [1]
    )
    resumed = lowerbounds.sweep("conservative", "star:k=2..4", "r.csv")
    assert (resumed.resumed, [row["mistakes"] for row in resumed.rows]) == (1, [1, 2, 3])


def test_a_sweep_ends_even_if_its_processes_miss_the_signal_to_stop(cli):
    def ignore_sigterm():
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    done = cli("sweep", "conservative", "-i", "star:k=3", "-o", "r.csv", "--json", preexec_fn=ignore_sigterm)
    assert done.json["rows"][0]["mistakes"] == 2
