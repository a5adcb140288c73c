"""Time the hooks with a bank present: the given folders' files, laid over a project with a past."""

from __future__ import annotations

import argparse
import shutil
import uuid
from pathlib import Path

import harness
import hooks
import stores
from harness import HINDMARK, Sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banks", type=Path, nargs="+")
    parser.add_argument("--memories", type=int, default=1_000)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root = stores.repository(folder)
        stores.fill(root, ["main"], options.memories, options.steps)
        bare = root.with_name("without")
        shutil.copytree(root, bare)
        for bank in options.banks:
            shutil.copytree(bank, root, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path in root.rglob("*"):
            path.chmod(path.stat().st_mode | 0o200)
        harness.run(root, HINDMARK, "bank", "init")
        harness.run(root, HINDMARK, "index")
        states = sorted([*root.glob("*/active*.md"), *root.glob("PROGRESS.md")], key=_size)

        def start(place: Path) -> Sample:
            sample = harness.measure_hook(
                place, "SessionStart", str(uuid.uuid4()), source="startup"
            )
            harness.wait_for_catch_up(place / ".git" / "hindmark")
            return sample

        def after_editing(path: Path) -> Sample:
            with path.open("a") as file:
                file.write("\n")
            sample = start(root)
            assert path.name in sample.output
            return sample

        cases = hooks.cases(root) | {"session start, no bank": lambda: start(bare)}
        for path in states:
            name = f"session start, {path.name} ({_size(path) // 1000} KB) just edited"
            cases[name] = lambda path=path: after_editing(path)
        timings = harness.Timings()
        timings.take(root, cases, options.rounds)
    print(f"{options.memories:,} memories, {options.steps:,} steps; {harness.machine()}\n")
    timings.report()


def _size(path: Path) -> int:
    return path.stat().st_size


if __name__ == "__main__":
    main()
