"""Every way in which a branch lands, and the ways that only look like it."""

import pytest

from hindmark.memory import changes, relations, threads
from tests.support.forge import Forge, code, decide, feature, sees, squash, states, work
from tests.support.world import Repo, faults


@pytest.fixture(autouse=True)
def nothing_is_swallowed():
    yield
    assert faults() == []


def merge(repo, branch):
    repo.git("merge", "--no-ff", "--no-edit", branch)


def fast_forward(repo, branch):
    repo.git("merge", "--ff-only", branch)


def rebase(repo, branch):
    work(repo, "meanwhile")
    repo.git("cherry-pick", f"main..{branch}")


def squash_later(repo, branch):
    work(repo, "meanwhile")
    squash(repo, branch)
    work(repo, "afterwards")


WAYS = [merge, fast_forward, rebase, squash, squash_later]


@pytest.mark.slow
@pytest.mark.parametrize("land", WAYS)
@pytest.mark.parametrize("where", ["here", "on the forge"])
def test_a_landing_is_found_though_hindmark_never_saw_the_commits(repo, land, where):
    forge = Forge(repo) if where != "here" else None
    feature(repo, "sibling")
    feature(repo, "a", base="main")
    if forge:
        land(forge, forge.receive("a"))
        forge.deliver()
    else:
        repo.git("switch", "main")
        land(repo, "a")
    repo.git("branch", "-D", "a")

    assert repo.texts() == ["Decided on a"]
    assert states(repo) == {"main": "open", "a": "landed", "sibling": "open"}
    goals = repo.json("list", "--all", "--kind", "goal")["items"]
    assert {goal["thread"]: goal["status"] for goal in goals} == {"a": "done", "sibling": "live"}
    repo.git("switch", "sibling")
    assert not sees(repo, "a")
    repo.git("merge", "--no-edit", "main")
    assert sees(repo, "a")


def test_a_squash_is_found_after_git_has_dropped_the_commits(repo):
    forge = Forge(repo)
    feature(repo, "a")
    squash(forge, forge.receive("a"))
    repo.git("switch", "main")
    repo.git("branch", "-D", "a")
    assert states(repo)["a"] == "gone"
    repo.git("push", "origin", ":a")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")

    forge.deliver()

    assert sees(repo, "a")


def test_a_fetch_is_enough_to_know_that_the_branch_has_landed(repo):
    forge = Forge(repo)
    feature(repo, "a")
    squash(forge, forge.receive("a"))
    forge.git("push", "origin", "main")
    repo.git("fetch")
    assert states(repo)["a"] == "landed"
    repo.git("switch", "--create", "next", "origin/main")
    assert sees(repo, "a")


def test_a_squash_is_found_when_main_changed_the_lines_nearby(repo):
    repo.commit("Base", {"shared.py": code("shared", 12)})
    feature(repo, "a", commits=1)
    repo.commit("Change one", {"shared.py": code("shared", 12).replace("_4 = 4", "_4 = 44")})
    repo.git("switch", "main")
    repo.commit("Nearby", {"shared.py": code("shared", 12).replace("_6 = 6", "_6 = 66")})
    squash(repo, "a")
    assert sees(repo, "a")


def test_open_todos_carry_over_and_say_where_from(repo):
    feature(repo, "a")
    repo.remember("Rotate the keys", "--kind", "todo")
    repo.run("done", repo.remember("Write the middleware", "--kind", "todo"))
    repo.git("switch", "main")
    squash(repo, "a")
    todos = repo.json("list", "--kind", "todo")["items"]
    assert [(todo["text"], todo["thread"]) for todo in todos] == [("Rotate the keys", "a")]
    repo.remember("Noted on main")
    lines = repo.lines()
    assert lines["Landed here lately"] == "a"
    assert lines["Todo"].endswith("just now, left open on a)")
    assert lines["Decided"].endswith("just now, on a)")
    assert lines["Note"].endswith("just now)")
    repo.git("switch", "--create", "b")
    assert repo.lines()["Note"].endswith("just now, on main)")
    assert repo.texts() == ["Noted on main", "Decided on a"]


