"""The `hindmark` command: its list of commands, and the one place where errors end up."""

from __future__ import annotations

import contextlib
import os
import sys
from importlib import import_module

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from hindmark import paths
from hindmark.cli import help, output, pager
from hindmark.errors import HindmarkError
from hindmark.store import database, faults

FAILED, MISUSED, CRASHED, INTERRUPTED = 1, 2, 3, 130

_COMMANDS = {
    "Start": {
        "setup": "cli.setup:setup",
        "uninstall": "cli.setup:uninstall",
        "demo": "cli.health:demo",
        "status": "cli.health:status",
        "doctor": "cli.health:doctor",
        "config": "cli.settings:app",
    },
    "Remember": {
        name: f"cli.remember:{name}"
        for name in "remember goal milestone trace done confirm forget restore pin unpin".split()
    }
    | {"review": "cli.review:review"},
    "Recall": {
        "brief": "cli.browse:brief",
        "list": "cli.browse:list_memories",
        "search": "cli.recall:search",
        "show": "cli.show:show",
        "log": "cli.browse:log",
        "why": "cli.why:why",
        "related": "cli.related:related",
        "skills": "cli.recall:skills",
        "explain": "cli.recall:explain",
    },
    "Threads": {
        "thread": "cli.threads:app",
        "resume": "cli.resume:resume",
        "claude": "cli.wrapper:claude",  # for the help; cli/start.py runs it unparsed
        "gc": "cli.threads:gc",
    },
    "Share": {
        "push": "cli.share:push",
        "pull": "cli.share:pull",
        "sync": "cli.share:sync",
        "purge": "cli.purge:purge",
        "snapshot": "cli.snapshots:app",
        "import": "cli.moving:import_from",
        "export": "cli.moving:export",
    },
    "Project": {"bank": "cli.bank:app", "guard": "cli.guard:app", "projects": "cli.projects:app"},
    "Serve": {"ui": "web.command:ui", "mcp": "mcp.command:mcp", "index": "cli.index:index"},
}
# These ask nothing and show no progress, so their output can wait for a pager.
_ALWAYS_PAGED = "brief list search show log why related skills explain".split()
_PAGED = (
    *("thread list", "snapshot log", "snapshot diff", "config list", "bank audit", "bank update"),
    *("bank folded", "projects", "projects list", "resume --list", "", "--help", "-h"),
)


def _version() -> str:
    from importlib.metadata import version

    return version("hindmark")


def build(wanted: str = "") -> App:
    """With every command, or with the wanted one alone, which spares importing the others."""
    app = App(
        name="hindmark",
        help="Memory for coding agents, kept in git beside the code.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), json_list=False),
        group_commands=Group("Help", sort_key=len(_COMMANDS)),
        result_action="return_value",
    )
    app.help_formatter = help.Formatter(app)
    is_known = any(wanted in commands for commands in _COMMANDS.values())
    for place, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=place)
        for order, (name, target) in enumerate(commands.items()):
            if name == wanted or not is_known:
                module, _, attribute = target.partition(":")
                command = getattr(import_module(f"hindmark.{module}"), attribute)
                if isinstance(command, App):
                    command.group, command.sort_key = (group,), order
                    app.command(command)
                else:
                    app.command(command, name=name, group=group, sort_key=order)
    if not is_known:
        app.register_install_completion_command(add_to_startup=False)
    return app


def run(arguments: list[str]) -> int:
    try:
        app = build("".join(arguments[:1]))
        with pager.when_long() if _only_shows(arguments) else contextlib.nullcontext():
            status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
        return int(status or 0)
    except UnusedCliTokensError as error:
        output.complain(str(error), "put quotes around a text that has spaces, or see --help")
        return MISUSED
    except CycloptsError as error:
        output.complain(str(error), "add --help to see what is accepted")
        return MISUSED
    except HindmarkError as error:
        output.complain(error.message, error.hint)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (OSError, database.Error) as error:
        output.complain(faults.describe(error), "`hindmark doctor` may say more")
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        faults.log(f"hindmark {' '.join(arguments[:1])}", error)
        log = paths.abbreviate(faults.path())
        output.complain(
            f"unexpected {type(error).__name__}: {error}", f"this is a bug; details are in {log}"
        )
        return CRASHED
    return FAILED


def _only_shows(arguments: list[str]) -> bool:
    words = " ".join(arguments[:2])
    return words in _PAGED or words.partition(" ")[0] in _ALWAYS_PAGED
