"""Putting a report together from a sweep's rows."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from lowerbounds.commands.sweep.plans import Plan
from lowerbounds.commands.sweep.ranges import RANGED_OPTIONS, notebook_in
from lowerbounds.commands.sweep.report import wording
from lowerbounds.commands.sweep.report.best_learner import BestLearners, distance, span
from lowerbounds.commands.sweep.report.counterexamples import Replays
from lowerbounds.commands.sweep.report.failures import failure_in
from lowerbounds.commands.sweep.report.folder import ReportFolder
from lowerbounds.commands.sweep.report.redaction import Redactor, redactors
from lowerbounds.commands.sweep.report.reproducing import command_for
from lowerbounds.commands.sweep.report.submissions import INDEX, Submission, learner_settings, submissions_in, task_of
from lowerbounds.commands.sweep.row import Fields, identity
from lowerbounds.commands.sweep.worker_pools import Finished
from lowerbounds.core.errors import InputError, abridged
from lowerbounds.core.files import PathLike
from lowerbounds.views.report import Column, Failure, IndexRow, TaskFeedback, feedback_page, index_page

_NOTEBOOK = Failure("Notebooks are not run. Export this one to a .py file, as the command below does, and submit that.")


class ReportWriter:
    """Made before the sweep runs, so that a report that cannot be written is refused at once."""

    def __init__(
        self,
        path: PathLike,
        plans: Collection[Plan],
        folders: Sequence[str],
        sweep_file: PathLike,
        inputs: Iterable[str],
    ) -> None:
        """`folders` are those that the sweep was given as learners."""
        if any(plan.row["learner"] is None for plan in plans):
            raise InputError("--report gives feedback on learners, and this sweep has none.")
        self._submissions, self._folders = submissions_in(plans, folders), folders
        pages = [INDEX, *(each.page for each in self._submissions)]
        self._folder = ReportFolder(path, pages, sweep_file, inputs)
        self._replays = Replays(Path(sweep_file).parent)
        self._varied = [
            name
            for name in RANGED_OPTIONS
            if len({plan.row["options"][name] for plan in plans if name in plan.row["options"]}) > 1
        ]
        self.index = os.fspath(self._folder.path / INDEX)
        self.outputs = [self._folder.path, *(self._folder.path / name for name in pages)]

    def write(
        self, finished: Mapping[str, Fields], notes: Sequence[str], run: Callable[[list[Plan]], Finished]
    ) -> list[str]:
        """Write every page, and return further notes for the grader. `finished` has the rows by their identity."""
        plans = [plan for submission in self._submissions for plan in submission.plans.values()]
        played = [(plan, finished[key]) for plan in plans if (key := identity(plan.row)) in finished]
        best = BestLearners(played, run)
        more_notes = []
        if former := self._folder.delete_former_pages():
            more_notes.append(f"Deleted the pages of submissions that are not in this sweep: {abridged(former, 20)}.")
        rows = []
        for submission, redactor in zip(self._submissions, redactors(self._submissions, self._folders), strict=True):
            tasks = {
                task: self._feedback(submission, plan, finished.get(identity(plan.row)), redactor, best)
                for task, plan in submission.plans.items()
            }
            self._folder.write(submission.page, feedback_page(submission.page, submission.title, list(tasks.values())))
            rows.append(IndexRow(submission.title, submission.page, {key: each.verdict for key, each in tasks.items()}))
        self._folder.write(INDEX, index_page(INDEX, self._columns(plans, played, best), rows, [*notes, *more_notes]))
        return more_notes

    def _columns(self, plans: list[Plan], played: list[tuple[Plan, Fields]], best: BestLearners) -> dict[str, Column]:
        values: dict[str, set[str]] = defaultdict(set)
        for plan, row in played:
            if bracket := best.bracket(plan, row):
                kind = "randomized " * bool(row["details"].get("randomized"))
                errors = row["details"].get("errors")
                fewer = f" with OPT = {errors}" * (errors != row["options"].get("errors", 0))
                values[task_of(plan.row)].add(f"best {kind}learner{fewer}: {span(*bracket)}")
        return {
            task: Column(self._title(row, row["instance"]), [*_claim(row), *sorted(values[task])])
            for task, row in {task_of(plan.row): plan.row for plan in plans}.items()
        }

    def _title(self, row: Fields, instance: str) -> str:
        settings = [f"{name}={row['options'][name]}" for name in self._varied if name in row["options"]]
        return ", ".join([f"{row['job']} on {instance}", *settings, *learner_settings(row)])

    def _feedback(
        self, submission: Submission, plan: Plan, row: Fields | None, redactor: Redactor, best: BestLearners
    ) -> TaskFeedback:
        instance = redactor.argument(plan.row["instance"])
        facts, failure, replay = list(wording.asked(row or plan.row, instance)), None, None
        if row is not None:
            replay = self._replays.of(row, instance if "instance" in plan.task.arguments else "the instance found")
            if row["error"]:
                failure = _NOTEBOOK if notebook_in(row["learner"]) else failure_in(row, redactor)
            else:
                facts += [(heading, redactor.text(text)) for heading, text in wording.found(row)]
            if bracket := best.bracket(plan, row):
                facts.append(("Best learner", distance(row, bracket)))
        return TaskFeedback(
            title=self._title(plan.row, instance),
            verdict=wording.verdict_of(row, failure),
            facts=facts,
            failure=failure,
            replay=replay,
            command=command_for(plan, redactor),
            needs=[os.path.basename(file) for file in dict.fromkeys(plan.task.files) if file != submission.file],
        )


def _claim(row: Fields) -> list[str]:
    return [f"claim: {row['options']['claim']}"] if "claim" in row["options"] else []
