import pytest

from hindmark.capture import answers, options


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("Perfect! I added **retries** to the client.", "I added retries to the client"),
        (
            "## Summary\n\nChanged two files:\n- `a.py`\n- `b.py`",
            "Changed two files: `a.py`; `b.py`",
        ),
        ("Here's what I removed:\n- the old flag", "Removed: the old flag"),
        ("Fixed the parser.\n```\nx = 1\n```\nShall I commit?", "Fixed the parser"),
        ("Wrote the schema. Next: the resolver.", "Wrote the schema"),
    ],
)
def test_outcome(answer, outcome):
    assert answers.outcome(answer) == outcome


@pytest.mark.parametrize(
    ("answer", "remaining"),
    [
        ("Done. Still to do: reduced rates.", ["reduced rates"]),
        (
            "Done.\n\n## Next steps\n1. Rotate keys\n2. Update docs\n\nBye.",
            ["Rotate keys", "Update docs"],
        ),
        ("It works. Next I will add paging.", ["Next I will add paging"]),
        ("The next step is to wire up the UI.", ["The next step is to wire up the UI"]),
        (
            "It builds, but the docs still need an example.",
            ["It builds, but the docs still need an example"],
        ),
        ("No linting issues remain. No threads remaining.", []),
        ("Remaining: none.", []),
        ("Upgraded to Next.js 15. The next call is cached.", []),
        ("```\n# TODO: x\nNext: y\n```", []),
    ],
)
def test_what_remains(answer, remaining):
    assert answers.remaining(answer) == remaining


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("Done.\n\nShould old orders be backfilled?", "Should old orders be backfilled?"),
        ("numpy is missing. Shall I add it?", "numpy is missing. Shall I add it?"),
        ("Which store?\n1. Redis\n2. SQLite", "Which store? Redis / SQLite"),
        ("Why was it slow? A missing index.\n\nI added one.", ""),
        ("Done. Anything else?", ""),
    ],
)
def test_the_closing_question(answer, question):
    assert answers.question(answer) == question


OPTIONS = (
    "There are two options:\n1. **Redis** - shared\n2. **SQLite** - local\n\nWhich do you prefer?"
)


@pytest.mark.parametrize(
    "reply", ["2", "let's do 2", "ok, go with option 2 please", "2, because it is simple"]
)
def test_a_pick_is_joined_to_its_option(reply):
    choice = options.choice(reply, OPTIONS)

    assert (choice.worded(), choice.others) == ("SQLite - local", ["Redis - shared"])


@pytest.mark.parametrize("proviso", ["but on the shared volume", "Keep Redis for the queue"])
def test_a_pick_keeps_what_the_user_added(proviso):
    choice = options.choice(f"go with 2, {proviso}", OPTIONS)
    assert choice.worded() == f'SQLite - local, adding "{proviso}"'


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("do 1 and 2", OPTIONS),
        ("2 tests fail now", OPTIONS),
        ("A test is missing", "Option A: cache\nOption B: index"),
        ("3", OPTIONS),
        ("2", "I changed these.\n1. The parser\n2. The lexer\n\nAll tests pass."),
    ],
)
def test_other_numbers_are_not_picks(reply, answer):
    assert options.choice(reply, answer) is None


def test_a_menu_is_no_outcome():
    answer = (
        "The export works.\n\nWhat would you like to do?\n1. Merge it locally\n2. Discard this work"
    )
    assert answers.outcome(answer) == "The export works"


def test_a_table_is_read_and_a_signpost_is_not():
    answer = "Final summary of all the changes in this session:\n\n"
    answer += "| File | Change |\n|---|---|\n| a.py | New cache |"
    assert answers.outcome(answer).endswith("a.py: New cache")
    assert (
        answers.outcome("It is saved.\n\n## How to deploy it with a key\n```\nmake\n```")
        == "It is saved"
    )


def test_an_answer_about_something_else_is_not_given_as_the_reply():
    said = answers.outcome("There are three commits on the branch.", ["config", "folder", "binary"])
    assert said == "the turn ended: There are three commits on the branch"


def test_options_come_from_the_nearest_list():
    answer = (
        "There are two ways to test it:\n1. By hand\n2. With fixtures\n\nNeither is needed.\n\n"
        "Should I:\n1. Delete the test\n2. Keep the test\n\nWhat's your preference?"
    )
    assert options.offered(answer) == {"1": "Delete the test", "2": "Keep the test"}


@pytest.mark.parametrize(
    "answer",
    [
        "It flows so:\n1. Parse\n2. Store\n\nA cleaner approach exists. Want me to use it?",
        "It uses the cache, which works so:\n1. Parse\n2. Store\n\nShall I change it?",
        "Findings:\n1. Slow\n2. Leaky\n\n## Fix\nPatch or rewrite.\n\nWhich do you prefer?",
    ],
)
def test_an_explanation_is_not_a_menu(answer):
    assert options.offered(answer) == {}


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        (
            "Would you like me to:\n1. Drop the cache\n2. Add an index\n\nThat would halve it.",
            "Would you like me to: Drop the cache / Add an index",
        ),
        ("Shall I drop the cache?\n\nThat would halve it.", "Shall I drop the cache?"),
        (
            "T-11 can be closed. The real fix is T-12. Want me to close it?",
            "T-11 can be closed. Want me to close it?",
        ),
        ("The logs are noisy. Shall I trim items?", "Shall I trim items?"),
    ],
)
def test_a_question_keeps_what_it_is_about(answer, question):
    assert answers.question(answer) == question


def test_an_outcome_ends_on_the_answers_advice():
    answer = "A test would call the hook twice. " + "It would then check more things. " * 9
    assert answers.outcome(answer + "\n\nI'd skip the test.") == (
        "A test would call the hook twice. I'd skip the test"
    )


def test_a_running_summary_gives_only_its_news():
    old = "All tests pass.\n\nFixed the rounding of totals in the cart and at the checkout."
    assert answers.outcome(f"{old}\n\nDropped the old flag.", previous=old) == (
        "All tests pass. Dropped the old flag"
    )


def test_work_that_is_not_ready_is_not_handed_over():
    assert answers.handover("Fixed. Ready to merge when you are.") == "Ready to merge when you are"
    assert answers.handover("It is not ready to merge.") == ""
