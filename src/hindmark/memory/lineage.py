"""The commits that a commit was first written as, before any amend, rebase or squash."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.git import ancestry, patches
from hindmark.git.repository import Repository
from hindmark.memory import commits, relations
from hindmark.memory.commits import Record
from hindmark.store.journal import Journal

_MOST = 500
_DEPTH = 50


def originals(journal: Journal, commit: patches.Commit | None, commit_id: str) -> list[Record]:
    """Return the records of the commits that a commit was made from, oldest first.

    Pass the commit with its patch, where git still has it.
    """
    found: dict[str, Record] = {}
    waiting = [commit_id]
    if commit and not commits.get(journal, commit_id):
        waiting += _copied(journal, commit)
    seen: set[str] = set()
    while waiting and len(seen) < _MOST:
        wanted = waiting.pop()
        if wanted not in seen:
            seen.add(wanted)
            if record := commits.get(journal, wanted):
                found[wanted] = record
                waiting += record.replaces
            waiting += _gathered(journal, wanted)
    return sorted(found.values(), key=lambda record: record.clock)


def _copied(journal: Journal, commit: patches.Commit) -> list[str]:
    """What a rebase or cherry-pick elsewhere made it from. Tiny diffs can collide, so on one thread only."""
    by_author = commits.with_authorship(journal, commit.authorship)
    by_author = [record for record in by_author if not set(record.files).isdisjoint(commit.files)]
    by_patch = commits.with_patch(journal, commit.patch)
    both = [record for record in by_author if record.patch == commit.patch]
    for matches in (both, by_author, by_patch):
        if len({record.thread for record in matches}) == 1:
            return [record.id for record in matches]
    return []


def _gathered(journal: Journal, commit: str) -> list[str]:
    """The commits that a merge or a squash stands for."""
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
    """A commit's first parents, newest first: from the records, which outlive them, then from git."""
    chain: list[Link] = []
    while parent and len(chain) < _DEPTH and (record := commits.get(journal, parent)):
        chain.append(Link(record.id, min(record.second, record.written), frozenset(record.files)))
        parent = record.parent
    rest = ancestry.between(repository, [parent], [], "--first-parent", limit=_DEPTH - len(chain))
    chain += [Link(c.id, c.written, frozenset(c.files)) for c in patches.commits(repository, rest)]
    return chain or ([Link(parent, 0, frozenset())] if parent else [])
