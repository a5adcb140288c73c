"""Finding or making the thread for each of another tool's lines of work."""

from __future__ import annotations

from functools import cached_property

from hindmark import clock, ids, jsontext, text
from hindmark.foreign.records import TRUNK, Line, Merge
from hindmark.git import ancestry, objects
from hindmark.memory import branches, relations, threads
from hindmark.memory.life import outcomes
from hindmark.memory.threads import Thread
from hindmark.memory.workspace import Workspace
from hindmark.store import redaction

_MAX_NAME = 250
_HISTORY = 200_000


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
        """The ref of each branch name that git has, here or at a remote."""
        git_dir = self.repository and self.repository.common_dir
        found = objects.refs(git_dir, "refs/heads/", "refs/remotes/") if git_dir else []
        return {ref.split("/", 3 if "refs/remotes/" in ref else 2)[-1]: ref for ref in found[::-1]}

    @cached_property
    def merged(self) -> set[str]:
        """The names in the subjects of the trunk's merge commits."""
        found = ancestry.merges(self.repository, self.trunk_tips, []) if self.repository else []
        words = [subject.replace("'", " ").partition(" into ")[0].split() for _, subject in found]
        return {w[-1].partition("/")[2] if "from" in w else w[-1] for w in words if w}

    def owners(self) -> dict[str, Line]:
        """The line of each commit that is on a local branch."""
        found: dict[str, Line] = {}
        if self.repository:
            for branch in branches.select(self.journal, "is_live AND worktree IS NULL"):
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
        return text.one_line(redaction.head(line.name, _MAX_NAME)) or "unnamed"

    def existing(self, line: Line) -> Thread | None:
        if line == TRUNK:
            return threads.trunk(self.workspace)
        branch = branches.named(self.journal, self.name(line))
        if branch:
            return threads.get(self.journal, branch.thread)
        return next(iter(threads.select(self.journal, "name = ?", self.name(line))), None)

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
        with self.journal.transaction():
            thread = threads.create(
                workspace, {"type": kind, "name": name, "parent": threads.TRUNK}
            )
            fields = {"at": 0, "through": relations.ALWAYS, "evidence": "side thread"}
            relations.add(workspace, "parent", threads.TRUNK, thread.id, **fields)
        return thread

    def land(self, merges: list[Merge]) -> None:
        """Of a branch that still exists, git tells the truth. The rest have only these records."""
        declared = {merge.source: merge for merge in merges}
        for line, thread in list(self.used.items()):
            merge = declared.get(line)
            is_settled = (
                thread.is_trunk
                or branches.select(
                    self.journal, "thread = ? AND (is_live OR tip NOTNULL)", thread.id
                )
                or relations.select(self.journal, "source = ? AND ends", thread.id)
            )
            if is_settled or not (merge or thread.name in self.merged):
                continue
            with self.journal.transaction():
                target = self.thread(merge.target if merge else TRUNK)
                if target.id != thread.id:
                    at = merge.moment if merge else threads.last_active(self.journal, thread)
                    self._land(thread, target, min(at, clock.now()))

    def _land(self, source: Thread, target: Thread, moment: int) -> None:
        """Dated when it happened, or the next briefing would announce it as news."""
        workspace = self.workspace
        event = workspace.event("landing", "r-" + ids.random_id(), target.id, {})
        fields = {"source": source.id, "target": target.id, "ends": True, "evidence": "imported"}
        event["data"] = fields | {"until": event["clock"], "through": moment, "at": moment}
        event.update({"commit": None, "time": clock.stamp(moment), "clock": moment})
        workspace.store(event)
        outcomes.close_goals(
            workspace, relations.select(self.journal, "id = ?", event["subject"])[0]
        )
        outcomes.restate(workspace, source)


def bind_strangers(workspace: Workspace) -> None:
    """Match the threads that came from another clone to this one's branches, by name."""
    journal, repository = workspace.journal, workspace.project.repository
    strangers = (
        "type = 'branch' AND id NOT IN (SELECT thread FROM branches WHERE thread NOTNULL)"
        " AND id NOT IN (SELECT source FROM relations WHERE kind = 'link') ORDER BY clock DESC"
    )
    refs = Lines(workspace).refs
    for thread in threads.select(journal, strangers):
        is_ours = not (thread.details.get("ended") or thread.details.get("pulled"))
        if not (repository and is_ours and thread.name in refs):
            continue
        with journal.transaction():
            if live := branches.select(journal, "is_live AND name = ?", thread.name):
                _join(workspace, thread, live[0])
            elif tip := repository.resolve(refs[thread.name]):
                # Checking out the remote's branch then takes this thread up again.
                fields = {"thread": thread.id, "tip": tip, "made": jsontext.dumps({tip: None})}
                branches.add(journal, thread.name, thread.clock, is_live=False, **fields)


def _join(workspace: Workspace, stranger: Thread, branch: branches.Branch) -> None:
    """Only a branch's own thread gives it a goal and a state, so an unused one makes way."""
    journal, own = workspace.journal, threads.get(workspace.journal, branch.thread)
    used = "SELECT 1 FROM events WHERE thread = ? AND kind IN ('memory', 'step')"
    if own and (own.is_trunk or journal.value(used, own.id)):
        relations.add(workspace, "link", stranger.id, own.id, evidence="imported")
        return
    if own:
        relations.add(workspace, "link", own.id, stranger.id, evidence="imported")
        threads.change(workspace, own, state="landed", hidden=True, ended=True)
    branches.update(journal, branch, thread=stranger.id, pending=branches.WORK)
