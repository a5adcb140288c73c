"""A briefing's ways round a large store give what the plain ways do."""

import pytest

from hindmark.git import process
from hindmark.memory import changes, memories, relations, threads
from tests.support.health import user_data
from tests.support.team import holders
from tests.support.world import Repo


@pytest.mark.parametrize("landed", [2, 40])
def test_the_newest_inherited_memories_and_the_count_are_those_that_a_thread_sees(repo, landed):
    kinds = ["decision", "lesson", "todo", "goal"]
    with repo.workspace() as workspace, workspace.journal.transaction():
        trunk = threads.current(workspace)
        for number in range(45):
            side = threads.create(workspace, {"type": "side", "name": f"idea {number}"})
            for kind in kinds:
                changes.remember(workspace, side, changes.Statement(f"{kind} {number}", kind))
            if number < landed:
                relations.add(workspace, "landing", side.id, trunk.id, ends=number % 2 == 0)
            changes.remember(workspace, side, changes.Statement(f"later {number}", "decision"))
        changes.remember(workspace, trunk, changes.Statement("its own", "decision"))

        seen = memories.everywhere(workspace, memories.Filter(live=True, seen_from=trunk))
        found = memories.newest_inherited(workspace, trunk, kinds, 3)

        inherited = [memory for memory in seen if memory.thread != trunk.id]
        assert [[m.text for m in group] for group in found] == [
            [m.text for m in inherited if m.kind == kind][:3] for kind in kinds
        ]
        assert memories.count_live(workspace, trunk) == len(seen) == 46 + landed * 3 // 2


def test_git_is_not_asked_again_about_commits_until_they_change(repo, monkeypatch):
    repo.git("checkout", "--quiet", "-b", "feat/keys")
    session = repo.session()
    session.prompt("Rotate the signing keys")
    session.edit("keys.py")
    repo.commit("Rotate keys")
    repo.run("index")
    asked, ask = [], process.ask
    monkeypatch.setattr(process, "ask", lambda *a, **k: asked.append(a[1]) or ask(*a, **k))

    assert "1 commit ahead" in repo.lines()["Phase"]
    assert "status" in asked and {"log", "rev-list"}.isdisjoint(asked)

    repo.commit("Retire the old key")
    assert "2 commits ahead" in repo.lines()["Phase"]


def test_a_secret_in_a_commits_subject_is_neither_told_nor_kept(repo):
    token = "ghp_" + "a1B2c3D4e5" * 4
    repo.git("checkout", "--quiet", "-b", "keys")
    repo.commit(f"Rotate {token}", {"keys.py": "KEYS = []\n"})
    repo.remember("Retire the old key", "--kind", "todo")
    repo.run("index")

    assert "Rotate [redacted] (keys, 1 commit ahead" in repo.session().start()
    assert holders(token, repo.store, user_data()) == []


def test_a_purge_takes_the_kept_subject_of_a_commit_that_is_gone(repo):
    repo.git("checkout", "--quiet", "-b", "keys")
    repo.commit("Log in with Quince7", {"keys.py": "KEYS = []\n"})
    repo.remember("Retire the old key", "--kind", "todo")
    repo.run("index")
    repo.git("checkout", "--quiet", "main")
    repo.git("branch", "--delete", "--force", "keys")

    repo.run("purge", "--matching", "Quince7", "--yes")

    assert holders("Quince7", repo.store, user_data()) == []


def test_git_is_asked_again_when_a_shallow_clone_is_deepened(repo, tmp_path):
    repo.git("checkout", "--quiet", "-b", "keys")
    for number in range(4):
        repo.commit(f"Rotate key {number}")
    repo.git("checkout", "--quiet", "main")
    clone = Repo(tmp_path / "clone")
    repo.git("clone", "--depth=1", "--no-single-branch", repo.path.as_uri(), str(clone.path))
    clone.git("checkout", "--quiet", "keys")
    clone.remember("Retire the old key", "--kind", "todo")
    assert "1 commit ahead" in clone.lines()["Phase"]

    clone.git("fetch", "--unshallow")

    assert "4 commits ahead" in clone.lines()["Phase"]
