"""A history from before Hindmark, as a fresh clone shows it."""

import pytest

from hindmark.branches import identity
from hindmark.capture import strays
from hindmark.git import forges
from hindmark.store import meta
from tests.support.forge import Forge, feature, sees, states
from tests.support.past import Past
from tests.support.world import Repo, faults


@pytest.fixture
def past(tmp_path):
    yield Past(tmp_path / "shop")
    assert not faults()


def installed(past, **options):
    repo = past.cloned_afresh(**options)
    repo.run("index")
    return repo


def behind(repo, revision):
    return [session["id"] for session in repo.json("show", revision)["sessions"]]


@pytest.mark.parametrize(
    ("message", "branch", "number"),
    [
        ("Merge pull request #7 from org/feat/vat\n\nAdd VAT", "feat/vat", 7),
        ("Merge branch 'feat/vat' into 'main'\n\nSee merge request org/shop!7", "feat/vat", 7),
        ("Merge remote-tracking branch 'origin/feat/vat'", "feat/vat", None),
        ("Merged in feat/vat (pull request #7)", "feat/vat", 7),
        ("Merge pull request 'Add VAT' (#7) from feat/vat into main", "feat/vat", 7),
        ("Merge pull request 7 from feat/vat into main", "feat/vat", 7),
        ("Pull request #7: Add VAT\n\nMerge in ORG/shop from feat/vat to main", "feat/vat", 7),
        ("Merged PR 7: Add VAT", "", 7),
        ("Add VAT (#7)\n\n* Fix a total (#3)", "", 7),
        ("Merge branch 'vat' of example.com:org/shop into vat", "", None),
        ('Revert "Add VAT (#7)" (#8)', "", None),
    ],
)
def test_each_forges_messages_are_read(message, branch, number):
    assert (forges.merged_branch(message), forges.request_number(message)) == (branch, number)


def test_merged_branches_have_landed_however_that_was_done(past):
    past.feature("merged", commits=False)
    past.merge("merged", "Merge pull request #1 from org/merged")
    past.feature("reworded")
    past.merge("reworded", "Bring it in")
    past.feature("listed", "src/a.py", "src/b.py")
    past.squash(
        "listed", "Lists (#2)\n\n* Write src/a.py for listed\n\n* Write src/b.py for listed"
    )
    opened = past.feature("numbered", commits=False)
    opened.bash("gh pr create --fill", "https://example.com/org/shop/pull/3")
    past.squash("numbered", "Numbers (#3)")
    past.feature("rebased", "src/c.py", "src/d.py")
    past.rebase("rebased")
    past.feature("by-hand", commits=False)
    past.merge("by-hand", "Bring that in too")
    past.feature("untitled", "src/g.py", "src/h.py", commits=False)
    past.squash("untitled", "Two files (#4)")
    own = past.feature("new-file", commits=False)
    past.squash("new-file", "A squash that says nothing")
    past.feature("default", "README.md", "src/app.py", commits=False)
    past.squash("default", "Squashed commit of the following:")
    arms = [past.feature(name, commits=False) for name in ("arm-1", "arm-2")]
    past.git("merge", "--no-ff", "--no-edit", "arm-1", "arm-2")
    past.feature("restored")
    past.squash("restored", "Write src/restored.py for restored (#5)")
    past.commit('Revert "Restored" (#6)\n\nReverts org/shop#5')
    past.commit('Revert "Revert "Restored"" (#7)\n\nReverts org/shop#6')
    past.feature("kept", "src/e.py", "src/f.py", commits=False)
    past.squash("kept", "Something else")

    repo = installed(past, keep=["kept"])

    assert set(states(repo).values()) == {"open", "landed"}
    assert [name for name, state in states(repo).items() if state == "open"] == ["main"]
    assert behind(repo, repo.git("rev-parse", ":/Numbers")) == [opened.session]
    assert behind(repo, repo.git("rev-parse", ":/says nothing")) == [own.session]
    assert behind(repo, repo.git("rev-parse", ":/for arm-2")) == [arms[1].session]


