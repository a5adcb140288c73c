"""File systems without shared memory, an SQLite without FTS5, and another user's files."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from hindmark.store import ownership
from tests.support.world import HINDMARK, Repo, faults

pytestmark = pytest.mark.slow

NO_FTS5 = """import sqlite3

class Lacking(sqlite3.Connection):
    def execute(self, sql, *values):
        return super().execute(sql.replace("USING fts5", "USING fts5_left_out"), *values)

    def executescript(self, sql):
        return super().executescript(sql.replace("USING fts5", "USING fts5_left_out"))

connect = sqlite3.connect
sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Lacking)
"""


def refuse_shared_memory(*databases):
    """SQLite can no more map a named pipe than a file on a network drive."""
    for path in databases:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(f"{path}-shm")


def mode_of(path):
    with closing(sqlite3.connect(path)) as opened:
        return opened.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize("is_new", [True, False])
def test_everything_works_without_wal(is_new, repo, home):
    if not is_new:
        repo.remember("Prices are in cents")
    data = home / ".local/share/hindmark"
    databases = (repo.store / "journal.db", data / "archive.db", data / "index.db")
    refuse_shared_memory(*databases)
    repo.remember("Round the VAT to even")
    session = repo.session()
    session.prompt("Add VAT to the invoice totals")
    session.edit("vat.py")
    repo.run("index")
    assert "Add VAT" in repo.session().start()
    assert "to even" in repo.run("search", "VAT")
    assert len(repo.texts()) == 2 - is_new
    assert ([mode_of(path) for path in databases], faults()) == (["delete"] * 3, [])


def test_without_fts5_the_error_names_another_python(repo, home, monkeypatch):
    Repo(home).write("site/sitecustomize.py", NO_FTS5)
    monkeypatch.setenv("PYTHONPATH", str(home / "site"))
    for command in (["search", "VAT"], ["doctor"]):
        done = subprocess.run([HINDMARK, *command], cwd=repo.path, capture_output=True, text=True)
        said = " ".join((done.stdout + done.stderr).split())
        assert done.returncode and "lacks FTS5" in said and "another Python" in said


@pytest.mark.parametrize("taken", ["", "journal.db", "journal.db.lock", "secret"])
def test_a_store_with_another_users_files_names_the_chown(taken, repo):
    if sys.platform != "linux" or os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("only root can give files away")
    repo.remember("Prices are in cents")
    os.chown(repo.store / taken, 4242, 4242)

    def run(*command, program=HINDMARK, stdin=""):
        powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", program, *command]
        done = subprocess.run(powerless, cwd=repo.path, input=stdin, capture_output=True, text=True)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    for command in (["remember", "Round to even"], ["doctor"]):
        status, said = run(*command)
        assert status and said.count(f"sudo chown -R 0:0 {repo.store}") == 1
    start = json.dumps(
        {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.path)}
    )
    status, said = run("claude", program=f"{HINDMARK}-hook", stdin=start)
    assert status == 0 and "sudo chown" in json.loads(said)["systemMessage"]
    subprocess.run(["chown", "-R", "0:0", repo.store], check=True)
    assert "Prices are in cents" in run("list")[1]


def test_a_folder_that_is_only_named_hindmark_draws_no_chown(repo, tmp_path, monkeypatch):
    repo.remember("Prices are in cents")
    clone = tmp_path / "hindmark"
    clone.mkdir()
    monkeypatch.setattr(os, "access", lambda *_: False)
    monkeypatch.setattr(os, "geteuid", lambda: 4242, raising=False)
    assert ownership.trouble(str(clone / "notes.md")) is None
    assert bool(ownership.trouble(str(repo.store / "journal.db"))) == (sys.platform != "win32")
