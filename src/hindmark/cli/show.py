"""The show command."""

from __future__ import annotations

from hindmark import clock, ids, text
from hindmark.actions import callers, commits, session_parts
from hindmark.cli import output, rule
from hindmark.cli.browse import memory_row
from hindmark.cli.options import AsJson
from hindmark.code.anchor import Anchor
from hindmark.jsontext import Json
from hindmark.upkeep import opening


def show(id: str, /, *, at: str | None = None, json: AsJson = False) -> None:
    """Print a memory, a step, a session with its notes, or the work behind a commit.

    Parameters
    ----------
    id
        Its id or any unique start of it, or a git revision.
    at
        Only a few turns of a session: around the one with this number, or that best matches these words.
    """
    item = opening.with_workspace(
        callers.of_command(), lambda w: commits.show(w, id, may_cross=True)
    )
    if at is not None:
        item = session_parts.around(item, at)
    if json:
        output.as_json(item)
    elif item["kind"] == "session":
        _show_session(item)
    elif item["kind"] == "commit":
        show_commit(item)
    else:
        _show_record(item)


def _when(stamp: str | None) -> str:
    moment = clock.parse(stamp or "")
    return f"{clock.local(moment)} ({clock.ago(moment)})" if moment else ""


def _show_record(item: Json) -> None:
    output.say(f"{item['kind']} {item['id']}", "bold")
    for part, label in (("text", ""), ("why", "Why: "), ("detail", ""), ("tail", "")):
        if item.get(part):
            output.prose(f"\n{label}{item[part]}", hang=0)
    _show_evidence(item)
    output.say()
    marks = [mark for mark in ("pinned", "suggested", "done", "failed") if item.get(mark)]
    facts = {
        "Status": ", ".join(dict.fromkeys(filter(None, [item.get("status"), *marks]))),
        "Replaced by": item.get("replaced_by"),
        "May be stale": item.get("stale"),
        "About": ", ".join(
            map(_anchor, item.get("anchors", [])) if item.get("anchors") else item.get("about", [])
        ),
        "Rule": item.get("rule") and f"{item['rule']['state']}: {rule.described(item)}",
        "Contradicts": item.get("conflicts_with"),
        "Matters when": "; ".join(item.get("when", [])),
        "Scope": item.get("scope"),
        "Thread": item["thread"],
        "Time": _when(item["time"]),
        "Origin": ", ".join(filter(None, (item["origin"], item.get("author")))),
        "Session": item["session"],
        "Commit": item.get("commit"),
        "File": item.get("path"),
    }
    output.table([[(name, "dim"), value] for name, value in facts.items() if value])


def _show_evidence(item: Json) -> None:
    for number, evidence in enumerate(item.get("evidence", [])):
        where = f"in session {ids.short(evidence['session'])}, {output.age(evidence['time'])}"
        output.prose(f"\n{output.quoted(evidence)} ({where})")
        for said in [] if number else item.get("context", []):
            who = "You" if said["speaker"] == "user" else "Agent"
            output.prose(f"  {who}: {text.one_line(said['text'])}", "dim")


def _anchor(anchor: Json) -> str:
    doubt = f" (unknown: {anchor['reason']})" if anchor["state"] == "unknown" else ""
    return Anchor.parse(anchor).label + doubt


def _show_session(item: Json) -> None:
    output.say(f"session {item['id']}", "bold")
    if not item["time"]:
        output.say("It recorded nothing.")
        return
    where = f"{item['thread'] or 'no branch'} in {item['project']}"
    output.prose(f"{text.count(item['steps'], 'step')} on {where}, until {_when(item['time'])}\n")
    if "notes" in item:
        _show_notes(item["notes"])
    for turn in item["turns"]:
        output.say(f"\nTurn {turn['number']} of {item['turn_count']}", "dim")
        if turn["prompt"]:
            output.prose("> " + turn["prompt"].replace("\n", "\n> "), "bold")
        for entry in turn["between"]:
            if entry["role"] == "action":
                output.prose("  " + text.clip(text.one_line(entry["text"]), 200), "dim")
            else:
                label = "" if entry["role"] == "assistant" else f"({entry['role']}) "
                output.prose(f"\n{label}{entry['text']}", hang=0)
        if turn["answer"]:
            output.prose(f"\n{turn['answer']}", hang=0)


def _show_notes(notes: Json) -> None:
    facts = {
        "Read": ", ".join(notes["read"]) or "nothing",
        "Edited": ", ".join(notes["edited"]) or "nothing",
        "Edited without reading": ", ".join(notes["edited_unread"]) or "nothing",
    }
    rows = [*facts.items(), *(("Unsure", doubt) for doubt in notes["doubts"])]
    output.table([[(name, "dim"), value] for name, value in rows])


def show_commit(item: Json, with_notes: bool = True) -> None:
    output.prose(f"commit {item['id'][:12]} {item['text']}", "bold")
    made_from = text.some([commit[:7] for commit in item["made_from"]], 8)
    facts = [item["thread"] and f"on {item['thread']}", made_from and f"made from {made_from}"]
    output.say(", ".join(filter(None, [_when(item["time"]), *facts])), "dim")
    if not (item["sessions"] or item["memories"]):
        output.say("No session or memory is known to be behind it.")
    for session in item["sessions"]:
        output.say(f"\nsession {session['id']}", "bold")
        for turn in session["turns"]:
            labelled = [("Asked", turn["prompt"]), *(("Reasoning", r) for r in turn["reasoning"])]
            labelled.append(("Answered", turn["answer"]))
            output.table(
                [
                    [(name.ljust(9), "dim"), text.clip(words, 500)]
                    for name, words in labelled
                    if words
                ]
            )
        if with_notes:
            output.say()
            _show_notes(session["notes"])
    if item["memories"]:
        output.say()
        output.table([memory_row(memory) for memory in item["memories"]])
