"""What any released version stored opens whole."""

import json
import os
import re

import pytest

from hindmark import paths
from hindmark.git import patches
from hindmark.store import archive_schema, database, journal_schema
from hindmark.store import project as projects
from tests.support import released
from tests.support.world import Repo, faults

ARCHIVES = sorted(path.name for path in released.FOLDER.glob("format-*.tar.xz"))
SHARED = {
    "Round to even",
    "价格以分为单位",
    "Sign with RS256",
    "Rotate the keys",
    "Refresh endpoint",
}


@pytest.fixture(params=ARCHIVES)
def old(request, tmp_path):
    return released.unpack(request.param, tmp_path)


def as_far_as(then, now):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def assert_says_the_same(repo):
    said = json.loads((repo.path.parent / "said.json").read_text())
    assert len(said["list --all"]["items"]) > 10
    for asked, then in said.items():
        # As text, since Python holds `true` and `1` to be equal.
        now = as_far_as(then, repo.json(*asked.split()))
        assert spelled(now) == spelled(then), asked


def spelled(value):
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)


def test_there_is_a_store_of_the_first_format():
    assert "format-1.tar.xz" in ARCHIVES


def test_it_opens_as_it_is_and_goes_on_working(old):
    assert_says_the_same(old)
    assert (
        old.json("search", "product prices", "--kind", "session")["items"][0]["id"]
        == released.SESSION
    )
    briefing = old.session().start()
    assert all(
        text in briefing for text in ("Round to even", "RS256", "unmaintained", "small commits")
    )
    assert "Likes tea" in old.run("snapshot", "diff")

    old.write("tax.py", released.TAX.replace("2", "3"))
    assert old.texts("--stale") == ["Round to even"]
    old.remember("Said since")
    old.run("index")
    assert "1 memory" in old.run("push", "--yes") and faults() == []


def test_reading_everything_again_stores_nothing_twice(old, monkeypatch):
    """Ids that are made from transcripts and commits must come out as they did then."""
    monkeypatch.setenv("HINDMARK_SNAPSHOTS_ENABLED", "0")  # their folder is not in the archive
    old.run("index", "--rebuild")
    assert_says_the_same(old)


def test_commits_have_the_digests_that_other_clones_know_them_by(old):
    stored = {e["data"]["id"]: e["data"] for e in released.sealed(old) if e["kind"] == "commit"}
    found = patches.commits(old.project.repository, list(stored))
    patches.read_patches(old.project.repository, found)
    assert found and {c.id: (c.patch, c.authorship) for c in found} == {
        name: (data.get("patch"), data["authorship"]) for name, data in stored.items()
    }


def test_its_databases_are_migrated_to_what_new_ones_are(old, tmp_path):
    """So a released migration cannot be edited."""

    def shape(path, migrations):
        with database.Database(str(path), migrations) as opened:
            made = opened.column("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
        return sorted(" ".join(re.sub("--.*", "", sql).split()) for sql in made)

    for path, schema in (
        (old.store / "journal.db", journal_schema),
        (paths.data("archive.db"), archive_schema),
    ):
        new = tmp_path / f"{schema.__name__}.db"
        assert shape(path, schema.MIGRATIONS) == shape(new, schema.MIGRATIONS)


def test_what_no_catch_up_had_sealed_is_there(old, tmp_path):
    for path in tmp_path.glob("unsealed.json"):
        logged = old.run("log", "--thread", "feat/tax")
        assert [logged.count(text) for text in json.loads(path.read_text())] == [1, 1]


def test_stores_and_marks_that_are_found_by_a_digest_stay_where_they_were(home):
    found = projects.locate("/no/such/shop").store, paths.unrecorded(released.SESSION)
    assert [os.path.relpath(path, home / ".local/share/hindmark") for path in found] == [
        "folders/3def0f62ab226ef3f864",
        "unrecorded/10c0585d4691655e8a79",
    ]


def test_the_ledgers_and_the_archive_alone_are_enough(old, tmp_path):
    for name in ("journal.db", "index.db"):
        for path in tmp_path.rglob(f"{name}*"):
            path.unlink()
    assert_says_the_same(old)


@pytest.mark.parametrize("way", [("pull",), ("import", "../export.jsonl")])
def test_what_it_pushed_and_exported_is_taken_in_by_a_fresh_clone(old, tmp_path, way):
    Repo(tmp_path).git("clone", "--quiet", "remote.git", "fresh")
    fresh = Repo(tmp_path / "fresh")
    fresh.run(*way)
    assert set(fresh.texts()) >= SHARED
    assert "Never to be seen" not in fresh.run("list", "--all")
