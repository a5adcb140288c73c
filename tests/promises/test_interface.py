"""Programs rely on each line of interface.txt. `scripts/reference` adds lines, and never removes one."""

import json
import shlex
from itertools import groupby
from types import NoneType

from hindmark import config
from hindmark.clients.claude import memory_folder
from hindmark.mcp import branchwise, tools
from tests.support import commands, released
from tests.support.model import Model, item
from tests.support.transcript import Transcript
from tests.support.world import OUTER_ENVIRONMENT, Repo

PROMISED = released.FOLDER / "interface.txt"
TYPES = released.FOLDER / "json-types.txt"
# In order, on the released store. ID is a memory's.
SCRIPT = f"""
status; doctor; config list; config get trunk; remember 'Use cents' --about tax.py; goal Ship
milestone Begun; trace NOTE Looked; confirm ID; pin ID; unpin ID; done ID; forget ID; restore ID
review; brief; brief --at HEAD; list --all; search prices; show ID; show {released.SESSION}
show HEAD; log; log --graph; why auth.py:1; why tax.py; related tax.py; skills; skills 'deploy to staging'
explain; thread list --all; thread new one --purpose Try; thread switch main; thread merge one
thread new two --purpose Try; thread reject two --why No; thread forget two; thread restore two
resume --list; gc --dry-run; push --dry-run; push --yes; pull; sync --yes; snapshot diff
snapshot restore SNAPSHOT --yes; snapshot take; snapshot log; import ../export.jsonl; bank init
bank update; bank update --verify; bank audit; bank compress; bank folded; guard list
guard check secrets; learn --dry-run; learn --yes --limit 1
rule add 'Use make' --command 'cmake*'; rule list; rule try RULE; rule off RULE; rule on RULE
projects list; projects audit; projects forget . --yes
"""
EMPTY = ("bank update --verify",)  # its items are those of `bank audit`


def command_lines():
    for command in commands.everything():
        name, required = f"command {command.name}", [a.name for a in command.options if a.required]
        least = sum(operand.required for operand in command.operands)
        yield f"{name} requires {least} operands and {required}"
        yield from (f"{name} takes operand {n + 1}" for n in range(len(command.operands)))
        for option in command.options:
            values = (option.get_choices() or ["VALUE"]) if commands.takes_value(option) else [""]
            for spelling in commands.spellings(option):
                yield from (f"{name} {spelling} {value}".strip() for value in values)


def tool_lines():
    for server, offered in (("mcp", tools.TOOLS), ("mcp --branchwise", branchwise.TOOLS)):
        for name, tool in offered.items():
            yield f"{server} {name} requires {sorted(tool.required)}"
            for argument, schema in tool.properties.items():
                for value in schema.get("enum", [schema["type"]]):
                    yield f"{server} {name} {argument} {value}"


def setting_lines():
    for key, setting in (config.SETTINGS | config.TABLES).items():
        for value in setting.choices or [type(setting.default).__name__]:
            yield f"setting {key} {value}"


def keys(value, path=""):
    """Each with the type of its value."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    if isinstance(value, dict):
        return {
            key
            for name, item in value.items()
            if name.isidentifier()
            for key in {(f"{path}.{name}", type(item)), *keys(item, f"{path}.{name}")}
        }
    return set()


def assert_types_hold(typed):
    """A line of json-types.txt has the keys of one command that have one type, when not null."""
    now = {(f"{line} {kind.__name__}", key) for line, key, kind in typed if kind is not NoneType}
    lines = (line.rpartition(": ") for line in TYPES.read_text().splitlines())
    then = {(head, key) for head, _, listed in lines for key in listed.split()}
    if OUTER_ENVIRONMENT.get("RECORD"):
        groups = groupby(sorted(then | now), key=lambda pair: pair[0])
        TYPES.write_text("".join(f"{h}: {' '.join(k for _, k in g)}\n" for h, g in groups))
    assert then and sorted(then - now) == [], "programs rely on these types"


def json_keys(repo, home):
    repo.git("checkout", "-qb", "dropped")
    repo.commit("Try it", {"tried.py": ""})
    repo.run("goal", "Try it")
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-D", "dropped")
    skill = "---\nname: deploy\ndescription: Deploy the shop to staging\n---\n"
    Repo(home).write(".claude/skills/deploy/SKILL.md", skill)
    repo.write(
        "PROGRESS.md",
        "# Progress\n\n## 2020-01-01\n\n- Began in `src/gone.py`\n\n## 2020-01-02\n\n- On\n",
    )
    repo.run("setup", "--yes", "--client", "claude")
    Transcript(repo.path).prompt("Add VAT to the totals").say("Added it.")
    Model(repo).replies(item("Totals include VAT", "Add VAT to the totals"))
    repo.run("index")
    repo.session().start()
    Repo(memory_folder.of(str(repo.path), str(repo.path))).write("MEMORY.md", "- Likes coffee\n")
    repo.write(".hindmark.toml", "enabled = true\n")  # not allowed there, so the audit names it
    named = {
        "ID": repo.remember("Add expiry", "--kind", "todo"),
        "RULE": repo.json("rule", "add", "Keep tax.py as it is", "--adding", "round")["id"],
        "SNAPSHOT": repo.json("snapshot", "log")["items"][0]["id"],
    }
    waiting = {c.name for c in commands.everything() if "--json" in [a.name for a in c.options]}
    names = set(waiting)
    for line in SCRIPT.replace("\n", ";").strip(";").split(";"):
        words = [named.get(word, word) for word in shlex.split(line)]
        name = " ".join(words[:2]) if " ".join(words[:2]) in names else words[0]
        waiting.discard(name)
        result = repo.attempt(*words, "--json")
        assert result.out, f"{line}: {result.err}"
        is_empty = json.loads(result.out).get("items") == []
        assert not is_empty or line.strip() in EMPTY, f"{line} lists nothing, so promises no keys"
        yield from ((line.strip(), *key) for key in keys(json.loads(result.out)))
    assert waiting == set(), "add these commands to SCRIPT"


def test_all_that_was_offered_still_is_and_all_that_is_offered_is_listed(tmp_path, home):
    repo = released.unpack("format-1.tar.xz", tmp_path)
    typed = list(json_keys(repo, home))
    offered = {*command_lines(), *tool_lines(), *setting_lines()}
    offered |= {f"json {line}: {key}" for line, key, _ in typed}
    promised = set(PROMISED.read_text().splitlines())
    if OUTER_ENVIRONMENT.get("RECORD"):
        promised |= offered
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised)))

    assert sorted(promised - offered) == [], "programs rely on these"
    assert sorted(offered - promised) == [], "run scripts/reference"
    assert_types_hold(typed)