def test_no_unmerged_branch_has_landed(past):
    past.feature("picked", "src/a.py", "src/b.py")
    past.git("cherry-pick", "picked")
    past.feature("fix")
    past.git("branch", "--delete", "--force", "fix")
    past.git("switch", "--quiet", "--create", "fix")
    past.git("add", str(past.write("src/fix.py")))
    past.git("commit", "--message=A stranger's fix", "--author=Other <other@example.com>")
    past.git("switch", "--quiet", "main")
    past.merge("fix", "Merge pull request #1 from stranger/fix")
    past.feature("reverted")
    past.git("revert", "--no-edit", "-m1", past.merge("reverted", "Merge branch 'reverted'"))
    past.feature("undone")
    past.git("revert", "--no-commit", past.squash("undone", "Write src/undone.py for undone (#8)"))
    past.commit('Revert "Write src/undone.py for undone" (#9)\n\nReverts org/shop#8')
    past.feature("dropped", "README.md", "src/app.py", commits=False)
    past.commit("By hand", {"README.md": "A store\n", "src/app.py": "pass\n"})
    past.feature("again")
    past.merge("again", "Merge branch 'again'")
    past.git("branch", "--delete", "again")
    past.feature("again", "src/later.py")
    past.feature("waiting")
    past.feature("rival", "src/z.py")
    past.feature("late-rival", "src/z.py", commits=False)
    past.squash("rival", "Write src/z.py for rival (#10)")
    past.feature("first-try", "src/x.py", "src/y.py", commits=False)
    past.feature("second-try", "src/x.py", "src/y.py", commits=False)
    past.squash("second-try", "Do it (#2)")

    found = states(installed(past, keep=["waiting"]))

    gone = ["picked", "fix", "reverted", "undone", "dropped", "again", "late-rival", "first-try"]
    assert found == dict.fromkeys(gone, "gone") | {
        "main": "open",
        "waiting": "open",
        "rival": "landed",
        "second-try": "landed",
    }


def test_what_was_decided_on_a_merged_branch_is_seen_on_the_trunk_but_is_no_news(past):
    plan = "Implement the following plan:\n\n# VAT\n\n## Approach\n\nKeep all prices in cents instead of floats."
    past.git("switch", "--quiet", "--create", "vat")
    past.commit_in(past.edit(past.begin(plan), "src/vat.py"), "Add VAT")
    past.git("switch", "--quiet", "main")
    past.merge("vat", "Merge pull request #1 from org/vat")

    repo = installed(past)

    repo.run("confirm", repo.json("list", "--all")["items"][0]["id"])
    assert any("prices in cents" in text for text in repo.texts())
    assert "Landed here lately" not in repo.run("brief")


def test_a_branch_that_was_merged_into_develop_has_landed_there(past):
    past.feature("vat")
    past.git("switch", "--quiet", "--create", "develop")
    past.merge("vat", "Merge pull request #1 from org/vat")
    past.git("switch", "--quiet", "main")
    repo = installed(past, keep=["develop"])
    assert "landed in develop" in repo.lines("--thread", "vat").get("Phase", "")


def test_todays_squash_is_known_by_its_message_whatever_the_review_changed(repo):
    forge = Forge(repo)
    feature(repo, "vat")
    forge.commit("Merged in vat (pull request #4)", {"vat_0.py": "rewritten = 1\n"})
    forge.deliver()
    assert states(repo)["vat"] == "landed" and sees(repo, "vat")


@pytest.mark.parametrize("was_split", [False, True])
def test_a_remote_branch_that_is_checked_out_is_its_past_sessions_thread(
    past, monkeypatch, was_split
):
    past.feature("vat")
    with monkeypatch.context() as earlier:
        if was_split:
            earlier.setattr(identity, "is_checkout_of", lambda *_: False)
            earlier.setattr("hindmark.branches.past.follow", lambda _: None)
        repo = installed(past, keep=["vat"])
        repo.git("switch", "--quiet", "vat")
        assert ("Built vat" in repo.run("brief")) != was_split
    repo.run("index")

    assert "Built vat" in repo.run("brief")
    assert [item["name"] for item in repo.json("thread", "list")["items"]].count("vat") == 1


def test_a_commit_names_its_own_sessions_and_first_the_one_that_made_it(past):
    for name in ("one", "two"):
        past.feature(name, "src/app.py")
        past.merge(name, f"Merge pull request #1 from org/{name}")
    past.feature("dropped", "src/app.py")
    editor = past.edit(past.begin("Round the totals"), "src/app.py", "src/b.py")
    beside = past.edit(past.begin("Describe the shop"), "README.md")
    maker = past.begin("Commit the rounding")
    past.commit_in(maker, "Round", "--author=Old <old@example.com>", only=["src"])

    repo = installed(past)

    assert behind(repo, "HEAD") == [maker.session, editor.session]
    assert beside.session[:8] not in repo.run("why", "src/b.py")
    assert repo.run("why", "src/b.py").count("Session") == 2


