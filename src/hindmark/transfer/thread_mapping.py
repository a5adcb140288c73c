"""Finding or making the thread for each of another tool's lines of work."""

from __future__ import annotations

from functools import cached_property

from hindmark import clock, ids, text
from hindmark.branches import outcomes, parents
from hindmark.git import ancestry, objects
from hindmark.git.repository import HEADS, Repository
from hindmark.memory import branches, relations, threads
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact
from hindmark.transfer.records import TRUNK, Line, Merge

_MAX_NAME = 250
_HISTORY = 200_000


def branch_refs(repository: Repository | None) -> dict[str, str]:
    """Return the ref of each branch name that git has, here or else at a remote."""
    found: dict[str, str] = {}
    if repository:
        for ref in objects.refs(repository.common_dir, HEADS, "refs/remotes/"):
            name = ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.split("/", 3)[-1]
            found.setdefault(name, ref)
    return found


class Lines:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.journal = workspace.journal
        self.repository = workspace.project.repository
        self.used: dict[Line, Thread] = {}
        trunk = branches.of_thread(self.journal, threads.TRUNK)
        self.trunk_tips = trunk.tips if trunk else []

    @cached_property
    def refs(self) -> dict[str, str]:
        return branch_refs(self.repository)

    @cached_property
    def merged(self) -> set[str]:
        """The names in the subjects of the trunk's merge commits."""
        found = ancestry.merges(self.repository, self.trunk_tips, []) if self.repository else []
        words = [subject.replace("'", " ").partition(" into ")[0].split() for _, subject in found]
        return {w[-1].partition("/")[2] if "from" in w else w[-1] for w in words if w}

    def owners(self) -> dict[str, Line]:
        """Return the line of each commit that is on a local branch."""
        found: dict[str, Line] = {}
        if self.repository:
            for branch in branches.select(self.journal, is_live=True, worktree=None):
                ahead = ancestry.between(self.repository, [branch.tip], self.trunk_tips)
                found |= dict.fromkeys(ahead, Line("branch", branch.name))
            shared = ancestry.between(self.repository, self.trunk_tips, [], limit=_HISTORY)
            found |= dict.fromkeys(shared, TRUNK)
        return found

    def name(self, line: Line) -> str:
        if line == TRUNK:
            return threads.trunk(self.workspace).name
        if line.type == "detached":
            return f"{threads.DETACHED} at {text.one_line(line.name)[:7]}"
        return text.one_line(redact.head(line.name, _MAX_NAME)) or "unnamed"

    def existing(self, line: Line) -> Thread | None:
        if line == TRUNK:
            return threads.trunk(self.workspace)
        branch = branches.named(self.journal, self.name(line))
        if branch:
            return threads.get(self.journal, branch.thread)
        return next(iter(threads.select(self.journal, name=self.name(line))), None)

    def thread(self, line: Line) -> Thread:
        if line not in self.used:
            self.used[line] = self.existing(line) or self._make(line)
        return self.used[line]

    def _make(self, line: Line) -> Thread:
        workspace, name = self.workspace, self.name(line)
        known = branches.named(self.journal, name)
        if known or line.type == "branch" or name in self.refs or name in self.merged:
            thread = threads.of_branch(workspace, name)
            branch = branches.of_thread(self.journal, thread.id)
            if self.repository and branch and not branch.tip and name in self.refs:
                # Checking out the remote's branch then takes this thread up again.
                tip = self.repository.resolve(self.refs[name])
                branches.update(self.journal, branch, tip=tip)
            return thread
        kind = "detached" if line.type == "detached" else "side"
        return parents.start_beside(workspace, threads.TRUNK, name, kind)

    def land(self, merges: list[Merge]) -> None:
        """Land the imported threads whose branch was merged and is gone."""
        # Of a branch that still exists, git tells the truth. The rest have only these records.
        declared = {merge.source: merge for merge in merges}
        for line, thread in list(self.used.items()):
            merge = declared.get(line)
            is_settled = (
                thread.is_trunk
                or any(b.is_live or b.tip for b in branches.select(self.journal, thread=thread.id))
                or relations.select(self.journal, source=thread.id, ends=True)
            )
            if is_settled or not (merge or thread.name in self.merged):
                continue
            with self.journal.transaction():
                target = self.thread(merge.target if merge else TRUNK)
                if target.id != thread.id:
                    at = merge.moment if merge else threads.last_active(self.journal, thread)
                    self._land(thread, target, min(at, clock.now()))

    def _land(self, source: Thread, target: Thread, moment: int) -> None:
        """Store a landing, dated when it happened so that no briefing announces it as news."""
        workspace = self.workspace
        event = workspace.event("landing", "r-" + ids.random_id(), target.id, {})
        fields = {"source": source.id, "target": target.id, "ends": True, "evidence": "imported"}
        event["data"] = fields | {"until": event["clock"], "through": moment, "at": moment}
        event.update({"commit": None, "time": clock.stamp(moment), "clock": moment})
        workspace.store(event)
        [landing] = relations.select(self.journal, id=event["subject"] or "")
        outcomes.take_effect(workspace, landing)
