"""The commits that a commit was first written as, before any amend, rebase or squash."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.git import history, patches
from hindmark.git.repository import Repository
from hindmark.memory import commits, relations
from hindmark.store.journal import Journal

_MOST = 500
_DEPTH = 300


def originals(
    journal: Journal, commit: patches.Commit | None, commit_id: str
) -> list[commits.Record]:
    """Return the records of the commits that a commit was made from, oldest first."""
    found = (commits.get(journal, name) for name in made_from(journal, commit, commit_id))
    return sorted(filter(None, found), key=lambda record: record.clock)


def made_from(journal: Journal, commit: patches.Commit | None, commit_id: str) -> list[str]:
    """Return the ids of a commit and of those that it was made from.

    Pass the commit with its patch, where git still has it.
    """
    waiting = [commit_id]
    if commit and not commits.get(journal, commit_id):
        waiting += _copied(journal, commit)
    seen: dict[str, None] = {}
    while waiting and len(seen) < _MOST:
        wanted = waiting.pop()
        if wanted not in seen:
            seen[wanted] = None
            if record := commits.get(journal, wanted):
                waiting += record.replaces
            waiting += _gathered(journal, wanted)
    return list(seen)


def _copied(journal: Journal, commit: patches.Commit) -> list[str]:
    """Return what a rebase or cherry-pick made a commit from, on one thread only: tiny diffs can collide."""
    by_author = commits.with_authorship(journal, commit.authorship)
    by_author = [record for record in by_author if not set(record.files).isdisjoint(commit.files)]
    by_patch = commits.with_patch(journal, commit.patch)
    both = [record for record in by_author if record.patch == commit.patch]
    for matches in (both, by_author, by_patch):
        if len({record.thread for record in matches}) == 1:
            return [record.id for record in matches]
    return []


def _gathered(journal: Journal, commit: str) -> list[str]:
    """Return the commits that a merge or a squash stands for."""
    found: list[str] = []
    for landing in relations.select(journal, kind="landing", commit_id=commit):
        details = landing.details
        is_one_for_one = details.get("evidence") in ("fast-forward", "rebase")
        found += [] if is_one_for_one else details.get("commits") or []
    return found


@dataclass(frozen=True)
class Link:
    id: str
    second: int
    files: frozenset[str]


def before(journal: Journal, repository: Repository, parent: str | None) -> list[Link]:
    """Return a commit's first parents, newest first: from the records, which outlive them, then from git."""
    chain: list[Link] = []
    while parent and len(chain) < _DEPTH and (record := commits.get(journal, parent)):
        chain.append(Link(record.id, min(record.second, record.written), frozenset(record.files)))
        parent = record.parent
    if parent and parent.isalnum():
        rest = history.first_parent_changes(repository, parent, _DEPTH - len(chain))
        chain += [Link(name, written, frozenset(files)) for name, written, files in rest]
    return chain or ([Link(parent, 0, frozenset())] if parent else [])
