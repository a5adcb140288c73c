"""What a hook imports is most of what it costs, so each addition has to be made here too."""

import json
import os
import subprocess
import sys

import pytest

from hindmark.clients import adapters

# Built in, or tiny.
LIGHT = set("""__future__ gc _blake2 _json _sqlite3 fcntl select unicodedata""".split())
# These cost most of Python's start-up, and are loaded only until a pattern's code is kept.
PATTERNS = set(
    """re _sre copyreg enum functools _functools types collections _collections itertools keyword
    operator _operator reprlib""".split()
)

EVERY_HOOK = set(
    """clock config errors files ids jsontext loading paths patterns text utf8 hook.main actions.observe
    actions.respond capture.drafts capture.record clients.activity clients.adapters clients.payloads
    clients.claude.hooks clients.claude.prompts
    clients.claude.tools git.process git.repository memory.meaning memory.sessions memory.steps
    git.branches memory.branches memory.threads memory.workspace store.database store.events
    store.code_schema store.journal store.journal_schema
    store.project store.redaction store.secret_shapes store.secret_values store.spool""".split()
)
WORK_HINTS = {"actions.work_hints", "recall.cues"}
MARKS = {"code.signatures", "memory.checks"}
SHELL = {"capture.commands", "shell", "capture.test_runs"}
BRIEFING = set(
    """words actions.greet capture.summarise context.briefing context.budget context.memory_lines
    context.standing context.three_lines context.told git.facts memory.memories
    memory.states memory.relations memory.life.following context.news
    actions.bank_hooks bank.layout bank.prepared clients.claude.instructions
    clients.claude.locations code.signatures context.state_file context.handoff
    memory.handoffs context.selection context.git_answers""".split()
)
HINTS = set(
    """math words actions.hint clients.claude.locations clients.claude.skills context.budget
    context.hints context.memory_lines context.told memory.memories memory.relations recall.dates recall.excerpts
    recall.hygiene recall.memory_shelf recall.offers recall.queries recall.ranking recall.reach
    recall.candidates recall.prompts recall.skills recall.stems recall.terms store.index""".split()
)

CASES = {
    "read": (
        "PostToolUse",
        {"tool_name": "Read", "tool_input": {"file_path": "a.py"}},
        LIGHT | WORK_HINTS,
    ),
    "command": (
        "PostToolUseFailure",
        {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "1 failed"},
        LIGHT | PATTERNS | SHELL | WORK_HINTS,
    ),
    "prompt": (
        "UserPromptSubmit",
        {"prompt": "Renew the auth token"},
        LIGHT | PATTERNS | HINTS | WORK_HINTS | MARKS,
    ),
    "hint": (
        "UserPromptSubmit",
        {"prompt": "Did we do the refresh endpoint?"},
        LIGHT | HINTS | WORK_HINTS | MARKS,
    ),
    "stop": ("Stop", {"last_assistant_message": "The token is renewed."}, LIGHT | PATTERNS),
    "start": ("SessionStart", {"source": "startup"}, LIGHT | BRIEFING | MARKS),
}


def imported(code, stdin=""):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code],
        input=stdin,
        capture_output=True,
        text=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def short_name(module):
    """Hindmark's modules by their path within it, its empty packages not at all, others by package."""
    package, _, rest = module.partition(".")
    if package != "hindmark":
        return package
    folder = os.path.join(os.path.dirname(sys.modules["hindmark"].__file__), *rest.split("."))
    return None if os.path.isdir(folder) else rest


@pytest.mark.parametrize(("event", "fields", "allowed"), CASES.values(), ids=CASES)
def test_a_hook_imports_only_what_is_listed(repo, event, fields, allowed):
    earlier = repo.session()
    earlier.prompt("Add a refresh endpoint")
    earlier.edit("refresh.py")
    repo.remember("Use RS256 keys", "--kind", "decision")
    repo.run("config", "set", "briefing.depth", "2")
    repo.run("index")
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path)} | fields

    modules = imported("from hindmark.hook.main import main; main()", json.dumps(payload))

    names = {short_name(module) for module in modules - imported("pass")} - {None}
    assert "store.journal" in names
    assert names - EVERY_HOOK - allowed == set()


@pytest.mark.parametrize(("client", "event"), [("codex", "PostToolUse"), ("gemini", "AfterTool")])
def test_another_clients_hook_loads_its_own_adapter_and_no_more(repo, client, event):
    repo.session().edit("refresh.py")
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path)}
    payload |= adapters.hooks(client).sample("edit", "refresh.py")
    code = f"import sys; sys.argv[1:] = [{client!r}]; from hindmark.hook.main import main; main()"

    names = {
        short_name(module) for module in imported(code, json.dumps(payload)) - imported("pass")
    }

    own = {
        f"clients.{name}"
        for name in ("tail", f"{client}.hooks", f"{client}.tools", f"{client}.prompts")
    }
    shared = {name for name in EVERY_HOOK if "claude" not in name} | CASES["read"][2]
    assert "store.journal" in names
    assert names - shared - own == {None}


def test_summarising_a_running_session_at_a_start_does_without_the_re_module(repo):
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.path)}
    for _ in range(2):  # the first start may have to compile its patterns
        running = repo.session()
        running.prompt("Add [a refresh](docs/refresh.md) endpoint to /srv/shop/auth/api.py")
        running.edit("refresh.py")
        modules = imported("from hindmark.hook.main import main; main()", json.dumps(payload))

    assert "hindmark.capture.requests" in modules
    assert {"re", "datetime", "functools"}.isdisjoint(modules)
