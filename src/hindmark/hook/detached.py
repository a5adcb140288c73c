"""The process that a hook launches to catch up on one project."""

from __future__ import annotations

import gc
import os
import sys

from hindmark.catch_up import run as catch_up
from hindmark.store import faults
from hindmark.store import project as projects


def main(folder: str) -> None:
    gc.set_threshold(100_000)  # reading makes much that is short-lived, and few cycles
    try:
        os.chdir(os.sep)  # do not keep a worktree from being removed
        if hasattr(os, "nice"):
            os.nice(10)
        project = projects.locate(folder)
        catch_up.while_wanted(project)
        catch_up.learn_if_due(project)
    except Exception as error:
        faults.log("catch-up", error)


if __name__ == "__main__":
    main(sys.argv[1])
