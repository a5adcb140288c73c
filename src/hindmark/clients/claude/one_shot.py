"""One request through Claude Code, with no tools, hooks, MCP, CLAUDE.md or transcript."""

from __future__ import annotations

import os

from hindmark.clients import one_shot, payloads
from hindmark.clients.claude import locations
from hindmark.jsontext import as_text

CHEAP_MODEL = "haiku"
# A hook inherits these, and they would make the call a part of that hook's session.
SESSION_VARIABLES = """CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_SESSION_ID
    CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT""".split()


def program() -> str:
    older_place = os.path.join(locations.config_folder(), "local")
    return one_shot.program("Claude Code", "claude", (older_place,))


def ask(call: one_shot.Call) -> str:
    # `--bare` would also leave out the user's login.
    command = [program(), "-p", "--safe-mode", "--tools", "", "--strict-mcp-config"]
    command += ["--no-session-persistence", "--model", call.model or CHEAP_MODEL, "--effort", "low"]
    command += ["--system-prompt", one_shot.ROLE, "--output-format", "json", "--max-turns", "1"]
    # Otherwise `@path` in the request attaches that file, even with no tools.
    done = one_shot.run(call, command, call.request, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})
    result = payloads.object_in(done.output)
    if done.status or result.get("is_error") or not result:
        raise one_shot.Refused(as_text(result.get("result")) or one_shot.complaint(done))
    return as_text(result.get("result"))
