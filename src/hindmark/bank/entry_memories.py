"""Making the bank's entries count as memories, without their ever being sealed or published.

A memory has at most one event on the ref `bank`, which no ledger takes. For an entry that is only
in a file, that event is the memory; for one whose id a file holds, it gives the file's wording.
The files are the record, so these events alone are replaced rather than added to.
"""

from __future__ import annotations

import os

from hindmark import clock, ids, jsontext, text
from hindmark.bank import client_loaded, layout, lessons, outline, state
from hindmark.bank import summary as bank_summary
from hindmark.bank.lessons import Entry
from hindmark.clients.adapters import instructions
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory import changes, fold, memories, projection
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.store import events, faults, ledger, meta
from hindmark.store.journal import Journal

MAX_ENTRIES = 2_000  # of one file, the last; search still finds the others
_WORDING = ("kind", "text", "why")


def refresh(workspace: Workspace) -> list[str]:
    """Bring the journal up to date with this worktree's files. Return the ids that the client loads."""
    journal, view = workspace.journal, bank_summary.Summary(workspace)
    reading = bank_summary.stored(meta.BANK_READING, workspace)
    is_on = workspace.settings["bank.enabled"]
    if is_on and not view.is_current:
        reading = _read(workspace, view.files, reading)
    elif not is_on and reading:
        reading = {}
    elif not reading or not _has_new_memories(workspace):
        return view.loaded_memories
    with journal.transaction():
        journal.put(bank_summary.key(meta.BANK_READING, workspace), jsontext.dumps(reading))
        _reconcile(workspace)
        summary = _summary(workspace, reading)
        journal.put(bank_summary.key(meta.BANK_SUMMARY, workspace), jsontext.dumps(summary))
        journal.put(bank_summary.key(meta.BANK_READ_UP_TO, workspace), journal.last_seq())
    return list(summary.get("loaded_memories", []))


def _has_new_memories(workspace: Workspace) -> bool:
    journal, name = workspace.journal, bank_summary.key(meta.BANK_READ_UP_TO, workspace)
    done, newest = journal.get(name) or 0, journal.last_seq()
    if memories.changed_since(journal, done, limit=1):
        return True
    if newest > done + 1_000:  # so that the same steps are not looked through again and again
        journal.put(name, newest)
    return False


def _read(workspace: Workspace, found: dict[str, str], before: Json) -> Json:
    root, read, is_bank = workspace.project.root, {}, layout.is_bank(found)
    for path, role in found.items():
        known = before.get("files", {}).get(path, {})
        # Taken first, so that an edit during the reading is noticed next time.
        facts: Json = {"signature": layout.signature(root, path), "role": role if is_bank else ""}
        facts["reader"] = bank_summary.READER
        is_same = all(known.get(name) == value for name, value in facts.items())
        read[path] = known if is_same else facts | _read_file(workspace, path, facts["role"])
    client = instructions.Instructions(root)
    names = [path for path in (*client.watched, *client.loaded) if path == text.storable(path)]
    return {
        "root": text.storable(root),
        "files": read,
        "watched": {path: layout.signature(root, path) for path in names},
        "loaded": [path for path in client.loaded if path in names],
        "statements": client_loaded.fingerprints(client.loaded),
    }


def _read_file(workspace: Workspace, path: str, role: str) -> Json:
    if not role:
        return {"entries": []}
    try:
        found = outline.read_redacted(workspace.project.root, path)
        edited = state.edited_at(workspace.project, path)
    except (OSError, HindmarkError) as error:  # `bank audit` names it too
        faults.log(f"reading {path}", error)
        return {"entries": [], "edited": 0, "is_unreadable": True}
    held = lessons.entries(found, role)[-MAX_ENTRIES:]
    times = _times([entry.time for entry in held], edited)
    entries = [
        {
            "id": entry.memory_id,
            "kind": entry.kind,
            "text": text.clip(entry.text, _room(entry)),
            "why": entry.why and text.clip(entry.why, _room(entry)),
            "time": min(moment, clock.now()),
        }
        for entry, moment in zip(held, times, strict=True)
    ]
    entries = [entry for entry in entries if not is_purged(workspace.journal, entry)]
    summary = state.summary(found) if role in layout.STATE else None
    return {"entries": entries, "edited": edited, "summary": summary}


def _room(entry: Entry) -> int:
    """Return how much of an entry is read: all of a stored memory's, or the cut would pass for an edit."""
    return 2 * changes.MAX_STATEMENT if entry.memory_id else changes.MAX_CHARACTERS


def _times(dated: list[int | None], edited: int) -> list[int]:
    """Return a time for each entry. In a growing log, an undated one is older than the dated one below."""
    known = [moment for moment in dated if moment]
    is_rising, times, below = known == sorted(known), [], edited
    for place, moment in reversed([*enumerate(dated)]):
        if moment and is_rising:
            below = moment + place  # so that no two entries of one day are level
        else:
            below -= 1
        times.append(moment if moment and not is_rising else below)
    return times[::-1]


def _readings(workspace: Workspace) -> list[tuple[str, Json]]:
    """Return the files of every worktree that still exists, the one edited last at the end."""
    journal, found = workspace.journal, []
    for name, value in journal.get_all(meta.BANK_READING).items():
        reading = jsontext.loads(value)
        if name == bank_summary.key(meta.BANK_READING, workspace) or os.path.isdir(
            reading.get("root", "")
        ):
            found += reading.get("files", {}).items()
    return sorted(found, key=lambda pair: pair[1].get("edited", 0))


