"""Threads across clones: links and landings."""

import pytest

from tests.support.forge import decide, feature, sees, squash, states, work

pytestmark = pytest.mark.slow


def publish(repo, branch):
    repo.git("push", "--quiet", "--force", "origin", branch)
    repo.run("push")


@pytest.mark.parametrize("pulls_first", [True, False])
def test_one_branch_in_two_clones_is_one_thread(team, ann, pulls_first):
    feature(ann, "feat/tax")
    publish(ann, "feat/tax")
    laptop = team.clone("laptop", person="Ann")
    laptop.run("pull" if pulls_first else "status")
    assert not sees(laptop, "feat/tax")
    laptop.git("switch", "--quiet", "feat/tax")
    decide(laptop, "Decided on the laptop")
    laptop.run("sync")
    assert sees(laptop, "feat/tax") and laptop.lines()["Phase"].startswith("Goal of feat/tax")
    ann.run("pull")
    assert "Decided on the laptop" in ann.texts()
    assert [item["name"] for item in ann.json("thread", "list")["items"]] == ["feat/tax", "main"]

    ann.git("switch", "--quiet", "--create", "feat/child")
    ann.run("status")
    decide(laptop, "Decided after the fork")
    laptop.run("push")
    ann.run("pull")
    assert "Decided on the laptop" in ann.texts() and "Decided after the fork" not in ann.texts()


def test_a_branch_that_only_shares_a_name_is_another_thread(ann, bob):
    feature(ann, "fix")
    publish(ann, "fix")
    bob.git("switch", "--quiet", "--create", "fix")
    work(bob, "unrelated")
    bob.run("pull")
    assert not sees(bob, "fix")
    for path in bob.store.glob("journal.db*"):
        path.unlink()
    assert not sees(bob, "fix")


@pytest.mark.parametrize(
    ("how", "pulls_first"), [("squash", True), ("squash", False), ("merge", True)]
)
def test_a_teammates_branch_lands_without_its_author(team, ann, bob, how, pulls_first):
    feature(ann, "feat/tax")
    publish(ann, "feat/tax")
    bob.run("pull" if pulls_first else "status")
    forge = team.clone("forge")
    work(forge, "other")
    if how == "squash":
        squash(forge, "origin/feat/tax")
    else:
        forge.git("merge", "--quiet", "--no-edit", "origin/feat/tax")
    forge.git("push", "--quiet", "origin", "main", ":feat/tax")
    assert not sees(bob, "feat/tax")
    bob.git("pull", "--quiet")
    if not pulls_first:
        bob.run("pull")
    assert bob.texts() == ["Decided on feat/tax"] and states(bob)["feat/tax"] == "landed"

    bob.git("revert", "--no-edit", *(["-m", "1"] if how == "merge" else []), "HEAD")
    assert not sees(bob, "feat/tax")


def test_a_branch_that_was_never_pushed_is_shared_once_it_lands(ann, bob):
    feature(ann, "feat/tax")
    ann.git("switch", "--quiet", "main")
    assert "Nothing to push" in ann.run("push")
    squash(ann, "feat/tax")
    ann.git("branch", "--quiet", "-D", "feat/tax")
    publish(ann, "main")
    bob.git("pull", "--quiet")
    bob.run("pull")
    assert bob.texts() == ["Decided on feat/tax"]
