"""The parameters that several commands share. A command that words one differently uses `dataclasses.replace`."""

from dataclasses import replace

from lowerbounds.api.catalogue import constructions
from lowerbounds.api.parameter import Parameter
from lowerbounds.formats.classes import CLASSES
from lowerbounds.learners.built_in import LEARNERS
from lowerbounds.submissions.new_processes import MOST_HASH_SEED

# The learner.
LEARNER = Parameter("learner", positional=True, code="learner", built_in=LEARNERS.keys)
TRUST = Parameter("trust", "MODULE", "Vouch that a module keeps no state. May be repeated.", multiple=True)
LEARNER_OPTIONS = (
    Parameter("parameters", only="python", file="input", built_in=LEARNERS.keys),
    TRUST,
    Parameter(
        "ignore_state_key",
        help="Whether to rely on a learner's state_key(). Default: do, except for a folder of submissions.",
        type=bool,
        flags=("--ignore-state-key/--use-state-key",),
    ),
)
# The program reads this option before any other, and starts again under that seed.
HASH_SEED = Parameter(
    "hash_seed",
    "N",
    "Python's hash seed, which orders sets of strings. Default: 0.",
    type=range(MOST_HASH_SEED + 1),
    only="command line",
)

# The game.
INSTANCE = Parameter("instance", positional=True, code="construction", built_in=constructions)
HYPOTHESES = Parameter(
    "hypotheses",
    "FILE_OR_CLASS",
    "The class for a graph file: a file, or a name such as singletons.",
    file="input",
    built_in=CLASSES.keys,
)
AGENT_MODEL = Parameter(
    "agents",
    "MODEL",
    "revealed-std, revealed-arb, weighted, mult-weights or eps-greedy. Default: the instance's own, else revealed-arb.",
)
GAMMA = Parameter("gamma", "G", "Discount of weighted agents, such as 9/10 or 0.9, read exactly.")
TIES = Parameter("ties", "RULE", "arbitrary (default), or stay: an agent moves only if it gains.")
RATE = Parameter("rate", "E", "For random agents: 1/sqrt(T) (default), 1/sqrt(t) or a number.")
AGENTS = (AGENT_MODEL, GAMMA, TIES, RATE)
ERRORS = Parameter("errors", "B", "The target may give B agents a wrong label. Default: 0.", type=int)
FEEDBACK = Parameter("feedback", "KIND", "observed (default); origin or origin-first tells the learner who came.")
VARIANT = (ERRORS, FEEDBACK)
ROUNDS = Parameter("rounds", "T", "Ask about sequences of at most T rounds.", type=int)
TARGET = Parameter("target", "NAME", "Fix the true hypothesis; with copies, one name or one for each.")
SEED = Parameter("seed", "S", "Seed for anything random. Default: 0.", type=int)

# Claims.
CLAIM = Parameter("claim", "EXPR", "An upper bound on mistakes, such as 'k_in*k_out*ldim'.")
AT_LEAST = Parameter("at_least", "EXPR", "A lower bound over all learners, such as 'k1*k2 - 1'.")

LEARNER_IN_A_GAME = (LEARNER, INSTANCE, HYPOTHESES, CLAIM, *AGENTS, *VARIANT, ROUNDS, TARGET, SEED, *LEARNER_OPTIONS)

# The budget of a search.
TIMEOUT = Parameter("timeout", "S", "Seconds to search. Default: 20, or none with --max-states.", type=float)
MAX_STATES = Parameter("max_states", "N", "States to search; the result is repeatable.", type=int)
MEMORY = Parameter("memory", "MB", "Memory that the search may take. Default: 2048.", type=int)
BUDGET = (TIMEOUT, MAX_STATES, MEMORY)

# The limits on the worker process.
LIMITS = tuple(
    replace(each, only="command line")
    for each in (
        Parameter("call_timeout", "S", "Seconds for each call of submitted code. Default: 10.", type=float),
        Parameter("max_memory", "MB", "Memory for the job and all that it starts. Default: 4096.", type=int),
    )
)

# What is written and printed.
OUTPUT = Parameter("path", "FILE", "Write here, and not to standard output.", flags=("-o", "--output"), file="output")
TRACE = Parameter(
    "trace_file", "FILE", "Write the witness to this file.", flags=("--trace",), only="command line", file="output"
)
FULL = Parameter("full", help="Print every row of a long table.", type=bool, only="command line")
JSON = Parameter(
    "as_json", help="Print one JSON object and nothing else.", type=bool, flags=("--json",), only="command line"
)

LIMITS_AND_PRINTING = (*LIMITS, FULL, JSON)
