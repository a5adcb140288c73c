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
    return [name for name in option.names if name not in option.negatives]


def everything():
    app = parser.build()
    return [
        command
        for name in _names(app)
        for command in _under(app[name], app[name].group[0].name, name)
    ]


def _names(app):
    return [name for name in app if not name.startswith("-")]


def _under(app, group, name):
    if inner := _names(app):
        return [c for part in inner for c in _under(app[part], group, f"{name} {part}")]
    arguments = app.assemble_argument_collection(parse_docstring=True)
    summary = " ".join(app.help.partition("Parameters\n")[0].split())
    return [Command(group, name, summary, [a for a in arguments if a.show])]
