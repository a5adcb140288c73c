"""The generated parts of the docs are current. `scripts/reference` writes them."""

import json
import re
from itertools import groupby

import pytest

from hindmark import config
from hindmark.cli import help
from hindmark.mcp import tools
from tests.support import commands
from tests.support.world import OUTER_ENVIRONMENT, ROOT

MARK = "<!-- What follows is written by scripts/reference. -->\n"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join("| " + " | ".join(c.replace("|", "\\|") for c in r) + " |\n" for r in lines)


def usage(command):
    names = [(a, a.name + "..." * a.is_var_positional()) for a in command.operands]
    words = [name if a.required else f"[{name}]" for a, name in names]
    words += [spelled(a) if a.required else f"[{spelled(a)}]" for a in command.options]
    return " ".join(["hindmark", command.name, *words])


def spelled(option):
    if not commands.takes_value(option):
        return "|".join([option.name, *option.negatives])
    return f"{option.name} {'|'.join(option.get_choices() or [help.placeholder(option.name)])}"


def command_reference():
    parts = []
    for group, members in groupby(commands.everything(), lambda command: command.group):
        parts.append(f"## {group}\n")
        for command in members:
            parts.append(f"### {command.name}\n\n`{usage(command)}`\n\n{command.summary}\n")
            explained = [
                f"- `{argument.name}`: {' '.join(argument.parameter.help.split())}\n"
                for argument in command.arguments
                if argument.parameter.help and argument.name not in ("--json", "--yes")
            ]
            parts += ["".join(explained)] if explained else []
    rows = [
        [f"`{name}`", ", ".join(f"`{p}`" for p in tool.properties), tool.description]
        for name, tool in tools.TOOLS.items()
    ]
    return "\n".join([*parts, "## MCP tools\n", table(["Tool", "Arguments", "Purpose"], rows)])


def settings_reference():
    def row(key, setting):
        shared = setting.shared
        allowed = "yes" if shared is True else f"to `{json.dumps(shared[0])}`" if shared else ""
        return [f"`{key}`", f"`{json.dumps(setting.default)}`", setting.summary, allowed]

    rows = [row(key, setting) for key, setting in config.SETTINGS.items()]
    rows += [row(f"{key}.NAME", setting) for key, setting in config.TABLES.items()]
    return table(["Setting", "Default", "Meaning", "A project may set it"], rows)


@pytest.mark.parametrize(
    ("name", "generate"), [("commands.md", command_reference), ("settings.md", settings_reference)]
)
def test_the_page_is_current(name, generate):
    path = ROOT / "docs" / name
    wanted = path.read_text().partition(MARK)[0] + MARK + "\n" + generate()
    if OUTER_ENVIRONMENT.get("RECORD"):
        path.write_text(wanted)
    assert path.read_text() == wanted, "run scripts/reference"


def test_every_link_in_the_docs_leads_somewhere():
    def headings(page):
        titles = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    broken = []
    for page in PAGES:
        for name, part in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (part and part not in headings(target)):
                broken.append(f"{page.name}: {name}#{part}")
    assert broken == []


def test_every_command_and_option_that_the_docs_name_exists():
    known = {command.name: command for command in commands.everything()}
    unknown = []
    for page in PAGES:
        for words in map(
            str.split, re.findall(r"(?:`|\$ )hindmark ([a-z][^`\n|#]*)", page.read_text())
        ):
            named = [c for n, c in known.items() if n in (words[0], " ".join(words[:2]))]
            named = named or [c for n, c in known.items() if n.startswith(f"{words[0]} ")]
            options = {name for c in named for a in c.options for name in commands.spellings(a)}
            used = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words)))
            if not named or (used - options - {"--help"} and words[0] != "claude"):
                unknown.append(f"{page.name}: {' '.join(words)}")
    assert unknown == []
