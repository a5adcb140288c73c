import json
import time

import pytest

from hindmark.memory import changes, memories, threads
from tests.support.world import Repo

CHANGED = "round_half in src/tax.py has changed since"


@pytest.fixture
def lesson(shop):
    return shop.remember("Banks want round_half to go to even", "--kind", "lesson")


def stale(repo, memory):
    return repo.json("show", memory)["stale"]


def places(item):
    return [(anchor["path"], anchor["symbol"]) for anchor in item["anchors"]]


@pytest.fixture
def agent(shop, monkeypatch):
    """A session in mid-turn, whose shell runs the commands."""
    session = shop.session()
    session.prompt("Round half to even")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
    return session


def test_a_memory_is_tied_to_what_it_is_about_and_what_it_names(shop):
    item = shop.json(
        "remember", "Call round_half last, see cart.py", "--about", "src/tax.py::total"
    )
    assert places(item) == [
        ("src/tax.py", "total"),
        ("src/cart.py", None),
        ("src/tax.py", "round_half"),
    ]
    assert places(shop.json("remember", "Totals are rounded")) == []
    assert places(shop.json("remember", "I like cart.py", "--scope", "user")) == []


@pytest.mark.parametrize(
    ("about", "message"),
    [
        ("src/tx.py", "did you mean src/tax.py?"),
        ("src/tax.py::totl", "did you mean total?"),
        ("../elsewhere.py", "is not a file of the project"),
    ],
)
def test_a_person_is_told_of_a_name_that_is_not_there(shop, about, message):
    result = shop.attempt("remember", "Round late", "--about", about)
    assert result.status == 1 and message in result.err and shop.texts() == []


def test_a_change_is_marked_wherever_the_memory_is_shown(shop, lesson, rewrite):
    rewrite("amount, 2", "amount, 3")
    assert f"may be stale: {CHANGED}" in shop.run("brief")
    assert f"may be stale: {CHANGED}" in shop.run("list")
    assert f"may be stale: {CHANGED}" in shop.session().start()
    assert f"may be stale: {CHANGED}" in shop.session().prompt("Do banks want round_half even?")
    for arguments in (
        ("show", lesson),
        ("search", "banks"),
        ("review",),
        ("related", "src/cart.py"),
    ):
        assert CHANGED in shop.run(*arguments)


def test_the_past_gets_no_marks_from_the_code_of_today(shop, lesson, rewrite):
    then = shop.commit("Note the rounding")
    rewrite("amount, 2", "amount, 3")
    shop.commit("Round finer")
    assert CHANGED in shop.run("brief")
    past = shop.run("brief", "--at", then)
    assert "Banks want" in past and "stale" not in past


def test_a_todo_is_marked_in_the_three_lines_and_a_goal_never_is(shop, rewrite):
    shop.run("goal", "Rework round_half")
    shop.run("milestone", "Wrote round_half")
    shop.remember("Test round_half", "--kind", "todo")
    rewrite("amount, 2", "amount, 3")
    assert shop.texts("--stale") == ["Test round_half"]
    assert CHANGED in shop.lines()["Next"]


def test_a_stale_memory_ranks_lower_until_it_is_confirmed(shop, rewrite):
    shop.remember("Prices are in cents", "--kind", "lesson")
    lesson = shop.remember("round_half goes to even", "--kind", "lesson")
    shop.remember("Tax is added last", "--kind", "lesson")
    rewrite("amount, 2", "amount, 3")
    assert shop.texts()[-1:] == shop.texts("--stale") == ["round_half goes to even"]
    assert shop.lines()["Lesson"].splitlines()[-1].startswith("round_half")
    assert shop.json("confirm", lesson)["stale"] is None
    rewrite("amount, 3", "amount, 4")
    assert stale(shop, lesson) == CHANGED


def test_what_leaves_its_code_as_it_was_does_not_mark_it(shop, lesson, rewrite):
    rewrite("sum(prices)", "sum(prices) + 1")
    rewrite("round(amount, 2)", "round(  # cents\n        amount,\n        2,\n    )")
    assert stale(shop, lesson) is None
    shop.git("mv", "src/tax.py", "src/vat.py")
    assert places(shop.json("show", lesson)) == [("src/vat.py", "round_half")]
    assert "Banks want" in shop.session().read("src/vat.py")
    assert shop.texts("--stale") == []


def test_what_is_gone_marks_it_until_it_is_confirmed(shop, lesson):
    (shop.path / "src/tax.py").unlink()
    assert stale(shop, lesson) == "src/tax.py is gone"
    assert shop.json("confirm", lesson)["stale"] is None


def test_saying_it_again_or_replacing_it_anchors_it_anew(shop, rewrite):
    first = shop.remember("Round late", "--about", "src/tax.py::round_half")
    rewrite("amount, 2", "amount, 3")
    assert shop.json("remember", "Round late")["stale"] is None
    assert places(shop.json("remember", "Round early", "--replaces", first)) == [
        ("src/tax.py", "round_half")
    ]


def test_each_worktree_has_its_own_verdict(shop, lesson, rewrite):
    side = shop.worktree("side")
    assert "stale" not in side.session().start()  # never checked there, but the same content
    rewrite("amount, 2", "amount, 3", side)
    assert (stale(side, lesson), stale(shop, lesson)) == (CHANGED, None)
    assert "stale" not in shop.session().start()


