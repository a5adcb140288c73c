"""Time the hooks with and without a bank, in two worktrees of one project with a past."""

from __future__ import annotations

import argparse
import os
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
import stores
from harness import HINDMARK, Sample


class Worktree:
    """Plays one session after another."""

    def __init__(self, folder: Path, store: Path) -> None:
        self.folder, self.store, self.session = folder, store, ""

    def hook(self, event: str, **fields: object) -> Sample:
        ids = {"prompt_id": self.session, "tool_use_id": uuid.uuid4().hex}
        sample = harness.measure_hook(self.folder, event, self.session, **ids, **fields)
        harness.wait_for_catch_up(self.store)
        return sample

    def start(self, quotes: str = "In progress") -> Sample:
        self.session = str(uuid.uuid4())
        sample = self.hook("SessionStart", source="startup")
        assert quotes in sample.output, sample.output
        return sample

    def edit(self, path: Path) -> Sample:
        with path.open("a") as file:
            file.write("\n")
        return self.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(path)})

    def start_after_editing(self, path: Path) -> Sample:
        """By hand, so that catch-up has not read the file."""
        with path.open("a") as file:
            file.write("\n")
        return self.start(path.name)

    def cases(self) -> dict[str, Callable[[], Sample]]:
        return {
            "session start": self.start,
            "prompt": partial(self.hook, "UserPromptSubmit", prompt="Fix the token check"),
            "edit": partial(self.edit, self.folder / "src/module_1.py"),
            "stop": partial(self.hook, "Stop", last_assistant_message="Fixed the token check."),
        }


def lay_down(banks: list[Path], folder: Path) -> list[Path]:
    """Gives the state files, the smallest first."""
    for bank in banks:
        for source in bank.rglob("*.md"):
            target = folder / source.relative_to(bank)
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(source.read_bytes())
    harness.run(folder, HINDMARK, "bank", "init")
    harness.run(folder, "git", "add", ".")
    harness.run(folder, "git", "commit", "--quiet", "--message=Add the bank")
    harness.run(folder, HINDMARK, "index")
    return sorted([*folder.glob("*/active*.md"), *folder.glob("PROGRESS.md")], key=os.path.getsize)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banks", type=Path, nargs="+", help="folders that hold a bank's files")
    parser.add_argument("--memories", type=int, default=1_000)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root = stores.repository(folder)
        plain, banked = (Worktree(folder / n, root / ".git/hindmark") for n in ("plain", "banked"))
        for place in (plain, banked):
            harness.run(root, "git", "worktree", "add", "--quiet", str(place.folder))
        stores.fill(root, ["plain", "banked"], options.memories, options.steps)
        harness.run(plain.folder, "git", "commit", "--quiet", "--allow-empty", "--message=Begin")
        states = lay_down(options.banks, banked.folder)
        cases = {}
        for name in plain.cases():
            cases[f"{name}, no bank"] = plain.cases()[name]
            cases[f"{name}, bank"] = banked.cases()[name]
        for path in states:
            name = f"session start, {path.name} ({path.stat().st_size / 1000:.0f} KB) not yet read"
            cases[name] = partial(banked.start_after_editing, path)
        timings = harness.Timings()
        with harness.hook_server(root):
            timings.take(root, cases, options.rounds)
    print(f"{options.memories:,} memories, {options.steps:,} steps; {harness.machine()}\n")
    timings.report()


if __name__ == "__main__":
    main()
