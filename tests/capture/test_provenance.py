"""What is behind a commit, and how things stood at it."""

import pytest

from tests.support.forge import Forge, code, decide, feature, squash, work


def turn(session, prompt, name):
    session.prompt(prompt)
    session.edit(name, code(prompt.replace(" ", "_")))
    session.answer(f"Changed {name}.")


def prompts(repo, revision="HEAD"):
    return [t["prompt"] for s in repo.json("show", revision)["sessions"] for t in s["turns"]]


@pytest.fixture
def session(repo):
    repo.git("switch", "--create", "a")
    return repo.session()


def test_each_commit_has_its_own_turns_whoever_made_it(repo, session):
    turn(session, "Add the cart", "cart.py")
    decide(repo, "Carts live in the session")
    session.commit("Cart")
    turn(session, "Add the tax", "tax.py")
    turn(session, "Round the cart", "cart.py")
    repo.git("add", "tax.py")
    repo.git("commit", "--message=Tax, by a person")
    repo.commit("Rounding, by a person")

    assert [prompts(repo, f"HEAD~{n}") for n in (2, 1, 0)] == [
        ["Add the cart"],
        ["Add the tax"],
        ["Round the cart"],
    ]
    shown = repo.run("show", "HEAD~2")
    assert "Carts live in the session" in shown
    assert "Edited without reading" in shown
    assert repo.json("show", "HEAD")["memories"] == []


def test_the_link_survives_amend_rebase_and_collection(repo, session):
    turn(session, "Add the cart", "cart.py")
    first = repo.commit("Cart")
    turn(session, "Add the tax", "tax.py")
    repo.git("add", ".")
    repo.git("commit", "--amend", "--message=Cart and tax")
    repo.git("switch", "main")
    work(repo, "main")
    repo.git("rebase", "main", "a")
    repo.run("index")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")

    assert prompts(repo) == ["Add the cart", "Add the tax"]
    assert prompts(repo, first[:10]) == ["Add the cart"]
    assert prompts(repo, "main") == []


@pytest.mark.slow
@pytest.mark.parametrize("way", ["squash", "rebase"])
def test_the_link_survives_a_landing_on_the_forge(repo, way):
    forge, session = Forge(repo), repo.session()
    repo.git("switch", "--create", "a")
    for name in ("cart", "tax"):
        turn(session, f"Add the {name}", f"{name}.py")
        repo.commit(f"The {name}")
    work(forge, "meanwhile")
    pushed = forge.receive("a")
    squash(forge, pushed) if way == "squash" else forge.git("cherry-pick", f"main..{pushed}")
    forge.deliver()
    repo.git("branch", "-D", "a")

    assert prompts(repo) == (
        ["Add the cart", "Add the tax"] if way == "squash" else ["Add the tax"]
    )
    assert repo.json("show", "HEAD")["thread"] == "a"


def test_a_siblings_edit_of_the_same_file_is_not_behind_it(repo, session):
    other = repo.worktree("b")
    turn(other.session(), "Try another cart", "cart.py")
    turn(session, "Add the cart", "cart.py")
    repo.commit("Cart")
    assert prompts(repo) == ["Add the cart"]


def test_work_begun_before_the_branch_was_cut_is_behind_it(repo):
    turn(repo.session(), "Add the cart", "cart.py")
    repo.git("switch", "--create", "a")
    repo.commit("Cart")
    assert prompts(repo) == ["Add the cart"]


def test_a_commit_with_nothing_behind_it_says_so(repo):
    assert "No session or memory is known" in repo.run("show", "HEAD")
    assert "no memory, step, session or commit" in repo.attempt("show", "--", "--all").err


@pytest.mark.slow
def test_a_briefing_as_it_stood(repo):
    feature(repo, "a", commits=0)
    session, dropped = repo.session(), decide(repo, "Use cookies")
    turn(session, "Add the cart to the shop", "cart.py")
    then = repo.commit("Cart")
    repo.remember("Use tokens", "--replaces", dropped)
    repo.remember("Everywhere, later", "--scope", "user")
    turn(session, "Add the tax to the shop", "tax.py")
    repo.commit("Tax")
    repo.git("switch", "main")
    squash(repo, "a")

    told = repo.run("brief", "--at", then)

    assert "Goal of a" in told and "Add the cart" in told and "Use cookies" in told
    assert (
        "tokens" not in told and "tax" not in told and "later" not in told and "landed" not in told
    )
    assert "Use tokens" in repo.run("brief", "--at", "main")
    assert "Decided" not in repo.run("brief", "--at", "main~1")
    assert "no commit 'nothing'" in repo.attempt("brief", "--at", "nothing").err
