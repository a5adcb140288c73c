"""A reader that is written from docs/format.md alone agrees with the product."""

import json
import re
from collections import defaultdict

import pytest

from hindmark.store import events
from tests.support import released
from tests.support.world import ROOT

PAGE = (ROOT / "docs" / "format.md").read_text()
ALWAYS = 2**53


@pytest.fixture
def old(tmp_path):
    return released.unpack("format-1.tar.xz", tmp_path)


def histories(stored):
    markers = [event["data"] for event in stored if event["kind"] == "purge"]
    purged = {n for m in markers for k in ("events", "subjects", "sessions") for n in m.get(k, [])}
    found = defaultdict(list)
    for event in sorted(stored, key=lambda event: (event["clock"], event["id"])):
        if purged.isdisjoint((event["id"], event["subject"], event["session"])):
            found[event["subject"]].append(event)
    return found


def memories(stored):
    for subject, history in histories(stored).items():
        if first := next((event for event in history if event["kind"] == "memory"), None):
            data = {key: value for event in history for key, value in event["data"].items()}
            statuses = {
                "forgotten": data.get("forgotten"),
                "replaced": data.get("replaced_by"),
                "done": data.get("done") and data["kind"] != "milestone",
                "live": True,
            }
            status = next(name for name, applies in statuses.items() if applies)
            yield first | data | {"id": subject, "status": status}


def seen_by(thread, stored):
    relations = [
        event["data"] | {"kind": event["kind"]}
        for history in histories(stored).values()
        for event in history
        if "source" in event["data"] and all(other["kind"] != "retract" for other in history)
    ]
    links = [{r["source"], r["target"]} for r in relations if r["kind"] == "link"]

    def names(thread):
        return {thread}.union(*(link for link in links if thread in link))

    def inherits(thread, memory, through):
        return any(
            (memory["thread"] in names(r["source"]) and memory["clock"] <= r["until"])
            or inherits(r["source"], memory, r["through"])
            for r in relations
            if r["kind"] != "link" and r["target"] in names(thread) and r["at"] <= through
            if memory["kind"] != "todo" or r.get("ends")
        )

    for memory in memories(stored):
        may_pass = memory["kind"] != "goal" and not memory.get("suggested")
        is_own = memory["scope"] != "branch" or memory["thread"] in names(thread)
        if memory["status"] == "live" and (
            is_own or (may_pass and inherits(thread, memory, ALWAYS))
        ):
            yield memory["id"]


def listed(repo, *options):
    return [item for item in repo.json("list", *options)["items"] if item["scope"] != "user"]


def test_it_finds_the_same_memories_and_each_thread_sees_the_same(old):
    stored, keys = released.sealed(old), ("kind", "text", "why", "scope", "status", "time")
    assert {m["id"]: [m.get(key) for key in keys] for m in memories(stored)} == {
        m["id"]: [m[key] for key in keys] for m in listed(old, "--all")
    }
    for thread in old.json("thread", "list", "--all")["items"]:
        shown = {item["id"] for item in listed(old, "--thread", thread["thread_id"])}
        assert set(seen_by(thread["thread_id"], stored)) == shown, thread["name"]


def test_the_page_names_every_kind_and_key_that_is_stored(old):
    named = set(re.findall(r"[\w.]+", " ".join(re.findall("`([^`\n]+)`", PAGE))))
    used = {name for e in released.sealed(old) for name in (e["kind"], *e, *e["data"])}
    assert (used | released.KINDS) - named == set()


def test_the_example_is_an_event():
    (line,) = re.findall("```json\n(.*)", PAGE)
    assert events.decode(line) == json.loads(line)
