"""One request through Gemini CLI, with no tools, hooks, MCP, project instructions or transcript."""

from __future__ import annotations

import json
import os

from hindmark import files
from hindmark.clients import one_shot, payloads
from hindmark.clients.gemini import locations
from hindmark.jsontext import as_object, as_text

CHEAP_MODEL = "flash"
SESSION_VARIABLES = ["GEMINI_CLI", "GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "GEMINI_CWD"]
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
}


def program() -> str:
    return one_shot.program("Gemini CLI", "gemini")


def ask(call: one_shot.Call) -> str:
    role = os.path.join(call.folder, "role.md")
    files.write(role, one_shot.ROLE.encode())
    files.write(
        os.path.join(call.folder, ".gemini", "settings.json"), json.dumps(_SETTINGS).encode()
    )
    command = [program(), "-e", "none", "--allowed-mcp-server-names", "none", "-o", "json"]
    command += ["-m", call.model or CHEAP_MODEL]
    # A folder's settings count only if it is trusted.
    variables = {"GEMINI_SYSTEM_MD": role, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    try:
        # The client attaches the file that follows an `@`, but not one that follows its wide twin.
        done = one_shot.run(call, command, call.request.replace("@", "＠"), variables)
    finally:
        for chats in locations.chat_folders():  # it cannot be kept from writing a transcript
            if locations.launch_folder(chats).casefold() == call.folder.casefold():
                files.remove_folder(os.path.dirname(chats))
    result = payloads.object_in(done.output) or payloads.object_in(
        done.errors[done.errors.rfind("\n{") + 1 :]
    )
    if done.status or "response" not in result:
        said = as_text(as_object(result.get("error")).get("message"))
        raise one_shot.Refused(said or one_shot.complaint(done))
    return as_text(result["response"]).replace("＠", "@")
