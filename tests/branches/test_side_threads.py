"""Side threads, rejecting, forgetting, the graph and gc."""

import pytest

from hindmark import clock
from tests.support.forge import decide, feature, sees, squash, states, work


def explore(repo, name="cache"):
    repo.run("thread", "new", name, "--purpose", "Cache prices in Redis")
    decide(repo, f"Decided on {name}")


def test_a_side_thread_inherits_and_keeps_its_own_until_merged(repo):
    decide(repo, "On main")
    explore(repo)
    assert set(repo.texts()) == {"On main", "Cache prices in Redis", "Decided on cache"}
    assert repo.lines()["Phase"] == "Cache prices in Redis (cache, a side thread of main)"
    repo.run("thread", "switch", "main")
    assert repo.texts() == ["On main"]
    repo.run("thread", "switch", "cache")

    assert repo.run("thread", "merge") == "cache has landed in main.\n"

    assert repo.json("brief")["thread"] == "main"
    assert set(repo.texts()) == {"On main", "Decided on cache"}


def test_a_merged_side_thread_lands_with_its_branch(repo):
    feature(repo, "a")
    explore(repo)
    repo.run("thread", "merge")
    repo.git("switch", "main")
    squash(repo, "a")
    assert sees(repo, "cache")


def test_a_switch_affects_one_worktree_and_one_branch(repo):
    other = repo.worktree("other")
    explore(repo)
    assert other.json("brief")["thread"] == "other"
    repo.git("switch", "--create", "b")
    assert repo.json("brief")["thread"] == "b"
    repo.git("switch", "main")
    assert repo.json("brief")["thread"] == "cache"


def test_rejecting_leaves_the_reason_everywhere_and_the_exploration_readable(repo):
    session = repo.session()
    session.start()
    explore(repo)
    assert "The thread is now cache, not main." in session.prompt("Try Redis for the price cache")
    session.edit("cache.py")

    repo.run("thread", "reject", "--why", "it is slower than the query")

    assert states(repo) == {"main": "open", "cache": "rejected"}
    assert (
        repo.worktree("b")
        .lines()["Rejected"]
        .startswith("Cache prices in Redis (tried on cache), because it is slower than the query")
    )
    assert not sees(repo, "cache")
    assert "Decided on cache" in repo.texts("--thread", "cache")
    assert "cache.py" in repo.run("log", "--thread", "cache")

    repo.run("thread", "restore", "cache")
    assert (states(repo)["cache"], repo.texts()) == ("open", [])


def test_a_rejected_branch_stays_rejected_when_deleted(repo):
    feature(repo, "a")
    repo.git("switch", "main")
    repo.run("thread", "reject", "a", "--why", "too slow")
    repo.git("branch", "-D", "a")
    assert states(repo)["a"] == "rejected"
    assert repo.texts() == ["Goal of a (tried on a)"]


def test_forgetting_a_thread_is_undone_exactly(repo):
    feature(repo, "a")
    repo.remember("A lesson of a", "--kind", "lesson")
    repo.run("forget", repo.remember("Forgotten before"))
    before = repo.texts()
    repo.run("thread", "forget", "a")
    assert repo.texts() == []
    repo.run("thread", "restore", "a")
    assert repo.texts() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("new main", "already a thread"),
        ("new cache", "already a thread"),
        ("switch a", "git branch's thread"),
        ("switch nothing", "no thread 'nothing'"),
        ("merge main", "never lands"),
        ("merge cache --into cache", "into itself"),
        ("reject main --why no", "cannot be rejected"),
        ("restore cache", "nothing to undo"),
    ],
)
def test_a_mistake_is_named(repo, command, cause):
    repo.git("branch", "a")
    explore(repo)
    output = repo.attempt("thread", *command.split())
    assert (output.status, cause in output.err) == (1, True), output.err


def test_the_graph_shows_forks_landings_and_rejections(repo):
    repo.run("milestone", "Set up")
    feature(repo, "a", commits=1)
    explore(repo)
    repo.run("thread", "reject", "--why", "slow")
    repo.git("switch", "main")
    squash(repo, "a")

    drawn = [line.split("  ")[0] for line in repo.run("log", "--graph").splitlines()]

    assert drawn == ["◉─╮", "● │", "│ │ ✗", "│ │ ○", "│ ├─╯", "│ ●", "│ ○", "├─╯", "◆", "●"]


@pytest.mark.slow
def test_gc_hides_what_is_gone_or_idle_and_can_be_undone(repo, monkeypatch):
    feature(repo, "live")
    feature(repo, "dropped", base="main")
    repo.git("switch", "--detach", "main")
    decide(repo, "Detached")
    repo.git("switch", "main")
    repo.git("branch", "-D", "dropped")
    everything = states(repo)

    assert [item["name"] for item in repo.json("gc", "--dry-run")["items"]] == ["dropped"]
    assert states(repo) == everything
    later = clock.now() + 31 * clock.DAY
    monkeypatch.setattr(clock, "now", lambda: later)
    repo.run("gc")

    assert set(states(repo)) == {"main", "live"}
    assert states(repo, "--all") == everything
    assert not list((repo.store / "ledger.git" / "objects").glob("??/*"))
    assert repo.json("search", "Decided on dropped")["items"][0]["thread"] == "dropped"
    repo.run("gc", "--undo")
    assert states(repo) == everything


@pytest.mark.slow
def test_commits_on_a_side_thread_stay_with_the_branch(repo):
    feature(repo, "a", commits=0)
    explore(repo)
    work(repo, "a")
    repo.git("switch", "main")
    squash(repo, "a")
    assert (sees(repo, "a"), sees(repo, "cache")) == (True, False)


def test_merging_twice_lands_once(repo):
    explore(repo)
    repo.run("thread", "merge")
    assert repo.run("thread", "merge", "cache") == "cache has already landed in main.\n"
    assert repo.run("log", "--graph").count("◉") == 1


@pytest.mark.slow
def test_a_forgotten_branch_is_listed_again_once_it_has_new_memories(repo):
    feature(repo, "a")
    repo.run("thread", "forget", "a")
    repo.git("switch", "main")
    assert "a" not in states(repo)
    repo.git("switch", "a")
    decide(repo, "Afterwards")
    repo.git("switch", "main")
    assert "a" in states(repo)