def test_a_persons_commit_is_known_under_any_of_their_addresses_and_a_teammates_is_not(past):
    old = "--author=Old <old@example.com>"
    past.commit_in(past.edit(past.begin("Add the tax"), "tax.py"), "Tax", old)
    session = past.edit(past.begin("Add the cart"), "cart.py")
    past.git("add", "--all")
    past.git("commit", "--message=Cart", old)
    past.edit(past.begin("Add the till"), "till.py")
    past.git("add", "--all")
    past.git("commit", "--message=Till", "--author=Other <other@example.com>")

    repo = installed(past)

    assert (behind(repo, "HEAD~1"), behind(repo, "HEAD")) == ([session.session], [])


def test_a_merge_and_a_rebased_commit_name_their_branchs_sessions(past):
    merged, rebased = past.feature("merged"), past.feature("rebased")
    past.merge("merged", "Merge branch 'merged'")
    past.rebase("rebased")
    repo = installed(past)
    assert (behind(repo, "HEAD~1"), behind(repo, "HEAD")) == ([merged.session], [rebased.session])


def sessions_of(repo):
    return {item["id"] for item in repo.json("search", "feature", "--kind", "session")["items"]}


@pytest.fixture
def renamed(past, tmp_path):
    """A project under a new name, and the sessions at its old place that are its own."""
    own = {past.feature("vat").session}
    past.merge("vat", "Merge branch 'vat'")
    reader = past.begin("Explain the feature")
    reader.tool("Read", {"file_path": f"{past.path}/src/app.py"})
    past.begin("Another project's feature").edit("README.md")
    past.begin("A third project's feature").bash("git commit -m Go", "[main 1234567] Go")
    return past.cloned_afresh(path=tmp_path / "store"), own | {reader.session}


def test_a_renamed_project_gets_the_sessions_that_can_be_shown_to_be_its_own(renamed):
    repo, own = renamed
    repo.run("index")
    assert sessions_of(repo) == own and states(repo)["vat"] == "landed"
    assert len(repo.json("why", "src/vat.py")["changes"][0]["sessions"]) == 1


def test_it_also_gets_those_that_were_filed_apart(renamed, monkeypatch):
    repo, own = renamed
    with monkeypatch.context() as earlier:
        earlier.setattr(strays, "adopt", lambda *_: [])
        repo.run("index")
    with repo.workspace() as workspace, workspace.journal.transaction():
        workspace.journal.remove(meta.STRAYS_SOUGHT)
    assert not sessions_of(repo)

    repo.run("index")

    assert sessions_of(repo) == own
    assert len(repo.json("search", "feature", "--all-projects", "--kind", "session")["items"]) == 4


@pytest.mark.slow
@pytest.mark.parametrize("guard", [("private", "true"), ("enabled", "false")])
def test_it_gets_none_that_may_be_a_guarded_clones(renamed, tmp_path, guard):
    repo, _ = renamed
    repo.git("clone", "--quiet", ".", str(tmp_path / "secret"))
    clone = Repo(tmp_path / "secret")
    clone.session().prompt("Hello")
    (clone.store / "config.toml").write_text(" = ".join(guard))
    clone.attempt("index")
    repo.run("index")
    assert not sessions_of(repo)


@pytest.mark.slow
@pytest.mark.parametrize("place", ["shop-vat", "shop/.claude/worktrees/vat"])
def test_a_removed_worktrees_session_is_the_projects(past, tmp_path, place):
    past.git("switch", "--quiet", "--create", "vat")
    session = past.edit(past.begin("Build the feature", tmp_path / place), "src/vat.py")
    past.commit_in(session, "Add VAT")
    past.git("switch", "--quiet", "main")
    past.merge("vat", "Merge branch 'vat'")

    repo = installed(past)

    assert repo.json("show", session.session)["notes"]["edited"] == ["src/vat.py"]
    assert behind(repo, "HEAD^2") == [session.session] and states(repo)["vat"] == "landed"
