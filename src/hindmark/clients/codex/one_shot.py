"""One request through Codex CLI, with no tools, hooks, MCP, project instructions or transcript."""

from __future__ import annotations

import json
import os

from hindmark import files
from hindmark.clients import one_shot, payloads
from hindmark.clients.codex import locations
from hindmark.clients.toml_file import TomlFile
from hindmark.jsontext import Json, as_list, as_object, as_text

SESSION_VARIABLES = ["CODEX_SESSION_ID", "CODEX_THREAD_ID"]
_CHEAP_ENDINGS = ("-luna", "-mini")
_FEATURES = """hooks plugins apps shell_tool unified_exec multi_agent goals view_image image_generation
    sleep_tool tool_suggest browser_use computer_use shell_snapshot daemon_auto_start memories
    unbounded_connection_retries"""
# The last tools cannot be turned off by a setting: they come with a model's catalogue entry.
_NO_TOOLS: Json = {
    "apply_patch_tool_type": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
    "tool_mode": None,
    "multi_agent_version": None,
}


def program() -> str:
    return one_shot.program("Codex CLI", "codex")


def ask(call: one_shot.Call) -> str:
    # The user's own file stays loaded, since it says how to reach their provider.
    config = TomlFile(os.path.join(locations.config_folder(), "config.toml"), {})
    role = os.path.join(call.folder, "role.md")
    files.write(role, one_shot.ROLE.encode())
    settings: Json = {
        **{f"features.{name}": False for name in _FEATURES.split()},
        **{f"mcp_servers.{name}.enabled": False for name in config.table("mcp_servers")},
        **_model_settings(call, config.table()),
        "tools.experimental_request_user_input.enabled": False,
        "tools.update_plan.enabled": False,
        "skills.include_instructions": False,
        "model_instructions_file": role,
        "model_reasoning_effort": "low",
        "project_doc_max_bytes": 0,
        "web_search": "disabled",
        "notify": [],
    }
    command = [program(), "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
    for name, value in settings.items():
        command += ["-c", f"{name}={json.dumps(value, ensure_ascii=False)}"]
    done = one_shot.run(call, [*command, "--json", "-"], call.request)
    events = [payloads.object_in(line) for line in done.output.split("\n")]
    items = (as_object(event.get("item")) for event in events)
    said = [as_text(item.get("text")) for item in items if item.get("type") == "agent_message"]
    if done.status or not said:
        errors = [as_text(e.get("message")) for e in events if e.get("type") == "error"]
        raise one_shot.Refused("".join(errors[-1:]) or one_shot.complaint(done))
    return said[-1]


def _model_settings(call: one_shot.Call, config: Json) -> Json:
    """Return the settings that choose the model, and take its own tools away."""
    listing = one_shot.run(call, [program(), "debug", "models", "--bundled"], "").output
    models = list(map(as_object, as_list(payloads.object_in(listing).get("models"))))
    names = [as_text(model.get("slug")) for model in models]
    # Another provider may not have the vendor's cheap model.
    is_vendors = config.get("model_provider", "openai") == "openai"
    cheap = next((name for name in names if is_vendors and name.endswith(_CHEAP_ENDINGS)), "")
    settings: Json = {"model": call.model or cheap} if call.model or cheap else {}
    if models:
        path = settings["model_catalog_json"] = os.path.join(call.folder, "models.json")
        files.write(path, json.dumps({"models": [m | _NO_TOOLS for m in models]}).encode())
    return settings
