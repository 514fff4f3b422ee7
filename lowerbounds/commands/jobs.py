"""Running a command in a worker process, so that submitted code that hangs or crashes still ends in a report.

If the learner is a Python file, a second worker then plays the reported game against it again.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowerbounds.api.shared import TRUST
from lowerbounds.core.budget import OutOfBudget
from lowerbounds.core.errors import Cancelled, LowerboundsError, SubmissionError, Undecided
from lowerbounds.core.notices import no_effect
from lowerbounds.core.specs import names_python_file
from lowerbounds.submissions.ownership import failure
from lowerbounds.submissions.supervisor import Limits, supervised
from lowerbounds.views.text import printable
lazy from lowerbounds.commands.names import instance_named, is_data_file, learner_factory
lazy from lowerbounds.formats.convert import instance_from, rules_in
lazy from lowerbounds.learners.handle import LearnerHandle
lazy from lowerbounds.search.failed_game import failing_game
lazy from lowerbounds.search.question import deterministic
lazy from lowerbounds.search.replay import OpenLoop, replay

if TYPE_CHECKING:
    from lowerbounds.api.declaration import Command
    from lowerbounds.formats.trace_file import Trace

_SHOWN_ROUNDS = 20


@dataclass(frozen=True)
class Report:
    """How a job ended, in a form that can leave its process."""

    exit_code: int
    text: str
    """What to print: the result, or the error."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What `--json` prints."""
    failed: bool = False
    trace: Trace | None = None
    """The witness, if a fresh worker is still to replay it."""


@dataclass
class Job:
    command: Command
    options: Mapping[str, Any]
    as_json: bool = False
    full: bool = False
    trace_file: str | None = None

    def __post_init__(self) -> None:
        # submitted code may change the current folder
        self._trace_path = None if self.trace_file is None else Path(self.trace_file).absolute()

    def run(self) -> Report:
        """In this process."""
        return self._reported(self._result)

    def supervise(self, limits: Limits, *, quiet: bool = False, wanted: Callable[[], bool] = lambda: True) -> Report:
        if os.name != "posix":
            return self.run()
        if self._submitted("learner") is not None:
            import_module("networkx")  # once, for both workers
        try:
            report = supervised(self.run, limits, quiet=quiet, wanted=wanted)
            if report.trace is None:
                return report
            replay = partial(self._reported, partial(self._replay, report.trace))
            second = supervised(replay, limits, quiet=True, wanted=wanted)
            return second if second.failed else report
        except LowerboundsError as error:
            return report_of(error)

    def _submitted(self, kind: str) -> str | None:
        """The argument that is declared as code of this kind, if it names a Python file."""
        texts = [text for each in self.command.parameters if each.code == kind for text in each.texts(self.options)]
        return next(filter(names_python_file, texts), None)

    def _result(self) -> Report:
        with _prints_diverted():
            result = self.command.function(**self.options)
        if self._trace_path is not None:
            result.save_trace(self._trace_path)
            if getattr(result, "trace", result) is None:
                no_effect("--trace", "this result has no witness")
        trace, learner = getattr(result, "trace", None), self._submitted("learner")
        replayed = self.command.replayed and learner is not None and getattr(trace, "learner", None) == learner
        fields = json.loads(json.dumps(result.to_dict())) if self.as_json else {}
        text = "" if self.as_json else result.text(full=self.full)
        return Report(result.exit_code, text, fields, trace=trace if replayed else None)

    def _replay(self, trace: Trace) -> Report:
        """State that the search could not see or put back does not survive into a new process."""
        source = self._submitted("construction")
        if source is None or is_data_file(source):
            instance = instance_from(trace.instance)
        else:  # a construction's nodes need not be strings, as those of the trace are
            _, instance, _ = instance_named(source)
        learner = learner_factory(str(trace.learner), trust=self.options.get(TRUST.name, ()))
        handle = LearnerHandle(learner, rules_in(trace, instance))
        with handle, deterministic(handle), suppress(OpenLoop):
            replay(trace, handle)
        return Report(0, "")

    def _reported(self, work: Callable[[], Report]) -> Report:
        try:
            return work()
        except SubmissionError as error:
            return self._report_with_failing_game(error)
        except LowerboundsError as error:
            return report_of(error)
        except (KeyboardInterrupt, OutOfBudget) as stop:
            return report_of(Cancelled() if str(stop) in ("", "Ctrl-C") else Undecided(f"Stopped at {stop}."))
        except Exception:
            return report_of(Undecided(f"This is a fault in lowerbounds; please report it.\n{traceback.format_exc()}"))
        except BaseException as error:
            return report_of(failure("The submitted code", error))

    def _report_with_failing_game(self, error: SubmissionError) -> Report:
        if self._trace_path is None:
            return report_of(error)
        with _prints_diverted():
            trace = failing_game(error)
        if trace is None:
            return report_of(error)
        try:
            trace.save(self._trace_path)
        except LowerboundsError as unwritten:
            print(unwritten, file=sys.stderr)
            return report_of(error)
        return report_of(error, self.trace_file)


def report_of(error: LowerboundsError, trace_file: str | None = None) -> Report:
    fields: dict[str, Any] = {"error": str(error), "exit_code": error.exit_code}
    lines = [f"Error: {error}"]
    if isinstance(error, SubmissionError):
        fields |= {"traceback": error.traceback, "observations": [list(each) for each in error.observations]}
        if seen := error.observations:
            listed = " ".join(f"({node}, {label})" for node, label in seen[-_SHOWN_ROUNDS:])
            lines.append(f"The learner had been shown: {'... ' * (len(seen) > _SHOWN_ROUNDS)}{listed}")
        if trace_file is not None:
            lines.append(f"These rounds are in {trace_file}; `lowerbounds check` with --learner plays them again.")
        lines.append(error.traceback.rstrip())
    text = "\n".join(map(printable, "\n".join(lines).strip().splitlines()))
    return Report(error.exit_code, text, fields, failed=True)


@contextmanager
def _prints_diverted() -> Iterator[None]:
    """What submitted code prints, even from C or from another process, is not part of the result."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if sys.__stdout__ is not None and not sys.__stdout__.closed:
            sys.__stdout__.flush()
        os.dup2(output, 1)
        os.close(output)
