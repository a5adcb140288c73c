"""Time the hooks that have a file's memories, a dead end or an error's history to give."""

from __future__ import annotations

import argparse
import itertools
import uuid
from collections.abc import Callable
from pathlib import Path

import dead_ends
import harness
import stores
from harness import HINDMARK, Sample

from hindmark.memory import changes, threads
from hindmark.store import project as projects
from hindmark.upkeep import opening

_ERROR = "Exit code 1\nModuleNotFoundError: No module named 'yaml'"
_PAIRS = Path(__file__).parent / "data" / "dead_ends_tuned_on.txt"


def fill(root: Path) -> None:
    """Rejections in real words, beside the generated memories, each of which names a file."""
    own = [changes.Statement(text, "rejection", why) for text, why, _ in dead_ends.pairs(_PAIRS)]
    lesson = changes.Statement("step_7 must stay pure", "lesson")
    with opening.workspace_of(projects.locate(str(root))) as workspace:
        for statement in [*own, *dead_ends.others(), lesson]:
            changes.remember(workspace, threads.current(workspace), statement)
    for number, command in enumerate(("python load.py", "pip install pyyaml", "python load.py")):
        fields = {
            "tool_use_id": str(number),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }
        event = "PostToolUse" if number else "PostToolUseFailure"
        harness.measure_hook(root, event, "earlier", **fields, error=_ERROR)
    harness.run(root, HINDMARK, "index")


def cases(root: Path) -> dict[str, Callable[[], Sample]]:
    def hook(event: str, expected: str, **fields: object) -> Callable[[], Sample]:
        def run() -> Sample:
            name = str(uuid.uuid4())
            sample = harness.measure_hook(root, event, name, tool_use_id=name, **fields)
            harness.wait_for_catch_up(root / ".git" / "hindmark")
            assert expected in sample.output if expected else "Dead end" not in sample.output, (
                sample.output
            )
            return sample

        return run

    def read(path: str, expected: str) -> Callable[[], Sample]:
        arguments = {"file_path": str(root / path)}
        return hook("PostToolUse", expected, tool_name="Read", tool_input=arguments)

    def bash(command: str, expected: str, event: str = "PostToolUse") -> Callable[[], Sample]:
        arguments = {"command": command}
        return hook(event, expected, tool_name="Bash", tool_input=arguments, error=_ERROR)

    def remember(words: str) -> Callable[[], Sample]:
        numbers = itertools.count()
        return lambda: harness.measure(root, [HINDMARK, "remember", f"{words} {next(numbers)}"])

    ordinary = (
        "Merge the order export tests into one file, and generate a report from the audit log"
    )
    return {
        "session start": hook("SessionStart", "Pinned rejection", source="startup"),
        "prompt, no dead end": hook("UserPromptSubmit", "", prompt=ordinary),
        "prompt, a dead end": hook("UserPromptSubmit", "Dead end", prompt="Keep sessions in Redis"),
        "prompt, 8,000 characters of near misses": hook(
            "UserPromptSubmit", "", prompt=f"{ordinary}.\n" * 100
        ),
        "read, no memories": read("README.md", ""),
        "read, with memories": read("src/module_7.py", "on module_7.py"),
        "command, no dead end": bash("pytest -q", ""),
        "command, a dead end": bash("npm install biscuit-auth", "Dead end"),
        "error with a history": bash("python load.py", "History", "PostToolUseFailure"),
        "`remember`, naming no code": remember("Prices are in cents"),
        "`remember`, naming a function": remember("Keep step_9 pure"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=1_000)
    parser.add_argument("--steps", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root = stores.repository(folder)
        stores.fill(root, ["main"], options.memories, options.steps)
        fill(root)
        timings = harness.Timings()
        with harness.hook_server(root):
            timings.take(root, cases(root), options.rounds)
    print(f"{harness.machine()}\n")
    timings.report()


if __name__ == "__main__":
    main()
