"""The plugin in the real Claude Code, alone and beside what set-up installs."""

import json
import re
import subprocess

import pytest

from tests.support.claude import Claude, call, say
from tests.support.clients import UNSHARE
from tests.support.world import ROOT, Repo, faults

pytestmark = pytest.mark.slow

PLUGIN = ROOT / "plugin"
TOOL = "mcp__plugin_hindmark_hindmark__remember"


@pytest.fixture(autouse=True)
def patient_client(monkeypatch):
    """On a busy machine the client would ask the model before two servers had started."""
    monkeypatch.setenv("MCP_CONNECT_TIMEOUT_MS", "30000")


@pytest.fixture
def manage(claude_executable, repo):
    def run(*arguments):
        command = [*UNSHARE, claude_executable, "plugin", *map(str, arguments)]
        done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def offered(run):
    """How often the model is given the briefing, a tool, the server's instructions and each skill."""
    tools = [t["name"] for t in run.body()["tools"] if t["name"].endswith("__remember")]
    skills = re.findall(r"^- (hindmark\S*): ", run.context(), re.MULTILINE)
    instructions = run.context().count("Hindmark is this project's memory")
    return len(run.told()), tools, instructions, skills


def test_the_plugin_and_its_marketplace_are_valid(manage):
    for manifest in ("plugin.json", "marketplace.json"):
        assert "Validation passed\n" in manage(
            "validate", "--strict", PLUGIN / ".claude-plugin" / manifest
        )


def test_the_plugin_works_alone_and_doubles_nothing_once_set_up_is_run(
    manage, claude_executable, repo
):
    claude = Claude(claude_executable)
    manage("marketplace", "add", PLUGIN)
    manage("install", "hindmark@hindmark")
    repo.remember("Round half to even", "--kind", "lesson")

    turns = [
        call(TOOL, text="Use decimals"),
        call("Bash", command="echo 1 > vat.py"),
        say("Added VAT."),
    ]
    alone = claude.run(repo, "Add VAT to the totals", turns, f"--allowedTools={TOOL}")

    assert offered(alone) == (1, [TOOL], 1, [])
    assert "bank-update.md" in alone.context()
    (note,) = repo.json("list", "--kind", "note")["items"]
    assert note["session"] and note["text"] == "Use decimals"
    assert "scripts/hook" in repo.run("doctor")
    assert repo.json("status")["clients"] == ["claude"]
    assert "The plugin still runs" in repo.run("uninstall")

    repo.run("setup", "--yes")
    both = claude.run(repo, "Add refunds", [call("Bash", command="make refunds"), say("Added.")])

    skills = ["hindmark", "hindmark-bank-init", "hindmark-bank-update"]
    assert offered(both) == (1, ["mcp__hindmark__remember"], 1, skills)
    assert "Add VAT to the totals" in both.told()[0]
    repo.run("index")
    kinds = [step["kind"] for step in repo.json("log")["items"]]
    assert kinds == ["ANSWER", "ACT", "PROMPT"] * 2 and faults() == []


@pytest.mark.parametrize("scope", ["local", "project"])
def test_a_subfolder_gets_each_part_once_whichever_files_the_client_loads_there(
    claude_executable, repo, scope
):
    repo.run("setup", "--yes", "--scope", scope)
    repo.remember("Round half to even", "--kind", "lesson")
    folder = Repo(repo.write("shop/cart.py").parent)

    turns = [call("Write", file_path=str(folder.path / ".env"), content="A=1"), say("Done.")]
    options = (
        f"--plugin-dir={PLUGIN}",
        "--output-format=stream-json",
        "--verbose",
        "--include-hook-events",
    )

    run = Claude(claude_executable).run(folder, "/hindmark:hindmark-bank-update", turns, *options)

    assert offered(run)[:3] == (1, ["mcp__hindmark__remember"], 1)
    assert "Run `hindmark bank update`" in run.context()
    # Nothing is told or stored twice in any case, but every hook that acts gives a guard's verdict.
    replies = [
        e for e in map(json.loads, run.out.splitlines()) if e.get("subtype") == "hook_response"
    ]
    assert sum("permissionDecisionReason" in reply["stdout"] for reply in replies) == 1
