"""Storing what was learned: a new memory, more evidence for one, or the overturning of one."""

from __future__ import annotations

from dataclasses import dataclass, field

from hindmark import clock, ids
from hindmark.jsontext import as_text
from hindmark.learning import twins
from hindmark.learning.digest import USER
from hindmark.learning.reply import Finding
from hindmark.memory import kinds, memories, steps
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.store import events


@dataclass
class Kept:
    """The ids of the memories that a reading has touched."""

    new: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    overturned: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)  # new ones that contradict a confirmed one


class Keeper:
    """Stores the findings of one session. Use it inside a transaction."""

    def __init__(
        self, workspace: Workspace, session: str, known: dict[str, str], kept: Kept
    ) -> None:
        self._workspace, self._session, self._kept = workspace, session, kept
        self._steps = [
            s for s in steps.made_here(workspace.journal, session) if "mined" not in s.data
        ]
        self._listed = known

    def keep(self, finding: Finding) -> None:
        memory_id, named = self._new_id(finding), self._named(finding.repeats)
        twin = twins.find(self._workspace, self._session, finding, named, self._kept.new)
        rival = self._named(finding.overturns)
        if twin and twin.status == "live":
            self._add_evidence(twin, finding)
            if rival and rival.id != twin.id and twin.is_offered and _overturns(finding, rival):
                self._overturn(rival, twin.id, finding)
            return
        if twin:  # it comes back only if it is said again after what replaced it
            successor = self._get(as_text(twin.details.get("replaced_by")))
            if not (twin.status == "replaced" and successor and finding.said.time > successor.time):
                return
            rival = rival or successor
        if not self._workspace.journal.is_purged(memory_id, self._purge_name(finding)):
            self._add(memory_id, finding, rival if rival and rival.status == "live" else None)

    def _get(self, memory_id: str) -> Memory | None:
        return next(iter(memories.everywhere(self._workspace, Filter(ids=[memory_id]))), None)

    def _named(self, given: str) -> Memory | None:
        """Return the memory that the model names, if the request listed it."""
        listed = (full for short, full in self._listed.items() if given in (short, full))
        return self._get(next(listed, ""))

    def _purge_name(self, finding: Finding) -> str:
        """Return the id of the first memory from a quote, whose purge keeps any other out."""
        key = f"learned:{self._session}:{''.join(finding.quote.split())}"
        return memories.PREFIX + ids.digest(key, self._workspace.journal.secret)

    def _new_id(self, finding: Finding) -> str:
        first = self._purge_name(finding)
        if not self._workspace.journal.has_subject(first):
            return first
        return memories.PREFIX + ids.digest(f"{first}:{finding.kind}:{finding.text}")

    def _evidence(self, finding: Finding) -> dict[str, object]:
        return {"session": self._session, "quote": finding.quote, "speaker": finding.said.speaker}

    def _add_evidence(self, memory: Memory, finding: Finding) -> None:
        # A `user` memory is in a store that other projects read, where this one's words must not go.
        if memory.scope == "user" or self._session in (e.session for e in memory.evidence):
            return
        source = self._source(finding)
        key = memories.EVIDENCE + ids.digest(self._session)
        data: dict[str, object] = {key: self._evidence(finding) | {"time": finding.said.time}}
        if (
            memory.suggested
            and memory.scope == "branch"
            and source
            and source.thread != memory.thread
        ):
            data["scope"] = "project"  # it has come up on two lines of work
        if memory.suggested and finding.is_standing:
            data |= {"standing": True, "scope": "project"}
        if finding.check and "check" not in memory.details:
            data["check"] = finding.check
        self._change(memory, data, finding)
        self._kept.repeated.append(memory.id)

    def _add(self, memory_id: str, finding: Finding, rival: Memory | None) -> None:
        is_outdated = rival and rival.learned and finding.said.time < _last_said(rival)
        if is_outdated or self._workspace.journal.has_subject(memory_id):
            return  # an older session that is read late overturns nothing
        source, overturns = self._source(finding), bool(rival and _overturns(finding, rival))
        is_wide = finding.is_standing or (rival and rival.scope != "branch")
        data = {
            "kind": finding.kind,
            "text": finding.text,
            "why": finding.why,
            "scope": "project" if is_wide else kinds.get(finding.kind).scope,
            "about": finding.about,
            "when": finding.when,
            "standing": finding.is_standing,
            "check": finding.check,
            "suggested": True,
            "learned": self._evidence(finding),
            "conflicts_with": rival.id if rival and not overturns else None,
        }
        thread = source.thread if source else None
        event = self._event(
            "memory", memory_id, thread, {k: v for k, v in data.items() if v}, finding
        )
        event["time"] = clock.stamp(finding.said.time)
        # Not before its turn's first step, which a hook may have heard of a moment later.
        event["clock"] = (
            max(min(finding.said.time, clock.now()), source.event["clock"] if source else 0) + 1
        )
        self._workspace.store(event, events.TRACE)
        self._kept.new.append(memory_id)
        if rival and overturns:
            self._overturn(rival, memory_id, finding)
        elif rival:
            self._kept.conflicts.append(memory_id)

    def _overturn(self, rival: Memory, successor: str, finding: Finding) -> None:
        self._change(rival, {"replaced_by": successor}, finding)
        self._kept.overturned.append(rival.id)

    def _source(self, finding: Finding) -> steps.Step | None:
        """Return the step that holds the quote, or else the last one before it was said."""
        bare = "".join(finding.quote.split())
        holding = (step for step in self._steps if bare in "".join(step.text.split()))
        earlier = [step for step in self._steps if step.time <= finding.said.time]
        return next(holding, None) or next(iter(earlier[-1:] or self._steps), None)

    def _change(self, memory: Memory, data: dict[str, object], finding: Finding) -> None:
        """Store a change that never leaves the machine, even to a memory that is published."""
        event = self._event("memory.change", memory.id, memory.thread, data, finding)
        event["clock"] = max(event["clock"], memory.clock + 1)
        self._workspace.store(event, events.TRACE)

    def _event(
        self, kind: str, subject: str, thread: str | None, data: dict[str, object], finding: Finding
    ) -> events.Event:
        event, source = self._workspace.event(kind, subject, thread, data), self._source(finding)
        event.update({"origin": "mined", "session": self._session})
        event["parents"] = [source.id] if source else []
        event["commit"] = source.event["commit"] if source else None
        return event


def _overturns(finding: Finding, rival: Memory) -> bool:
    """Return whether a finding may replace a memory. Only a person overturns a person."""
    return (
        rival.status == "live"
        and rival.suggested
        and finding.said.time >= _last_said(rival)
        and (finding.said.speaker == USER or all(e.speaker != USER for e in rival.evidence))
    )


def _last_said(memory: Memory) -> int:
    return max((evidence.time for evidence in memory.evidence), default=0)
