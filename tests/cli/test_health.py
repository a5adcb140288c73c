import json
import subprocess
import sys
import tempfile

import pytest

from hindmark.clients.claude import hooks
from tests.support.world import BIN, Repo, faults, run_hook

pytestmark = pytest.mark.slow


def examine(repo, *options):
    result = repo.attempt("doctor", "--json", *options)
    checks = {}
    for item in json.loads(result.out)["items"]:
        checks.setdefault(item["name"], item)
    return result.status, checks


@pytest.fixture
def odd_installation(tmp_path, monkeypatch):
    folder = tmp_path / "it's my dir/café (2)/bin"
    folder.mkdir(parents=True)
    for name in ("hindmark", "hindmark-hook"):
        (folder / name).symlink_to(BIN / name)
    monkeypatch.setattr(sys, "argv", [str(folder / "hindmark")])
    return folder


def test_every_hook_runs_from_a_path_with_spaces_and_quotes(odd_installation, home):
    repo = Repo.create(odd_installation.with_name("my shop"))
    repo.run("setup"), repo.run("guard", "on", "tests", "--command", "true")
    installed = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    for event in hooks.EVENTS:
        command = installed[event][0]["hooks"][0]["command"]
        payload = {"hook_event_name": event, "session_id": event, "cwd": str(repo.path)}
        done = subprocess.run(
            ["sh", "-c", command], input=json.dumps(payload).encode(), capture_output=True
        )
        assert "café" in command and done.stderr == b""
        if hooks.EVENTS[event][0] not in ("intent", "batch"):  # these open no store
            assert repo.json("show", event)["id"] == event
    assert faults() == []


def test_doctor_fails_after_the_installation_moves_and_fix_mends_it(repo, odd_installation):
    repo.run("setup")
    repo.session().prompt("Add VAT to the invoice totals")
    moved = odd_installation.rename(odd_installation.with_name("new"))
    sys.argv[0] = str(moved / "hindmark")
    status, checks = examine(repo)
    assert status == 1
    for name in ("hooks", "server"):
        assert (checks[name]["status"], checks[name]["hint"]) == ("failed", "run `hindmark setup`")
    assert "just now" in checks["last capture"]["detail"]

    status, checks = examine(repo, "--fix")
    assert (status, {check["status"] for check in checks.values()}) == (0, {"ok"})
    assert repo.texts("--all") == [] and repo.json("status")["sessions"] == 1


def test_doctor_is_not_fooled_by_a_hook_that_only_exits_with_zero(repo, odd_installation):
    repo.run("setup")
    for name in ("hindmark", "hindmark-hook"):
        (odd_installation / name).unlink()
        (odd_installation / name).write_text("#!/bin/sh\n")
        (odd_installation / name).chmod(0o755)
    checks = examine(repo)[1]
    assert "did not reach the next briefing" in checks["hooks"]["detail"]
    assert "does not answer" in checks["server"]["detail"]


def test_doctor_reports_swallowed_errors_until_they_are_cleared(repo):
    run_hook(b"")
    run_hook(b"")
    assert "no payload on standard input (2 times" in examine(repo)[1]["errors"]["detail"]
    assert "2 in the last day" in repo.run("status")
    assert examine(repo, "--fix")[1]["errors"]["status"] == "ok"


def test_doctor_names_broken_files_and_carries_on(repo, home):
    repo.remember("Round half to even")
    Repo(home).write(".claude/settings.json", "{,}")
    for damaged in (repo.store / "journal.db", home / ".local/share/hindmark/archive.db"):
        damaged.write_bytes(b"rubbish" * 1000)
    checks = examine(repo)[1]
    for name, file in (
        ("client", "settings.json"),
        ("journal", "journal.db"),
        ("archive", "archive.db"),
    ):
        assert checks[name]["status"] == "failed" and file in checks[name]["detail"]
    checks = examine(repo, "--fix")[1]
    assert [checks[name]["status"] for name in ("client", "journal", "archive")] == [
        "failed",
        "ok",
        "ok",
    ]


def test_status_fits_one_screen(repo):
    repo.run("setup")
    repo.session().prompt("Add VAT to the invoice totals")
    for number in range(30):
        repo.remember(f"Decision {number}", "--kind", "decision")
    said = repo.run("status")
    assert len(said.splitlines()) < 24
    for fact in ("shop, on main", "Add VAT", "30 decisions", "1 session", "Claude Code"):
        assert fact in said


def test_status_counts_what_review_would_ask_about_and_each_memory_once(repo):
    repo.commit("Tax", {"tax.py": "RATE = 1\n"})
    assert "To review" not in repo.run("status")
    repo.remember("Use Postgres for the order store", "--kind", "decision")
    repo.remember("Use Postgres for the orders store", "--kind", "decision")
    repo.remember("The rate is in percent", "--kind", "lesson", "--about", "tax.py")
    repo.commit("Change it", {"tax.py": "RATE = 0.2\n"})
    facts = repo.json("status")
    assert (facts["stale"], facts["duplicates"], facts["suggestions"]) == (1, 1, 0)
    assert len(repo.json("review")["items"]) == 2 and facts["memories"]["todo"] == 0
    assert "1 stale, 1 duplicate: run `hindmark review`" in repo.run("status")


def test_outside_git_status_names_no_branch(tmp_path):
    notes = Repo(Repo(tmp_path).write("notes/a.txt").parent)
    notes.run("goal", "Sort the notes")
    assert notes.run("status").startswith("notes, outside git\n")
    assert "this folder" not in notes.run("projects") + notes.run("search", "sort")


def test_every_check_of_a_client_names_it(repo):
    repo.run("setup", "--client", "claude", "--client", "gemini")
    checks = json.loads(repo.attempt("doctor", "--json").out)["items"]
    named = [(c["name"], c["client"], c["detail"].split(":")[0]) for c in checks if c["client"]]
    assert named == [
        (name, *client)
        for client in (("claude", "Claude Code"), ("gemini", "Gemini CLI"))
        for name in ("hooks", "server")
    ]


def test_doctor_notices_that_a_projects_server_was_turned_down(repo):
    assert "use the hindmark server" in repo.run("setup", "--scope", "project")
    assert "need no change" in repo.run("setup", "--scope", "project")
    # What Claude Code writes when its question gets the default answer.
    repo.write(".claude/settings.local.json", '{"disabledMcpjsonServers": ["hindmark"]}')
    status, checks = examine(repo)
    assert status == 1 and "settings.local.json" in checks["server"]["detail"]


def test_status_says_when_hindmark_is_off(repo, monkeypatch):
    monkeypatch.setenv("HINDMARK_ENABLED", "0")
    assert repo.run("status") == "Hindmark is turned off for shop (environment).\n"
    assert not repo.store.exists()


def test_the_demo_prints_mondays_briefing_and_leaves_nothing(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(tmp_path.rglob("*"))
    monday = repo.run("demo").partition("Monday")[2]
    for fact in ("sessions to JWT", "unittest", "reject expired tokens", "RS256", "Biscuit"):
        assert fact in monday
    assert set(tmp_path.rglob("*")) == before
