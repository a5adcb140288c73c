"""What a cold hook imports is most of what it costs, and the launcher pays for its own each time."""

import json
import subprocess
import sys

import pytest

HEAVY = set(
    """anyio charset_normalizer cyclopts jinja2 jsonschema markdown_it mcp pydantic rich starlette
    tomlkit tree_sitter yaml""".split()
)
EVENTS = {
    "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "rm old.py"}},
    "PostToolUse": {"tool_name": "Read", "tool_input": {"file_path": "a.py"}},
    "PostToolUseFailure": {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "no"},
    "UserPromptSubmit": {"prompt": "Did we do the refresh endpoint?"},
    "Stop": {"last_assistant_message": "The token is renewed."},
    "SessionStart": {"source": "startup"},
}
HOOK = "from hindmark.hook.main import main; main()"


def imported(code, stdin=""):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", code],
        input=stdin,
        capture_output=True,
        text=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_the_launcher_imports_next_to_nothing():
    added = imported("import hindmark.hook.main") - imported("pass")
    assert {name for name in added if not name.startswith("hindmark")} <= {
        "__future__",
        "io",
        "select",
    }


@pytest.mark.slow
def test_a_cold_hook_loads_no_heavy_library_and_only_its_own_handler(repo):
    repo.session().prompt("Add a refresh endpoint")
    repo.remember("Use RS256 keys", "--kind", "decision")
    repo.run("index")

    payload = {"session_id": "s", "cwd": str(repo.path)}
    loaded = {
        event: imported(HOOK, json.dumps(payload | {"hook_event_name": event} | fields))
        for event, fields in EVENTS.items()
    }

    assert {event: HEAVY & names for event, names in loaded.items() if HEAVY & names} == {}
    assert "hindmark.hints.pipeline" in loaded["PostToolUse"] - loaded["SessionStart"]
    assert "hindmark.hints.offers" in loaded["UserPromptSubmit"] - loaded["PostToolUse"]
    assert "hindmark.capture.answers" not in loaded["UserPromptSubmit"] | loaded["Stop"]
    assert "hindmark.briefing.compose" in loaded["SessionStart"] - loaded["Stop"]
    assert "hindmark.store.journal" in loaded["Stop"] - loaded["PreToolUse"]
