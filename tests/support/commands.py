"""The command line, as its parser knows it."""

from dataclasses import dataclass

from hindmark.cli import parser


@dataclass
class Command:
    group: str
    name: str
    summary: str
    arguments: list

    @property
    def options(self):
        return [argument for argument in self.arguments if argument.name.startswith("-")]

    @property
    def operands(self):
        return [argument for argument in self.arguments if not argument.name.startswith("-")]


def spellings(option):
    return list(option.names)


def takes_value(option):
    """A switch that can be on, off or left out takes none either."""
    return not (option.is_flag() or option.negatives)


def everything():
    app = parser.build()
    return [
        command
        for name in _names(app)
        for command in _under(app[name], app[name].group[0].name, name, app.default_parameter)
    ]


def _names(app):
    return [name for name in app if not name.startswith("-")]


def _under(app, group, name, defaults):
    if inner := _names(app):
        return [c for part in inner for c in _under(app[part], group, f"{name} {part}", defaults)]
    arguments = app.assemble_argument_collection(default_parameter=defaults, parse_docstring=True)
    summary = " ".join(app.help.partition("Parameters\n")[0].split())
    return [Command(group, name, summary, [a for a in arguments if a.show])]
