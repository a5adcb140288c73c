import os

import pytest

from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Three projects with enough to read for a process each, and a small one."""
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    repos = [Repo.create(tmp_path / name) for name in ("shop", "zoo", "café", "small")]
    for repo in repos:
        output = "noise\n" * (10 if repo is repos[-1] else 700_000)
        Transcript(repo.path).prompt(f"Paint the {repo.path.name}").bash("cat log", output)
    return repos


def test_large_projects_are_read_side_by_side_and_each_once(large):
    assert large[0].run("index") == "Caught up on 4 sessions in 4 projects: 8 new steps\n"
    assert large[0].run("index", "--rebuild").endswith(": 0 new steps\n")

    hits = large[0].json("search", "paint", "--all-projects")["items"]
    assert sorted(hit["project"] for hit in hits) == ["café", "shop", "small", "zoo"]


def test_a_project_that_fails_in_its_own_process_is_named_and_holds_up_no_other(large):
    (large[1].store / "journal.db").mkdir(parents=True)

    result = large[0].attempt("index")

    assert result.status == 1 and result.err.startswith("error: zoo: ")
    assert result.out.endswith(": 6 new steps\n")
