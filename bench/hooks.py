"""Time each hook as a whole process, warm and cold, against `python -c pass` in the same run."""

from __future__ import annotations

import argparse
import random
import uuid
from collections.abc import Callable
from pathlib import Path

import harness
import stores
from harness import Sample

_TEST_OUTPUT = "tests/test_api.py ..F.\n" * 200 + "== 200 failed, 600 passed in 3.1s =="


def cases(root: Path) -> dict[str, Callable[[], Sample]]:
    """One round is one session, in order."""
    rng, session = random.Random(2), [""]

    def hook(event: str, **fields: object) -> Sample:
        ids = {"prompt_id": session[0], "tool_use_id": uuid.uuid4().hex}
        sample = harness.measure_hook(root, event, session[0], **ids, **fields)
        harness.wait_for_catch_up(root / ".git" / "hindmark")
        return sample

    def start() -> Sample:
        session[0] = str(uuid.uuid4())
        sample = hook("SessionStart", source="startup")
        assert "In progress" in sample.output and "Decided" in sample.output
        return sample

    def file_tool(name: str) -> Sample:
        arguments = {"file_path": str(root / stores.source_file(rng))}
        response = {"originalFile": "x = 1\n" * 2000}
        return hook("PostToolUse", tool_name=name, tool_input=arguments, tool_response=response)

    def bash(event: str, command: str, **fields: object) -> Sample:
        return hook(event, tool_name="Bash", tool_input={"command": command}, **fields)

    def before(name: str, path: str, is_denied: bool = False) -> Sample:
        sample = hook("PreToolUse", tool_name=name, tool_input={"file_path": str(root / path)})
        assert ('"deny"' in sample.output) == is_denied
        return sample

    def whole_edit() -> Sample:
        both = before("Edit", stores.source_file(rng)), file_tool("Edit")
        seconds, cpu_seconds = (
            sum(getattr(s, f) for s in both) for f in ("seconds", "cpu_seconds")
        )
        return Sample(seconds, cpu_seconds, max(sample.megabytes for sample in both), "")

    def stop() -> Sample:
        (root / "PROGRESS.md").write_text(session[0] * rng.randint(1, 99))
        sample = hook("Stop", last_assistant_message=f"Fixed the token {stores.phrase(rng, 200)}.")
        assert not sample.output
        return sample

    return {
        "session start": start,
        "prompt": lambda: hook(
            "UserPromptSubmit", prompt=f"Add a token check to {stores.phrase(rng, 15)}"
        ),
        "before a read": lambda: before("Read", stores.source_file(rng)),
        "read": lambda: file_tool("Read"),
        "before an edit": lambda: before("Edit", stores.source_file(rng)),
        "denied edit": lambda: before("Edit", ".env", is_denied=True),
        "edit": lambda: file_tool("Edit"),
        "all hooks of one edit": whole_edit,
        "before a command": lambda: bash(
            "PreToolUse", "cd src && rm -f old.py && pytest -q | tail"
        ),
        "shell search": lambda: bash(
            "PostToolUse", "grep -rn 'step_1' src | head", tool_response={"stdout": "a\n" * 10}
        ),
        "failed test run": lambda: bash(
            "PostToolUseFailure", "cd src && pytest -q", error=f"Exit code 1\n{_TEST_OUTPUT}"
        ),
        "subagent start": lambda: hook("SubagentStart", agent_id="a1", agent_type="Explore"),
        "stop": stop,
        "session end": lambda: hook("SessionEnd", reason="other"),
    }


def measure(root: Path, rounds: int) -> None:
    """Print each hook's times, warm and cold."""
    warm, cold = harness.Timings(), harness.Timings()
    with harness.hook_server(root) as server:
        warm.take(root, cases(root), rounds)
        kilobytes = int(harness.run(root, "ps", "-o", "rss=", "-p", str(server)))
    cold.take(root, cases(root), rounds)
    print(
        f"\nWarm. The hook server holds {kilobytes / 1000:.0f} MB; CPU is the launcher's alone.\n"
    )
    warm.report()
    print("\nCold.\n")
    cold.report()


def add_rules(root: Path, count: int) -> None:
    """Turn on rules of each kind. None of them stops a call of `cases`."""
    for number in range(count):
        options = [
            ("--command", f"tool{number} install*"),
            ("--edit", f"generated{number}/**"),
            ("--adding", f"nolint{number}", "--in", "*.py"),
            ("--require", f"lint{number}", "--before", f"deploy{number}*"),
        ][number % 4]
        harness.run(root, harness.HINDMARK, "rule", "add", f"Rule number {number}", *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=1_000)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--rules", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root = stores.repository(folder)
        branches = ["main", *(f"feat/work-{number}" for number in range(9))]
        for branch in branches[1:]:
            harness.run(root, "git", "checkout", "--quiet", "-b", branch, "main")
            harness.run(
                root, "git", "commit", "--quiet", "--allow-empty", f"--message=Start {branch}"
            )
        stores.fill(root, branches, options.memories, options.steps)
        add_rules(root, options.rules)
        print(f"{options.memories:,} memories, {options.steps:,} steps; {harness.machine()}")
        measure(root, options.rounds)


if __name__ == "__main__":
    main()
