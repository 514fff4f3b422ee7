"""Run the benchmarks, and print a Markdown table of each: python benchmarks/run.py [--seed S] [NAME ...]"""

import argparse
import importlib
import os
import platform
from random import Random, SystemRandom

COMPARISONS = ("solving", "verifying", "attacking", "starting", "bandits", "reporting")
OUTCOMES = {True: "", False: ", **missed**", None: ", not shown"}


def line(cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*names):
    print()
    line(names)
    line(["---"] * len(names))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(COMPARISONS)}, weighted and width")
    parser.add_argument("--seed", type=int, default=SystemRandom().randrange(10**6), help="default: a fresh one")
    arguments = parser.parse_args()
    names = arguments.names or [*COMPARISONS, "weighted", "width"]
    print(f"Seed {arguments.seed}. Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")

    if comparisons := [name for name in names if name not in ("weighted", "width")]:
        header("Job", "lowerbounds", "Beside", "Result", "Target")
    for name in comparisons:
        for row in importlib.import_module(name).compare(Random(arguments.seed)):
            line([row.job, row.ours, row.peer, row.result, row.target + OUTCOMES[row.met]])
    if "weighted" in names:
        header("Instance", "γ", "Ties", "Value", "From its name", "Shuffled")
        for cells in importlib.import_module("solving").weighted_rows(Random(arguments.seed)):
            line(cells)
    if "width" in names:
        header("Command", "Small", "Usual", "Ten times larger")
        for cells in importlib.import_module("width").rows(Random(arguments.seed)):
            line(cells)


if __name__ == "__main__":
    main()
