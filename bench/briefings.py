"""Print the briefing and suggestions that each real session leaves, for someone to judge.

DATA holds transcripts/claude/*.jsonl and recall/coding-sessions.json.gz; see docs/benchmarks.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

from hindmark import clock
from hindmark.actions import briefs
from hindmark.catch_up import run as catch_up
from hindmark.memory import memories
from hindmark.store import project as projects
from hindmark.upkeep import opening, transcripts

Records = list[dict[str, Any]]
Session = dict[str, Any]

# Slices of the prose sessions, in the order of their ids' SHA-256.
PARTS = {"tuning": slice(0, 37), "first": slice(37, 87), "second": slice(87, 137)}
_CUT_SESSIONS = 50


def digest(session: Session) -> int:
    return int(hashlib.sha256(session["id"].encode()).hexdigest(), 16)


def prompts_of(session: Session) -> list[int]:
    return [n for n, (role, _) in enumerate(session["turns"]) if role == "user"]


def cut_before(session: Session, turn: int) -> Session:
    return session | {"turns": session["turns"][:turn]}


def late(sessions: list[Session]) -> list[Session]:
    """The first sessions of three prompts or more, as they stood just before their last one."""
    long = [session for session in sessions if len(prompts_of(session)) >= 3]
    return [cut_before(session, prompts_of(session)[-1]) for session in long[:_CUT_SESSIONS]]


def scattered(sessions: list[Session]) -> list[Session]:
    """The last such sessions, each cut before a prompt that its id picks.

    Never the last prompt or a long session's middle one: the rules were tuned on those cuts.
    """
    cut = []
    for session in sessions:
        prompts = prompts_of(session)
        middle = prompts[len(prompts) // 2] if len(prompts) >= 4 else None
        if unused := [turn for turn in prompts[1:-1] if turn != middle]:
            cut.append(cut_before(session, unused[digest(session) % len(unused)]))
    return cut[-_CUT_SESSIONS:]


CUTS = {"late": late, "scattered": scattered}


def prose_sessions(data: Path, part: str) -> Iterator[tuple[str, Records]]:
    with gzip.open(data / "recall" / "coding-sessions.json.gz") as file:
        sessions = json.load(file)["sessions"]
    sessions.sort(key=digest)
    for session in CUTS[part](sessions) if part in CUTS else sessions[PARTS[part]]:
        common = {"sessionId": session["id"], "cwd": "/project", "gitBranch": "main"}
        yield (
            session["id"][:8],
            [
                common
                | {"type": role, "uuid": f"{session['id']}-{n}", "message": {"content": words}}
                for n, (role, words) in enumerate(session["turns"])
            ],
        )


def whole_transcripts(data: Path) -> Iterator[tuple[str, Records]]:
    for path in sorted((data / "transcripts" / "claude").glob("*.jsonl")):
        if "-agent-" not in path.name:  # a subagent's work without its session
            yield path.stem, [json.loads(line) for line in path.read_text().splitlines()]


def replay(folder: Path, name: str, records: Records) -> None:
    """As if the session had run three days ago, alone, in a new repository."""
    root = folder / name
    root.mkdir()
    harness.run(root, "git", "init", "--quiet")
    original = next(record["cwd"] for record in records if "cwd" in record)
    transcript = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", name, "session.jsonl")
    transcript.parent.mkdir(parents=True)
    with transcript.open("w") as file:
        for number, record in enumerate(records):
            record["timestamp"] = clock.stamp(clock.now() - 3 * clock.DAY + number * clock.SECOND)
            print(json.dumps(record).replace(original, str(root)), file=file)
    project = projects.locate(str(root))
    catch_up.in_foreground(transcripts.backlogs(project)[0], lambda _: None)
    with opening.workspace_of(project) as workspace:
        last = workspace.journal.value("SELECT thread FROM states ORDER BY clock DESC")
        lines = briefs.brief(workspace, 2, last).message.lines
        print(
            f"## {name}",
            *(line for line in lines if line and "Unconfirmed" not in line[:11]),
            sep="\n",
        )
        for found in memories.select(workspace.journal, memories.Filter(suggested=True)):
            print(
                f"SUGGESTED {found.kind}: {found.text}" + (f" [{found.why}]" if found.why else "")
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=["transcripts", *PARTS, *CUTS])
    options = parser.parse_args()
    is_whole = options.part == "transcripts"
    found = (
        whole_transcripts(options.data) if is_whole else prose_sessions(options.data, options.part)
    )
    with harness.scratch_home() as folder:
        for name, records in found:
            replay(folder, name, records)
            print()


if __name__ == "__main__":
    main()
