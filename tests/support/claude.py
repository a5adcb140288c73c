"""Driving the real Claude Code. Only the model is scripted."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import scripted_model, terminal
from tests.support.clients import SYSTEM_PATH, UNSHARE
from tests.support.scripted_model import MAIN, messages_of, text_of


def say(text):
    return [{"type": "text", "text": text}]


def call(name, /, **arguments):
    return [{"type": "tool_use", "name": name, "input": arguments}]


@dataclass
class Run:
    status: int
    out: str
    err: str
    requests: list
    unplayed: int

    def body(self, index=0, lane=MAIN):
        return [request["body"] for request in self.requests if request["lane"] == lane][index]

    def context(self, index=0, lane=MAIN):
        """All the text in one request to the model."""
        body = self.body(index, lane)
        return text_of([body.get("system"), messages_of(body)])

    def told(self, index=0, lane=MAIN):
        """What Hindmark put in that request."""
        # Gemini CLI escapes the angle brackets in what a hook says.
        context = self.context(index, lane).replace("&lt;", "<").replace("&gt;", ">")
        return re.findall(r"<hindmark note=.*?</hindmark>", context, re.DOTALL)


def play(repo, command, stdin, lanes, status, variables):
    """Run any client to its end, in a network namespace that holds only the scripted model."""
    temporary = Path(os.environ["HOME"], "tmp")
    temporary.mkdir(exist_ok=True)
    job = {
        "command": command,
        "stdin": stdin,
        "folder": str(repo.path),
        "environment": os.environ | {"TMPDIR": str(temporary)} | variables,
        "lanes": lanes,
    }
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-I", scripted_model.__file__],
        input=json.dumps(job),
        env={"PATH": SYSTEM_PATH},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    run = Run(**json.loads(done.stdout))
    assert (run.status, run.unplayed) == (status, 0), run.out + run.err + done.stderr
    return run


class Claude:
    def __init__(self, executable):
        self.executable = executable

    def on_terminal(self, repo, until):
        """A `command` that runs it as a person would, its first questions answered."""
        state = Path(os.environ["CLAUDE_CONFIG_DIR"], ".claude.json")
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["scripted"]},
            "projects": {str(repo.path): {"hasTrustDialogAccepted": True}},
        }
        state.write_text(json.dumps(json.loads(state.read_text()) | answered))
        return [sys.executable, terminal.__file__, str(until), self.executable]

    def run(
        self, repo, prompt, turns, *options, subagents=None, command=None, status=0, **variables
    ):
        """One `claude -p`. MCP tools are left to the permissions that set-up gave them."""
        allowed = "--allowedTools=Bash,Read,Edit,Write,Agent,EnterWorktree,TaskCreate,TaskUpdate"
        words = [*(command or [self.executable]), "-p", allowed, *options]
        return play(repo, words, prompt, {MAIN: turns} | (subagents or {}), status, variables)
