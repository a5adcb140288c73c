"""Settings: the user's file, then the project's, then this clone's, then the environment."""

from __future__ import annotations

import os
import tomllib
from typing import Any

from hindmark import files, jsontext, paths
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json

PROJECT_FILE = ".hindmark.toml"
GUARDS = ("secrets", "tests", "state")
_MAX_BYTES = 1_000_000
_TRUE, _FALSE = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


class Setting:
    """`shared` lists the values that a project's file may give, or is True for any value."""

    def __init__(
        self,
        default: Any,
        summary: str,
        *,
        choices: tuple[Any, ...] = (),
        shared: tuple[Any, ...] | bool = False,
        is_per_project: bool = False,
    ) -> None:
        self.default = default
        self.summary = summary
        self.choices = choices
        self.shared = shared
        self.is_per_project = is_per_project


SETTINGS = {
    "enabled": Setting(True, "Record and recall at all"),
    "excluded": Setting([], "Folders whose projects are left alone, transcripts included"),
    "private": Setting(
        False, "Never show this project in another", shared=(True,), is_per_project=True
    ),
    "across_projects": Setting(False, "Let recall draw on other projects", shared=(False,)),
    "trunk": Setting("", "The main branch; empty to detect it", is_per_project=True),
    "long_lived": Setting(
        "develop development dev staging next beta production stable release/*".split(),
        "Branches that a merge does not end; `*` ends a prefix",
    ),
    "background": Setting(True, "Let hooks launch catch-up; otherwise run `hindmark index`"),
    "capture.enabled": Setting(True, "Record prompts, tool calls and answers"),
    "capture.transcripts": Setting(True, "Read the clients' transcripts"),
    "capture.suggestions": Setting(True, "Mine suggestions from the work"),
    "learn.enabled": Setting(
        False, "Have your own agent read finished sessions in the background", shared=(False,)
    ),
    "learn.client": Setting("", "The client that reads them; empty for each session's own"),
    "learn.model": Setting("", "That client's model; empty for a cheap one"),
    "learn.command": Setting("", "Another program to read them, which gets the request on stdin"),
    "learn.daily_characters": Setting(
        300_000, "The most that is sent in the background in 24 hours"
    ),
    "learn.timeout_seconds": Setting(180, "The time limit of one request"),
    "briefing.enabled": Setting(True, "Brief each session at its start"),
    "briefing.depth": Setting(2, "How much a briefing holds", choices=(0, 1, 2)),
    "briefing.show": Setting(True, "Show the three lines to the user too"),
    "briefing.subagents": Setting(True, "Give subagents pins, lessons and rejections"),
    "hints.sessions": Setting(True, "Offer earlier sessions that bear on a prompt"),
    "hints.memories": Setting(True, "Offer memories that bear on a prompt"),
    "hints.skills": Setting(True, "Offer skills that fit a prompt"),
    "hints.hygiene": Setting(True, "Add a line when a prompt leans on pressure"),
    "hints.dead_ends": Setting(True, "Say when a prompt, plan or command proposes a rejection"),
    "hints.files": Setting(
        True, "Give a file's lessons, decisions and rejections at its first use"
    ),
    "hints.errors": Setting(True, "Say what followed when an earlier session met the same error"),
    "code.anchors": Setting(True, "Tie memories to code, and mark those that may be stale"),
    "search.client_memory": Setting(True, "Search the files in the client's own memory folder"),
    "snapshots.enabled": Setting(True, "Snapshot the client's own memory folder when it changes"),
    "sync.remote": Setting("", "The remote to share through; empty to detect", is_per_project=True),
    "sync.prefix": Setting("refs/hindmark/", "Where memory goes there", is_per_project=True),
    "sync.auto": Setting(False, "Let catch-up pull and push", shared=(False,), is_per_project=True),
    "sync.timeout_seconds": Setting(20, "The time limit of an automatic sync"),
    "sync.interval_minutes": Setting(10, "How long it waits when there is nothing to push"),
    "guards.rules.enabled": Setting(
        True, "Enforce the rules that you have turned on", is_per_project=True
    ),
    "guards.secrets.enabled": Setting(True, "Deny changes to secret files", is_per_project=True),
    "guards.secrets.reads": Setting(False, "Deny reading them too"),
    "guards.secrets.deny": Setting([], "Patterns of more secret files"),
    "guards.secrets.allow": Setting([], "Patterns of files that pass whatever their name"),
    "guards.tests.enabled": Setting(False, "Run the tests after code edits", is_per_project=True),
    "guards.tests.command": Setting("", "The test command; empty to detect", is_per_project=True),
    "guards.tests.approved": Setting([], "Detected commands that may be run", is_per_project=True),
    "guards.tests.packages": Setting(True, "Run them in the nearest package", is_per_project=True),
    "guards.tests.timeout_seconds": Setting(
        60, "Their time limit, at most 300", is_per_project=True
    ),
    "guards.state.enabled": Setting(False, "Ask once for the state file", is_per_project=True),
    "bank.enabled": Setting(True, "Read the project's memory files"),
    "bank.folder": Setting("memory-bank", "The bank's folder", shared=True),
    "bank.state": Setting("", "A state file with an unusual name", shared=True),
    "bank.lessons": Setting("", "A lessons file with an unusual name", shared=True),
    "bank.write_lessons": Setting(
        False, "Append lessons and rejections to the lessons file", is_per_project=True
    ),
    "bank.auto_compress": Setting(False, "Let catch-up fold old state entries"),
    "bank.log": Setting("", "A Markdown log for lessons, milestones and changes of state"),
    "bank.conventions": Setting("", "The shared conventions file; empty for the default"),
    "bank.active_lines": Setting(80, "Most lines in the active context", shared=True),
    "bank.active_items": Setting(3, "Most items in focus there", shared=True),
    "bank.progress_lines": Setting(200, "Most lines in a progress file", shared=True),
    "bank.rules_lines": Setting(200, "Most lines in CLAUDE.md", shared=True),
    "bank.file_lines": Setting(300, "Most lines in any other file of the bank", shared=True),
    "bank.file_characters": Setting(40_000, "Most characters in any of them", shared=True),
    "bank.commits_behind": Setting(10, "Most commits since the state file changed", shared=True),
}
# Tables whose keys the user chooses, such as `vocabulary.payments`.
TABLES = {"vocabulary": Setting([], "Words that put a prompt in a skill domain", shared=True)}


