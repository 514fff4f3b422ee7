"""`hunt` as a job of a sweep, alone and beside another."""

import pytest

import lowerbounds
from lowerbounds.commands.sweep.file import read_rows

LIMITS = ("--claim", "H - 1", "--hunt-instances", 20, "--max-nodes", 2)


@pytest.mark.parametrize("file", ["r.csv", "r.jsonl"])
def test_a_hunt_needs_no_instance_and_resumes(cli, tmp_path, file):
    command = ("sweep", "conservative", "halving", "--job", "hunt", *LIMITS, "-o", file, "--json")
    done = cli(*command)
    rows = read_rows(tmp_path / file)
    assert done.returncode == 1 and rows == done.json["rows"]
    assert [row["verdict"] for row in rows] == ["inconclusive", "refuted"]
    alone = lowerbounds.hunt("halving", claim="H - 1", instances=20, max_nodes=2)
    assert rows[1]["details"]["instance"] == alone.to_dict()["instance"]
    assert cli("check", rows[1]["trace"], "--learner", "halving").returncode == 0
    assert cli(*command).json["resumed"] == 2


def test_each_job_gets_the_options_that_it_takes(tmp_path):
    options = {"claim": "H - 1", "hunt_instances": 20, "target": "x1", "hash_seed": 3}
    result = lowerbounds.sweep("halving", "star:k=3", tmp_path / "r.csv", job="verify,hunt", **options)
    assert [(row["job"], row["verdict"], row["options"]) for row in result.rows] == [
        ("verify", "refuted", {"claim": "H - 1", "target": "x1", "hash_seed": 3}),
        ("hunt", "refuted", {"claim": "H - 1", "instances": 20}),
    ]
    assert " job " in result.text()


@pytest.mark.parametrize(
    ("instances", "options", "message"),
    [
        ("star:k=2", {"job": "hunt"}, "-i does not apply to the job hunt"),
        ([], {"job": "verify,hunt"}, "needs an instance"),
        ("star:k=2", {"max_nodes": 3}, "--max-nodes does not apply to the job verify"),
        ("star:k=2", {"job": "verify,hunt", "runs": 3}, "--runs does not apply to the jobs verify and hunt"),
        ("star:k=2", {"job": "verify,solve"}, "solve is about all learners"),
        ("star:k=2", {"job": "verify,hnut"}, "Did you mean 'hunt'"),
    ],
)
def test_jobs_and_options_that_do_not_fit_are_refused(tmp_path, instances, options, message):
    with pytest.raises(lowerbounds.InputError, match=message):
        lowerbounds.sweep("halving", instances, tmp_path / "r.csv", **options)
    assert not list(tmp_path.iterdir())
