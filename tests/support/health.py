"""What must hold after any fault."""

import json
import os
import time
from collections import Counter
from pathlib import Path

STORES = ("journal", "ledger", "archive", "index")


def user_data():
    return Path(os.environ["XDG_DATA_HOME"], "hindmark")


def assert_whole(repo, acknowledged, possible=()):
    """Each acknowledged text is there once, before and after a repair, and in the ledger alone."""

    def assert_each_once():
        found = Counter(repo.texts("--all"))
        assert set(found.values()) <= {1}
        assert set(acknowledged) <= found.keys() <= {*acknowledged, *possible}

    assert_each_once()
    checks = json.loads(repo.attempt("doctor", "--fix", "--json").out)["items"]
    assert [c for c in checks if c["name"] in STORES and c["status"] != "ok"] == []
    assert_each_once()
    for path in repo.store.glob("journal.db*"):
        if "damaged" not in path.name:
            path.unlink()
    assert_each_once()


def processes_at_home():
    """The command lines of the other processes that have this test's home."""
    found, home = [], f"HOME={os.environ['HOME']}".encode()
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if home in (folder / "environ").read_bytes().split(b"\0"):
                found.append((folder / "cmdline").read_bytes())
        except OSError:
            continue
    return found


def assert_no_process_lingers():
    deadline = time.monotonic() + 60
    while processes_at_home() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_at_home() == []
