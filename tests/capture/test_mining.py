import pytest

from hindmark.capture import options
from tests.support.transcript import Transcript

DENIED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


def suggestions(repo):
    repo.run("index")
    found = repo.json("list")["items"]
    assert all(item["suggested"] and item["origin"] == "mined" for item in found)
    return [(item["kind"], item["text"], item["why"]) for item in found]


def test_a_choice_is_joined_to_the_options(repo):
    session = Transcript(repo.path).prompt("Cache the product prices")
    session.say("Two options:\n1. Redis\n2. SQLite\n\nWhich?").prompt(
        "2, because we run on one host"
    )

    text = 'On "Cache the product prices", the user chose: SQLite (not: Redis)'
    assert suggestions(repo) == [("decision", text, "we run on one host")]
    assert [step["kind"] for step in repo.json("log")["items"]].count("THINK") == 1


def test_an_answered_question_is_a_decision(repo):
    offered = [{"label": "Cents", "description": "integers"}, {"label": "Floats"}]
    asked = {"questions": [{"question": "How are prices stored?", "options": offered}]}
    Transcript(repo.path).tool(
        "AskUserQuestion", asked, result={"answers": {"How are prices stored?": "Cents"}}
    )

    text = 'Asked "How are prices stored?", the user chose: Cents (integers) (not: Floats)'
    assert suggestions(repo) == [("decision", text, None)]


def test_only_an_approved_plan_counts(repo):
    session = Transcript(repo.path).prompt("Plan the auth rework")
    session.tool("ExitPlanMode", {"plan": "# Use cookies\n\nKeep state."}, DENIED, is_error=True)
    session.tool(
        "ExitPlanMode",
        {"plan": "# Use JWT\n\nServers keep no state.\n## Deferred\n- Rotate signing keys monthly"},
    )

    assert sorted(suggestions(repo)) == [
        ("decision", "Approved plan: Use JWT. Servers keep no state.", None),
        ("todo", "Left for later: Rotate signing keys monthly", None),
    ]


def test_a_plan_that_chooses_nothing_is_traced_but_not_suggested(repo):
    plan = "# Add an export button\n\nUsers ask for their orders as CSV."
    Transcript(repo.path).prompt(f"Implement the following plan:\n{plan}")

    assert suggestions(repo) == []
    assert [step["kind"] for step in repo.json("log")["items"]].count("THINK") == 1


def test_a_choice_of_how_much_to_do_now_is_not_suggested(repo):
    session = Transcript(repo.path).prompt("Cache the product prices")
    session.say("Two options:\n1. A quick fix for now\n2. A rewrite\n\nWhich?").prompt("1")

    assert suggestions(repo) == []


def test_a_refused_command_suggests_nothing_with_or_without_a_reason(repo):
    session = Transcript(repo.path).prompt("Add VAT rounding")
    session.tool("Bash", {"command": "rm -r build"}, DENIED.partition(" To tell")[0], is_error=True)
    session.tool(
        "Bash", {"command": "pip install numpy"}, DENIED + "standard library only", is_error=True
    )

    assert suggestions(repo) == []


def test_a_refused_offer_is_a_rejection(repo):
    session = (
        Transcript(repo.path).prompt("Add VAT rounding").say("numpy is missing. Shall I add it?")
    )
    session.prompt("No, keep to the standard library")

    why = 'the user said "keep to the standard library"'
    assert suggestions(repo) == [
        ("rejection", 'The offer "numpy is missing. Shall I add it?"', why)
    ]


def test_an_instruction_becomes_a_lesson_once_at_the_third_session(repo):
    def instruct(words):
        Transcript(repo.path).prompt(f"Tidy the cart. {words}").prompt(words)
        return suggestions(repo)

    assert instruct("Always use pnpm for installs.") == []
    assert instruct("Never use pnpm for installs.") == []
    assert instruct("use pnpm for installs") == []
    ((kind, _, _),) = instruct("Please always use pnpm for installs!")
    assert kind == "lesson"
    repo.run("forget", repo.json("list")["items"][0]["id"])
    assert instruct("Use pnpm for installs, always.") == []


def test_phrases_alone_are_not_mined(repo):
    session = Transcript(repo.path).prompt("Use a set instead of a list in the cart")
    session.say("I decided to use a set instead of a list. We could revisit it later.")

    assert suggestions(repo) == []


