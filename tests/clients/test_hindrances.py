"""Set-up and `doctor` where a client's settings are read-only, overruled or in an older place."""

import json
import sys
import tomllib

import pytest

from hindmark.clients.claude import policy
from hindmark.setup import doctor, install, probes
from tests.support.world import Repo

OWN_HOOK = {"hooks": [{"type": "command", "command": "chime"}]}


def as_nix_does(home, name, content):
    stored = Repo(home / "nix-store").write(name.replace("/", "-"), content)
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).symlink_to(stored)
    stored.chmod(0o444)
    return stored


def obstacles(repo, client):
    return [detail for detail, _ in install.installed(repo.project, client).obstacles]


def test_read_only_settings_stop_no_other_client_and_what_to_add_is_printed(repo, home):
    own = json.dumps({"env": {"TOKEN": "not-to-be-shown"}, "hooks": {"Stop": [OWN_HOOK]}})
    stored = as_nix_does(home, ".claude/settings.json", own)
    said = repo.run("setup", "--client", "claude", "--client", "gemini")
    assert stored.read_text() == own
    assert repo.json("status")["clients"] == ["gemini"]
    assert "to ~/.claude/settings.json" not in said and "not-to-be-shown" not in said
    printed = said.partition("~/.claude/settings.json is read-only. Add this to it:\n")[2]
    added = json.JSONDecoder().raw_decode(printed)[0]
    assert "chime" not in json.dumps(added)

    stored.unlink()
    stored.write_text(json.dumps(added))
    stored.chmod(0o444)
    assert "read-only" not in repo.run("setup", "--client", "claude")
    assert repo.json("status")["clients"] == ["claude", "gemini"]
    assert "Take Hindmark's entries out of it" in repo.run("uninstall")
    assert not (home / ".gemini/settings.json").exists()


def test_what_to_add_to_a_read_only_toml_file_is_toml(repo, home):
    as_nix_does(home, ".codex/config.toml", 'model = "x"\n')
    printed = repo.run("setup", "--client", "codex").partition("Add this to it:\n")[2]
    added = tomllib.loads(printed.partition("\nLearning is off")[0])
    assert list(added) == ["mcp_servers"] and added["mcp_servers"]["hindmark"]["args"] == ["mcp"]


def test_a_read_only_folder_of_skills_is_left(repo, home):
    (home / ".claude/skills").mkdir(parents=True, mode=0o555)
    assert "~/.claude/skills is read-only" in repo.run("setup", "--client", "claude")
    assert list((home / ".claude/skills").iterdir()) == []
    assert repo.json("status")["clients"] == ["claude"]


@pytest.mark.parametrize("name", ["hooks", "codex_hooks"])
def test_codexs_switch_is_noticed_under_both_names(name, repo, home):
    Repo(home).write(".codex/config.toml", f"[features]\n{name} = false\n")
    repo.run("setup", "--client", "codex")
    assert obstacles(repo, "codex") == [f"features.{name} is off in {home}/.codex/config.toml"]


def test_managed_settings_that_allow_only_their_own_hooks_are_noticed(repo, home, monkeypatch):
    managed = Repo(home / "managed")
    monkeypatch.setattr(policy, "FOLDER", str(managed.path))
    repo.run("setup", "--client", "claude")
    path = managed.write("managed-settings.json", '{"allowManagedHooksOnly": true}')
    assert obstacles(repo, "claude") == [f"allowManagedHooksOnly is set in {path}"]
    for later in (
        '{"allowManagedHooksOnly": false}',
        '{"enabledPlugins": {"hindmark@hindmark": true}}',
        (home / ".claude/settings.json").read_text(),
    ):
        managed.write("managed-settings.d/20-team.json", later)
        assert obstacles(repo, "claude") == []


@pytest.mark.parametrize(
    ("script", "detail", "hint"),
    [
        ("import time; time.sleep(600)", "is running, but did not answer", "time limit"),
        ("raise SystemExit('no module named mcp')", "answer: no module named mcp", "setup"),
    ],
)
@pytest.mark.slow
def test_doctor_tells_a_slow_server_from_a_broken_one(
    script, detail, hint, repo, home, monkeypatch
):
    monkeypatch.setattr(probes, "SERVER_SECONDS", 1 if "sleep" in script else 60)
    entry = {"command": sys.executable, "args": ["-c", script]}
    Repo(home).write(".cursor/mcp.json", json.dumps({"mcpServers": {"hindmark": entry}}))
    (check,) = (check for check in doctor.examine(repo.project) if check.name == "server")
    assert check.status == "failed" and detail in check.detail and hint in check.hint


@pytest.mark.slow
def test_a_server_that_answers_late_is_a_warning(repo, monkeypatch):
    monkeypatch.setattr(doctor, "SLOW_SERVER_SECONDS", 0)
    repo.run("setup", "--client", "cursor")
    (check,) = (check for check in doctor.examine(repo.project) if check.name == "server")
    assert check.status == "warning" and "stored a memory, but took" in check.detail
