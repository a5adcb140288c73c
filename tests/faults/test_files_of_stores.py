"""Who can read the stores, and where their names can lead."""

import ctypes
import os
import shutil
import sys

import pytest

from tests.support.health import user_data
from tests.support.transcript import Transcript
from tests.support.world import run_hook, run_hook_here

pytestmark = pytest.mark.slow

_OPENED_OR_CHANGED = 0x3E6  # inotify: modify, attrib, open, move, create and delete


def use(repo):
    Transcript(repo.path).prompt("Round the invoice totals").say("Rounded them.")
    asked = {"session_id": "s", "cwd": str(repo.path), "prompt": "The invoice of yesterday?"}
    for event in ("SessionStart", "UserPromptSubmit"):
        run_hook_here(asked | {"hook_event_name": event})
    run_hook(b"what the log of faults will hear of")
    for command in (
        ["remember", "Prices are in cents"],
        ["remember", "Prefer small commits", "--scope", "user"],
        ["config", "set", "trunk", "main"],
        ["index"],
        ["search", "invoice"],
    ):
        result = repo.attempt(*command)
        assert result.status == 0 or (result.status == 1 and "symlink" in result.err), result.err


def test_everything_stored_is_for_its_owner_alone_whatever_the_umask(repo, home):
    before = os.umask(0)
    try:
        use(repo)
        repo.run("gc")
    finally:
        os.umask(before)

    folders = (repo.store, user_data(), *home.glob(".cache/hindmark"))
    stored = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    assert len(stored) > 30
    assert [str(path) for path in stored if path.stat().st_mode & 0o077] == []


PLANTED = [
    *"journal.db journal.db-wal journal.db.lock secret config.toml catch-up.lock".split(),
    *"ledger.git ledger.git/objects ledger.git/refs ledger.git/HEAD spool/ spool/1-a.json".split(),
    *"ledger.git/refs/hindmark ledger.git/objects/pack/ secret.copy".split(),
    *"~archive.db ~index.db ~faults.jsonl ~user ~user/journal.db ~spool/".split(),
]


@pytest.mark.skipif(sys.platform != "linux", reason="it watches the link's target with inotify")
@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_symlink_is_not_followed(repo, tmp_path, name):
    repo.remember("Said before", "--scope", "user")
    repo.remember("Said before")
    link = user_data() / name[1:] if name.startswith("~") else repo.store / name
    target = tmp_path / "elsewhere" / "target"
    target.parent.mkdir()
    link.parent.mkdir(exist_ok=True)
    if link.exists():
        shutil.move(link, target)
    else:
        target.mkdir() if name.endswith("/") else target.write_text("# precious\n")
    link.symlink_to(target)
    system = ctypes.CDLL(None)
    watcher = system.inotify_init1(os.O_NONBLOCK)
    for watched in (target, *target.rglob("*")):
        assert system.inotify_add_watch(watcher, bytes(watched), _OPENED_OR_CHANGED) > 0

    use(repo)
    repo.attempt("doctor", "--fix")

    with open(watcher, "rb", buffering=0) as events:
        assert events.read(4096) is None
