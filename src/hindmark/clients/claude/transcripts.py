"""Claude Code's transcripts, from version 1.0 on."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import islice

from hindmark.clients import lines
from hindmark.clients.activity import Activity, Kind
from hindmark.clients.claude import locations, prompts, tools
from hindmark.clients.claude.hooks import NAME
from hindmark.clients.reading import Opening, Reading, entries
from hindmark.jsontext import Json, as_list, as_object, as_text

_OPENING_RECORDS = 200
_MARKS = 8  # of the records between an answer and the next prompt
_TURN_ENDINGS = ("stop_hook_summary", "turn_duration")
_RECAP_FOOTER = "(disable recaps in /config)"


def paths() -> list[str]:
    """Return every session's transcript, then every subagent's."""
    sessions: list[str] = []
    subagents: list[str] = []
    for project in entries(os.path.join(locations.config_folder(), "projects")):
        for entry in entries(project.path):
            if entry.name.endswith(".jsonl"):
                (subagents if entry.name.startswith("agent-") else sessions).append(entry.path)
            else:
                subagents += _subagents(os.path.join(entry.path, "subagents"))
    return sessions + subagents


def _subagents(folder: str) -> list[str]:
    """Return the transcripts under a folder, at any depth, less the journals of workflows."""
    found = []
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            found += _subagents(entry.path)
        elif entry.name.endswith(".jsonl") and entry.name != "journal.jsonl":
            found.append(entry.path)
    return found


def opening(path: str, _folders: Collection[str] = ()) -> Opening | None:
    """Whose transcript this is. The folder's encoded name is lossy, so the records are asked."""
    session = folder = ""
    for record, _ in islice(lines.records(path), _OPENING_RECORDS):
        if record and as_text(record.get("cwd")):
            folder = folder or record["cwd"]
            session = session or as_text(record.get("sessionId"))
            if record.get("type") == "assistant":
                is_fork = record.get("requestSessionId", session) != session
                return Opening(session or _stem(path), folder, is_fork)
    return Opening(session or _stem(path), folder, False) if folder else None


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


