import os
import subprocess
import time

import pytest

from hindmark.catch_up import run as catch_up
from hindmark.store import catch_up_lock, ledger
from hindmark.upkeep import transcripts
from tests.support.transcript import Transcript
from tests.support.world import faults


@pytest.fixture(autouse=True)
def launching(home, monkeypatch):
    monkeypatch.delenv("HINDMARK_BACKGROUND")


def unsealed(repo):
    with repo.workspace() as workspace:
        return ledger.unsealed(workspace.journal)


def is_running(repo):
    commands = subprocess.run(["ps", "-Aww", "-o", "args="], capture_output=True).stdout
    return f"hindmark.hook.detached {repo.path}".encode() in commands


def test_the_end_of_a_turn_reads_transcripts_and_seals_and_no_process_stays(repo):
    Transcript(repo.path).prompt("Only the transcript has this")
    repo.session().answer("Done")
    repo.wait_for_catch_up()
    assert "Only the transcript has this" in repo.run("log")
    assert (unsealed(repo), faults()) == (0, [])
    deadline = time.monotonic() + 60
    while is_running(repo) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(repo)


def test_a_project_file_cannot_shadow_a_module_of_catch_up(repo, monkeypatch):
    repo.write("json.py", "raise SystemExit")
    monkeypatch.chdir(repo.path)
    repo.session().answer("Done")
    repo.wait_for_catch_up()
    assert unsealed(repo) == 0


def test_a_tool_call_launches_nothing(repo):
    repo.session().read("README.md")
    assert not (repo.store / "catch-up.lock").exists()


def test_a_launch_that_finds_the_lock_held_leaves_a_flag_which_the_holder_honours(repo):
    Transcript(repo.path).prompt("Add VAT to the invoice totals")
    launches = []

    def launch_meanwhile(_):
        if not launches:
            repo.session().answer("Said while catch-up ran")
            launches.append((os.path.exists(catch_up_lock.flag(repo.project)), is_running(repo)))

    catch_up.in_foreground(transcripts.backlogs(repo.project)[0], launch_meanwhile)
    assert launches == [(True, False)]
    assert not os.path.exists(catch_up_lock.flag(repo.project))
    assert unsealed(repo) == 0


def test_catch_up_mends_a_corrupt_journal_with_no_command_run(repo):
    repo.remember("Round half to even")
    (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    repo.session(strict=False).answer("Done")
    repo.wait_for_catch_up()
    assert "Round half to even" in repo.session(HINDMARK_BACKGROUND="0").start()
