"""When a commit was made."""

from __future__ import annotations

from hindmark.git import process


def of_revision(root: str, revision: str) -> tuple[str, int] | None:
    """Return the commit that a revision names, and the second at which it was committed."""
    verify = ("rev-parse", "--quiet", "--verify", "--end-of-options")
    # In two steps, since a suffix would become part of a search such as `:/fix`.
    named = process.ask(root, *verify, revision)
    commit = process.ask(root, *verify, named + "^{commit}") if named and named.isalnum() else None
    second = process.ask(root, "log", "-1", "--format=%ct", commit, "--") if commit else None
    return (commit, int(second)) if commit and second else None


def came_before(root: str, earlier: str, later: str) -> bool:
    """Return whether one commit is known to be an ancestor of another, for when times cannot tell."""
    question = ("merge-base", "--is-ancestor", "--end-of-options", earlier, later)
    return process.ask(root, *question) is not None
