"""A ledger with a hole in it, and a journal that is read back from one."""

import json
import shutil
import threading
import tracemalloc

import pytest

from hindmark.capture import mining
from hindmark.git import trees
from hindmark.memory import steps
from hindmark.store import erasure, ledger, sealing
from hindmark.store.journal import Journal
from tests.support.health import assert_whole, user_data
from tests.support.recall import found
from tests.support.team import MEMORY, holders
from tests.support.transcript import Transcript
from tests.support.world import Repo

pytestmark = pytest.mark.slow

SAID = [f"Note {number}" for number in range(5)]


@pytest.fixture
def folder(repo):
    for text in SAID:
        repo.remember(text)
    return repo.store / "ledger.git"


def object_file(folder, name):
    path = folder / "objects" / name[:2] / name[2:]
    path.chmod(0o600)
    return path


def segment_of(folder, text):
    names = list(trees.listing(str(folder), MEMORY).values())
    contents = zip(names, trees.read(str(folder), names), strict=True)
    return object_file(folder, next(name for name, held in contents if text.encode() in held))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def lose_journal(repo):
    for path in repo.store.glob("journal.db*"):
        path.unlink()


HOLES = {
    "an empty ref": lambda folder: (folder / MEMORY).write_bytes(b""),
    "no ref": lambda folder: (folder / MEMORY).unlink(),
    "an older ref": lambda folder: Repo(folder).git("update-ref", MEMORY, f"{MEMORY}~3"),
    "an empty commit": lambda f: object_file(f, trees.tip(str(f), MEMORY)).write_bytes(b""),
    "a bad config": lambda folder: (folder / "config").write_bytes(b"[\0"),
    "a bad HEAD": lambda folder: (folder / "HEAD").write_bytes(bytes(21)),
}


@pytest.mark.parametrize("was_read", [False, True])
@pytest.mark.parametrize("hole", HOLES)
def test_catch_up_goes_on_and_writes_the_ledger_again(repo, folder, hole, was_read):
    if was_read:
        repo.run("index")
    HOLES[hole](folder)
    Transcript(repo.path, "s").prompt("Feed the zebra")
    repo.run("index")

    lose_journal(repo)
    assert sorted(repo.texts()) == SAID and found(repo, "zebra") == ["s"]


@pytest.mark.parametrize("later", [[], ["Later"]])
def test_catch_up_notices_the_loss_of_what_was_sealed_since_it_last_ran(repo, folder, later):
    repo.run("index")
    repo.remember("Just before the power failed")
    Repo(folder).git("update-ref", MEMORY, f"{MEMORY}~1")
    for text in later:
        repo.remember(text)
    repo.run("index")

    lose_journal(repo)
    assert sorted(repo.texts()) == ["Just before the power failed", *later, *SAID]


def test_a_new_ledger_is_filled_even_if_catch_up_then_fails(repo, folder, monkeypatch):
    def fail(_):
        raise OSError("it goes no further")

    HOLES["an older ref"](folder)
    with monkeypatch.context() as patch:
        patch.setattr(mining, "mine_sessions", fail)
        assert repo.attempt("index").status == 1

    lose_journal(repo)
    assert sorted(repo.texts()) == SAID


def test_a_ledger_is_written_to_but_not_judged_while_it_is_packed(repo, folder, monkeypatch):
    def check():
        with Journal(repo.project) as journal:
            order.append(sealing.is_sound(repo.project, journal))

    def pack(*arguments):
        checker.start()
        repo.remember("Meanwhile")
        maintain(*arguments)
        checker.join(0.3)
        order.append("packed")

    order, checker, maintain = [], threading.Thread(target=check), trees.maintain
    monkeypatch.setattr(trees, "maintain", pack)
    ledger.maintain(repo.project, is_due=True)
    checker.join()

    assert order == ["packed", True] and (folder / MEMORY).exists()
    lose_journal(repo)
    assert sorted(repo.texts()) == ["Meanwhile", *SAID]


def test_a_ledger_is_not_set_aside_because_git_itself_fails(repo, folder, home):
    settings = home / ".gitconfig"
    sound = settings.read_text()
    settings.write_text("[broken")
    repo.attempt("remember", "Meanwhile")
    repo.attempt("index")
    repo.attempt("doctor", "--fix")
    settings.write_text(sound)

    assert list(repo.store.glob("*.damaged-*")) == []
    assert_whole(repo, SAID, possible=["Meanwhile"])


