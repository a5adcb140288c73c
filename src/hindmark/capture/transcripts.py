"""Reading transcripts into the journal and the archive, from where the last reading stopped."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from hindmark import ids, jsontext, paths, text
from hindmark.capture import drafts, record, subprojects
from hindmark.capture.owners import Owners, is_guarded
from hindmark.capture.turn_sorter import TurnSorter
from hindmark.clients import adapters, lines
from hindmark.clients.activity import Activity
from hindmark.clients.reading import Opening
from hindmark.git.checkouts import Checkouts
from hindmark.memory import threads
from hindmark.memory.workspace import Workspace
from hindmark.store import faults, tenancies
from hindmark.store import project as projects
from hindmark.store.archive import Archive, Cursor, Message

MESSAGE_LIMIT = 100_000
_BATCH_ITEMS = 300  # keeps each hold on the journal short, for hooks that are waiting
_BATCH_BYTES = 8_000_000
_PROOF_BYTES = 1024
_NESTED_WORKTREE = re.compile(r".*/\.?worktrees/[^/]+")
_ROLES = {
    "prompt": "user",
    "answer": "assistant",
    "remark": "assistant",
    "subagent_answer": "assistant",
    "summary": "summary",
    "recap": "summary",
}

Progress = Callable[[int], object]


def on_disk() -> dict[str, str]:
    """Return the client of each transcript."""
    return {
        path: client for client in adapters.HOOKED for path in adapters.transcripts(client).paths()
    }


def discover(clients: dict[str, str], known: list[Cursor], here: str) -> list[Cursor]:
    """Return the transcripts' cursors. Forks come last, so shared history stays with its parent."""
    found, may_be_unrecorded = [], os.path.exists(os.path.dirname(paths.unrecorded("")))
    launch_folders = {cursor.session: cursor.folder for cursor in reversed(known)}
    # When a home is moved, a known session turns up at a new path, naming a folder that is gone.
    owners = {c.session: c.project for c in known if c.project and not c.sharer}
    by_path: dict[str, list[Cursor]] = {}
    learning_folder = paths.learning_folder()
    for cursor in known:
        by_path.setdefault(cursor.path, []).append(cursor)
    folders = {here, *launch_folders.values()}
    for path, client in clients.items():
        own = by_path.get(path, [])
        opening = None if own or text.storable(path) != path else _opening(client, path, folders)
        if opening and opening.session and opening.folder:
            folders.add(opening.folder)
            session = text.storable(opening.session)
            # A subagent may start elsewhere, but its work belongs with its parent's.
            folder = launch_folders.setdefault(session, text.storable(opening.folder))
            own = [Cursor(path, client, session, folder, opening.is_fork, owners.get(session))]
        if own and own[0].folder == learning_folder:
            continue
        if own and not (may_be_unrecorded and os.path.exists(paths.unrecorded(own[0].session))):
            found += own
    return sorted(found, key=lambda cursor: cursor.is_fork)


def _opening(client: str, path: str, folders: set[str]) -> Opening | None:
    try:
        return adapters.transcripts(client).opening(path, folders) if os.path.isfile(path) else None
    except OSError:
        return Opening("", "", False)


def unreadable(known: list[Cursor], here: str) -> list[str]:
    """Return the transcripts that are damaged, or do not tell where their session ran."""
    opened, folders = {cursor.path for cursor in known}, {here, *(c.folder for c in known)}
    found = []
    for path, client in on_disk().items():
        if path in opened or not os.path.isfile(path):
            continue
        if opening := _opening(client, path, folders):
            found += [] if opening.session and opening.folder else [path]
        elif next(lines.records(path), ({}, 0))[0] is None:
            found.append(path)
    return found


def size_of(cursor: Cursor) -> int:
    try:
        return os.path.getsize(cursor.path)
    except OSError:
        return 0


def has_changed(path: str, version: str | None) -> bool:
    """Return whether a transcript that still exists has changed since it was last read to its end."""
    try:
        return version != _version(os.stat(path))
    except OSError:
        return False


