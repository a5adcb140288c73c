"""Hook lines in each shell. PowerShell is the real one, though not on Windows."""

import json
import subprocess

import pytest

from hindmark.clients import shells
from hindmark.setup import install
from tests.support.world import BIN, Repo

pytestmark = pytest.mark.slow

AWKWARD = "O'Neil\u2019s $tools & (more) `x`"
WINDOWS_HOOK = r"C:\Users\A B\.local\bin\hindmark-hook.EXE"
FILES = {"codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}


def lines(path):
    groups = json.loads(path.read_text())["hooks"]["SessionStart"]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def hook_checks(repo):
    checks = json.loads(repo.attempt("doctor", "--json").out)["items"]
    return [check["status"] for check in checks if check["name"] == "hooks"]


@pytest.mark.parametrize("shell", ["sh", "powershell"])
@pytest.mark.parametrize("path", [WINDOWS_HOOK, f"/{AWKWARD}/hindmark-hook", "hindmark-hook"])
def test_a_line_is_recognised_with_the_program_that_it_runs(shell, path):
    assert shells.hook_in(shells.hook_line(shell, path, "codex")) == path


@pytest.mark.parametrize(
    "line", ["", "echo hindmark-hook", "& 'my-hindmark-hook'", "'hindmark-hook"]
)
def test_the_users_own_lines_are_not_hindmarks(line):
    assert shells.hook_in(line) == ""


@pytest.mark.parametrize("client", FILES)
def test_setup_on_windows_replaces_the_line_that_was_written_for_sh(
    client, repo, home, monkeypatch
):
    monkeypatch.setattr(install, "executable", lambda _: WINDOWS_HOOK)
    repo.run("setup", "--client", client)
    assert lines(home / FILES[client]) == [f"'{WINDOWS_HOOK}' {client} || true"]
    monkeypatch.setattr(shells, "IS_WINDOWS", True)
    for _ in range(2):
        repo.run("setup", "--client", client)
        assert lines(home / FILES[client]) == [f"& '{WINDOWS_HOOK}' {client}; exit 0"]
    repo.run("uninstall")
    assert not (home / FILES[client]).exists()


@pytest.mark.parametrize(("sh", "opening"), [("sh.exe", "'C:"), (None, "& 'C:")])
def test_claude_code_gets_powershell_only_without_git_bash(sh, opening, repo, home, monkeypatch):
    monkeypatch.setattr(install, "executable", lambda _: WINDOWS_HOOK)
    monkeypatch.setattr(shells, "sh", lambda: sh)
    repo.run("setup", "--client", "claude")
    assert lines(home / ".claude/settings.json")[0].startswith(opening)


def test_doctor_probes_through_powershell(pwsh, repo, home, monkeypatch):
    folder = home / AWKWARD
    folder.mkdir()
    (folder / shells.HOOK).symlink_to(BIN / shells.HOOK)
    found = {shells.HOOK: str(folder / shells.HOOK), "hindmark": str(BIN / "hindmark")}
    monkeypatch.setattr(install, "executable", found.get)
    repo.run("setup", "--client", "gemini")
    monkeypatch.setattr(shells, "IS_WINDOWS", True)
    assert hook_checks(repo) == ["failed"]
    repo.attempt("doctor", "--fix")
    assert hook_checks(repo) == ["ok"]


@pytest.mark.parametrize("shell", ["sh", "powershell"])
def test_a_projects_line_works_in_both_shells(shell, pwsh, repo):
    repo.run("setup", "--client", "gemini", "--scope", "project")
    repo.remember("Preise sind in € → Cent", "--pin")
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.path)}
    command = shells.arguments(shell, *lines(repo.path / FILES["gemini"]))
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
    assert "Preise sind in € → Cent" in done.stdout


@pytest.mark.parametrize("shell", ["sh", "powershell"])
@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 2\n"])
def test_a_missing_or_failing_hook_blocks_nothing(shell, script, pwsh, home):
    if script:
        Repo(home).write(shells.HOOK, script)
        (home / shells.HOOK).chmod(0o755)
    line = shells.hook_line(shell, str(home / shells.HOOK), "gemini")
    if shell == "powershell":  # as Gemini CLI adds
        line += "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
    done = subprocess.run(shells.arguments(shell, line), input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
