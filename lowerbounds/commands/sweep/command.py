"""`sweep`: one job for each learner, instance and value of their parameters."""

import hashlib
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from lowerbounds.api import shared
from lowerbounds.api.declaration import Command, command, declaration_of
from lowerbounds.api.outputs import check_sweep_output, same_file
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.jobs import report_of
from lowerbounds.commands.sweep.opened_files import hash_of, unchanged
from lowerbounds.commands.sweep.progress import Progress, locked
from lowerbounds.commands.sweep.ranges import RANGED_OPTIONS, cells, notebook_in, passed_over
from lowerbounds.commands.sweep.result import SweepResult, outcome_of
from lowerbounds.commands.sweep.row import Fields, Row, identity, numbers_in
from lowerbounds.commands.sweep.tasks import RowResult, Task, all_jobs, location_of
from lowerbounds.commands.sweep.worker_pools import on_a_cluster, on_this_machine
from lowerbounds.commands.table import load
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, abridged, unknown
from lowerbounds.core.files import PathLike, read_bytes
from lowerbounds.core.numbers import whole
from lowerbounds.core.specs import parse_spec
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.submissions.needed_files import Bundle, bundle_of, files_named_in
from lowerbounds.submissions.supervisor import Limits
from lowerbounds.views.text import counted, printable

Names = PathLike | Iterable[PathLike]

_BUDGETS = [each.name for each in shared.BUDGET]


class _Plan(NamedTuple):
    row: Fields
    task: Task
    bundles: list[Bundle]


class SweepInterrupted(KeyboardInterrupt):
    """Ctrl-C in a sweep. The rows that were finished are in the file, and in `result`."""

    def __init__(self, result: SweepResult) -> None:
        self.result = result


def _with_progress(sweep: Callable[..., SweepResult], typed: dict[str, Any]) -> Callable[..., SweepResult]:
    """On the command line each row is announced, and after Ctrl-C the finished rows are still printed."""

    def announce(finished: int, planned: int, row: Fields) -> None:
        subject = " on ".join(filter(None, (row["learner"], row["instance"])))
        print(printable(f"[{finished}/{planned}] {subject}: {outcome_of(row)}"), file=sys.stderr, flush=True)

    def run(**arguments: Any) -> SweepResult:
        try:
            return sweep(**arguments, progress=announce)
        except SweepInterrupted as interruption:
            return interruption.result

    return run


