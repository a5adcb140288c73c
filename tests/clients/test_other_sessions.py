"""Codex CLI's and Gemini CLI's sessions, in the cases that are slow or hard to get from the real ones."""

import copy
import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindmark.clients import adapters, tail
from tests.support.other_transcripts import Chat, Rollout
from tests.support.transcript import Transcript
from tests.support.world import HINDMARK, HOOK, Repo, faults, run_hook

REQUEST = "Add VAT to the invoice totals"
both = pytest.mark.parametrize("kind", [Rollout, Chat])


def trace(repo, *options):
    repo.run("index")
    assert faults() == []
    return [(step["kind"], step["text"]) for step in repo.json("log", *options)["items"][::-1]]


def work(kind, folder, request=REQUEST, **options):
    return kind(folder, **options).prompt(request).edit("tax.py").say("It is half done.")


def check_out(repo, monkeypatch, minutes_ago, *arguments):
    with monkeypatch.context() as patch:
        moment = int(repo.git("log", "-1", "--format=%ct")) - 60 * minutes_ago
        patch.setenv("GIT_COMMITTER_DATE", f"{moment} +0000")
        repo.git("checkout", "--quiet", *arguments)


@both
def test_setup_reads_past_sessions_and_search_finds_them(repo, kind):
    past = work(kind, repo.path)
    assert REQUEST in repo.run("setup")
    assert [item["id"] for item in repo.json("search", "invoice VAT")["items"]] == [past.session]


@both
def test_past_work_goes_to_the_branch_that_was_checked_out_then(repo, monkeypatch, kind):
    (repo.path / ".git/logs/HEAD").unlink()
    check_out(repo, monkeypatch, 90, "-b", "tax")
    work(kind, repo.path, minutes_ago=80)
    check_out(repo, monkeypatch, 70, "main")
    work(kind, repo.path, "Encrypt the diary entries", minutes_ago=60)
    check_out(repo, monkeypatch, 50, "-b", "later")

    assert trace(repo, "--thread", "tax")[0] == ("PROMPT", REQUEST)
    assert trace(repo, "--thread", "main")[0] == ("PROMPT", "Encrypt the diary entries")
    assert repo.json("status")["steps"] == 6


def test_before_the_reflog_begins_a_rollouts_own_branch_counts(repo):
    work(Rollout, repo.path, minutes_ago=600, git={"branch": "tax"})
    assert trace(repo, "--thread", "tax")[0] == ("PROMPT", REQUEST)


@pytest.mark.slow
@both
def test_a_transcript_read_as_it_grows_gives_each_step_once(repo, kind):
    past = work(kind, repo.path).prompt("yes").edit("a.py").say("Done.").prompt("yes").say("Done.")
    whole = past.path.read_bytes()
    for end in range(200, len(whole), 450):
        past.path.write_bytes(whole[:end])
        repo.run("index")
    past.path.write_bytes(whole)
    assert " ".join(step for step, _ in trace(repo)) == "PROMPT ACT ANSWER " * 2 + "PROMPT ANSWER"


def test_a_rollout_without_items_is_read_from_its_calls(repo):
    past = Rollout(repo.path, history_mode=None)
    past.event(
        "user_message",
        message=f"# Context from my IDE setup:\nkey\n## My request for Codex:\n{REQUEST}",
    )
    past.call(
        "exec_command", {"cmd": "make a"}, "Process exited with code 1\nOutput:\nExit code: 0"
    )
    past.call("shell_command", {"command": "make b"}, "Exit code: 0\nOutput:\nExit code: 1")
    past.call(
        "shell", {"command": ["bash", "-lc", "make c"]}, '{"output":"","metadata":{"exit_code":2}}'
    )
    past.call("exec_command", {"cmd": "pytest"}, "Process running with session ID 5\nOutput:\n")
    past.call("shell", {"command": ["rm", "a b"]}, "exec command rejected by user")
    past.event("agent_message", message="Stopping there.").event(
        "turn_aborted", reason="interrupted"
    )
    said = [text for _, text in trace(repo)]
    assert said[:5] == [REQUEST, "$ make a → failed", "$ make b", "$ make c → failed", "$ pytest"]
    assert "rm 'a b'" in said[5] and "Interrupted" in said[6] and len(said) == 7


def test_threads_that_codex_runs_for_itself_are_not_work(repo):
    work(Rollout, repo.path, source={"subagent": {"other": "guardian"}})
    assert trace(repo) == []


