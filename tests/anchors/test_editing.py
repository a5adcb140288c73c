"""An edit changes exactly the fields that were changed, or says why it cannot."""

from functools import partial

import pytest

from hindmark.actions import memory_history, review, revise, undoing
from hindmark.errors import HindmarkError
from tests.support.bank import text_of
from tests.support.learning import PNPM, corrected, learned
from tests.support.model import Model
from tests.support.world import Repo

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
SIGN = "Sign the session tokens with {} keys in every service"


def act(repo, action):
    """The memory that results, and a function that undoes it."""
    with repo.workspace() as workspace:
        memory, before = undoing.undoably(workspace, action)

    def undo():
        with repo.workspace() as workspace:
            undoing.undo(workspace, before)

    return repo.json("show", memory.id), undo


def edited(repo, memory_id, **fields):
    return act(repo, partial(revise.revise, memory_id=memory_id, edit=revise.Edit(**fields)))


def edit(repo, memory_id, **fields):
    return edited(repo, memory_id, **fields)[0]


def labels(item):
    return [(anchor["path"], anchor["symbol"]) for anchor in item["anchors"]]


@pytest.fixture
def rejection(repo):
    repo.run("bank", "init", "--yes")
    memory = repo.remember("Biscuit tokens", "--kind", "rejection", "--why", "unmaintained")
    repo.remember("Pin the image", "--kind", "lesson")
    return memory, repo.json("show", memory)["path"]


def test_a_reason_is_changed_in_the_lessons_file_where_it_stands(repo, rejection):
    memory, path = rejection
    before = text_of(repo, path)
    item, undo = edited(repo, memory, why="too slow")
    assert (item["id"], item["why"]) == (memory, "too slow")
    assert text_of(repo, path) == before.replace("unmaintained", "too slow")
    undo()
    assert (text_of(repo, path), repo.json("show", memory)["why"]) == (before, "unmaintained")
    assert edit(repo, memory, why="")["why"] is None
    assert "unmaintained" not in text_of(repo, path)
    assert edit(repo, memory, scope="branch")["scope"] == "branch"
    assert edit(repo, memory, kind="decision")["kind"] == "decision"
    assert "Biscuit" not in text_of(repo, path)


def test_an_old_copy_of_the_lessons_file_does_not_take_an_edit_back(repo, rejection):
    memory, path = rejection
    repo.write(path, text_of(repo, path).replace("Biscuit", "Macaroon"))
    repo.commit("Add the bank")
    other = repo.worktree("other")
    assert other.json("show", memory)["text"] == "Macaroon tokens"
    _, undo = edited(repo, memory, why="too slow")
    for place in (other, repo):
        item = place.json("show", memory)
        assert (item["text"], item["why"]) == ("Macaroon tokens", "too slow")
    undo()
    assert "Macaroon tokens. Why: unmaintained" in text_of(repo, path)


def test_what_only_a_file_holds_says_where_to_edit_it(repo, rejection):
    repo.write(rejection[1], "# Lessons\n\n- Seed the database after the migrations.\n")
    (item,) = [one for one in repo.json("list")["items"] if one["in_file_only"]]
    with pytest.raises(HindmarkError, match="is read from"):
        edit(repo, item["id"], why="it fails otherwise")


def test_saying_it_again_with_another_reason_tells_which_it_replaced(repo, rejection):
    said = repo.run("remember", "Biscuit tokens", "--kind", "rejection", "--why", "too slow")
    assert "Its reason was: unmaintained" in said
    assert "Why: too slow" in text_of(repo, rejection[1])


def diff(repo, memory):
    with repo.workspace() as workspace:
        (found,) = memory_history.code_changes(workspace, memory)
    return [line.strip() for line in found["lines"] if line[0] in "+-"]


