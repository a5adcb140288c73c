"""The `hindmark` command: its list of commands, and the one place where errors end up."""

from __future__ import annotations

import os
import sys

from cyclopts import App, CycloptsError, Group, Parameter

from hindmark import paths, text, utf8
from hindmark.errors import HindmarkError
from hindmark.store import database, faults

FAILED, MISUSED, CRASHED, INTERRUPTED = 1, 2, 3, 130

# A command's module is imported only when it runs.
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
    },
    "Recall": {
        "brief": "cli.browse:brief",
        "list": "cli.browse:list_memories",
        "show": "cli.browse:show",
        "log": "cli.browse:log",
    },
    "Threads": {"thread": "cli.threads:app"},
    "Serve": {"mcp": "mcp.command:mcp", "index": "cli.index:index"},
}


def _version() -> str:
    from importlib.metadata import version

    return version("hindmark")


def build() -> App:
    app = App(
        name="hindmark",
        help="Memory for coding agents, kept in git beside the code.",
        version=_version,
        default_parameter=Parameter(negative=(), json_list=False),
        group_commands=Group("Help", sort_key=len(_COMMANDS)),
        result_action="return_value",
    )
    for place, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=place)
        for order, (name, target) in enumerate(commands.items()):
            app.command(f"hindmark.{target}", name=name, group=group, sort_key=order)
    app.register_install_completion_command(add_to_startup=False)
    return app


def run(arguments: list[str]) -> int:
    try:
        status = build()(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
        return int(status or 0)
    except CycloptsError as error:
        _report(str(error), "add --help to see what is accepted")
        return MISUSED
    except HindmarkError as error:
        _report(error.message, error.hint)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (OSError, database.Error) as error:
        _report(faults.describe(error), "`hindmark doctor` may say more")
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        faults.log(f"hindmark {' '.join(arguments[:1])}", error)
        log = paths.abbreviate(faults.path())
        _report(
            f"unexpected {type(error).__name__}: {error}", f"this is a bug; details are in {log}"
        )
        return CRASHED
    return FAILED


def _report(message: str, hint: str) -> None:
    print(f"error: {text.one_line(message)}", file=sys.stderr)
    if hint:
        print(f"hint: {text.one_line(hint)}", file=sys.stderr)


def main() -> None:
    utf8.ensure()
    sys.exit(run(sys.argv[1:]))
