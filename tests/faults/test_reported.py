"""Faults that users of other memory tools have reported, each played from start to end."""

import json
import subprocess
import sys

import pytest

from hindmark import files, text
from hindmark.memory import changes, threads
from hindmark.memory.changes import Statement
from tests.support.forge import Forge, squash, work
from tests.support.recall import found
from tests.support.transcript import Transcript
from tests.support.world import BIN, HOOK, faults


def configuration(repo, home):
    kept = [repo.path / ".git/config", home / ".gitconfig", *(repo.path / ".git/hooks").iterdir()]
    return {path: path.read_bytes() for path in kept + list((home / ".claude").rglob("*.*"))}


def test_after_uninstalling_the_configuration_is_as_it_was_and_nothing_regrows(repo, home):
    files.write(str(home / ".claude/settings.json"), b'{"model": "x"}')
    before = configuration(repo, home)
    repo.run("setup")
    session = repo.session()
    session.prompt("Add VAT to the totals")
    session.edit("vat.py")
    session.commit("Add VAT")
    repo.run("index")

    repo.run("uninstall", "--delete-data", "--yes")
    repo.commit("Later", {"later.py": "x = 1\n"})
    repo.git("switch", "--create", "next")

    assert configuration(repo, home) == before
    assert not repo.store.exists() and not (home / ".local/share/hindmark").exists()
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_missing_executable_fails_neither_a_commit_nor_a_hook(repo, home, tmp_path, monkeypatch):
    names = ("hindmark", "hindmark-hook")
    for name in names:
        (tmp_path / name).symlink_to(BIN / name)
    monkeypatch.setattr(sys, "argv", [str(tmp_path / "hindmark")])
    repo.run("setup")
    for name in names:
        (tmp_path / name).unlink()

    assert repo.commit("Still works", {"a.py": "x = 1\n"})
    for (entry,) in json.loads((home / ".claude/settings.json").read_text())["hooks"].values():
        command = entry["hooks"][0]["command"]
        done = subprocess.run(["sh", "-c", command], input=b"{}", capture_output=True)
        assert str(tmp_path) in command and (done.returncode, done.stdout) == (0, b"")


def test_notes_outlive_a_squash_elsewhere_and_a_prune_but_unmerged_ones_are_not_current(repo):
    forge = Forge(repo)
    for branch in ("dropped", "kept"):
        repo.git("switch", "--create", branch, "main")
        for number in range(3):
            work(repo, f"{branch}{number}")
            repo.remember(f"Note {number} of {branch}")
    squash(forge, forge.receive("kept"), "Something else entirely")
    forge.git("push", "origin", ":kept")
    forge.deliver()
    repo.git("branch", "-D", "kept", "dropped")
    repo.git("fetch", "--prune")

    assert sorted(repo.texts()) == [f"Note {number} of kept" for number in range(3)]
    briefing = repo.session().start()
    assert "Note 2 of kept" in briefing and "dropped" not in briefing
    assert "dropped (gone)" in repo.run("search", "note dropped")


def test_a_note_stays_with_its_file_and_branch_after_git_has_dropped_its_commit(repo):
    repo.git("switch", "--create", "tax")
    first = repo.commit("Add tax", {"tax.py": "RATE = 20\n"})
    note = repo.remember("The rate is in percent", "--about", "tax.py")
    repo.git("switch", "main")
    work(repo, "meanwhile")
    repo.git("rebase", "main", "tax")
    repo.git("commit", "--amend", "--message", "Add the tax rate")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert first not in repo.git("cat-file", "--batch-all-objects", "--batch-check")

    for listing in (("list",), ("why", "tax.py"), ("why", "tax.py:1")):
        (item,) = repo.json(*listing)["items"]
        assert (item["id"], item["thread"], item["stale"]) == (note, "tax", None)
    assert "in percent" in repo.run("show", note) and "in percent" in repo.session().start()


def test_the_turns_around_bad_lines_are_both_searchable(repo):
    transcript = Transcript(repo.path, "s").prompt("Tune the zebra cache").say("Tuned.")
    transcript.raw(b'{"a": "\\q"}\nnull\n[1]\n"\xff"\n{"type": "novel"}\n')
    transcript.prompt("Drop the walrus queue").say("Dropped.")

    assert "4 bad lines skipped" in repo.run("index")
    assert found(repo, "zebra") == found(repo, "walrus") == ["s"]


@pytest.mark.parametrize("store", ["session", "memory"])
def test_punctuation_and_chinese_find_their_text(repo, store):
    cases = {
        "The worker won't retry a timeout": ["won't retry"],
        "Tokens are read in src/auth.py": ["src/auth.py"],
        "Refunds wait for PAY-204": ["PAY-204"],
        "Side note: cache the rates": ["note: cache"],
        "Upgrade the client to v2.1": ["v2.1"],
        "Port the parser to C++": ["C++"],
        'The state "open" is the default': ['"open'],
        "Filters join with AND": ["AND"],
        "我们决定把缓存迁移到redis集群": ["缓存", "缓存迁移", "redis"],
    }
    ids = {
        said: repo.remember(said)
        if store == "memory"
        else Transcript(repo.path).prompt(said).session
        for said in cases
    }

    for said, queries in cases.items():
        for query in queries:
            assert found(repo, query)[:1] == [ids[said]], query
    assert sorted(found(repo, "")) == sorted(ids.values())


@pytest.mark.parametrize("fault", ["corrupt", "locked", "empty", "flag"])
def test_a_stop_that_fails_wakes_no_agent_and_is_left_for_the_doctor(repo, fault):
    repo.run("status")
    if fault == "corrupt":
        (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    payload = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(repo.path)}
    payload |= {"stop_hook_active": True, "last_assistant_message": "Done"}

    with files.Lock(str(repo.store / ("journal.db.lock" if fault == "locked" else "other")), 1):
        done = subprocess.run(
            [HOOK, "--no-such-flag" if fault == "flag" else "claude"],
            input=b"" if fault == "empty" else json.dumps(payload).encode(),
            capture_output=True,
            timeout=60,
        )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert faults()[0]["cause"][:20] in repo.attempt("doctor").out


def test_500_notes_and_a_huge_one_leave_the_pinned_rule_first_at_session_start(repo):
    repo.remember("Never deploy on Fridays", "--pin")
    with repo.workspace() as workspace, workspace.journal.transaction():
        thread = threads.current(workspace)
        for number in range(499):
            changes.remember(workspace, thread, Statement(f"Note {number} " + "word " * 40))
    refused = repo.attempt("remember", "word " * 16_000)
    assert refused.status == 1 and "10,000" in refused.err
    repo.remember("word " * 2_000)

    briefing = repo.session().start()

    given = [line for line in briefing.splitlines() if "(m-" in line]
    assert text.units(briefing) < 10_000
    assert given[0].startswith("Pinned note: Never deploy on Fridays")
    assert f"\n{501 - len(given)} more: " in briefing
