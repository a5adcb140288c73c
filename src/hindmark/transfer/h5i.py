"""h5i's store: context branches, commit notes and memory snapshots, all under `refs/h5i/`."""

from __future__ import annotations

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from hindmark import clock, paths, text
from hindmark.errors import HindmarkError
from hindmark.git import objects
from hindmark.git.branches import is_object_id
from hindmark.git.process import GitError
from hindmark.jsontext import Json, as_list, as_object, as_text
from hindmark.transfer import h5i_context, h5i_wording
from hindmark.transfer.h5i_context import Context, Entry
from hindmark.transfer.records import TRUNK, Line, Memory, Merge, Request, Snapshot, Step, Store

_CONTEXTS = "refs/h5i/context/"
_OLD_LAYOUT = ("refs/h5i/context", "refs/h5i/context-legacy")  # all branches in one tree
_NOTES, _MEMORY = "refs/h5i/notes", "refs/h5i/memory"
_MAIN = "main"  # whatever git's trunk is called
_OWN_FILES = ("trace.md", "dag.json", "commit.md")
_META = "_meta.json"
_PLACEHOLDER = "_Add project-wide notes here._"


def read(git_dir: str, owners: Mapping[str, Line]) -> Store:
    """Read h5i's store. `owners` has the branch of each commit that is on one."""
    return _Reading(git_dir, owners).everything()


