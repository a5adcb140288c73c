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

_JUDGED = slice(87, 122)  # of the prose sessions, in the order of their ids' SHA-256


def digest(session: Session) -> int:
    return int(hashlib.sha256(session["id"].encode()).hexdigest(), 16)


def prose_sessions(data: Path) -> Iterator[tuple[str, Records]]:
    with gzip.open(data / "recall" / "coding-sessions.json.gz") as file:
        sessions = json.load(file)["sessions"]
    sessions.sort(key=digest)
    for session in sessions[_JUDGED]:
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
    data = parser.parse_args().data
    found = [*whole_transcripts(data), *prose_sessions(data)]
    with harness.scratch_home() as folder:
        for name, records in found:
            replay(folder, name, records)
            print()


if __name__ == "__main__":
    main()
