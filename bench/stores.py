"""Generating a project with a history of work, through the product's own ways in."""

from __future__ import annotations

import json
import os
import random
import uuid
from collections.abc import Iterator
from pathlib import Path

from harness import HINDMARK, run

from hindmark import clock
from hindmark.memory import changes, kinds, threads
from hindmark.store import project as projects
from hindmark.upkeep import opening

STEPS_PER_SESSION = 100
_STEPS_PER_TURN = 10
_FILES = 200
_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu".split()


def phrase(rng: random.Random, length: int) -> str:
    """Invented words, a few common and many rare, as in real text."""
    ranks = (int(8000 ** rng.random()) - 1 for _ in range(length))
    return " ".join("".join(_SYLLABLES[rank // 20**p % 20] for p in range(3)) for rank in ranks)


def source_file(rng: random.Random) -> str:
    return f"src/module_{rng.randrange(_FILES)}.py"


def repository(folder: Path) -> Path:
    root = folder / "project"
    (root / "src").mkdir(parents=True)
    for number in range(_FILES):
        (root / f"src/module_{number}.py").write_text(
            f"def step_{number}():\n    return {number}\n"
        )
    run(root, "git", "init", "--quiet")
    run(root, "git", "add", ".")
    run(root, "git", "commit", "--quiet", "--message=Start")
    return root


def fill(
    root: Path,
    branches: list[str],
    memory_count: int,
    step_count: int,
    session_steps: int = STEPS_PER_SESSION,
) -> None:
    """Sessions and memories, spread evenly over the branches."""
    rng, count = random.Random(1), step_count // session_steps
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "project")
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        session = str(uuid.UUID(int=rng.getrandbits(128)))
        common = {
            "sessionId": session,
            "cwd": str(root),
            "gitBranch": branches[number % len(branches)],
        }
        start = clock.now() - (count - number) * clock.HOUR
        with (folder / f"{session}.jsonl").open("w") as file:
            for index, record in enumerate(_records(rng, root, session_steps)):
                stamp = {
                    "uuid": f"{session}-{index}",
                    "timestamp": clock.stamp(start + index * clock.SECOND),
                }
                print(json.dumps(common | stamp | record), file=file)
    with opening.workspace_of(projects.locate(str(root))) as workspace:
        for number in range(memory_count):
            statement = changes.Statement(
                f"{phrase(rng, 10)} in {source_file(rng)}",
                rng.choice(kinds.NAMES[1:]),
                why=phrase(rng, 8),
                pinned=number < 3,
            )
            thread = threads.of_branch(workspace, branches[number % len(branches)])
            changes.remember(workspace, thread, statement)
    run(root, HINDMARK, "index")


def _records(rng: random.Random, root: Path, step_count: int) -> Iterator[dict[str, object]]:
    def message(role: str, content: object) -> dict[str, object]:
        return {"type": role, "message": {"role": role, "content": content}}

    for _ in range(step_count // _STEPS_PER_TURN):
        yield message("user", f"Change {phrase(rng, 15)}")
        for index in range(_STEPS_PER_TURN - 2):
            name = "Bash" if index == _STEPS_PER_TURN - 3 else rng.choice(["Read", "Read", "Edit"])
            arguments = {"command": "pytest", "file_path": str(root / source_file(rng))}
            call = f"toolu_{rng.getrandbits(96):x}"
            output = rng.choice(["== 12 passed in 1s ==", "== 2 failed, 10 passed in 1s =="])
            yield message(
                "assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}]
            )
            yield message("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])
        yield message("assistant", f"Changed {phrase(rng, 40)}.\n\nNext: {phrase(rng, 8)}.")
