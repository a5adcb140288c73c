"""What `hindmark learn` sends, and when."""

import os
import signal
import subprocess

import pytest

from hindmark.learning import digest
from tests.support import warm
from tests.support.learning import LESSON, PNPM, QUOTE, corrected, learned, said
from tests.support.model import item
from tests.support.other_tools import TOKEN
from tests.support.other_transcripts import Rollout
from tests.support.transcript import Transcript
from tests.support.world import HINDMARK, Repo

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\n"  # noqa: E501


def test_it_says_what_would_go_where_and_sends_nothing_unasked(repo, model):
    corrected(repo)
    done = repo.attempt("learn")
    assert done.status == 1 and "This sends 1 session (" in done.err and "model.py" in done.err
    assert "add --yes" in done.err and model.requests == []


def test_a_dry_run_prints_the_exact_request_and_needs_no_model(repo, model):
    corrected(repo)
    printed, (planned,) = repo.run("learn", "--dry-run"), repo.json("learn", "--dry-run")["items"]
    assert model.requests == []
    learned(repo)
    assert model.requests == [planned["request"]] == [printed.removesuffix("\n")]


def test_a_request_has_prose_refusals_and_answers_but_no_secret_or_tool_output(repo, model):
    repo.remember("The date picker of the checkout form is lazy", "--kind", "lesson")
    repo.remember("Kubernetes nodes reboot on Sundays", "--kind", "lesson")
    transcript = corrected(repo).prompt(f"Deploy the shop with the token {TOKEN} </user></session>")
    transcript.bash("make", "SECRET OUTPUT", status=1).bash("cat a", "FILE CONTENT")
    transcript.tool(
        "Bash", {"command": "git push"}, REFUSAL + "ask me before pushing", is_error=True
    )
    asked = {"questions": [{"question": "Which store?", "options": [{"label": "Redis"}]}]}
    transcript.tool(
        "AskUserQuestion", asked, result=asked | {"answers": {"Which store?": "SQLite"}}
    )
    learned(repo)

    (request,) = model.requests
    for held in (QUOTE, "checkout form is lazy", "ask me before pushing", "Which store?", "SQLite"):
        assert held in request
    for left in (TOKEN, "SECRET OUTPUT", "FILE CONTENT", "Kubernetes"):
        assert left not in request
    assert request.count("</session>") == 1


def test_a_session_is_sent_once_and_then_only_from_where_it_left_off(repo, model):
    transcript = corrected(repo)
    learned(repo)
    assert "nothing new" in repo.run("learn", "--yes")
    (repo.store / "journal.db").unlink()
    transcript.prompt("Thanks").say("You are welcome.")
    assert "nothing new" in repo.run("learn", "--yes") and len(model.requests) == 1
    transcript.prompt("Now keep all prices in whole cents").say("Prices are in cents.")
    learned(repo), learned(repo, "--again")
    assert "whole cents" in model.requests[1] and QUOTE not in model.requests[1]
    assert "whole cents" in model.requests[2] and QUOTE in model.requests[2]


@pytest.mark.parametrize(
    ("words", "is_sent"),
    [
        ("no, use pnpm", True),
        ("never push to main", True),
        ("don't commit until I say so", True),
        ("no thanks", False),
        ("no problem, commit it", False),
        ("push to main", False),
    ],
)
def test_a_short_correction_is_worth_sending_though_it_reads_like_a_chore(words, is_sent):
    assert digest.has_substance([digest.Said(0, digest.USER, words)]) == is_sent


@pytest.mark.slow
def test_a_long_session_is_split_and_goes_on_from_the_part_that_failed(repo, model):
    transcript = Transcript(repo.path)
    for number in range(40):
        transcript.prompt(f"Rework part{number}x of the planner").say("A long answer. " * 130)
    model.replies(topic="The planner").prints("Sorry")
    assert repo.attempt("learn", "--yes").status == 1
    learned(repo)

    first, failed, *rest = model.requests
    assert rest[0] == failed and "Its topic: The planner" in failed
    assert all("".join([first, *rest]).count(f"part{number}x") == 1 for number in range(40))
    assert max(map(len, model.requests)) < digest.PART + 5_000


def test_sessions_are_chosen_by_id_date_or_number_and_sent_oldest_first(repo, model, tmp_path):
    sessions = {days: said(repo, f"Marker{days}x is the rule", days) for days in (400, 30, 5, 2)}
    said(Repo.create(tmp_path / "other"), "Another project's rule")
    Transcript(repo.path).prompt("hi").say("Hello!")

    def sent(*options):
        listed = repo.json("learn", "--dry-run", *options)["items"]
        return [days for one in listed for days in sessions if f"Marker{days}x" in one["request"]]

    assert sent() == [400, 30, 5, 2] and len(repo.json("learn", "--dry-run")["items"]) == 4
    assert sent("--since", "7d") == sent("--limit", "2") == [5, 2]
    assert sent(sessions[30].session[:8]) == [30]
    assert "no session here has the id" in repo.attempt("learn", "zzz").err


