import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.health import assert_no_process_lingers, assert_whole
from tests.support.world import HINDMARK, faults

pytestmark = pytest.mark.slow

WRITER = """
import os, sys
from hindmark.cli import main
os.environ["CLAUDE_CODE_SESSION_ID"] = session = sys.argv[1]
sys.exit(max(main.run(["remember", f"{session} says {n}", "--json"]) for n in range(int(sys.argv[2]))))
"""


def start(command, repo):
    return subprocess.Popen(
        command, cwd=repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def outcomes(processes):
    return {(process.communicate()[1], process.returncode) for process in processes}


@pytest.mark.parametrize(("worktrees", "notes"), [(2, 25), (4, 13)])
def test_four_writers_in_each_worktree_of_a_new_store_lose_nothing_while_catch_up_runs(
    repo, worktrees, notes
):
    branches = ("tax", "cart", "auth")[: worktrees - 1]
    places = {"main": repo} | {name: repo.worktree(name) for name in branches}
    writers = [
        start([sys.executable, "-c", WRITER, f"{branch}{number}", str(notes)], place)
        for branch, place in places.items()
        for number in range(4)
    ]
    for place in [*places.values()] * 2:
        place.session(HINDMARK_BACKGROUND="1", strict=False).answer("Done")
        place.run("index")
    assert outcomes(writers) == {(b"", 0)}
    assert_no_process_lingers()
    items = repo.json("list", "--all")["items"]
    assert Counter((i["session"], i["thread"], i["text"].split()[0]) for i in items) == {
        (f"{branch}{n}", branch, f"{branch}{n}"): notes for branch in places for n in range(4)
    }
    # A hook does not wait long for its turn: it leaves its step in the spool, and logs that.
    assert {fault["error"] for fault in faults()} <= {"TimeoutError"}
    with repo.workspace() as workspace:
        assert workspace.journal.column("PRAGMA integrity_check") == ["ok"]
    assert list(repo.store.glob("*.damaged-*")) == []
    assert_whole(repo, [item["text"] for item in items])


def test_hooks_that_race_to_create_a_store_keep_every_step_on_one_thread(repo):
    repo.git("checkout", "-qb", "feat/tax")
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda n: repo.session(strict=False).prompt(f"Request {n}"), range(24)))
    assert sorted(i["text"] for i in repo.json("log")["items"]) == sorted(
        f"Request {n}" for n in range(24)
    )
    assert [i["name"] for i in repo.json("thread", "list")["items"]] == ["feat/tax", "main"]


def test_the_same_thing_said_at_once_is_stored_once(repo):
    racers = [start([HINDMARK, "remember", "Round half to even"], repo) for _ in range(4)]
    assert outcomes(racers) == {(b"", 0)}
    assert repo.texts() == ["Round half to even"]


def test_commands_that_meet_the_same_damage_at_once_all_succeed(repo):
    repo.remember("Said before")
    (repo.store / "journal.db").write_bytes(b"rubbish" * 1000)
    racers = [start([HINDMARK, "remember", f"Note {n}", "--json"], repo) for n in range(4)]
    assert outcomes(racers) == {(b"", 0)}
    assert len(repo.texts()) == 5
    assert len(list(repo.store.glob("journal.db.damaged-*[0-9a-f]"))) == 1
