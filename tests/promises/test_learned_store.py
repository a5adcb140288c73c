"""Learned memories and rules open as they were stored, and rules stay as they were switched."""

import json

import pytest

from tests.promises.test_stores import as_far_as, spelled
from tests.support import released
from tests.support.learning import LESSON, QUOTE
from tests.support.world import Repo, faults


@pytest.fixture
def old(tmp_path):
    return released.unpack(released.LEARNED, tmp_path)


def is_denied(repo, name, arguments):
    session = repo.session()
    session.send("PreToolUse", tool_name=name, tool_input=arguments)
    return session.reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_it_says_and_enforces_the_same(is_rebuilt, old, tmp_path):
    for path in tmp_path.rglob("journal.db*") if is_rebuilt else ():
        path.unlink()
    for asked, then in json.loads((tmp_path / "said.json").read_text()).items():
        assert spelled(as_far_as(then, old.json(*asked.split()))) == spelled(then), asked
    (lesson,) = (item for item in old.json("list", "--all")["items"] if item["text"] == LESSON)
    assert QUOTE in old.run("show", lesson["id"])
    assert is_denied(old, "Write", {"file_path": str(old.path / "gen/api.py"), "content": ""})
    assert not is_denied(old, "Write", {"file_path": str(old.path / "a.py"), "content": "# noqa"})
    assert not is_denied(old, "Bash", {"command": "npm install zod"})  # it is only proposed
    assert faults() == []


def test_a_fresh_clone_gets_what_was_confirmed_and_no_rule_is_on_there(old, tmp_path):
    Repo(tmp_path).git("clone", "--quiet", "remote.git", "fresh")
    fresh = Repo(tmp_path / "fresh")
    fresh.run("pull")
    assert {"Redis for the cache", "Generated code is not edited"} <= set(fresh.texts())
    assert LESSON not in fresh.texts("--all")
    assert not is_denied(fresh, "Write", {"file_path": str(fresh.path / "gen/api.py")})
