import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from hindmark.git import trees
from hindmark.store import events, sealing
from tests.support.world import Repo, faults


def ledger_git(repo, *arguments):
    return repo.git(f"--git-dir={repo.store / 'ledger.git'}", *arguments)


def sealed_lines(repo, ref):
    folder = str(repo.store / "ledger.git")
    objects = list(trees.listing(folder, f"refs/hindmark/{ref}").values())
    return [line for content in trees.read(folder, objects) for line in content.splitlines()]


def event(id, kind, clock, data, **fields):
    fields = {"v": 1, "id": id, "kind": kind, "clock": clock, "data": data} | fields
    return json.dumps({"time": "2025-01-01T00:00:00.000Z"} | fields).encode()


def note(subject, text, clock=1, **fields):
    data = {"kind": "note", "text": text, "scope": "project"}
    return event(f"e-{subject}", "memory", clock, data, subject=subject, **fields)


def arrive(repo, lines, name="foreign"):
    """Put a segment into the ledger, as another version or clone would."""
    repo.run("status")
    segment = {f"2025-01/01/{name}.jsonl": b"\n".join(lines) + b"\n"}
    trees.add(str(repo.store / "ledger.git"), "refs/hindmark/memory", segment, "Arrive")
    repo.run("index")


def delete_journal(repo):
    for path in repo.store.glob("journal.db*"):
        path.unlink()


def everything(repo):
    return repo.json("list", "--all"), repo.json("log"), repo.run("brief")


@pytest.fixture
def worked(repo):
    repo.git("checkout", "-qb", "feat/tax")
    session = repo.session()
    session.prompt("Add VAT to the invoice totals")
    session.edit("tax.py")
    session.answer("Added it.")  # that a session ended without one is known to the journal alone
    session.end()
    repo.remember("Round half to even", "--kind", "decision", "--pin")
    repo.run("forget", repo.remember("Use floats"))
    repo.run("index")
    return repo


def test_memories_and_steps_are_sealed_apart_and_outside_the_code_repository(worked):
    assert {json.loads(line)["kind"] for line in sealed_lines(worked, "trace")} == {
        "step",
        "commit",
    }
    kinds = {json.loads(line)["kind"] for line in sealed_lines(worked, "memory")}
    assert kinds == {"thread", "thread.change", "parent", "memory", "memory.change"}
    assert "hindmark" not in worked.git("for-each-ref")


def test_catching_up_again_seals_nothing(worked):
    before = ledger_git(worked, "for-each-ref")
    worked.run("index")
    assert ledger_git(worked, "for-each-ref") == before


def test_deleting_the_journal_loses_nothing_that_was_sealed(worked):
    before = everything(worked)
    delete_journal(worked)
    assert everything(worked) == before


def test_the_first_hook_after_the_journal_is_deleted_still_briefs(worked):
    delete_journal(worked)
    briefing = worked.session().start()
    assert "Round half to even" in briefing and "Add VAT" in briefing


@pytest.mark.slow
@pytest.mark.parametrize("start", [0, 4096], ids=["header", "pages"])
def test_a_damaged_journal_is_set_aside_and_rebuilt(worked, start):
    before, path = everything(worked), worked.store / "journal.db"
    path.write_bytes(path.read_bytes()[:start] + b"\xab" * (path.stat().st_size - start))
    assert everything(worked) == before
    assert list(worked.store.glob("journal.db.damaged-*"))
    assert [fault["during"] for fault in faults()] == ["mending"]


def test_unsealed_steps_are_salvaged_from_a_damaged_journal(worked):
    worked.session().prompt("This is not sealed yet")
    path = worked.store / "journal.db"
    with closing(sqlite3.connect(path)) as journal:
        (page,) = journal.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'meta'"
        ).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xab" * 4096)
    assert "This is not sealed yet" in worked.run("log")
    assert list(worked.store.glob("journal.db.damaged-*"))


def test_a_deleted_ledger_is_filled_again_from_the_journal(worked):
    before = everything(worked)
    shutil.rmtree(worked.store / "ledger.git")
    worked.run("index")
    delete_journal(worked)
    assert everything(worked) == before


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["HEAD", "objects", "refs", "refs/hindmark/memory"])
def test_doctor_notices_a_damaged_ledger_and_repairs_it(worked, lost):
    before = everything(worked)
    subprocess.run(["rm", "-r", worked.store / "ledger.git" / lost], check=True)

    def status(*options):
        items = json.loads(worked.attempt("doctor", "--json", *options).out)["items"]
        return [item["status"] for item in items if item["name"] == "ledger"]

    assert status() == ["failed"]
    assert status("--fix") == ["ok"]
    delete_journal(worked)
    assert everything(worked) == before


