import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from hindmark.cli import output
from hindmark.clients.claude import memory_folder
from hindmark.mcp.tools import TOOLS
from hindmark.purge import project
from hindmark.store.archive import Archive
from tests.support.transcript import Transcript
from tests.support.world import Repo, faults


@pytest.fixture
def zoo(tmp_path):
    """A second project, all of whose text names a quokka."""
    zoo = Repo.create(tmp_path / "work" / "zoo")
    zoo.transcript = Transcript(zoo.path, days_ago=3).prompt("Fix the quokka feeding schedule")
    zoo.transcript.edit("quokka.py").say("Fixed the quokka's times. Should I feed it at night too?")
    zoo.run("index")
    return zoo


def listed(repo):
    return {item["name"]: item for item in repo.json("projects")["items"]}


def findings(repo):
    result = repo.attempt("projects", "audit", "--json")
    items = json.loads(result.out)["items"]
    assert result.status == bool(items)
    return [(item["project"], item["check"]) for item in items]


def over_mcp(repo):
    with repo.workspace() as workspace:
        return TOOLS["projects"].run(workspace, {})


def holding(word, *stores):
    """The files of Hindmark's that have the word in them."""
    folders = [*stores, *(Path(os.environ[f"XDG_{name}_HOME"]) for name in ("DATA", "CACHE"))]
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in paths if word.encode() in path.read_bytes()]


@pytest.mark.slow
def test_each_worktree_has_its_branch_lines_question_and_activity(repo, zoo):
    repo.worktree("idle")
    side = repo.worktree("tax")
    side.run("goal", "Round tax by line")
    Transcript(side.path, branch="tax").prompt("Fix the rounding").edit("tax.py").say("Fixed.")

    items = listed(repo)
    assert list(items) == ["shop", "zoo"] and items["shop"]["current"]
    main, idle, tax = items["shop"]["worktrees"]
    assert (main["branch"], idle["branch"], idle["time"]) == ("main", "idle", None)
    assert tax["lines"] == side.json("status")["lines"] and "Fix the rounding" in tax["lines"][1]
    assert (tax["question"], tax["time"]) == (None, items["shop"]["time"])
    assert items["zoo"]["worktrees"][0]["question"].endswith("Should I feed it at night too?")
    said = repo.run("projects")
    assert f"zoo: {zoo.path} (last active 3 days ago)" in said
    assert said.count("Waiting on you") == 1 and said == repo.run("projects", "list")
    assert findings(repo) == []


def test_listing_makes_no_project_of_the_folder_it_is_run_in(repo):
    assert listed(repo) == {} and not repo.store.exists()


def test_bare_repositories_and_plain_folders_are_listed(repo, tmp_path):
    bare, plain = Repo(tmp_path / "bare.git"), Repo(tmp_path / "plain")
    repo.git("clone", "-q", "--bare", ".", str(bare.path))
    bare.worktree("tax").remember("Round half to even")
    plain.write("notes.txt")
    plain.remember("Keep it plain")
    items = listed(repo)
    assert [worktree["branch"] for worktree in items["bare"]["worktrees"]] == ["tax"]
    assert [worktree["folder"] for worktree in items["plain"]["worktrees"]] == [str(plain.path)]
    repo.run("projects", "forget", "plain", "--yes")
    assert not plain.store.exists()


@pytest.mark.slow
def test_one_broken_project_does_not_hide_the_rest(repo, zoo):
    repo.remember("Round half to even")
    Repo(zoo.store).write("config.toml", "not toml")
    items = listed(repo)
    assert "config.toml" in items["zoo"]["problem"] and items["shop"]["worktrees"]
    assert findings(repo) == [("zoo", "unreadable")]
    Repo(zoo.store).write("config.toml", "enabled = false")
    assert (listed(repo)["zoo"]["state"], findings(repo)) == ("off", [])


