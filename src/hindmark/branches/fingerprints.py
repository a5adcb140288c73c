"""A branch's own work as fingerprints, taken while its commits still exist."""

from __future__ import annotations

from dataclasses import replace

from hindmark.branches import trunks
from hindmark.git import ancestry, patches
from hindmark.git.patches import Commit
from hindmark.git.repository import Repository
from hindmark.memory import branches, commits, relations, threads
from hindmark.memory.branches import Branch, Work
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact

MAX_OWN = 200
_SAMPLED_LINES = 128
_EARLIER_TIPS = 20


def record_made(workspace: Workspace, repository: Repository, branch: Branch) -> None:
    """Record the commits that the reflogs say were written on a branch, those since rewritten too."""
    made = branch.made
    recorded = commits.owners(workspace.journal, [*made])
    new = patches.commits(repository, [commit for commit in made if commit not in recorded])
    # Rebasing the top of a stack rewrites the commits of the branches under it, which stay theirs.
    for lower in _stack_under(workspace, branch) if new else ():
        written = _had_from(workspace, repository, branch, lower, new)
        _record(workspace, repository, lower, [c for c in new if c.authorship in written], {})
        new = [commit for commit in new if commit.authorship not in written]
    _record(workspace, repository, branch, new, made)


def _had_from(
    workspace: Workspace, repository: Repository, branch: Branch, lower: Branch, new: list[Commit]
) -> set[str | None]:
    """Return the authorships that new commits share with those that the branch stood on.

    The lower branch's other commits may be the copies, made when this one landed there.
    """
    wanted = {commit.authorship for commit in new}
    records = commits.of_thread(workspace.journal, lower.thread, limit=MAX_OWN)
    alike = {record.id: record.authorship for record in records if record.authorship in wanted}
    never_had = ancestry.between(repository, alike, [branch.start, *(branch.examined or ())])
    return {alike[commit] for commit in alike.keys() - never_had}


def _stack_under(workspace: Workspace, branch: Branch) -> list[Branch]:
    above = branches_above(threads.existing(workspace.journal, branch.thread))
    return [b for b in above if b.is_live and not trunks.is_trunk_or_long_lived(workspace, b)]


def branches_above(thread: Thread) -> list[Branch]:
    """Return the branch of a thread's parent, and so on up to the trunk's."""
    found = (branches.of_thread(thread.journal, name) for name in threads.ancestors(thread))
    return [branch for branch in found if branch]


def _record(
    workspace: Workspace,
    repository: Repository,
    branch: Branch,
    new: list[Commit],
    amended: dict[str, str | None],
) -> None:
    if not new or not branch.thread:
        return
    patches.read_patches(repository, new)
    earlier = commits.of_thread(workspace.journal, branch.thread, limit=MAX_OWN)
    known = [
        (record.id, record.patch, record.authorship, record.files) for record in reversed(earlier)
    ]
    made = []
    for commit in new:
        same = [
            old for old, patch, author, files in known if _is_rewrite(commit, patch, author, files)
        ]
        replaces = [amended.get(commit.id), *same[-1:]]
        made.append((commit, [old for old in dict.fromkeys(replaces) if old]))
        known.append((commit.id, commit.patch, commit.authorship, commit.files))
    _add_folded(repository, branch, made, known)
    commits.record(workspace, branch.thread, made)


def _is_rewrite(
    commit: Commit, patch: str | None, authorship: str | None, files: list[str]
) -> bool:
    if commit.patch and commit.patch == patch:
        return True
    return commit.authorship == authorship and not set(files).isdisjoint(commit.files)


def _add_folded(
    repository: Repository,
    branch: Branch,
    made: list[tuple[Commit, list[str]]],
    known: list[tuple[str, str | None, str | None, list[str]]],
) -> None:
    """Note each commit that a fix-up or soft reset folded away as replaced by one with its files."""
    replaced = {old for _, olds in made for old in olds}
    current = {*branch.work().own, *branch.made, *(branch.examined or ())}
    loose = {old: files for old, _, _, files in known if old in current - replaced}
    dropped = set(ancestry.between(repository, loose, branch.tips))
    for old in dropped & loose.keys():
        heirs = [
            pair for pair in made if pair[0].id not in dropped and {*loose[old]} <= {*pair[0].files}
        ]
        if heirs and loose[old]:
            heirs[-1][1].append(old)


