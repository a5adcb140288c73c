"""How a session ended is told only as far as the record shows it."""

import pytest

from hindmark import shell
from hindmark.bank import state
from hindmark.capture import answers, requests, test_runs
from hindmark.store import meta
from tests.briefing.test_three_lines import GREEN, RED, work
from tests.support.transcript import Transcript


def ended(repo):
    repo.run("index")
    return repo.json("search", "refresh endpoint", "--kind", "session")["items"][0]["ended"]


def test_words_in_an_answer_give_no_label(repo):
    work(
        repo, answer="All tests pass. Partial refunds are blocked until the endpoint answers."
    ).end()
    assert ended(repo).startswith("All tests pass")


@pytest.mark.parametrize(("days_ago", "is_cut"), [(0.001, False), (1, True)])
def test_a_transcript_that_may_still_grow_is_not_cut_short(repo, days_ago, is_cut):
    Transcript(repo.path, days_ago=days_ago).prompt("Add a refresh endpoint").edit("a.py")
    assert ended(repo).startswith("[cut short]") == is_cut
    assert ("stopped mid-turn" in repo.run("brief")) == is_cut


def test_a_running_session_is_not_cut_short(repo):
    work(repo).prompt("Document the refresh endpoint")
    assert "[" not in ended(repo)


@pytest.mark.parametrize(
    "command",
    [
        "/tmp/shop-test enable",
        "./bin/load-test",
        "node smoke-test.js",
        "cargo run --bin a-test",
        "npm run load-test",
        "make smoke-test",
    ],
)
def test_a_program_is_not_a_test_suite_for_its_name(command):
    assert test_runs.judge(shell.parse(command), "Error: no such user", True) is None
    assert not test_runs.is_founded({"command": command, "passed": False})


@pytest.mark.slow
@pytest.mark.parametrize(
    "whole",
    [
        "pytest tests/",
        "pytest -n auto --tb short",
        "./scripts/test",
        "bash run_tests.sh",
        "make test-all",
    ],
)
def test_a_passing_run_of_the_whole_suite_clears_a_failure(repo, whole):
    transcript = Transcript(repo.path).prompt("Add a refresh endpoint")
    transcript.bash("./bin/auth-test", RED, 1).say("It fails.")
    assert ended(repo).startswith("[tests failing]")
    transcript.bash("pytest tests/cart", GREEN).say("The cart is fine.")
    assert ended(repo).startswith("[tests failing]")
    transcript.bash(whole, GREEN).say("It works.")
    assert ended(repo) == "It works"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("I added the refresh endpoint and documented key rotation.", []),
        ("Done. Everything is in place.", []),
        ("All three are done.", []),
        ("Everything is implemented and the tests pass. Want me to commit?", []),
        ("Fixed a typo first.", ["Add the refresh endpoint", "Document key rotation"]),
        ("Done with the refresh endpoint.", ["Document key rotation"]),
        ("Added the refresh endpoint.", ["Document key rotation"]),
        ("Added the refresh endpoint. I did not document key rotation.", ["Document key rotation"]),
        ("I am reading the router.", ["Add the refresh endpoint", "Document key rotation"]),
    ],
)
def test_next_leaves_out_the_tasks_that_the_agent_said_it_did(repo, answer, left):
    names = ["Add the refresh endpoint", "Document key rotation"]
    transcript = Transcript(repo.path).prompt("Move to JWT logins")
    transcript.tool("TodoWrite", {"todos": [{"content": name} for name in names]})
    transcript.edit("a.py").say(answer)
    repo.run("index")
    assert [name for name in names if name in repo.lines()["Next"]] == left


def test_a_reply_to_another_agent_does_not_use_up_what_remains(repo):
    transcript = Transcript(repo.path).prompt("Add a refresh endpoint").edit("a.py")
    transcript.say("Added the refresh endpoint. Next: rotate the keys.")
    transcript.prompt('<cross-session-message from="a">Hello</cross-session-message>').say("Noted.")
    repo.run("index")
    assert repo.lines()["Next"] == "rotate the keys"


@pytest.mark.parametrize(
    "answer",
    [
        "Which store should I use?\n\n- Redis\n- SQLite",
        "Which store should I use? The options:\n\n- Redis\n- SQLite",
        "Which store should I use?\n\nThe options:\n\n- Redis\n- SQLite",
        "Which store should I use?\n\n- Redis\n- SQLite\n\nEither is quick to set up.",
        "Which store should I use?\n\n1. Redis\n   Fast, but a server.\n2. SQLite\n   One file.",
    ],
)
def test_a_question_is_found_before_its_list(answer):
    asked = answers.question(f"Added the cache.\n\n{answer}")
    assert asked.startswith("Which store should I use?") and asked.endswith("Redis / SQLite")


def test_a_heading_over_a_list_is_no_question():
    assert not answers.question("## What changed?\n\n- The cache\n- The keys\n\nAll tests pass.")


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_the_outcome_is_the_change_and_not_the_advice(gap):
    subject = requests.topic_words("The nightly deploy job keeps getting killed on slow runners")
    change = (
        "Raised the timeout from 20m to 45m, which is well over the longest of the last thirty runs"
    )
    advice = (
        "If you still hit it, consider splitting the nightly deploy job into one part for each"
        " region, or moving it off the slow runners, since those get killed first under load."
    )
    assert answers.outcome(f"Done. {change}.{gap}{advice}", subject).startswith(change)


