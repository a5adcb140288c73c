"""Bringing the known branches up to date, now that refs have moved. Reads git's files only."""

from __future__ import annotations

from hindmark import clock, jsontext, text
from hindmark.branches import detached, identity, rematching, trunks
from hindmark.branches.read_refs import Sighting
from hindmark.git.reflog import Entry, Stay
from hindmark.git.repository import Repository
from hindmark.memory import branches, threads
from hindmark.memory.branches import WORK, Branch
from hindmark.memory.workspace import Workspace

_MAX_MADE = 200


def follow(workspace: Workspace, repository: Repository) -> None:
    """Match git's branches with the known ones. Call inside a transaction."""
    _Binding(workspace, repository).run()


class _Binding:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.trunk = threads.trunk(workspace)
        self.now = self.journal.tick(clock.now())
        self.seen = Sighting(workspace, repository)

    def run(self) -> None:
        seen = self.seen
        known = {b.name: b for b in branches.select(self.journal, is_live=True, worktree=None)}
        for branch in trunks.long_lived(self.workspace):
            if branch.name not in seen.tips and (tip := trunks.stand_in(seen, branch.name)):
                seen.tips[branch.name] = tip
        touched = self._touched(known)
        continued = identity.continued(seen, touched, known)
        kept = {branch.key for branch in continued.values()}
        identity.reassign_stays(
            seen, [b for b in known.values() if b.key not in kept and b.name not in seen.tips]
        )
        accounted_for = set(known)
        for name, branch in known.items():
            if branch.key not in kept and (name in touched or name not in seen.tips):
                accounted_for.add(self._note_deleted(branch))
        for name, branch in continued.items():
            self._move(branch, name)
        detached.advance(self.journal, seen, self.now)
        added = [self._add(name) for name in touched if name not in continued]
        added += self._add_short_lived(accounted_for)
        episodes = detached.begin(self.journal, seen, self.now)
        trunks.bind(self.workspace, seen, self.now)
        if seen.is_first:
            rematching.match_threads(self.workspace, seen)
        origins = [(branch, identity.cut_from(seen, branch, self.trunk.name)) for branch in added]
        for branch, origin in episodes + origins:
            parent = self._named(origin) if origin else None
            if parent and parent.key != branch.key:
                branches.update(self.journal, branch, origin=parent.key)
        trunks.follow_remotes(self.workspace, seen, self.now)

    def _named(self, name: str) -> Branch | None:
        """Return the branch with a name, adding a long-lived one that only a remote has."""
        # People cut from origin/develop without ever having a develop of their own.
        known = branches.named(self.journal, name)
        is_missing = trunks.is_long_lived(self.workspace, name) and not (known and known.is_live)
        tip = trunks.stand_in(self.seen, name) if is_missing else None
        return branches.add(self.journal, name, self.now, tip=tip, pending=WORK) if tip else known

    def _touched(self, known: dict[str, Branch]) -> list[str]:
        """Return the names to which anything may have happened."""
        visited = {stay.branch for stay in self.seen.all_stays if stay.before or stay.made}
        return [
            name
            for name, tip in self.seen.tips.items()
            if name not in known
            or known[name].tip != tip
            or name in visited
            or (known[name].thread and known[name].stamps != self.seen.stamps(name))
        ]

    def _position(self, name: str) -> dict[str, object]:
        log = self.seen.log(name)
        return {
            "tip": self.seen.tips[name],
            "mark": log[-1].mark if log else None,
            "stamps": self.seen.stamps(name),
        }

    def _move(self, branch: Branch, name: str) -> None:
        log, stays = self.seen.log(name), self.seen.stays_of(name, is_live=True)
        read = max((i + 1 for i, entry in enumerate(log) if entry.mark == branch.mark), default=0)
        made = _made(branch, log[read:], stays)
        fields = self._position(name) | {"name": name, "made": made}
        if branch.tip != self.seen.tips[name] or made:
            fields |= {"moved_at": self.now, "pending": WORK}
        moved = branches.update(self.journal, branch, **fields)
        self._note_names(moved, log[read:])
        self._rename(branch, name)
        if branch.tip != moved.tip and stays:
            threads.made_for(self.workspace, moved)  # it may be carrying another thread's work

    def _note_deleted(self, branch: Branch) -> str:
        """Record a branch as deleted, and return the name that it had at the end."""
        if branch.thread == threads.TRUNK:  # it lives on at the remote, or under another name
            if branch.tip:
                branches.update(self.journal, branch, tip=None, mark=None)
            return branch.name
        renamed = (stay.branch for stay in self.seen.all_stays if stay.formerly == branch.name)
        name = next(renamed, None) or branch.name
        self._rename(branch, name)
        stays = self.seen.stays_of(name, is_live=False)
        tip = next((stay.end for stay in reversed(stays) if stay.end), branch.tip)
        fields = {"name": name, "tip": tip, "made": _made(branch, [], stays), "moved_at": self.now}
        branches.update(self.journal, branch, is_live=False, pending=WORK, **fields)
        return name

    def _rename(self, branch: Branch, name: str) -> None:
        if name != branch.name:
            branches.note_former_name(self.journal, branch, branch.name)
            if thread := threads.get(self.journal, branch.thread):
                threads.change(self.workspace, thread, name=name)

    def _note_names(self, branch: Branch, entries: list[Entry]) -> None:
        """Record a branch's former names from its reflog, since a transcript may use them."""
        for entry in entries:
            if renamed := entry.moved("renamed"):
                branches.note_former_name(self.journal, branch, text.storable(renamed[0]))

    def _add(self, name: str) -> Branch:
        seen = self.seen
        log, stays = seen.log(name), seen.stays_of(name, is_live=True)
        is_whole = log and (not log[0].old or log[0].moved("copied"))
        start = log[0].new if is_whole else None
        earlier = identity.resumed(self.journal, seen, name, start or seen.tips[name], self.now)
        fields = self._position(name) | {"made": _made(earlier, log, stays), "pending": WORK}
        if earlier is None:
            added = branches.add(self.journal, name, self.now, start=start, **fields)
            self._note_names(added, log)
            if not seen.is_first and any(stay.end != start for stay in stays):
                threads.made_for(self.workspace, added)
            return added
        if thread := threads.get(self.journal, earlier.thread):
            threads.change(self.workspace, thread, type="branch", name=name, hidden=False)
        fields |= {"name": name, "worktree": None, "is_live": True, "moved_at": self.now}
        return branches.update(self.journal, earlier, **fields)

    def _add_short_lived(self, known: set[str]) -> list[Branch]:
        """Add the branches that came and went unseen, since a transcript may yet name one."""
        worked_on = {stay.branch for stay in self.seen.all_stays if stay.branch and stay.made}
        added = []
        for name in sorted(worked_on - self.seen.tips.keys() - known):
            stays = self.seen.stays_of(name, is_live=False)
            fields = {"tip": stays[-1].end, "start": stays[0].start, "made": _made(None, [], stays)}
            added.append(branches.add(self.journal, name, self.now, is_live=False, **fields))
        return added


def _made(branch: Branch | None, entries: list[Entry], stays: list[Stay]) -> str | None:
    """Return the branch's `made` column, with the commits that these logs add."""
    made = branch.made if branch else {}
    for entry in [entry for stay in stays for entry in stay.made] + entries:
        if entry.makes_commit and entry.new:
            made.setdefault(entry.new, entry.amended)
    return jsontext.dumps(dict(list(made.items())[-_MAX_MADE:])) if made else None
