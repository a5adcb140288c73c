"""The argument parser, made from the commands' signatures and docstrings."""

from __future__ import annotations

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from hindmark.cli import commands, help, output

MISUSED = 2


def _version() -> str:
    from importlib.metadata import version

    return version("hindmark")


def build(wanted: str = "") -> App:
    """Build the parser, with every command or only the wanted one, which spares imports."""
    app = App(
        name="hindmark",
        help="Memory for coding agents, kept in git beside the code.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), json_list=False),
        group_commands=Group("Help", sort_key=len(commands.GROUPS)),
        result_action="return_value",
    )
    app.help_formatter = help.Formatter(app)
    is_known = wanted in commands.TARGETS
    for place, (title, names) in enumerate(commands.GROUPS.items()):
        group = Group(title, sort_key=place)
        for order, name in enumerate(names):
            if name == wanted or not is_known:
                _add(app, name, group, order)
    if not is_known:
        app.register_install_completion_command(add_to_startup=False)
    return app


def _add(app: App, name: str, group: Group, order: int) -> None:
    command = commands.load(name)
    if isinstance(command, App):
        command.group, command.sort_key = (group,), order
        app.command(command)
        return
    app.command(command, name=name, group=group, sort_key=order)


def run(arguments: list[str]) -> int | None:
    try:
        app = build("".join(arguments[:1]))
        status: int | None = app(arguments, exit_on_error=False, print_error=False)
        return status
    except UnusedCliTokensError as error:
        output.complain(str(error), "put quotes around a text that has spaces, or see --help")
    except CycloptsError as error:
        output.complain(str(error), "add --help to see what is accepted")
    return MISUSED
