import json
import subprocess

import pytest

from tests.support.world import HINDMARK, run_hook


def line(repo, session=None, sent=None):
    """Run from the home folder, as the payload alone must say where the session is."""
    folders = {"current_dir": str(repo.path), "project_dir": str(repo.path)}
    sent = sent or json.dumps({"session_id": session and session.id, "workspace": folders})
    done = subprocess.run(
        [HINDMARK, "status", "--line"], input=sent, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.slow
def test_it_gives_the_thread_its_goal_and_what_needs_attention(repo):
    repo.git("checkout", "-qb", "feat/tax")
    repo.commit("Add tax", {"tax.py": "RATE = 1\n"})
    repo.run("goal", "Round \x1b[31mVAT\nper line")
    repo.remember("The rate is in percent", "--about", "tax.py")
    assert line(repo) == "feat/tax: Round VAT per line · 2 memories\n"

    repo.write("tax.py", "RATE = 0.01\n")
    repo.run("index")
    run_hook(b"not JSON")
    assert line(repo).endswith(" · 2 memories · 1 stale · 1 error: run hindmark doctor\n")


def test_on_the_trunk_each_session_sees_its_own_work(repo):
    sessions = {"Add a refresh endpoint": repo.session(), "Cache the prices": repo.session()}
    for request, session in sessions.items():
        session.prompt(request)
        session.edit(f"{session.id}.py")
        session.answer("Done.")
    repo.run("index")

    for request, session in sessions.items():
        assert line(repo, session) == f"main: {request} · 0 memories\n"
    assert line(repo, repo.session()) == "main · 0 memories\n"


def test_it_creates_no_store_and_says_when_hindmark_is_off(repo, monkeypatch):
    assert line(repo) == line(repo, sent="[not JSON") == "nothing recorded yet\n"
    assert not repo.store.exists()
    monkeypatch.setenv("HINDMARK_ENABLED", "0")
    assert line(repo) == "Hindmark is off\n"


def test_a_failure_is_said_in_the_line(repo):
    repo.remember("Anything")
    (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    assert line(repo) == "Hindmark: file is not a database · run hindmark doctor\n"


def test_an_open_and_silent_pipe_does_not_hold_it_up(repo):
    repo.remember("Anything")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([HINDMARK, "status", "--line"], cwd=repo.path, **pipes) as process:
        assert process.wait(60) == 0
        assert process.stdout.read().decode() == "main · 1 memory\n"


def test_it_counts_as_stale_only_what_list_does(repo):
    repo.commit("Add tax", {"src/tax.py": "RATE = 1\n"})
    repo.run("milestone", "Finished src/tax.py")
    repo.remember("The rate in src/tax.py is in percent")
    repo.write("src/tax.py", "RATE = 0.01\n")
    repo.run("index")
    assert len(repo.texts("--stale")) == 1
    assert line(repo) == "main · 2 memories · 1 stale\n"