def test_without_its_transcript_a_codex_command_is_not_taken_to_have_passed(repo):
    session = Rollout(repo.path)
    session.path.unlink()
    for number, output in enumerate(["", "1 failed in 0.1s"]):
        call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": output}
        session.hook("PostToolUse", tool_use_id=str(number), **call)
    assert [text for _, text in trace(repo)] == ["$ pytest", "$ pytest → 1 tests failed"]


def test_a_patch_given_to_the_shell_is_one_step(repo):
    session = Rollout(repo.path)
    session.item("FileChange", id="shell", changes={str(repo.path / "a.py"): {"type": "add"}})
    call = {"tool_name": "apply_patch", "tool_input": {"command": "*** Add File: a.py"}}
    session.hook("PostToolUse", tool_use_id="inner", parent_tool_use_id="shell", **call)
    assert trace(repo) == [("ACT", "created a.py")]


@pytest.mark.parametrize(
    "header",
    ["*** Delete File: .env", "  *** Update File: .env\r", "*** Update File: a\n*** Move to: .env"],
)
def test_every_file_of_a_patch_is_guarded(repo, header):
    patch = {"command": f"*** Begin Patch\n*** Add File: a.py\n+x\n{header}\n*** End Patch"}
    reply = Rollout(repo.path).hook("PreToolUse", tool_name="apply_patch", tool_input=patch)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize(("source", "is_asked"), [("cli", True), ("exec", False)])
def test_the_state_guard_asks_in_codex_only_if_a_person_is_there(repo, source, is_asked):
    repo.write("PROGRESS.md")
    repo.run("guard", "on", "state")
    session = Rollout(repo.path, source=source)
    session.hook("PostToolUse", **adapters.hooks("codex").sample("edit", "a.py"))
    assert ("decision" in session.hook("Stop")) is is_asked


def test_calls_that_gemini_makes_together_each_get_their_own_id(repo):
    session = Chat(repo.path).schedule(*(("replace", {"file_path": f"{n}.py"}) for n in "abc"))
    for path in ("c.py", str(repo.path / "b.py")):
        session.hook("AfterTool", tool_name="replace", tool_input={"file_path": path})
    session.complete(output="Successfully modified")
    assert sorted(text for _, text in trace(repo)) == ["edited a.py", "edited b.py", "edited c.py"]


def test_what_gemini_sends_in_the_users_name_is_not_a_prompt(repo):
    past = Chat(repo.path).prompt("<session_context>\nThe folders</session_context>")
    past.prompt("<hook_context>&lt;hindmark&gt;Zebra</hook_context>")
    past.prompt("Read @notes", "\n--- Content from referenced files ---", "Zebra").say("Read.")
    past.prompt(
        "I ran the following shell command:\n```sh\ncat a\n```\n\nThe result:\n```\nZebra\n```"
    )
    past.prompt("<state_snapshot>So far</state_snapshot>").prompt("Read @notes").write(
        {"$patch": {}}
    )
    past.prompt("Go on").schedule(("run_shell_command", {"command": "make"}))
    past.complete("cancelled", error="[Operation Cancelled] Reason: User denied execution.")
    steps = trace(repo)
    assert [text for kind, text in steps if kind == "PROMPT"] == ["Read @notes", "Go on"]
    assert [kind for kind, _ in steps] == ["PROMPT", "ANSWER", "OBSERVE", "NOTE", "PROMPT", "NOTE"]
    assert repo.json("search", "Zebra")["items"] == []


def test_a_compression_is_followed_by_one_briefing(repo):
    repo.remember("Round half to even", "--kind", "decision")
    session = Chat(repo.path).say("Hello.")
    assert "Round half" in json.dumps(session.hook("SessionStart", source="startup"))
    assert session.hook("BeforeAgent", prompt="thanks") == {}
    session.prompt("<state_snapshot>So far</state_snapshot>")
    assert "Round half" in json.dumps(session.hook("BeforeAgent", prompt="thanks"))
    assert session.say("Hello.").hook("BeforeAgent", prompt="thanks") == {}


@pytest.mark.slow
@both
def test_what_only_claude_code_loads_is_told_to_the_others(repo, kind):
    repo.remember("Deploy only from main", "--kind", "decision")
    repo.write("CLAUDE.md", "- Deploy only from main.\n")
    for _ in ("as it is", "as catch-up prepared it"):
        assert "Deploy only" in json.dumps(kind(repo.path).hook("SessionStart", source="startup"))
        assert "Deploy only" not in repo.session().start()
        repo.run("index")


