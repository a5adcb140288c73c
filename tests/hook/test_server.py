"""Warm hooks: the real launcher, and the hook server that a real `hindmark mcp` forks."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hindmark
from hindmark.hook import main as launcher
from hindmark.hook import respond
from hindmark.hook.server import running
from tests.support import warm
from tests.support.world import HINDMARK, faults

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cold_hooks")]


@pytest.fixture
def server(repo, cold_hooks):
    with warm.Server(repo.path) as started:
        yield started


def prompts(repo):
    with repo.workspace() as workspace:
        steps = workspace.journal.select("kind = 'step' ORDER BY seq")
    return [step["data"]["text"] for step in steps if step["data"]["step"] == "PROMPT"]


def is_denied(session):
    session.send("PreToolUse", tool_name="Write", tool_input={"file_path": ".env"})
    return session.reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_warm_hook_records_briefs_and_denies(repo, server, cold_hooks):
    earlier, later = repo.session(processes=True), repo.session(processes=True)
    earlier.prompt("Rename the café module throughout the shop")
    earlier.tool("Read", {"file_path": "a.py"}, {"content": "x" * 3_000_000})
    earlier.answer("Renamed.")

    assert "café module" in later.start()
    assert "café module" in repo.json("explain", later.id)["items"][0]["text"]
    assert is_denied(later)
    assert cold_hooks() == 0
    assert "the last turn here ran warm; 1 hook server running" in repo.attempt("doctor").out


def test_a_server_seen_from_a_sandbox_is_not_taken_for_an_older_one(server, monkeypatch):
    inode, written, *_ = launcher.stamp().split("-")
    monkeypatch.setattr(launcher, "stamp", lambda: f"{inode}-{written}-1-1")
    assert running() == (1, 0)
    monkeypatch.setattr(launcher, "stamp", lambda: f"{inode}-0-1-1")
    assert running() == (0, 1)


def test_each_hook_has_its_own_variables_and_none_of_the_servers(repo, cold_hooks):
    with warm.Server(repo.path, HINDMARK_ENABLED="0"):
        repo.session(processes=True).prompt("Recorded first")
        repo.session(processes=True, HINDMARK_CAPTURE_ENABLED="0").prompt("Not recorded")
        repo.session(processes=True).prompt("Recorded last")
    assert (prompts(repo), cold_hooks()) == (["Recorded first", "Recorded last"], 0)


def test_hooks_at_once_are_all_served(repo, server, cold_hooks):
    repo.session().start()
    said = [f"Request {number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda words: repo.session(strict=False).prompt(words), said))
    assert sorted(prompts(repo)) == said


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_with_the_server_dead_or_stopped_a_hook_does_the_work_itself(
    repo, server, cold_hooks, blow
):
    session = repo.session(processes=True)
    session.prompt("Before")
    os.kill(server.hook_server, blow)
    session.prompt("After")

    assert is_denied(session)
    assert (prompts(repo), cold_hooks()) == (["Before", "After"], 2)
    assert warm.pipes() == []  # so that no later hook waits for it


def test_a_server_that_wakes_serves_again_and_repeats_nothing(repo, server, cold_hooks):
    session = repo.session(processes=True)
    warm.stop(server.hook_server)
    session.prompt("While it slept")
    os.kill(server.hook_server, signal.SIGCONT)
    warm.wait_until(warm.pipes)
    session.prompt("Once it woke")
    assert (prompts(repo), cold_hooks()) == (["While it slept", "Once it woke"], 1)


@pytest.mark.parametrize("blow", ["KILL", pytest.param("STOP", marks=pytest.mark.slow)])
def test_a_worker_that_fails_midway_costs_nothing(repo, server, cold_hooks, home, blow):
    repo.session().prompt("Rename the checkout module throughout the shop")
    repo.commit("Move on")  # so that the next start asks git
    git = home / "bin/git"
    git.parent.mkdir()
    strike = f"mkdir ~/struck 2>/dev/null && kill -{blow} $PPID"
    git.write_text(f'#!/bin/sh\n{strike}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    session = repo.session(processes=True, PATH=f"{git.parent}:{os.environ['PATH']}")

    assert "checkout module" in session.start()
    assert (home / "struck").exists() and cold_hooks() == 1
    assert len(repo.json("explain", session.id)["items"]) == 1


def test_a_reply_that_was_not_delivered_does_not_count_as_told(repo):
    repo.commit("Add the cart", {"cart.py": "TOTAL = 1\n"})
    repo.remember("Totals are in cents", "--kind", "lesson", "--about", "cart.py")
    session = repo.session()
    payload = {"hook_event_name": "PostToolUse", "session_id": session.id, "cwd": str(repo.path)}
    payload |= {"tool_name": "Read", "tool_input": {"file_path": "cart.py"}}

    def lose(reply):
        assert "Totals are in cents" in reply
        raise BrokenPipeError

    respond.respond(["claude"], json.dumps(payload).encode(), lose, release=lambda: None)

    assert faults() == []
    assert "Totals are in cents" in session.read("cart.py")
    assert session.read("cart.py") == ""


@pytest.mark.parametrize("changed", ["hook/main.py", "hints/pipeline.py"])
def test_a_server_of_older_code_is_not_used(repo, cold_hooks, tmp_path, monkeypatch, changed):
    copy = shutil.copytree(Path(hindmark.__file__).parent, tmp_path / "installed/hindmark")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent), prepend=os.pathsep)
    with warm.Server(repo.path):
        session = repo.session(processes=True)
        session.prompt("Before the upgrade")
        (copy / changed).touch()
        session.prompt("After it")
    assert (prompts(repo), cold_hooks()) == (["Before the upgrade", "After it"], 1)


def test_another_clients_server_is_not_used(repo, cold_hooks):
    client = f"import subprocess; subprocess.run([{HINDMARK!r}, 'mcp'])"
    with subprocess.Popen([sys.executable, "-c", client], stdin=subprocess.PIPE):
        warm.wait_until(warm.pipes)
        repo.session(processes=True).prompt("Mine")
    assert cold_hooks() == 1


def test_the_tests_run_in_the_launchers_process(repo, server, cold_hooks, home):
    repo.run("guard", "on", "tests", "--command", "echo >> ~/runs")
    session = repo.session(processes=True)
    session.send("PostToolBatch")
    session.edit("cart.py")
    assert cold_hooks() == 0
    session.send("PostToolBatch")
    assert ((home / "runs").read_text(), cold_hooks()) == ("\n", 1)


@pytest.mark.parametrize("is_stopped", [False, True])
@pytest.mark.parametrize("ending", ["close", "kill", "kill its group"])
def test_nothing_outlives_the_mcp_server(server, ending, is_stopped):
    assert os.stat(launcher.folder()).st_mode & 0o777 == 0o700
    if is_stopped:
        warm.stop(server.hook_server)
    if ending == "close":
        server.process.stdin.close()
    else:
        (os.kill if ending == "kill" else os.killpg)(server.process.pid, signal.SIGKILL)
    warm.wait_until(lambda: not (warm.is_running(server.hook_server) or warm.pipes()))


def test_a_client_that_leaves_while_the_server_starts_is_no_fault(repo):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "hasty", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([HINDMARK, "mcp"], cwd=repo.path, **pipes)
    process.stdout.close()
    process.stdin.write(json.dumps(request).encode() + b"\n")
    process.stdin.close()

    assert (process.stderr.read(), process.wait(60), faults()) == (b"", 0, [])
