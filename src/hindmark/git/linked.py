"""The worktrees that a repository has on record, whether or not they are still there."""

from __future__ import annotations

import glob
import os

from hindmark import files
from hindmark.git import process
from hindmark.git.repository import Repository


def worktrees(repository: Repository) -> list[str]:
    """Return a repository's worktrees, with the main one first unless it is bare."""
    main = repository.main_folder
    is_bare = process.ask(main, "rev-parse", "--is-bare-repository") == "true"
    # Read from git's files, since `worktree list -z` needs git 2.36.
    records = glob.glob(os.path.join(glob.escape(repository.common_dir), "worktrees/*/gitdir"))
    return [*([] if is_bare else [main]), *sorted(map(_folder, records))]


def _folder(record: str) -> str:
    pointer = os.fsdecode(files.read(record) or b"").rstrip("\r\n")
    return os.path.realpath(os.path.join(os.path.dirname(record), os.path.dirname(pointer)))
