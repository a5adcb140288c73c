"""The material for updating a bank, and the check of that update afterwards."""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hindmark import clock, files, jsontext, text
from hindmark.bank import audit, editing, layout, outline, repeats, summary
from hindmark.bank.findings import File, Finding, quoted
from hindmark.git import documents, worktree
from hindmark.language import likeness
from hindmark.memory import kinds, memories, threads
from hindmark.memory.memories import Filter, Memory
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import meta
from hindmark.store.project import Project

_PATCH = 16_000  # characters; a client cuts a command's output at 30,000
_PATCH_OF_A_FILE = 4_000
_MAX_PATCHED = 40
_SURVIVES = 0.6  # of a lesson's words, in one statement


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str


@dataclass(frozen=True)
class ChangedFile:
    path: str
    added: int | None = None  # lines; None if the file is binary or untracked
    removed: int | None = None
    untracked: bool = False


@dataclass(frozen=True)
class CodeChanges:
    commits: list[Commit] = field(default_factory=list)
    files: list[ChangedFile] = field(default_factory=list)
    diff: str = ""
    not_in_diff: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Material:
    bank: list[str]
    since: str
    commit: str | None
    code: CodeChanges
    memories: list[Memory]
    written: set[str]  # the ids of the memories that the files hold
    finished: list[Finding]


def material(workspace: Workspace, is_secret: Callable[[str], bool]) -> Material:
    """Return what the code did since the bank last changed, what was learned, and what should leave."""
    project = workspace.project
    bank, _ = audit.read(project, workspace.settings)
    own = [file.path for file in bank if file.role != layout.RULES]
    last = documents.last_commit(project.root, own) if project.repository else None
    base, since = _last_update(project, bank)
    code = _code(project.root, base, own, is_secret) if project.repository else CodeChanges()
    # Nothing says what a bank outside git has taken in, so it is offered all that it lacks.
    offered_from = min(last[1] * clock.SECOND, since) if last else 0
    lasting, thread = kinds.where(lambda kind: kind.is_knowledge), threads.current(workspace)
    wanted = Filter(live=True, kinds=lasting, since=offered_from, seen_from=thread)
    found = memories.everywhere(workspace, wanted)
    statements = [likeness.wording(block.text) for file in bank for block in file.outline.blocks]
    held = {entry.memory_id for file in bank for entry in file.entries if entry.memory_id}
    new = [
        memory
        for memory in reversed(found)
        if memory.scope != "user" and not memory.details.get("in_file_only")
        if memory.id in held or not _is_among(likeness.wording(memory.text), statements, 1)
    ]
    done = [f for file in bank if file.role in layout.STATE for f in audit.finished(project, file)]
    _keep_baseline(workspace, bank)
    return Material(own, clock.stamp(since), base or None, code, new, held, done)


def _last_update(project: Project, bank: list[File]) -> tuple[str, int]:
    """Return the commit and time of the bank's last update. An appended lesson is not one."""
    own = [file.path for file in bank if file.role != layout.RULES]
    appended_to = layout.lessons_file({file.path: file.role for file in bank})
    root, paths = project.root, [path for path in own if path != appended_to] or own
    last = documents.last_commit(root, paths) if project.repository else None
    # A new file is an update in the making, but an ignored one will never have a commit.
    outside_git = documents.ignored(root, paths) & set(paths) if last else set(paths)
    touched = max((os.stat(os.path.join(root, p)).st_mtime for p in outside_git), default=0)
    if last and last[1] >= int(touched):
        return last[0], last[1] * clock.SECOND
    before = documents.commit_before(root, int(touched)) if project.repository else None
    return before or "", int(touched * clock.SECOND)


def _code(
    root: str, base: str, without: list[str], is_secret: Callable[[str], bool]
) -> CodeChanges:
    against = base or documents.empty_tree(root)
    changed = documents.changed(root, against, without)
    listed = [
        ChangedFile(path, int(added), int(removed)) if added.isdecimal() else ChangedFile(path)
        for added, removed, path in changed
    ]
    listed += [
        ChangedFile(p, untracked=True) for p in documents.untracked(root) if p not in without
    ]
    shown: dict[str, str] = {}
    # The smallest first, so that one generated file cannot crowd out the rest.
    sized = sorted((int(a) + int(r), path) for a, r, path in changed if a.isdecimal())
    for _, path in sized[:_MAX_PATCHED]:
        room = min(_PATCH_OF_A_FILE, _PATCH - sum(map(len, shown.values())))
        if room > 200 and not is_secret(os.path.join(root, path)):
            shown[path] = redact.head(documents.patch(root, against, [path]), room).rstrip("\n")
    commits = documents.commits(root, base or None, without)
    return CodeChanges(
        [Commit(commit, redact.redact(subject)) for commit, subject in commits],
        listed,
        "\n".join(patch for _, patch in sorted(shown.items())),
        [file.path for file in listed if file.path not in shown],
    )


