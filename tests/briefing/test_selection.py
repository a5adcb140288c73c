"""With many memories, a briefing gives only those that the work in hand needs."""

from pathlib import Path

import pytest

from hindmark.memory import changes, threads
from hindmark.memory.changes import Statement
from hindmark.store import index as indexes
from tests.support.model import Model, item
from tests.support.transcript import Transcript


@pytest.fixture
def full(repo):
    repo.commit("Add the cart", {"cart.py": "PRICES = {}\n"})
    repo.remember("Refresh tokens must rotate on use", "--kind", "lesson")
    repo.remember("Totals are rounded once", "--kind", "lesson", "--about", "cart.py")
    repo.remember("Never deploy on Fridays", "--pin")
    with repo.workspace() as workspace, workspace.journal.transaction():
        for number in range(60):
            kind = ("lesson", "decision", "rejection")[number % 3]
            statement = Statement(f"Unrelated advice number {number}", kind)
            changes.remember(workspace, threads.current(workspace), statement)
    return repo


def given(briefing):
    return [
        line.partition(": ")[2].partition(" (m-")[0]
        for line in briefing.splitlines()
        if "(m-" in line
    ]


@pytest.mark.slow
@pytest.mark.parametrize("is_indexed", [True, False])
def test_a_branch_is_told_the_pins_its_own_and_what_bears_on_its_goal(full, is_indexed):
    full.git("checkout", "-qb", "feat/a")
    full.run("goal", "Issue refresh tokens")
    full.remember("Keys are RS256", "--kind", "decision")
    if is_indexed:
        full.run("index")

    briefing = full.session().start()

    assert given(briefing) == [
        "Never deploy on Fridays",
        "Keys are RS256",
        "Refresh tokens must rotate on use",
    ]
    assert "\n61 more: " in briefing


def test_the_trunk_is_told_what_its_last_work_remembered_and_edited(full, monkeypatch):
    session = full.session()
    session.prompt("Add a coupon field")
    session.edit("cart.py")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
        full.remember("One voucher for each order", "--kind", "decision")
    session.answer("Added it.")
    full.run("index")

    assert set(given(full.session().start())) == {
        "Never deploy on Fridays",
        "One voucher for each order",
        "Totals are rounded once",
    }


@pytest.mark.slow
def test_the_standing_preferences_with_the_most_evidence_are_briefed(full):
    model, quote = Model(full), "keep to the house style"
    habits = [
        "Squash fixups",
        "Write British English",
        "Prefer tabs",
        "Sign tags",
        "Use uv",
        "Pin images",
    ]

    def learn(name, days_ago, *items):
        Transcript(full.path, name, days_ago=days_ago).prompt(f"Port it, and {quote}").edit(
            "x.py"
        ).say("Ported.")
        model.replies(*items)
        full.run("learn", "--yes")

    learn("first", 30, item(habits[0], quote, standing=True))
    (oldest,) = [
        m["id"] for m in full.json("list", "--limit", 99)["items"] if m["text"] == habits[0]
    ]
    learn("second", 20, item(habits[0], quote, standing=True, repeats=oldest))
    learn("third", 10, *(item(habit, quote, standing=True) for habit in habits[1:]))
    full.git("checkout", "-qb", "feat/a")

    briefed = set(given(full.session().start())) & set(habits)

    assert len(briefed) == 4 and habits[0] in briefed


def test_a_branch_with_many_memories_of_its_own_stays_short(repo):
    repo.git("checkout", "-qb", "feat/a")
    with repo.workspace() as workspace, workspace.journal.transaction():
        for number in range(100):
            statement = Statement(f"{number} " + "word " * 40, ("decision", "lesson")[number % 2])
            changes.remember(workspace, threads.current(workspace), statement)

    assert 2_000 < len(repo.session().start()) < 3_000


def test_chores_are_left_out_of_the_timeline(repo):
    session = repo.session()
    for prompt, answer in (
        ("Add a coupon field", "Added the coupon field."),
        ("commit and push", "Committed and pushed."),
        ("Validate the coupon codes", "Codes are validated."),
    ):
        session.prompt(prompt)
        session.answer(answer)

    briefing = repo.session().start()

    assert 'Before that: "Add a coupon field' in briefing and "push" not in briefing


def test_a_damaged_index_does_not_cost_the_briefing(full):
    full.run("goal", "Issue refresh tokens")
    full.run("index")
    Path(indexes.path()).write_bytes(b"damaged" * 1_000)

    assert "Refresh tokens must rotate on use" in given(full.session().start())
