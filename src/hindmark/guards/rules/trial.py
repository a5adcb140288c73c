"""What a check would have stopped, by the recorded steps or by recent commits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from hindmark import clock, text
from hindmark.clients.activity import Tool
from hindmark.git import process
from hindmark.guards.rules import checks, history
from hindmark.guards.rules.calls import Call
from hindmark.guards.rules.checks import Check
from hindmark.memory import steps
from hindmark.memory.steps import Step
from hindmark.memory.workspace import Workspace
from hindmark.redaction import redact

_STEPS, _COMMITS, _EXAMPLES = 20_000, 200, 5
_GIT_SECONDS = 10


@dataclass(frozen=True)
class Example:
    text: str  # the command, or the file
    time: str
    session: str | None = None
    commit: str | None = None


@dataclass(frozen=True)
class Trial:
    calls: int
    sessions: int
    commits: int
    summary: str
    examples: list[Example]  # newest first, each different


class Past:
    """A project's recent steps, read once for any number of trials."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _steps(self) -> list[Step]:
        return steps.latest_made_here(self._workspace.journal, _STEPS)

    @cached_property
    def _calls(self) -> dict[int, Call]:
        project = self._workspace.project
        # The same few lines are run again and again, and each is parsed once.
        call_of = cache(
            lambda line: Call(Tool("", "", "command", text=line), project.root, project)
        )
        return {
            place: call_of(step.text)
            for place, step in enumerate(self._steps)
            if step.action == "command" and not step.data.get("typed")
        }

    def try_out(self, check: Check) -> Trial:
        found = list(self._in_commits(check) if check.kind == "adding" else self._in_steps(check))
        sessions, commits = (
            {getattr(e, name) for e in found} - {None} for name in ("session", "commit")
        )
        if check.kind == "adding":
            summary = f"would have stopped {text.count(len(found), 'change')} in"
            summary += f" {len(commits)} of the last {_COMMITS} commits"
            summary = summary if found else f"matches nothing in the last {_COMMITS} commits"
        else:
            summary = f"would have stopped {text.count(len(found), 'call')}"
            summary += f" in {text.count(len(sessions), 'session')}"
        different = {example.text: example for example in reversed(found)}
        examples = sorted(different.values(), key=lambda example: example.time, reverse=True)
        return Trial(len(found), len(sessions), len(commits), summary, examples[:_EXAMPLES])

    def _in_steps(self, check: Check) -> Iterator[Example]:
        is_covered = cache(partial(checks.matches_path, check.pattern))
        for place, step in enumerate(self._steps):
            subject = ""
            if check.kind == "edit" and not step.data.get("typed"):
                changed = (
                    p for p in step.paths("edited") + step.paths("created") if not os.path.isabs(p)
                )
                subject = next(filter(is_covered, changed), "")
            elif check.kind != "edit" and place in self._calls:
                subject = self._calls[place].breach(check, partial(self._had_passed, place))
            if subject:
                yield Example(
                    text.clip(subject, 200), clock.stamp(step.time), step.event["session"]
                )

    def _had_passed(self, place: int, required: str) -> bool:
        step, earlier = self._steps[place], self._steps[place + 1 : place + 2_000]
        return history.has_passed(
            required, step.event["session"], step.data.get("worktree", ""), earlier
        )

    def _in_commits(self, check: Check) -> Iterator[Example]:
        """Yield each file to which a recent commit added the text. Steps keep no file's contents."""
        project = self._workspace.project
        if not (project.repository and self._workspace.head.commit):
            return
        recent = process.run(project.root, "rev-list", "--no-merges", f"-{_COMMITS}", "HEAD", "--")
        options = (
            "--no-walk",
            "--stdin",
            "-p",
            "-U0",
            "--no-prefix",
            "--no-ext-diff",
            "--no-textconv",
        )
        log = process.run(
            project.root,
            *("log", *options, f"-S{check.pattern}", "--format=%x00%H %ct"),
            options=("-c", "core.quotePath=false"),
            stdin=recent,
            timeout=_GIT_SECONDS,
        )
        for commit in log.decode(errors="replace").split("\0")[1:]:
            header, *diffs = commit.split("\ndiff --git ")
            name, _, second = header.strip().partition(" ")
            for diff in diffs if second.isdecimal() else ():
                path = diff.partition("\n+++ ")[2].partition("\n")[0].rstrip("\t")
                lines = [
                    line
                    for line in diff.partition("\n@@")[2].split("\n")
                    if check.pattern in line[1:]
                ]
                added = [line[1:].strip() for line in lines if line[0] == "+"]
                is_covered = not check.companion or checks.matches_path(check.companion, path)
                if is_covered and len(added) > sum(line[0] == "-" for line in lines):
                    shown = text.one_line(f"{path}: {redact.head(added[0], 160)}")
                    yield Example(shown, clock.stamp(int(second) * clock.SECOND), commit=name)