def test_a_hook_doubts_a_changed_file_and_launches_the_exact_check(
    shop, lesson, rewrite, monkeypatch
):
    rewrite("sum(prices)", "sum(prices) + 1")
    monkeypatch.delenv("HINDMARK_BACKGROUND")
    doubt = "may be stale: src/tax.py has changed since it was last checked"
    assert doubt in shop.session().read("src/tax.py")
    shop.wait_for_catch_up()
    said = shop.session().read("src/tax.py")
    assert "Banks want" in said and "stale" not in said


@pytest.mark.parametrize("ending", ["answer", "prompt"])
def test_the_rest_of_its_turn_does_not_mark_it_but_the_next_does(shop, agent, rewrite, ending):
    memory = shop.remember("round_half goes to even", "--kind", "lesson")
    rewrite("amount, 2", "amount, 3")
    agent.bash("sed -i s/2/3/ src/tax.py")
    assert stale(shop, memory) is None
    getattr(agent, ending)("Done with that")
    assert "stale" not in shop.session().start()
    shop.run("index")
    assert stale(shop, memory) is None
    rewrite("amount, 3", "amount, 4")
    assert stale(shop, memory) == CHANGED


def test_a_change_after_its_turn_counts_even_if_catch_up_is_late(shop, agent, rewrite):
    memory = shop.remember("round_half goes to even")
    agent.answer("Noted")
    time.sleep(0.02)  # files' times are coarser than the clock
    rewrite("amount, 2", "amount, 3")
    shop.run("index")
    assert stale(shop, memory) == CHANGED


def test_an_agent_may_name_files_that_its_turn_goes_on_to_write_or_remove(shop, agent):
    result = shop.attempt("remember", "Rates leave cart.py", "--about", "src/rates.py", "--json")
    assert "Not anchored yet: src/rates.py does not exist" in result.err
    memory = json.loads(result.out)["id"]
    (shop.path / "src/cart.py").unlink()
    agent.edit("src/rates.py", "VAT = 20\n")
    agent.answer("Moved them")
    assert stale(shop, memory) is None
    shop.write("src/rates.py", "VAT = 21\n")
    assert stale(shop, memory) == "src/rates.py has changed since"


def test_a_mined_memory_is_tied_to_the_files_of_its_turn(shop):
    session = shop.session()
    session.prompt("Let's leave the currency conversion rates for later")
    shop.run("index")
    session.edit("src/cart.py", "RATE = 1\n")
    session.answer("Fixed the rate at 1.")
    shop.run("index")
    (item,) = shop.json("list")["items"]
    assert (item["suggested"], places(item), item["stale"]) == (True, [("src/cart.py", None)], None)
    assert places(shop.json("confirm", item["id"])) == [("src/cart.py", None)]
    shop.write("src/cart.py", "RATE = 2\n")
    assert len(shop.texts("--stale")) == 1


def test_a_memory_with_no_events_of_its_own_is_anchored_and_offered(shop, lesson, rewrite):
    with shop.workspace() as workspace:
        journal = workspace.journal
        row = dict(journal.row("SELECT * FROM memories")) | {"id": "m-0b0b0b", "details": "{}"}
        journal.run(f"INSERT INTO memories VALUES ({','.join('?' * len(row))})", *row.values())
    shop.run("index")
    assert "m-0b0b0b" in shop.session().read("src/tax.py")
    rewrite("amount, 2", "amount, 3")
    assert stale(shop, "m-0b0b0b") == CHANGED


@pytest.mark.parametrize(
    "anchors",
    [
        [{"path": "../outside.py", "fingerprint": "1"}],
        [{"path": "/etc/hostname", "fingerprint": "1"}],
        [{"path": "link.py", "fingerprint": "1"}],
        [{"path": ["src"], "symbol": 3, "fingerprint": {}}, None, "src/tax.py"],
        "src/tax.py",
    ],
    ids=["above", "absolute", "symlink", "malformed", "no list"],
)
def test_an_anchor_that_cannot_be_followed_is_unknown(shop, lesson, anchors):
    (shop.path / "link.py").symlink_to(Repo(shop.path.parent).write("outside.py"))
    with shop.workspace() as workspace:
        changes.change(workspace, memories.get(workspace.journal, lesson), {"anchors": anchors})
    shop.run("index")
    item = shop.json("show", lesson)
    assert item["stale"] is None and {anchor["state"] for anchor in item["anchors"]} <= {"unknown"}
    assert "stale" not in shop.session().start()
    assert shop.json("confirm", lesson)["stale"] is None


def test_odd_files_are_unknown_or_checked_but_never_a_crash(shop):
    (shop.path / "logo.png").write_bytes(b"\x89PNG\0\0")
    shop.write("données/été.py", "x = 1\n")
    memory = shop.remember(
        "Odd", "--about", "logo.png", "--about", "données/été.py", "--about", "src"
    )
    assert "logo.png (unknown: logo.png is binary)" in shop.run("show", memory)
    shop.write("données/été.py", "x = 2\n")
    assert stale(shop, memory) == "données/été.py has changed since"


def test_the_switch_turns_anchors_and_marks_off(shop, lesson, rewrite):
    rewrite("amount, 2", "amount, 3")
    shop.run("config", "set", "code.anchors", "false")
    assert stale(shop, lesson) is None
    assert places(shop.json("remember", "See cart.py")) == []


def test_catch_up_anchors_what_was_stored_without_anchors(shop):
    with shop.workspace() as workspace:
        changes.remember(workspace, threads.current(workspace), changes.Statement("See cart.py"))
    shop.run("index")
    assert places(shop.json("list")["items"][0]) == [("src/cart.py", None)]
