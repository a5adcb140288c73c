"""What brings each memory to mind, worked out ahead so that a hook has only to look it up."""

from __future__ import annotations

from hindmark import jsontext
from hindmark.anchors import marks
from hindmark.dead_ends import rejection, sentence_match
from hindmark.language import terms
from hindmark.memory import memories
from hindmark.store import meta, tables
from hindmark.store.journal import Journal

FILE, WORD = "/", " "  # what a cue starts with
IN_A_HOOK, IN_A_COMMAND = 20, 100  # memories
# Raise the number with any change to the thesaurus, or to how a rejection is read.
_VERSION = f"2, {terms.VERSION}"


def refresh(journal: Journal, most: int = -1) -> bool:
    """Prepare the memories that have changed, or `most` of them. Return whether that was all."""
    is_outdated = journal.get(meta.DEAD_ENDS_PREPARED) != _VERSION
    has_work = "SELECT 1 FROM uncued UNION ALL SELECT 1 FROM dead_ends WHERE ?"
    if not journal.value(has_work, is_outdated):
        return True
    with journal.transaction():
        if journal.get(meta.DEAD_ENDS_PREPARED) != _VERSION:
            journal.run("INSERT OR IGNORE INTO uncued SELECT memory FROM dead_ends")
            journal.put(meta.DEAD_ENDS_PREPARED, _VERSION)
        for memory_id in journal.column("SELECT memory FROM uncued LIMIT ?", most):
            memory = memories.get(journal, memory_id)
            for table in ("uncued", "cues", "dead_ends"):
                journal.run(f"DELETE FROM {table} WHERE memory = ?", memory_id)
            if memory is None:
                tables.delete_about_memory(journal, memory_id)
            if memory is None or memory.status != "live":
                continue
            anchors = marks.anchors_of(journal, [memory]).get(memory_id, [])
            marks.keep_only(journal, memory_id, anchors)
            found = {FILE + anchor.path: 1.0 for anchor in anchors if anchor.is_in_project}
            if memory.kind == "rejection" and memory.is_offered:
                found |= _note_dead_end(journal, memory_id, memory.text, memory.why or "")
            rows = [(cue, memory_id, weight) for cue, weight in found.items()]
            journal.run_many("INSERT INTO cues VALUES (?, ?, ?)", rows)
    return not journal.value("SELECT 1 FROM uncued")


def _note_dead_end(journal: Journal, memory_id: str, text: str, why: str) -> dict[str, float]:
    """Store a rejection as it was parsed, and return its cues with their weights."""
    idea = rejection.parse(text, why)
    literal = [[word.lstrip("-")] for word in idea["literal"]]
    needs = sentence_match.needs(idea) + ([literal] if literal else [])
    values = memory_id, jsontext.dumps(needs), jsontext.dumps(idea)
    journal.run("INSERT INTO dead_ends VALUES (?, ?, ?)", *values)
    return {WORD + term: weight for term, weight in rejection.cues(idea).items()}


def on_file(journal: Journal, root: str, path: str) -> list[str]:
    """Return the memories anchored to a file, to where it was before a move, or to a folder above it."""
    parts = path.split("/")[:50]
    places = [FILE + "/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return journal.column(
        f"SELECT memory FROM cues WHERE cue IN ({','.join('?' * len(places))})"
        " UNION SELECT memory FROM checks WHERE root = ? AND path = ?",
        *places,
        root,
        path,
    )


def mark_outdated(journal: Journal, memory_id: str) -> None:
    """Queue a memory for `refresh`. Call inside a transaction."""
    journal.run("INSERT OR IGNORE INTO uncued VALUES (?)", memory_id)


def has_dead_ends(journal: Journal) -> bool:
    return bool(journal.value("SELECT 1 FROM dead_ends"))
