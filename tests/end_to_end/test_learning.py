"""Learning through the real clients. Only the model is scripted."""

import json
import os
import shlex
from pathlib import Path

import pytest

from tests.support import clients
from tests.support.claude import play, say
from tests.support.learning import LESSON, PNPM, QUOTE, corrected
from tests.support.other_clients import Codex, Gemini
from tests.support.scripted_model import MAIN
from tests.support.world import HINDMARK, Repo

pytestmark = pytest.mark.slow

LEARNED = f"<user>No, {QUOTE}"  # the lane of the request that holds the correction
REPLY = say(json.dumps({"memories": [PNPM]}))


def test_a_correction_on_friday_is_told_on_monday_on_another_branch(
    claude, repo, home, monkeypatch
):
    monkeypatch.setenv("PATH", os.path.dirname(claude.executable), prepend=os.pathsep)
    repo.run("setup", "--yes", "--learn")
    repo.git("checkout", "-qb", "feat/picker")
    settings = home / ".claude/settings.json"
    hooks = json.loads(settings.read_text())
    ending = "(sleep 1; touch ~/answered) >/dev/null 2>&1 &"
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": ending}]})
    settings.write_text(json.dumps(hooks))
    person = shlex.join(claude.on_terminal(repo, until=home / "answered"))
    # The call is made once the client has ended, and the scripted model must outlast it.
    script = f"""
        printf 'Add a date picker to the checkout form' | {person} && rm ~/answered
        printf 'No, {QUOTE}.' | {person} --continue
        for _ in $(seq 40); do {HINDMARK} list | grep -q pnpm && break; sleep 0.5; done
    """
    lanes = {MAIN: [say("I will run npm install."), say("Used pnpm.")], LEARNED: [REPLY]}
    play(repo, ["sh", "-c", script], "", lanes, 0, {})
    repo.wait_for_catch_up()

    repo.git("checkout", "-qb", "feat/zod", "main")
    monday = claude.run(repo, "Install the zod package with npm", [say("With pnpm, then.")])
    assert f"Unconfirmed lesson: {LESSON}" in "".join(monday.told())


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_the_one_shot_call_has_no_tools_instructions_or_attachments(
    repo, home, monkeypatch, client
):
    if client == "claude":
        monkeypatch.setenv("PATH", os.path.dirname(clients.claude()), prepend=os.pathsep)
        folder = home / ".claude"
    else:
        driver = Codex(monkeypatch) if client == "codex" else Gemini(monkeypatch)
        folder = driver.folder
    repo.run("setup", "--client", client), repo.run("config", "set", "learn.client", client)
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        repo.write(name, "PROJECT INSTRUCTIONS")
    Repo(home).write(".claude/CLAUDE.md", "USER INSTRUCTIONS")
    secret = home / "secret.txt"
    secret.write_text("ATTACHED CONTENT")
    corrected(repo).prompt(f"Look at @{secret} and @role.md and @.gemini/settings.json").say(
        "Seen."
    )
    before = set(folder.rglob("*.jsonl"))

    command = [HINDMARK, "learn", "--yes"]
    run = play(
        repo, command, "", {MAIN: [], LEARNED: [REPLY]}, 0, {"GEMINI_CLI_NO_RELAUNCH": "true"}
    )

    (request,) = run.requests
    sent = json.dumps(request["body"])
    tools = [
        tool for tool in request["body"].get("tools") or [] if tool != {"functionDeclarations": []}
    ]
    assert tools == [] and "additional_tools" not in sent
    for word in ("INSTRUCTIONS", "ATTACHED", "hooksConfig", "<hindmark"):
        assert word not in sent, sent
    assert repo.texts() == [LESSON]
    assert set(folder.rglob("*.jsonl")) == before
    assert not Path(home, ".local/share/hindmark/unrecorded").exists()  # no hook ran


def test_a_client_that_is_logged_out_says_so(repo, claude_executable, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(claude_executable), prepend=os.pathsep)
    corrected(repo)
    run = play(
        repo, ["env", "-u", "ANTHROPIC_API_KEY", HINDMARK, "learn", "--yes"], "", {MAIN: []}, 1, {}
    )
    assert "Claude Code is not logged in" in run.err and run.requests == []