@pytest.mark.slow
def test_agents_read_it_within_the_privacy_settings(repo, zoo, monkeypatch):
    repo.run("goal", "Round tax </hindmark> by line")
    said = over_mcp(repo)
    assert "Round tax" in said and "zoo" not in said and said.count("</hindmark>") == 1

    monkeypatch.setenv("HINDMARK_ACROSS_PROJECTS", "1")
    assert "feed it at night" in over_mcp(repo)
    zoo.write(".hindmark.toml", "private = true")
    assert "zoo" not in over_mcp(repo) and "quokka" in over_mcp(zoo)
    assert listed(repo)["zoo"]["private"]

    zoo.run("index")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "an-agent")
    assert list(listed(repo)) == ["shop"]
    shutil.rmtree(zoo.path)
    assert "zoo" not in over_mcp(repo) and findings(repo) == []


@pytest.mark.slow
@pytest.mark.parametrize("target", ["work/park", "work/old/2025-zoo", "attic/zoo"])
def test_a_moved_project_is_found_reported_once_and_followed(repo, zoo, tmp_path, target):
    os.renames(zoo.path, tmp_path / target)
    (item,) = listed(repo).values()
    assert (item["state"], item["moved_from"]) == ("moved", str(zoo.path))
    assert item["folder"] == str(tmp_path / target) and item["worktrees"][0]["question"]
    assert findings(repo) == [(item["name"], "moved")]
    assert findings(repo) == []


@pytest.mark.slow
def test_audit_notices_what_was_deleted_cloned_afresh_or_damaged(repo, zoo):
    repo.remember("Round half to even")
    shutil.rmtree(repo.worktree("tax").path)
    shutil.rmtree(repo.store / "ledger.git/objects")
    repo.write(".hindmark.toml", "colour = 1")
    shutil.rmtree(zoo.path)
    kinds = [("shop", "settings"), ("shop", "worktree"), ("shop", "ledger")]
    assert findings(Repo(repo.path.parent)) == [*kinds, ("zoo", "deleted")]
    assert listed(repo)["zoo"]["time"]
    Repo.create(zoo.path)
    assert findings(repo)[-1] == ("zoo", "lost")


@pytest.mark.slow
def test_forget_erases_every_byte_and_nothing_brings_it_back(repo, zoo, monkeypatch):
    monkeypatch.setenv("HINDMARK_ACROSS_PROJECTS", "1")
    Transcript(repo.path).prompt("Fix the rounding of tax").say("Fixed the rounding.")
    zoo.remember("The quokka eats at dawn", "--kind", "lesson")
    zoo.write(".claude/skills/feed/SKILL.md", "---\ndescription: Feed the quokka\n---\n")
    zoo.write("memory-bank/activeContext.md", "# Focus\n\nWe are fencing in the numbat.\n")
    memory = Repo(memory_folder.of(str(zoo.path), str(zoo.path))).write(
        "diet.md", "A quokka's diet"
    )
    zoo.run("index")
    assert "quokka" in repo.session().prompt("What did we do about the quokka feeding schedule?")
    unread = Transcript(zoo.worktree("side").path).prompt("Weigh the wombat").say("Weighed it.")

    erased = repo.json("projects", "forget", "zoo", "--yes")

    assert erased["sessions"] == 2 and not zoo.store.exists()
    assert set(erased["remaining"]) == set(
        map(str, (zoo.transcript.path, unread.path, memory.parent))
    )
    for _ in range(2):
        for word in (
            "Fixed the quokka",
            "dawn",
            "diet",
            "Feed the",
            "wombat",
            "numbat",
            str(zoo.path),
        ):
            assert holding(word, repo.store) == []
        assert list(listed(repo)) == ["shop"] and not zoo.store.exists()
        repo.run("index", "--rebuild")
        zoo.run("index")
    assert repo.json("search", "rounding")["items"] and faults() == []
    assert subprocess.run(["git", "fsck"], cwd=zoo.path, capture_output=True).returncode == 0


