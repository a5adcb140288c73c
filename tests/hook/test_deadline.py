"""A git that hangs costs a hook one deadline, and nothing is concluded from its silence."""

import contextlib
import json

import pytest

from hindmark.git import process
from hindmark.hook import respond
from hindmark.store import meta, restoring, spool
from tests.support.forge import feature, squash, states, work
from tests.support.stuck_git import StuckGit
from tests.support.warm import Server
from tests.support.world import Repo, faults, run_hook_here

pytestmark = pytest.mark.slow


@pytest.fixture
def git(monkeypatch):
    monkeypatch.setattr(respond, "GIT_SECONDS", 0.5)
    return StuckGit(monkeypatch)


@pytest.mark.parametrize("is_warm", [False, True], ids=["cold", "warm"])
def test_a_session_is_briefed_after_one_wait(repo, git, cold_hooks, is_warm):
    feature(repo, "a")
    repo.remember("Use RS256 keys", "--kind", "decision")
    work(repo, "more")
    with Server(repo.path) if is_warm else contextlib.nullcontext(), git.at():
        assert "Use RS256 keys" in repo.session(processes=True).start()
    assert (git.calls, cold_hooks(), faults()) == (1, int(not is_warm), [])


@pytest.mark.parametrize(
    "word", ["-C", "rev-list", "merge-base", "rev-parse", "--raw", "--patch", "--batch-check"]
)
def test_a_landing_is_still_found_once_git_answers_again(repo, git, word):
    feature(repo, "a")
    repo.git("switch", "main")
    work(repo, "meanwhile")
    squash(repo, "a")
    repo.git("branch", "-D", "a")
    with git.at(word):
        repo.session(strict=False).start()
    with repo.workspace() as workspace:
        assert not workspace.journal.value("SELECT 1 FROM events WHERE instr(line, '\"gone\"')")
    assert git.calls <= 1 and states(repo, "--all")["a"] == "landed"


def test_the_first_prompt_waits_for_its_author_to_be_known(repo, git):
    with git.at():
        repo.session(strict=False).prompt("Add a refresh endpoint")
    assert "Add a refresh endpoint" in repo.run("log")
    with repo.workspace() as workspace:
        authors = {
            json.loads(line)["author"]
            for line in workspace.journal.column("SELECT line FROM events")
        }
    assert authors == {"Tester <tester@example.com>"}


def test_uncommitted_work_is_not_said_to_be_committed(repo, git):
    session = repo.session()
    session.prompt("Add a refresh endpoint")
    session.edit("auth.py")
    session.answer("Added the endpoint.")
    with git.at():
        briefing = repo.session().start()
    assert "refresh endpoint" in briefing and " committed" not in briefing
    assert "uncommitted: auth.py" in repo.session().start()


@pytest.mark.parametrize("command", ["rm .env", "git clean -fd", "git clean -xfd", "rm -r ."])
def test_the_secrets_guard_still_denies(repo, git, command):
    repo.run("guard", "on", "secrets")
    repo.write(".env")
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(repo.path)}
    with git.at():
        reply = run_hook_here(payload | {"tool_name": "Bash", "tool_input": {"command": command}})
    assert "secrets guard denied" in str(reply) and git.calls <= 1


def test_a_reftable_briefs_on_the_last_branch_and_files_the_step_later(reftable_git, git, home):
    repo = Repo.create(home / "shop", "--ref-format=reftable")
    feature(repo, "a")
    repo.remember("Use RS256 keys", "--kind", "decision")
    repo.git("switch", "-c", "b", "main")
    session = repo.session()
    with git.at():
        briefing = session.start()
        session.prompt("Add a refresh endpoint")
    assert "last seen here" in briefing and "Use RS256 keys" in briefing
    assert (git.calls, len(spool.waiting(repo.project)), faults()) == (2, 1, [])
    assert "Add a refresh endpoint" in repo.run("log")
    assert states(repo)["a"] == "open"
    repo.git("switch", "a")
    assert "Add a refresh endpoint" not in repo.run("log")


def test_a_ledger_that_is_slow_to_read_is_not_taken_for_damaged(repo, git):
    repo.remember("Use RS256 keys")
    with repo.workspace() as workspace:
        restoring.forget_segments(workspace.journal, "memory")
        with git.at("cat-file"), process.deadline(0.5), pytest.raises(process.TimeLimit):
            workspace.restore()
        assert not workspace.journal.get(meta.LEDGER_DOUBTED)


def test_a_known_folder_under_a_home_of_dotfiles_is_still_briefed(home, git):
    Repo.create(home, commit=False)
    notes = Repo(home / "notes")
    notes.write("a.txt")
    notes.remember("Use RS256 keys", "--kind", "decision")
    with git.at():
        assert "Use RS256 keys" in notes.session().start()


def test_the_secrets_guard_denies_where_git_does_not_tell_the_project(home, git):
    Repo.create(home, commit=False)
    secret = Repo(home).write("notes/.env")
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(secret.parent)}
    with git.at():
        reply = run_hook_here(payload | {"tool_name": "Bash", "tool_input": {"command": "rm .env"}})
    assert "secrets guard denied" in str(reply)


def test_an_anchor_that_git_was_too_slow_to_check_is_checked_again(repo, git):
    repo.commit("Add the cart", {"cart.py": "def total():\n    return 1\n\n\nLIMIT = 2\n"})
    repo.remember("Totals are in cents", "--about", "cart.py::total")
    repo.write("cart.py", "LIMIT = 2\n")
    with git.at("grep"), process.deadline(1):
        repo.run("list")
    assert git.calls == 1 and repo.json("list")["items"][0]["stale"]
