"""Learning by itself, and set-up's question about it."""

import subprocess

import pytest

from hindmark import clock
from tests.support import warm
from tests.support.learning import LESSON, PNPM, QUOTE, corrected, said
from tests.support.other_transcripts import Rollout
from tests.support.transcript import Transcript
from tests.support.world import HINDMARK, Repo

pytestmark = pytest.mark.slow


@pytest.fixture
def on(repo, model):
    repo.run("config", "set", "learn.enabled", "true")


@pytest.fixture
def later(monkeypatch):
    def move(hours, now=clock.now):
        monkeypatch.setattr(clock, "now", lambda: now() + int(hours * clock.HOUR))

    return move


def talk(repo, **variables):
    session = repo.session(**variables)
    session.start(), session.prompt("Add a date picker to the checkout form")
    (
        session.answer("I will run npm install."),
        session.prompt(f"No, {QUOTE}."),
        session.answer("Done."),
    )
    return session


def test_with_learning_off_no_model_is_ever_called(repo, model):
    corrected(repo), talk(repo).end()
    assert "Learning is off" in repo.run("setup", "--yes")
    repo.run("index"), repo.attempt("doctor", "--fix")
    assert model.requests == [] and "off; 2 sessions not read yet" in repo.run("status")


def test_a_session_that_ends_is_learned_from_and_the_user_is_told_once(repo, model, on):
    model.replies(PNPM)
    talk(repo).end()
    ending = repo.session(processes=True, HINDMARK_BACKGROUND="1")
    ending.end()
    warm.wait_until(lambda: repo.texts() == [LESSON])
    repo.wait_for_catch_up()

    notices = []
    for session in (repo.session(), repo.session()):
        session.start()
        notices.append(session.reply["systemMessage"])
    assert f'\nLearned: "{LESSON}". `hindmark review`' in notices[0] and "Learned" not in notices[1]
    facts = repo.json("status")["learning"]
    assert (facts["waiting"], facts["spent_today"]) == (0, len(model.requests[0]))


def test_a_running_session_waits_until_it_is_idle(repo, model, on, later):
    talk(repo), repo.run("index")
    assert model.requests == []
    later(1), repo.run("index")
    assert len(model.requests) == 1


def test_trivial_and_unattended_sessions_cost_no_call(repo, model, on):
    Transcript(repo.path).prompt("hi").say("Hello! " * 100)
    Transcript(repo.path).prompt("Fix the typo in the invoice heading").say("Fixed.")
    talk(repo, CLAUDE_CODE_SESSION_ATTENDED="0").end()
    orders = "You are a release bot. Write the notes for the next version. " * 9
    Transcript(repo.path).prompt(orders, entrypoint="sdk-cli").say("Written.")
    Rollout(repo.path, 600, source="exec").prompt(orders).say("Written.")
    repo.run("index")
    assert model.requests == []
    Transcript(repo.path).prompt("Never use npm in this repository").say("OK"), repo.run("index")
    assert len(model.requests) == 1


def test_the_daily_budget_is_the_machines_and_goes_to_the_newest(repo, model, on, later, tmp_path):
    other = Repo.create(tmp_path / "other")
    for days in (2, 3, 4):
        said(repo, f"Marker{days}x is the rule", days)
    said(other, "Marker9x is the rule")
    repo.run("config", "set", "learn.daily_characters", "5500")
    repo.run("index"), other.run("index")
    assert ["Marker3x" in model.requests[0], "Marker2x" in model.requests[-1]] == [True, True]
    assert len(model.requests) == 2

    other.run("learn", "--yes")  # by hand, outside the budget
    later(25), repo.run("index")
    assert len(model.requests) == 4 and "Marker4x" in model.requests[3]


def test_it_backs_off_at_a_usage_limit(repo, model, on, later):
    corrected(repo), corrected(repo, 2)
    model.prints("", 1, "429 rate limit").prints("", 1, "429 rate limit")
    counts = []
    for hours in (0, 0.5, 1.1, 2.5, 3.2):
        later(hours), repo.attempt("index")
        counts.append(len(model.requests))
        assert ("paused until" in repo.run("status")) == (hours < 3)
    assert counts == [1, 1, 2, 2, 4]


def test_a_session_that_keeps_failing_is_given_up_and_holds_up_no_other(repo, model, on, later):
    said(repo, "Marker is the rule", 5), corrected(repo)
    model.prints("No").replies(PNPM).prints("No").prints("No")
    for hours in (0, 0.1, 30, 60, 90):
        later(hours), repo.attempt("index")
    assert len(model.requests) == 4 and repo.texts() == [LESSON]


def test_the_machine_makes_one_call_at_a_time(repo, model, on, tmp_path, home):
    places = [repo, repo, Repo.create(tmp_path / "other")]
    corrected(places[0]), corrected(places[2])
    for _ in range(2):
        model.prints(
            '{"memories": []}', first="mkdir ~/busy || touch ~/clash; sleep 1; rmdir ~/busy"
        )
    for process in [subprocess.Popen([HINDMARK, "index"], cwd=place.path) for place in places]:
        assert process.wait(120) == 0
    assert len(model.requests) == 2 and not (home / "clash").exists()


def test_it_cannot_set_itself_off(repo, model, on, home):
    corrected(repo)
    again = f"cd {repo.path}; export HINDMARK_ENABLED=1; {HINDMARK} index; {HINDMARK} learn --yes 2>~/said"
    model.prints('{"memories": []}', first=again)
    repo.run("index")
    assert "cannot be started by the program" in (home / "said").read_text()
    said(Repo(home / ".cache/hindmark/learning"), "A client that keeps transcripts left this")
    assert "1 session in 1 project" in repo.run("index") and len(model.requests) == 1


def test_setup_with_learn_consents_and_ends_with_what_was_learned(repo, model):
    for days in range(1, 8):
        corrected(repo, days)
    model.replies(PNPM)
    shown = repo.run("setup", "--yes", "--learn")
    assert "uses your plan" in shown and f'You said: "{QUOTE}"' in shown
    assert "Earlier sessions follow" in " ".join(shown.split())
    assert len(model.requests) == 5 and repo.json("status")["learning"]["enabled"]


@pytest.mark.parametrize(("answers", "calls"), [("n", 0), ("yn", 0), ("yy", 1)])
def test_setup_asks_once(repo, model, monkeypatch, answers, calls):
    corrected(repo), repo.run("config", "set", "across_projects", "false")
    typed = iter(answers)
    monkeypatch.setattr("hindmark.cli.output.can_ask", lambda yes: True)
    monkeypatch.setattr("hindmark.cli.output.ask", lambda q: next(typed) if "Learn" in q else "")
    assert "model.py" in repo.run("setup") and "uses your plan" not in repo.run("setup")
    assert (len(model.requests), repo.json("status")["learning"]["enabled"]) == (
        calls,
        answers != "n",
    )
