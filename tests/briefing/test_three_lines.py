import os

import pytest

from tests.support.transcript import Transcript
from tests.support.world import labelled

RED, GREEN = "== 2 failed, 3 passed in 1s ==", "== 5 passed in 1s =="


def work(
    repo,
    request="Add a refresh endpoint",
    answer="Added the endpoint.",
    name="refresh.py",
    **options,
):
    session = repo.session(**options)
    session.start()
    session.prompt(request)
    session.edit(name)
    session.answer(answer)
    return session


def test_phase_takes_the_goal_then_the_plan_then_the_branch_then_the_prompt(repo):
    repo.git("checkout", "-qb", "feat/jwt")
    session = work(repo)
    assert repo.lines()["Phase"] == "Add a refresh endpoint (feat/jwt)"
    repo.commit("Add JWT middleware")
    assert repo.lines()["Phase"] == "Add JWT middleware (feat/jwt, 1 commit ahead of main)"
    repo.git("commit", "--amend", "-qm", "Add middleware")
    assert repo.lines()["Phase"].startswith("jwt: Add middleware (")
    session.prompt("Implement the following plan:\n\n# Plan: Stateless logins")
    assert repo.lines()["Phase"].startswith("Stateless logins (")
    repo.run("goal", "Move auth to JWT")
    assert repo.lines()["Phase"].startswith("Move auth to JWT (")


def test_turns_between_the_request_and_the_last_one_are_not_told_as_the_latest(repo):
    session = work(repo)
    question = "What is the state of the expiry suite?"
    for prompt, answer in ((question, "Two tests fail."), ("push it", "Pushed the branch.")):
        session.prompt(prompt)
        session.answer(answer)

    lines = repo.lines()
    assert "Pushed the branch" in lines["In progress"] and "Two tests fail" in lines["In between"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "chore", ["fix the lint errors", "review the PR", "merge main", "push it", "do both please"]
)
def test_a_chore_replaces_neither_the_phase_nor_what_is_next(repo, chore):
    session = work(repo, answer="Added the endpoint. Next: rotate keys.")
    for one in (session, repo.session()):
        one.prompt(chore)
        one.answer("All done.")

        lines = repo.lines()
        assert (lines["Phase"], lines["Next"]) == ("Add a refresh endpoint (main)", "rotate keys")


def test_a_question_does_not_take_the_requests_outcome(repo):
    session = work(repo, "Add a refresh endpoint for mobile clients")
    session.prompt("Cache the signing keys")
    session.answer("Cached the keys.")
    session.prompt("what is a kid?")
    session.answer("It names the key.")

    progress = repo.lines()["In progress"]
    assert progress.startswith('"Cache the signing keys" → Cached the keys;')
    assert 'then "what is a kid?" → It names the key' in progress


def test_a_red_run_is_outdated_by_edits_and_cleared_by_a_green_one(repo):
    session = work(repo)
    session.bash("pytest tests/auth | tail", RED)
    assert "`pytest tests/auth` failed just now (2 failed)" in repo.lines()["In progress"]
    session.edit("refresh.py")
    session.bash("pytest tests/cart", GREEN)
    assert "(2 failed; outdated: edited since)" in repo.lines()["In progress"]
    later = repo.session()
    later.prompt("run the tests")
    later.bash("pytest", GREEN)
    assert "failed" not in repo.lines()["In progress"]


def test_a_persons_edit_outdates_a_run_too(repo):
    work(repo).bash("pytest", RED, status=1)
    edited = repo.write("refresh.py")
    os.utime(edited, (edited.stat().st_atime, edited.stat().st_mtime + 60))

    assert "outdated" in repo.lines()["In progress"]


def test_an_offer_to_commit_goes_once_git_shows_it_done(repo):
    work(repo, answer="Added the endpoint. Want me to commit?")
    repo.write("unrelated.txt")
    lines = repo.lines()
    assert lines["Next"] == "Waiting on you: Want me to commit?"
    assert "uncommitted: refresh.py (" in lines["In progress"]

    repo.commit("Add refresh")

    lines = repo.lines()
    assert lines["In progress"].startswith("nothing; finished: Added the endpoint")
    assert lines["Next"] == "nothing was left open"