def test_a_packed_ledger_survives_a_backup_that_drops_empty_folders(worked):
    before = everything(worked)
    ledger_git(worked, "gc", "--quiet")
    shutil.rmtree(worked.store / "ledger.git/refs")
    delete_journal(worked)
    assert everything(worked) == before


def test_a_lock_left_by_a_killed_writer_does_not_stop_sealing(worked):
    (worked.store / "ledger.git/refs/hindmark/memory.lock").touch()
    worked.remember("Sealed all the same")
    assert any(b"Sealed all the same" in line for line in sealed_lines(worked, "memory"))


def test_a_seal_that_is_repeated_after_a_crash_doubles_nothing(worked):
    before = everything(worked)
    with worked.workspace() as workspace:
        workspace.journal.run("UPDATE events SET sealed = 0")
        assert sealing.seal(workspace.project, workspace.journal)
    delete_journal(worked)
    assert everything(worked) == before


def test_a_sha256_repository_gets_a_ledger_of_its_own_format(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    repo.remember("Long ids work")
    delete_journal(repo)
    assert repo.texts() == ["Long ids work"]
    assert ledger_git(repo, "rev-parse", "--show-object-format") == "sha256"


def test_unknown_events_are_not_shown_but_are_kept_byte_for_byte(repo):
    unknown = [
        event("e-1", "hologram", 1, {"x": 1.50}, subject="m-1", novel=[1]).replace(b",", b" , "),
        note("m-2", "Needs a feature", requires=["telepathy"]),
        note("m-3", "A later format", v=2),
    ]
    arrive(repo, [*unknown, note("m-4", "Plain", novel=True, parents=["e-missing"])])
    assert repo.texts("--all") == ["Plain"]
    shutil.rmtree(repo.store / "ledger.git")
    repo.run("index")
    assert set(unknown) < set(sealed_lines(repo, events.MEMORY))


def test_a_bad_line_in_a_segment_costs_only_that_line(repo):
    bad = [b"{", b"null", b"\xff\xfe", b'{"v":1}', note("m-1", "\ud800"), note("m-2", "x", 2**70)]
    arrive(repo, [note("m-3", "Before"), *bad, note("m-4", "After", 2)])
    assert repo.texts() == ["After", "Before"]


def test_a_change_made_here_wins_over_an_event_from_a_clock_that_runs_ahead(repo):
    with repo.workspace() as workspace:
        tomorrow = workspace.event("memory", None, None, {})["clock"] + 86_400_000_000
    arrive(repo, [note("m-abc", "From a fast clock", tomorrow)])
    repo.run("forget", "m-abc")
    assert repo.texts() == []


def test_a_journal_from_a_newer_version_is_refused_and_left_alone(worked):
    with closing(sqlite3.connect(worked.store / "journal.db")) as journal:
        journal.execute("PRAGMA user_version = 999")
    assert "written by a newer Hindmark" in worked.attempt("list").err
    assert not list(worked.store.glob("*.damaged-*"))


@pytest.mark.slow
def test_a_purged_memory_stays_gone_when_the_journal_is_rebuilt(worked):
    doomed = worked.remember("Should never have been said")
    arrive(worked, [event("e-purge", "purge", 5, {"subjects": [doomed]})])
    assert "Should never have been said" not in worked.texts("--all")
    delete_journal(worked)
    assert worked.texts("--all") == ["Round half to even", "Use floats"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_repetition_of_events_gives_the_same_state(tmp_path, seed):
    chance = random.Random(seed)
    lines = [note(f"m-{n}", f"Note {n}", n, session=f"s{n % 4}") for n in range(12)]
    for number in range(40):
        field, subject = chance.choice(["forgotten", "pinned", "done"]), f"m-{chance.randrange(12)}"
        data = {field: chance.random() < 0.5}
        lines.append(
            event(f"e-c{number}", "memory.change", chance.randrange(20, 25), data, subject=subject)
        )
    lines.append(event("e-p1", "purge", 30, {"sessions": ["s1"]}))
    lines.append(event("e-p2", "purge", 31, {"subjects": ["m-2"]}, session="s1"))
    states = []
    for clone in range(3):
        shuffled = chance.sample(lines, len(lines)) + chance.sample(lines, 10)
        repo = Repo.create(tmp_path / f"clone{clone}", commit=False)
        arrive(repo, shuffled[:30], "first")
        arrive(repo, shuffled[30:], "second")
        states.append(repo.json("list", "--all")["items"])
    assert states[0] == states[1] == states[2]
    assert {item["id"] for item in states[0]} == {f"m-{n}" for n in (0, 3, 4, 6, 7, 8, 10, 11)}
