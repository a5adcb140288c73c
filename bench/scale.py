"""Time, memory and disk of everything, with all but the tests guard on: in a usual store and in a larger one."""

from __future__ import annotations

import argparse
import os
import random
import uuid
from collections.abc import Callable
from pathlib import Path

import harness
import hooks
import stores
from harness import HINDMARK, Sample

USUAL = {"memories": 1_000, "steps": 50_000, "branches": 50}
_SKILLS = 100


def generate(folder: Path, times: float) -> Path:
    size = {name: round(count * times) for name, count in USUAL.items()}
    root, rng = stores.repository(folder), random.Random(3)
    branches = ["main", *(f"feat/work-{number}" for number in range(size["branches"] - 1))]
    for branch in branches[1:]:
        harness.run(root, "git", "checkout", "--quiet", "-b", branch, "main")
        harness.run(root, "git", "commit", "--quiet", "--allow-empty", f"--message=Start {branch}")
    for number in range(_SKILLS):
        skill = Path(os.environ["CLAUDE_CONFIG_DIR"], "skills", f"skill-{number}", "SKILL.md")
        skill.parent.mkdir(parents=True)
        skill.write_text(f"---\nname: skill-{number}\ndescription: {stores.phrase(rng, 25)}\n---\n")
    stores.fill(root, branches, size["memories"], size["steps"])
    harness.run(root, HINDMARK, "bank", "init", "--layout", "three")
    harness.run(root, HINDMARK, "guard", "on", "state")
    harness.run(folder, "git", "clone", "--quiet", "--bare", str(root), "remote.git")
    harness.run(root, "git", "remote", "add", "origin", str(folder / "remote.git"))
    harness.run(root, "git", "fetch", "--quiet", "origin")
    harness.run(root, HINDMARK, "push", "--yes")
    harness.run(root, HINDMARK, "index")
    return root


def commands(root: Path) -> dict[str, Callable[[], Sample]]:
    rng = random.Random(4)

    def run(*arguments: str) -> Sample:
        return harness.measure(root, [HINDMARK, *arguments])

    def search() -> Sample:
        sample = run("search", stores.phrase(rng, 4))
        assert sample.output
        return sample

    def catch_up_on_a_turn() -> Sample:
        session = str(uuid.uuid4())
        os.environ["HINDMARK_BACKGROUND"] = "0"
        for event, fields in (
            ("UserPromptSubmit", {"prompt": f"Change {stores.phrase(rng, 15)}"}),
            ("Stop", {"last_assistant_message": f"Changed {stores.phrase(rng, 40)}."}),
        ):
            harness.measure_hook(root, event, session, **fields)
        del os.environ["HINDMARK_BACKGROUND"]
        return run("index")

    return {
        "`mcp`, started and ended": lambda: run("mcp"),
        "`status --line`": lambda: run("status", "--line"),
        "`list`": lambda: run("list"),
        "`list --json`": lambda: run("list", "--json"),
        "`search`": search,
        "`remember`": lambda: run("remember", stores.phrase(rng, 10)),
        "`remember`, naming a function": lambda: run(
            "remember", f"`step_{rng.randrange(99)}()` {stores.phrase(rng, 10)}"
        ),
        "`sync` of those memories": lambda: run("sync"),
        "catch-up after a turn": catch_up_on_a_turn,
        "catch-up with nothing new": lambda: run("index"),
    }


def once(root: Path) -> dict[str, Sample]:
    """What is too slow to repeat."""
    taken = {"`index --rebuild`": harness.measure(root, [HINDMARK, "index", "--rebuild"])}
    for command in ("list", "log"):  # the first reads no steps
        for path in (root / ".git" / "hindmark").glob("journal.db*"):
            path.unlink()
        sample = harness.measure(root, [HINDMARK, command])
        taken[f"`{command}` after the journal is deleted"] = sample
    return taken


def disk(root: Path) -> str:
    store, data = root / ".git" / "hindmark", Path(os.environ["XDG_DATA_HOME"], "hindmark")
    places = [store / "journal.db", store / "ledger.git", data / "archive.db", data / "index.db"]
    sizes = (
        (place.stem, sum(file.stat().st_blocks * 512 for file in (place, *place.rglob("*"))))
        for place in places
    )
    return ", ".join(f"{name} {size / 1e6:.0f} MB" for name, size in sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=float, nargs="+", default=[1, 10], help="the usual size")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    for times in options.times:
        with harness.scratch_home() as folder:
            root = generate(folder, times)
            size = ", ".join(f"{round(count * times):,} {name}" for name, count in USUAL.items())
            print(f"\n{size}; {harness.machine()}\nOn disk: {disk(root)}")
            hooks.measure(root, options.rounds)
            timings = harness.Timings()
            timings.take(root, commands(root), options.rounds)
            slow = once(root)
        print("\nCommands.\n")
        timings.report()
        for name, sample in slow.items():
            print(f"{name}: {sample.seconds:.1f} s, {sample.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
