"""Transcripts in other places and forms than today's."""

import hashlib
import json

import zstandard

from tests.support.other_transcripts import Chat, Rollout
from tests.support.transcript import Transcript

TASK = "Add a refresh endpoint"


def assert_briefed(repo):
    repo.run("index")
    lines = repo.lines()
    assert lines["Phase"] == f"{TASK} (main)" and "Added the endpoint" in lines["In progress"]
    assert "cannot be read" not in repo.attempt("doctor").out


def test_a_workflows_agents_are_read(repo):
    session = Transcript(repo.path).prompt(TASK)
    session.path = session.path.with_suffix("") / "subagents/workflows/wf_1/agent-a1.jsonl"
    session.path.parent.mkdir(parents=True)
    session.say("The tokens live in Memcached.", isSidechain=True, agentId="a1")
    repo.run("index")
    assert [item["id"] for item in repo.json("search", "Memcached")["items"]] == [session.session]


def test_a_compressed_rollout_is_read_and_adds_nothing_that_was_read_before(repo):
    rollout = Rollout(repo.path).prompt(TASK).edit("a.py")
    repo.run("index")
    packed = zstandard.compress(rollout.say("Added the endpoint.").path.read_bytes())
    rollout.path.with_suffix(".jsonl.zst").write_bytes(packed)
    rollout.path.unlink()

    assert ": 1 new step" in repo.run("index")
    assert_briefed(repo)


def test_the_oldest_rollouts_are_read(repo):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"text": text}]}

    rollout = Rollout(repo.path, minutes_ago=60)
    rollout.path.unlink()
    status = json.dumps({"output": "1 failed in 1s", "metadata": {"exit_code": 1}})
    command = json.dumps({"command": ["bash", "-lc", "pytest"]})
    for record in (
        {"id": rollout.session, "timestamp": rollout.stamp(), "instructions": None},
        {"record_type": "state"},
        message("user", f"<environment_context>\n<cwd>{repo.path}</cwd>\n</environment_context>"),
        message("user", TASK),
        {"type": "function_call", "name": "shell", "call_id": "c1", "arguments": command},
        {"type": "function_call_output", "call_id": "c1", "output": status},
        message("assistant", "Added the endpoint."),
    ):
        rollout.write(record)

    assert_briefed(repo)
    assert "`pytest` failed 1 hour ago" in repo.lines()["In progress"]


def test_geminis_single_documents_are_read_and_read_again_when_they_grow(repo, home):
    chat = (
        Chat(repo.path, minutes_ago=60)
        .prompt(TASK)
        .schedule(("run_shell_command", {"command": "pytest"}))
    )
    chat.complete(
        output="Command: pytest\nDirectory: .\nOutput: 1 failed in 1s\nError: (none)\nExit Code: 1"
    )
    header, *messages = map(
        json.loads, chat.say("Added the endpoint.").path.read_text().splitlines()
    )
    chat.path.unlink()
    name = hashlib.sha256(bytes(repo.path)).hexdigest()
    path = home / ".gemini/tmp" / name / "chats/session-1.json"
    path.parent.mkdir(parents=True)
    for count in (1, len(messages)):
        path.write_text(json.dumps(header | {"messages": messages[:count]}, indent=2))
        repo.run("index")

    assert_briefed(repo)
    assert "`pytest` failed" in repo.lines()["In progress"]


def test_doctor_counts_what_cannot_be_read(repo):
    folder = Rollout(repo.path).prompt(TASK).path.parent
    Rollout(repo.path, source={"subagent": "review"})  # the client's own, which holds no work
    (folder / "rollout-a.jsonl.zst").write_bytes(b"damaged")
    (folder / "rollout-b.jsonl").write_text('{"id": "b", "timestamp": "2025-05-01T00:00:00Z"}\n')
    repo.run("index")
    assert "2 transcripts cannot be read" in repo.attempt("doctor").out
