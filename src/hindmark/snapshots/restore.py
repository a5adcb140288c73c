"""Putting the client's memory folder back as a snapshot has it."""

from __future__ import annotations

from dataclasses import dataclass, field

from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.snapshots import take, text_folder, unredaction
from hindmark.snapshots.text_folder import Contents
from hindmark.store.snapshots import Shelf, Snapshot


@dataclass
class Restoration:
    id: str
    folder: str
    backup: str | None = None  # the snapshot that undoes it
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)  # now have a mark where a secret was
    secrets_kept: list[str] = field(default_factory=list)  # redacted, but the live file had them
    secrets_lost: list[str] = field(default_factory=list)  # no snapshot can bring them back
    skipped: dict[str, str] = field(default_factory=dict)  # the snapshot never held them
    failed: dict[str, str] = field(default_factory=dict)


class WouldLoseSecrets(HindmarkError):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(
            f"restoring would lose what snapshots redact in {', '.join(paths)}",
            "copy it elsewhere if you need it, then add --yes",
        )


def restore(
    workspace: Workspace, name: str, *, dry_run: bool = False, may_lose_secrets: bool = False
) -> Restoration:
    with take.lock(workspace):
        shelf, folder = Shelf(workspace.project), take.folder_of(workspace)
        snapshot, live = take.find(workspace, shelf, name), text_folder.read(folder)
        report = Restoration(snapshot.id, folder, skipped=snapshot.skipped)
        texts = _plan_writing(report, snapshot, shelf.texts(snapshot), live)
        _plan_removing(report, snapshot, live)
        if dry_run or not (report.written or report.removed):
            return report
        if report.secrets_lost and not may_lose_secrets:
            raise WouldLoseSecrets(report.secrets_lost)
        report.backup = take.keep(workspace, live, take.BEFORE_RESTORE)[0].id
        _apply(report, snapshot, texts, live)
    return report


def _plan_writing(
    report: Restoration, snapshot: Snapshot, stored: dict[str, str], live: Contents
) -> dict[str, str]:
    texts = {}
    for path, file in snapshot.files.items():
        if not text_folder.is_safe(path):
            report.failed[path] = "its name is not safe"
        elif path not in stored:
            report.failed[path] = "its content is no longer in the ledger"
        elif obstacle := _covering(path, live.skipped):  # no backup could hold what is there
            report.failed[path] = f"{obstacle} is in the way, and {live.skipped[obstacle]}"
        else:
            now = live.texts.get(path)
            texts[path], kept_all = unredaction.with_secrets_of(now or "", stored[path])
            if (texts[path], file.encoding) != (now, live.encodings.get(path)):
                report.written.append(path)
            if not kept_all:
                report.secrets_lost.append(path)
            if file.redacted:
                is_whole = texts[path] != stored[path] and redact.MARK not in texts[path]
                (report.secrets_kept if is_whole else report.redacted).append(path)
    return texts


def _plan_removing(report: Restoration, snapshot: Snapshot, live: Contents) -> None:
    for path, content in sorted(live.texts.items()):
        if path not in snapshot.files and not _covering(path, snapshot.skipped):
            report.removed.append(path)
            if redact.redact(content) != content:
                report.secrets_lost.append(path)


def _covering(path: str, skipped: dict[str, str]) -> str | None:
    return next((name for name in skipped if f"{path}/".startswith(f"{name}/")), None)


def _apply(report: Restoration, snapshot: Snapshot, texts: dict[str, str], live: Contents) -> None:
    # Removals come first: a file may be giving way to a folder of its name, or the reverse.
    for path in [*report.removed, *report.written]:
        try:
            if path in texts:
                encoding = snapshot.files[path].encoding
                text_folder.write(report.folder, path, texts[path], encoding, path in live.texts)
            else:
                text_folder.remove(report.folder, path)
        except (HindmarkError, OSError) as error:
            report.failed[path] = getattr(error, "strerror", None) or str(error)
    for paths in (report.written, report.removed, report.redacted, report.secrets_lost):
        paths[:] = [path for path in paths if path not in report.failed]
