"""Real repositories, and sessions played through the real hook executable."""

import contextlib
import io
import json
import os
import subprocess
import sys
import threading
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from hindmark.cli import main
from hindmark.hook import respond
from hindmark.store import catch_up_lock
from hindmark.store import project as projects
from hindmark.upkeep import opening

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
HINDMARK, HOOK = str(BIN / "hindmark"), str(BIN / "hindmark-hook")

# As it was before any test cleaned it: package managers need their proxies and certificates.
OUTER_ENVIRONMENT = dict(os.environ)


def isolated_environment(home):
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n[advice]\ndetachedHead = no\n'
        "[maintenance]\nauto = false\n"  # which would be one more process after each commit
    )
    return {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_DATA_HOME": str(home / ".local/share"),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "PATH": os.pathsep.join([str(BIN), OUTER_ENVIRONMENT["PATH"]]),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(home.parent.parent),
        # Tests that are about catch-up's own process turn this on again.
        "HINDMARK_BACKGROUND": "0",
    }


@dataclass
class Output:
    status: int
    out: str
    err: str


class Repo:
    """A folder to work in: usually a repository, but any will do."""

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options, commit=True):
        repo = cls(path)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.git("init", "--quiet", *options)
        if commit:
            repo.commit("Start", {"README.md": "A shop\n"})
        return repo

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, content="changed\n"):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return path

    def commit(self, message, contents=None):
        for name, content in (contents or {}).items():
            self.write(name, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def worktree(self, branch):
        path = self.path.with_name(f"{self.path.name}-{branch.replace('/', '-')}")
        self.git("worktree", "add", "--quiet", "-b", branch, str(path))
        return Repo(path)

    def attempt(self, *arguments):
        """Run the command line in this process, which is many times quicker than a new one."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.path),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            status = main.run([str(argument) for argument in arguments])
        return Output(status, out.getvalue(), err.getvalue())

    def run(self, *arguments):
        output = self.attempt(*arguments)
        assert output.status == 0, output.out + output.err
        return output.out

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def remember(self, text, *options):
        return self.json("remember", text, *options)["id"]

    def texts(self, *options):
        """The text of each memory that `list` gives."""
        return [item["text"] for item in self.json("list", *options)["items"]]

    def lines(self, *options):
        """The briefing's lines, by label."""
        return labelled(self.run("brief", *options))

    @property
    def project(self):
        return projects.locate(str(self.path))

    @property
    def store(self):
        return Path(self.project.store)

    def workspace(self):
        return opening.workspace_of(self.project)

    def session(self, **options):
        return Session(self, **options)

    def wait_for_catch_up(self):
        """Until no detached process has work left."""
        project, deadline = self.project, time.monotonic() + 60
        while time.monotonic() < deadline:
            if not os.path.exists(catch_up_lock.flag(project)):
                with catch_up_lock.lock(project, 60):
                    if not os.path.exists(catch_up_lock.flag(project)):
                        return
            time.sleep(0.02)
        raise AssertionError(f"catch-up never ran: {faults()}")


def labelled(briefing):
    found = {}
    for line in briefing.splitlines():
        label, separator, rest = line.partition(": ")
        if separator:
            found[label] = f"{found[label]}\n{rest}" if label in found else rest
    return found


def run_hook(stdin, cwd=None, **environment):
    done = subprocess.run(
        [HOOK, "claude"],
        input=stdin if isinstance(stdin, bytes) else json.dumps(stdin, ensure_ascii=False).encode(),
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else {}


def run_hook_here(payload, client="claude", **environment):
    """As `run_hook`, but in the test's own process, which is many times quicker."""
    said = []
    with mock.patch.dict(os.environ, environment):
        respond.respond([client], json.dumps(payload).encode(), said.append)
    return json.loads("".join(said) or "{}")


def faults():
    """What hooks and catch-up have swallowed."""
    path = Path(os.environ["XDG_DATA_HOME"], "hindmark", "faults.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


class Session:
    """Sends the hook what Claude Code would. Each method gives what the model was told."""

    def __init__(self, repo, id=None, strict=True, processes=False, **environment):
        self.repo = repo
        self.cwd = repo.path
        self.id = id or str(uuid.uuid4())
        self.strict = strict  # fail the test if the hook swallows an error
        self.processes = processes  # run each hook as the executable, not in the test's process
        self.environment = {"CLAUDE_PROJECT_DIR": str(repo.path)} | environment
        self.turn = None
        self.reply = {}

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.cwd)}
        before = faults()
        # Threads share the environment, so each of their hooks needs a process.
        is_alone = threading.current_thread() is threading.main_thread()
        run = run_hook_here if is_alone and not self.processes else run_hook
        self.reply = run(payload | {"prompt_id": self.turn} | fields, **self.environment)
        assert not self.strict or faults() == before, faults()[-1]
        return self.reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        self.turn = str(uuid.uuid4())
        return self.send("UserPromptSubmit", prompt=text)

    def tool(self, name, arguments, response=None, error=None, **fields):
        fields = {"tool_use_id": f"toolu_{uuid.uuid4().hex}"} | fields
        fields |= {"tool_name": name, "tool_input": arguments}
        if error is not None:
            return self.send("PostToolUseFailure", error=error, **fields)
        return self.send("PostToolUse", tool_response=response or {}, **fields)

    def read(self, name, **fields):
        return self.tool("Read", {"file_path": str(self.cwd / name)}, **fields)

    def edit(self, name, content=None, **fields):
        """Really changes the file."""
        kind = "update" if (self.cwd / name).exists() else "create"
        path = Repo(self.cwd).write(name, content or uuid.uuid4().hex)
        return self.tool("Write", {"file_path": str(path)}, {"type": kind}, **fields)

    def bash(self, command, output="", status=0, **fields):
        """Only reports the command."""
        error = f"Exit code {status}\n{output}" if status else None
        return self.tool("Bash", {"command": command}, {"stdout": output}, error, **fields)

    def commit(self, message):
        commit = Repo(self.cwd).commit(message)
        return self.bash(f"git commit -am '{message}'", f"[main {commit[:7]}] {message}")

    def answer(self, text):
        return self.send("Stop", last_assistant_message=text)

    def end(self, reason="other"):
        return self.send("SessionEnd", reason=reason)
