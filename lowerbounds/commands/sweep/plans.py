"""What a sweep will do: a plan for each row, made and checked before anything runs."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from lowerbounds.api import shared
from lowerbounds.api.declaration import Command
from lowerbounds.api.outputs import same_file
from lowerbounds.api.parameter import Parameter
from lowerbounds.commands.sweep.ranges import RANGED_OPTIONS, bounded, cells, notebook_in
from lowerbounds.commands.sweep.row import Fields, Row, identity
from lowerbounds.commands.sweep.tasks import Task, all_jobs, location_of
from lowerbounds.commands.table import load
from lowerbounds.core.budget import Budget
from lowerbounds.core.errors import InputError, unknown
from lowerbounds.core.files import PathLike, read_bytes
from lowerbounds.core.specs import parse_spec
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.submissions.needed_files import Bundle, bundle_of, files_named_in
from lowerbounds.submissions.supervisor import Limits

Names = PathLike | Iterable[PathLike]

_BUDGETS = [each.name for each in shared.BUDGET]
_NAME_IN_THE_JOB = {"hunt_instances": "instances"}
"""The options that a sweep calls otherwise than their job does, because it has a use of its own for that name."""
_OWN_INSTANCES = "small instances"
"""What a row has as its instance if its job makes up the instances itself."""


class Plan(NamedTuple):
    row: Fields
    """Without its results."""
    task: Task
    bundles: list[Bundle]


def names_in(given: Names) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"A sweep runs in other processes, so give a name or file.py:Name, and not {name!r}.")
    return [os.fspath(name) for name in names]


def plan_rows(
    sweep: Command,
    jobs: list[str],
    learners: list[str],
    instances: list[str],
    options: Mapping[str, Any],
    limits: Limits,
    output: PathLike,
) -> dict[str, Plan]:
    """The plans by the identity of their rows. Each job gets those of the options that it takes.

    What would fail in every row is refused at once.
    """
    commands = {job: load(_location(job)) for job in jobs}
    for job, declared in commands.items():
        _check_learners(job, declared, learners)
    these_jobs = f"the job{'s' * (len(commands) > 1)} {' and '.join(commands)}"
    if any(map(_instance_parameter, commands.values())) != bool(instances):
        raise InputError(
            f"-i does not apply to {these_jobs}, which makes up its own instances. For both, give --job verify,hunt."
            if instances
            else "A sweep needs an instance: -i 'star:k=2..5'."
        )
    for name in sorted(options):
        if not any(_takes(declared, name) for declared in commands.values()):
            flag = sweep.keywords.get(name, Parameter(name)).spellings[-1].partition("/")[0]
            raise InputError(f"{flag} does not apply to {these_jobs}.")
    Budget(**{name: options[name] for name in _BUDGETS if name in options})
    plans: dict[str, Plan] = {}
    for job, declared in commands.items():
        taken = {_NAME_IN_THE_JOB.get(name, name): value for name, value in options.items() if _takes(declared, name)}
        plans |= {identity(plan.row): plan for plan in _plans(job, learners, instances, taken, limits, output)}
    bounded(len(plans))
    return plans


def _location(job: str) -> str:
    if (location := location_of(job)) is None:
        raise unknown("job", job, all_jobs())
    return location


def _takes(declared: Command, option: str) -> bool:
    parameter = declared.keywords.get(_NAME_IN_THE_JOB.get(option, option))
    return parameter is not None and not parameter.positional


def _instance_parameter(declared: Command) -> Parameter | None:
    return next((each for each in declared.parameters if each.positional and not _is_tested(each)), None)


def _is_tested(parameter: Parameter) -> bool:
    return parameter.positional and parameter.code in ("learner", "mechanism")


def _check_learners(job: str, declared: Command, learners: list[str]) -> None:
    tested = [each.code for each in declared.parameters if _is_tested(each)]
    if bool(learners) != bool(tested):
        raise InputError(f"{job} needs a {tested[0]}." if tested else f"{job} is about all learners, so name none.")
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
    job: str, learners: list[str], instances: list[str], given: Mapping[str, Any], limits: Limits, output: PathLike
) -> Iterator[Plan]:
    declared = load(location := _location(job))
    keywords, positional = declared.keywords, [each for each in declared.parameters if each.positional]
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

    instances = instances if _instance_parameter(declared) else [_OWN_INSTANCES]
    for learner, instance, chosen, parameters in cells(learners, instances, options, LEARNERS):
        named = {each.name: (learner if _is_tested(each) else instance).name for each in positional} | chosen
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
        yield Plan(msgspec.structs.asdict(row), task, [bundle for _, bundle, _ in used if bundle])


def _plain(parameter: Parameter, value: Any) -> Any:
    """An option as a row can hold it."""
    if parameter.multiple:
        return names_in(value)
    if parameter.name in RANGED_OPTIONS or isinstance(value, bool | str):
        return value
    if isinstance(value, int) and parameter.type is not str:
        return value
    if isinstance(value, int | float | Fraction | os.PathLike):
        return str(value)
    raise InputError(f"In a sweep, give {parameter.name} as on the command line, and not as {value!r}.")
