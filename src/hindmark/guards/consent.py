"""An agent may not approve a command or lift a guard or a rule in the user's name."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise

from hindmark import config, paths, shell
from hindmark.clients.activity import Tool, Verdict
from hindmark.guards import effects, secrets
from hindmark.guards.rules import switches
from hindmark.store import project as projects
from hindmark.store.project import Project

_REASON = "This can change Hindmark's guards or rules, or start its learning, which is for the user to decide."


def judge(tool: Tool, folder: str, project: Project, rules: list[str]) -> Verdict | None:
    """Return a request for the user's confirmation if a call would loosen a guard or a rule.

    `rules` holds the ids of those that are on.
    """
    files = [config.clone_file(project.store), paths.user_settings()]
    files += map(switches.file_of, (project, projects.of_user()))
    own = {os.path.realpath(path) for path in files}
    changed = [os.path.realpath(p) for e, p in secrets.effects_of(tool, folder) if e != "read"]
    # The rules go with their store, or with its journal.
    stores = [os.path.realpath(place.store) for place in (project, projects.of_user()) if rules]
    reaches_store = any(paths.is_within(path, store) for path in changed for store in stores)
    if reaches_store or not own.isdisjoint(changed) or _names_one([tool.retires], rules):
        return Verdict("consent", "confirm", _REASON)
    for arguments in _own_commands(tool.text):
        if _loosens(arguments) or _changes_a_rule(arguments, tool.text, rules):
            return Verdict("consent", "confirm", _REASON)
    return None


def _own_commands(line: str) -> Iterator[list[str]]:
    """Yield the arguments of each `hindmark` that a line runs."""
    for command in effects.commands_of(line):
        names = [word.rpartition("/")[2].removesuffix(".exe") for word in command.words]
        if "hindmark" in names and command.program not in shell.TAKE_PROSE - {"hindmark"}:
            arguments = command.words[names.index("hindmark") + 1 :]
            if arguments and "--help" not in arguments:
                yield arguments


def _names_one(words: list[str], rules: list[str]) -> bool:
    """Return whether a word is the start of a rule's id, or may expand to one."""
    starts = (word.rpartition("=")[2].strip().lower().removeprefix("m-") for word in words)
    return any(s and (rule[2:].startswith(s) or s[0] in "$`") for s in starts for rule in rules)


def _changes_a_rule(arguments: list[str], line: str, rules: list[str]) -> bool:
    command, *rest = arguments
    if command == "rule":
        # What an agent adds is only a proposal, unless it hides that it is an agent.
        hides_origin = not {"env", "unset"}.isdisjoint(line.split()) or "_ID=" in line
        return rest[:1] in (["on"], ["off"], ["allow"]) or (rest[:1] == ["add"] and hides_origin)
    if command == "remember":
        return _names_one(
            [w for o, w in pairwise(arguments) if "--replaces" in o or "--replaces" in w], rules
        )
    if command in ("purge", "projects", "thread") and rules:
        is_wide = "--matching" in line or rest[:1] == ["forget"]
        return (is_wide or command == "purge") and "--dry-run" not in rest
    if command == "review":
        return any(word.startswith(("--accept", "--drop")) for word in rest) and bool(rules)
    return command in ("forget", "done") and (
        _names_one(rest, rules) or (bool(rules) and "xargs" in line)
    )


def _loosens(arguments: list[str]) -> bool:
    if arguments[:2] in (["config", "set"], ["config", "unset"]):
        keys = [word.lower() for word in arguments]
        return any(
            key.startswith(("guards.", "learn.")) or key in ("enabled", "excluded") for key in keys
        )
    excludes = arguments[0] == "setup" and any(word.startswith("--exclude") for word in arguments)
    if excludes or "--learn" in arguments or arguments[0] in ("uninstall", "learn"):
        return "--dry-run" not in arguments
    is_approval = arguments[:2] == ["guard", "on"] and "tests" in arguments
    return is_approval or arguments[:2] == ["guard", "off"]
