"""What only a damaged database held is copied out of it, wherever the damage is."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from hindmark.memory import purge_markers, steps
from hindmark.store import erasure, receipts, sealing
from hindmark.store.archive import Archive
from tests.support import doomed
from tests.support.health import assert_whole, user_data
from tests.support.recall import found
from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow

PAGE = 4096


def blank_pages(path, *holding):
    data = bytearray(path.read_bytes())
    for start in range(0, len(data), PAGE):
        if any(words.encode() in data[start : start + PAGE] for words in holding):
            data[start : start + PAGE] = bytes(PAGE)
    assert data != path.read_bytes()
    path.write_bytes(data)


def blank_table(path, name):
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        (page,) = connection.execute(query, (name,)).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def messages():
    with Archive() as archive:
        return archive.column("SELECT text FROM messages")


@pytest.fixture
def archive(repo):
    """It has 60 messages of a page each, whose transcript the client has since deleted."""
    transcript = Transcript(repo.path, "old")
    for number in range(60):
        transcript.prompt(f"Request {number} of the walrus. " + "And so on. " * 250)
    repo.run("index")
    transcript.path.unlink()
    return user_data() / "archive.db"


def test_an_unsealed_step_is_found_behind_thousands_of_sealed_ones(repo):
    repo.remember("First")
    with repo.workspace() as workspace:
        with workspace.journal.transaction():
            for number in range(2500):
                data = {"step": "NOTE", "text": f"Sealed {number}."}
                when = {"origin": "agent", "moment": number + 1, "commit": None, "is_live": False}
                steps.add(workspace, f"s-{number}", "trunk", "s", data, **when)
        sealing.seal(workspace.project, workspace.journal)
    repo.session().prompt("Only the journal has this")
    blank_pages(repo.store / "journal.db", "Sealed 2400.")

    assert_mended(repo)
    assert "Only the journal has this" in repo.run("log")
    assert repo.json("status")["steps"] == 2501


def assert_mended(repo):
    said = repo.attempt("doctor", "--fix")
    assert "set the damaged" in said.out + said.err


def test_memories_are_copied_out_when_the_ledger_is_gone_too(repo):
    repo.remember("Prices are in cents")
    shutil.rmtree(repo.store / "ledger.git")
    blank_table(repo.store / "journal.db", "memories")
    assert_whole(repo, ["Prices are in cents"])


def test_an_unsealed_marker_and_receipt_still_count(repo):
    doomed_id, sent = repo.remember("To be purged"), repo.remember("Sent")
    with repo.workspace() as workspace, workspace.journal.transaction():
        purge_markers.write(workspace, {"subjects": [doomed_id]})
        receipts.write(workspace.journal, [sent])
    blank_table(repo.store / "journal.db", "memories")

    assert repo.texts("--all") == ["Sent"]
    with repo.workspace() as workspace:
        assert receipts.covers(workspace.journal, sent)


@pytest.mark.parametrize("first", ["list", "doctor"])
def test_text_that_is_no_longer_utf8_is_damage_too(repo, first):
    repo.remember("Prices are in cents")
    path = repo.store / "journal.db"
    path.write_bytes(path.read_bytes().replace(b"in cents", b"in \xffents"))
    if first == "doctor":
        checks = json.loads(repo.attempt("doctor", "--json").out)["items"]
        assert "failed" in [check["status"] for check in checks if check["name"] == "journal"]
    assert_whole(repo, ["Prices are in cents"])


def test_a_bad_page_costs_only_its_own_messages(repo, archive):
    blank_pages(archive, "Request 20 ", "Request 40 ")
    assert_mended(repo)
    assert {int(text.split()[1]) for text in messages()} == set(range(60)) - {20, 40}


def test_an_archive_that_is_cut_short_keeps_its_beginning(repo, archive):
    data = archive.read_bytes()
    archive.write_bytes(data[: data.index(b"Request 50 ") // PAGE * PAGE])
    assert found(repo, "walrus") == ["old"] and len(messages()) == 50


FIRST_PAGES = {
    "no header": lambda data: b"x" * 16 + data[16:],
    "no page": lambda data: bytes(PAGE) + data[PAGE:],
    "a bad byte": lambda data: data.replace(b"CREATE TABLE messages", b"CREATE \xffABLE messages"),
    "a changed name": lambda data: data.replace(b" role TEXT", b" rolf TEXT"),
}


@pytest.mark.parametrize("harm", FIRST_PAGES)
def test_an_archive_whose_first_page_is_spoiled_keeps_everything(repo, archive, harm):
    if harm == "no page":
        with Archive() as opened:
            erasure.scrub(opened)  # as a purge does, which moves the tables
    archive.write_bytes(FIRST_PAGES[harm](archive.read_bytes()))
    assert_mended(repo)
    assert found(repo, "walrus") == ["old"] and len(messages()) == 60


def test_other_projects_stay_known_and_a_deleted_private_one_stays_private(repo, archive, tmp_path):
    for name in ("open", "private"):
        other = Repo.create(tmp_path / name)
        other.run("config", "set", "private", str(name == "private").lower())
        transcript = Transcript(other.path, name).prompt("Feed the zebra")
        other.run("index")
    transcript.path.with_name("open.jsonl").unlink(missing_ok=True)
    shutil.rmtree(other.path)
    assert found(repo, "zebra", "--all-projects") == ["open"]

    blank_pages(archive, "Request 20 ")
    assert_mended(repo)
    repo.run("index", "--rebuild")
    assert found(repo, "zebra", "--all-projects") == ["open"]


def test_a_salvage_that_is_killed_is_finished_later(repo, archive):
    blank_table(archive, "transcripts")
    damaged = archive.read_bytes()
    mend = ("from hindmark.upkeep import opening", "opening.mend(sys.argv[1], 'a test') and 0")

    def attempt(point):
        for path in user_data().glob("archive.db*"):
            path.unlink()
        archive.write_bytes(damaged)
        return doomed.run(mend, point, archive)

    for point in doomed.points(attempt(0)):
        assert attempt(point) is None
        assert found(repo, "walrus") == ["old"] and len(messages()) == 60
