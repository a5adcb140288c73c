"""Set-up, uninstall and the checks, for the clients other than Claude Code."""

import json
import tomllib

import pytest

from hindmark.actions import callers
from hindmark.errors import HindmarkError
from hindmark.mcp.tools import TOOLS
from hindmark.setup import install
from tests.support.world import HINDMARK, Repo

CODEX, GEMINI, CURSOR = ".codex/config.toml", ".gemini/settings.json", ".cursor/mcp.json"
OWN = {
    CODEX: '# Mine\nmodel = "x"\n\n[mcp_servers.docs]\ncommand = "docs" # why\n\n[tui]\nbell = true',
    ".codex/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"command": "chime"}]}]}}',
    GEMINI: '{\n  // Mine\n  "url": "http://a/*", /* b */\n  "hooks": {\n    // none\n  } // c\n}\n',
    CURSOR: '{"mcpServers": {"docs": {"command": "docs"}}}',
}
ALL = ("--client", "codex", "--client", "gemini", "--client", "cursor")


def snapshot(*folders):
    own = (folder / name for folder in folders for name in (".codex", ".gemini", ".cursor"))
    return {
        p: p.is_file() and p.read_bytes()
        for top in own
        for p in top.parent.glob(f"{top.name}/**/*")
    }


def problems(repo, *command):
    checks = json.loads(repo.attempt(*command, "--json").out)["items"]
    return [c["detail"] for c in checks if c["status"] != "ok" and c["name"] != "last capture"]


def approve(home, but=""):
    events = "session_start user_prompt_submit pre_tool_use post_tool_use stop subagent_start"
    with open(home / CODEX, "a") as config:
        for event in {*events.split(), "subagent_stop", "session_end"} - {but}:
            config.write(
                f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\ntrusted_hash = "a"\n'
            )


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("form", ["none", "empty", "own", "windows"])
def test_setup_is_repeatable_and_uninstall_restores_every_byte(repo, home, scope, form):
    place = Repo(home) if scope == "user" else repo
    for name, own in OWN.items() if form != "none" else ():
        windows = "\ufeff" + own.replace("\n", "\r\n")
        place.write(name, {"empty": "", "own": own, "windows": windows}[form])
    before = snapshot(home, repo.path)
    repo.run("setup", "--scope", scope, *ALL)
    assert "Added" not in repo.run("setup", "--scope", scope, *ALL)
    assert repo.json("status")["clients"] == ["codex", "gemini", "cursor"]
    Repo(home).run("uninstall")
    assert snapshot(home, repo.path) == before


def test_setup_finds_the_clients_that_are_here(repo, home, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name, **_: HINDMARK if "hindmark" in name else None)
    monkeypatch.setattr(install, "executable", lambda name: f"/bin/{name}")
    (home / ".gemini/antigravity").mkdir(parents=True)
    (home / ".cursor").mkdir()
    repo.run("setup", "--scope", "local")
    assert repo.json("status")["clients"] == ["claude"]
    repo.run("setup")
    assert repo.json("status")["clients"] == ["claude", "cursor"]
    assert "Cursor has no local" in repo.attempt("setup", "--scope=local", "--client=cursor").err


@pytest.mark.parametrize(
    ("name", "content"),
    [(CODEX, "a = "), (CODEX, "mcp_servers = 1"), (GEMINI, '{"a": 1,}'), (CURSOR, "[]")],
)
def test_a_broken_file_is_named_and_no_client_is_changed(repo, home, name, content):
    broken = Repo(home).write(name, content)
    before = snapshot(home)
    assert str(broken) in repo.attempt("setup", *ALL).err
    assert snapshot(home) == before
    repo.run("setup", "--client", "claude")
    repo.run("uninstall")


@pytest.mark.parametrize("own", [OWN[CODEX], 'mcp_servers = { docs = { command = "docs" } }\n'])
def test_codex_keeps_what_was_changed_since_setup(repo, home, monkeypatch, own):
    config = Repo(home).write(CODEX, own)
    repo.run("setup", "--client", "codex")
    config.write_text(
        config.read_text().replace('"approve"', '"prompt"', 1) + "\n# Later\n[a]\nb = 1\n"
    )
    monkeypatch.setattr(install, "executable", lambda name: f"/moved/{name}")
    repo.run("setup", "--client", "codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["hindmark"]
    assert (server["command"], server["tools"]["remember"]["approval_mode"]) == (
        "/moved/hindmark",
        "prompt",
    )
    repo.run("uninstall")
    assert tomllib.loads(config.read_text()) == tomllib.loads(own) | {"a": {"b": 1}}
    assert "# Later" in config.read_text()


def test_a_moved_installation_leaves_other_hooks_where_codex_approved_them(repo, home, monkeypatch):
    repo.run("setup", "--client", "codex")
    path = home / ".codex/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"command": "chime"}]})
    path.write_text(json.dumps(settings))
    approve(home)
    assert "/hooks" not in repo.run("setup", "--client", "codex")
    monkeypatch.setattr(install, "executable", lambda name: f"/moved/{name}")
    assert "/hooks" in repo.run("setup", "--client", "codex")
    monkeypatch.setattr(install, "executable", lambda name: f"/again/{name}")
    assert "/hooks and approve" in repo.attempt("doctor", "--fix").err
    assert json.loads(path.read_text())["hooks"]["Stop"][1] == settings["hooks"]["Stop"][1]


def test_comments_added_since_setup_outlive_uninstall(repo, home):
    repo.run("setup", "--client", "gemini")
    path = home / GEMINI
    path.write_text(
        path.read_text().replace('  "mcpServers"', '  // Servers, at last\n  "mcpServers"')
    )
    repo.run("uninstall")
    assert path.read_text().split() == "{ // Servers, at last }".split()


@pytest.mark.slow
def test_the_checks_run_each_clients_hook_and_say_what_keeps_it_from_running(repo, home):
    (home / ".cursor").mkdir()
    repo.run("setup", "--client", "codex", "--client", "gemini")
    assert problems(repo, "guard", "check") == ["Codex CLI: not approved"]
    approve(home, but="stop")
    path = home / GEMINI
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooksConfig": {"enabled": False}}))
    assert problems(repo, "doctor") == [
        "Codex CLI: not approved for Stop",
        f"Gemini CLI: hooksConfig.enabled is off in {path}",
        "Claude Code: on this machine, but not set up",
        "Cursor: on this machine, but not set up",
    ]


def test_gemini_trusts_the_whole_server_so_every_tool_is_harmless():
    assert set(TOOLS) <= set(install.HARMLESS_TOOLS)


def test_any_other_client_gets_its_entry_printed(repo, home):
    said = repo.run("setup", "--client", "other")
    entry = json.loads(said[said.index("{") : said.rindex("}") + 1])["mcpServers"]["hindmark"]
    assert (entry["command"], entry["args"]) == (HINDMARK, ["mcp"])
    assert repo.json("status")["clients"] == []


def test_a_server_started_elsewhere_can_be_told_its_project(repo, home, monkeypatch):
    for named, folder in ((str(repo.path), repo.path), ("${workspaceFolder}", home)):
        monkeypatch.setenv("HINDMARK_FOLDER", named)
        assert callers.of_unhooked_call(None, None).folder == str(folder)
    monkeypatch.setenv("HINDMARK_FOLDER", str(home / "typo"))
    with pytest.raises(HindmarkError, match="typo, which is not a folder"):
        callers.of_unhooked_call(None, None)
