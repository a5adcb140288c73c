"""The user's own Markdown log, which is only ever added to."""

from __future__ import annotations

import os

from hindmark import clock, ids, jsontext, paths, text
from hindmark.bank import editing, layout, summary
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import meta

_IN_A_HOOK = 50_000  # bytes of a state file; a longer one waits for catch-up
_TIMEOUT_IN_A_HOOK = 0.2
_SHOWN_LINES, _WIDTH = 40, 2_000


def path_of(workspace: Workspace) -> str | None:
    """Return the log's path, if there is one. A private project uses only a log named for it alone."""
    settings = workspace.settings
    is_shared = settings["private"] and settings.sources["bank.log"] != "local"
    if is_shared or not (settings["bank.log"] and settings["bank.enabled"]):
        return None
    named = os.path.expanduser(settings["bank.log"])
    return os.path.normpath(os.path.join(workspace.project.main_folder, named))


def add(workspace: Workspace, statement: str, mark: str, timeout: float = editing.TIMEOUT) -> None:
    """Append an entry to the log, once for each `mark` however often it is tried."""
    path, project = path_of(workspace), workspace.project
    if path is None:
        return
    if paths.is_within(path, project.main_folder):
        path = editing.inside(project.main_folder, path)
    if not os.path.isdir(os.path.dirname(path)):  # perhaps a drive that is not mounted
        raise HindmarkError(f"the knowledge log's folder {os.path.dirname(path)} does not exist")
    where = " · ".join(filter(None, (project.name, workspace.head.branch)))
    first, _, rest = statement.partition("\n")
    comment = f"<!-- logged:{mark} -->"
    entry = text.storable(f"- {clock.local(clock.now())} · {where} · {first} {comment}\n{rest}")

    def revise(source: str) -> str:
        last = source.rstrip("\r\n").rpartition("\n")[2]
        is_new_list = not last.startswith(("- ", "  "))
        return source if comment in source else editing.appended(source, entry, is_new_list)

    editing.change(project, os.path.realpath(path), revise, timeout)


def unlogged(workspace: Workspace) -> list[str]:
    """Return the state files that were touched since the log last followed them."""
    root = workspace.project.root
    found = layout.state_files(root, workspace.settings) if path_of(workspace) else []
    seen = summary.stored(meta.BANK_LOGGED, workspace) if found else {}
    return [p for p in found if seen.get(p, {}).get("signature") != layout.signature(root, p)]


def follow(workspace: Workspace, is_hook: bool = False) -> None:
    """Log how each state file has changed since it was last logged."""
    root = workspace.project.root
    for path in unlogged(workspace):
        signature, full = layout.signature(root, path), os.path.join(root, path)
        if is_hook and os.path.getsize(full) > _IN_A_HOOK:
            continue
        seen = summary.stored(meta.BANK_LOGGED, workspace)
        before = seen.get(path, {"lines": [], "changes": 0})
        rows = text.visible(redact.redact(editing.read(full)).replace("\r", "\n")).split("\n")
        now = [row.rstrip() for row in rows if row.strip()]
        if difference := _difference(before["lines"], now):
            # The same until it is recorded below, so that trying again cannot log it twice.
            named = f"{root} {path} {before['changes']} {difference}"
            entry = f"{path} {'changed' if before['lines'] else 'reads'}:\n{difference}"
            mark = ids.digest(named, workspace.journal.secret)
            add(workspace, entry, mark, _TIMEOUT_IN_A_HOOK if is_hook else editing.TIMEOUT)
        seen[path] = {"signature": signature, "lines": now, "changes": before["changes"] + 1}
        workspace.journal.put(summary.key(meta.BANK_LOGGED, workspace), jsontext.dumps(seen))


def _difference(before: list[str], now: list[str]) -> str:
    """Return the changed lines as a fenced diff. Every line has a sign, so none can close the fence."""
    old, new, shown = _placed(before), _placed(now), []
    for sign, lines, other in (("-", old, set(new)), ("+", new, set(old))):
        own, section = [pair for pair in lines if pair not in other], ""
        for heading, line in own[:_SHOWN_LINES]:
            if heading not in (section, line):
                shown.append(f"@ {text.clip(heading, _WIDTH)}")
            shown.append(f"{sign} {text.clip(line, _WIDTH)}")
            section = heading
        if len(own) > _SHOWN_LINES:
            shown.append(f"{sign} … and {text.count(len(own) - _SHOWN_LINES, 'more line')}")
    return "".join(f"  {line}\n" for line in ("```diff", *shown, "```")) if shown else ""


def _placed(lines: list[str]) -> list[tuple[str, str]]:
    """Return each line with its heading, since a task that moves under Blockers has changed."""
    placed, heading = [], ""
    for line in lines:
        heading = line if line.startswith("#") else heading
        placed.append((heading, line))
    return placed
