"""One of h5i's context branches: its trace, its checkpoints and its merges."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hindmark import clock
from hindmark.jsontext import as_list, as_object, as_text
from hindmark.transfer.records import Store

_KINDS = ("OBSERVE", "THINK", "ACT", "NOTE")
_TIME = r"[0-2]\d:[0-5]\d:[0-6]\d"
_MARK = re.compile(
    rf"^(?:\[(?P<time>{_TIME})\] (?P<kind>{'|'.join(_KINDS)}):"
    r"|_\[Checkpoint: (?P<id>[0-9a-f]{8}) \S+ |_\[MERGE from )",
    re.MULTILINE,
)
_COMMIT = re.compile(
    r"^## Commit ([0-9a-f]{8}) [^[\n]*(?:\[MERGE: (\S+) \S+ (\S+)\])?.*$", re.MULTILINE
)
_PURPOSE = re.compile(r"^\*\*Purpose:\*\* *(.*)", re.MULTILINE)


@dataclass
class Entry:
    time: str  # of day: h5i stores no date
    kind: str
    text: str
    is_own: bool  # in the branch's trace.md, and not only in the DAG that it copied when it forked
    latest: int | None = None  # the moment of the checkpoint that follows it
    moment: int = 0

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.time, self.kind, " ".join(self.text.split())


@dataclass(frozen=True)
class Checkpoint:
    moment: int
    summary: str
    detail: str


@dataclass(frozen=True)
class Context:
    name: str
    changed: int
    purpose: str
    entries: list[Entry]
    checkpoints: list[Checkpoint]
    merges: list[tuple[str, str, int]]  # source, target and moment


def parse(store: Store, name: str, texts: dict[str, str], changed: int) -> Context:
    """Parse one context's files. `changed` is when its ref was last written."""
    traced, summaries = _trace(texts.get("trace.md", ""))
    opening, *rest = _COMMIT.split(texts.get("commit.md", ""))
    details, merges = {}, []
    for start in range(0, len(rest), 4):
        identifier, source, target, body = rest[start : start + 4]
        if source:
            merges.append((source, target, _moment(identifier)))
        else:
            details[identifier] = _unruled(body.partition("s Contribution")[2])
    checkpoints = [Checkpoint(_moment(i), text, details.get(i, "")) for i, text in summaries]
    # The summary is only in the trace, which `context pack` may have rewritten.
    unsummarised = sorted(details.keys() - dict(summaries).keys())
    checkpoints += [Checkpoint(_moment(i), details[i], "") for i in unsummarised]
    entries = _joined(traced, _nodes(store, name, texts.get("dag.json", "")))
    _date(entries, changed)
    purpose = found[1].strip() if (found := _PURPOSE.search(opening)) else ""
    return Context(name, changed, purpose, entries, checkpoints, merges)


def _moment(checkpoint_id: str) -> int:
    return int(checkpoint_id, 16) * clock.SECOND


def _unruled(section: str) -> str:
    """Return a section without the rules that h5i draws between sections."""
    lines = section.strip().split("\n")
    while lines and lines[-1].strip() in ("", "---"):
        lines.pop()
    return "\n".join(lines).strip()


def _trace(content: str) -> tuple[list[Entry], list[tuple[str, str]]]:
    """Return a trace's entries, and each checkpoint's id and summary."""
    entries: list[Entry] = []
    summaries, dated, marks = [], 0, list(_MARK.finditer(content))
    for mark, end in zip(marks, [*(m.start() for m in marks[1:]), None], strict=False):
        body = content[mark.end() : end]
        if mark["kind"]:
            entries.append(Entry(mark["time"], mark["kind"], _unruled(body), is_own=True))
        elif mark["id"]:
            summaries.append((mark["id"], body.rsplit("]_", 1)[0].strip()))
            for entry in entries[dated:]:
                entry.latest = _moment(mark["id"])
            dated = len(entries)
    return entries, summaries


def _nodes(store: Store, name: str, content: str) -> list[Entry]:
    entries, dag = [], store.object_in(content, f"dag.json of {name}")
    for node in map(as_object, as_list(dag.get("nodes"))):
        time, kind, text = (as_text(node.get(key)) for key in ("timestamp", "kind", "content"))
        if kind in _KINDS and re.fullmatch(_TIME, time):
            entries.append(Entry(time, kind, text.strip(), is_own=False))
        elif kind != "MERGE":  # commit.md tells of those
            store.skipped["steps with no known kind or time"] += 1
    return entries


def _joined(traced: list[Entry], nodes: list[Entry]) -> list[Entry]:
    """Merge two files' entries. One that the trace lacks goes before the one that followed it."""
    known = {entry.identity for entry in traced}
    before: dict[tuple[str, str, str], list[Entry]] = {}
    waiting: list[Entry] = []
    for node in nodes:
        if node.identity in known:
            before.setdefault(node.identity, []).extend(waiting)
            waiting = []
        else:
            waiting.append(node)
    return [e for entry in traced for e in (*before.pop(entry.identity, ()), entry)] + waiting


def _date(entries: list[Entry], changed: int) -> None:
    """Give each the last moment, at its time of day, that is not after what follows it."""
    limit, checkpoint = changed, None
    for entry in reversed(entries):
        if entry.latest not in (None, checkpoint):
            limit = checkpoint = entry.latest or limit
        hours, minutes, seconds = map(int, entry.time.split(":"))
        of_day = hours * clock.HOUR + minutes * clock.MINUTE + seconds * clock.SECOND
        limit += clock.MINUTE  # parallel hooks write a little out of order
        entry.moment = limit = max(limit - (limit - of_day) % clock.DAY, 0)
