"""What any released version stored opens whole."""

import json

import pytest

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
        assert as_far_as(then, repo.json(*asked.split())) == then, asked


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
