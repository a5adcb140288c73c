"""Laying the public data out as Claude Code would have left it: transcripts and skill folders."""

from __future__ import annotations

import gzip
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import harness

Turn = tuple[str, str]  # user or assistant, and the words


def load(path: Path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text().split("\n") if line]
    return json.loads(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_text()
    )


def repository(path: Path) -> Path:
    path.mkdir()
    harness.run(path, "git", "init", "--quiet")
    harness.run(path, "git", "commit", "--quiet", "--allow-empty", "--message", "Start")
    return path


def transcript_path(repo: Path, session: str) -> Path:
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", re.sub(r"\W", "-", str(repo)))
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{session}.jsonl"


def write_session(repo: Path, session: str, start: datetime, turns: Iterable[Turn]) -> None:
    with transcript_path(repo, session).open("w") as file:
        for number, (role, words) in enumerate(turns):
            record = {
                "type": role,
                "uuid": str(uuid.uuid4()),
                "sessionId": session,
                "cwd": str(repo),
                "gitBranch": "main",
                "timestamp": (start + timedelta(seconds=number)).isoformat(),
                "message": {"role": role, "content": [{"type": "text", "text": words}]},
            }
            file.write(json.dumps(record) + "\n")


def write_coding_sessions(repo: Path, sessions: list[dict]) -> None:
    for session in sessions:
        write_session(
            repo, session["id"], datetime.fromisoformat(session["time"]), session["turns"]
        )


def write_locomo(repo: Path, sample: dict) -> Iterator[tuple[str, set[str]]]:
    """Write one conversation's sessions, and give each question with its gold sessions."""
    conversation, name = sample["conversation"], sample["sample_id"]
    for key, said in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            start = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            roles = {conversation["speaker_a"]: "user", conversation["speaker_b"]: "assistant"}
            turns = [
                (roles[turn["speaker"]], f"{turn['speaker']}: {turn['text']}") for turn in said
            ]
            write_session(repo, f"{name}-{key}", start.replace(tzinfo=UTC), turns)
    for asked in sample["qa"]:
        if numbers := re.findall(r"D(\d+):", " ".join(asked["evidence"])):
            yield asked["question"], {f"{name}-session_{number}" for number in numbers}


def write_skills(folder: Path, front_matters: Iterable[str]) -> None:
    for number, front_matter in enumerate(front_matters):
        (folder / f"{number:04}").mkdir(parents=True)
        (folder / f"{number:04}" / "SKILL.md").write_text(f"---\n{front_matter}\n---\n")


def copy_transcripts(sources: list[Path], repos: list[Path], size: int) -> int:
    """Copies of real transcripts, each with ids of its own, until they come to `size` bytes."""
    texts, written, copies = [path.read_text() for path in sources], 0, 0
    while written < size:
        repo, session = repos[copies // len(texts) % len(repos)], str(uuid.uuid4())
        said = re.sub(r'("sessionId": ?")[^"]*', rf"\g<1>{session}", texts[copies % len(texts)])
        said = re.sub(r'("cwd": ?")[^"]*', rf"\g<1>{repo}", said)
        said = re.sub(
            r'("(?:uuid|parentUuid|promptId|agentId)": ?"|"toolu_)', rf"\g<1>{copies}-", said
        )
        written += transcript_path(repo, session).write_text(said)
        copies += 1
    return copies
