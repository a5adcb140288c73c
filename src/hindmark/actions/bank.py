"""Auditing, updating and compressing a project's bank."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from hindmark.actions import items as json_items
from hindmark.bank import audit as auditing
from hindmark.bank import editing, folding, layout, update, upkeep
from hindmark.bank.findings import Finding
from hindmark.errors import HindmarkError
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.secret_files import Rules


def files_of(workspace: Workspace, rules_suffice: bool = False) -> dict[str, str]:
    """Return each file and its role. Raises if there is no bank to work on."""
    require_enabled(workspace)
    found = layout.find(workspace.project.root, workspace.settings, with_links=True)
    if not (layout.is_bank(found) or (rules_suffice and found)):
        raise HindmarkError(
            f"{workspace.project.name} has no memory-bank/, PROGRESS.md or LESSONS.md",
            "run `hindmark bank init`, or set bank.folder, bank.state or bank.lessons",
        )
    return found


def require_enabled(workspace: Workspace) -> None:
    if not workspace.settings["bank.enabled"]:
        raise HindmarkError("the bank is turned off", "run `hindmark config set bank.enabled true`")


def audit(workspace: Workspace) -> list[Finding]:
    """Return the findings by file and line, and none for a project with no bank. Changes no file."""
    return auditing.findings(workspace) if workspace.settings["bank.enabled"] else []


def material(workspace: Workspace) -> Json:
    """Return the material for an update, in the form that `bank update --json` prints."""
    root, settings = workspace.project.root, workspace.settings
    for path in files_of(workspace):
        if layout.role_of(path, layout.folder(root, settings)):
            editing.read(editing.inside(root, path))  # names what is unreadable
    rules = Rules(settings["guards.secrets.deny"], settings["guards.secrets.allow"], root)
    found = update.material(workspace, rules.is_secret)
    items = [
        json_items.memory_item(workspace, memory) | {"written": memory.id in found.written}
        for memory in found.memories
    ]
    facts = {"bank": found.bank, "since": found.since, "commit": found.commit, **asdict(found.code)}
    return facts | {"memories": items, "finished": list(map(asdict, found.finished))}


def verify(workspace: Workspace) -> tuple[str, list[Finding]]:
    require_enabled(workspace)
    diff, findings = update.verify(workspace)
    if not diff:  # a bank that was deleted whole has a diff
        files_of(workspace)
    return diff, findings


@dataclass(frozen=True)
class Compressed:
    file: str
    entries: int
    lines_before: int
    lines_after: int
    held_back: list[int]
    digest: list[str]


def compress(workspace: Workspace, dry_run: bool) -> list[Compressed]:
    plans = [
        folding.compress(workspace, path, role, dry_run)
        for path, role in files_of(workspace).items()
        if role in layout.STATE
    ]
    if not dry_run:
        upkeep.write(workspace)
    return [
        Compressed(
            plan.path,
            len(plan.folded),
            len(editing.lines(plan.before)),
            len(editing.lines(plan.after)),
            plan.held_back,
            plan.digest,
        )
        for plan in plans
    ]


def folded(workspace: Workspace) -> json_items.Listing:
    stored = ((event["subject"], event["data"]) for event in folding.stored(workspace.journal))
    items = [
        {"id": name, "file": data["path"], "time": data["date"], "text": data["text"]}
        for name, data in stored
    ]
    return json_items.Listing(items)
