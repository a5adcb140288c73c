"""Signs that a branch's work is in another branch's new commits."""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.git import ancestry, forges, patches
from hindmark.git.patches import Commit
from hindmark.git.repository import Repository
from hindmark.memory.branches import Likeness, Work

# How much of a branch's diff a commit must hold to be worth a question, and to settle it.
_SOME, _MOST = 0.3, 0.7
# The `strength` of a likeness. A similar commit holds most of the diff; a quoting one names it too.
FAINT, SIMILAR, QUOTED = 1, 2, 3
# Below this many lines, two branches can make the same change by chance.
_DISTINCT_LINES = 3


@dataclass
class Sign:
    """`commit` is where it arrived, `carriers` hold the work there, and `tip` is how far it goes."""

    evidence: str
    commit: str
    carriers: list[str]
    tip: str
    left: list[str]  # the branch's own commits that did not arrive
    is_named: bool = False


def by_ancestry(repository: Repository, work: Work, tips: list[str]) -> Sign | None:
    own = work.own
    outside = set(ancestry.between(repository, own, tips))
    inside = [
        commit.id for commit in patches.commits(repository, [c for c in own if c not in outside])
    ]
    if not inside:
        return None
    left = [commit for commit in own if commit not in inside]
    # The tip may be a merge, which is not among its own commits.
    is_whole = not (left or work.spent) and ancestry.contains(repository, tips, work.tip)
    newest = work.tip if is_whole else inside[0]
    commit = ancestry.arrival(repository, newest, tips)
    return Sign("fast-forward" if commit == newest else "merge", commit, inside, newest, left)


def touching(work: Work, arrived: list[Commit]) -> list[Commit]:
    files = set(work.files)
    return [commit for commit in arrived if commit.parents and not files.isdisjoint(commit.files)]


def copies(work: Work, arrived: list[Commit]) -> list[Commit | None]:
    """Return, for each of the work's commits, the new one that is a rebased or picked copy of it."""
    sample = set(work.lines)

    def is_copy(commit: Commit, patch: str | None, result: str, authorship: str) -> bool:
        # A conflict changes the patch, but not who wrote it when, nor most of its lines.
        is_resolved = commit.authorship == authorship and not sample.isdisjoint(commit.lines)
        return _is_same(commit, patch, result) or is_resolved

    return [next((c for c in arrived if is_copy(c, *prints)), None) for prints in work.patches]


def _is_same(commit: Commit, patch: str | None, result: str) -> bool:
    return commit.patch == patch if commit.patch and patch else commit.result == result


def by_patches(repository: Repository, work: Work, name: str, arrived: list[Commit]) -> Sign | None:
    """Return an exact squash of the branch or of an earlier state of it, or a copy of each commit."""
    copied = copies(work, arrived)
    found = [commit for commit in copied if commit]
    if copied and len(found) == len(copied):
        is_rebase = [c.authorship for c in found] == [written for *_, written in work.patches]
        sign = Sign(
            "rebase" if is_rebase else "squash", found[0].id, [c.id for c in found], work.tip, []
        )
        sign.is_named = is_rebase or _quoted(work, name, found[0]) > 0
        return sign
    for tip, patch, result in work.wholes:
        squash = next((commit for commit in arrived if _is_same(commit, patch, result)), None)
        is_whole = tip == work.wholes[0][0]
        # The branch's first commit, picked alone, looks like a squash of its earliest state.
        if squash and (is_whole or squash not in copied):
            newer = [] if is_whole else ancestry.between(repository, work.own, [tip])
            sign = Sign("squash", squash.id, [squash.id], tip, [c for c in work.own if c in newer])
            sign.is_named = _quoted(work, name, squash) > 0
            return sign
    return None


def patch_at(work: Work, tip: str) -> str | None:
    """Return the patch id of all the work as one diff, when it stood at a tip."""
    return next((patch for at, patch, _ in work.wholes if at == tip), None)


def is_distinct(work: Work, sign: Sign) -> bool:
    return sign.is_named or work.size >= _DISTINCT_LINES


def by_likeness(work: Work, name: str, arrived: list[Commit]) -> Likeness | None:
    """Return the commit most like a squash with late changes, and the `strength` of the likeness."""
    picked = copies(work, arrived) if len(work.patches) > 1 else []
    best: Likeness | None = None
    for commit in arrived:
        share = sum(line in commit.lines for line in work.lines) / max(len(work.lines), 1)
        own_part = share * work.size / max(len(commit.lines), 1)
        files = len(set(work.files) & set(commit.files)) / max(len(work.files), 1)
        quoted = _quoted(work, name, commit)
        if commit in picked or not (share >= _SOME or (quoted and files)):
            continue
        is_most = share >= _MOST and own_part >= _SOME and work.size >= _DISTINCT_LINES
        strength = SIMILAR if is_most else FAINT
        if quoted == 1 and (share >= _SOME or files >= 0.5):
            strength = QUOTED
        if best is None or (strength, share) > (best.strength, best.share):
            best = Likeness(commit.id, strength, round(share, 2))
    return best


def _quoted(work: Work, name: str, commit: Commit) -> float:
    """Return the share of the branch's subjects in a commit's message. Its name counts as all."""
    if forges.merged_branch(commit.message) == name:
        return 1
    message = commit.message.lower()
    mentioned = message.replace("'", " ").replace('"', " ").split()
    if "/" in name and any(word.rstrip(".,)").endswith(name.lower()) for word in mentioned):
        return 1
    subjects = [subject.lower() for subject in work.subjects]
    if sum(len(subject.split()) for subject in subjects) < 3:  # "wip" is in any message
        return 0
    return sum(subject in message for subject in subjects) / len(subjects)
