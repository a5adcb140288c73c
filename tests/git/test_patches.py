"""Large changes are not read whole, and the others keep the fingerprints that are stored."""

import subprocess
import tracemalloc

import pytest

from hindmark.git import patches, process
from tests.support.forge import feature, squash, states, work
from tests.support.world import HINDMARK, faults

pytestmark = pytest.mark.slow


def table(megabytes, seed=0):
    return "".join(f"{n:09},{seed:09}\n" for n in range(megabytes * 50_000))


def read(repo, *ids):
    found = patches.commits(repo.project.repository, list(ids))
    patches.read_patches(repo.project.repository, found)
    return found


def test_ordinary_commits_keep_the_fingerprints_of_format_1(repo):
    ids = [
        repo.commit("Add", {"a.py": "one\ntwo\n", "b c.txt": "commit x\n"}),
        repo.commit("Too long", {"long.txt": ("x" * 999 + "\n") * 5_000}),
        repo.commit("Edit a long file", {"long.txt": ("x" * 999 + "\n") * 5_000 + "y\n"}),
        repo.commit("Too large", {"large.txt": ("x" * 999 + "\n") * 9_000}),
        repo.commit("With an image", {"a.py": "one\n three\n", "logo.png": "\0" * 9_000_000}),
    ]
    found = read(repo, *ids)
    assert [commit.patch for commit in found] == [
        "8b7893429081ba55961a",
        None,
        "81e981cf9416a03f6cd1",
        None,
        "cef413d9aed71613b1ec",
    ]
    assert all(commit.result and bool(commit.lines) == bool(commit.patch) for commit in found)
    whole = [patches.between(repo.project.repository, f"{one}^", one).patch for one in ids]
    assert whole == [commit.patch for commit in found]


def test_a_commit_too_large_to_list_hides_no_other(repo):
    repo.write(".git/message", "Long\n\n" + "words\n" * 1_500_000)
    repo.git("commit", "--quiet", "--allow-empty", "--file", ".git/message")
    ids = [repo.git("rev-parse", "HEAD"), repo.commit("One", {"a": "1"})]
    found = [(commit.subject, commit.files, bool(commit.patch)) for commit in read(repo, *ids)]
    assert found == [("Long", [], False), ("One", ["a"], True)]


def test_output_over_the_limit_is_no_answer(repo):
    with pytest.raises(process.OutputLimit, match="git log printed more than 10 bytes"):
        process.run(str(repo.path), "log", max_bytes=10)


@pytest.mark.parametrize("megabytes", [10, 30])
def test_a_large_table_costs_little_memory_and_hides_no_landing(repo, megabytes):
    feature(repo, "ordinary")
    feature(repo, "data", base="main")
    repo.commit("Add the table", {"rows.csv": table(megabytes)})
    repo.session().prompt("Load the table")
    tracemalloc.start()
    briefing = repo.session().start()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "3 commits ahead" in briefing and peak < 10_000_000
    repo.git("switch", "main")
    work(repo, "meanwhile")
    squash(repo, "data")
    squash(repo, "ordinary")
    capped = ["sh", "-c", 'ulimit -v 300000; exec "$0" index', HINDMARK]
    assert subprocess.run(capped, cwd=repo.path).returncode == 0
    assert faults() == []
    assert [states(repo, "--all")[name] for name in ("ordinary", "data")] == ["landed"] * 2
