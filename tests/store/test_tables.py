"""The declarations of tables and `meta` keys are true, and purge and rebuild go by them."""

import itertools
import re
import sqlite3
from contextlib import closing

import pytest

from hindmark.code import cache
from hindmark.store import archive_schema, journal_schema, meta, salvage, tables
from hindmark.store.archive import Archive
from hindmark.store.index import Index
from hindmark.store.journal import Journal
from hindmark.store.tables import Table
from tests.support import released
from tests.support.team import holders
from tests.support.transcript import Transcript
from tests.support.world import ROOT, Repo

SOURCE = ROOT / "src" / "hindmark"
DECLARED = {
    "journal": tables.JOURNAL,
    "archive": tables.ARCHIVE,
    "index": tables.INDEX,
    "code cache": tables.CODE_CACHE,
}
# Besides its owner, `store` may name any table, and these packages read one in their own queries.
JOINED = {
    ("events", "memory"),
    ("remote_events", "memory"),
    ("events", "sharing"),
    ("arrivals", "sharing"),
    ("memories", "anchors"),
    ("checks", "dead_ends"),
    ("projects", "search"),
    ("sessions", "context"),
}
SECRET = "Quince77Marmalade"


def schema_of(name, repo, tmp_path):
    """Each table's columns, in a database that the product has just made."""
    path = str(tmp_path / "cache.db")
    if name == "code cache":
        cache.save(path, {}, [])
    else:
        opener = {"journal": lambda: Journal(repo.project), "archive": Archive, "index": Index}
        with opener[name]() as opened:
            path = opened.path
    with closing(sqlite3.connect(path)) as connection:
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            table: {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}
            for (table,) in names.fetchall()
            if not table.startswith(("sqlite_", "postings_"))  # SQLite's own
        }


@pytest.mark.parametrize("name", DECLARED)
def test_the_declarations_match_the_schema(name, repo, tmp_path):
    schema = schema_of(name, repo, tmp_path)
    assert sorted(table.name for table in DECLARED[name]) == sorted(schema)
    for table in DECLARED[name]:
        columns = schema[table.name]
        assert {*table.text, *table.purged_by, table.memory, table.project} - {None} <= columns
        assert (SOURCE / table.owner / "__init__.py").exists()
        assert "text" not in columns or "text" in table.text
        if table.name in tables.OF_EVENTS:
            assert columns >= {"id", "kind", "subject", "session", "line"}
        if table.erased is tables.WITH_SOURCE:
            assert table.derived is tables.FROM_EVENTS or table.memory


def test_a_tables_sql_is_in_its_owners_package():
    owners = {(table.name, table.owner) for declared in DECLARED.values() for table in declared}
    names = "|".join({name for name, _ in owners})
    found = {
        (name, path.relative_to(SOURCE).parts[0])
        for path in SOURCE.rglob("*.py")
        for name in re.findall(rf"\b(?:FROM|INTO|UPDATE|JOIN) ({names})\b", path.read_text())
    }
    assert {pair for pair in found - owners if pair[1] != "store"} <= JOINED


def test_every_key_is_used_and_none_starts_another():
    code = "".join(path.read_text() for path in SOURCE.rglob("*.py"))
    used = {getattr(meta, name) for name in re.findall(r"\bmeta\.(?!KEYS)([A-Z_]+)", code)}
    assert {key.name for key in meta.KEYS} <= used
    assert all((SOURCE / key.owner / "__init__.py").exists() for key in meta.KEYS)
    for one, other in itertools.permutations(meta.KEYS, 2):
        assert not one.name.startswith(other.name)


def test_the_journal_refuses_a_key_that_is_not_declared(repo):
    with Journal(repo.project) as journal:
        journal.put(meta.SIDE + "worktree", "a family's key")
        with pytest.raises(ValueError, match="does not declare the key 'clocks'"):
            journal.put("clocks", 1)


def test_the_keys_that_the_release_stored_are_declared(tmp_path):
    old = released.unpack("format-1.tar.xz", tmp_path)
    with closing(sqlite3.connect(old.store / "journal.db")) as connection:
        keys = [key for (key,) in connection.execute("SELECT key FROM meta")]
    assert len(keys) > 20 and [key for key in keys if not meta.is_declared(key)] == []


@pytest.fixture
def added(monkeypatch):
    """Three more tables, each of which has only a migration and a declaration."""
    quotes = "CREATE TABLE quotes (session TEXT, memory TEXT, quote TEXT)"
    tallies = "CREATE TABLE tallies (number INTEGER)"
    drafts = "CREATE TABLE drafts (project TEXT PRIMARY KEY, draft TEXT) WITHOUT ROWID"
    monkeypatch.setattr(journal_schema, "MIGRATIONS", (*journal_schema.MIGRATIONS, quotes, tallies))
    monkeypatch.setattr(archive_schema, "MIGRATIONS", (*archive_schema.MIGRATIONS, drafts))
    in_journal = (
        Table("quotes", "memory", tables.NO, ("quote",), purged_by=("session",), memory="memory"),
        Table("tallies", "memory", tables.FROM_EVENTS),
    )
    in_archive = Table("drafts", "store", tables.NO, ("draft",), project="project")
    monkeypatch.setattr(tables, "JOURNAL", (*tables.JOURNAL, *in_journal))
    monkeypatch.setattr(tables, "ARCHIVE", (*tables.ARCHIVE, in_archive))


@pytest.mark.slow
def test_purge_and_rebuild_cover_a_new_table_of_the_journal(added, repo):
    session = Transcript(repo.path).prompt("Add VAT to the totals").say("Added it.").session
    kept, doomed = (repo.json("remember", text)["id"] for text in ("Use cents", "Use floats"))
    repo.run("index")
    with Journal(repo.project) as journal, journal.transaction():
        rows = [
            ("other", kept, "harmless"),
            ("other", kept, f"it takes {SECRET}"),
            ("other", doomed, "about a memory"),
            (session, kept, "from a session"),
        ]
        journal.run_many("INSERT INTO quotes VALUES (?, ?, ?)", rows)
        journal.run("INSERT INTO tallies VALUES (1)")
        journal.put(meta.SYNC_FAILURE, f"the remote said {SECRET}")

    def left(query):
        with Journal(repo.project) as journal:
            return journal.column(query)

    repo.run("index", "--rebuild")
    assert left("SELECT * FROM tallies") == [] and len(left("SELECT * FROM quotes")) == 4
    repo.run("purge", "--matching", SECRET.lower(), "--yes")
    assert holders(SECRET, repo.store) == []
    repo.run("purge", doomed, "--yes")
    assert left("SELECT quote FROM quotes") == ["harmless", "from a session"]
    repo.run("purge", session, "--yes")
    assert left("SELECT quote FROM quotes") == ["harmless"]


def test_purge_forget_and_salvage_cover_a_new_table_of_the_archive(added, repo, tmp_path):
    other = Repo.create(tmp_path / "zoo")
    for one in (repo, other):
        one.remember("Use cents")
        with Archive() as archive, archive.transaction():
            archive.run("INSERT INTO drafts VALUES (?, ?)", one.project.id, f"Try {SECRET}")

    def left():
        with Archive() as archive:
            return archive.column("SELECT project FROM drafts")

    repo.run("purge", "--matching", SECRET, "--yes")
    assert left() == [other.project.id]
    salvage.begin(archive.path)
    salvage.finish(archive.path)
    assert left() == [other.project.id]
    repo.run("projects", "forget", "zoo", "--yes")
    assert left() == []
