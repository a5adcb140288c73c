import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from hindmark import clock
from hindmark.clients.claude import memory_folder
from hindmark.snapshots import text_folder
from hindmark.store import snapshots
from tests.support.world import Repo, faults

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def memory(repo):
    return Repo(memory_folder.of(str(repo.path), str(repo.path)))


def contents(memory):
    found = (path for path in memory.path.rglob("*") if path.is_file())
    return {path.relative_to(memory.path).as_posix(): path.read_bytes() for path in found}


def take(repo):
    return repo.json("snapshot", "take")["id"]


def logged(repo):
    return repo.json("snapshot", "log")["items"]


def test_catch_up_takes_one_for_each_change_keyed_to_the_commit(repo, memory):
    repo.remember("Round half to even")
    repo.run("index")
    assert logged(repo) == []

    memory.write("MEMORY.md", "one\n")
    first = repo.git("rev-parse", "HEAD")
    repo.run("index")
    repo.run("index")
    repo.git("checkout", "-qb", "tax")
    second = repo.commit("Tax")
    memory.write("topics/tax.md", "two\n")
    repo.run("index")

    assert [(i["commit"], i["thread"], i["changes"]) for i in logged(repo)] == [
        (second, "tax", {"topics/tax.md": "added"}),
        (first, "main", {"MEMORY.md": "added"}),
    ]
    assert repo.json("snapshot", "log", "--limit", 1)["omitted"] == 1
    assert repo.git("status", "--porcelain") == ""


def test_the_setting_stops_automatic_ones_only(repo, memory):
    repo.run("config", "set", "snapshots.enabled", "false")
    repo.remember("Round half to even")
    memory.write("MEMORY.md")
    repo.run("index")
    assert logged(repo) == []
    assert repo.run("snapshot", "take").startswith("Took")
    assert repo.run("snapshot", "take").startswith("No change")


def test_an_absent_folder_is_an_empty_snapshot(repo, memory):
    empty = take(repo)
    assert not memory.path.exists() and logged(repo)[0]["files"] == []
    memory.write("a/b.md")
    repo.run("snapshot", "restore", empty)
    assert list(memory.path.iterdir()) == []


def test_diff_compares_snapshots_revisions_and_the_live_folder(repo, memory):
    memory.write("MEMORY.md", "one\n")
    first = take(repo)
    repo.commit("Later")
    memory.write("MEMORY.md", "two")
    patch = (
        "--- a/MEMORY.md\n+++ b/MEMORY.md\n@@ -1 +1 @@\n-one\n+two\n\\ No newline at end of file\n"
    )
    assert repo.run("snapshot", "diff") == patch
    second = take(repo)
    assert repo.run("snapshot", "diff") == ""
    assert repo.run("snapshot", "diff", first[:8], second[:8]) == patch
    assert repo.run("snapshot", "diff", "HEAD~1", "HEAD") == patch
    assert "no snapshot or revision 'nope'" in repo.attempt("snapshot", "diff", "nope").err


def test_a_commit_that_was_rewritten_away_still_names_its_snapshot(repo, memory):
    old = repo.commit("Draft")
    memory.write("MEMORY.md")
    wanted = take(repo)
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert repo.json("snapshot", "diff", old[:8])["from"] == wanted


def test_restore_first_snapshots_what_it_replaces(repo, memory):
    memory.write("MEMORY.md", "one\n")
    memory.write("topic", "a file\n")
    before, first = contents(memory), take(repo)
    memory.write("MEMORY.md", "never snapshotted\n")
    (memory.path / "topic").unlink()
    memory.write("topic/new.md")
    after = contents(memory)

    assert "Would restore" in repo.run("snapshot", "restore", first, "--dry-run")
    assert contents(memory) == after and len(logged(repo)) == 1
    said = repo.run("snapshot", "restore", first)
    assert contents(memory) == before
    repo.run(*re.search("To undo: hindmark (.*)", said)[1].split())
    assert contents(memory) == after


def test_restoring_a_revision_twice_within_its_second_does_not_undo_it(repo, memory, monkeypatch):
    memory.write("MEMORY.md", "one\n")
    take(repo)
    repo.commit("Next")
    made = int(repo.git("log", "-1", "--format=%ct")) * clock.SECOND
    monkeypatch.setattr(clock, "now", lambda: made)
    memory.write("MEMORY.md", "two\n")
    for _ in range(2):
        repo.run("snapshot", "restore", "HEAD")
        assert contents(memory) == {"MEMORY.md": b"one\n"}


def test_secrets_are_never_stored_and_restore_says_so(repo, memory):
    path = memory.write("keys.md", f"one\nexport GITHUB_TOKEN={TOKEN}\n")
    first = take(repo)
    memory.write("keys.md", f"two\nexport GITHUB_TOKEN={TOKEN}\n")
    assert TOKEN not in repo.run("snapshot", "diff")
    assert repo.json("snapshot", "restore", first)["secrets_kept"] == ["keys.md"]
    assert path.read_text() == f"one\nexport GITHUB_TOKEN={TOKEN}\n"

    path.unlink()
    assert "Redacted: keys.md" in repo.run("snapshot", "restore", first)
    assert "[redacted]" in path.read_text()
    dump = ["git", "-C", repo.store / "ledger.git", "cat-file", "--batch-all-objects", "--batch"]
    stored = subprocess.check_output(dump)
    assert b"GITHUB_TOKEN" in stored and TOKEN.encode() not in stored


