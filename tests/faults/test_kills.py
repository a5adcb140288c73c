import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from tests.support import doomed
from tests.support.health import assert_no_process_lingers, assert_whole, user_data
from tests.support.transcript import Transcript

pytestmark = pytest.mark.slow


def remember(repo, point, text):
    return doomed.run(doomed.COMMAND, point, "remember", text, cwd=repo.path)


def prompts(repo):
    steps = repo.json("log", "--limit", "10000")["items"]
    return Counter(step["text"] for step in steps if step["kind"] == "PROMPT")


def test_a_kill_while_remembering_and_sealing_loses_and_doubles_nothing(repo):
    repo.remember("First")
    kept, killed = ["First", "Second"], []
    for point in doomed.points(remember(repo, 0, "Second")):
        (kept if remember(repo, point, f"Doomed {point}") else killed).append(f"Doomed {point}")
        kept.append(f"After {point}")
        repo.remember(kept[-1])

    assert len(killed) > 3
    assert_no_process_lingers()
    assert_whole(repo, kept, possible=killed)


def test_a_kill_while_the_stores_are_first_made_leaves_them_usable(repo):
    killed = 0
    for point in doomed.points(remember(repo, 0, "Doomed")):
        shutil.rmtree(repo.store, ignore_errors=True)
        shutil.rmtree(user_data(), ignore_errors=True)
        killed += remember(repo, point, "Doomed") is None
        repo.remember("After")
        assert_whole(repo, ["After"], possible=["Doomed"])
    assert killed > 3


def test_catch_up_that_is_killed_again_and_again_stores_each_step_once(repo):
    asked, killed = [], 0

    def catch_up(point):
        asked.append(f"Round the price of item{point} to cents")
        Transcript(repo.path).prompt(asked[-1]).edit("tax.py").say("Rounded it.")
        return doomed.run(doomed.COMMAND, point, "index", cwd=repo.path)

    repo.remember("First")
    repo.run("index")
    for point in doomed.points(catch_up(0)):
        killed += catch_up(point) is None
        repo.run("index")
        assert [hit["kind"] for hit in repo.json("search", f'"item{point}"')["items"]] == [
            "session"
        ]

    assert killed > 3
    assert_whole(repo, ["First"])
    assert prompts(repo) == Counter(asked)


def test_a_killed_hook_costs_at_most_its_own_step(repo):
    def hook(point):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(repo.path)}
        sent = json.dumps(payload | {"prompt_id": str(point), "prompt": f"Doomed {point}"})
        return doomed.run(doomed.HOOK, point, "claude", stdin=sent.encode())

    repo.remember("First")
    repo.session().prompt("Before")
    tried = doomed.points(hook(0))
    for point in tried:
        hook(point)
        repo.session().prompt(f"After {point}")

    found = prompts(repo)
    assert set(found.values()) == {1} and all(f"After {point}" in found for point in tried)
    assert not all(f"Doomed {point}" in found for point in tried)


_MIGRATING = """
import _sqlite3
from hindmark.store import database, journal_schema

def connect(*arguments, connect=_sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: watch(None, "c_call", os.fsync))  # at each statement
    return connection

_sqlite3.connect = connect
NEXT = "CREATE TABLE copies AS SELECT * FROM events; DELETE FROM events; " \\
    "INSERT INTO events SELECT * FROM copies"
"""


def test_a_killed_migration_is_either_whole_or_not_begun(repo, tmp_path):
    repo.remember("First")
    call = "database.Database(sys.argv[1], (*journal_schema.MIGRATIONS, NEXT)).close()"

    def migrate(point):
        path = shutil.copy(repo.store / "journal.db", tmp_path / f"{point}.db")
        return path, doomed.run((_MIGRATING, call), point, path)

    def shape(path):
        with closing(sqlite3.connect(path)) as connection:
            queries = (
                "PRAGMA user_version",
                "SELECT name FROM sqlite_master",
                "SELECT * FROM events",
            )
            return repr([connection.execute(query).fetchall() for query in queries])

    migrated, total = migrate(0)
    outcomes = {shape(migrate(point)[0]) for point in range(1, total + 1)}
    assert outcomes == {shape(repo.store / "journal.db"), shape(migrated)}
