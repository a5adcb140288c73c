"""Importing another tool's store. Each record's id comes from its source, so a repeat adds nothing."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator

from hindmark import clock, ids
from hindmark.branches import follow
from hindmark.clients.claude import launch, locations
from hindmark.errors import HindmarkError
from hindmark.git import objects, patches
from hindmark.git import repository as repositories
from hindmark.git.process import GitError
from hindmark.jsontext import Json, as_object, as_text
from hindmark.memory import changes, fold, memories, projection, steps
from hindmark.memory.memories import Filter
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.sharing import vetting
from hindmark.store import events, snapshots
from hindmark.store.archive import Archive
from hindmark.store.events import Event
from hindmark.transfer import branchwise, h5i, records
from hindmark.transfer.hold import Gate
from hindmark.transfer.records import Line
from hindmark.transfer.report import KNOWN, PURGED, Report, Tally
from hindmark.transfer.snapshots import SnapshotImport
from hindmark.transfer.thread_mapping import Lines
from hindmark.upkeep import transcripts

ORIGIN = "imported"
_TEXT = changes.MAX_CHARACTERS - 100  # redacting again must not take it over the limit
_STEP_GAP = 1_000  # leaves room within a turn for the decisions made in it
_DELETED = "sessions that the client has deleted"


def from_h5i(workspace: Workspace, path: str | None, is_dry: bool, is_trusted: bool) -> Report:
    lines = Lines(workspace)
    with _git_dir(path or workspace.project.root) as git_dir:
        store = h5i.read(git_dir, lines.owners())
    store.place = path or store.place
    transcripts.read_new(transcripts.backlogs(workspace.project)[0])  # they tell of commits better
    return _Import(workspace, lines, store, is_dry, is_trusted).run()


def from_branchwise(
    workspace: Workspace, path: str | None, is_dry: bool, is_trusted: bool
) -> Report:
    lines = Lines(workspace)
    # branchwise itself pays no heed to CLAUDE_CONFIG_DIR.
    homes = [os.path.expanduser("~/.claude"), locations.config_folder()]
    folders = branchwise.find(workspace.project.repository, path, homes)
    store = branchwise.read(folders, lines.refs)
    return _Import(workspace, lines, store, is_dry, is_trusted).run()


@contextlib.contextmanager
def _git_dir(path: str) -> Iterator[str]:
    """Yield the git folder of a worktree, a bare repository or a bundle."""
    path = os.path.realpath(path)
    if os.path.isfile(path):
        with tempfile.TemporaryDirectory(prefix="hindmark-") as folder:
            try:
                objects.clone_bundle(path, folder)
            except GitError as error:
                problem = f"{path} is neither a git bundle nor a repository"
                raise HindmarkError(problem, error.message.partition(": ")[2]) from None
            yield folder
    elif all(os.path.exists(os.path.join(path, name)) for name in ("HEAD", "objects")):
        yield path
    elif found := repositories.discover(path):
        yield found.common_dir
    else:
        raise HindmarkError(f"{path} is not in a git repository, where h5i keeps its store")


class _Import:
    """Each record has a transaction of its own, so that hooks are never kept waiting."""

    def __init__(
        self,
        workspace: Workspace,
        lines: Lines,
        store: records.Store,
        is_dry: bool,
        is_trusted: bool,
    ) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.lines = lines
        self.store = store
        self.tally = Tally(store.tool, store.place, is_dry)
        self.gate = Gate(self.journal, self.tally, is_trusted)
        self.report = self.tally.report
        self.report.problems += store.problems
        self.report.skipped += store.skipped

    def run(self) -> Report:
        store = self.store
        for step in sorted(store.steps, key=lambda step: step.moment):
            self._add_step(step)
        self._add_requests()
        self._add_sessions()
        for memory in sorted(store.memories, key=lambda memory: memory.moment):
            self._add_memory(memory)
        self._add_snapshots()
        if not self.tally.is_dry:
            self.lines.land(store.merges)
            with self.journal.transaction():
                projection.refresh(self.journal)
            follow.examine_moved(self.workspace)
        return self.report

    def _add_memory(self, found: records.Memory) -> None:
        given = [found.text, found.why or "", found.detail or ""]
        words = redact.head(given[0].strip(), changes.MAX_STATEMENT - 100)
        why, detail = (redact.head(text.strip(), _TEXT) for text in given[1:])
        statement = changes.Statement(
            words, found.kind, why, found.scope, detail=detail, planned=found.planned
        )
        try:
            fields = changes.fields_of(statement)
        except HindmarkError:
            self.report.skipped["entries that are empty, or all secret"] += 1
            return
        # Not keyed with this clone's secret: a purge in any clone must stop every import of it.
        memory_id = memories.PREFIX + ids.digest(f"{self.store.tool}:{found.key}")
        # The twin is looked for in any case, so that a purged entry's repeat is not taken as new.
        is_known = self._has_twin(found.line, fields) or bool(memories.get(self.journal, memory_id))
        is_purged = self.journal.is_purged(memory_id)
        has_secret = _has_lost_secret(given, [words, why, detail])
        event_id, reason = "e-" + ids.digest(f"event of {memory_id}"), vetting.suspicion(fields)

        def held() -> Event:
            """Return the memory as it is held, with the same id at each import so that a verdict holds."""
            return {**self._memory(found, memory_id, fields), "id": event_id}

        if not (is_known or is_purged) and self.gate.stops(event_id, events.MEMORY, reason, held):
            return
        if self.tally.admit(found.kind, is_known, is_purged, has_secret):
            with self.journal.transaction():
                event = self._memory(found, memory_id, fields)
                self.workspace.store(event)
                if found.kind == "goal":
                    self._keep_one_goal(event["thread"] or "")

    def _memory(self, found: records.Memory, memory_id: str, fields: Json) -> Event:
        event = self._event("memory", memory_id, found.line, found.moment, fields)
        if found.commit:  # within the turn that made it, which is where `show` looks
            event["session"] = self._session(found.commit)
        if found.kind == "milestone":
            event["parents"] = steps.thread_head(
                self.journal, event["thread"] or "", event["clock"]
            )
        return event

    def _event(self, kind: str, subject: str | None, line: Line, moment: int, data: Json) -> Event:
        moment = min(moment, clock.now())
        event = self.workspace.event(kind, subject, self.lines.thread(line).id, data)
        return {**event, "commit": None, "time": clock.stamp(moment), "clock": moment}

    def _has_twin(self, line: Line, fields: Json) -> bool:
        """Return whether a memory is here already, in any state: what was forgotten stays so."""
        place = self.lines.name(line) if fields["scope"] == "branch" else None
        kind, fingerprint = fields["kind"], fold.fingerprint(fields["text"])
        twins = memories.select(
            self.journal, Filter(fingerprints=[fingerprint], kinds=[kind], suggested=False)
        )
        thread = self.lines.existing(line) if twins else None
        return self.tally.is_repeat((place, kind, fingerprint)) or any(
            twin.scope != "branch" or (thread and twin.thread == thread.id) for twin in twins
        )

    def _keep_one_goal(self, thread: str) -> None:
        """Replace a thread's imported goals by the newest, or by one that was set in Hindmark."""
        goals = memories.select(self.journal, Filter(live=True, threads=[thread], kinds=["goal"]))
        kept = min(goals, key=lambda goal: goal.origin == ORIGIN)
        for goal in goals:
            if goal.origin == ORIGIN:
                changes.replace(self.workspace, goal, kept)

    def _session(self, key: str) -> str:
        """Return a made-up session id for a key."""
        # Steps are searched, shown and purged by session, and h5i's have none.
        return f"{ids.digest(key, self.journal.secret)}-{self.store.tool}"

    def _add_step(self, found: records.Step) -> None:
        text = redact.head(found.text, _TEXT)
        day = f"{found.line}:{found.moment // clock.DAY}"
        data = {"step": found.kind, "action": "trace", "text": text}
        key = f"{found.key}:{found.commit}:{data}"
        has_secret = _has_lost_secret([found.text], [text])
        self._add_turn("step", key, found, self._session(day), [data], has_secret)

    def _add_requests(self) -> None:
        """Add each commit's prompt as the turn that made it, unless a transcript has told of that."""
        repository, requests = self.workspace.project.repository, self.store.requests
        wanted = [request.commit for request in requests]
        known = patches.commits(repository, wanted) if repository and wanted else []
        subjects = {commit.id: redact.head(commit.subject, 200) for commit in known}
        told = {
            as_text(as_object(step.data.get("committed")).get("id"))[:7]
            for step in steps.committing(self.journal)
        }
        for found in requests:
            if found.commit[:7] in told:
                self.report.skipped[KNOWN] += 1
                continue
            prompt, subject = redact.head(found.prompt, _TEXT), subjects.get(found.commit, "")
            made = {"id": found.commit, "subject": subject}
            turn: list[Json] = [
                {"step": "PROMPT", "text": prompt},
                {"step": "ACT", "action": "command", "text": "h5i commit", "committed": made},
                {"step": "ANSWER", "text": f"Committed as {found.commit[:7]}. {subject}".strip()},
            ]
            has_secret = _has_lost_secret([found.prompt], [prompt])
            self._add_turn(
                "prompt", found.commit, found, self._session(found.commit), turn, has_secret
            )

    def _add_sessions(self) -> None:
        """Add a step of each session on its branch's thread, which is all that `resume` needs."""
        on_disk = launch.resumable() if self.store.sessions else set()
        for found in self.store.sessions:
            with Archive() as archive:
                is_purged = archive.is_purged(found.id)
            if is_purged or found.id not in on_disk:
                self.report.skipped[PURGED if is_purged else _DELETED] += 1
                continue
            data = {
                "step": "NOTE",
                "action": "trace",
                "text": "branchwise's session for this branch",
            }
            self._add_turn("session", f"{found.line}:{found.id}", found, found.id, [data])

    def _add_turn(
        self,
        noun: str,
        key: str,
        found: records.Step | records.Request | records.Session,
        session: str,
        turn: list[Json],
        has_secret: bool = False,
    ) -> None:
        journal = self.journal
        own = [steps.id_for(journal, f"{self.store.tool}:{key}:{n}") for n in range(len(turn))]
        is_known = self.tally.is_repeat(own[0]) or journal.has(own[0])
        is_purged, reason = journal.is_purged(*own, session), vetting.suspicion(turn[0])

        def held() -> Event:
            """Return the turn's prompt alone, since the rest is Hindmark's own wording."""
            event = self._event("step", None, found.line, found.moment, turn[0])
            return {**event, "id": own[0], "session": session}

        if not (is_known or is_purged) and self.gate.stops(own[0], events.TRACE, reason, held):
            return
        if self.tally.admit(noun, is_known, is_purged, has_secret):
            with journal.transaction():
                for number, (step_id, data) in enumerate(zip(own, turn, strict=True)):
                    steps.add(
                        self.workspace,
                        step_id,
                        self.lines.thread(found.line).id,
                        session,
                        data,
                        origin=ORIGIN,
                        moment=found.moment + number * _STEP_GAP,
                        commit=found.commit if isinstance(found, records.Step) else None,
                        is_live=False,
                    )

    def _add_snapshots(self) -> None:
        snapshot_import = SnapshotImport(self.workspace, self.tally)
        for found in self.store.snapshots:
            moment = min(found.moment, clock.now())
            snapshot = snapshots.Snapshot(
                id=snapshots.PREFIX + ids.digest(f"{self.store.tool}:{found.key}"),
                time=clock.stamp(moment),
                clock=moment,
                commit=found.commit,
                thread=None,
                author=self.workspace.author,
                reason=ORIGIN,
                files={},
                skipped={},
            )
            snapshot_import.add(snapshot, found.texts)


def _has_lost_secret(before: list[str], after: list[str]) -> bool:
    return "".join(after).count(redact.MARK) > "".join(before).count(redact.MARK)
