"""`sweep`: one job for each learner, instance and value of their parameters."""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing
from fractions import Fraction
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lowerbounds.commands.jobs import report_of
from lowerbounds.commands.sweep.opened_files import hash_of, unchanged
from lowerbounds.commands.sweep.progress import Progress, exclusive
from lowerbounds.commands.sweep.ranges import RANGED_OPTIONS, cells, notebook_in, passed_over
from lowerbounds.commands.sweep.result import SweepResult
from lowerbounds.commands.sweep.row import Fields, Row, identity, numbers_in
from lowerbounds.commands.sweep.tasks import KINDS, RowResult, Task
from lowerbounds.commands.sweep.worker_pools import on_a_cluster, on_this_machine
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.files import PathLike, read_bytes
from lowerbounds.core.numbers import whole
from lowerbounds.core.specs import parse_spec
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.submissions.needed_files import Bundle, bundle_of, files_named_in
from lowerbounds.submissions.supervisor import Limits
from lowerbounds.views.text import counted

Names = PathLike | Iterable[PathLike]

_BUDGETS = ("timeout", "max_states", "memory")


class _Plan(NamedTuple):
    row: Fields
    task: Task
    bundles: list[Bundle]


class SweepInterrupted(KeyboardInterrupt):
    """Ctrl-C in a sweep. The rows that were finished are in the file, and in `result`."""

    def __init__(self, result: SweepResult) -> None:
        self.result = result


def sweep(
    learners: Names,
    instances: Names,
    path: PathLike,
    *,
    job: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int, Fields], object] | None = None,
    **options: Any,
) -> SweepResult:
    """Run a job for every combination, each in a supervised process, and add its row to the file at `path`.

    Learners and instances are names, files or folders, and their parameters may be ranges: `star:k=2..5`.
    `options` are those of the job, with `call_timeout` and `max_memory`; for the agents' options, `rounds`, `runs`
    and `seed`, a list or a range gives a row for each value. Rows that the file already holds are not run again.
    `progress` is called with the rows finished, the rows in all, and the latest row.
    """
    who, where = _names(learners), _names(instances)
    options = {name: value for name, value in options.items() if value is not None}
    job = job or ("verify" if who else "solve")
    limits = Limits.taken_from(options)
    _check(job, who, where, options)
    if workers is not None and whole(workers, "workers", 1) and scheduler is not None:
        raise InputError("--workers is for this machine. With --scheduler, the cluster's threads decide.")
    plans = _plans(job, who, where, options, limits, path)
    inputs = {file for plan in plans.values() for file in chain(plan.task.files, *plan.bundles)}
    _check_output(path, inputs)
    lost: list[BaseException] = []
    with exclusive(path):
        ledger = Progress(path, {key: plan.row for key, plan in plans.items()}, inputs)
        resumed, interrupted = ledger.rows, False
        due = []

        def record(plan: _Plan, outcome: RowResult) -> None:
            ledger.add(row := plan.row | _results(outcome), outcome.trace)
            if progress is not None:
                progress(len(ledger.finished), len(plans), row)

        for plan in [plan for key, plan in plans.items() if key not in ledger.finished]:
            if notebook := notebook_in(plan.row["learner"] or ""):
                record(plan, RowResult(InputError.exit_code, 0.0, report_of(_not_run(notebook)).fields))
            else:
                due.append(plan)
        tasks = [plan.task for plan in due]
        finished = on_this_machine(tasks, workers)
        if scheduler is not None and due:
            finished = on_a_cluster(tasks, [plan.bundles for plan in due], scheduler)
        try:
            with closing(finished):
                for number, outcome in finished:
                    if isinstance(outcome, BaseException):
                        lost.append(outcome)
                    else:
                        record(due[number], outcome)
        except KeyboardInterrupt:
            interrupted = True
        ledger.tidy()
    result = SweepResult(
        rows=ledger.rows,
        path=os.fspath(path),
        planned=len(plans),
        resumed=len(resumed),
        interrupted=interrupted,
        notes=tuple(_notes(who, path, ledger.rows, resumed, lost)),
    )
    if interrupted:
        raise SweepInterrupted(result)
    return result


def _notes(
    learners: list[str], path: PathLike, rows: list[Fields], resumed: list[Fields], lost: list[BaseException]
) -> Iterator[str]:
    if lost:
        yield f"{counted(len(lost), 'row')} could not be run. The first cause: {lost[0]}"
    ours = os.path.abspath(path), f"{os.path.abspath(path)}.traces"
    folders = [head for name in learners if os.path.isdir(head := name.partition(":")[0]) and head not in LEARNERS]
    if unused := [name for folder in folders for name in passed_over(folder) if os.path.abspath(name) not in ours]:
        yield f"No row for {abridged(unused, 20)}: no Python file with a learner was found there."
    hash_now = cache(hash_of)
    if stale := [row for row in rows if not unchanged(row["opened_files"], hash_now)]:
        names = [name for row in stale for name, then in row["opened_files"].items() if hash_now(name) != then]
        yield (
            f"The next sweep will run {counted(len(stale), 'row')} again, "
            f"which did not see these files as they are here now: {abridged(dict.fromkeys(names))}."
        )
    if programs := sum("exec:" in (row["learner"] or "") for row in resumed):
        yield (
            f"{counted(programs, 'row')} from before ran another program. "
            "If it reads a file that its command does not name, a change there is not noticed."
        )