class _Reading:
    def __init__(self, git_dir: str, owners: Mapping[str, Line]) -> None:
        self.git_dir = git_dir
        self.owners = owners
        self.store = Store("h5i", paths.abbreviate(git_dir))
        self.contexts: dict[str, Context] = {}
        self.goals: dict[str, tuple[str, int]] = {}  # by git branch
        self.roadmap = ""
        self.first_commit = ""  # of `main`, which tells this store from another project's
        self.commits: dict[str, tuple[str, int]] = {}  # the context and time of each one's snapshot

    def everything(self) -> Store:
        refs, local = objects.refs(self.git_dir, "refs/h5i/"), Path(self.git_dir, ".h5i")
        if not (refs or local.is_dir()):
            raise HindmarkError(
                f"there is no h5i store in {self.store.place}",
                "a fresh clone needs `git fetch origin 'refs/h5i/*:refs/h5i/*'` first",
            )
        # The first to name a context wins, so the old layout only fills gaps.
        for ref in sorted(refs, key=lambda ref: (ref in _OLD_LAYOUT, ref != _CONTEXTS + _MAIN)):
            if ref.startswith(_CONTEXTS) or ref in _OLD_LAYOUT:
                with self._tolerating(ref):
                    self._load(ref)
        self._add_entries()
        self._add_milestones()
        self._add_goals()
        for ref, add in ((_NOTES, self._add_notes), (_MEMORY, self._add_shared_snapshots)):
            if ref in refs:
                with self._tolerating(ref):
                    add()
        self._add_commits()
        for folder in sorted(local.glob("memory/*/")):
            found = (file for file in sorted(folder.iterdir()) if not file.is_symlink())
            texts = {file.name: self.store.read(str(file)) for file in found if file.is_file()}
            self._add_snapshot(texts, str(folder), int(folder.stat().st_mtime))
        for file in sorted(local.glob("session_log/*/analysis.json")):
            self._add_analysis(file)
        return self.store

    @contextlib.contextmanager
    def _tolerating(self, ref: str) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            if error.status is None:
                raise
            self.store.problems.append(f"{ref} cannot be read: {error.message.rpartition(': ')[2]}")

    def _texts(self, commit: str, is_wanted: Callable[[str], bool] = bool) -> dict[str, str]:
        listed = {p: o for p, o in objects.listing(self.git_dir, commit).items() if is_wanted(p)}
        found = objects.contents(self.git_dir, listed).items()
        return {path: self.store.text_of(data, f"{path} in {commit}") for path, data in found}

    def _changed(self, ref: str, *files: str) -> int:
        return objects.log(self.git_dir, ref, *files, limit=1)[0][1] * clock.SECOND

    def _load(self, ref: str) -> None:
        """Read the contexts in one ref."""
        # A fork's tree has stale copies of the files that only `main` keeps up.
        name, changed = ref.removeprefix(_CONTEXTS), self._changed(ref)
        is_main = name == _MAIN or (ref in _OLD_LAYOUT and _MAIN not in self.contexts)
        texts = self._texts(ref, lambda path: is_main or path.endswith(_OWN_FILES))
        if is_main:
            self.first_commit = objects.log(self.git_dir, ref)[-1][0]
        folders = {name: ""}
        if ref in _OLD_LAYOUT:
            found = {os.path.dirname(path) for path in texts if path.startswith("branches/")}
            folders = {folder.removeprefix("branches/"): folder + "/" for folder in sorted(found)}
        for name, folder in folders.items():
            if name not in self.contexts:
                own = {file: texts.get(folder + file, "") for file in _OWN_FILES}
                self.contexts[name] = h5i_context.parse(self.store, name, own, changed)
        for path, content in texts.items() if is_main else ():
            if path == "main.md":
                self.roadmap = content
            elif path.startswith("git-goals/"):
                goal = re.sub(r"\A\s*# Git Branch Goal:.*", "", content).strip()
                branch = path.removeprefix("git-goals/").removesuffix(".md")
                self.goals[branch] = goal, self._changed(ref, path)
            elif path.startswith("snapshots/"):
                labelled = dict(re.findall(r"\*\*([\w ]+):\*\* *(.*\S)", content))
                moment = clock.parse(labelled.get("Timestamp", "").removesuffix(" UTC")) or changed
                self.commits[labelled.get("Linked commit", "")] = (
                    labelled.get("Branch", _MAIN),
                    moment,
                )

    def _line(self, context: str) -> Line:
        kind = "branch" if context in self.goals else "context"
        return TRUNK if context == _MAIN else Line(kind, context)

    def _line_of(self, commit: str) -> Line:
        """Return the line of work that a commit was made on."""
        # After a squash or a rebase, only its context snapshot says where a commit was made.
        return self.owners.get(commit) or self._line(self.commits.get(commit, (_MAIN,))[0])

    def _owners_first(self) -> list[Context]:
        """Return the contexts with merged ones first, since a merge copies its source's trace."""
        merged: dict[str, int] = {}
        for context in self.contexts.values():
            for source, _, moment in context.merges:
                merged[source] = min(moment, merged.get(source, moment))
        never = clock.now()
        return sorted(
            self.contexts.values(),
            key=lambda c: (c.name == _MAIN, merged.get(c.name, never), c.changed, c.name),
        )

    def _add_entries(self) -> None:
        seen, within_second = set(), Counter[str]()
        # A step is in every context that was forked after it. It belongs to one whose trace has
        # it; failing that, to `main`.
        contexts = self._owners_first()
        claims = [(c, e) for c in contexts for e in c.entries if e.is_own]
        contexts.sort(key=lambda context: context.name != _MAIN)
        claims += [(c, e) for c in contexts for e in c.entries if not e.is_own]
        for context, entry in claims:
            if entry.identity in seen:
                self.store.skipped["repeated steps"] += 1
            elif h5i_wording.is_empty_step(entry.text):
                self.store.skipped["steps that only name a file or the next call"] += 1
            else:
                place = f"{self.first_commit}:{context.name}:{entry.time}"
                within_second[place] += 1
                self._add_entry(self._line(context.name), entry, place, within_second[place])
            seen.add(entry.identity)

    def _add_entry(self, line: Line, entry: Entry, place: str, number: int) -> None:
        moment = entry.moment + number
        if entry.kind in ("THINK", "NOTE") and (stated := h5i_wording.statement(entry.text)):
            self.store.memories.append(Memory(f"entry:{place}:{number}", line, moment, *stated))
        else:
            self.store.steps.append(Step(line, moment, entry.kind, entry.text, entry.time))

    def _add_milestones(self) -> None:
        seen, within_second = set(), Counter[int]()
        for context in self._owners_first():
            actions = list({entry.text for entry in context.entries if entry.kind == "ACT"})
            for found in context.checkpoints:
                if (found.moment, found.summary) in seen:
                    continue
                seen.add((found.moment, found.summary))
                if h5i_wording.is_automatic(found.summary, [] if found.detail else actions):
                    self.store.skipped["automatic milestones"] += 1
                    continue
                within_second[found.moment] += 1
                key = f"checkpoint:{found.moment}:{within_second[found.moment]}"
                line, moment = self._line(context.name), found.moment + within_second[found.moment]
                reached = Memory(key, line, moment, "milestone", found.summary, detail=found.detail)
                self.store.memories.append(reached)
            for source, target, moment in context.merges:
                self.store.merges.append(Merge(self._line(source), self._line(target), moment))
        self._add_roadmap({text.one_line(summary) for _, summary in seen})

    def _add_roadmap(self, checkpointed: set[str]) -> None:
        """Add what people wrote in the roadmap, less the checkpoints that it only repeats."""
        start = self._start_of(self.contexts.get(_MAIN))
        listed = re.findall(r"(?m)^[-*] \[([ xX])\] (.*)", _section(self.roadmap, "Milestones"))
        for number, (box, wording) in enumerate(listed):
            if text.one_line(wording) not in checkpointed and not h5i_wording.is_automatic(
                wording, []
            ):
                key = f"roadmap:{start}:{number}"
                self.store.memories.append(
                    Memory(key, TRUNK, start + number, "milestone", wording, planned=box == " ")
                )
        notes = re.sub(r"(?m)^- \[\d{4}-.* UTC\] `.*", "", _section(self.roadmap, "Notes"))
        if notes := notes.replace(_PLACEHOLDER, "").strip():
            note = Memory(f"notes:{start}", TRUNK, start, "note", notes, scope="project")
            self.store.memories.append(note)

    def _start_of(self, context: Context | None) -> int:
        if context is None:
            return clock.now()
        moments = [entry.moment for entry in context.entries if entry.is_own]
        return min([context.changed, *moments, *(found.moment for found in context.checkpoints)])

    def _add_goals(self) -> None:
        goals = [
            (self._line(name), context.purpose, self._start_of(context))
            for name, context in self.contexts.items()
            if name not in (_MAIN, *self.goals)
        ]
        goals += [(Line("branch", branch), *goal) for branch, goal in self.goals.items()]
        overall = _section(self.roadmap, "Goal")
        if overall not in (wording for wording, _ in self.goals.values()):
            goals.append((TRUNK, overall, self._start_of(self.contexts.get(_MAIN))))
        for line, wording, moment in goals:
            if not h5i_wording.is_stock(wording):
                key = f"goal:{line.type}:{line.name}:{moment}"
                self.store.memories.append(Memory(key, line, moment, "goal", wording))

    def _add_commits(self) -> None:
        """Add a step for each commit that only a context snapshot ties to the trace."""
        noted = {request.commit for request in self.store.requests}
        for commit, (context, moment) in self.commits.items():
            if is_object_id(commit) and commit not in noted:
                wording = f"committed {commit[:8]}"
                self.store.steps.append(
                    Step(self._line(context), moment, "ACT", wording, "", commit)
                )

    def _add_notes(self) -> None:
        changed = self._changed(_NOTES)
        for path, content in self._texts(_NOTES).items():
            commit = path.replace("/", "")  # git spreads many notes over folders
            note = self.store.object_in(content, f"the note on {commit[:8]}")
            prompt = as_text(as_object(note.get("ai_metadata")).get("prompt")).strip()
            decisions = [d for d in map(as_object, as_list(note.get("decisions"))) if d]
            if not (is_object_id(commit) and (prompt or decisions)):
                self.store.skipped["commit notes with no prompt or decision"] += bool(note)
                continue
            moment = clock.parse(as_text(note.get("timestamp"))) or changed
            line = self._line_of(commit)
            if prompt:
                self.store.requests.append(Request(line, moment, prompt, commit))
            for number, decision in enumerate(decisions):
                self.store.memories.append(_decision(decision, number, line, moment, commit))

    def _add_analysis(self, file: Path) -> None:
        """Add the sentences that h5i picked out by their wording, as steps and not memories."""
        analysis = self.store.object_in(self.store.read(str(file)), str(file))
        chain, commit = as_object(analysis.get("causal_chain")), file.parent.name
        moment = clock.parse(as_text(analysis.get("analyzed_at")))
        picked = [*as_list(chain.get("key_decisions")), *as_list(chain.get("rejected_approaches"))]
        if picked and moment and is_object_id(commit):
            line = self._line_of(commit)
            for number, wording in enumerate(filter(None, map(as_text, picked))):
                self.store.steps.append(Step(line, moment + number, "THINK", wording, "", commit))

    def _add_shared_snapshots(self) -> None:
        for commit, second in objects.log(self.git_dir, _MEMORY):
            self._add_snapshot(self._texts(commit), f"{_MEMORY} at {commit[:8]}", second)

    def _add_snapshot(self, texts: dict[str, str], name: str, second: int) -> None:
        meta = self.store.object_in(texts.pop(_META, ""), f"{_META} of {name}")
        moment = clock.parse(as_text(meta.get("timestamp"))) or second * clock.SECOND
        commit = as_text(meta.get("commit_oid"))
        key = f"{commit}:{moment}"
        if texts and all(snapshot.key != key for snapshot in self.store.snapshots):
            found = Snapshot(key, moment, commit if is_object_id(commit) else None, texts)
            self.store.snapshots.append(found)


def _section(markdown: str, title: str) -> str:
    found = re.search(rf"^## {title} *$(.*?)(?=^## |\Z)", markdown, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else ""


def _decision(decision: Json, number: int, line: Line, moment: int, commit: str) -> Memory:
    wording, why = as_text(decision.get("choice")), as_text(decision.get("reason"))
    others = ", ".join(filter(None, map(as_text, as_list(decision.get("alternatives")))))
    path = as_text(decision.get("location")).partition(":")[0]
    if wording and others:
        wording += f" rather than {others}"
    if wording and path:
        wording += f" in {path}"
    key = f"decision:{commit}:{number}"
    return Memory(key, line, moment + number, "decision", wording, why, commit=commit)
