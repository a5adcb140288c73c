"""A memory comes up at a prompt by its meaning, its words and the requests that it names."""

import pytest

from hindmark.store.index import Index
from tests.support.model import Model, item
from tests.support.recall import call_tool, offered
from tests.support.transcript import Transcript

MONEY = "Amounts are stored as integer cents"
WHEN = ["add a price column", "calculate a discount", "use floats for money"]
REDIS = "Redis for session storage was turned down"
REDIS_WHEN = ["keep sessions in Redis", "speed up session lookups with a cache server"]


def learn(repo, *items):
    Transcript(repo.path, "past").prompt("Build the checkout").edit("pay.py").prompt(
        "No: do not do that, it has bitten us before"
    ).say("Understood.")
    Model(repo).replies(*items)
    repo.run("learn", "--yes")
    repo.run("index")


def test_the_agent_can_say_when_a_memory_matters(repo):
    prompt = "Add a column for the discount price"
    call_tool(repo, "remember", text=MONEY, kind="lesson")
    assert repo.session().prompt(prompt) == ""

    call_tool(repo, "remember", text=MONEY, kind="lesson", when=WHEN)

    assert f"Lesson: {MONEY}" in repo.session().prompt(prompt)
    assert repo.session().prompt("Make the left column of the footer wider") == ""


def test_the_phrases_are_bounded_and_redacted(repo):
    token = "ghp_" + "a1B2c3D4e5" * 4
    assert "at most 10" in call_tool(repo, "remember", text=MONEY, when=["x"] * 11)
    call_tool(repo, "remember", text=MONEY, when=[f"pay with {token}", " "])
    assert repo.json("list")["items"][0]["when"] == ["pay with [redacted]"]


def test_shared_words_are_not_enough_where_the_subject_differs(repo):
    repo.remember("The payment worker must drain its queue before a deploy", "--kind", "lesson")
    assert "must drain" in repo.session().prompt("Restart the payment worker during the deploy")
    assert repo.session().prompt("The kitchen drain is blocked, write to the landlord") == ""


@pytest.mark.parametrize(
    ("memory", "prompt", "unrelated"),
    [
        (
            "Rechnungen werden auf fünf Rappen gerundet",
            "Warum werden die Rechnungen auf Rappen gerundet?",
            "Die Startseite soll schneller geladen werden",
        ),
        (
            "Счета округляются до пяти сантимов",
            "Почему счета округляются неправильно?",
            "Ускорь загрузку главной страницы",
        ),
    ],
)
def test_another_language_is_matched_by_its_words(repo, memory, prompt, unrelated):
    repo.remember(memory)
    assert memory in repo.session().prompt(prompt)
    assert repo.session().prompt(unrelated) == ""


def test_a_learned_rejection_comes_up_when_it_says_but_not_when_it_is_turned_down(repo):
    learn(repo, item(REDIS, "it has bitten us before", "rejection", when=REDIS_WHEN))

    assert "Dead end?" in repo.session().prompt("Let's use Redis for session storage")
    hint = repo.session().prompt("Session lookups are slow, would a cache server speed them up?")
    assert f"Unconfirmed rejection: {REDIS}" in hint
    for prompt in ("Remove Redis from the session storage", "Don't keep sessions in Redis"):
        assert REDIS not in repo.session().prompt(prompt), prompt


def test_a_long_plan_raises_a_learned_rejection_by_proposing_it_and_not_by_naming_a_path(repo):
    words = "Moving the invoice export to the CLI"
    when = ["export invoices from the command line"]
    learn(
        repo,
        item(words, "do not do that", "rejection", when=when),
        item(REDIS, "it has bitten us before", "rejection", when=REDIS_WHEN),
    )
    others = "- Rename the invoice heading, and translate the footer of each receipt\n" * 8
    plan = f"{others}- `cmd/cli/invoice_export.go`\n- Use Redis for session storage\n{others}"
    said = repo.session().tool("ExitPlanMode", {"plan": plan})
    assert REDIS in said and words not in said


def test_a_prompt_that_looks_back_gets_the_memory_before_the_session_and_once(repo):
    Transcript(repo.path, "talk").prompt("Should amounts be cents?").say("Yes, integer cents.")
    learn(repo, item(MONEY, "it has bitten us before", when=WHEN))
    call_tool(repo, "remember", session="talk", text=MONEY + " everywhere", kind="lesson")

    hint = repo.session().prompt("Didn't we have a requirement for amounts?")

    assert offered(hint) == ["talk"] and hint.index(MONEY) < hint.index("Session talk")
    assert hint.count(MONEY + " everywhere") == 1


def test_an_index_without_vectors_gets_them(repo):
    call_tool(repo, "remember", text=MONEY, when=WHEN)
    repo.run("index")
    with Index() as index:
        index.run("ALTER TABLE documents DROP COLUMN meanings")
        index.run("PRAGMA user_version = 2")

    repo.run("index")

    with Index() as index:
        assert [len(document.meanings) for document in index.documents("1")] == [256]
