import pytest

from hindmark.git import process
from tests.support.world import Repo

pytestmark = pytest.mark.parametrize("stdin", [None, b""], ids=["spawned", "piped"])


def test_output_larger_than_a_pipe_arrives_whole(repo, stdin):
    repo.commit("Large", {"large": "x" * 1_000_000})
    assert process.run(str(repo.path), "show", "HEAD:large", stdin=stdin) == b"x" * 1_000_000


def test_a_failure_keeps_gits_own_words(repo, stdin):
    with pytest.raises(process.GitError, match="Not a valid object name nothing") as raised:
        process.run(str(repo.path), "cat-file", "-t", "nothing", stdin=stdin)
    assert raised.value.status == 128


def test_a_git_that_hangs_is_given_up_on(home, monkeypatch, stdin):
    Repo(home).write("git", "#!/bin/sh\nexec sleep 600\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    with pytest.raises(process.TimeLimit, match="took more than"):
        process.run(str(home), "status", stdin=stdin, timeout=0.1)


def test_a_missing_git_is_said_to_be_missing(home, monkeypatch, stdin):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(process.GitError, match="cannot run git"):
        process.run(str(home), "status", stdin=stdin)