def _redacted(file: File) -> str:
    return redact.redact("\n".join(file.outline.lines))


def _keep_baseline(workspace: Workspace, bank: list[File]) -> None:
    """Store the files as they are, since git cannot say later what an uncommitted one held."""
    baseline = {"commit": workspace.head.commit, "files": {f.path: _redacted(f) for f in bank}}
    workspace.journal.put(summary.key(meta.BANK_BASELINE, workspace), jsontext.dumps(baseline))


def verify(workspace: Workspace) -> tuple[str, list[Finding]]:
    """Return the bank's own diff, and what is wrong with it."""
    project, head = workspace.project, workspace.head.commit
    bank, found = audit.read(project, workspace.settings)
    now = {file.path: _redacted(file) for file in bank}
    baseline = summary.stored(meta.BANK_BASELINE, workspace)
    seen = baseline["files"] if baseline and baseline["commit"] == head else {}
    before = seen | _committed(workspace, head, [*now, *seen])
    last = documents.last_commit(project.root, list(now)) if head else None
    if before == now and last and last[0] == head and seen != now:  # it is committed already
        before = _committed(workspace, f"{head}^", list(now))
    diff = [
        line
        for path in sorted({*before, *now})
        for line in difflib.unified_diff(
            before[path].split("\n") if path in before else [],
            now[path].split("\n") if path in now else [],
            f"a/{path}",
            f"b/{path}",
            lineterm="",
        )
    ]
    found += _lost(workspace, bank, [*before.items(), *seen.items()])
    commits = documents.commits(project.root, None, []) if head else []
    for file in bank:
        old = set(before.get(file.path, "").split("\n"))
        for block, (commit, subject) in repeats.retold(file, commits):
            if redact.redact(file.outline.lines[block.line]) not in old:
                problem = f"retells commit {commit[:7]}, {quoted(subject)}"
                remedy = "delete it, or say only what the commit cannot: why, and what follows"
                found.append(Finding(file.path, block.line + 1, "retold", problem, remedy))
    return "\n".join(diff), found


def _committed(workspace: Workspace, commit: str | None, named: list[str]) -> dict[str, str]:
    root = workspace.project.root
    found: dict[str, str] = {}
    if not (commit and workspace.project.repository):
        return found
    folder = layout.folder(root, workspace.settings)
    deleted = [p for _, _, p in documents.changed(root, commit, []) if layout.role_of(p, folder)]
    for path in {*named, *deleted}:
        content = worktree.content_at(root, commit, path, editing.MAX_BYTES)
        if content is not None:
            found[path] = _redacted(File(path, "", outline.Outline(files.decode(content))))
    return found


def _is_among(own: likeness.Wording, statements: list[likeness.Wording], share: float) -> bool:
    return any(likeness.coverage(own, other) >= share for other in statements)


def _lost(
    workspace: Workspace, bank: list[File], earlier: list[tuple[str, str]]
) -> Iterator[Finding]:
    """Report the lessons that an update dropped, other than by moving, rewording or forgetting them."""
    statements = [likeness.wording(block.text) for file in bank for block in file.outline.blocks]
    statements += [likeness.wording(entry.wording) for file in bank for entry in file.entries]
    held = {entry.memory_id for file in bank for entry in file.entries}
    roles = {file.path: file.role for file in bank}
    folder, reported = layout.folder(workspace.project.root, workspace.settings), set()
    for path, source in dict.fromkeys(earlier):
        role = roles.get(path) or layout.role_of(path, folder) or layout.STABLE
        for entry in File(path, role, outline.Outline(source)).entries:
            memory = entry.memory_id and memories.get(workspace.journal, entry.memory_id)
            is_settled = entry.memory_id and (
                entry.memory_id in held or (memory and memory.status != "live")
            )
            if (
                is_settled
                or entry.text in reported
                or _is_among(likeness.wording(entry.text), statements, _SURVIVES)
            ):
                continue
            reported.add(entry.text)
            otherwise = f"run `hindmark forget {memory.short_id}`" if memory else "leave it out"
            remedy = f"put it back; if it has stopped being true, {otherwise}"
            problem = f'lost the {entry.kind} "{text.clip(entry.text, 200)}"'
            yield Finding(path, entry.line + 1, "lost", problem, remedy)