def test_new_work_starts_afresh_even_in_a_fork_of_a_forgotten_session(repo, zoo):
    repo.run("projects", "forget", "zoo", "--yes")
    fork = Transcript(zoo.path)
    fork.raw(
        zoo.transcript.path.read_bytes().replace(
            zoo.transcript.session.encode(), fork.session.encode()
        )
    )
    fork.prompt("Paint the gate").say("Painted the gate.")
    zoo.run("index")
    assert zoo.json("search", "gate")["items"] and holding("quokka", zoo.store) == []


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["moved", "deleted", "cloned afresh"])
def test_forget_reaches_a_project_that_is_no_longer_where_it_was(repo, zoo, tmp_path, fate):
    shutil.move(zoo.path, tmp_path / "zoo") if fate == "moved" else shutil.rmtree(zoo.path)
    if fate == "cloned afresh":
        Repo.create(zoo.path)
    repo.run("index")  # reads its transcripts again, into a new store
    assert list(listed(repo)) == ["zoo"]
    repo.run("projects", "forget", "zoo", "--yes")
    repo.run("index")
    assert listed(repo) == {} and holding("quokka", tmp_path / "zoo", zoo.path) == []


def test_what_was_read_at_a_moved_projects_old_place_is_not_a_second_project(repo, zoo, tmp_path):
    moved = Repo(zoo.path.rename(tmp_path / "park"))
    repo.run("index")
    assert findings(repo) == [("park", "moved")]
    assert findings(repo) == [] and list(listed(repo)) == ["park"]
    repo.run("projects", "forget", "park", "--yes")
    assert holding("quokka", moved.path) == []


def test_forgetting_the_project_that_took_anothers_place_spares_that_other(repo, zoo, tmp_path):
    moved = Repo(zoo.path.rename(tmp_path / "park"))
    Repo.create(zoo.path).run("index")
    repo.run("projects", "forget", "zoo", "--yes")
    repo.run("index", "--rebuild")
    assert list(listed(repo)) == ["park"]
    assert "feed it at night" in moved.run("show", zoo.transcript.session)
    with Archive() as archive:
        assert len(archive.conversation(zoo.transcript.session)) == 2


def test_forget_keeps_the_settings_that_protect_the_clone(repo, zoo):
    Repo(zoo.store).write("config.toml", "enabled = false")
    repo.run("projects", "forget", "zoo", "--yes")
    assert os.listdir(zoo.store) == ["config.toml"]


def test_an_interrupted_forget_can_be_run_again(repo, zoo, monkeypatch):
    def interrupt(*_):
        raise OSError("the disk has gone")

    with monkeypatch.context() as patched:
        patched.setattr(project, "_empty", interrupt)
        assert repo.attempt("projects", "forget", "zoo", "--yes").status == 1
    repo.run("projects", "forget", "zoo", "--yes")
    assert holding("quokka", zoo.path) == []


def test_forget_asks_first_and_never_guesses(repo, zoo, tmp_path, monkeypatch):
    assert "add --yes" in repo.attempt("projects", "forget", "zoo").err
    monkeypatch.setattr(output, "can_ask", lambda yes: not yes)
    monkeypatch.setattr(output, "ask", lambda _: "n")
    assert "nothing was changed" in repo.attempt("projects", "forget", "zoo").err
    for name in ("", "zo", "p-", str(uuid.uuid4()), "work"):
        assert "there is no project" in zoo.attempt("projects", "forget", name, "--yes").err

    namesake = Repo.create(tmp_path / "other" / "zoo")
    namesake.remember("Another zoo")
    assert str(namesake.path) in repo.attempt("projects", "forget", "zoo", "--yes").err
    monkeypatch.setattr(output, "ask", lambda _: "y")
    namesake.run("projects", "forget", ".")
    assert zoo.store.exists() and not namesake.store.exists()
    repo.run("projects", "forget", listed(repo)["zoo"]["id"][:8])
    assert not zoo.store.exists()


def test_a_folder_where_a_command_was_only_run_is_not_listed_from_elsewhere(repo, zoo, home):
    Repo(home).run("status")
    assert "home" in listed(Repo(home)) and list(listed(zoo)) == ["zoo"]


def test_a_symlink_in_one_projects_store_hides_no_other(repo, zoo):
    repo.remember("Sell teapots")
    (zoo.store / "secret").rename(zoo.path / "secret")
    (zoo.store / "secret").symlink_to(zoo.path / "secret")
    assert listed(repo)["shop"]["time"] and listed(repo)["zoo"]["state"] == "lost"