class _Sources(dict[str, str]):
    def __missing__(self, _: str) -> str:
        return "default"


class Settings:
    def __init__(self) -> None:
        self.values: Json = {key: setting.default for key, setting in SETTINGS.items()}
        self.sources = _Sources()
        self.problems: list[str] = []  # what was ignored, for `doctor`

    def __getitem__(self, key: str) -> Any:
        return self.values[key] if key in self.values else setting_named(key).default

    def table(self, name: str) -> Json:
        start = name + "."
        return {key[len(start) :]: v for key, v in self.values.items() if key.startswith(start)}

    def put(self, key: str, value: object, source: str) -> None:
        self.values[key] = value
        self.sources[key] = source


def clone_file(store: str) -> str:
    return os.path.join(store, "config.toml")


def load(root: str | None = None, store: str | None = None) -> Settings:
    """Return the settings.

    Raise if one of the user's own files is broken: it may turn recording off.
    """
    settings = Settings()
    _apply_own(settings, paths.user_settings(), "user")
    if root:
        _apply_shared(settings, os.path.join(root, PROJECT_FILE))
    if store:
        _apply_own(settings, files.unlinked(clone_file(store)), "local")
    for key in SETTINGS:
        name = variable(key)
        if os.environ.get(name):
            settings.put(key, convert(key, os.environ[name], name), "environment")
    return settings


def variable(key: str) -> str:
    return "HINDMARK_" + key.upper().replace(".", "_")


def _find(key: str) -> Setting | None:
    table, _, entry = key.partition(".")
    return SETTINGS.get(key) or (TABLES.get(table) if entry else None)


def setting_named(key: str) -> Setting:
    setting = _find(key)
    if setting is None:
        raise HindmarkError(f"there is no setting {key!r}", "`hindmark config list` shows them")
    return setting


def is_shareable(key: str, value: object) -> bool:
    shared = setting_named(key).shared
    return shared if isinstance(shared, bool) else value in shared


def convert(key: str, value: object, where: str) -> Any:
    """Return the value as the setting's type. Text is accepted for any, as on a command line."""
    setting = setting_named(key)
    kind = type(setting.default)
    if kind is bool and str(value).strip().lower() in _TRUE + _FALSE:
        value = str(value).strip().lower() in _TRUE
    elif kind is int and isinstance(value, str) and value.strip().isdecimal():
        value = int(value)
    elif kind is list and isinstance(value, str):
        value = _as_list(value)
    fits = type(value) is kind and (not setting.choices or value in setting.choices)
    if not fits or (isinstance(value, list) and not all(isinstance(v, str) for v in value)):
        wanted = {bool: "true or false", int: "a whole number", str: "text", list: "a list of text"}
        expected = " or ".join(map(str, setting.choices)) or wanted[kind]
        raise HindmarkError(f"{where}: {key} must be {expected}, not {value!r}")
    return value


def _as_list(text: str) -> object:
    if text.lstrip().startswith("["):
        try:
            return jsontext.loads(text)
        except ValueError:
            return text
    return [item.strip() for item in text.split(",") if item.strip()]


def _apply_own(settings: Settings, path: str, source: str) -> None:
    for key, value in _read(path).items():
        if _find(key):
            settings.put(key, convert(key, value, path), source)
        else:
            settings.problems.append(f"{path}: unknown setting {key}")


def _apply_shared(settings: Settings, path: str) -> None:
    """Apply the project's file, which arrives with a clone and so can neither loosen nor break anything."""
    try:
        for key, value in _read(path).items():
            if _find(key) and is_shareable(key, converted := convert(key, value, path)):
                settings.put(key, converted, "project")
            else:
                settings.problems.append(f"{path}: a project may not set {key} = {value!r}")
    except HindmarkError as error:
        settings.problems.append(error.message)
        settings.put("private", True, "project")  # the unreadable part may have asked for it


def _read(path: str) -> Json:
    """Return a settings file's values by dotted key, or none if there is no such file."""
    if not os.path.isfile(path):
        return {}
    if os.path.getsize(path) > _MAX_BYTES:
        raise HindmarkError(f"{path} is over {_MAX_BYTES:,} bytes, too large for settings")
    try:
        text = files.decode(files.read(path) or b"")
        return _flatten(tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n")))
    except (OSError, ValueError, RecursionError) as error:
        raise HindmarkError(f"cannot read {path}: {error}", "correct or remove it") from None


def _flatten(table: Json, prefix: str = "") -> Json:
    flat = {}
    for name, value in table.items():
        key = prefix + name.lower().replace("-", "_")
        flat.update(_flatten(value, key + ".") if isinstance(value, dict) else {key: value})
    return flat