@pytest.mark.parametrize(
    ("name", "value", "session"), [("CODEX_THREAD_ID", "t", "t"), ("GEMINI_CLI", "1", None)]
)
def test_a_command_in_the_agents_shell_is_the_agents(repo, monkeypatch, name, value, session):
    monkeypatch.setenv(name, value)
    assert repo.json("remember", "Round half to even")["origin"] == "agent"
    with repo.workspace() as workspace:
        assert workspace.journal.value("SELECT session FROM memories") == session


@pytest.mark.slow
def test_resume_starts_the_client_of_the_latest_session(repo, tmp_path, monkeypatch):
    for name in ("claude", "codex", "gemini"):
        Repo(tmp_path).write(f"bin/{name}", f'#!/bin/sh\necho {name} "$@" in "$(pwd)"').chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    below = repo.write("src/a.py").parent

    def started(*words):
        return subprocess.check_output([HINDMARK, *words], cwd=below, text=True).strip()

    claude = Transcript(repo.path).prompt(REQUEST).edit("a.py").say("Done.").session
    assert "no codex session" in repo.attempt("resume", "--client", "codex").err
    gemini, codex = (
        work(k, repo.path, minutes_ago=m).session for k, m in ((Chat, 9), (Rollout, 5))
    )
    assert started("resume", "--search") == f"codex --cd {below} resume {codex} --search in {below}"
    assert started("resume", "--client", "gemini") == f"gemini --resume {gemini} in {repo.path}"
    assert started("claude", "-c") == f"claude --resume {claude} in {below}"


def test_a_gemini_session_is_not_resumed_in_another_worktree(repo):
    repo.git("checkout", "-qb", "tax")
    work(Chat, repo.path)
    assert repo.json("resume")["client"] == "gemini"
    repo.git("checkout", "-q", "main")
    repo.git("worktree", "add", "-q", "../side", "tax")
    assert "no session to resume on tax" in Repo(repo.path.with_name("side")).attempt("resume").err


def test_cursor_running_claude_codes_hooks_is_no_fault():
    assert run_hook({"cursor_version": "2", "hook_event_name": "stop"}) == {}
    assert faults() == []


def test_a_hook_for_an_unknown_client_is_logged():
    assert subprocess.run([HOOK, "os"], input=b"{}").returncode == 0
    assert "'os' is not one of" in faults()[0]["cause"]


def test_the_end_of_a_transcript_is_read_across_long_lines(tmp_path):
    path, sizes = tmp_path / "t.jsonl", [5, 70_000, 5, 65_500, 5]
    lines = [json.dumps({"n": n, "text": "é" * (size // 6)}) for n, size in enumerate(sizes)]
    path.write_text("\n".join(lines) + '\n{"n": ')
    assert [record.get("n") for record in tail.records(str(path), '"n"')] == [None, 4, 3, 2, 1, 0]


def places(value, path=()):
    members = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    return [
        place for key, inner in members for place in [(*path, key), *places(inner, (*path, key))]
    ]


@pytest.mark.slow
@both
@settings(max_examples=150)
@given(data=st.data(), junk=st.sampled_from([None, 7, "", [[]], [{"a": []}], {"a": {}}]))
def test_a_field_of_the_wrong_type_reads_as_missing(tmp_path, kind, data, junk):
    session = work(kind, tmp_path)
    hooks, adapter = adapters.hooks(session.client), adapters.transcripts(session.client)
    payload = {"session_id": "s", "cwd": "/", "transcript_path": str(session.path), "prompt": "a"}
    payload |= {"tool_use_id": "1", "tool_response": {"llmContent": [{"text": "a"}], "error": {}}}
    payload |= copy.deepcopy(hooks.sample(data.draw(st.sampled_from(["edit", "command"])), "a"))
    records = [*map(json.loads, session.path.read_text().splitlines()), payload]
    *way, last = data.draw(st.sampled_from([place for place in places(records) if place[1:]]))
    holder = records
    for key in way:
        holder = holder[key]
    holder[last] = junk
    session.path.write_text(
        "".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records[:-1])
    )

    reader = adapter.Reader("s", {})
    found = [activity for record in records[:-1] for activity in reader.feed(record)]
    adapter.opening(str(session.path))
    for event in hooks.EVENTS:
        found.append(
            hooks.parse(payload | {"hook_event_name": event, "session_id": "s", "cwd": "/"})
        )
    assert all(isinstance(activity.text + activity.folder, str) for activity in found)