def test_the_diff_is_from_the_code_as_it_was_remembered_or_confirmed(shop, rewrite):
    rewrite("amount, 2", "amount, 3")
    memory = shop.remember("Rounding keeps cents", "--about", "src/tax.py::round_half")
    shop.commit("Round to three")
    rewrite("amount, 3", "amount, 4")
    assert diff(shop, memory) == ["-    return round(amount, 3)", "+    return round(amount, 4)"]
    shop.run("confirm", memory)
    rewrite("amount, 4", "amount, 2")
    assert diff(shop, memory) == ["-    return round(amount, 4)", "+    return round(amount, 2)"]


def test_kept_code_is_redacted_stays_home_and_is_purged(shop, tmp_path):
    shop.write("new.py", f"token = '{KEY}'\nflavour = 'liquorice'\n")
    memories = [shop.remember(f"{n} flavours", "--about", "new.py") for n in ("Two", "Six")]

    def kept():
        with shop.workspace() as workspace:
            return workspace.journal.column("SELECT text FROM anchored_texts")

    assert len(kept()) == 2 and "liquorice" in kept()[0] and KEY not in kept()[0]
    assert "liquorice" not in shop.run("export")
    shop.run("purge", memories[0], "--yes")
    assert len(kept()) == 1
    shop.run("purge", "--matching", "liquorice", "--yes")
    assert kept() == []


def test_the_kept_duplicate_takes_the_wider_scope_the_reason_and_the_anchors(shop, tmp_path):
    options = "--scope", "user", "--why", "secrets leak", "--about", "src/tax.py"
    older = shop.remember(SIGN.format("RS256"), *options)
    newer, before = shop.remember(SIGN.format("ES256")), shop.json("list")
    kept, undo = act(shop, partial(review.prefer, memory_id=newer, other_id=older))
    assert (kept["scope"], kept["why"], kept["about"]) == ("user", "secrets leak", ["src/tax.py"])
    assert Repo.create(tmp_path / "blog").texts() == shop.texts() == [SIGN.format("ES256")]
    undo()
    assert shop.json("list") == before
    other = shop.remember(SIGN.format("PS256"), "--about", "src/tax.py::total")
    kept, _ = act(shop, partial(review.prefer, memory_id=newer, other_id=other))
    assert labels(kept) == [("src/tax.py", "total")]


@pytest.mark.parametrize("scope", ["branch", "project"])
def test_an_anchor_to_an_unmerged_function_survives_an_edit_on_main(shop, rewrite, scope):
    shop.git("switch", "--quiet", "--create", "vat")
    rewrite("def total", "def vat(net):\n    return net / 5\n\n\ndef total")
    shop.commit("Add VAT")
    memory = shop.remember("A fifth is due", "--about", "src/tax.py::vat", "--scope", scope)
    shop.git("switch", "--quiet", "main")
    edit(shop, memory, text="One fifth is due")
    shop.run("confirm", memory)
    assert shop.json("review")["items"] == []
    shop.git("merge", "--quiet", "vat")
    assert shop.json("show", memory)["stale"] is None
    rewrite("net / 5", "net / 4")
    assert "vat in src/tax.py has changed" in shop.json("show", memory)["stale"]


def test_a_trip_to_user_scope_keeps_the_fields_as_they_are_now(shop, rewrite):
    memory = shop.remember("Sums are exact", "--why", "audits", "--pin", "--about", "src/tax.py")
    away = edit(shop, memory, scope="user")
    assert (away["why"], away["pinned"], away["about"]) == ("audits", True, ["src/tax.py"])
    edit(shop, away["id"], why="", pinned=False)
    for scope in ("project", "branch"):
        back = edit(shop, away["id"], scope=scope)
        assert (back["id"], back["scope"], back["why"]) == (memory, scope, None)
        assert not back["pinned"] and shop.texts() == ["Sums are exact"]
        away = edit(shop, memory, scope="user")
    edit(shop, away["id"], scope="project")
    rewrite("sum(prices)", "0")
    assert shop.json("show", memory)["stale"]