@command(
    replace(shared.LEARNER, name="learners", multiple=True),
    Parameter(
        "instances",
        "INSTANCE",
        "May be repeated.",
        flags=("-i", "--instance"),
        multiple=True,
        required=True,
        code="construction",
    ),
    replace(shared.OUTPUT, help="CSV if it ends in .csv, else JSON lines.", required=True),
    Parameter(
        "job",
        "JOB",
        "verify, attack, solve, prove, bandit-run or bandit-attack. Default: verify, or solve without learners.",
    ),
    shared.HYPOTHESES,
    shared.CLAIM,
    shared.AT_LEAST,
    *shared.AGENTS,
    replace(shared.ERRORS, type=str),
    shared.FEEDBACK,
    Parameter("randomized", help="For solve: the best randomized learner.", type=bool),
    replace(shared.ROUNDS, type=str),  # text, because it may be a range
    Parameter("runs", "N", "Games to play, where they are random."),
    replace(shared.SEED, type=str),
    shared.TARGET,
    *shared.LEARNER_OPTIONS,
    replace(shared.HASH_SEED, only=None),
    Parameter("arms", "[N=]STRATEGY", "For bandit-run, as there.", flags=("--arm",), multiple=True, code="strategy"),
    Parameter("under_reporting", help="For bandit jobs: arms may report less than their means.", type=bool),
    Parameter("see_rivals", help="For bandit jobs: arms see their rivals' means.", type=bool),
    *shared.BUDGET,
    Parameter("workers", "N", "Rows to run at once. Default: one for each core.", type=int),
    Parameter("scheduler", "ADDRESS", "Run the rows on this Dask cluster."),
    *(replace(each, only=None) for each in shared.LIMITS),
    shared.FULL,
    shared.JSON,
    details="A learner may be a folder of submissions. Parameters, the agents' options, --errors, --feedback, "
    "--rounds, --runs and --seed take ranges (2..5, 2..10..2) and lists (2|4|8; in options also 2,4,8). "
    "Run the same command again to resume.\n\n"
    "Example: lowerbounds sweep homework/ halving -i star:k=2..5 --claim 'H - 1' -o rows.csv",
    supervised=False,  # each row is
    in_terminal=_with_progress,
    guarded=False,  # its rows run in other processes, and it knows its inputs only after expanding them
)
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
    learners, instances = _names(learners), _names(instances)
    options = {name: value for name, value in options.items() if value is not None}
    job = job or ("verify" if learners else "solve")
    limits = Limits.taken_from(options)
    if os.name != "posix":
        raise InputError("A sweep needs Linux or macOS, or WSL on Windows.")
    if (location := location_of(job)) is None:
        raise unknown("job", job, all_jobs())
    _check(job, load(location), learners, instances, options)
    if workers is not None and whole(workers, "workers", 1) and scheduler is not None:
        raise InputError("--workers is for this machine. With --scheduler, the cluster's threads decide.")
    plans = _plans(job, location, learners, instances, options, limits, path)
    inputs = {file for plan in plans.values() for file in chain(plan.task.files, *plan.bundles)}
    check_sweep_output(path, sorted(inputs))
    lost: list[BaseException] = []
    with locked(path):
        sweep_file = Progress(path, {key: plan.row for key, plan in plans.items()}, inputs)
        resumed, interrupted = sweep_file.rows, False
        due = []

        def record(plan: _Plan, outcome: RowResult) -> None:
            sweep_file.add(row := plan.row | _results(outcome), outcome.trace)
            if progress is not None:
                progress(len(sweep_file.finished), len(plans), row)

        for plan in [plan for key, plan in plans.items() if key not in sweep_file.finished]:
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
        sweep_file.tidy()
    result = SweepResult(
        rows=sweep_file.rows,
        path=os.fspath(path),
        planned=len(plans),
        resumed=len(resumed),
        interrupted=interrupted,
        notes=tuple(_notes(learners, path, sweep_file.rows, resumed, lost)),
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


def _names(given: Names) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A sweep runs in other processes, so give a name or file.py:Name, and not {name!r}.")
    return [os.fspath(name) for name in names]


def _check(job: str, declared: Command, learners: list[str], instances: list[str], options: Mapping[str, Any]) -> None:
    """Refuse at once what would fail in every row."""
    *tested, _ = (each.code for each in declared.parameters if each.positional)
    if not instances:
        raise InputError("A sweep needs an instance: -i 'star:k=2..5'.")
    if bool(learners) != bool(tested):
        raise InputError(f"{job} needs a {tested[0]}." if tested else f"{job} is about all learners, so name none.")
    for name in sorted(options):
        if name not in declared.keywords or declared.keywords[name].positional:
            flag = declaration_of(sweep).keywords.get(name, Parameter(name)).spellings[-1].partition("/")[0]
            raise InputError(f"{flag} does not apply to the job {job}.")
    Budget(**{name: options[name] for name in _BUDGETS if name in options})
    for name in learners:
        if notebook := notebook_in(name):
            read_bytes(notebook)
        elif not os.path.isdir(name.partition(":")[0]):
            spec = parse_spec(name)
            if spec.file is not None:
                read_bytes(spec.file)
            elif tested == ["learner"] and spec.name not in (*LEARNERS, "exec"):
                raise InputError(f"{unknown('learner', str(spec.name), LEARNERS)} No such folder exists either.")


def _plans(
    job: str,
    location: str,
    learners: list[str],
    instances: list[str],
    given: Mapping[str, Any],
    limits: Limits,
    output: PathLike,
) -> dict[str, _Plan]:
    keywords = load(location).keywords
    *tested, instance_parameter = (each for each in keywords.values() if each.positional)
    budgets = {name: value for name, value in given.items() if name in _BUDGETS}
    options = {name: _plain(keywords[name], value) for name, value in given.items() if name not in _BUDGETS}
    setup, folder = [version("lowerbounds"), budgets, vars(limits)], os.getcwd()

    @cache
    def files(spec: str) -> tuple[list[str], Bundle, list[str]]:
        # A learner's file may start its own sweep, and so name the output without reading it.
        bundle = {
            file: each for file, each in bundle_of(spec).items() if file.endswith(".py") or not same_file(file, output)
        }
        return files_named_in(spec), bundle, [hashlib.sha256(data).hexdigest() for data, _ in bundle.values()]

    plans = {}
    for learner, instance, chosen, parameters in cells(learners, instances, options, LEARNERS):
        named = {each.name: learner.name for each in tested} | {instance_parameter.name: instance.name} | chosen
        used = [files(spec) for each in keywords.values() if each.is_input for spec in each.texts(named) if spec]
        # A learner's state_key() is its author's claim, which whoever grades a folder has no reason to believe.
        graded = {"ignore_state_key": True} if learner.submitted and "ignore_state_key" in keywords else {}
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
        arguments = graded | named | budgets
        task = Task(location, arguments, limits, folder, tuple(name for names, _, _ in used for name in names))
        fields = msgspec.structs.asdict(row)
        plans[identity(fields)] = _Plan(fields, task, [bundle for _, bundle, _ in used if bundle])
    return plans


def _plain(parameter: Parameter, value: Any) -> Any:
    """An option as a row can hold it."""
    if parameter.multiple:
        return _names(value)
    if parameter.name in RANGED_OPTIONS or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float | Fraction | os.PathLike):
        return str(value)
    raise InputError(f"In a sweep, give {parameter.name} as on the command line, and not as {value!r}.")


def _results(outcome: RowResult) -> Fields:
    details = outcome.details
    found = {name: details.get(name) for name in ("scope", "verdict", "error")}
    ran = {"exit_code": outcome.exit_code, "seconds": outcome.seconds, "opened_files": outcome.opened_files}
    return found | numbers_in(details) | ran | {"details": details}
