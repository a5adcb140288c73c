"""Which files recent commits changed together."""

from __future__ import annotations

from itertools import groupby

from hindmark.git import worktree

MAX_COMMITS = 1000
SWEEPING = 30  # files; a larger commit is a reformat or an import, and ties nothing together


def recent(root: str) -> list[set[str]]:
    """Return the files of each commit behind HEAD, newest first, under the names that they have now."""
    # A first commit, which in a shallow clone is any at the cut, adds everything at once.
    options = ("-c", "log.showRoot=false", "-c", "diff.renameLimit=200")
    shape = (f"--max-count={MAX_COMMITS}", "--no-merges", "--topo-order", "--format=%x00")
    diff = ("-M", "--name-status", *worktree.PLAIN_DIFF)
    listed = worktree.fields(root, "log", *shape, *diff, "HEAD", "--", options=options)
    now: dict[str, str] = {}
    commits = []
    for is_commit, group in groupby(listed, key=bool):
        changes = list(worktree.parse_changes(group)) if is_commit else []
        current = [now.get(new, new) for _, _, new in changes]
        for (status, old, _), path in zip(changes, current, strict=True):
            if status == "R":
                now[old] = path
        if 0 < len(changes) <= SWEEPING:
            commits.append(set(current))
    return commits