def test_stashed_work_is_not_called_finished(repo):
    work(repo, answer="The endpoint is drafted.")
    repo.git("stash", "--include-untracked")

    lines = repo.lines()
    assert "finished" not in lines["In progress"]
    assert lines["Next"] == "unknown"


def test_next_holds_todos_tasks_and_what_the_answer_left(repo):
    session = work(repo)
    todos = [
        {"content": "Write docs", "status": "pending"},
        {"content": "Add route", "status": "completed"},
    ]
    session.tool("TodoWrite", {"todos": todos})
    session.answer("Next: rotate keys.\n\nShould tokens last an hour?")
    todo = repo.remember("Load-test it", "--kind", "todo")

    expected = "Write docs; rotate keys; Waiting on you: Should tokens last an hour?"
    assert repo.lines()["Next"] == f"Load-test it ({todo[:8]}); {expected}"
    repo.run("done", todo)
    assert repo.lines()["Next"] == expected


def test_the_clients_recap_counts_and_its_summary_record_does_not(repo):
    session = Transcript(repo.path).record("summary", summary="Another session's title")
    session.prompt("Add a refresh endpoint").say("Added it.")
    session.record(
        "system", subtype="away_summary", content="Adding refresh. Next: wire up the UI."
    )
    repo.run("index")

    assert repo.lines()["Next"] == "wire up the UI"
    assert "Another" not in repo.run("brief")


def test_an_interrupted_turn_says_so(repo):
    session = Transcript(repo.path, days_ago=3).prompt("Add a refresh endpoint").say("Let me look.")
    session.prompt("[Request interrupted by user]")
    repo.run("index")

    assert repo.lines()["In progress"].endswith("(3 days ago, interrupted by the user)")


def test_state_on_the_trunk_fades_but_not_on_a_branch(repo):
    repo.git("branch", "feat/a")
    for branch in ("main", "feat/a"):
        Transcript(repo.path, branch=branch, days_ago=8).prompt("Add paging support").say(
            "Half done. Next: sort."
        )
    repo.run("index")

    assert repo.lines() == {"Last done": '"Add paging support" → Half done (8 days ago)'}
    assert repo.lines("--thread", "feat/a")["Next"] == "sort"


def test_work_goes_to_the_branch_that_is_cut_for_it(repo):
    session = (
        Transcript(repo.path).prompt("Add VAT to the cart total").edit("cart.py").say("Added VAT.")
    )
    session.prompt("commit that on a new branch")
    session.bash("git checkout -b feat/vat && git commit -qam VAT").say(
        "Committed."
    )  # gitBranch lags
    repo.git("branch", "feat/vat")
    repo.run("index")

    assert repo.lines("--thread", "feat/vat")["Phase"] == "Add VAT to the cart total (feat/vat)"
    assert repo.lines() == {}


def test_carrying_on_keeps_the_phase_and_retires_the_earlier_session(repo):
    work(repo, answer="Drafted it. Next: add expiry.").end()
    work(repo, "continue", "Added expiry. Next: rotate keys.", "expiry.py").end()

    lines = repo.lines()
    assert (lines["Phase"], lines["Next"]) == ("Add a refresh endpoint (main)", "rotate keys")
    assert "uncommitted: expiry.py, refresh.py" in lines["In progress"]
    assert "Also unfinished" not in lines


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "name", "goes_on"),
    [
        ("Make old tokens expire after an hour", "refresh.py", True),
        ("Rate-limit the refresh endpoint", "refresh.py", True),
        ("Now add the expiry of tokens", "expiry.py", True),
        ("Count the tokens in a prompt", "count.py", False),
        ("Switch the logs to JSON", "refresh.py", False),
    ],
)
def test_a_new_request_retires_only_the_session_that_it_goes_on_with(repo, asked, name, goes_on):
    first = Transcript(repo.path, days_ago=2).prompt("Add a refresh endpoint")
    first.edit("refresh.py").edit("routes.py").bash("pytest", RED, 1).say("Next: add token expiry.")
    Transcript(repo.path).prompt(asked).edit(name).say("Done.")
    for edited in ("refresh.py", "routes.py", name):
        repo.write(edited)
    repo.run("index")

    lines = repo.lines()
    assert ("Also unfinished" not in lines) == goes_on
    heir = lines["In progress" if goes_on else "Also unfinished"]
    assert "routes.py" in heir and "`pytest` failed" in heir