def _wordings(journal: Journal, memory_id: str) -> list[Json]:
    """Return each wording that a memory's own events have given it, the present one last."""
    own = [e for e in journal.about(memory_id, ledger.REFS) if e["kind"].startswith("memory")]
    found: list[Json] = [{}]
    for event in own:
        said = {name: event["data"][name] for name in _WORDING if name in event["data"]}
        found += [found[-1] | said] if said else []
    return found[1:] if any(event["kind"] == "memory" for event in own) else []


def is_outdated(journal: Journal, entry: Json) -> bool:
    """Return whether an entry says what its memory said before an edit, as another branch's may."""
    *earlier, present = _wordings(journal, entry["id"]) or [{}]
    if not earlier or (entry["kind"], _plain(entry)) == (present.get("kind"), _plain(present)):
        return False
    return any(
        _plain(old) != _plain(present) or old.get("kind") != present.get("kind")
        for old in earlier
        if not _is_reworded(entry, old)
    )


def id_by_wording(journal: Journal, kind: str, statement: str) -> str:
    """Return the id of the memory for an entry that was written by hand."""
    return memories.PREFIX + ids.digest(
        f"bank {kind} {fold.fingerprint(statement)}", journal.secret
    )


def is_purged(journal: Journal, entry: Json) -> bool:
    return journal.is_purged(entry["id"] or id_by_wording(journal, entry["kind"], entry["text"]))


def _identity(workspace: Workspace, entry: Json) -> tuple[str, bool]:
    """Return the entry's memory, and whether that is only a stored one which happens to say the same."""
    if entry["id"]:
        return entry["id"], False
    mark = fold.fingerprint(entry["text"])
    own = id_by_wording(workspace.journal, entry["kind"], entry["text"])
    same = Filter(live=True, fingerprints=[mark], scopes=["project"])
    for twin in memories.select(workspace.journal, same):
        if twin.id != own and not twin.details.get("in_file_only"):
            return twin.id, True
    return own, False


def _reconcile(workspace: Workspace) -> None:
    journal = workspace.journal
    wanted: dict[str, tuple[str, Json, int]] = {}
    for path, file in _readings(workspace):
        for entry in file["entries"]:
            memory_id, is_twin = _identity(workspace, entry)
            stored = next(reversed(_wordings(journal, memory_id)), None)
            wording = {name: entry[name] for name in _WORDING}
            if stored is None:
                fields = {"scope": "project", "file": path, "in_file_only": True}
                wanted[memory_id] = "memory", wording | fields, entry["time"]
            elif stored.get("kind") in lessons.KINDS:
                if (
                    not is_twin
                    and _is_reworded(entry, stored)
                    and not is_outdated(journal, entry | {"id": memory_id})
                ):
                    wanted[memory_id] = "memory.change", wording | {"file": path}, 0
                else:
                    wanted.setdefault(memory_id, ("memory.change", {"file": path}, 0))
    present = {e["subject"] or "": e for e in journal.mirrored()}
    for memory_id in present.keys() - wanted.keys():
        wanted[memory_id] = "memory.change", {}, 0  # which tells the index that it has gone
    for memory_id, (kind, fields, moment) in wanted.items():
        old = present.get(memory_id)
        if old and (old["kind"], old["data"]) == (kind, fields):
            continue
        projection.drop_mirrored(journal, memory_id)
        event = workspace.event(kind, memory_id, None, fields)
        event["origin"], event["session"] = "imported", None
        if moment:  # it sorts where it was written, not ahead of all that was remembered since
            event["time"], event["clock"] = clock.stamp(moment), moment
        journal.add(event, events.BANK)
    projection.refresh(journal)


def _plain(fields: Json) -> str:
    joined = " Why: ".join(str(fields[name]) for name in ("text", "why") if fields.get(name))
    return "".join(text.one_line(joined).replace(". Why: ", " Why: ").split())


def _is_reworded(entry: Json, stored: Json) -> bool:
    # A reason that was added since the entry was written is not an edit of the file.
    is_same = _plain(entry) in (_plain(stored), _plain(stored | {"why": None}))
    return not is_same or entry["kind"] != stored.get("kind")


def _summary(workspace: Workspace, reading: Json) -> Json:
    """Return the part of a reading that a session's start needs."""
    if not reading:
        return {}
    root, given, held, known = workspace.project.root, {}, {}, set()
    for path, file in reading["files"].items():
        named = [(_identity(workspace, entry), entry) for entry in file["entries"]]
        if os.path.realpath(os.path.join(root, path)) in reading["loaded"]:
            known |= {memory_id for (memory_id, _), _ in named}
        if named:  # the file `holds` memories that are stored too, and `gives` the others
            held[path] = [own for (own, is_twin), e in named if is_twin or e["id"]]
            given[path] = [own for (own, is_twin), e in named if not (is_twin or e["id"])]
    known |= client_loaded.memories_among(workspace, reading["statements"])
    return {
        "signatures": {path: file["signature"] for path, file in reading["files"].items()},
        "reader": bank_summary.READER,
        "unreadable": [path for path, file in reading["files"].items() if "is_unreadable" in file],
        "watched": reading["watched"],
        "loaded": reading["loaded"],
        "loaded_memories": sorted(known),
        "given": given,
        "held": held,
        "states": {
            path: {"edited": file["edited"], "summary": file["summary"]}
            for path, file in reading["files"].items()
            if file.get("summary")
        },
    }
