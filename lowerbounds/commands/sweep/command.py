"""`sweep`: one job for each learner, instance and value of their parameters."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import Any

from lowerbounds.api import shared
from lowerbounds.api.declaration import command, declaration_of
from lowerbounds.api.outputs import check_sweep_output
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.jobs import report_of
from lowerbounds.commands.sweep.opened_files import hash_of, unchanged
from lowerbounds.commands.sweep.plans import Names, Plan, names_in, plan_rows
from lowerbounds.commands.sweep.progress import Progress, locked
from lowerbounds.commands.sweep.ranges import notebook_in, passed_over
from lowerbounds.commands.sweep.result import SweepResult, outcome_of
from lowerbounds.commands.sweep.row import Fields, numbers_in
from lowerbounds.commands.sweep.tasks import RowResult
from lowerbounds.commands.sweep.worker_pools import Finished, on_a_cluster, on_this_machine
from lowerbounds.core.errors import InputError, abridged
from lowerbounds.core.files import PathLike
from lowerbounds.core.numbers import whole
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.submissions.supervisor import Limits
from lowerbounds.views.text import counted, printable
lazy from lowerbounds.commands.sweep.report.writing import ReportWriter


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
            return sweep(**{"instances": ()} | arguments, progress=announce)
        except SweepInterrupted as interruption:
            return interruption.result

    return run


@command(
    replace(shared.LEARNER, name="learners", multiple=True),
    Parameter(
        "instances",
        "INSTANCE",
        "May be repeated. Every job but hunt needs one.",
        flags=("-i", "--instance"),
        multiple=True,
        code="construction",
    ),
    replace(shared.OUTPUT, help="CSV if it ends in .csv, else JSON lines.", required=True),
    Parameter("report", "DIR", "Also write pages here: index.html for the grader, and one for each submission."),
    Parameter(
        "job",
        "JOB",
        "verify, attack, hunt, solve, prove, bandit-run or bandit-attack, or several, as in verify,hunt. "
        "Default: verify, or solve without learners.",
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
    Parameter("max_nodes", "N", "For hunt: the largest instances to try. Default: 7.", type=int),
    Parameter("hunt_instances", "N", "For hunt: instances to try; the result is repeatable.", type=int),
    Parameter("arms", "[N=]STRATEGY", "For bandit jobs, as there.", flags=("--arm",), multiple=True, code="strategy"),
    Parameter("under_reporting", help="For bandit jobs: arms may report less than their means.", type=bool),
    Parameter("see_rivals", help="For bandit jobs: arms see their rivals' means.", type=bool),
    Parameter("max_norm", "B", "For bandit jobs with θ unknown: no report may be longer than B.", type=float),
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
    report: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int, Fields], object] | None = None,
    **options: Any,
) -> SweepResult:
    """Run a job for every combination, each in a supervised process, and add its row to the file at `path`.

    Learners and instances are names, files or folders, and their parameters may be ranges: `star:k=2..5`.
    `job` may name several, as in `verify,hunt`, and each gets the options that it takes. `hunt` needs no instances.
    `options` are those of the job, with `call_timeout` and `max_memory`; for the agents' options, `rounds`, `runs`
    and `seed`, a list or a range gives a row for each value. Rows that the file already holds are not run again.
    `report` is a folder for an index of the results and a page of feedback on each learner.
    `progress` is called with the rows finished, the rows in all, and the latest row.
    """
    learners, instances = names_in(learners), names_in(instances)
    options = {name: value for name, value in options.items() if value is not None}
    jobs = [each.strip() for each in (job or ("verify" if learners else "solve")).split(",")]
    limits = Limits.taken_from(options)
    if os.name != "posix":
        raise InputError("A sweep needs Linux or macOS, or WSL on Windows.")
    if workers is not None and whole(workers, "workers", 1) and scheduler is not None:
        raise InputError("--workers is for this machine. With --scheduler, the cluster's threads decide.")
    plans = plan_rows(declaration_of(sweep), jobs, learners, instances, options, limits, path)
    inputs = {file for plan in plans.values() for file in chain(plan.task.files, *plan.bundles)}
    check_sweep_output(path, sorted(inputs))
    folders = [head for name in learners if os.path.isdir(head := name.partition(":")[0]) and head not in LEARNERS]
    writer = None if report is None else ReportWriter(report, plans.values(), folders, path, inputs)
    run = partial(_run, workers=workers, scheduler=scheduler)
    lost: list[BaseException] = []
    with locked(path):
        sweep_file = Progress(
            path, {key: plan.row for key, plan in plans.items()}, inputs, need_traces=writer is not None
        )
        resumed, interrupted = sweep_file.rows, False
        due = []

        def record(plan: Plan, outcome: RowResult) -> None:
            sweep_file.add(row := plan.row | _results(outcome), outcome.trace)
            if progress is not None:
                progress(len(sweep_file.finished), len(plans), row)

        for plan in [plan for key, plan in plans.items() if key not in sweep_file.finished]:
            if notebook := notebook_in(plan.row["learner"] or ""):
                record(plan, RowResult(InputError.exit_code, 0.0, report_of(_not_run(notebook)).fields))
            else:
                due.append(plan)
        try:
            with closing(run(due)) as finished:
                for number, outcome in finished:
                    if isinstance(outcome, BaseException):
                        lost.append(outcome)
                    else:
                        record(due[number], outcome)
        except KeyboardInterrupt:
            interrupted = True
        sweep_file.tidy()
        outputs = [path, f"{os.fspath(path)}.traces", *(writer.outputs if writer else ())]
        notes = list(_notes(folders, outputs, sweep_file.rows, resumed, lost))
        if writer is not None and not interrupted:
            try:
                notes += writer.write(sweep_file.finished, notes, run)
            except KeyboardInterrupt:
                interrupted = True
    if writer is not None and interrupted:
        notes.append("The report was not brought up to date. Run the same command again.")
    result = SweepResult(
        rows=sweep_file.rows,
        path=os.fspath(path),
        planned=len(plans),
        resumed=len(resumed),
        interrupted=interrupted,
        report=None if writer is None or interrupted else writer.index,
        notes=tuple(notes),
    )
    if interrupted:
        raise SweepInterrupted(result)
    return result


def _run(plans: list[Plan], workers: int | None, scheduler: str | None) -> Finished:
    tasks = [plan.task for plan in plans]
    if scheduler is not None and plans:
        return on_a_cluster(tasks, [plan.bundles for plan in plans], scheduler)
    return on_this_machine(tasks, workers)


def _notes(
    folders: list[str], outputs: list[PathLike], rows: list[Fields], resumed: list[Fields], lost: list[BaseException]
) -> Iterator[str]:
    if lost:
        yield f"{counted(len(lost), 'row')} could not be run. The first cause: {lost[0]}"
    ours = set(map(os.path.abspath, outputs))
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


def _results(outcome: RowResult) -> Fields:
    details = outcome.details
    found = {name: details.get(name) for name in ("scope", "verdict", "error")}
    ran = {"exit_code": outcome.exit_code, "seconds": outcome.seconds, "opened_files": outcome.opened_files}
    return found | numbers_in(details) | ran | {"details": details}