def test_a_running_session_is_not_retired(repo):
    work(repo, answer="Next: add token expiry.", CLAUDE_PID=str(os.getpid()))
    work(repo, "Make old tokens expire after an hour").end()

    assert "running" in repo.lines()["Also unfinished"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "is_error"),
    [
        ('API Error: 500 {"type":"error","error":{"type":"api_error"}}', True),
        ("API Error: Connection error.", True),
        ("[API Error: got status: 429 Too Many Requests]", True),
        ("Invalid API key · Please run /login", True),
        ("API Error: 500 came from the proxy, which I restarted.", False),
        ("Invalid API key errors now give a 401.", False),
    ],
)
def test_a_clients_error_is_not_quoted_as_the_answer(repo, said, is_error):
    Transcript(repo.path).prompt("Add a refresh endpoint").edit("refresh.py").say(said)
    repo.run("index")

    progress = repo.lines()["In progress"]
    assert ("API" not in progress, "stopped mid-turn" in progress) == (is_error, is_error)
    assert ("API" not in repo.json("search", "refresh")["items"][0]["ended"]) == is_error


def test_each_way_of_starting_gets_the_right_sessions_lines(repo):
    first = work(repo, "Build the invoice page", name="invoice.py", CLAUDE_PID=str(os.getpid()))
    work(repo, "Build the search page", name="search.py").end()

    fresh = labelled(repo.session().start())
    assert "search" in fresh["Phase"]
    assert "invoice" in fresh["Also unfinished"] and "running" in fresh["Also unfinished"]
    for source in ("resume", "compact"):
        own = first.start(source)
        assert "invoice" in own and "search" not in own
    first.end("clear")
    assert "invoice" in labelled(repo.session(CLAUDE_PID=str(os.getpid())).start("clear"))["Phase"]


def test_at_most_three_other_sessions_are_named(repo):
    for number in range(6):
        Transcript(repo.path, days_ago=number + 0.5).prompt(f"Build report{number} page").say(
            "Next: style it."
        )
    repo.run("index")

    others = repo.lines()["Also unfinished"].splitlines()
    assert [line.split()[1] for line in others] == ["report1", "report2", "report3"]


def test_ready_to_commit_lasts_only_until_the_next_turn_or_the_commit(repo):
    session = work(repo, answer="Added the endpoint. Ready for you to commit.")
    assert repo.lines()["Next"] == "Waiting on you: Ready for you to commit"
    repo.commit("Add refresh")
    assert repo.lines()["Next"] == "nothing was left open"

    session = work(repo, "Cache the signing keys", "Cached them. Ready to merge.", "keys.py")
    session.prompt("merge it")
    session.answer("Merged.")
    assert "Ready" not in repo.lines()["Next"]


def test_a_go_ahead_that_got_no_answer_is_kept(repo):
    session = Transcript(repo.path, days_ago=3).prompt("Add a refresh endpoint")
    session.say("It needs a new table. Shall I create it?").prompt("yes, go ahead")
    repo.run("index")

    lines = repo.lines()
    assert '"yes, go ahead" to "It needs a new table. Shall I create it?"' in lines["In progress"]
    assert lines["Next"] == "the last request was left without an answer"


def test_a_request_that_the_next_prompt_cut_off_is_told_once(repo):
    session = (
        Transcript(repo.path).prompt("Add a refresh endpoint").prompt("Add a refresh endpoint")
    )
    session.prompt("Cache the signing keys").say("Cached the keys.")
    repo.run("index")

    assert repo.lines()["Before that"] == '"Add a refresh endpoint"'


def test_a_yes_or_no_question_is_given_no_options(repo):
    work(repo, answer="It can fail in two ways:\n1. Expiry\n2. Replay\n\nShall I write tests?")

    assert repo.lines()["Next"] == "Waiting on you: Shall I write tests?"


def test_a_session_without_an_opening_prompt_is_known_by_its_first_answer(repo):
    session = Transcript(repo.path).say("Moved the logs to one file.")
    session.prompt("did we fix the stale comment?").say("Yes.")
    repo.run("index")

    assert "Moved the logs to one file" in repo.lines()["Phase"]
