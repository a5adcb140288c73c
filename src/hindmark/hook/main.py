"""`hindmark-hook CLIENT`: one payload in, at most one reply out, and always exit status 0.

This runs at every prompt and tool call. tests/hook/test_imports.py pins what it may import.
"""

from __future__ import annotations

import gc
import os
import sys

_MAX_PAYLOAD = 64 * 1024 * 1024


def main() -> None:
    gc.disable()  # the process ends before its garbage matters
    during = "hook"
    try:
        from hindmark import jsontext, utf8
        from hindmark.clients import adapters
        from hindmark.hook.respond import respond

        utf8.ensure()
        given = _read_input()
        hooks = adapters.hooks(sys.argv[1] if sys.argv[1:] else adapters.DEFAULT)
        payload = jsontext.as_object(jsontext.loads(given))
        if "\\u" in given:
            payload = jsontext.storable(payload)
        during = f"{jsontext.as_text(payload.get('hook_event_name'))} hook".strip()
        if "--plugin" in sys.argv:
            from hindmark.clients.claude import plugin

            if plugin.setup_has_hook(jsontext.as_text(payload.get("hook_event_name"))):
                return
        if activity := hooks.parse(payload):
            sys.stdout.write(hooks.render(activity, respond(activity)))
            sys.stdout.flush()
    except BaseException as error:  # a session is never broken: `doctor` reports it instead
        from hindmark.store import faults

        faults.log(during, error)
    finally:
        os._exit(0)  # everything is closed, and the interpreter's tear-down only costs time


def _read_input() -> str:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_PAYLOAD + 1)
    if not data.strip():
        raise ValueError("there was no payload on standard input")
    if len(data) > _MAX_PAYLOAD:
        raise ValueError(f"the payload is over {_MAX_PAYLOAD:,} bytes")
    return data.decode(errors="replace")
