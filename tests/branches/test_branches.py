"""Cutting, renaming, deleting and detaching, on real repositories."""

import shutil
import subprocess

import pytest

from hindmark.memory import relations
from tests.support.forge import Forge, decide, feature, sees, squash, states, work
from tests.support.world import Repo, faults


@pytest.fixture(autouse=True)
def nothing_is_swallowed():
    yield
    assert faults() == []


def test_a_branch_inherits_up_to_its_fork_and_later_what_it_merges(repo):
    decide(repo, "Before the fork")
    repo.run("goal", "Main's goal")
    repo.remember("Main's todo", "--kind", "todo")
    feature(repo, "a")
    repo.git("switch", "main")
    decide(repo, "After the fork")
    work(repo, "main")
    repo.git("switch", "a")
    assert set(repo.texts()) == {"Before the fork", "Goal of a", "Decided on a"}

    repo.git("merge", "--no-edit", "main")

    assert "After the fork" in repo.texts()
    assert states(repo) == {"a": "open", "main": "open"}


def test_rebasing_on_the_parent_inherits_too(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    decide(repo, "After the fork")
    work(repo, "main")
    repo.git("rebase", "main", "a")
    assert {"After the fork", "Decided on a"} <= set(repo.texts())


@pytest.mark.slow
def test_a_stacked_branch_inherits_from_the_stack_and_not_from_siblings(repo):
    feature(repo, "sibling")
    feature(repo, "base", base="main")
    feature(repo, "top")
    assert [sees(repo, name) for name in ("base", "top", "sibling")] == [True, True, False]
    assert "Goal of base" not in repo.texts()
    repo.git("switch", "base")
    assert not sees(repo, "top")


def test_a_branch_cut_from_one_with_no_commits_inherits_from_it(repo):
    feature(repo, "base", commits=0)
    repo.git("switch", "--create", "top")
    assert sees(repo, "base")


def test_a_worktree_inherits_from_the_branch_it_was_added_on(repo):
    feature(repo, "base")
    assert sees(repo.worktree("top"), "base")


@pytest.mark.slow
def test_rebasing_off_a_stack_leaves_its_decisions_behind(repo):
    feature(repo, "base")
    feature(repo, "top")
    repo.run("list")
    repo.git("rebase", "--onto", "main", "base", "top")
    assert (sees(repo, "base"), sees(repo, "top")) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("trunk", ["master", "stable-2", "开发"])
def test_the_trunk_may_have_any_name(tmp_path, trunk):
    repo = Repo.create(tmp_path / "r", "--initial-branch", trunk)
    decide(repo, "On the trunk")
    feature(repo, "a")
    assert "On the trunk" in repo.texts()
    repo.git("switch", trunk)
    repo.git("merge", "a")
    assert sees(repo, "a")
    assert states(repo) == {trunk: "open", "a": "landed"}


def test_a_rename_keeps_the_thread_even_twice_and_from_elsewhere(repo):
    feature(repo, "a")
    thread = repo.json("brief")["thread_id"]
    repo.git("switch", "main")
    repo.git("branch", "--move", "a", "b")
    repo.git("branch", "--move", "b", "feat/c")
    repo.git("switch", "feat/c")
    assert repo.json("brief")["thread_id"] == thread
    assert states(repo) == {"feat/c": "open", "main": "open"}


def test_renaming_the_trunk_keeps_it(repo):
    decide(repo, "On the trunk")
    repo.git("branch", "--move", "main", "primary")
    assert repo.json("brief")["thread_id"] == "trunk"
    assert repo.texts() == ["On the trunk"]


def test_two_branches_that_swap_names_keep_their_threads(repo):
    feature(repo, "a")
    feature(repo, "b", base="main")
    for old, new in (("a", "t"), ("b", "a"), ("t", "b")):
        repo.git("branch", "--move", old, new)
    assert repo.git("branch", "--show-current") == "a"
    assert (sees(repo, "b"), sees(repo, "a")) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("commits", [0, 2])
@pytest.mark.parametrize("is_watched", [True, False])
def test_a_reused_name_starts_a_new_thread(repo, commits, is_watched):
    feature(repo, "fix", commits)
    repo.git("switch", "main")
    repo.git("branch", "-D", "fix")
    if is_watched:
        repo.run("list")
    repo.git("switch", "--create", "fix")
    assert repo.texts() == []
    listed = repo.json("thread", "list")["items"]
    assert sorted(item["state"] for item in listed if item["name"] == "fix") == ["gone", "open"]


def test_a_deleted_branch_is_gone_and_searchable_and_comes_back_if_restored(repo):
    tip = feature(repo, "a")
    repo.git("switch", "main")
    repo.git("branch", "-D", "a")
    assert (states(repo)["a"], repo.texts()) == ("gone", [])
    assert "Decided on a" not in repo.run("brief")
    assert repo.json("search", "Decided")["items"][0]["thread"] == "a"
    assert "(a, gone)" in repo.lines("--thread", "a")["Phase"]

    repo.git("switch", "--create", "a", tip)

    assert sees(repo, "a")
    assert states(repo)["a"] == "open"


def conflicting(repo):
    feature(repo, "a")
    repo.commit("Ours", {"README.md": "ours\n"})
    repo.git("switch", "main")
    repo.commit("Theirs", {"README.md": "theirs\n"})
    repo.git("switch", "a")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("rebase main", "rebase --abort"),
        ("rebase --apply main", "rebase --abort"),
        ("merge main", "merge --abort"),
        ("bisect start a main~1", "bisect reset"),
    ],
)
def test_work_in_mid_operation_belongs_to_the_branch_underneath(repo, start, end):
    conflicting(repo)
    subprocess.run(["git", *start.split()], cwd=repo.path, capture_output=True)
    assert repo.json("remember", "Meanwhile")["thread"] == "a"
    repo.git(*end.split())
    assert "Meanwhile" in repo.texts()
    assert states(repo) == {"a": "open", "main": "open"}