def test_restore_does_not_destroy_a_secret_unasked(repo, memory):
    empty = take(repo)
    path = memory.write("keys.md", TOKEN)
    assert "--yes" in repo.attempt("snapshot", "restore", empty).err and path.exists()
    assert "Secrets lost: keys.md" in repo.run("snapshot", "restore", empty, "--yes")


def test_files_in_any_encoding_read_the_same_and_come_back_byte_for_byte(repo, memory):
    memory.path.mkdir(parents=True)
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        (memory.path / f"{encoding}.md").write_bytes("Meet at the café\r\n".encode(encoding))
    before, first = contents(memory), take(repo)
    for path in memory.path.iterdir():
        path.unlink()
    (memory.path / "keys.md").write_bytes(TOKEN.encode("utf-16"))
    assert repo.run("snapshot", "diff").count("-Meet at the café\n") == 5
    assert repo.json("snapshot", "take")["redacted"] == ["keys.md"]
    repo.run("snapshot", "restore", first, "--yes")
    assert contents(memory) == before


def test_no_link_is_followed_in_either_direction(repo, memory, tmp_path):
    memory.write("MEMORY.md", "ours\n")
    memory.write("topics/tax.md", "ours\n")
    first = take(repo)
    outside = Repo(tmp_path / "outside")
    for name in ("MEMORY.md", "topics/tax.md"):
        (memory.path / name).unlink()
    (memory.path / "topics").rmdir()
    (memory.path / "MEMORY.md").symlink_to(outside.write("tax.md", "theirs\n"))
    (memory.path / "topics").symlink_to(outside.path)

    taken = repo.json("snapshot", "take")
    assert (taken["files"], sorted(taken["skipped"])) == ([], ["MEMORY.md", "topics"])
    result = repo.attempt("snapshot", "restore", first)
    assert result.status == 1 and result.err.count("it is a link") == 2
    assert contents(outside) == {"tax.md": b"theirs\n"}


def test_a_stored_path_cannot_lead_out_of_the_folder(repo, memory):
    memory.write("MEMORY.md")
    take(repo)
    with repo.workspace() as workspace:
        real = snapshots.Shelf(repo.project).latest()
        names = ["../escaped.md", str(memory.path.parent / "absolute.md"), ".git/config"]
        bad = replace(real, id="v-bad", files=dict.fromkeys(names, real.files["MEMORY.md"]))
        snapshots.add(repo.project, workspace.journal, bad, dict.fromkeys(names, "changed\n"))
    assert repo.attempt("snapshot", "restore", "v-bad").err.count("its name is not safe") == 3
    assert os.listdir(memory.path.parent) == ["memory"] and contents(memory) == {}


def test_what_a_snapshot_cannot_hold_is_named_and_never_removed(repo, memory):
    empty = take(repo)
    memory.write("MEMORY.md")
    memory.write("huge.md", "x" * (text_folder.MAX_FILE_BYTES + 1))
    (memory.path / "image.png").write_bytes(b"\x89PNG\r\n\0\0")
    assert sorted(repo.json("snapshot", "take")["skipped"]) == ["huge.md", "image.png"]
    repo.run("snapshot", "restore", empty)
    assert sorted(contents(memory)) == ["huge.md", "image.png"]


def test_a_folder_that_is_too_large_is_logged_once_and_stops_nothing_else(
    repo, memory, monkeypatch
):
    monkeypatch.setattr(text_folder, "MAX_ENTRIES", 1)
    memory.write("a.md")
    memory.write("b.md")
    repo.remember("Round half to even")
    for _ in range(2):
        result = repo.attempt("index")
        assert "too large" in result.err and "Caught up" in result.out
    assert len(faults()) == 1


def test_worktrees_share_the_folder_that_the_client_is_set_to_use(repo, tmp_path):
    Repo(tmp_path / "notes").write("MEMORY.md")
    setting = f'{{"autoMemoryDirectory": "{tmp_path / "notes"}"}}'
    Repo(Path(os.environ["CLAUDE_CONFIG_DIR"])).write("settings.json", setting)
    take(repo.worktree("side"))
    assert [(item["thread"], item["files"]) for item in logged(repo)] == [("side", ["MEMORY.md"])]


@pytest.mark.parametrize("stored", ["latin-1", "cp1252", "utf-16-be+bom", "utf-8+bom", "cp1251"])
def test_every_codec_name_that_a_snapshot_may_hold_is_restored(tmp_path, stored):
    text_folder.write(str(tmp_path), "a.md", "§ 5°", stored, may_replace=False)
    codec, _, bom = stored.partition("+")
    assert (tmp_path / "a.md").read_bytes() == ("\ufeff" * bool(bom) + "§ 5°").encode(codec)
