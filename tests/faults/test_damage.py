"""Each store deleted or spoiled, in each way, and a clock that is set back."""

import os
import random
import shutil
import subprocess

import pytest

from hindmark import clock
from tests.support.health import assert_whole, user_data
from tests.support.team import Team, lesson
from tests.support.transcript import Transcript
from tests.support.world import HINDMARK

pytestmark = pytest.mark.slow

KEPT = ["Prices are in cents", "Prefer small commits"]


@pytest.fixture
def used(repo):
    repo.remember(KEPT[0])
    repo.remember(KEPT[1], "--scope", "user")
    Transcript(repo.path).prompt("Round the invoice totals").edit("tax.py").say("Rounded them.")
    repo.run("index")
    return repo


def place_of(repo, name):
    return repo.store / name if (repo.store / name).exists() else user_data() / name


def deleted(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def spoiling(change):
    def spoil(path):
        for file in [file for file in path.glob("objects/**/*") if file.is_file()] or [path]:
            file.chmod(0o600)
            file.write_bytes(change(file.read_bytes()))

    return spoil


def noise(size):
    return random.Random(1).randbytes(size)


HARMS = {
    "deleted": deleted,
    "emptied": spoiling(lambda _: b""),
    "overwritten": spoiling(lambda data: noise(len(data))),
    "cut short": spoiling(lambda data: data[: len(data) // 2]),
    "spoiled within": spoiling(lambda data: data[: len(data) // 2] + noise(len(data) // 2)),
}
STORES = "journal.db ledger.git secret archive.db index.db user/journal.db user/ledger.git".split()


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", STORES)
def test_a_harmed_store_loses_nothing_and_is_never_thrown_away(used, name, harm):
    path = place_of(used, name)
    HARMS[harm](path)

    used.session(strict=False).start()
    used.remember("Said since")
    assert [hit["kind"] for hit in used.json("search", "invoice")["items"]] == ["session"]
    assert_whole(used, [*KEPT, "Said since"])

    assert [hit["kind"] for hit in used.json("search", "invoice")["items"]] == ["session"]
    assert used.run("log").count("Round the invoice totals") == 1
    if harm not in ("deleted", "emptied") and name not in ("secret", "index.db"):
        assert list(path.parent.glob(f"{path.name}.damaged-*"))


@pytest.mark.parametrize("name", ["journal.db", "archive.db", "user/journal.db"])
def test_a_database_from_a_newer_version_is_refused_and_left_untouched(used, name):
    path = place_of(used, name)
    newer = bytearray(path.read_bytes())
    newer[60:64] = (99).to_bytes(4)  # SQLite's user_version
    path.write_bytes(newer)

    used.session(strict=False).start()
    refused = used.attempt("search", "invoice")
    used.attempt("doctor", "--fix")

    assert refused.status == 1 and "newer Hindmark" in refused.err and "upgrade" in refused.err
    assert path.read_bytes() == newer


def test_what_is_done_after_the_clock_is_set_back_still_comes_later(repo, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import time\nreal = time.time_ns\n"
        "time.time_ns = lambda: real() - 400 * 86400 * 10**9\n"
        "time.time = lambda: time.time_ns() / 1e9\n"
    )
    behind = {"PYTHONPATH": str(tmp_path)}

    def run(*arguments):
        command, environment = [HINDMARK, *arguments], os.environ | behind
        return subprocess.check_output(command, cwd=repo.path, env=environment, text=True)

    def work(session, request):
        session.prompt(request)
        session.edit("tax.py")
        session.answer("Edited it.")
        session.end()

    old = repo.remember("Use floats")
    repo.run("goal", "The first goal")
    work(repo.session(), "Add a refresh endpoint")
    run("forget", old)
    run("goal", "The second goal")
    work(repo.session(**behind), "Cache the product prices")
    run("index")
    for path in repo.store.glob("journal.db*"):
        path.unlink()
    run("restore", old)

    for briefing in (run("brief"), repo.run("brief")):
        assert "Phase: The second goal" in briefing and "Use floats" in briefing
        assert '"Cache the product prices"' in briefing.splitlines()[2]


def test_a_clock_that_was_years_ahead_does_not_keep_later_memories_from_the_team(tmp_path):
    team = Team(tmp_path)
    ann, bob = team.clone("ann"), team.clone("bob")
    lesson(ann, "Before")
    clock.pretend(clock.now() + 800 * clock.DAY)
    try:
        meanwhile = lesson(ann, "Meanwhile")
    finally:
        clock.pretend(None)
    ann.run("forget", meanwhile)
    lesson(ann, "After")
    ann.run("push")
    bob.run("pull")
    assert ann.texts() == bob.texts() == ["After", "Before"]
