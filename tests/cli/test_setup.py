import json
import os
import pty
import select
import shutil
import subprocess

import pytest

from hindmark.clients.claude import hooks
from tests.support.transcript import Transcript
from tests.support.world import HINDMARK, Repo

FOREIGN = """{
\t"hooks": {
\t\t"PreToolUse": [{"matcher": "Bash", "novel": 1, "hooks": [{"command": "guard"}]}],
\t\t"SessionStart": [{"hooks": [{"type": "command", "command": "echo hindmark-hook"}]}]
\t},
\t"permissions": {"deny": ["Bash(rm:*)", "mcp__hindmark__update"]}
}"""


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


def snapshot(*folders):
    return {p: p.is_file() and p.read_bytes() for folder in folders for p in folder.rglob("*")}


def past_work(repo, request):
    Transcript(repo.path).prompt(request).edit("a.py").say("It is half done.")


@pytest.fixture
def other(tmp_path, repo):
    other = Repo.create(tmp_path / "diary")
    past_work(repo, "Add VAT to the invoice totals")
    past_work(other, "Encrypt the diary entries at rest")
    return other


def test_setup_adds_hooks_server_permissions_and_skill_beside_what_is_there(repo, settings):
    settings.write_text(FOREIGN)
    repo.run("setup")
    assert "need no change" in repo.run("setup")
    now, before = json.loads(settings.read_text()), json.loads(FOREIGN)
    for event in hooks.EVENTS.keys() - {hooks.BATCH}:
        assert now["hooks"][event][:-1] == before["hooks"].get(event, [])
    assert now["permissions"]["deny"] == before["permissions"]["deny"]
    allowed = [rule.removeprefix("mcp__hindmark__") for rule in now["permissions"]["allow"]]
    assert allowed == ["remember", "recall", "brief", "threads", "projects", "code"]
    server = json.loads(settings.with_name(".claude.json").read_text())["mcpServers"]["hindmark"]
    assert (server["command"], server["alwaysLoad"]) == (HINDMARK, True)
    assert "remember" in (settings.parent / "skills/hindmark/SKILL.md").read_text()


@pytest.mark.parametrize("scope", ["user", "project", "local"])
@pytest.mark.parametrize("content", [None, "", "\ufeff" + FOREIGN], ids=["none", "empty", "marked"])
def test_uninstall_from_anywhere_restores_every_byte(repo, home, settings, scope, content):
    if content is not None:
        settings.write_text(content)
        repo.write(".claude/settings.json", content)
    before = snapshot(settings.parent, repo.path)
    repo.run("setup", "--scope", scope)
    assert snapshot(settings.parent, repo.path) != before
    Repo(home).run("uninstall")
    assert snapshot(settings.parent, repo.path) == before


def test_uninstall_keeps_later_changes_and_the_data(repo, settings):
    repo.run("setup")
    repo.remember("Round half to even")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"model": "x"}))
    repo.run("uninstall")
    assert json.loads(settings.read_text()) == {"model": "x"}
    assert repo.texts() == ["Round half to even"]


def test_uninstall_names_a_status_line_that_still_runs_hindmark(repo, settings):
    settings.write_text('{"statusLine": {"command": "hindmark status --line"}}')
    assert "3 skills to ~/.claude/skills\n" in repo.run("setup")
    assert "statusLine in ~/.claude/settings.json still runs" in repo.run("uninstall")


def test_a_projects_files_need_the_command_on_the_path(repo, monkeypatch):
    assert "PATH" not in repo.run("setup", "--scope", "project")
    monkeypatch.setenv("PATH", os.path.dirname(shutil.which("git")))
    assert "to your PATH" in repo.run("setup", "--scope", "project")


def test_the_list_of_projects_marks_the_private_and_the_gone(repo, other):
    repo.write(".hindmark.toml", "private = true\n")
    shutil.rmtree(other.path)
    assert repo.run("setup", "--dry-run").splitlines()[1:3] == [
        f"1.  1 session   {repo.path} (private)",
        f"2.  1 session   {other.path} (deleted or moved)",
    ]


def test_uninstall_works_without_its_receipts(repo, home, settings):
    settings.write_text(FOREIGN)
    repo.run("setup")
    (home / ".local/share/hindmark/installed.json").write_text("[]")
    repo.run("uninstall")
    assert settings.read_text() == FOREIGN


@pytest.mark.parametrize("servers", ['{"mcpServers": {"hindmark": {}}}', "{broken"])
def test_uninstall_leaves_a_teammates_committed_settings_alone(repo, servers):
    repo.commit("Share the server", {".mcp.json": servers})
    repo.run("setup")
    repo.run("uninstall")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["settings.json", ".claude.json"])
