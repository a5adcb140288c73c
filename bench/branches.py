"""Time session start in a repository with many branches: at rest, and just after a squash is pulled."""

from __future__ import annotations

import argparse
import itertools
import uuid
from pathlib import Path

import harness
import stores
from harness import HINDMARK, Sample, run

from hindmark.memory import changes, threads
from hindmark.store import project as projects
from hindmark.upkeep import opening


def _commit(ref: str, number: int, path: str, parent: str = "") -> str:
    message, content = f"Change {number}", "".join(f"line_{number}_{n} = {n}\n" for n in range(8))
    start = f"from {parent}\n" if parent else ""
    return (
        f"commit refs/heads/{ref}\nmark :{number}\n"
        f"committer Bench <bench@example.com> {1_600_000_000 + number * 60} +0000\n"
        f"data {len(message)}\n{message}\n{start}"
        f"M 644 inline {path}\ndata {len(content)}\n{content}\n"
    )


def grow(root: Path, commits: int, branches: list[str]) -> None:
    """A long trunk, and branches of three commits cut from all over its last tenth."""
    trunk = commits - 3 * len(branches)
    stream = [_commit("main", 1, "lib/0/0.py", run(root, "git", "rev-parse", "HEAD"))]
    stream += [_commit("main", n, f"lib/{n % 40}/{n % 1000}.py") for n in range(2, trunk + 1)]
    numbers = itertools.count(trunk + 1)
    for index, branch in enumerate(branches):
        fork = f":{trunk - index * (trunk // 10) // len(branches)}"
        for part in range(3):
            stream.append(
                _commit(branch, next(numbers), f"new/{index}/{part}.py", "" if part else fork)
            )
    run(root, "git", "fast-import", "--quiet", stdin="".join(stream).encode())
    run(root, "git", "reset", "--quiet", "--hard")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--branches", type=int, default=500)
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root, forge = stores.repository(folder), folder / "forge"
        branches = [f"feat/work-{number}" for number in range(options.branches)]
        grow(root, options.commits, branches)
        run(folder, "git", "clone", "--quiet", str(root), str(forge))
        run(root, "git", "remote", "add", "origin", str(forge))
        run(root, "git", "fetch", "--quiet", "origin", "main")
        stores.fill(root, ["main", *branches], 1_000, options.steps)
        with opening.workspace_of(projects.locate(str(root))) as workspace:
            for branch in branches:
                decision = changes.Statement(f"Chosen on {branch}.", "decision")
                changes.remember(workspace, threads.of_branch(workspace, branch), decision)
        run(root, HINDMARK, "index")
        unlanded = iter(branches)

        def start() -> Sample:
            sample = harness.measure_hook(root, "SessionStart", str(uuid.uuid4()), source="startup")
            harness.wait_for_catch_up(root / ".git" / "hindmark")
            return sample

        def after_pull() -> Sample:
            branch = next(unlanded)
            run(forge, "git", "merge", "--quiet", "--squash", f"origin/{branch}")
            run(forge, "git", "commit", "--quiet", "--message=Land a change")
            run(root, "git", "pull", "--quiet", "--ff-only", "origin", "main")
            run(root, "git", "branch", "-D", branch)
            sample = start()
            assert f"Landed here lately: {branch}" in sample.output, sample.output
            return sample

        timings = harness.Timings()
        timings.take(root, {"cold, after a pull": after_pull, "cold": start}, options.rounds)
        with harness.hook_server(root):
            timings.take(root, {"warm, after a pull": after_pull, "warm": start}, options.rounds)
    print(f"{options.branches:,} branches, {options.commits:,} commits; {harness.machine()}\n")
    timings.report()


if __name__ == "__main__":
    main()
