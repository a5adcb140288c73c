"""Putting imported snapshots among the project's own, each at its time."""

from __future__ import annotations

from dataclasses import replace

from hindmark import text
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.snapshots import text_folder
from hindmark.store import snapshots
from hindmark.store.snapshots import File, Snapshot
from hindmark.transfer.report import Tally


class SnapshotImport:
    def __init__(self, workspace: Workspace, tally: Tally) -> None:
        self.workspace = workspace
        self.tally = tally
        self.known = {snapshot.id for snapshot in snapshots.Shelf(workspace.project)}

    def add(self, snapshot: Snapshot, given: dict[str, str]) -> None:
        """Import a snapshot. `given` has each file's text, not yet redacted."""
        project, journal = self.workspace.project, self.workspace.journal
        texts, kept, skipped = {}, {}, dict(snapshot.skipped)
        for path, content in sorted(given.items()):
            if not text_folder.is_safe(path) or redact.redact(path) != path:
                skipped[text.one_line(redact.redact(path))] = "its name cannot be stored"
            elif len(content) > text_folder.MAX_FILE_BYTES:
                skipped[path] = f"it is over {text_folder.MAX_FILE_BYTES // 1_000_000} MB"
            else:
                texts[path], was = redact.redact(content), snapshot.files.get(path)
                kept[path] = File(
                    snapshots.content_name(project, texts[path]),
                    texts[path] != content or bool(was and was.redacted),
                    redact.redact(was.encoding) if was else "utf-8",
                )
        is_known = snapshot.id in self.known or self.tally.is_repeat(snapshot.id)
        is_purged = journal.is_purged(snapshot.id, *(file.content for file in kept.values()))
        has_secret = any(content != given[path] for path, content in texts.items())
        if self.tally.admit("snapshot", is_known, is_purged, has_secret):
            snapshots.add(project, journal, replace(snapshot, files=kept, skipped=skipped), texts)
