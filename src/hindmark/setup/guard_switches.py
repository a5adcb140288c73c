"""Listing the guards, and turning them on and off."""

from __future__ import annotations

import os
from dataclasses import dataclass

from hindmark import text
from hindmark.bank import layout
from hindmark.config import GUARDS, Settings
from hindmark.errors import HindmarkError
from hindmark.git import worktree
from hindmark.guards import packages, tests
from hindmark.setup import configure, install
from hindmark.store.project import Project
from hindmark.upkeep import opening

_NOT_OURS = {"node_modules", "vendor", "third_party", ".venv", "venv"}


@dataclass(frozen=True)
class Guard:
    name: str
    enabled: bool
    source: str
    detail: str


def listing(project: Project) -> dict[str, Guard]:
    settings = project.settings()
    details = {
        "secrets": _about_secrets(settings),
        "tests": _about_tests(settings),
        "state": _about_state(project, settings),
    }
    guards = {}
    for name in GUARDS:
        key = f"guards.{name}.enabled" if settings["enabled"] else "enabled"
        guards[name] = Guard(name, settings[key], settings.sources[key], details[name])
    return guards


def _about_secrets(settings: Settings) -> str:
    reading = "reading, " if settings["guards.secrets.reads"] else ""
    parts = [f"denies {reading}writing, moving and deleting secret files"]
    for name, label in (("deny", "also"), ("allow", "but not")):
        if patterns := settings[f"guards.secrets.{name}"]:
            parts.append(f"{label} {', '.join(patterns)}")
    return "; ".join(parts)


def _about_tests(settings: Settings) -> str:
    commands = tests.allowed(settings)
    if not commands:
        return "runs the tests after code edits; no command is approved in this clone"
    named = " or ".join(f"`{command}`" for command in commands)
    return f"runs {named} after code edits, for up to {tests.time_limit(settings)} s"


def _about_state(project: Project, settings: Settings) -> str:
    names = layout.state_files(project.root, settings)
    if not names:
        return "asks for the state file to follow the code; this project has none yet"
    return f"asks once when a turn changed code but not {' or '.join(names)}"


def turn_on(project: Project, name: str, scope: str, command: str | None) -> dict[str, list[str]]:
    """Gives the commands that this detected and approved, each with its folders."""
    detected: dict[str, list[str]] = {}
    if name != "tests":
        if command is not None:
            raise HindmarkError(f"the {name} guard runs no command", "--command is for `tests`")
    elif scope != "local":
        raise HindmarkError("a test command is approved for one clone", "leave --scope out")
    elif command is not None:
        if not command.strip():
            raise HindmarkError("the command is empty", "to have it detected, leave --command out")
        configure.put(project, scope, "guards.tests.command", command)
    elif not tests.approved(project.settings(), "command"):
        detected = _detect(project)
        configure.put(project, scope, "guards.tests.approved", list(detected))
    _switch(project, name, scope, True)
    return detected


def turn_off(project: Project, name: str, scope: str) -> None:
    _switch(project, name, scope, False)


def _switch(project: Project, name: str, scope: str, is_on: bool) -> None:
    configure.put(project, scope, f"guards.{name}.enabled", is_on)
    if name == "tests":
        follow_tests_guard(project)


def follow_tests_guard(project: Project) -> None:
    """Bring the client's hooks in line with the tests guard, once that was turned on or off."""
    if project.exists:
        opening.register(project)  # so that set-up in another project knows of this one's guard
    install.follow_tests_guard(project)


def _detect(project: Project) -> dict[str, list[str]]:
    manifests = {name for ecosystem in packages.ECOSYSTEMS for name in ecosystem.manifests}
    listed = (
        path.split("/") for path in (worktree.listing(project.root) if project.repository else ())
    )
    folders = {"/".join(p[:-1]) for p in listed if p[-1] in manifests and _NOT_OURS.isdisjoint(p)}
    found: dict[str, list[str]] = {}
    for folder in sorted(folders | {""}):
        place = os.path.normpath(os.path.join(project.root, folder))
        for _, command in packages.commands_in(place, project.root):
            found.setdefault(command, []).append(text.storable(folder) or ".")
    if not found:
        raise HindmarkError(
            f"found no test command in {project.name}",
            "name one: hindmark guard on tests --command CMD",
        )
    return found
