"""A briefing's ways round a large store give what the plain ways do."""

import pytest

from hindmark.git import process
from hindmark.memory import changes, memories, relations, threads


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

        seen = memories.visible(workspace, trunk, memories.LIVE)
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