def test_anchors_do_not_follow_a_memory_into_another_project(shop, tmp_path):
    away = edit(shop, shop.remember("Mind `round_half`"), scope="user")
    blog = Repo.create(tmp_path / "blog")
    moved = edit(blog, away["id"], scope="project")
    assert (moved["anchors"], moved["stale"]) == ([], None)


def test_branch_means_this_one_once_a_memorys_own_is_deleted(shop):
    shop.git("switch", "--quiet", "--create", "spike")
    shop.commit("Try it", {"spike.py": "1\n"})
    memory = shop.remember("Totals overflow", "--kind", "lesson", "--about", "src/tax.py::total")
    shop.git("switch", "--quiet", "main")
    shop.git("branch", "--delete", "--force", "spike")
    moved, undo = edited(shop, memory, scope="branch")
    assert (moved["scope"], moved["thread"]) == ("branch", "main")
    assert labels(moved) == [("src/tax.py", "total")] and "Totals overflow" in shop.run("brief")
    undo()
    assert [item["id"] for item in shop.json("list")["items"]] == [memory]


def test_about_and_planned_are_edited_and_a_bad_edit_changes_nothing(shop):
    memory = shop.remember("Billing works", "--kind", "milestone", "--about", "src/cart.py")
    item = edit(shop, memory, about=["src/tax.py::total"], planned=True)
    assert (labels(item), item["done"]) == ([("src/tax.py", "total")], False)
    for bad in ({"about": ["absent.py"]}, {"kind": "note", "planned": True}, {"scope": "world"}):
        with pytest.raises(HindmarkError):
            edit(shop, memory, text="Other words", **bad)
        assert shop.json("show", memory) == item
    assert edit(shop, memory, about=[])["anchors"] == []


def test_a_thread_has_one_live_goal(repo):
    repo.run("goal", "Sell teapots")
    _, undo = edited(repo, repo.remember("Sell kettles"), kind="goal")
    assert repo.texts("--kind", "goal") == ["Sell kettles"]
    undo()
    (goal,) = repo.json("list", "--kind", "goal")["items"]
    _, undo = act(repo, partial(review.forget, memory_id=goal["id"]))
    repo.run("goal", "Sell cups")
    undo()
    assert repo.texts("--kind", "goal") == ["Sell cups"]


@pytest.mark.slow
@pytest.mark.parametrize("switch", ["on", "off"])
def test_an_edit_keeps_a_rule_its_switch_its_cues_and_its_quote(repo, switch):
    corrected(repo)
    Model(repo).replies(PNPM)
    memory = learned(repo)[0]["id"]
    repo.run("rule", "add", memory, "--command", "npm install*")
    repo.run("rule", switch, memory)
    before = repo.json("show", memory)
    for fields in ({"text": "Use pnpm"}, {"scope": "user"}, {"why": "speed"}, {"scope": "branch"}):
        item = edit(repo, memory, **fields)
        assert (item["rule"], item["when"]) == (before["rule"], ["add the zod package"]), fields
        assert item["evidence"] == ([] if item["scope"] == "user" else before["evidence"])
        memory = item["id"]


@pytest.mark.parametrize(("keeps_newer", "scope"), [(True, "project"), (False, "branch")])
def test_keeping_one_of_two_branches_duplicates_leaves_both_with_it(repo, keeps_newer, scope):
    older = repo.remember("Prices are kept in cents", "--kind", "decision")
    repo.git("switch", "--quiet", "--create", "vat")
    newer = repo.remember("Prices are always kept in cents", "--kind", "decision")
    kept_id, other_id = (newer, older) if keeps_newer else (older, newer)

    kept, _ = act(repo, partial(review.prefer, memory_id=kept_id, other_id=other_id))

    assert kept["scope"] == scope
    assert repo.texts() == repo.texts("--thread", "main") == [kept["text"]]
