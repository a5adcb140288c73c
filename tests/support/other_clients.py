"""Driving the real Codex CLI and Gemini CLI. Only the model is scripted."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from tests.support import clients
from tests.support.claude import play
from tests.support.scripted_model import MAIN, PORT
from tests.support.world import BIN

_CODEX_CONFIG = f"""model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"  # its own sandbox cannot start inside every namespace
check_for_update_on_startup = false

[features]
plugins = false  # it would try to fetch their list

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{PORT}/v1"
wire_api = "responses"
"""
_GEMINI_SETTINGS = """{
  // Gemini CLI allows comments here.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "model": {"name": "gemini-2.5-flash"}
}
"""


class Codex:
    def __init__(self, monkeypatch):
        self.executable = clients.codex()
        self.folder = Path(os.environ["HOME"], "codex-home")
        self.folder.mkdir()
        (self.folder / "config.toml").write_text(_CODEX_CONFIG)
        # Its shell is a login shell, which starts with the system's PATH.
        Path(os.environ["HOME"], ".profile").write_text(f"PATH={shlex.quote(str(BIN))}:$PATH\n")
        monkeypatch.setenv("CODEX_HOME", str(self.folder))
        monkeypatch.setenv("PATH", os.path.dirname(self.executable), prepend=os.pathsep)

    def approve_hooks(self, repo):
        """What a user does with `/hooks`, for the hooks in this temporary home."""
        with open(self.folder / "config.toml", "a") as config:
            listed = self.hooks(repo)
            assert listed["warnings"] == listed["errors"] == []
            for hook in listed["hooks"]:
                key, digest = json.dumps(hook["key"]), json.dumps(hook["currentHash"])
                config.write(f"\n[hooks.state.{key}]\ntrusted_hash = {digest}\n")

    def hooks(self, repo):
        """The client's own list of its hooks, with any warnings about them."""
        messages = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(repo.path)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        command = [*clients.UNSHARE, self.executable, "app-server"]
        with subprocess.Popen(command, cwd=repo.path, text=True, **pipes) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answer = next(m for m in map(json.loads, server.stdout) if m.get("id") == 2)
            server.kill()
        return answer["result"]["data"][0]

    def run(self, repo, prompt, turns, *options, subagents=None, command=None):
        """One `codex exec`."""
        words = [*(command or [self.executable]), "exec", *options, prompt]
        return play(repo, words, "", {MAIN: turns} | (subagents or {}), 0, {})


class Gemini:
    def __init__(self, monkeypatch):
        self.executable = clients.gemini()
        self.folder = Path(os.environ["HOME"], "gemini-home", ".gemini")
        self.folder.mkdir(parents=True)
        (self.folder / "settings.json").write_text(_GEMINI_SETTINGS)
        monkeypatch.setenv("GEMINI_CLI_HOME", str(self.folder.parent))
        monkeypatch.setenv("PATH", os.path.dirname(self.executable), prepend=os.pathsep)

    def run(self, repo, prompt, turns, *options, command=None):
        """One `gemini -p`. MCP tools are left to the permissions that set-up gave them."""
        allowed = "--allowed-tools=run_shell_command,write_file,replace"
        words = [*(command or [self.executable]), allowed, *options, "-p", prompt]
        variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        return play(repo, words, "", {MAIN: turns}, 0, variables)
