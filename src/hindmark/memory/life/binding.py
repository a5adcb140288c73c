"""Which thread each branch is, now that refs have moved. Reads git's files, and runs no git."""

from __future__ import annotations

import os

from hindmark import clock, jsontext, text
from hindmark.git import branches as refs
from hindmark.git import facts, reflog
from hindmark.git.repository import HEADS
from hindmark.memory import branches, relations, threads
from hindmark.memory.branches import WORK
from hindmark.memory.life import detached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindmark.git.reflog import Entry, Stay
    from hindmark.git.repository import Repository
    from hindmark.memory.branches import Branch
    from hindmark.memory.workspace import Workspace

_MAX_MADE = 200
_REFTABLE_LOGS = 30  # each costs a process


def follow(workspace: Workspace, repository: Repository) -> None:
    """Call inside a transaction."""
    _Binding(workspace, repository).run()


class _Binding:
    def __init__(self, workspace: Workspace, repository: Repository) -> None:
        self.workspace = workspace
        self.journal = journal = workspace.journal
        self.repository = repository
        self.is_first = journal.get("refs") is None
        self.trunk = threads.trunk(workspace)
        self.now = journal.tick(clock.now())
        self.tips: dict[str, str | None] = {}
        self.real_names: dict[str, str] = {}
        for name, tip in refs.tips(repository).items():
            self.tips[text.storable(name)], self.real_names[text.storable(name)] = tip, name
        self.stays: dict[str, list[Stay]] = {}
        self.heads: dict[str, str | None] = {}
        for worktree in refs.worktrees(repository):
            self._read_head(worktree)
        self.all_stays = [stay for stays in self.stays.values() for stay in stays]
        self._logs: dict[str, list[Entry]] = {}
        # File times say nothing about git once the clone has been copied.
        home = refs.stamp(workspace.project.file("secret"))
        self.trusts_stamps = journal.get("home") == home
        journal.put("home", home)

    def run(self) -> None:
        known = {b.name: b for b in branches.select(self.journal, "is_live AND worktree IS NULL")}
        visited = {stay.branch for stay in self.all_stays if stay.before or stay.made}
        stirred = [
            name
            for name, tip in self.tips.items()
            if name not in known
            or known[name].tip != tip
            or name in visited
            or self._restamped(known[name])
        ]
        continued = self._continued(stirred, known)
        kept = {branch.key for branch in continued.values()}
        buried = set(known)
        for name, branch in known.items():
            if branch.key not in kept and (name in stirred or name not in self.tips):
                buried.add(self._bury(branch))
        for name, branch in continued.items():
            self._move(branch, name)
        episodes = detached.follow(self.workspace, self.stays, self.heads, self.now)
        born = [self._bear(name) for name in stirred if name not in continued]
        born += self._bear_short_lived(buried)
        self._bind_trunk()
        if self.is_first:
            self._recover()
        for branch, origin in episodes + [(branch, self._cut_from(branch)) for branch in born]:
            parent = branches.named(self.journal, origin) if origin else None
            if parent and parent.key != branch.key:
                branches.update(self.journal, branch, origin=parent.key)

    def _read_head(self, worktree: Repository) -> None:
        name, head = text.storable(worktree.worktree_name), worktree.head()
        was = jsontext.loads(self.journal.get(f"head:{name}") or "[null, null]")
        entries = reflog.read(worktree, "HEAD", was[1])
        stays = reflog.stays(entries, was[0] if was[1] else head.branch, head.branch)
        for stay in stays:
            stay.branch = stay.branch and text.storable(stay.branch)
            stay.formerly = stay.formerly and text.storable(stay.formerly)
        self.stays[name], self.heads[name] = stays, head.commit
        if stays[-1].branch:
            self.tips.setdefault(stays[-1].branch, None)  # a branch with no commit has no ref
        read_to = [entries[-1].end, entries[-1].mark] if entries else was[1]
        self.journal.put(f"head:{name}", jsontext.dumps([stays[-1].branch, read_to]))

    def _log(self, name: str) -> list[Entry]:
        """A live branch's own entries. A copy's log starts with those of its original."""
        if name not in self._logs:
            is_costly = self.repository.uses_reftable and len(self._logs) >= _REFTABLE_LOGS
            is_skipped = not self.tips.get(name) or (is_costly and self.is_first)
            log = [] if is_skipped else reflog.read(self.repository, HEADS + self.real_names[name])
            self._logs[name] = log[
                max((i for i, e in enumerate(log) if e.moved("copied")), default=0) :
            ]
        return self._logs[name]

    def _stamps(self, name: str) -> str:
        ref = HEADS + self.real_names.get(name, name)
        paths = os.path.join(self.repository.common_dir, ref), reflog.file_of(self.repository, ref)
        return " ".join(map(refs.stamp, paths))

    def _restamped(self, branch: Branch) -> bool:
        return bool(branch.thread) and branch.stamps != self._stamps(branch.name)

    def _continued(self, stirred: list[str], known: dict[str, Branch]) -> dict[str, Branch]:
        """For each name, the known branch that it still is. Renames have the first claim."""
        free, found = dict(known), {}
        for name in stirred:
            if former := self._renamed_from(name, free):
                found[name] = free.pop(former)
        for name in stirred:
            if name not in found and name in free and self._is_same(free[name]):
                found[name] = free.pop(name)
        return found

    def _renamed_from(self, name: str, free: dict[str, Branch]) -> str | None:
        log = self._log(name)
        marks = [entry.mark for entry in log]
        for index in reversed(range(len(log))):
            if name in free and free[name].mark == marks[index]:
                return None
            former = text.storable((log[index].moved("renamed") or ("",))[0])
            if former in free and (not free[former].mark or free[former].mark in marks[:index]):
                return former
        if log or name in free:
            return None
        # With no reflog, a branch that appears where another vanished is that one.
        vanished = [
            b.name for b in free.values() if b.name not in self.tips and b.tip == self.tips[name]
        ]
        is_clear = len(vanished) == 1 and (self.tips[name] or name in facts.USUAL_TRUNKS)
        return vanished[0] if is_clear else None

    def _is_same(self, branch: Branch) -> bool:
        """False if the name has been deleted and used again."""
        log = self._log(branch.name)
        if branch.thread == threads.TRUNK or not (log and branch.mark) or log[0].old:
            return True  # an expired log has lost its beginning, and proves nothing
        if all(entry.mark != branch.mark for entry in log):
            return False
        if log[0].mark != branch.mark:
            return True
        # It was last seen just after its creation, and a second creation can read the same.
        logged = {entry.new for entry in log}
        if any(stay.made and stay.end not in logged for stay in self._ended_stays(branch.name)):
            return False
        before, after = (branch.stamps or " ").split(" "), self._stamps(branch.name).split(" ")
        is_rewritten = all(
            old and new and old != new for old, new in zip(before, after, strict=True)
        )
        return not (len(log) == 1 and self.trusts_stamps and is_rewritten)

    def _ended_stays(self, name: str) -> list[Stay]:
        left = {stay.before for stay in self.all_stays}
        return [stay for stay in self.all_stays if stay.branch == name and stay in left]

    def _stays_of(self, name: str, is_live: bool) -> list[Stay]:
        """One name's stays belong to the branch that has it now, or to one that had it."""
        log = self._log(name) if name in self.tips else []
        logged = {entry.new for entry in log}
        current = {stays[-1] for stays in self.stays.values()}

        def is_of_live(stay: Stay) -> bool:
            return name in self.tips and (
                stay in current or not log or bool(log[0].old) or stay.end in logged
            )

        return [
            stay for stay in self.all_stays if stay.branch == name and is_of_live(stay) == is_live
        ]

    def _made(self, branch: Branch | None, entries: list[Entry], stays: list[Stay]) -> str | None:
        made = branch.made if branch else {}
        for entry in [entry for stay in stays for entry in stay.made] + entries:
            if entry.makes_commit and entry.new:
                made.setdefault(entry.new, entry.amended)
        return jsontext.dumps(dict(list(made.items())[-_MAX_MADE:])) if made else None

    def _position(self, name: str) -> dict[str, object]:
        log = self._log(name)
        return {
            "tip": self.tips[name],
            "mark": log[-1].mark if log else None,
            "stamps": self._stamps(name),
        }

    def _move(self, branch: Branch, name: str) -> None:
        log = self._log(name)
        seen = max((i + 1 for i, entry in enumerate(log) if entry.mark == branch.mark), default=0)
        made = self._made(branch, log[seen:], self._stays_of(name, is_live=True))
        fields = self._position(name) | {"name": name, "made": made}
        if branch.tip != self.tips[name] or made:
            fields |= {"moved_at": self.now, "pending": WORK}
        moved = branches.update(self.journal, branch, **fields)
        self._rename(branch, name)
        if branch.tip != moved.tip and self._stays_of(name, is_live=True):
            threads.made_for(self.workspace, moved)  # it may be carrying another thread's work

    def _bury(self, branch: Branch) -> str:
        """Gives the name that it had at the end."""
        if branch.thread == threads.TRUNK:  # it lives on at the remote, or under another name
            if branch.tip:
                branches.update(self.journal, branch, tip=None, mark=None)
            return branch.name
        name = (
            next((s.branch for s in self.all_stays if s.formerly == branch.name), None)
            or branch.name
        )
        self._rename(branch, name)
        stays = self._stays_of(name, is_live=False)
        tip = next((stay.end for stay in reversed(stays) if stay.end), branch.tip)
        made = self._made(branch, [], stays)
        fields = {"name": name, "tip": tip, "made": made, "moved_at": self.now}
        branches.update(self.journal, branch, is_live=False, pending=WORK, **fields)
        return name

    def _rename(self, branch: Branch, name: str) -> None:
        if name != branch.name:
            branches.note_former_name(self.journal, branch, branch.name)
            if thread := threads.get(self.journal, branch.thread):
                threads.change(self.workspace, thread, name=name)

    def _bear(self, name: str) -> Branch:
        log, stays = self._log(name), self._stays_of(name, is_live=True)
        is_whole = log and (not log[0].old or log[0].moved("copied"))
        start = log[0].new if is_whole else None
        earlier = self._resumed(
            name, start or self.tips[name], log[0].created_from if log else None
        )
        fields = self._position(name) | {"made": self._made(earlier, log, stays), "pending": WORK}
        if earlier is None:
            born = branches.add(self.journal, name, self.now, start=start, **fields)
            if not self.is_first and any(stay.end != start for stay in stays):
                threads.made_for(self.workspace, born)
            return born
        if thread := threads.get(self.journal, earlier.thread):
            threads.change(self.workspace, thread, type="branch", name=name, hidden=False)
        fields |= {"name": name, "worktree": None, "is_live": True, "moved_at": self.now}
        return branches.update(self.journal, earlier, **fields)

    def _resumed(self, name: str, start: str | None, created_from: str | None) -> Branch | None:
        """The detached work that a new branch adopts, or its namesake's unlanded work, restored."""
        there = "NOT is_live AND thread IS NOT NULL AND tip = ? ORDER BY moved_at DESC"
        is_from_branch = refs.local_name(created_from or "") in self.tips.keys() - {name}
        for earlier in branches.select(self.journal, there, start):
            has_commits = earlier.tip != earlier.start and (earlier.made or earlier.work())
            was_just_left = earlier.moved_at == self.now and created_from == "HEAD"
            if (
                earlier.worktree is not None
                and (was_just_left or has_commits)
                and not is_from_branch
            ):
                return earlier
            has_landed = relations.ending(self.journal, earlier.thread or "")
            if earlier.name == name and has_commits and not (has_landed or is_from_branch):
                return earlier
        for earlier in branches.select(
            self.journal, "is_live AND worktree IS NOT NULL AND tip = ?", start
        ):
            if not is_from_branch and self.heads.get(earlier.worktree or "") == start:
                return earlier  # `git branch x` while still detached
        return None

    def _bear_short_lived(self, known: set[str]) -> list[Branch]:
        """Branches that came and went unseen. A transcript may yet name one."""
        names = {s.branch for s in self.all_stays if s.branch and s.made} - self.tips.keys() - known
        born = []
        for name in sorted(names):
            stays = self._stays_of(name, is_live=False)
            fields = {
                "tip": stays[-1].end,
                "start": stays[0].start,
                "made": self._made(None, [], stays),
            }
            born.append(branches.add(self.journal, name, self.now, is_live=False, **fields))
        return born

    def _cut_from(self, branch: Branch) -> str | None:
        log = self._log(branch.name) if branch.is_live else []
        if branch.origin or (log and log[0].old and not log[0].moved("copied")):
            return None
        named = (log[0].moved("copied") or (log[0].created_from,))[0] if log else "HEAD"
        if named != "HEAD":
            return named and text.storable(named if named in self.tips else refs.local_name(named))
        for stay in self._stays_of(branch.name, branch.is_live):
            if stay.before and stay.start == stay.before.end == branch.start:
                return stay.before.branch
        # `git worktree add -b` logs no checkout: it started from some worktree's branch.
        there = [
            s[-1].branch for s in self.stays.values() if any(t.end == branch.start for t in s[-1:])
        ]
        there += [
            s[-1].branch for name, s in self.stays.items() if self.heads[name] == branch.start
        ]
        others = [name for name in there if name and name != branch.name]
        return self.trunk.name if self.trunk.name in others else next(iter(others), None)

    def _bind_trunk(self) -> None:
        trunk = threads.existing(self.journal, threads.TRUNK)
        name = text.storable(self.workspace.settings["trunk"]) or trunk.name
        bound = branches.of_thread(self.journal, trunk.id)
        if not (self.workspace.settings["trunk"] or facts.tip(self.repository, name)):
            guess = text.storable(facts.guess_trunk(self.repository))
            was_real = name == threads.NO_GIT or bool(bound and bound.examined)
            name = guess if was_real or guess in facts.USUAL_TRUNKS else name
        if bound is None or bound.name != name:
            bound = self._crown(name, bound)
        threads.change(self.workspace, trunk, name=name)
        remote = refs.remote_tips(self.repository, name)
        if remote != bound.remote_tips:
            branches.update(
                self.journal, bound, remote_tips=" ".join(remote), moved_at=self.now, pending=WORK
            )

    def _crown(self, name: str, previous: Branch | None) -> Branch:
        """Make a branch the trunk. What its own thread had stays visible there."""
        live = branches.select(self.journal, "is_live AND name = ?", name)
        heir = live[0] if live else branches.add(self.journal, name, self.now)
        if former := threads.get(self.journal, heir.thread):
            relations.add(
                self.workspace, "link", former.id, threads.TRUNK, evidence="became the trunk"
            )
            threads.change(self.workspace, former, state="landed", hidden=True, ended=True)
        if previous and previous.name in self.tips:
            branches.update(self.journal, previous, thread=None, remote_tips=None, examined=None)
        elif previous:
            self.journal.run("DELETE FROM branches WHERE key = ?", previous.key)
            branches.note_former_name(self.journal, heir, previous.name)
        return branches.update(self.journal, heir, thread=threads.TRUNK, pending=WORK)

    def _recover(self) -> None:
        """A rebuilt journal has the threads, but must match them to the branches again."""
        for thread in threads.select(
            self.journal, "type IN ('branch', 'detached') ORDER BY clock DESC"
        ):
            details = thread.details
            if branches.of_thread(self.journal, thread.id):
                continue
            namesake = branches.named(self.journal, thread.name)
            if thread.type == "detached":
                there = branches.select(self.journal, "is_live AND worktree IS NOT NULL")
                same = (b for b in there if b.name == thread.name or b.tip == details.get("tip"))
                namesake = next(same, None)
            elif not details.get("ended"):
                namesake = self._holder_of(thread.name) or namesake
            if namesake and not namesake.thread and not (namesake.is_live and details.get("ended")):
                branches.update(self.journal, namesake, thread=thread.id, pending=WORK)
                threads.change(self.workspace, thread, name=namesake.name)
            else:
                fields = {
                    "thread": thread.id,
                    "tip": details.get("tip"),
                    "pending": WORK,
                    "is_live": False,
                }
                worktree = "" if thread.type == "detached" else None
                branches.add(self.journal, thread.name, thread.clock, worktree=worktree, **fields)

    def _holder_of(self, former_name: str) -> Branch | None:
        if former_name in self.tips:
            return None
        for name in self.tips:
            if any(
                (entry.moved("renamed") or ("",))[0] == former_name for entry in self._log(name)
            ):
                return branches.named(self.journal, name)
        return None