def test_a_detached_head_has_a_thread_that_a_branch_made_there_adopts(repo):
    decide(repo, "On main")
    repo.git("switch", "--detach")
    decide(repo, "While detached")
    work(repo, "loose")
    assert set(repo.texts()) == {"On main", "While detached"}
    thread = repo.json("brief")["thread_id"]

    repo.git("switch", "--create", "kept")

    assert repo.json("brief")["thread_id"] == thread
    repo.git("switch", "main")
    assert repo.texts() == ["On main"]


def test_two_detached_heads_do_not_share_a_thread(repo):
    work(repo, "main", 2)
    repo.git("switch", "--detach", "main~1")
    decide(repo, "At the older one")
    repo.git("switch", "main")
    repo.git("switch", "--detach", "main~2")
    assert repo.texts() == []


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_clone_keeps_its_memory(repo, tmp_path, transfer):
    feature(repo, "a", commits=0)
    transfer(repo.path, tmp_path / "elsewhere")
    assert sees(Repo(tmp_path / "elsewhere"), "a")


def test_a_lost_journal_finds_its_branches_again(repo):
    feature(repo, "a")
    feature(repo, "b", base="main")
    repo.run("index")
    for file in repo.store.glob("journal.db*"):
        file.unlink()
    repo.git("branch", "--move", "a", "renamed")
    repo.git("switch", "main")
    repo.git("merge", "b")

    assert (sees(repo, "b"), sees(repo, "a")) == (True, False)
    assert states(repo) == {"main": "open", "renamed": "open", "b": "landed"}


def test_a_repository_with_no_commits_keeps_what_came_before_the_first(tmp_path):
    repo = Repo.create(tmp_path / "r", commit=False)
    decide(repo, "Before any commit")
    work(repo, "main")
    feature(repo, "a")
    assert "Before any commit" in repo.texts()


def test_an_orphan_branch_inherits_nothing(repo):
    decide(repo, "On main")
    repo.git("switch", "--orphan", "pages")
    work(repo, "pages")
    assert repo.texts() == []


def test_packing_refs_and_expiring_reflogs_changes_nothing(repo):
    feature(repo, "a")
    repo.run("list")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    assert sees(repo, "a")
    assert states(repo) == {"a": "open", "main": "open"}


def test_a_head_that_was_detached_before_the_first_run_can_land(repo):
    repo.git("switch", "--detach")
    decide(repo, "While detached")
    tip = work(repo, "loose")
    repo.git("switch", "main")
    assert repo.texts() == []
    repo.git("merge", tip)
    assert repo.texts() == ["While detached"]


@pytest.mark.parametrize("commits", [0, 1])
def test_naming_a_detached_head_without_leaving_it_keeps_its_memory_in_view(repo, commits):
    decide(repo, "On main")
    repo.git("switch", "--detach")
    decide(repo, "While detached")
    if commits:
        work(repo, "loose")
    repo.git("branch", "kept")
    assert set(repo.texts()) == set(repo.texts("--thread", "kept")) == {"On main", "While detached"}


def test_commits_on_the_trunk_store_no_relation(repo):
    for name in "abc":
        work(repo, name)
        states(repo)
    with repo.workspace() as workspace:
        assert relations.select(workspace.journal) == []


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", ["added to", "rebased", "replaced"])
def test_a_deleted_branch_checked_out_from_its_remote_goes_on_if_the_work_is_the_same(
    repo, meanwhile
):
    forge = Forge(repo)
    feature(repo, "a")
    forge.receive("a")
    repo.git("switch", "main")
    repo.git("branch", "-D", "a")
    repo.run("gc")
    work(forge, "other")
    forge.git("switch", "--create", "a", "main" if meanwhile == "replaced" else "origin/a")
    if meanwhile == "rebased":
        forge.git("rebase", "main")
    work(forge, "review")
    forge.git("push", "--force", "origin", "a", "main")

    repo.git("fetch")
    repo.git("switch", "a")

    is_same = meanwhile != "replaced"
    assert set(repo.texts()) == ({"Goal of a", "Decided on a"} if is_same else set())
    assert states(repo) == {"main": "open", "a": "open"}
    repo.git("switch", "main")
    repo.git("pull")
    squash(repo, "a")
    assert sees(repo, "a") == is_same


def test_what_a_gone_branch_held_is_marked_wherever_it_is_listed(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    repo.git("branch", "-D", "a")
    assert "· a (gone)" in repo.run("search", "Decided")
    assert repo.run("list", "--all").count("a (gone)") == 2
