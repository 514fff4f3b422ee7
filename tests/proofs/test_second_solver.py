"""cvc5 reads every query as strict SMT-LIB, and contradicts none of z3's answers.

Run this file with `pytest -s` to see how many it decides, and which it does not.
"""

import re
from collections import Counter

import cvc5
import pytest

from lowerbounds import prove

STEPS = "20000"


def cvc5_answer(path):
    solver = cvc5.Solver(terms := cvc5.TermManager())
    for option, value in {"strict-parsing": "true", "rlimit-per": STEPS, "mbqi": "true"}.items():
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver, symbols := cvc5.SymbolManager(terms))
    text = re.sub(r"\(set-info :status \w+\)", "", path.read_text("utf-8"))  # or cvc5 would abort on a disagreement
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, path.name)
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, symbols)
        assert "error" not in answer, path.read_text("utf-8")
    return answer.split()[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("star", {}),
        ("layered-tree", {"at_least": "k_in*k_out*ldim/8", "where": "k2 >= k1 and k2 >= 2"}),
        ("layered-clique", {}),
        ("rook", {"gamma": "all", "at_least": "k_in*k_out*ldim/4"}),
        ("replicated-stars", {"gamma": "all"}),
        ("replicated-stars:n=3", {"gamma": "3/4"}),
        ("layered-clique:k1=2,k2=2", {}),
    ],
    ids=str,
)
def test_cvc5_agrees(name, options, tmp_path):
    """A proof rests on the answers `unsat` alone."""
    assert prove(name, smt2=tmp_path, **options).verdict == "holds"
    paths = [path for path in sorted(tmp_path.iterdir()) if ":status unsat" in path.read_text("utf-8")]
    answers = {path.name: cvc5_answer(path) for path in paths}
    tally = Counter(answers.values())
    print(f"\n{name}: {dict(tally)}; undecided:", *(file for file, answer in answers.items() if answer == "unknown"))
    assert "sat" not in tally and tally["unsat"] > 0.8 * len(paths)
