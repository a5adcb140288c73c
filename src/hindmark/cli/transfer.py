"""The import and export commands."""

from __future__ import annotations

import os
from collections.abc import Iterator
from json import dumps
from typing import Annotated, Literal

from cyclopts import Parameter

from hindmark import files, paths, text
from hindmark.actions import callers
from hindmark.catch_up import run as catch_up
from hindmark.cli import output
from hindmark.cli.options import AsJson
from hindmark.errors import HindmarkError
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.store import project as projects
from hindmark.transfer import from_jsonl, from_tools, to_jsonl, to_markdown
from hindmark.transfer.report import Report
from hindmark.upkeep import opening, transcripts

_IMPORTERS = {
    "h5i": from_tools.from_h5i,
    "branchwise": from_tools.from_branchwise,
    "jsonl": from_jsonl.run,
}
_PROBLEMS_SHOWN = 20


def import_from(
    source: str,
    path: str | None = None,
    /,
    *,
    dry_run: bool = False,
    trust: bool = False,
    json: AsJson = False,
) -> int:
    """Bring in what h5i or branchwise remembers, or an export. Repeating it adds only what is new.

    Parameters
    ----------
    source
        h5i, branchwise, or a file that `hindmark export` wrote as JSON Lines.
    path
        Where the other tool's store is, if not in its usual place.
    dry_run
        Say what would be imported, and import nothing.
    trust
        It is your own: hold nothing for review, even if it reads like instructions to the agent.
    """
    if source.lower() not in _IMPORTERS:
        if path or not os.path.exists(source):
            raise HindmarkError(
                f"{source!r} is neither a tool nor a file",
                "use h5i, branchwise, or the path of a JSON Lines export",
            )
        source, path = "jsonl", source
    if path is not None and not os.path.exists(path):
        raise HindmarkError(f"there is no file or folder {path}")
    importer, folder = _IMPORTERS[source.lower()], callers.working_folder()
    report = opening.with_workspace(
        opening.Caller(folder, from_tools.ORIGIN), lambda w: importer(w, path, dry_run, trust)
    )
    if report.imported and not dry_run:  # so that the very next hook can offer it
        catch_up.in_foreground(transcripts.backlogs(projects.locate(folder))[0], lambda _: None)
    report.problems = [text.one_line(redact.redact(p)) for p in dict.fromkeys(report.problems)]
    if json:
        output.as_json(vars(report) | {"dry_run": dry_run})
    else:
        _describe(report, dry_run)
    return 1 if report.problems else 0


def _describe(report: Report, is_dry: bool) -> None:
    counts = ", ".join(text.count(number, noun) for noun, number in report.imported.items())
    verb = "Would import" if is_dry else "Imported"
    output.say(f"{verb} {counts or 'nothing new'} from {paths.abbreviate(report.path)}")
    if report.redacted:
        output.say(
            f"Secrets were redacted in {text.count(report.redacted, 'record')}; the source still has them."
        )
    if report.skipped:
        output.say("Left out:")
        output.table([[f"{number:,}", what] for what, number in report.skipped.most_common()])
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        output.note(f"warning: {problem}")
    if report.problems:
        damaged = text.count(len(report.problems), "damaged part")
        output.note(f"error: {damaged} of the source could not be read; all the rest could")
        output.note(
            "hint: the source is untouched, and importing it again adds only what is missing"
        )


def export(
    path: str | None = None,
    /,
    *,
    format: Literal["markdown", "jsonl"] | None = None,
    all: bool = False,
    trace: Annotated[bool | None, Parameter(name="--with-trace", negative="--no-trace")] = None,
    with_user: bool = False,
    force: bool = False,
) -> None:
    """Write the project's memory as Markdown to read, or as JSON Lines that `import` reads back.

    Parameters
    ----------
    path
        The file to write. Without one, standard output.
    format
        By default jsonl for a path that ends so, and otherwise markdown.
    all
        In Markdown, also suggestions and what is done, replaced or forgotten.
    trace
        Whether to include prompts and other steps. By default only JSON Lines does, with
        conversations and snapshots.
    with_user
        Also your memories of `user` scope.
    force
        Replace the file if it exists.
    """
    path = None if path == "-" else path
    if path and os.path.isdir(path):
        raise HindmarkError(f"{path} is a folder", "name the file to write")
    if path and os.path.lexists(path) and not force:
        raise HindmarkError(f"{path} exists", "add --force to replace it")
    is_named_so = (path or "").lower().endswith((".jsonl", ".ndjson"))
    is_jsonl = format == "jsonl" or (format is None and is_named_so)

    def lines(workspace: Workspace) -> Iterator[str]:
        if trace or (is_jsonl and trace is None):
            transcripts.read_new(transcripts.backlogs(workspace.project)[0])
        if is_jsonl:
            return to_jsonl.lines(workspace, trace is not False, with_user)
        return to_markdown.document(workspace, all, bool(trace), with_user)

    def write(workspace: Workspace) -> None:
        if path:
            files.rewrite(path, b"".join(f"{line}\n".encode() for line in lines(workspace)))
            output.note(f"Wrote {path}")
        else:
            for line in lines(workspace):
                print(_escaped(line) if is_jsonl else line)

    opening.with_workspace(callers.of_command(), write)


def _escaped(line: str) -> str:
    """The same JSON, in which nothing can steer a terminal."""
    if text.visible(line) == line:
        return line
    return "".join(c if text.visible(c) or c == "\r" else dumps(c)[1:-1] for c in line)
