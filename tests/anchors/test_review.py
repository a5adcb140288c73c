import json
import os
import subprocess
from functools import partial

import pytest

from hindmark.actions import review, undoing
from hindmark.mcp.tools import TOOLS
from tests.support.world import HINDMARK


@pytest.fixture
def due(shop, rewrite):
    """A stale memory, a pair of near-duplicates and a suggestion."""
    stale = shop.remember("round_half keeps two places", "--kind", "lesson")
    older = shop.remember("Sign the tokens with RS256 keys")
    newer = shop.remember("Tokens are signed with ES256 keys")
    session = shop.session()
    session.prompt("Let's leave the currency conversion rates for later")
    session.answer("Fine.")
    shop.run("index")
    rewrite("amount, 2", "amount, 3")
    return stale, older, newer, shop.json("list", "--kind", "todo")["items"][0]["id"]


def queue(repo):
    return [(item["id"], item["concerns"]) for item in repo.json("review")["items"]]


def in_terminal(repo, *answers):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, "".join(answer + "\n" for answer in answers).encode())
    try:
        done = subprocess.run(
            [HINDMARK, "review"],
            cwd=repo.path,
            stdin=theirs,
            stderr=theirs,
            stdout=subprocess.PIPE,
            text=True,
            timeout=60,
        )
    finally:
        os.close(ours)
        os.close(theirs)
    assert done.returncode == 0
    return done.stdout


def test_a_new_memory_is_reported_with_those_that_it_resembles(repo):
    older = repo.remember("Sign the tokens with RS256 keys", "--kind", "decision")
    repo.remember("Rotate the keys every month")
    said = repo.run("remember", "Tokens are signed with ES256 keys").splitlines()
    assert said[1:] == [f"It resembles {older[:8]}: Sign the tokens with RS256 keys"]
    repo.run("remember", "Tokens are signed with ES256 keys", "--replaces", older)
    assert "Sign the tokens with RS256 keys" not in repo.texts()
    assert "similar" not in repo.json("remember", "Tokens expire after an hour")


def test_one_sentence_filled_in_for_many_things_makes_no_duplicates(repo):
    for port, name in enumerate(("billing", "search", "mail", "audit"), 8000):
        last = repo.json("remember", f"The {name} service listens on port {port} behind the proxy")
    assert "similar" not in last and queue(repo) == []
    again = repo.json("remember", "Behind the proxy, the audit service listens on port 8003")
    assert again["similar"][0]["id"] == last["id"] and queue(repo) == [(again["id"], ["duplicate"])]


def test_text_without_quotes_gets_a_hint(repo):
    assert "put quotes around" in repo.attempt("remember", "round", "late").err


def test_without_a_terminal_the_queue_is_only_listed(shop, due):
    stale, older, newer, suggestion = due
    assert f"Resembles {older[:8]}" in shop.run("review")
    assert queue(shop) == [(stale, ["stale"]), (newer, ["duplicate"]), (suggestion, ["suggested"])]
    for memory in (stale, newer, suggestion):
        shop.run("confirm", memory)
    assert queue(shop) == [] and len(shop.texts()) == 4


def test_a_person_judges_each_in_a_terminal_and_can_take_a_verdict_back(shop, due):
    said = in_terminal(shop, "f", "u", "what?", "e", "round_half keeps three places", "", "r", "f")
    assert "-    return round(amount, 2)" in said and "+    return round(amount, 3)" in said
    assert said.endswith("Judged 3 of 3\n")
    assert shop.texts() == ["Tokens are signed with ES256 keys", "round_half keeps three places"]
    assert queue(shop) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "verdict",
    [
        review.keep,
        review.forget,
        partial(review.edit, words="Other words", why="a reason"),
        partial(review.replace, words="Other words"),
    ],
    ids=["keep", "forget", "edit", "replace"],
)
def test_each_verdict_takes_a_memory_off_the_queue_and_can_be_undone(shop, due, verdict):
    before = shop.json("review"), shop.json("list")
    for item in before[0]["items"]:
        with shop.workspace() as workspace:
            _, fields = undoing.undoably(workspace, partial(verdict, memory_id=item["id"]))
            assert item["id"] not in [left["id"] for left in review.queue(workspace).items]
            undoing.undo(workspace, json.loads(json.dumps(fields)))
        assert (shop.json("review"), shop.json("list")) == before


def test_an_edit_and_the_code_that_is_shown_are_redacted(shop, due, rewrite):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    rewrite("amount, 3", f"amount, '{secret}'")
    with shop.workspace() as workspace:
        shown = review.changes_since(workspace, due[0])
        edited = review.edit(workspace, due[0], f"Use {secret} here")
    assert len(shown) > 2 and secret not in "".join([*shown, edited.text])


def test_the_agent_can_do_the_same(shop, due):
    stale, _, newer, suggestion = due
    with shop.workspace() as workspace:

        def call(name, **given):
            return TOOLS[name].run(workspace, given)

        for given in ({}, {"review": True}, {"query": "places"}, {"id": stale}):
            assert "round_half in src/tax.py has changed since" in call("recall", **given)
        call("update", id=stale, action="edit", text="round_half keeps three places")
        call("update", id=newer, action="confirm")
        call("update", id=suggestion, action="forget")
        assert call("recall", review=True) == "Nothing needs a review."
        assert stale[:8] in call("remember", text="round_half keeps four places")
        assert "three places" in call("code", action="related", path="src/cart.py")


def test_related_gives_each_file_with_its_reason_and_its_memories(shop):
    shop.commit("Test it", {"tests/test_tax.py": "import tax\n"})
    own = shop.remember("Round late", "--about", "src/tax.py")
    theirs = shop.remember("Carts are immutable", "--about", "src/cart.py")
    found = type(shop)(shop.path / "src").json("related", "tax.py")
    assert [(i["path"], i["reason"], [m["id"] for m in i["memories"]]) for i in found["items"]] == [
        ("tests/test_tax.py", "tests tax.py", []),
        ("src/cart.py", "uses tax.py", [theirs]),
    ]
    assert [memory["id"] for memory in found["memories"]] == [own]
    assert shop.json("related", "src/tax.py", "--limit", "1")["omitted"] == 1
    for path, message in (("src/tx.py", "did you mean"), ("src", "is a folder"), ("/", "is not a")):
        assert message in shop.attempt("related", path).err
