"""Selecting memories by a filter, and the table of kinds."""

import pytest

from hindmark.memory import changes, kinds, memories, relations, threads
from hindmark.memory.changes import Statement
from hindmark.memory.memories import Filter


@pytest.fixture
def workspace(repo):
    with repo.workspace() as opened:
        yield opened


def texts(workspace, **fields):
    return [memory.text for memory in memories.everywhere(workspace, Filter(**fields))]


def test_a_field_left_out_lets_all_through_and_an_empty_one_nothing(workspace):
    trunk = threads.current(workspace)
    first, _ = changes.remember(workspace, trunk, Statement("First", pinned=True))
    workspace.session = "one"
    second, _ = changes.remember(workspace, trunk, Statement("Second", "todo"))
    changes.finish(workspace, second)

    assert texts(workspace) == ["Second", "First"]
    for field in ("ids", "fingerprints", "statuses", "kinds", "threads", "sessions", "commits"):
        assert texts(workspace, **{field: []}) == []
    assert texts(workspace, live=True) == texts(workspace, pinned=True) == ["First"]
    assert texts(workspace, after=first.clock) == texts(workspace, sessions=["one"]) == ["Second"]
    assert texts(workspace, sessions=["two"], or_sessionless=True) == ["First"]
    assert texts(workspace, ids=[first.id, second.id], statuses=["done"]) == ["Second"]


@pytest.mark.parametrize(
    ("ends", "unseen"), [(False, {"goal", "todo"}), (True, {"goal"})], ids=["merged", "landed"]
)
def test_each_kind_is_inherited_as_its_row_says(workspace, ends, unseen):
    trunk = threads.current(workspace)
    side = threads.create(workspace, {"type": "side", "name": "idea"})
    for name in kinds.NAMES:
        changes.remember(workspace, side, Statement(name, name))
    assert set(texts(workspace, seen_from=trunk)) == {"rejection", "lesson"}
    assert not memories.would_see_note(trunk, side.id, side.clock)

    landing = relations.add(workspace, "landing", side.id, trunk.id, ends=ends)

    assert set(kinds.NAMES) - set(texts(workspace, seen_from=trunk)) == unseen
    assert memories.would_see_note(trunk, side.id, side.clock)
    assert not memories.would_see_note(trunk, side.id, landing.until + 1)