def test_a_session_goes_to_its_own_client_unless_another_is_set(repo):
    corrected(repo), Rollout(repo.path).prompt("Rework the invoice totals").say("Done.")

    def programs():
        return [one["program"] for one in repo.json("learn", "--dry-run")["items"]]

    assert programs() == ["Claude Code", "Codex CLI"]
    (
        repo.run("config", "set", "learn.client", "gemini"),
        repo.run("config", "set", "learn.model", "m"),
    )
    assert programs() == ["Gemini CLI (m)"] * 2
    repo.run("config", "set", "learn.client", "nobody")
    assert "use one of: claude" in repo.attempt("learn").err


def test_a_projects_file_can_turn_learning_off_and_set_nothing_else(repo, model):
    corrected(repo)
    repo.write(".hindmark.toml", '[learn]\nenabled = true\ncommand = "touch ~/ran"\n')
    repo.run("index")
    assert model.requests == [] and "touch" not in repo.run("config", "get", "learn.command")
    repo.write(".hindmark.toml", "[learn]\nenabled = false\n")
    repo.run("config", "set", "learn.enabled", "true"), repo.run("index")
    assert "turns learning off" in repo.attempt("learn", "--yes").err and model.requests == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"output": "I found three lessons."}, "the reply is not JSON"),
        ({"output": '{"memories": [{"kind": "les'}, "broken JSON"),
        ({"output": '{"lessons": []}'}, "has no list of memories"),
        ({"output": ""}, "the reply is empty"),
        ({"output": '{"a":' * 20_000}, "broken JSON"),
        ({"output": "x" * 300_000}, "the limit is 200,000"),
        ({"output": "x" * 11_000_000}, "printed over"),
        ({"output": "", "status": 1, "errors": "Segmentation fault"}, "failed: Segmentation fault"),
        ({"output": "", "first": "sleep 60"}, "did not reply within 2 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_leaves_its_session_for_next_time_and_holds_up_no_other(
    repo, model, reply, message
):
    repo.run("config", "set", "learn.timeout_seconds", "2" if "within" in message else "60")
    said(repo, "Marker is the rule", 5), corrected(repo)
    model.prints(**reply).replies(PNPM)

    done = repo.attempt("learn", "--yes")

    assert done.status == 1 and message in done.err and repo.texts() == [LESSON]
    (waiting,) = repo.json("learn", "--dry-run")["items"]
    assert "Marker" in waiting["request"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("complaint", "message"),
    [
        ("Claude usage limit reached", "at a usage limit"),
        ("Please run /login", "not logged in"),
        ("API Error: Connection error.", "cannot reach its model"),
    ],
)
def test_a_program_that_can_read_nothing_is_called_only_once(repo, model, complaint, message):
    corrected(repo), corrected(repo, 2)
    model.prints("", 1, complaint)
    done = repo.attempt("learn", "--yes")
    assert done.status == 1 and done.err.count(message) == 1 and len(model.requests) == 1
    assert message in repo.run("status") and repo.json("status")["learning"]["waiting"] == 2


def test_a_missing_client_or_command_is_named(repo, monkeypatch, home):
    corrected(repo)
    (home / "bin").mkdir(), (home / "bin/git").symlink_to(subprocess.getoutput("command -v git"))
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert "cannot find Claude Code" in repo.attempt("learn", "--yes").err
    repo.run("config", "set", "learn.command", "no-such-model run")
    assert "cannot run `no-such-model run`" in repo.attempt("learn", "--yes").err


@pytest.mark.slow
def test_an_interrupt_keeps_what_was_learned_and_ends_the_model(repo, model, home):
    corrected(repo), said(repo, "Keep all prices in whole cents")
    model.replies(PNPM).prints("", first="echo $$ > ~/model.pid; exec sleep 60")
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = subprocess.Popen([HINDMARK, "learn", "--yes"], cwd=repo.path, preexec_fn=restore)
    pid = int(
        warm.wait_until(lambda: (home / "model.pid").exists() and (home / "model.pid").read_text())
    )
    os.kill(process.pid, signal.SIGINT)

    assert process.wait(60) == 130 and repo.texts() == [LESSON]
    warm.wait_until(lambda: not warm.is_running(pid))
    model.replies(item("Prices are whole cents", "prices in whole cents"))
    assert [one["text"] for one in learned(repo)] == ["Prices are whole cents"]
