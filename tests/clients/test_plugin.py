"""The plugin's files say what set-up installs, and its hook gives way to set-up's."""

import json
import os
import re
import subprocess
import tomllib

import pytest

from tests.support.world import ROOT

pytestmark = pytest.mark.slow

PLUGIN = ROOT / "plugin"
COMMAND = 'sh "${CLAUDE_PLUGIN_ROOT}/scripts/hook" || true'


def read(path):
    return json.loads(path.read_text())


def start(repo, **variables):
    payload = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "SessionStart"}
    given = {"CLAUDE_PLUGIN_ROOT": str(PLUGIN), "CLAUDE_PROJECT_DIR": str(repo.path)} | variables
    stdin = json.dumps(payload, separators=(",", ":"))
    done = subprocess.run(
        COMMAND, shell=True, input=stdin, env=os.environ | given, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_plugin_is_in_step_with_set_up(repo, home):
    repo.run("setup", "--yes")

    repo.run("guard", "on", "tests", "--command", "true")
    hooks = read(home / ".claude/settings.json")["hooks"]
    for event, (group,) in hooks.items():
        of_batch = COMMAND.replace(" ||", " batch ||")
        group["hooks"][0]["command"] = of_batch if event == "PostToolBatch" else COMMAND
    assert read(PLUGIN / "hooks/hooks.json") == {"hooks": hooks}

    def as_in_the_plugin(skill):
        unmarked = re.sub(r"<!-- Installed by .*-->\n\n", "", skill)
        return unmarked.replace("\n---\n", "\ndisable-model-invocation: true\n---\n", 1)

    installed = (home / ".claude/skills").glob("*/SKILL.md")
    assert {path.parent.name: path.read_text() for path in PLUGIN.glob("skills/*/SKILL.md")} == {
        path.parent.name: as_in_the_plugin(path.read_text()) for path in installed
    }
    manifest = read(PLUGIN / ".claude-plugin/plugin.json")
    assert (
        manifest["version"]
        == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    )
    server = read(home / ".claude/.claude.json")["mcpServers"]["hindmark"]
    assert manifest["mcpServers"]["hindmark"]["alwaysLoad"] == server["alwaysLoad"]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_the_hook_gives_way_to_set_ups(repo, scope):
    repo.remember("Round half to even")
    repo.run("setup", "--yes", "--scope", scope)
    assert start(repo) == ""
    repo.run("uninstall")
    assert "Round half to even" in start(repo)


@pytest.mark.parametrize(
    "damage", [("/bin/hindmark-hook", "/gone/hindmark-hook"), ("SessionStart", "Setup"), ("{", "")]
)
def test_the_hook_stands_in_for_one_that_would_not_run(repo, home, damage):
    repo.remember("Round half to even")
    repo.run("setup", "--yes")
    settings = home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace(*damage))
    assert "Round half to even" in start(repo)


def test_without_the_command_the_user_is_told_so(repo, home):
    (home / "bin").mkdir()
    for name in ("sh", "cat"):
        (home / "bin" / name).symlink_to(f"/bin/{name}")
    assert (
        "until the hindmark command is installed"
        in json.loads(start(repo, PATH=str(home / "bin")))["systemMessage"]
    )