def test_mining_again_adds_nothing_and_confirming_keeps_it(repo):
    Transcript(repo.path).prompt("Implement the following plan:\n# Use JWT\nServers keep no state.")
    suggestions(repo)
    assert "Unconfirmed decision" in repo.lines()
    repo.run("confirm", repo.json("list")["items"][0]["id"])

    repo.run("index", "--rebuild")

    assert [item["suggested"] for item in repo.json("list")["items"]] == [False]
    assert "Decided" in repo.lines()


def test_commits_and_finished_task_lists_are_checkpoints(repo):
    session = Transcript(repo.path).prompt("Add VAT rounding")
    for status in ("pending", "completed", "completed"):
        session.tool("TodoWrite", {"todos": [{"content": "Round VAT", "status": status}]})
    session.bash("git commit -am x", "[main 1a2b3c4] Round VAT per line").say("Done.")
    repo.run("index")

    assert [step["text"] for step in repo.json("log")["items"] if step["checkpoint"]] == [
        "$ git commit -am x → checkpoint: committed Round VAT per line",
        "Finished: Round VAT",
    ]


def test_session_notes(repo):
    for name in ("read.py", "shell.py", "blind.py"):
        repo.write(name)
    session = repo.session()
    session.prompt("Round VAT per line")
    session.read("read.py")
    session.bash("sed -n 1,9p shell.py")
    for name in ("read.py", "shell.py", "blind.py", "new.py", "new.py"):
        session.edit(name)
    session.answer("Done. I'm not sure whether refunds round the same way.")

    assert repo.json("show", session.id[:8])["notes"] == {
        "read": ["read.py", "shell.py"],
        "edited": ["read.py", "shell.py", "blind.py", "new.py"],
        "edited_unread": ["blind.py"],
        "new": ["new.py"],
        "doubts": ["I'm not sure whether refunds round the same way."],
    }
    assert "Edited without reading  blind.py" in repo.run("show", session.id)


@pytest.mark.parametrize(
    ("reason", "count"),
    [("split this into a separate type", 0), ("never touch generated files by hand", 1)],
)
def test_a_denied_edit_is_suggested_only_with_a_rule(repo, reason, count):
    edit = {"file_path": str(repo.path / "types.py"), "old_string": "a", "new_string": "b"}
    session = Transcript(repo.path).prompt("Add VAT rounding")
    session.tool("Edit", edit, DENIED + reason, is_error=True)

    assert len(suggestions(repo)) == count
    assert [step["kind"] for step in repo.json("log")["items"]].count("THINK") == 1


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("Two options:\n1. Restart it with `docker restart db`\n2. A new volume\n\nWhich?", "1"),
        ("Shall I raise the pool size?", "no, keep the pool small for now"),
        (
            "It is the warning.",
            "Implement the following plan:\n# Update the pool warning message\n"
            "Replace the jargon with plain words.",
        ),
    ],
)
def test_what_holds_only_for_the_moment_is_not_suggested(repo, answer, reply):
    Transcript(repo.path).prompt("Find why the database hangs").say(answer).prompt(reply)

    assert suggestions(repo) == []


def test_only_a_tables_bars_are_read_as_separators():
    listed = "Two options:\n1. Run `git log | cat`\n2. Set a pager\n\nWhich?"
    table = "Two options:\n\n| 1. Redis | fast |\n| 2. SQLite | simple |\n\nWhich?"

    assert options.offered(listed)["1"] == "Run `git log | cat`"
    assert options.offered(table)["1"] == "Redis: fast"


@pytest.mark.parametrize(
    ("branch", "days_ago", "is_briefed"),
    [("main", 20, True), ("main", 40, False), ("jwt", 40, True)],
)
def test_the_trunk_stops_briefing_an_old_suggestion_but_keeps_it(
    repo, branch, days_ago, is_briefed
):
    repo.git("checkout", "--quiet", "-B", branch)
    past = Transcript(repo.path, branch=branch, days_ago=days_ago)
    past.prompt("Implement the following plan:\n# Use JWT\nServers keep no state.")

    assert len(suggestions(repo)) == 1
    assert ("Unconfirmed decision" in repo.lines()) == is_briefed
