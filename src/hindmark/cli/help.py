"""How `--help` looks: like the rest of the output, and with only what a reader needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cyclopts import App
from cyclopts.help import HelpEntry, HelpPanel

from hindmark.cli import output

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions

_TITLES = {"Parameters": "Options"}
_PLACEHOLDERS = {
    "--about": "PATH",
    "--accept": "ID",
    "--at": "REV",
    "--depth": "N",
    "--detail": "TEXT",
    "--drop": "ID",
    "--exclude": "PATH",
    "--from": "PATH",
    "--into": "THREAD",
    "--limit": "N",
    "--matching": "TEXT",
    "--port": "N",
    "--purpose": "TEXT",
    "--replaces": "ID",
    "--since": "DATE",
    "--until": "DATE",
    "--why": "TEXT",
}


class Formatter:
    """What cyclopts calls, in this order."""

    def __init__(self, app: App) -> None:
        self._app = app

    def render_usage(self, console: Console, options: ConsoleOptions, usage: object) -> None:
        words = str(usage).removeprefix("Usage:").split()
        path, apps, _ = self._app.parse_commands(words[1:])
        words = [words[0], *path]
        if any(not name.startswith("-") for name in apps[-1]):
            words.append("[COMMAND]" if apps[-1].default_command else "COMMAND")
        flags, operands = [], []
        for one in apps[-1].assemble_argument_collection() if apps[-1].default_command else ():
            if not one.name.startswith("-"):
                name = one.name + "..." * one.is_var_positional()
                operands.append(name if one.required else f"[{name}]")
            elif one.required:
                words.append(f"{one.name} {placeholder(one.name)}")
            else:
                flags = ["[OPTIONS]"]
        output.write([("Usage: ", "bold"), (" ".join(words + flags + operands), "")])

    def render_description(
        self, console: Console, options: ConsoleOptions, content: object
    ) -> None:
        for paragraph in _plain(console, content).split("\n\n"):
            output.say()
            output.prose(" ".join(paragraph.split()), hang=0)

    def __call__(self, console: Console, options: ConsoleOptions, panel: HelpPanel) -> None:
        if not panel.entries:
            return
        # Subcommands land in the group that was made for --help and --version.
        title = str(panel.title)
        is_commands = title == "Help" and not panel.entries[0].names[0].startswith("-")
        output.say()
        output.say("Commands" if is_commands else _TITLES.get(title, title), "bold")
        rows = [[(_label(e), "cyan"), (_explanation(console, e), "")] for e in panel.entries]
        output.table(rows, indent=2)


def placeholder(option: str) -> str:
    return _PLACEHOLDERS.get(option, option.lstrip("-").upper())


def _label(entry: HelpEntry) -> str:
    names = ", ".join(entry.display_labels)
    takes_value = entry.metavar and not entry.positional_label
    return f"{names} {placeholder(entry.names[0])}" if takes_value else names


def _explanation(console: Console, entry: HelpEntry) -> str:
    text = _plain(console, entry.description)
    if entry.choices:
        text += f" One of: {', '.join(entry.choices)}."
    if entry.default and entry.metavar:  # that a flag is off goes without saying
        text += f" Default: {entry.default}."
    return text


def _plain(console: Console, content: object) -> str:
    from rich.console import ConsoleRenderable

    if not isinstance(content, ConsoleRenderable):
        return str(content or "")
    segments = console.render(content, console.options.update(width=10_000))
    return "".join(segment.text for segment in segments).strip()
