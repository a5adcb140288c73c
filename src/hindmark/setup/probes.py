"""Running the installed hook and server for real, in a scratch project."""

from __future__ import annotations

import json
import subprocess
import tempfile
import threading
import time
import uuid

from hindmark import processes
from hindmark.clients import adapters, shells
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json, as_list, as_object
from hindmark.setup.scratch import scratch

SERVER_SECONDS = 60


def event_for(client: str, kind: str) -> str:
    events = adapters.hooks(client).EVENTS
    return next((event for event, meaning in events.items() if meaning[0] == kind), "")


def hook(client: str, command: str, shell: shells.Shell) -> None:
    """Raise unless what one session says reaches the next. Exit status 0 would prove nothing."""
    marker = f"probe{uuid.uuid4().hex[:8]}"
    event = event_for(client, "prompt")
    with scratch(command, shell) as place:
        place.hook(event, prompt=f"Rename the checkout module to {marker} throughout the shop")
        if marker not in place.new_session():
            raise HindmarkError("the hook ran, but a prompt did not reach the next briefing")


class Slow(HindmarkError):
    """A server was still running, and had not failed, when the time was up."""


def server(entry: Json) -> tuple[int, float]:
    """Have a server store a memory. Return the number of its tools, and the seconds that it took."""
    command = [str(entry.get("command")), *map(str, as_list(entry.get("args")))]
    with scratch() as place, tempfile.TemporaryFile() as errors:
        started = time.monotonic()
        try:
            process = subprocess.Popen(
                command,
                cwd=place.repository,
                env=place.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise HindmarkError(f"cannot run {command[0]}: {error.strerror}") from None
        watchdog = threading.Timer(SERVER_SECONDS, processes.end_group, [process.pid])
        watchdog.start()
        try:
            return _converse(process), time.monotonic() - started
        except (OSError, ValueError):
            name = f"`{' '.join(command)}`"
            if time.monotonic() - started >= SERVER_SECONDS:
                raise Slow(f"{name} is running, but did not answer in {SERVER_SECONDS} s") from None
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().splitlines()[-1:]
            raise HindmarkError(": ".join([f"{name} does not answer", *said])) from None
        finally:
            watchdog.cancel()
            processes.end_group(process.pid)
            process.communicate()


def _converse(process: subprocess.Popen[bytes]) -> int:
    def send(method: str, parameters: Json, is_request: bool = True) -> Json:
        assert process.stdin and process.stdout
        message = {"jsonrpc": "2.0", "method": method, "params": parameters}
        process.stdin.write(
            json.dumps(message | ({"id": method} if is_request else {})).encode() + b"\n"
        )
        process.stdin.flush()
        return (
            as_object(as_object(json.loads(process.stdout.readline())).get("result"))
            if is_request
            else {}
        )

    client = {"name": "hindmark-doctor", "version": "1"}
    send("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
    send("notifications/initialized", {}, is_request=False)
    tools = as_list(send("tools/list", {}).get("tools"))
    result = send("tools/call", {"name": "remember", "arguments": {"text": "The probe got here"}})
    if not result or result.get("isError"):
        raise HindmarkError(f"the server could not remember: {result.get('content')}")
    return len(tools)