class Reader(Reading):
    client = NAME

    def __init__(self, session: str, context: Json) -> None:
        super().__init__(session, context)
        self._said_in = ""
        self._typed_command = ""
        self._worded_command: Activity | None = None  # a request, if the agent takes it up

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not (self._typed_command or self._worded_command)

    def feed(self, record: Json) -> Iterator[Activity]:
        self._follow_parent(record)
        # An allow-list: bookkeeping records repeat messages, and attachments hold hooks' output.
        kind, attachment = record.get("type"), as_object(record.get("attachment"))
        if kind == "assistant" and not record.get("isApiErrorMessage"):
            yield from self._assistant(record, as_object(record.get("message")))
        elif kind == "user":
            yield from self._user(record, as_object(record.get("message")).get("content"))
        elif kind == "attachment" and attachment.get("type") == "queued_command":
            typed = _typed(attachment, _text_of(attachment.get("prompt")))
            if typed and not record.get("isSidechain"):
                yield self._note_prompt(self._activity("prompt", record, typed), [])
        elif kind == "system" and record.get("subtype") in _TURN_ENDINGS:
            yield from self.finish()
        elif kind == "system" and record.get("subtype") == "away_summary":
            yield from self.finish()
            recap = as_text(record.get("content")).replace(_RECAP_FOOTER, "")
            yield self._activity("recap", record, recap.strip())

    def _follow_parent(self, record: Json) -> None:
        """Keep the ids of the records that lead from the last answer or prompt to this one.

        A rewind writes nothing. The next prompt just descends from where an earlier one did.
        """
        own = as_text(record.get("uuid"))
        if not own or "parentUuid" not in record or record.get("isSidechain"):
            return
        path, parent = self.context.get("path", []), as_text(record["parentUuid"])
        if record.get("type") == "assistant" or (not parent and record.get("type") != "user"):
            path = []
        elif parent:
            path = path[: path.index(parent) + 1] if parent in path else [parent]
        else:  # a file in which no record has a parent shows nothing by it
            path = ["the start"] if not path or self.context.get("is_linked") else []
        self.context["is_linked"] = bool(parent)
        self.context["path"] = [*path[: _MARKS // 2], *path[_MARKS // 2 :][-_MARKS // 2 :], own]

    def _prompt(self, record: Json, typed: str) -> Iterator[Activity]:
        *before, own = self.context.get("path") or [""]
        count = max(map(self._prompts_since, before), default=0)
        # A resumed session may write its history again, under the same ids.
        if count and not self._prompts_since(f"is {own}"):
            yield from self._rewind(self._activity("rewind", record), count)
        self.context["path"] = [own] if own else []
        marks = [*before, f"is {own}"] if own else []
        yield self._note_prompt(self._activity("prompt", record, typed), marks)

    def _assistant(self, record: Json, message: Json) -> Iterator[Activity]:
        if message.get("model") == "<synthetic>":
            return
        if self._worded_command:
            yield self._note_prompt(self._worded_command, [])
            self._worded_command = None
        message_id = as_text(message.get("id"))
        for block in _blocks(message.get("content")):
            words = as_text(block.get("text")).strip()
            if block.get("type") == "tool_use":
                yield from self._remark()
                self._calls[as_text(block.get("id"))] = block
            elif thought := as_text(block.get("thinking")):
                yield self._activity("thought", record, thought)
            elif words and self._said and message_id and message_id == self._said_in:
                self._said.text += "\n" + words
            elif words:
                yield from self._remark()
                kind: Kind = "subagent_answer" if record.get("isSidechain") else "answer"
                if message.get("stop_reason") == "tool_use":
                    kind = "remark"
                self._said, self._said_in = self._activity(kind, record, words), message_id

    def _user(self, record: Json, content: object) -> Iterator[Activity]:
        results = [block for block in _blocks(content) if block.get("type") == "tool_result"]
        for result in results:
            yield from self._result(record, result)
        text = _text_of(content).strip()
        if not text or record.get("isMeta") or record.get("isSidechain"):
            return
        if text.startswith(prompts.INTERRUPTED):
            yield from self._remark()
            yield self._activity("interrupt", record)
            return
        if results:
            return
        yield from self.finish()
        self._calls.clear()  # those that were never answered
        if self._worded_command and text.startswith("<local-command-"):
            return  # its output
        self._worded_command = None
        # A fork rewrites promptId, but not turnPromptId.
        turn = record.get("turnPromptId") or record.get("promptId") or record.get("uuid")
        self.context["turn"] = as_text(turn) or as_text(record.get("timestamp"))
        if record.get("isCompactSummary"):
            yield self._activity("summary", record, prompts.summary_of(text))
        elif text.startswith("<bash-"):
            yield from self._shell_escape(record, text)
        elif typed := _typed(record, text):
            self._typed_command = ""
            yield from self._prompt(record, typed)
        elif _sender(record) in ("", "human") and (command := prompts.worded_command(text)):
            self._worded_command = self._activity("prompt", record, command)

    def _result(self, record: Json, result: Json) -> Iterator[Activity]:
        call_id = as_text(result.get("tool_use_id"))
        call = self._calls.pop(call_id, None)
        if call:
            shown = _text_of(result.get("content"))
            activity = self._activity("tool", record)
            activity.tool = tools.describe(
                call_id,
                as_text(call.get("name")),
                as_object(call.get("input")),
                record.get("toolUseResult") or shown,
                shown if result.get("is_error") else None,
            )
            activity.tool.created |= shown.startswith("File created")
            yield activity

    def _shell_escape(self, record: Json, text: str) -> Iterator[Activity]:
        """Yield a command that the user ran with `!`. No hook fires for it."""
        command, self._typed_command = self._typed_command, prompts.inside(text, "bash-input")
        if command and not self._typed_command:
            output = {name: prompts.inside(text, f"bash-{name}") for name in ("stdout", "stderr")}
            activity = self._activity("tool", record)
            call_id = as_text(record.get("uuid"))
            activity.tool = tools.describe(call_id, "Bash", {"command": command}, output, None)
            activity.tool.by_user = True
            yield activity

    def _activity(self, kind: Kind, record: Json, text: str = "") -> Activity:
        activity = self._timed(kind, as_text(record.get("timestamp")), text)
        activity.turn = self.context.get("turn")
        activity.source = as_text(record.get("uuid")) or f"{self.session}:{activity.time}"
        activity.folder = as_text(record.get("cwd"))
        activity.branch = as_text(record.get("gitBranch")) or None
        activity.is_attended = not as_text(record.get("entrypoint")).startswith("sdk")
        if record.get("isSidechain"):
            activity.agent = as_text(record.get("agentId")) or "subagent"
        return activity


def _sender(record: Json) -> str:
    """Return who the client says that a message is from. Older versions do not say."""
    return as_text(as_object(record.get("origin")).get("kind"))


def _typed(record: Json, text: str) -> str:
    sender = _sender(record)
    return prompts.human_part(text, bool(sender)) if sender in ("", "human") else ""


def _blocks(content: object) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [as_object(block) for block in as_list(content)]


def _text_of(content: object) -> str:
    return "\n".join(as_text(b.get("text")) for b in _blocks(content) if b.get("type") == "text")