@pytest.mark.parametrize(
    "content",
    [b'{"a": 1,}', b"// mine\n{}", b"[]", b'\xef\xbb\xbf{"a": "\xff"}'],
    ids=["comma", "comment", "list", "bad-byte"],
)
def test_a_file_that_cannot_be_parsed_is_named_and_nothing_changes(repo, settings, name, content):
    broken = settings.with_name(name)
    broken.write_bytes(content)
    for command in ("setup", "uninstall"):
        result = repo.attempt(command)
        assert result.status == 1 and str(broken) in result.err
        assert snapshot(settings.parent) == {broken: content}


def test_a_symlinked_file_stays_a_symlink_and_keeps_its_mode(repo, home, settings):
    real = home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    settings.symlink_to(real)
    repo.run("setup")
    assert settings.is_symlink() and "hindmark-hook" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_skill_of_the_users_own_is_left_alone(repo, settings):
    skill = Repo(settings.parent).write("skills/hindmark/SKILL.md", "Mine")
    repo.run("setup")
    repo.run("uninstall")
    assert skill.read_text() == "Mine"


def test_without_the_variable_the_clients_usual_places_are_used(repo, home, settings, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    repo.run("setup")
    assert settings.exists() and "hindmark" in (home / ".claude.json").read_text()


def test_setup_says_so_when_there_is_no_client(repo, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    monkeypatch.setenv("PATH", os.path.dirname(HINDMARK))
    assert "found no Claude Code" in repo.attempt("setup").err
    assert "unknown client 'vim'" in repo.attempt("setup", "--client", "vim").err


def test_a_dry_run_writes_nothing(repo, other, tmp_path):
    before = snapshot(tmp_path)
    said = repo.run("setup", "--dry-run")
    assert "Would add hooks" in said and "diary" in said
    assert snapshot(tmp_path) == before


def test_setup_reads_every_projects_past_and_ends_with_this_ones_briefing(repo, other):
    said = repo.run("setup")
    assert "Add VAT to the invoice totals" in said and "Encrypt" not in said
    assert "Encrypt the diary" in other.session().start()


def test_an_excluded_project_is_never_read_or_recorded(repo, other, home):
    repo.run("setup", "--exclude", other.path)
    other.session().prompt("Encrypt the index too")
    repo.run("index")
    assert not other.store.exists()
    assert b"Encrypt" not in b"".join(filter(None, snapshot(home / ".local").values()))


def test_excluding_a_folder_that_does_not_exist_is_refused(repo, other):
    result = repo.attempt("setup", "--exclude", other.path.with_name("dairy"))
    assert result.status == 1 and "dairy" in result.err
    assert not other.store.exists()


def test_excluding_a_folder_of_projects_leaves_out_all_of_them(repo, tmp_path):
    client = Repo.create(tmp_path / "clients/acme")
    past_work(client, "Encrypt the diary entries at rest")
    repo.run("setup", "--exclude", tmp_path / "clients")
    later = Repo.create(tmp_path / "clients/later")
    later.session().prompt("Encrypt the index too")
    assert not client.store.exists() and not later.store.exists()


def in_terminal(repo, typed, *arguments):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [HINDMARK, *arguments], cwd=repo.path, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        os.write(ours, typed)
        shown = b""
        try:
            while select.select([ours], [], [], 120)[0] and (chunk := os.read(ours, 4096)):
                shown += chunk
            process.kill()  # it waits for an answer that the test does not give
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(ours)
    return process.returncode, shown.decode()


@pytest.mark.slow
def test_in_a_terminal_setup_asks_what_to_leave_out_and_whether_to_cross(repo, other):
    status, shown = in_terminal(repo, b"9\n2\ny\nn\n", "setup")
    assert status == 0 and "Give numbers from 1 to 2" in shown and "Reading shop" in shown
    assert repo.json("config", "get", "excluded")["value"] == [str(other.path)]
    assert repo.json("config", "get", "across_projects")["value"] is True
    assert not other.store.exists()


@pytest.mark.slow
def test_leaving_a_question_unanswered_changes_nothing(repo, other, tmp_path):
    before = snapshot(tmp_path)
    assert in_terminal(repo, b"\n\x04", "setup")[0] == 130
    assert snapshot(tmp_path) == before


@pytest.mark.slow
def test_deleting_the_data_needs_consent_and_finds_every_store(repo, home, tmp_path):
    elsewhere = Repo.create(tmp_path / "diary")
    for place in (repo, elsewhere):
        place.remember("Round half to even")
    assert "add --yes" in repo.attempt("uninstall", "--delete-data").err
    assert in_terminal(repo, b"n\n", "uninstall", "--delete-data")[0] == 1
    repo.run("uninstall", "--delete-data", "--dry-run")
    assert repo.store.exists()
    repo.run("uninstall", "--delete-data", "--yes")
    assert list(tmp_path.rglob("hindmark")) == []
