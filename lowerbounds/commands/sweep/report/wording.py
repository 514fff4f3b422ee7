"""A task and its result in a student's words. No sentence claims more than the row shows."""

import re
import textwrap
from collections.abc import Iterator

from lowerbounds.api.result import shown
from lowerbounds.commands.hunt.result import described
from lowerbounds.commands.sweep.report.counterexamples import broken_invariant
from lowerbounds.commands.sweep.result import mistakes_of
from lowerbounds.commands.sweep.row import Fields
from lowerbounds.core.errors import SubmissionError
from lowerbounds.formats.instance_file import instance_data_from
from lowerbounds.game.agents import MODELS
from lowerbounds.search.invariant_watch import InvariantReport
from lowerbounds.views.report import Failure, Verdict
from lowerbounds.views.sweep_words import horizon, outcome
from lowerbounds.views.text import counted

_SYMBOLS = {
    "H": "the number of hypotheses",
    "ldim": "the Littlestone dimension of the class",
    "k_in": "the largest in-degree, with the self-loop",
    "k_out": "the largest out-degree, with the self-loop",
    "gamma": "the agents' discount",
    "T": "the number of rounds",
    "d": "the number of copies of the graph",
    "OPT": "the number of label errors",
}
_METHODS = {
    "verify": "A search over all sequences of agents on {instance} looked for your learner's worst case.",
    "attack": "One adversary played against your learner on {instance}. That can refute a claim, but not prove it.",
    "hunt": "A search tried many small graphs and classes, for one on which your learner fails. "
    "That can refute a claim, but not prove it.",
    "bandit-run": "Your mechanism played against given arms on {instance}.",
    "bandit-attack": "A search looked for the arms that do the most against your mechanism on {instance}.",
}
_RULES = {
    "rounds": "A game ends after round {}.",
    "errors": "Up to {} of the agents may have a wrong label.",
    "target": "The target is {}.",
}
_FEEDBACK = {
    "origin": "After each round the learner is told where the agent started.",
    "origin-first": "Before each round the learner is told where the agent starts.",
}


def verdict_of(row: Fields | None, failure: Failure | None) -> Verdict:
    """None stands for a row that has not been run. A construction that misses its guarantee leaves the task open."""
    if row is None:
        return Verdict("not run yet", "open")
    if failure is not None:
        cause = re.sub(r"^.*?\.py\S*: ", "", failure.message.partition("\n")[0]).partition(". ")[0]
        cause = textwrap.shorten(cause, 70, placeholder=" …")
        if row["exit_code"] == SubmissionError.exit_code:
            return Verdict("failed to run", "bad", cause)
        return Verdict("could not be tested", "open", cause)
    if broken_invariant(row):
        return Verdict("invariant broken", "bad")
    if row["verdict"] == "refuted":
        return Verdict("refuted", "bad", _measures(row))
    if row["job"] == "hunt":
        tried = sum(row["details"].get("covered", {}).get(name, 0) for name in ("settled", "unsettled"))
        return Verdict("no counterexample found", "open", f"{counted(tried, 'instance')} tried")
    if outcome(row) == "holds":
        limits = horizon(row), "under an assumption" * bool(row["details"].get("assumptions"))
        return Verdict(" ".join(filter(None, ("holds", *limits))), "good", _measures(row))
    return Verdict("measured" if outcome(row) == "done" else outcome(row), "open", _measures(row))


def _measures(row: Fields) -> str:
    """Such as `at least 3 mistakes`."""
    if (count := mistakes_of(row)) is None:
        return ", ".join(f"{name} about {shown(row[name])}" for name in ("regret", "gain") if row[name] is not None)
    number, within, rounds = count.partition(" within ")
    return f"{number} mistake{'s' * (row['mistakes'] != 1 or row['scope'] == 'unbounded')}{within}{rounds}"


def asked(row: Fields, instance: str) -> Iterator[tuple[str, str]]:
    """Headings and sentences. The row may be a plan's, without results. `instance` is the name to show."""
    options, details = row["options"], row["details"]
    if "claim" in options:
        yield "Claim", _claim(row)
    yield "Test", _METHODS.get(row["job"], f"The job {row['job']} ran on {{instance}}.").format(instance=instance)
    agents = dict(details.get("agents") or {"model": options.get("agents")})
    if (model := agents.pop("model")) in MODELS:
        parameters = "".join(f", {name} = {value}" for name, value in agents.items())
        yield "Agents", f"They {MODELS[model].meaning} ({model}{parameters})."
    rules = [rule.format(options[name]) for name, rule in _RULES.items() if options.get(name)]
    if rules := rules + [rule for kind, rule in _FEEDBACK.items() if options.get("feedback") == kind]:
        yield "Rules", " ".join(rules)


def _claim(row: Fields) -> str:
    claim = row["options"]["claim"]
    if row["job"].startswith("bandit"):
        subject = (row["details"].get("claim") or {}).get("on")
        return f"The {subject} is at most {claim}." if subject else f"At most {claim}."
    used = re.findall(r"\w+", claim)
    symbols = ", and ".join(f"{name} is {meaning}" for name, meaning in _SYMBOLS.items() if name in used)
    sentence = f"At most {claim} mistake{'s' * (claim != '1')}{f', where {symbols}' * bool(symbols)}."
    if row["claim"] is None or claim == str(row["claim"]):
        return sentence
    where = "On the instance that was found," if row["job"] == "hunt" else "Here"
    return f"{sentence} {where} the bound is {shown(row['claim'])}."


def found(row: Fields) -> Iterator[tuple[str, str]]:
    """Headings and sentences for a row that ended without an error. They may hold the grader's paths."""
    details = row["details"]
    if isinstance(instance := details.get("instance"), dict) and row["job"] == "hunt":
        yield "Instance", " ".join(f"{part.title()}: {text}." for part, text in described(instance_data_from(instance)))
    if row["job"] == "hunt" and row["verdict"] != "refuted":
        yield "Result", _coverage(details.get("covered", {}))
    elif not broken_invariant(row):
        yield "Result", _count(row)
    if invariant := details.get("invariant"):
        yield "Your invariant", str(InvariantReport(**invariant))
    yield from (("Assumes", each) for each in details.get("assumptions", ()))
    yield from (("Note", each) for each in details.get("notes", ()))


def _count(row: Fields) -> str:
    if row["mistakes"] is None:
        return f"Measured in a sample of games: {_measures(row)}."
    if row["scope"] == "unbounded":
        return "The agents can make your learner err for ever, so no bound holds."
    count = _measures(row) + " in expectation" * (row["details"].get("stderr") is not None and row["scope"] != "sample")
    return {
        "exact": f"Your learner's worst case is {count}, over games of every length.",
        "horizon": f"Your learner's worst case is {count}. Longer games were not covered.",
        "sample": f"In the games that were played, your learner made {count}.",
    }.get(row["scope"], f"Your learner's worst case is {count}. Not every game was covered, so it may be more.")


def _coverage(covered: dict[str, int]) -> str:
    settled, unsettled, every = (covered.get(name, 0) for name in ("settled", "unsettled", "every_up_to"))
    sentences = [f"Your learner passed on {counted(settled, 'instance')}."]
    sentences += [f"On {unsettled:,} more the search did not finish."] * bool(unsettled)
    sentences += [f"Every instance of up to {counted(every, 'node')} was tried."] * bool(every)
    return " ".join([*sentences, "That proves nothing about other instances."])
