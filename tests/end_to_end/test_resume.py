"""Sessions by branch, and snapshots, with the real Claude Code."""

import os
import re
from pathlib import Path

import pytest

from hindmark.clients.claude import arguments
from tests.support.claude import call, say
from tests.support.world import HINDMARK

pytestmark = pytest.mark.slow

WRAPPER, RESUME = [HINDMARK, "claude"], [HINDMARK, "resume"]


@pytest.fixture(autouse=True)
def on_path(claude_executable, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(claude_executable), prepend=os.pathsep)


def conversation(run):
    """The scripted answers that the client sent back as its history."""
    said = [message for message in run.body()["messages"] if message["role"] == "assistant"]
    return [block["text"] for message in said for block in message["content"] if "text" in block]


def test_each_branch_goes_on_with_its_own_conversation(claude, repo):
    repo.git("checkout", "-qb", "tax")
    claude.run(repo, "Explain how tax is rounded", [say("Half to even.")], command=WRAPPER)
    repo.git("checkout", "-q", "main")
    claude.run(repo, "Explain how the basket is stored", [say("In a cookie.")])
    repo.git("checkout", "-q", "tax")

    run = claude.run(repo, "Explain why that is", [say("For fairness.")], "-c", command=WRAPPER)
    assert (conversation(run), run.out) == (["Half to even."], "For fairness.\n")

    repo.git("checkout", "-q", "main")
    run = claude.run(repo, "Explain why that is", [say("For speed.")], command=RESUME)
    assert conversation(run) == ["In a cookie."]

    elsewhere = type(repo)(repo.path.with_name("elsewhere"))
    repo.git("worktree", "add", "-q", str(elsewhere.path), "tax")
    turns = [call("Bash", command="touch here"), say("Done.")]
    run = claude.run(elsewhere, "Leave a mark", turns, command=RESUME)
    assert conversation(run) == ["Half to even.", "For fairness."]
    assert (elsewhere.path / "here").exists()


def test_with_no_session_the_wrapper_is_the_plain_command(claude, repo):
    claude.run(repo, "Explain how the basket is stored", [say("In a cookie.")])
    repo.git("checkout", "-qb", "fresh")
    run = claude.run(repo, "Go on", [say("Yes.")], "--continue", command=WRAPPER)
    assert conversation(run) == ["In a cookie."]

    run = claude.run(repo, "Go on", [], "--no-such-option", command=WRAPPER, status=1)
    assert "unknown option '--no-such-option'" in run.err


def test_no_option_of_the_clients_loses_its_value_to_the_wrapper(claude, repo):
    shown = claude.run(repo, "", [], "--help", command=WRAPPER).out
    options = re.findall(r"^  (?:-[\w-]+, )*(--[\w-]+)( <)?", shown, re.MULTILINE)
    unchanged = {name for name, _ in options if not arguments.continues([name, "-c"])}
    needing_values = {name for name, value in options if value}
    assert len(needing_values) > 20 and needing_values <= unchanged
    choosing = {
        "--cloud",
        "--from-pr",
        "--help",
        "--resume",
        "--teleport",
        "--version",
        "--worktree",
    }
    assert unchanged - needing_values <= choosing


def test_what_the_client_remembers_is_snapshotted_and_a_restore_reaches_it(claude, repo):
    told = claude.run(repo, "hello", [say("Hello.")]).context()
    memory = Path(re.search(r"/\S+/projects/[^/\s]+/memory", told)[0], "MEMORY.md")
    turns = [call("Write", file_path=str(memory), content="Prices are in öre\n"), say("Noted.")]
    claude.run(repo, "Remember the unit of prices", turns)
    repo.wait_for_catch_up()

    (item,) = repo.json("snapshot", "log")["items"]
    assert (item["files"], item["commit"]) == (["MEMORY.md"], repo.git("rev-parse", "HEAD"))
    memory.write_text("Prices are in euros\n")
    repo.run("snapshot", "restore", "HEAD")
    assert "Prices are in öre" in claude.run(repo, "hello", [say("Hello.")]).context()
