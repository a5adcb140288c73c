"""Relations that no longer hold: their commits were reverted, or dropped by a reset or rebase."""

from __future__ import annotations

from hindmark.branches import fingerprints, outcomes, parents, trunks
from hindmark.git import ancestry, forges, patches
from hindmark.git.patches import Commit
from hindmark.git.repository import Repository
from hindmark.memory import relations
from hindmark.memory.branches import Branch
from hindmark.memory.relations import Relation
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store.journal import Journal

_REVERTED = "reverted"


def after_rewrite(
    workspace: Workspace, repository: Repository, branch: Branch, thread: Thread
) -> tuple[Thread, list[str]]:
    """Return the thread, and those whose landing was dropped: its new commits may still hold them."""
    if not branch.tips:
        return thread, []
    lost = set(ancestry.between(repository, branch.examined or (), branch.tips))
    # In a shallow clone, a commit that is out of sight may still be in the history.
    if not lost or (ancestry.is_shallow(repository) and not _meets(repository, branch)):
        return thread, []
    if trunks.is_trunk_or_long_lived(workspace, branch):
        fingerprints.outdate(workspace, branch, lost)
    displaced = []
    for relation in relations.into(workspace.journal, thread.id):
        if relation.commit in lost and relation.details.get("evidence") != "declared":
            outcomes.retract(workspace, relation, "rewritten")
            if relation.kind == "landing":
                displaced.append(relation.source)
            if relation.source == thread.parent:
                thread = parents.disown(workspace, repository, thread)
    _drop_reverts(workspace, thread, lost)
    return thread, displaced


def _drop_reverts(workspace: Workspace, thread: Thread, lost: set[str]) -> None:
    """Forget the reverts that have been reset away, and so undo nothing."""
    journal = workspace.journal
    reverts = journal.column("SELECT undone_by FROM reverts WHERE thread = ?", thread.id)
    if dropped := [(thread.id, commit) for commit in reverts if commit in lost]:
        with journal.transaction():
            journal.run_many("DELETE FROM reverts WHERE thread = ? AND undone_by = ?", dropped)
        _apply(workspace, thread.id)


def _meets(repository: Repository, branch: Branch) -> bool:
    return all(ancestry.merge_base(repository, old, branch.tips) for old in branch.examined or ())


def after_reverts(
    workspace: Workspace, repository: Repository, thread: Thread, arrived: list[Commit]
) -> None:
    journal = workspace.journal
    suspects = [
        commit for commit in arrived if commit.parents and "revert" in commit.message.lower()
    ]
    undone = [(reverted, commit.id) for commit in suspects for reverted in commit.reverted]
    undone += _by_request(journal, repository, thread.id, suspects)
    # One made by hand names nothing.
    patches.read_patches(repository, suspects)
    inverses = {commit.inverse: commit.id for commit in arrived if commit.inverse}
    for landing in _landings(journal, thread.id) if inverses else ():
        by = inverses.get(landing.details.get("patch") or "")
        if not (by and landing.commit) or by == landing.commit:
            continue
        if ancestry.contains(repository, [by], landing.commit):
            undone.append((landing.commit if _is_single(landing) else landing.id, by))
    if undone:
        with journal.transaction():
            journal.run_many(
                "INSERT OR IGNORE INTO reverts VALUES (?, ?, ?)", [(thread.id, *u) for u in undone]
            )
        _apply(workspace, thread.id)


def _by_request(
    journal: Journal, repository: Repository, target: str, suspects: list[Commit]
) -> list[tuple[str, str]]:
    """Return each landing or earlier revert with the commit that undoes it by its request's number."""
    reverts = {n: c.id for c in suspects if (n := forges.reverted_request(c.message))}
    if not reverts:
        return []
    known = [landing.commit or "" for landing in _landings(journal, target)]
    known += journal.column("SELECT undone_by FROM reverts WHERE thread = ?", target)
    named = {reverted for commit in suspects for reverted in commit.reverted}
    return [
        (commit.id, by)
        for commit in [*patches.commits(repository, known), *suspects]
        if (by := reverts.get(forges.request_number(commit.message.removeprefix("Revert ")) or 0))
        if commit.id not in named  # the commit that names it stands for the revert
    ]


def _landings(journal: Journal, target: str) -> list[Relation]:
    return relations.select(journal, target=target, kind="landing")


def _is_single(landing: Relation) -> bool:
    """Return whether one commit stands for all of the landed work, as a merge or a squash does."""
    details = landing.details
    return details.get("evidence") == "merge" or len(details.get("carriers", ())) < 2


def _apply(workspace: Workspace, target: str) -> None:
    journal = workspace.journal
    undone_by: dict[str, list[str]] = {}
    for commit, by in journal.rows(
        "SELECT commit_id, undone_by FROM reverts WHERE thread = ?", target
    ):
        undone_by.setdefault(commit, []).append(by)

    def is_undone(commit: str | None, depth: int = 0) -> bool:
        """Return whether a commit is reverted, by a revert that was not itself reverted."""
        return depth < 10 and any(
            not is_undone(by, depth + 1) for by in undone_by.get(commit or "", ())
        )

    landings = _landings(journal, target)
    standing = {(landing.source, landing.commit) for landing in landings if not landing.retracted}
    for landing in landings:
        carriers = landing.details.get("carriers") or [landing.commit]
        is_gone = is_undone(landing.id) or all(map(is_undone, carriers))
        is_gone = is_gone or (_is_single(landing) and is_undone(landing.commit))
        if is_gone and not landing.retracted:
            outcomes.retract(workspace, landing, _REVERTED)
        elif (
            not is_gone
            and landing.retracted == _REVERTED
            and (landing.source, landing.commit) not in standing
        ):
            standing.add((landing.source, landing.commit))
            _reinstate(workspace, landing)


def _reinstate(workspace: Workspace, landing: Relation) -> None:
    kept = {name: getattr(landing, name) for name in ("commit", "until", "through", "ends")}
    again = relations.add(
        workspace, "landing", landing.source, landing.target, **landing.details | kept
    )
    outcomes.take_effect(workspace, again)