def _version(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def read(
    workspace: Workspace, archive: Archive, owners: Owners, cursor: Cursor, progress: Progress
) -> int:
    """Read the project's own new turns in one transcript, and return how many steps that added."""
    status, journal = os.stat(cursor.path), workspace.journal.identity
    version = _version(status)
    is_purged = archive.is_purged(cursor.session) or workspace.journal.is_purged(cursor.session)
    if (cursor.journal, cursor.version) == (journal, version) or is_purged:
        return 0
    is_replaced = cursor.proof != _proof(workspace, cursor.path, cursor.offset)
    if cursor.journal != journal or is_replaced or lines.is_packed(cursor.path):
        cursor.offset, cursor.context, cursor.skipped = 0, None, 0
    cursor.project, cursor.journal, cursor.version = workspace.project.id, journal, None
    reading = _Reading(workspace, archive, owners, cursor)
    position = flushed = cursor.offset
    for found, position in lines.records(cursor.path, cursor.offset):
        reading.feed(found, position)
        if reading.waiting >= _BATCH_ITEMS or position - flushed >= _BATCH_BYTES:
            reading.flush()
            progress(position - flushed)
            flushed = position
    reading.finish(position)
    cursor.version = version
    reading.flush()
    progress(max(status.st_size - flushed, 0))
    return reading.added


def _proof(workspace: Workspace, path: str, offset: int) -> str:
    with open(path, "rb") as file:
        start = file.read(min(offset, _PROOF_BYTES))
        file.seek(max(offset - _PROOF_BYTES, 0))
        return ids.digest(start + file.read(min(offset, _PROOF_BYTES)), workspace.project.secret)


class _Reading:
    """One pass over one transcript. The cursor only moves to where the reader could go on from."""

    def __init__(
        self, workspace: Workspace, archive: Archive, owners: Owners, cursor: Cursor
    ) -> None:
        self.workspace = workspace
        self.archive = archive
        self.cursor = cursor
        self.context = jsontext.loads(cursor.context or "{}")
        self.reader = adapters.transcripts(cursor.client).Reader(cursor.session, self.context)
        self.turns = TurnSorter(workspace, archive, owners, cursor, self.context)
        self.added = 0
        self._settled = (cursor.offset, dict(self.context), cursor.skipped)
        self._skipped = cursor.skipped
        self._drafts: list[drafts.Draft] = []
        self._messages: list[Message] = []
        self._worktrees: dict[str, projects.Project] = {}
        self._checkouts: dict[str, Checkouts] = {}
        self._stores = archive, workspace.journal
        # A later purge erases under the lock that a reader holds, and so takes what is read now.
        self._has_markers = archive.has_purged() or workspace.journal.purged_count() > 0

    @property
    def waiting(self) -> int:
        return len(self._drafts) + len(self._messages)

    def feed(self, found: jsontext.Json | None, position: int) -> None:
        if found is None:
            self._skipped += 1
        else:
            try:
                self._take(self.reader.feed(found))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                faults.log(f"reading a line of {os.path.basename(self.cursor.path)}", error)
                self._skipped += 1
        self._settle(position)

    def finish(self, position: int) -> None:
        self._take(self.reader.finish())
        self._settle(position)

    def flush(self) -> None:
        self.added += record.store(self.workspace, self._drafts, is_live=False)
        cursor = self.cursor
        cursor.offset, context, cursor.skipped = self._settled
        cursor.context = jsontext.dumps(context)
        cursor.proof = _proof(self.workspace, cursor.path, cursor.offset)
        with self.archive.transaction():
            for message in self._messages:
                self.archive.add(message)
            self.archive.save_cursor(cursor)
        self._drafts, self._messages = [], []

    def _settle(self, position: int) -> None:
        if self.reader.is_settled:
            self._settled = (position, dict(self.context), self._skipped)

    def _take(self, activities: Iterable[Activity]) -> None:
        for activity in activities:
            source = text.storable(activity.source or "")
            holder = self.archive.session_holding(source) if activity.kind in _ROLES else None
            if holder not in (None, activity.session):
                continue  # a fork's copy of its parent's history
            if self._has_markers and any(store.is_purged(source) for store in self._stores):
                continue
            if not os.path.isabs(activity.folder):
                activity.folder = os.path.normpath(
                    os.path.join(self.cursor.folder, activity.folder)
                )
            if not self.turns.is_ours(activity):
                continue
            if not self.reader.records_branch:
                activity.branch = self._checked_out(activity) or activity.branch
            activity.branch = self._branch(activity)
            draft = drafts.from_activity(activity, self._worktree(activity.folder))
            if any(map(is_guarded, subprojects.edited_by(self.workspace.project, draft))):
                self._drop_turn()
                continue
            if draft:
                self._drafts.append(draft)
                if switched := draft["data"].get("switched"):
                    draft["branch"] = self.context["branch"] = switched
            if activity.kind in _ROLES and not holder:
                self._keep_prose(activity, source)

    def _drop_turn(self) -> None:
        """Leave out the current turn, as far back as it is still unsaved."""
        self.turns.disown()
        prompts = (message.time for message in reversed(self._messages) if message.role == "user")
        began = next(prompts, 0)
        self._drafts = [draft for draft in self._drafts if draft["time"] < began]
        self._messages = [message for message in self._messages if message.time < began]

    def _branch(self, activity: Activity) -> str | None:
        """Return an activity's branch. The recorded one lags a checkout, and is HEAD in a rebase."""
        recorded = text.storable(activity.branch or "")
        if recorded not in ("", "HEAD", self.context.get("recorded")):
            self.context["recorded"] = self.context["branch"] = recorded
        if "branch" in self.context or recorded == "HEAD":
            return self.context.get("branch")  # type: ignore[no-any-return]
        return threads.trunk(self.workspace).name  # early clients recorded none

    def _checked_out(self, activity: Activity) -> str | None:
        there = self._worktree(activity.folder)
        # A worktree that has been removed took its log with it.
        if not (there.repository and os.path.isdir(self.turns.folder)):
            return None
        if there.root not in self._checkouts:
            self._checkouts[there.root] = Checkouts(there.repository)
        return self._checkouts[there.root].branch_at(activity.time)

    def _worktree(self, folder: str) -> projects.Project:
        if folder not in self._worktrees:
            there = projects.of_session(os.path.join(os.sep, self.turns.folder), folder)
            is_ours = there.store == self.workspace.project.store
            there = there if is_ours else self.workspace.project
            if top := self._vanished_top(folder):  # its files are named from there
                there = projects.Project(top, there.store, there.repository)
                there.worktree = os.path.basename(top)
            self._worktrees[folder] = there
        return self._worktrees[folder]

    def _vanished_top(self, folder: str) -> str:
        """Return the top of the removed worktree, or the project's former place, that held a folder."""
        project, home = self.workspace.project, self.turns.folder
        if not project.repository or os.path.isdir(folder):
            return ""
        if nested := _NESTED_WORKTREE.match(folder):
            return "" if os.path.isdir(nested[0]) else nested[0]
        if os.path.isdir(home) or projects.locate(home).repository:
            return ""
        seen = (t.folder for t in tenancies.around(self.archive, home) if t.project == project.id)
        return max(seen, key=len, default=home)

    def _keep_prose(self, activity: Activity, source: str) -> None:
        if words := drafts.prose(activity.text, MESSAGE_LIMIT):
            self._messages.append(
                Message(
                    source=source,
                    project=self.workspace.project.id,
                    client=activity.client,
                    session=activity.session,
                    agent=activity.agent and text.storable(activity.agent),
                    branch=activity.branch,
                    role=_ROLES[activity.kind],
                    time=activity.time,
                    text=words,
                )
            )