def test_a_bare_reply_is_no_request(repo):
    Transcript(repo.path).prompt("yes").edit("a.py").say("Added the refresh endpoint.")
    repo.run("index")
    assert "yes" not in repo.run("brief")
    assert repo.json("search", "refresh", "--kind", "session")["items"][0]["asked"] == ""


def test_a_reply_goes_with_the_question_that_it_answered(repo):
    session = work(
        repo, answer="Added it. The changelog has typos. Shall I correct the changelog typos?"
    )
    session.prompt("yes")
    session.edit("CHANGELOG.md")
    session.answer("Corrected three typos.")
    assert repo.lines()["In progress"].startswith('"yes" to "Shall I correct the changelog typos?"')


def test_so_does_a_choice(repo):
    session = work(repo, answer="Added it.\n\nWhich licence?\n\n1. The MIT licence\n2. The GPL")
    session.prompt("1")
    session.edit("LICENSE")
    session.answer("Wrote the licence.")
    assert repo.lines()["In progress"].startswith("of the options offered, chose The MIT licence")


PHASES = """
## Phase 1: Accounts
- [x] Sign-up
- [x] Log-in

## Phase 2: Billing
- [x] Prices
- [~] Invoices
- [ ] Refunds
"""


@pytest.mark.parametrize(
    "legend",
    [
        "- [ ] Waiting\n- [~] Under way\n",
        "## Status legend\n- [ ] Waiting\n- [~] Under way\n- [x] Over\n",
        "## Legend\n- `[ ]` Waiting\n- `[~]` Under way\n",
        "## Legende\n- [ ] Offen\n- [~] Läuft\n",
        "**Key:**\n- ⬜ Waiting\n- 🔄 Under way\n- ⏸ Put off\n",
        "## Phase 0: Plans (complete)\n- Sketches\n",
        "## Status\n- [ ] Not started\n- [x] Done\n",
    ],
)
def test_a_legend_and_a_finished_phase_say_nothing_of_the_present(legend):
    assert state.summary_of_text(f"# Shop\n\n{legend}{PHASES}") == {
        "phase": ["Phase 2: Billing"],
        "focus": ["Invoices"],
        "next": ["Refunds"],
        "more": {},
    }


def test_a_legend_may_come_last_and_the_marks_may_be_emoji():
    text = (
        "## Phase 2: Billing\n- 🔄 Invoices\n- ⬜ Refunds\n\n## Legend\n- ⬜ Waiting\n- 🔄 Begun\n"
    )
    found = state.summary_of_text(text)
    assert (found["focus"], found["next"]) == (["Invoices"], ["Refunds"])


def test_a_short_list_of_tasks_is_no_legend():
    assert state.summary_of_text("## API key\n- [ ] Rotate it\n")["focus"] == ["Rotate it"]
    assert state.summary_of_text("# Shop\n- [x] Prices\n- [~] Invoices\n")["focus"] == ["Invoices"]


@pytest.mark.parametrize(
    "line",
    [
        "Blockers: None",
        "Blockers: None (CI is fixed)",
        "Active blockers: none",
        "No blockers, all good",
        "There are no blockers.",
    ],
)
def test_having_no_blocker_is_not_one(line):
    found = state.summary_of_text(f"## Blockers\n- {line}\n- None of the mirrors answer\n")
    assert found["blockers"] == ["None of the mirrors answer"]


def test_notes_name_files_outside_the_worktree_and_only_new_files_as_new(repo, tmp_path):
    transcript = Transcript(repo.path).prompt("Tidy the shop").bash("git rm old.py")
    transcript.tool("Edit", {"file_path": f"{tmp_path}/lib.py", "old_string": "a"})
    transcript.tool("Write", {"file_path": f"{repo.path}/fresh.py"}, result={"type": "create"})
    repo.run("index")
    notes = repo.json("show", transcript.session)["notes"]
    assert notes["edited"] == ["old.py", f"{tmp_path}/lib.py", "fresh.py"]
    assert notes["new"] == ["fresh.py"]


def test_another_threads_briefing_has_its_own_state_file_and_uncommitted_files(repo):
    repo.commit("Plan", {"PROGRESS.md": "## Next\n- Tidy main\n"})
    there = repo.worktree("feat/jwt")
    work(there).end()
    there.write("PROGRESS.md", "## Next\n- Rotate the keys\n")

    lines = repo.lines("--thread", "feat/jwt")
    assert lines["Next"] == "Rotate the keys" and "uncommitted: refresh.py" in lines["In progress"]

    there.commit("Add the endpoint")
    repo.git("worktree", "remove", str(there.path))
    assert repo.lines("--thread", "feat/jwt")["Next"] == "Rotate the keys"


def test_states_from_earlier_rules_are_worked_out_again(repo):
    work(repo).end()
    repo.run("index")
    with repo.workspace() as workspace, workspace.journal.transaction():
        workspace.journal.run("UPDATE states SET state = json_set(state, '$.topic', 'Wrong')")
        workspace.journal.remove(meta.STATES_INFERRED)
    assert repo.lines()["Phase"] == "Add a refresh endpoint (main)"
