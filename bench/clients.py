"""Time the hook after a command in each client, late in a long session, against `python -c pass`.

Codex CLI's and Gemini CLI's hooks read the end of the live transcript, and Claude Code's does not.
"""

from __future__ import annotations

import argparse
import json
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import stores
from harness import Sample

_COMMAND = {"command": "make lint"}
_OUTPUT = "src/api.py:1: unused import\n" * 100


def _claude(call_id: str) -> tuple[dict, dict]:
    payload = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": _OUTPUT}
    return payload | {"tool_use_id": call_id}, {}


def _codex(call_id: str) -> tuple[dict, dict]:
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": _OUTPUT}
    item = {"type": "CommandExecution", "id": call_id, "exit_code": 2, "aggregated_output": _OUTPUT}
    return payload | {"tool_use_id": call_id}, {"payload": {"item": item | _COMMAND}}


def _gemini(call_id: str) -> tuple[dict, dict]:
    payload = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command"}
    call = {"id": call_id, "name": "run_shell_command", "args": _COMMAND, "status": "scheduled"}
    reply = {"id": call_id, "timestamp": "", "type": "gemini", "model": "m", "toolCalls": [call]}
    return payload | {"tool_response": {"llmContent": f"Output: {_OUTPUT}Exit Code: 2"}}, reply


def after_command(root: Path, client: str, call: Callable[[str], tuple[dict, dict]]) -> Sample:
    payload, record = call(uuid.uuid4().hex)
    transcript = root.parent / f"{client}.jsonl"
    with transcript.open("a") as file:
        print(json.dumps(record), file=file)
    payload |= {"session_id": client, "cwd": str(root), "transcript_path": str(transcript)}
    payload["tool_input"] = _COMMAND
    return harness.measure(root, [harness.HOOK, client], json.dumps(payload))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    calls = {"claude": _claude, "codex": _codex, "gemini": _gemini}
    with harness.scratch_home() as folder:
        root = stores.repository(folder)
        for client, call in calls.items():
            line = json.dumps(call("earlier")[1] | {"output": _OUTPUT}) + "\n"
            earlier = line * (options.megabytes * 1_000_000 // len(line))
            (root.parent / f"{client}.jsonl").write_text(earlier)
        timings = harness.Timings()
        cases = {name: partial(after_command, root, name, call) for name, call in calls.items()}
        timings.take(root, cases, options.rounds)
        log = json.loads(harness.run(root, harness.HINDMARK, "log", "--json", "--limit=1000"))
        assert sum(step["failed"] for step in log["items"]) == len(calls) * (options.rounds + 1)
    print(f"Transcripts of {options.megabytes} MB; {harness.machine()}\n")
    timings.report()


if __name__ == "__main__":
    main()