def measure(workspace: Workspace, repository: Repository, branch: Branch, thread: Thread) -> Work:
    journal, previous = workspace.journal, branch.work()
    is_outdated, previous = previous.outdated, replace(previous, outdated=False)
    if not branch.tip or (previous.tip == branch.tip and not is_outdated):
        return previous
    above = branches_above(thread)
    ended = relations.ending(journal, thread.id)
    landed = [ended.details.get("tip")] if ended else []
    forks = [edge.commit for edge in relations.into(journal, thread.id) if edge.kind == "parent"]
    floor = [tip for other in above for tip in other.tips] + forks + landed
    floor += [branch.start] if branch.origin else []
    own = _own(workspace, repository, branch, floor, landed)
    own = own or ([] if ended else _taken_over(workspace, repository, branch, above))
    if not own:
        return previous and replace(previous, tip=branch.tip, spent=True)
    found = patches.commits(repository, own)
    patches.read_patches(repository, found)
    recorded = commits.owners(journal, own)
    _record(workspace, repository, branch, [c for c in reversed(found) if c.id not in recorded], {})
    changes = _as_one_diff(repository, branch.tip, found, above)
    wholes = [(branch.tip, change.patch, change.result) for change in changes if change.result]
    whole = changes[0] if changes else patches.Change("")
    files = sorted({path for change in (*found, whole) for path in change.files})
    return Work(
        tip=branch.tip,
        own=own,
        patches=[(c.patch, c.result, c.authorship) for c in found if c.result],
        subjects=[redact.redact(c.subject)[:100] for c in found if len(c.parents) < 2][:20],
        wholes=[*wholes, *previous.wholes][:_EARLIER_TIPS],
        files=files[: patches.MAX_FILES + 1],
        lines=sorted(whole.lines)[:_SAMPLED_LINES],
        size=len(whole.lines),
    )


def _as_one_diff(
    repository: Repository, tip: str, own: list[Commit], above: list[Branch]
) -> list[patches.Change]:
    """Return a branch's work as one diff for each likely target, since a squash holds all that it lacked."""
    targets = [above[0], above[-1]] if len(above) > 1 else above  # its parent, and the trunk
    bases = [ancestry.merge_base(repository, tip, target.tips) for target in targets]
    if own:
        bases += own[-1].parents[:1]
    changes: list[patches.Change] = []
    for base in dict.fromkeys(bases):
        if base and base != tip:
            is_read_already = len(own) == 1 and own[0].parents == [base]
            changes.append(own[0] if is_read_already else patches.between(repository, base, tip))
    return changes


def _own(
    workspace: Workspace,
    repository: Repository,
    branch: Branch,
    floor: list[str | None],
    landed: list[str | None],
) -> list[str]:
    """Return the commits that those above a branch lack, and those written on it even if they have them."""
    journal = workspace.journal
    ahead = ancestry.between(
        repository, [branch.tip], floor, "--no-merges", "--topo-order", limit=MAX_OWN
    )
    owners = commits.owners(journal, ahead)
    own = [commit for commit in ahead if owners.get(commit, branch.thread) == branch.thread]
    recorded = commits.of_thread(journal, branch.thread, limit=MAX_OWN)
    replaced = {old for record in recorded for old in record.replaces}
    others = [
        record.id for record in recorded if record.id not in own and record.id not in replaced
    ]
    if others:
        existing = [commit.id for commit in patches.commits(repository, others)]
        dropped = set(ancestry.between(repository, existing, [branch.tip]))
        unlanded = set(ancestry.between(repository, existing, landed)) if landed else set(existing)
        own += [commit for commit in existing if commit in unlanded - dropped]
    # A branch that only gathers others' work has its merge to show for it.
    return own[:MAX_OWN] or (
        [branch.tip] if ahead and branch.tip and branch.tip not in ahead else []
    )


def _taken_over(
    workspace: Workspace, repository: Repository, branch: Branch, above: list[Branch]
) -> list[str]:
    """Return the commits made on the trunk by mistake, kept with `git branch` and reset there."""
    journal, parent = workspace.journal, next(iter(above), None)
    if not (parent and parent.tips and trunks.is_trunk_or_long_lived(workspace, parent)):
        return []
    floor = [tip for other in above for tip in other.tips]
    ahead = ancestry.between(repository, [branch.tip], floor, "--no-merges", limit=MAX_OWN)
    owners = commits.owners(journal, ahead)
    recent = commits.of_thread(journal, parent.thread, limit=MAX_OWN) if owners else []
    rewritten = {old for record in recent for old in record.replaces}
    return [c for c in ahead if owners.get(c) == parent.thread and c not in rewritten]


def outdate(workspace: Workspace, parent: Branch, lost: set[str]) -> None:
    """Have the branches measured again that were cut from commits that their parent has dropped."""
    journal = workspace.journal
    for child in branches.select(journal, origin=parent.key):
        if child.thread and child.start in lost and not relations.ending(journal, child.thread):
            stored = replace(child.work(), outdated=True).stored()
            branches.update(journal, child, work=stored, pending=branches.WORK)
