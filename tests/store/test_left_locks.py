"""A lock that a killed git left in the ledger stops nothing, in either format of refs."""

import pytest

from hindmark.git import trees
from hindmark.store import ledger
from tests.support.team import holders
from tests.support.world import faults

pytestmark = pytest.mark.slow
LOCKS = {
    "files": ["refs/hindmark/memory.lock", "refs/hindmark/trace.lock", "packed-refs.lock"],
    "reftable": ["reftable/tables.list.lock"],
}


def test_a_new_ledger_is_one_that_any_git_reads(reftable_git, repo):
    repo.git("config", "--global", "init.defaultRefFormat", "reftable")
    repo.remember("Use RS256 keys")
    assert trees.ref_format(ledger.folder_of(repo.project)) == "files"


@pytest.mark.parametrize("refs", LOCKS)
@pytest.mark.parametrize("command", ["purge", "index", "doctor", "pack"])
def test_a_left_lock_stops_no_command(reftable_git, repo, refs, command):
    repo.git("config", "--global", "init.defaultRefFormat", "reftable")
    repo.project.create()
    folder = repo.store / ledger.FOLDER
    trees.create(str(folder), "sha1", refs)
    repo.remember("Use RS256 keys")
    doomed = repo.remember("The zebra is striped")
    repo.session().prompt("Add a refresh endpoint")
    for name in (*LOCKS[refs], "objects/info/commit-graph.lock"):
        (folder / name).touch()
    if command == "purge":
        repo.run("purge", doomed, "--yes")
        assert not holders("zebra", repo.store)
    elif command == "pack":
        ledger.maintain(repo.project, is_due=True)
    elif command == "doctor":
        assert ".lock" not in str(repo.attempt("doctor", "--fix"))
    repo.run("index")
    with repo.workspace() as workspace:
        assert ledger.unsealed(workspace.journal) == 0
    assert "Use RS256 keys" in repo.texts() and faults() == []
    assert [path.name for path in repo.store.glob("ledger.git*")] == ["ledger.git"]