@pytest.mark.parametrize("harm", [cut_short, lambda path: path.unlink()])
def test_without_the_journal_a_bad_segment_costs_only_itself(repo, folder, harm):
    harm(segment_of(folder, SAID[2]))
    lose_journal(repo)

    assert SAID[4] in repo.session(strict=False).start()
    assert_whole(repo, SAID[:2] + SAID[3:])
    assert len(list(repo.store.glob("ledger.git.damaged-*"))) == 1


@pytest.mark.parametrize("harm", [cut_short, lambda path: path.unlink()])
def test_a_purge_does_not_paper_over_a_bad_segment(repo, folder, harm):
    harm(segment_of(folder, SAID[2]))
    said = repo.attempt("purge", "--matching", SAID[0], "--yes")
    assert said.status == 0 and "ledger.git.damaged-" in said.out + said.err
    assert_whole(repo, SAID[1:])


def test_a_half_purged_ledger_is_not_set_aside_with_the_secret_in_it(repo, folder, monkeypatch):
    repo.remember("The gateway takes Quince7")
    rewrite = erasure._rewrite

    def interrupted(*arguments):
        rewrite(*arguments)
        raise OSError("it goes no further")

    with monkeypatch.context() as patch:
        patch.setattr(erasure, "_rewrite", interrupted)
        assert repo.attempt("purge", "--matching", "Quince7", "--yes").status == 1

    assert_whole(repo, SAID)
    assert list(repo.store.glob("*.damaged-*")) == []
    assert holders("Quince7", repo.store, user_data()) == []


def test_a_purge_takes_what_a_killed_hook_or_mend_left_behind(repo):
    repo.remember("The gateway takes Quince7")
    shutil.copytree(repo.store / "ledger.git", repo.store / "ledger.git.fresh")
    Repo(repo.store).write("spool/1-a.json.0f0f.tmp", '{"text": "The gateway takes Quince7')
    repo.run("purge", "--matching", "Quince7", "--yes")
    assert holders("Quince7", repo.store) == [] and list(repo.store.glob("*.fresh")) == []


def test_a_store_without_its_secret_is_still_a_store(repo):
    repo.remember("Prefer small commits", "--scope", "user")
    transcript = Transcript(repo.path).prompt("Round the totals")
    repo.run("index")
    for store in (repo.store, user_data() / "user"):
        (store / "secret").unlink()

    assert repo.texts() == ["Prefer small commits"]
    transcript.say("Rounded them.")
    repo.run("index")
    assert repo.run("log").count("Round the totals") == 1


def test_what_was_said_by_hand_is_sealed_at_once(repo):
    repo.run("trace", "NOTE", "No transcript has this")
    lose_journal(repo)
    assert "No transcript has this" in repo.run("log")


def test_list_and_remember_do_not_wait_for_the_steps_yet_miss_nothing(repo):
    past = Transcript(repo.path).prompt("Cache the prices").edit("cart.py")
    past.say("Two options:\n1. Redis\n2. SQLite\n\nWhich?").prompt("2, because we run on one host")
    repo.remember("Prices are in cents")
    repo.run("index")
    listed, logged = repo.json("list", "--all"), repo.json("log")
    assert any(item["suggested"] for item in listed["items"])
    lose_journal(repo)
    repo.session().send("Notification")

    assert repo.json("list", "--all") == listed
    repo.run("forget", repo.remember("Said since"))
    with Journal(repo.project) as journal:
        assert steps.count(journal) == 0
    assert repo.json("log") == logged


def test_reading_back_holds_one_segment_at_a_time(repo, folder):
    padding = b" " * 500_000
    segments = {f"2025-01/01/{number}.jsonl": b"%d%b" % (number, padding) for number in range(40)}
    trees.add(str(folder), "refs/hindmark/trace", segments, "Add")
    lose_journal(repo)

    tracemalloc.start()
    try:
        with repo.workspace() as workspace:
            assert workspace.journal.value("SELECT count(*) FROM segments") > 40
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


def test_catch_up_lists_only_the_segments_that_are_new(repo, folder, monkeypatch):
    repo.run("index")
    with repo.workspace() as workspace:
        workspace.restore()
        event = workspace.event("unknown", None, None, {})
        trees.add(str(folder), MEMORY, {"2025-01/01/a.jsonl": json.dumps(event).encode()}, "Add")
        listed, files_at = [], trees.files_at
        monkeypatch.setattr(trees, "files_at", lambda *at: listed.append(at) or files_at(*at))
        workspace.restore()

        assert workspace.journal.has(event["id"]) and listed == []
