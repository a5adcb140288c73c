"""Proving each guard through the installed hook, in a scratch project."""

from __future__ import annotations

import os
import shlex
import sys
import uuid
from collections.abc import Callable, Iterator

from hindmark import files
from hindmark.clients import adapters
from hindmark.clients.activity import Action
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.setup import install
from hindmark.setup.doctor import FAILED, OK, Check, about
from hindmark.setup.probes import event_for
from hindmark.setup.scratch import Scratch, scratch
from hindmark.store.project import Project

_SETUP = "run `hindmark setup`"
_TEST = """import unittest, cart

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.TOTAL, 3)
"""


def check(project: Project, names: list[str]) -> Iterator[Check]:
    clients = [client for client in install.set_up_in(project) if client in adapters.HOOKED]
    for client in clients or [adapters.DEFAULT]:
        yield from about(client, _check(project, client, names))


def _check(project: Project, client: str, names: list[str]) -> Iterator[Check]:
    found = install.installed(project, client)
    commands = {event: line for event, line in found.hooks.items() if event not in found.narrowed}
    for detail, hint in found.obstacles:
        yield Check("hooks", FAILED, detail, hint)
    for name in names:
        probe, kinds = _PROBES[name]
        events = [event for kind in kinds if (event := event_for(client, kind))]
        if missing := [event for event in events if event not in commands]:
            detail = f"does not run the hook for {', '.join(missing)}"
            yield Check(name, FAILED, detail, _SETUP)
            continue
        try:
            for command in dict.fromkeys(commands[event] for event in events):
                with scratch(command, found.shell) as place:
                    proof = probe(place, client)
            yield Check(name, OK, proof)
        except HindmarkError as error:
            yield Check(name, FAILED, error.message, "`hindmark doctor` may say more")


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise HindmarkError(otherwise)


def _said(reply: Json, field: str) -> str:
    return str(reply.get("hookSpecificOutput", {}).get(field, ""))


def _write(place: Scratch, client: str, name: str, content: str) -> Json:
    path = os.path.join(place.repository, name)
    files.write(path, content.encode())
    call = adapters.hooks(client).sample("edit", path)
    return place.hook(event_for(client, "tool"), tool_use_id=uuid.uuid4().hex, **call)


def _secrets(place: Scratch, client: str) -> str:
    def is_denied(action: Action, subject: str) -> bool:
        call = adapters.hooks(client).sample(action, subject)
        reply = place.hook(event_for(client, "intent"), **call)
        return _said(reply, "permissionDecision") == "deny" or reply.get("decision") == "block"

    _require(is_denied("edit", ".env"), "a write to .env was let through")
    _require(is_denied("command", "rm .env"), "`rm .env` was let through")
    _require(not is_denied("edit", ".env.example"), ".env.example was denied")
    return "denied a write to .env and `rm .env`, and let .env.example through"


def _tests(place: Scratch, client: str) -> str:
    def after_edit(content: str) -> str:
        reply, batch = _write(place, client, "cart.py", content), event_for(client, "batch")
        return _said(place.hook(batch) if batch else reply, "additionalContext")

    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    turn_on = (install.executable("hindmark"), "guard", "on", "tests")
    place.run(*turn_on, f"--command={python} -m unittest")
    _require("zero tests" in after_edit("TOTAL = 1"), "a run of zero tests was not reported")
    _write(place, client, "test_cart.py", _TEST)
    _require("test_total" in after_edit("TOTAL = 2"), "a failing test was not reported")
    _require(not after_edit("TOTAL = 1 + 1"), "the same failure was reported twice")
    return "reported a run of zero tests, then a failing test, and that only once"


def _state(place: Scratch, client: str) -> str:
    def is_asked(**fields: object) -> bool:
        return place.hook(event_for(client, "answer"), **fields).get("decision") == "block"

    place.run(install.executable("hindmark"), "guard", "on", "state")
    files.write(os.path.join(place.repository, "PROGRESS.md"), b"Nothing yet")
    for attended in ("1", "0"):
        place.environment["CI"] = "" if attended == "1" else "1"
        place.hook(event_for(client, "prompt"), prompt="Add up the cart")
        _write(place, client, "cart.py", f"TOTAL = {attended}")
        if attended == "1":
            _require(is_asked(), "a turn that left the state file alone was not asked")
            _require(not is_asked(stop_hook_active=True), "a turn was asked twice")
        else:
            _require(not is_asked(), "an unattended run was asked")
    return "asked once for PROGRESS.md, and not in an unattended run"


_PROBES: dict[str, tuple[Callable[[Scratch, str], str], tuple[str, ...]]] = {
    "secrets": (_secrets, ("intent",)),
    "tests": (_tests, ("tool",)),  # without the batch event, the tests follow each call
    "state": (_state, ("tool", "answer")),
}