def _not_run(notebook: str) -> InputError:
    return InputError(
        f"Notebooks are not run. Export this one to a .py file beside it.\njupyter nbconvert --to python "
        f"{shlex.quote(notebook)}"
    )


def _check_output(path: PathLike, inputs: Collection[str]) -> None:
    """Any other file that holds something is refused when it is read, unless it is a sweep's."""
    for file in sorted(inputs):
        if _same_file(file, path):
            raise InputError(f"Cannot write {path}: it is {file}, which this sweep reads. Choose another name.")
    if Path(os.path.realpath(path)).suffix in (".py", ".ipynb"):
        raise InputError(f"Cannot write {path}: that is the name of a source file. Use .csv or .jsonl.")


def _same_file(one: PathLike, other: PathLike) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


def _names(given: Names) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A sweep runs in other processes, so give a name or file.py:Name, and not {name!r}.")
    return [os.fspath(name) for name in names]


def _check(job: str, learners: list[str], instances: list[str], options: Mapping[str, Any]) -> None:
    """Refuse at once what would fail in every row."""
    if os.name != "posix":
        raise InputError("A sweep needs Linux or macOS, or WSL on Windows.")
    if job not in KINDS:
        raise unknown("job", job, KINDS)
    player = KINDS[job].player
    if not instances:
        raise InputError("A sweep needs an instance: -i 'star:k=2..5'.")
    if bool(learners) != bool(player):
        raise InputError(f"{job} needs a {player}." if player else f"{job} is about all learners, so name none.")
    for name in sorted(options.keys() - KINDS[job].options()):
        raise InputError(f"--{name.replace('_', '-').replace('arms', 'arm')} does not apply to the job {job}.")
    Budget(**{name: options[name] for name in _BUDGETS if name in options})
    for name in learners:
        if notebook := notebook_in(name):
            read_bytes(notebook)
        elif not os.path.isdir(name.partition(":")[0]):
            spec = parse_spec(name)
            if spec.file is not None:
                read_bytes(spec.file)
            elif player == "learner" and spec.name not in (*LEARNERS, "exec"):
                raise InputError(f"{unknown('learner', str(spec.name), LEARNERS)} No such folder exists either.")


def _plans(
    job: str, who: list[str], where: list[str], given: Mapping[str, Any], limits: Limits, output: PathLike
) -> dict[str, _Plan]:
    budgets = {name: value for name, value in given.items() if name in _BUDGETS}
    options = {name: _plain(name, value) for name, value in given.items() if name not in _BUDGETS}
    setup, folder = [version("lowerbounds"), budgets, vars(limits)], os.getcwd()

    @cache
    def files(spec: str) -> tuple[list[str], Bundle, list[str]]:
        # A learner's file may start its own sweep, and so name the output without reading it.
        bundle = {
            file: each for file, each in bundle_of(spec).items() if file.endswith(".py") or not _same_file(file, output)
        }
        return files_named_in(spec), bundle, [hashlib.sha256(data).hexdigest() for data, _ in bundle.values()]

    plans = {}
    for learner, instance, chosen, parameters in cells(who, where, options, LEARNERS):
        specs = learner.name, instance.name, chosen.get("hypotheses"), *chosen.get("arms", ())
        used = [files(spec) for spec in specs if spec]
        # A key is its author's claim, and a grader has no reason to believe it.
        graded = {"ignore_state_key": True} if learner.submitted and KINDS[job].player == "learner" else {}
        made_from = json.dumps([setup, graded, [sums for _, _, sums in used]], sort_keys=True)
        row = Row(
            job=job,
            learner=learner.name,
            instance=str(instance.name),
            parameters=parameters,
            learner_pattern=learner.pattern,
            instance_pattern=instance.pattern,
            options=chosen,
            digest=hashlib.sha256(made_from.encode()).hexdigest()[:16],
        )
        player = KINDS[job].player
        arguments = {
            **({player: learner.name} if player else {}),
            "instance": instance.name,
            **graded,
            **chosen,
            **budgets,
        }
        task = Task(job, arguments, limits, folder, tuple(name for names, _, _ in used for name in names))
        fields = msgspec.structs.asdict(row)
        plans[identity(fields)] = _Plan(fields, task, [bundle for _, bundle, _ in used if bundle])
    return plans


def _plain(name: str, value: Any) -> Any:
    """An option as a row can hold it."""
    if name in ("arms", "trust"):
        return _names(value)
    if name in RANGED_OPTIONS or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float | Fraction | os.PathLike):
        return str(value)
    raise InputError(f"In a sweep, give {name} as on the command line, and not as {value!r}.")


def _results(outcome: RowResult) -> Fields:
    details = outcome.details
    found = {name: details.get(name) for name in ("scope", "verdict", "error")}
    ran = {"exit_code": outcome.exit_code, "seconds": outcome.seconds, "opened_files": outcome.opened_files}
    return found | numbers_in(details) | ran | {"details": details}