@pytest.mark.slow
def test_a_landed_branch_is_open_again_with_new_commits(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    merge(repo, "a")
    repo.git("switch", "a")
    assert states(repo)["a"] == "landed"
    decide(repo, "Second round")
    work(repo, "more")
    assert states(repo)["a"] == "open"
    repo.git("switch", "main")
    assert repo.texts() == ["Decided on a"]
    merge(repo, "a")
    assert "Second round" in repo.texts()


@pytest.mark.slow
def test_merging_develop_into_main_ends_neither(repo):
    feature(repo, "develop")
    feature(repo, "a")
    repo.git("switch", "develop")
    squash(repo, "a")
    assert states(repo)["a"] == "landed"
    repo.git("switch", "main")
    assert repo.texts() == []

    merge(repo, "develop")

    assert (sees(repo, "develop"), sees(repo, "a")) == (True, True)
    assert states(repo) == {"main": "open", "develop": "open", "a": "landed"}
    assert repo.texts("--thread", "develop", "--kind", "goal") == ["Goal of develop"]


def test_merging_a_sibling_shares_its_decisions_and_ends_nothing(repo):
    feature(repo, "a")
    feature(repo, "b", base="main")
    merge(repo, "a")
    assert sees(repo, "a")
    assert set(states(repo).values()) == {"open"}


@pytest.mark.slow
@pytest.mark.parametrize("land", [merge, squash])
def test_landing_the_top_of_a_stack_lands_all_of_it(repo, land):
    feature(repo, "base")
    feature(repo, "top")
    repo.git("switch", "main")
    land(repo, "top")
    assert (sees(repo, "base"), sees(repo, "top")) == (True, True)
    assert states(repo) == {"main": "open", "base": "landed", "top": "landed"}


@pytest.mark.slow
def test_a_stack_lands_one_squash_at_a_time(repo):
    feature(repo, "base")
    feature(repo, "top")
    repo.git("switch", "main")
    squash(repo, "base")
    assert (sees(repo, "base"), sees(repo, "top")) == (True, False)
    repo.git("rebase", "--onto", "main", "base", "top")
    repo.git("branch", "-D", "base")
    assert sees(repo, "base")
    repo.git("switch", "main")
    squash(repo, "top")
    assert states(repo) == {"main": "open", "base": "landed", "top": "landed"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("land", "revert"),
    [(merge, ["-m1", "HEAD"]), (squash, ["HEAD"]), (fast_forward, ["HEAD~2..HEAD"])],
)
@pytest.mark.parametrize("is_watched", [True, False])
def test_a_reverted_landing_is_retracted_until_the_revert_is(repo, land, revert, is_watched):
    feature(repo, "a")
    repo.git("switch", "main")
    land(repo, "a")
    assert not is_watched or sees(repo, "a")
    landed = repo.git("rev-parse", "HEAD")

    repo.git("revert", "--no-edit", *revert)

    assert not sees(repo, "a")
    assert states(repo)["a"] == "open"
    assert repo.texts("--thread", "a", "--kind", "goal") == ["Goal of a"]
    repo.git("revert", "--no-edit", f"{landed}..HEAD")
    assert sees(repo, "a")


def test_a_revert_that_names_no_commit_counts(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    squash(repo, "a")
    assert sees(repo, "a")
    repo.git("revert", "--no-commit", "HEAD")
    repo.commit("Revert pull request 7")
    assert not sees(repo, "a")


@pytest.mark.slow
@pytest.mark.parametrize("has_main_moved", [True, False])
def test_a_landing_outlives_a_rebase_of_where_it_landed(repo, has_main_moved):
    feature(repo, "base")
    feature(repo, "a")
    repo.git("switch", "base")
    merge(repo, "a")
    repo.git("branch", "-d", "a")
    assert sees(repo, "a")
    repo.git("switch", "main")
    if has_main_moved:
        work(repo, "main")
    repo.git("rebase", "main", "base")
    assert (sees(repo, "a"), states(repo)["a"]) == (True, "landed")


def test_a_landing_that_is_reset_away_is_retracted(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    merge(repo, "a")
    assert sees(repo, "a")
    repo.git("reset", "--hard", "HEAD~")
    assert (sees(repo, "a"), states(repo)["a"]) == (False, "open")


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_branch_with_no_commits_has_not_landed(repo, is_deleted):
    feature(repo, "a", commits=0)
    repo.git("switch", "main")
    work(repo, "main")
    repo.git("switch", "a")
    fast_forward(repo, "main")
    repo.git("switch", "main")
    if is_deleted:
        repo.git("branch", "-d", "a")
    assert (sees(repo, "a"), states(repo)["a"]) == (False, "gone" if is_deleted else "open")


@pytest.mark.slow
@pytest.mark.parametrize("picked", ["a", "a~1", "a~2"])
def test_one_cherry_pick_of_several_is_no_landing(repo, picked):
    feature(repo, "a", commits=1)
    repo.run("list")
    work(repo, "more", 2)
    repo.git("switch", "main")
    work(repo, "main")
    repo.git("cherry-pick", picked)
    assert (sees(repo, "a"), states(repo)["a"]) == (False, "open")
    repo.git("branch", "-D", "a")
    assert (sees(repo, "a"), states(repo)["a"]) == (False, "gone")


def squash_with_fix(repo, message, kept_lines):
    forge = Forge(repo)
    feature(repo, "feat/a")
    forge.git("merge", "--squash", forge.receive("feat/a"))
    for number in range(2):
        forge.write(
            f"feat/a_{number}.py", code(f"feat/a{number}", kept_lines) + "reviewed = True\n"
        )
    forge.commit(message)
    forge.deliver()
    repo.git("branch", "-D", "feat/a")


@pytest.mark.parametrize(
    ("message", "kept_lines"),
    [("Land it", 5), ("Land it\n\n* Add part 0 of feat/a\n* Add part 1 of feat/a\n* Review", 1)],
)
def test_a_squash_with_a_late_fix_lands_on_further_evidence(repo, message, kept_lines):
    squash_with_fix(repo, message, kept_lines)
    assert (sees(repo, "feat/a"), states(repo)["feat/a"]) == (True, "landed")


def test_an_unclear_landing_is_said_once_and_can_be_settled(repo):
    squash_with_fix(repo, "Land it", kept_lines=3)
    first = repo.session()
    assert "`hindmark thread merge feat/a`" in first.start()
    assert "may have landed" in first.reply["systemMessage"]
    assert "thread merge" not in repo.session().start()
    assert not sees(repo, "feat/a")
    assert "gone, but may have landed" in repo.run("thread", "list")

    repo.run("thread", "merge", "feat/a")

    assert (sees(repo, "feat/a"), states(repo)["feat/a"]) == (True, "landed")


def test_an_abandoned_branch_raises_no_question(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    repo.commit("Another way", {"a_0.py": code("other")})
    repo.git("branch", "-D", "a")
    assert repo.session().start() == ""


def lifecycle(repo):
    """A squash, a rename and an abandoned sibling."""
    decide(repo, "On main")
    feature(repo, "sibling")
    feature(repo, "a", base="main")
    repo.git("branch", "--move", "renamed")
    repo.git("switch", "main")
    squash(repo, "renamed")
    repo.git("branch", "-D", "renamed", "sibling")
    repo.git("switch", "--create", "fresh")
    assert set(repo.texts()) == {"On main", "Decided on a"}
    assert states(repo) == {"main": "open", "fresh": "open", "renamed": "landed", "sibling": "gone"}
    assert "Decided on a" in repo.session().start()


def test_a_sha_256_repository(tmp_path):
    lifecycle(Repo.create(tmp_path / "r", "--object-format=sha256"))


@pytest.mark.slow
def test_a_reftable_repository(tmp_path, reftable_git):
    lifecycle(Repo.create(tmp_path / "r", "--ref-format=reftable"))


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone(repo, tmp_path, option):
    work(repo, "old", 3)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", option, repo.path.as_uri(), str(tmp_path / "clone"))
    lifecycle(Repo(tmp_path / "clone"))


def test_a_shallow_fetch_that_hides_the_squash(repo, tmp_path):
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    feature(clone, "a")
    feature(clone, "b", base="main")
    clone.git("push", "--quiet", "origin", "a")
    squash(repo, "a")
    work(repo, "later", 2)
    clone.git("switch", "main")
    clone.git("fetch", "--quiet", "--depth=1")
    clone.git("reset", "--hard", "origin/main")
    assert states(clone) == {"main": "open", "a": "landed", "b": "open"}


def test_a_bare_repository_with_worktrees(repo, tmp_path):
    repo.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare.git"))
    Repo(tmp_path / "bare.git").git("worktree", "add", "--quiet", str(tmp_path / "tree"), "main")
    lifecycle(Repo(tmp_path / "tree"))


def test_a_submodule_is_a_project_of_its_own(repo, tmp_path):
    repo.git("submodule", "add", "--quiet", str(Repo.create(tmp_path / "library").path), "library")
    decide(repo, "Outside")
    lifecycle(Repo(repo.path / "library"))
    assert repo.texts() == ["Outside"]


@pytest.mark.slow
@pytest.mark.parametrize("land", [merge, fast_forward, squash])
def test_a_branch_lands_though_its_worktree_and_all_its_logs_are_gone(repo, land):
    forge, tree = Forge(repo), repo.worktree("a")
    decide(tree, "Decided on a")
    work(tree, "a", 2)
    if land is squash:
        squash(forge, forge.receive("a"))
        forge.deliver()
    else:
        land(repo, "a")
    repo.git("worktree", "remove", str(tree.path))
    repo.git("branch", "-D", "a")
    assert (sees(repo, "a"), states(repo)["a"]) == (True, "landed")


@pytest.mark.slow
def test_a_fresh_branch_is_briefed_briefly_after_200_landings(repo):
    with repo.workspace() as workspace:
        for number in range(198):  # the last two land for real, below
            thread = threads.create(
                workspace, {"type": "branch", "name": f"b{number}", "parent": "trunk"}
            )
            for kind in ("note", "decision", "milestone", "todo"):
                said = f"A {kind} of branch {number}, about as long as people tend to write them"
                changes.remember(workspace, thread, changes.Statement(said, kind))
            relations.add(workspace, "landing", thread.id, "trunk", ends=True)
    for name in ("y", "z"):
        feature(repo, name)
        repo.git("switch", "main")
        squash(repo, name)
    repo.git("switch", "--create", "fresh")

    told = repo.session().start()

    assert told.splitlines()[1:-1] == ["596 memories: use the recall tool or `hindmark list`."]
    assert len(repo.texts()) == 198 * 3 + 2 and "Decided on z" in repo.texts()


def test_a_name_reused_where_it_was_fast_forwarded_to_still_landed(repo):
    feature(repo, "fix")
    repo.git("switch", "main")
    fast_forward(repo, "fix")
    repo.git("branch", "-d", "fix")
    repo.git("switch", "--create", "fix")
    assert repo.texts() == ["Decided on fix"]
    listed = [(item["name"], item["state"]) for item in repo.json("thread", "list")["items"]]
    assert sorted(listed) == [("fix", "landed"), ("fix", "open"), ("main", "open")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "land"),
    [("a", "develop", merge), ("a", "develop", squash), ("release/1", "main", merge)],
)
def test_deleting_a_branch_whose_merge_did_not_end_it_ends_it(repo, name, target, land):
    repo.git("branch", "develop")
    feature(repo, name)
    repo.remember("Rotate the keys", "--kind", "todo")
    repo.git("switch", target)
    land(repo, name)
    assert states(repo)[name] == "open"

    repo.git("branch", "-D", name)

    assert states(repo)[name] == "landed"
    assert set(repo.texts()) == {f"Decided on {name}", "Rotate the keys"}
    assert repo.run("log", "--graph").count("◉") == 1
    repo.run("thread", "restore", name)
    assert states(repo)[name] == "gone"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("remote", "base", "is_local"),
    [("origin", "develop", True), ("origin", "develop", False), ("github", "main", True)],
)
def test_people_who_fetch_and_never_pull_see_what_has_landed(repo, remote, base, is_local):
    repo.git("switch", "--create", "develop")
    work(repo, "earlier")
    repo.git("switch", "main")
    forge = Forge(repo)
    if remote != "origin":
        repo.git("remote", "rename", "origin", remote)
    if not is_local:
        repo.git("branch", "-D", base)
    decide(repo, "Decided on main")
    feature(repo, "a", base=f"{remote}/{base}")
    repo.git("push", remote, "a")
    forge.git("fetch")
    forge.git("switch", base)
    squash(forge, "origin/a")
    forge.git("push", "origin", base)

    repo.git("fetch", remote)
    repo.git("switch", "--create", "b", f"{remote}/{base}")

    assert sees(repo, "a")
    assert sees(repo, "main") == (base == "main" or not is_local)  # develop may predate it
    expected = {"main": "open", base: "open", "a": "landed", "b": "open"}
    assert states(repo) == expected
    repo.git("switch", base)
    repo.git("merge", "--ff-only", f"{remote}/{base}")
    assert (sees(repo, "a"), states(repo)) == (True, expected)


@pytest.mark.parametrize(
    ("land", "is_reset_first"), [(merge, True), (squash, True), (squash, False)]
)
def test_commits_moved_from_the_trunk_to_a_branch_land_as_its_own(repo, land, is_reset_first):
    work(repo, "misplaced", 2)
    repo.git("switch", "--create", "a")
    if not is_reset_first:
        decide(repo, "Decided on a")
    repo.git("branch", "--force", "main", "main~2")
    if is_reset_first:
        decide(repo, "Decided on a")
    repo.git("switch", "main")
    assert not sees(repo, "a")
    land(repo, "a")
    assert (sees(repo, "a"), states(repo)["a"]) == (True, "landed")


def test_a_branch_left_behind_by_a_rebase_of_the_trunk_has_not_landed(repo):
    forge = Forge(repo)
    work(repo, "unpushed")
    feature(repo, "a", commits=0)
    work(forge, "theirs")
    forge.git("push", "origin", "main")
    repo.git("switch", "main")
    repo.git("pull", "--rebase")
    assert (sees(repo, "a"), states(repo)["a"]) == (False, "open")


@pytest.mark.slow
@pytest.mark.parametrize("is_at_once", [True, False])
def test_rebasing_a_whole_stack_leaks_nothing_down_it(repo, is_at_once):
    feature(repo, "a")
    feature(repo, "b")
    repo.git("switch", "main")
    work(repo, "meanwhile")
    repo.git("switch", "b")
    repo.git("rebase", *["--update-refs"] * is_at_once, "main")
    assert sees(repo, "a")
    repo.git("branch", "--force", "a", "b~2")
    assert set(repo.texts("--thread", "a")) == {"Goal of a", "Decided on a"}
    repo.git("switch", "main")
    squash(repo, "b")
    assert set(repo.texts()) == {"Decided on a", "Decided on b"}
    assert states(repo) == {"main": "open", "a": "landed", "b": "landed"}


def test_landings_several_deep_that_are_found_at_once_reach_a_branch_cut_after_them(repo):
    for name in "abc":
        feature(repo, name)
    for name, target, land in [("c", "b", merge), ("b", "a", squash), ("a", "main", merge)]:
        repo.git("switch", target)
        land(repo, name)
        repo.git("branch", "-D", name)
    repo.git("switch", "--create", "next")
    assert set(repo.texts()) == {f"Decided on {name}" for name in "abc"}


def test_an_abandoned_branch_does_not_land_with_one_that_was_renamed_to_its_name(repo):
    feature(repo, "a")
    feature(repo, "second-try", base="main")
    repo.git("switch", "main")
    repo.git("branch", "-M", "second-try", "a")
    repo.git("switch", "a")
    work(repo, "more")
    repo.git("switch", "main")
    merge(repo, "a")
    repo.git("branch", "-d", "a")
    assert repo.texts() == ["Decided on second-try"]


def test_a_landing_in_a_branch_is_found_though_that_was_rebased_since(repo):
    feature(repo, "a")
    feature(repo, "b")
    repo.git("switch", "main")
    work(repo, "meanwhile")
    repo.git("switch", "a")
    merge(repo, "b")
    repo.git("branch", "-d", "b")
    repo.git("rebase", "main")
    assert (sees(repo, "b"), states(repo)["b"]) == (True, "landed")
