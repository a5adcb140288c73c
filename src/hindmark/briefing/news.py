"""What has happened to threads lately that a session should hear of."""

from __future__ import annotations

from hindmark import clock, text
from hindmark.briefing.situation import FADES_AFTER
from hindmark.context import budget
from hindmark.memory import memories, relations, threads
from hindmark.memory.memories import Filter
from hindmark.memory.threads import Thread
from hindmark.store import meta
from hindmark.store.journal import Journal

_MOST = 3


def place(thread: Thread) -> str:
    """A thread's name, and how it stands unless it is an ordinary open branch."""
    journal = thread.journal
    if thread.state == "landed" and (landing := relations.ending(journal, thread.id)):
        return f"{thread.name}, landed in {_name(journal, landing.target)}"
    if thread.state != "open":
        return f"{thread.name}, {thread.state}"
    if thread.type == "side":
        return f"{thread.name}, a side thread of {_name(journal, thread.parent)}"
    return thread.name


def _name(journal: Journal, thread_id: str | None) -> str:
    thread = threads.get(journal, thread_id)
    return text.clip(thread.name, 60) if thread else "another thread"


def landed(thread: Thread) -> list[str]:
    journal, since = thread.journal, clock.now() - FADES_AFTER
    recent = relations.landed_since(journal, thread.id, since, _MOST)
    names = dict.fromkeys(_name(journal, source) for source in recent)
    return [budget.inert(f"Landed here lately: {', '.join(names)}")] if names else []


def unclear(journal: Journal) -> list[str]:
    lines = []
    for thread_id in (journal.get(meta.UNCLEAR) or "").split()[-_MOST:]:
        thread = threads.get(journal, thread_id)
        maybe = thread.details.get("unclear") if thread and thread.state == "gone" else None
        held = memories.count(journal, Filter(live=True, threads=[thread_id], scopes=["branch"]))
        if thread and maybe and held:
            lines.append(
                f"Unclear: {_name(journal, thread.id)} was deleted, and may have landed in"
                f" {_name(journal, maybe['target'])} as {maybe['commit'][:7]}. If it did,"
                f" `hindmark thread merge {handle(thread)}` brings its"
                f" {text.count(held, 'memory', 'memories')} along."
            )
    return [budget.inert(line) for line in lines]


def note_asked(journal: Journal) -> None:
    if waiting := (journal.get(meta.UNCLEAR) or "").split():
        journal.put(meta.UNCLEAR, " ".join(waiting[:-_MOST]))


def handle(thread: Thread) -> str:
    """What to call it in a command: its name, unless that is shared or means something to a shell."""
    is_plain = len(thread.name) <= 60 and all(c.isalnum() or c in "/._-" for c in thread.name)
    is_unique = len(threads.select(thread.journal, name=thread.name)) == 1
    return thread.name if is_plain and is_unique and thread.name[0] != "-" else thread.id
