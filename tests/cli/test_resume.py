"""Against a script that stands where the client would. tests/end_to_end has the real one."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.transcript import Transcript
from tests.support.world import HINDMARK, Repo, faults


def script(folder, text):
    path = Repo(folder).write("claude", text)
    path.chmod(0o755)
    return path


@pytest.fixture
def client(tmp_path, monkeypatch):
    """Only this `claude` can be found. It prints its arguments."""
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(
        subprocess.check_output("command -v git", shell=True, text=True).strip()
    )
    monkeypatch.setenv("PATH", str(tools))
    return script(tools, '#!/bin/sh\nfor word; do printf "%s\\0" "$word"; done\n')


def received(repo, *words, program=HINDMARK):
    done = subprocess.run([program, *words], cwd=repo.path, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return os.fsdecode(done.stdout).split("\0")[:-1]


def worked(repo, branch="main", days_ago=1.0, **options):
    transcript = Transcript(repo.path, branch=branch, days_ago=days_ago, **options)
    return transcript.prompt(f"Fix the rounding on {branch}").edit("tax.py").say("Fixed it.")


def test_each_branch_has_its_latest_session_from_any_worktree(repo):
    worked(repo, days_ago=3)
    on_main, on_tax = worked(repo, days_ago=2), worked(repo, "tax")
    Transcript(repo.path, days_ago=0.5).prompt("hello").say("Hello.")
    side = repo.worktree("tax")

    assert repo.json("resume")["id"] == on_main.session
    assert side.json("resume")["id"] == on_tax.session
    listed = repo.json("resume", "--list")["items"]
    assert [(item["thread"], item["id"], item["current"]) for item in listed] == [
        ("main", on_main.session, True),
        ("tax", on_tax.session, False),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("was_read", [True, False])
def test_a_renamed_branch_keeps_its_session(repo, client, was_read):
    repo.git("switch", "--create", "tax")
    on_tax = worked(repo, "tax")
    if was_read:
        assert repo.json("resume")["id"] == on_tax.session
    repo.git("branch", "--move", "vat")
    repo.git("branch", "--move", "rounding")

    assert received(repo, "claude", "-c") == ["--resume", on_tax.session]
    assert [item["thread"] for item in repo.json("resume", "--list")["items"]] == ["rounding"]
    repo.git("switch", "--create", "tax", "main")
    assert "no session to resume on tax" in repo.attempt("resume").err


def test_a_deleted_transcript_gives_way_to_the_one_before(repo):
    older, newer = worked(repo, days_ago=2), worked(repo)
    assert repo.json("resume")["id"] == newer.session
    newer.path.unlink()
    assert repo.json("resume")["id"] == older.session


def test_clear_drops_this_branch_alone_until_more_work_is_done(repo):
    worked(repo)
    worked(repo, "tax")
    repo.run("resume", "--clear")
    (repo.store / "journal.db").unlink()
    assert "no session to resume on main" in repo.attempt("resume").err
    assert [item["thread"] for item in repo.json("resume", "--list")["items"]] == ["tax"]
    again = worked(repo, days_ago=0)
    assert repo.json("resume")["id"] == again.session


def test_resume_hands_its_other_arguments_to_the_client(repo, client):
    session = worked(repo).session
    given = ["--model", "opus", "-p", "go on", "--verbose"]
    assert received(repo, "resume", *given) == ["--resume", session, *given]
    assert "do not go with" in repo.attempt("resume", "--resume", "other").err
    assert "only one of" in repo.attempt("resume", "--list", "--clear").err


def test_the_wrapper_rewrites_continue_and_nothing_else(repo, client):
    session = worked(repo).session
    assert received(repo, "claude", "-c", "go on") == ["--resume", session, "go on"]
    odd = ["--help", "--version", "", "--json", "a\nb", "$HOME *", "caf\udce9", "--", "-c"]
    assert received(repo, "claude", *odd) == odd
    assert received(repo, "claude") == []


@pytest.mark.slow
@pytest.mark.parametrize("case", ["none", "deleted", "no git", "flag", "off", "bad settings"])
def test_the_wrapper_falls_back_to_the_plain_command(repo, client, home, monkeypatch, case):
    place = Repo(home) if case == "no git" else repo
    options = {"session": "--dangerously-skip-permissions"} if case == "flag" else {}
    transcript = worked(place, "other" if case == "none" else "main", **options)
    place.run("index")
    if case == "deleted":
        transcript.path.unlink()
    elif case == "off":
        monkeypatch.setenv("HINDMARK_ENABLED", "0")
    elif case == "bad settings":
        Repo(repo.store).write("config.toml", "not toml")
    assert received(place, "claude", "--continue", "hi") == ["--continue", "hi"]
    assert faults() == []


def test_input_exit_code_and_signals_are_the_clients_own(repo, client):
    script(client.parent, '#!/bin/sh\nread line; echo "$$ $line"; read line; exit 42\n')
    for sent in (None, signal.SIGTERM, signal.SIGPIPE):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([HINDMARK, "claude"], cwd=repo.path, **pipes) as process:
            process.stdin.write("typed\n")
            assert process.stdout.readline() == f"{process.pid} typed\n"
            if sent:
                process.send_signal(sent)
        assert process.returncode == (-sent if sent else 42)


@pytest.mark.parametrize("call", [f"{HINDMARK} claude", f"{HINDMARK} $word"])
def test_a_script_named_claude_that_calls_the_wrapper_does_not_loop(
    repo, client, monkeypatch, call
):
    shim = script(client.parent / "shims", f'#!/bin/sh\nword=claude\nexec {call} "$@"\n')
    monkeypatch.setenv("PATH", str(shim.parent), prepend=os.pathsep)
    assert received(repo, "hi", program=shim) == ["hi"]


def test_a_missing_client_is_named(repo, client):
    client.unlink()
    done = subprocess.run([HINDMARK, "claude"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 127 and done.stderr.startswith("error: cannot find Claude Code")


def test_a_plain_launch_loads_no_parser_or_store_and_adds_no_variable(repo, client):
    client.unlink()
    client.symlink_to(os.path.realpath(sys.executable))
    report = "import json, os; print(json.dumps(dict(os.environ)))"
    command = [sys.executable, "-X", "importtime", HINDMARK, "claude", "--", "-"]
    # Given outright: readline sets LINES and COLUMNS behind the back of os.environ.
    options = {"cwd": repo.path, "env": os.environ, "capture_output": True, "text": True}
    done = subprocess.run(command, input=report, **options)
    assert json.loads(done.stdout) == dict(os.environ)
    assert "hindmark.cli.wrapper" in done.stderr
    assert not any(name in done.stderr for name in ("cyclopts", "sqlite", "hindmark.actions"))
