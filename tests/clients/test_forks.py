"""A fork repeats its parent's records under a new session's id, in every client."""

import json
import shutil

import pytest

from tests.support.other_transcripts import Chat, Rollout
from tests.support.team import holders
from tests.support.transcript import Transcript

pytestmark = pytest.mark.slow

KINDS = [Transcript, Rollout, Chat]


def begin(kind, repo):
    return kind(repo.path).prompt("Feed the quokka").edit("quokka.py").say("Fed the quokka.")


def fork_of(parent, repo):
    records = parent.path.read_text().splitlines(keepends=True)
    if isinstance(parent, Transcript):
        fork = Transcript(repo.path)
        renamed = {"sessionId": fork.session, "requestSessionId": parent.session}
        records = ["", *(json.dumps(json.loads(line) | renamed) + "\n" for line in records)]
    elif isinstance(parent, Rollout):
        fork = Rollout(repo.path, forked_from_id=parent.session)
    else:  # as `--session-file` writes it
        fork = Chat(repo.path, minutes_ago=5).message("info", "Imported session", id="import-1")
    with fork.path.open("a") as file:
        file.writelines(records[1:])
    return fork.prompt("Paint the gate").say("Painted the gate.")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("erased", ["project", "session"])
def test_a_fork_does_not_bring_back_what_was_erased(repo, home, kind, erased):
    parent = begin(kind, repo)
    repo.run("index")
    command = ("projects", "forget", "shop") if erased == "project" else ("purge", parent.session)
    repo.run(*command, "--yes")
    shutil.rmtree(repo.store, ignore_errors=True)
    fork_of(parent, repo)
    repo.run("index")
    assert repo.json("search", "gate")["items"]
    assert holders("quokka", repo.store, home / ".local") == []


@pytest.mark.parametrize("kind", KINDS)
def test_purging_a_fork_leaves_its_parent_whole(repo, kind):
    parent = begin(kind, repo)
    fork = fork_of(parent, repo)
    repo.run("purge", fork.session, "--yes")
    shutil.rmtree(repo.store)
    repo.run("index")
    assert [hit["id"] for hit in repo.json("search", "quokka")["items"]] == [parent.session]
    assert "quokka.py" in repo.run("log") and "gate" not in repo.run("log")
