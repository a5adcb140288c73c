"""The `bank` commands."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated, Literal

from cyclopts import App, Parameter

from hindmark import ids, text
from hindmark.actions import bank as actions
from hindmark.actions import callers
from hindmark.bank.findings import Finding
from hindmark.cli import output
from hindmark.cli.options import AsJson, Yes
from hindmark.jsontext import Json
from hindmark.memory.workspace import Workspace
from hindmark.setup import bank_init
from hindmark.upkeep import opening

app = App(name="bank", help="Keep the project's memory files short and true.")

_LISTED = 40


@app.command(sort_key=0)
def init(
    *,
    layout: Literal["five", "three"] | None = None,
    documents: Annotated[list[str] | None, Parameter(name="--from")] = None,
    union: Annotated[bool | None, Parameter(negative="--no-union")] = None,
    yes: Yes = False,
    json: AsJson = False,
) -> None:
    """Lay down a bank, filled with what the repository shows. Nothing is overwritten.

    Parameters
    ----------
    layout
        five: a memory-bank/ folder. three: CLAUDE.md, PROGRESS.md and LESSONS.md. The default is
        the one that the project has, or else five.
    documents
        A document to fill the files from. May be repeated.
    union
        Set merge=union for the lessons file in .gitattributes.
    """
    caller = callers.of_command()

    def lay_down(workspace: Workspace) -> bank_init.Result:
        actions.require_enabled(workspace)
        return bank_init.init(workspace, layout, documents or [], caller.folder)

    result = opening.with_workspace(caller, lay_down)
    if result.merges_by_union is False:
        question = f"Let git keep both sides' lessons when {result.lessons_file} is merged?"
        if union or (union is None and output.can_ask(yes) and output.confirm(question)):
            opening.with_workspace(
                caller, lambda w: bank_init.merge_by_union(w, result.lessons_file)
            )
            result.changed.append(".gitattributes")
            result.merges_by_union = True
    if json:
        output.as_json(asdict(result))
    else:
        _show_init(result)


def _show_init(result: bank_init.Result) -> None:
    done = {"Created": result.created, "Added to": result.changed, "Kept": result.kept}
    output.table([[(verb, "dim"), path] for verb, paths in done.items() for path in paths])
    if result.unused:
        output.say(f"\nThe documents were not copied into {', '.join(result.unused)}: it exists.")
    if result.questions:
        output.say("\nQuestions that remain", "bold")
        output.table([[(item["file"], "dim"), item["question"]] for item in result.questions])
    output.say(f"\nRemembered lessons and rejections now go to {result.lessons_file} too.")
    if result.merges_by_union is False:
        output.prose(
            "To stop them conflicting in merges, set merge=union: `hindmark bank init --union`."
        )
    if result.merges_by_union is not None:
        output.prose(
            f"Live state need not be committed at all. With {result.state_file} in .gitignore, each"
            " worktree keeps its own, and parallel work stops colliding."
        )


@app.command(sort_key=1)
def update(*, verify: bool = False, json: AsJson = False) -> int:
    """Show what has happened since the bank last changed, as material for updating it.

    Parameters
    ----------
    verify
        Afterwards: show the bank's own diff, and flag a lost lesson or a retold commit.
    """
    if verify:
        diff, findings = opening.with_workspace(callers.of_command(), actions.verify)
        if not json:
            output.say(f"{diff}\n" if diff else "The bank has not changed.")
        return _report(findings, json, "No lesson was lost, and no commit is retold.", diff=diff)
    material = opening.with_workspace(callers.of_command(), actions.material)
    if json:
        output.as_json(material)
    else:
        _show_material(material)
    return 0


def _show_material(material: Json) -> None:
    at = f", at {material['commit'][:7]}" if material["commit"] else ""
    output.prose(
        f"The bank ({', '.join(material['bank'])}) last changed {output.age(material['since'])}{at}."
    )
    sections = {
        "Commits since": [f"{c['id'][:7]} {c['subject']}" for c in material["commits"]],
        "Changed files": [_file_line(file) for file in material["files"]],
        "New decisions, rejections and lessons": [_memory_line(m) for m in material["memories"]],
        "Finished items that should leave": [
            f"{item['file']}:{item['line']}: {item['problem']}" for item in material["finished"]
        ],
    }
    for title, lines in sections.items():
        output.say(f"\n{title}: {len(lines) or 'none'}", "bold")
        for line in lines[:_LISTED]:
            output.prose(f"  {text.one_line(line)}")
        if len(lines) > _LISTED:
            output.say(f"  and {len(lines) - _LISTED:,} more; --json lists them all")
    if material["diff"]:
        output.say(f"\n{material['diff']}")
    if material["not_in_diff"]:
        output.say(f"\nNot in this diff: {text.some(material['not_in_diff'], 10)}")
    output.note("\nEdit the files, then run `hindmark bank update --verify`.")


def _file_line(file: Json) -> str:
    if file["added"] is None:
        return f"{file['path']} ({'untracked' if file['untracked'] else 'binary'})"
    return f"{file['path']} (+{file['added']} -{file['removed']})"


def _memory_line(item: Json) -> str:
    statement = text.clip(text.with_reason(item["text"], item["why"]), 500)
    where = ", already written" if item["written"] else ""
    return f"{item['kind']}: {statement} ({ids.short(item['id'])}{where})"


@app.command(sort_key=2)
def audit(*, json: AsJson = False) -> int:
    """Check the bank, and exit with 1 if anything needs mending."""

    def examine(workspace: Workspace) -> list[Finding]:
        actions.files_of(workspace, rules_suffice=True)
        return actions.audit(workspace)

    return _report(
        opening.with_workspace(callers.of_command(), examine), json, "The bank is in order."
    )


def _report(findings: list[Finding], json: bool, all_clear: str, **more: str) -> int:
    if json:
        output.as_json({"items": [asdict(finding) for finding in findings], "omitted": 0} | more)
        return int(bool(findings))
    for finding in findings:
        output.say(text.one_line(f"{finding.file}:{finding.line}: {finding.problem}"))
        output.prose(f"  remedy: {finding.remedy}", "dim")
    if findings:
        output.note(text.count(len(findings), "finding"))
    else:
        output.say(all_clear)
    return int(bool(findings))


@app.command(sort_key=3)
def compress(*, dry_run: bool = False, json: AsJson = False) -> None:
    """Fold state entries older than 24 hours into a digest. `search` still finds their full text.

    Parameters
    ----------
    dry_run
        Show what would be folded, and change nothing.
    """
    items = opening.with_workspace(callers.of_command(), lambda w: actions.compress(w, dry_run))
    if json:
        output.as_json({"items": list(map(asdict, items)), "omitted": 0, "dry_run": dry_run})
        return
    if not any(item.entries for item in items):
        output.say("Nothing to fold: no state file has an entry that is over 24 hours old.")
    for item in items:
        if item.entries:
            output.say(
                f"{'Would fold' if dry_run else 'Folded'} {text.count(item.entries, 'entry', 'entries')}"
                f" of {item.file}: {item.lines_before:,} lines to {item.lines_after:,}"
            )
            for line in item.digest[2:]:
                output.say(f"  {line}", "dim")
        if item.held_back:
            lines = text.some([str(line) for line in item.held_back], 10)
            output.note(
                f"Left in {item.file}, since they seem to hold a secret, which is never stored:"
                f" the entries from lines {lines}"
            )


@app.command(sort_key=4)
def folded(*, json: AsJson = False) -> None:
    """Print the full text of every entry that was folded."""
    listing = opening.with_workspace(callers.of_command(), actions.folded)
    if json:
        output.as_json(listing.as_json())
    elif listing.items:
        output.say("\n\n".join(item["text"] for item in listing.items))
    else:
        output.note("Nothing has been folded.")
