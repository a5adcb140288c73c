"""Warm hooks in the real Claude Code."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import warm
from tests.support.claude import call, say
from tests.support.health import assert_no_process_lingers

pytestmark = pytest.mark.slow

# The pipe's name ends in the MCP server's process id, and the hook server is its child.
MCP_SERVER = "$(ls ~/.cache/hindmark/hooks/* | sed 's/.*[.]//')"
HOOK_SERVER = f"$(pgrep -P {MCP_SERVER})"
FROM_HERE = call("Bash", command="rm -f ~/cold")  # the first hooks may come before the server
UP_TO_HERE = call("Bash", command="touch ~/cold; cp ~/cold ~/cold-so-far")


def write(repo, name):
    return call("Write", file_path=str(repo.path / name), content="A = 1")


def steps(repo):
    repo.wait_for_catch_up()
    return [json.dumps(item) for item in repo.json("log", "--limit", "100")["items"]]


def test_hooks_run_warm_in_a_subagent_too_and_leave_nothing(claude, repo, home, cold_hooks):
    delegate = call(
        "Agent", description="Write", prompt="Write the tax module", subagent_type="general-purpose"
    )
    turns = [FROM_HERE, write(repo, "cart.py"), delegate, UP_TO_HERE, say("Done.")]
    theirs = [write(repo, "tax.py"), write(repo, ".env"), say("Written.")]
    claude.run(repo, "Add up the cart", turns, subagents={"Write the tax module": theirs})

    assert (home / "cold-so-far").read_text() == ""
    assert any("tax.py" in step for step in steps(repo)) and not (repo.path / ".env").exists()
    assert_no_process_lingers()
    assert warm.pipes() == []


def test_hooks_run_warm_after_a_clear(claude, repo, home, cold_hooks):
    said = [{"role": "user", "content": text} for text in ("Add up the cart", "/clear", "Go on")]
    lines = "".join(json.dumps({"type": "user", "message": message}) + "\n" for message in said)
    turns = [FROM_HERE, say("Started."), write(repo, "cart.py"), UP_TO_HERE, say("Done.")]
    streams = ("--input-format=stream-json", "--output-format=stream-json", "--verbose")
    run = claude.run(repo, lines, turns, *streams)

    assert "Started." not in json.dumps(run.body(2)["messages"][1:]) and run.told(2)
    assert (home / "cold-so-far").read_text() == ""


@pytest.mark.parametrize(
    "blow", [f"-KILL {MCP_SERVER}", f"-KILL {HOOK_SERVER}", f"-STOP {MCP_SERVER} {HOOK_SERVER}"]
)
def test_a_server_that_is_killed_or_stopped_costs_nothing(claude, repo, blow):
    turns = [write(repo, "a.py"), call("Bash", command=f"kill {blow} && touch ~/struck")]
    turns += [write(repo, ".env"), write(repo, "b.py"), say("Done.")]
    run = claude.run(repo, "Add up the cart", turns, HINDMARK_CAPTURE_TRANSCRIPTS="0")

    assert (repo.path.parent / "home/struck").exists()
    assert "secrets guard denied this" in run.context(-1) and not (repo.path / ".env").exists()
    stored = steps(repo)
    for said in ("Add up the cart", "a.py", "b.py", "Done."):
        assert sum(said in step for step in stored) == 1
    assert_no_process_lingers()
    assert warm.pipes() == []


def test_two_sessions_at_once_each_have_their_own_variables(claude, repo, home, cold_hooks):
    def session(name, other, guarded):
        meet = f"touch ~/{name}; until [ -e ~/{other} ]; do sleep 0.1; done"
        turns = [call("Bash", command=meet), write(repo, f".env.{name}"), say("Done.")]
        return claude.run(repo, "Set A", turns, HINDMARK_GUARDS_SECRETS_ENABLED=guarded)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(session, ("one", "two"), ("two", "one"), ("1", "0")))

    assert [path.name for path in repo.path.glob(".env*")] == [".env.two"]
    assert "the last turn here ran warm" in repo.attempt("doctor").out
