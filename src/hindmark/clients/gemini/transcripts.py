"""Gemini CLI's transcripts: a header, then messages, each written again whenever it changes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator

from hindmark.clients import lines, payloads
from hindmark.clients.activity import Activity, Kind
from hindmark.clients.gemini import locations, prompts, tools
from hindmark.clients.gemini.hooks import NAME, is_reply, place
from hindmark.clients.reading import Opening, Reading, entries, text_of
from hindmark.jsontext import Json, as_list, as_object, as_text

_ENDED = ("success", "error", "cancelled")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def paths() -> list[str]:
    """Return every transcript. A subagent's is in a folder that is named after its session."""
    own = locations.chat_folders()
    theirs = [entry.path for folder in own for entry in entries(folder) if entry.is_dir()]
    return [path for folder in own + theirs for path in locations.chats(folder)]


def opening(path: str, folders: Collection[str] = ()) -> Opening | None:
    chats = os.path.dirname(path)
    parent = "" if os.path.basename(chats) == "chats" else os.path.basename(chats)
    launch_folder = locations.launch_folder(os.path.dirname(chats) if parent else chats, folders)
    if not launch_folder:
        return Opening("", "", False)
    records = (record for record, _ in lines.records(path) if record)
    header, first = next(records, {}), next(records, {})
    is_fork = as_text(first.get("id")).startswith("import-")  # made by `--session-file`
    session = parent or as_text(header.get("sessionId"))
    return Opening(session, launch_folder, is_fork) if session else None


class Reader(Reading):
    client = NAME
    records_branch = False

    def feed(self, record: Json) -> Iterator[Activity]:
        kind = record.get("type")
        if record.get("kind") == "subagent":
            self.context["agent"] = as_text(record.get("sessionId"))
        elif is_reply(record):
            self.context["is_copying"] = False
            yield from self._reply(record)
        elif kind == "user" and not self.context.get("is_copying"):
            yield from self._user(record)
        elif kind == "info" and record.get("content") == "Request cancelled.":
            yield from self._remark()
            yield self._activity("interrupt", record)
        elif count := self._prompts_since(as_text(record.get("$rewindTo"))):
            yield from self.finish()
            yield from self._rewind(self._activity("rewind", {"id": record["$rewindTo"]}), count)
        elif kind is None:  # an edit of the history, such as ends a compression
            self.context["is_copying"] = False
        # An older transcript is one record. It has no copies, so each reply is the model's own.
        for message in map(as_object, as_list(record.get("messages"))):
            yield from self.feed({"model": ""} | message)

    def _user(self, record: Json) -> Iterator[Activity]:
        said = prompts.said_in(record)
        if not said or "agent" in self.context:
            return
        yield from self.finish()
        if summary := prompts.summary_of(said):
            self.context["is_copying"] = True  # the messages that are kept follow under new ids
            yield self._activity("summary", record, summary)
        elif said.startswith(prompts.SHELL_ESCAPE):
            yield self._shell_escape(record, said)
        elif typed := prompts.human_part(said):
            marks = payloads.texts(record.get("id"))
            yield self._note_prompt(self._activity("prompt", record, typed), marks)

    def _shell_escape(self, record: Json, said: str) -> Activity:
        """Return a command that the user ran with `!`. No hook fires for it."""
        command, _, rest = said.partition("```sh\n")[2].partition("\n```")
        output = rest.partition("```\n")[2].rpartition("\n```")[0]
        activity = self._activity("tool", record)
        arguments = {"command": command}
        tool = tools.ended(
            activity.source or "", "run_shell_command", arguments, f"Output: {output}", ""
        )
        tool.by_user, activity.tool = True, tool
        return activity

    def _reply(self, record: Json) -> Iterator[Activity]:
        if record.get("id") != self.context.get("reply"):
            yield from self._remark()
            self.context |= {"reply": as_text(record.get("id")), "ended": []}
            thoughts = map(as_object, as_list(record.get("thoughts")))
            if thought := "\n".join(as_text(t.get("description")) for t in thoughts).strip():
                yield self._activity("thought", record, thought)
            if words := text_of(record.get("content")).strip():
                kind: Kind = "subagent_answer" if "agent" in self.context else "answer"
                self._said = self._activity(kind, record, words)
        for call in map(as_object, as_list(record.get("toolCalls"))):
            yield from self._remark()
            if call.get("status") in _ENDED and call.get("id") not in self.context["ended"]:
                self.context["ended"] = [*self.context["ended"], call.get("id")]
                yield self._call(call)

    def _call(self, call: Json) -> Activity:
        name, arguments = as_text(call.get("name")), as_object(call.get("args"))
        parts = (as_object(part).get("functionResponse") for part in as_list(call.get("result")))
        response = as_object(as_object(next(filter(None, parts), None)).get("response"))
        shown, error = as_text(response.get("output")), as_text(response.get("error"))
        if call["status"] != "success":
            error = error or str(call["status"])
        activity = self._activity("tool", call)
        # As the hook names it, which does not know the reply that it is in.
        call_id = f"{activity.agent or self.session}:{as_text(call.get('id')) or activity.time}"
        activity.tool = tools.ended(call_id, name, arguments, shown, error)
        activity.tool.finished &= call["status"] != "cancelled"
        activity.folder = tools.folder_of(name, arguments, "")
        return activity

    def _activity(self, kind: Kind, record: Json, text: str = "") -> Activity:
        activity = self._timed(kind, as_text(record.get("timestamp")), text)
        activity.agent = self.context.get("agent")
        activity.place = place(self.session, self.context.get("reply"))
        own_id = as_text(record.get("id")) or str(activity.time)
        # A fork keeps a message's random id. Any other is unique within its reply or session only.
        within = self.context.get("reply", "") if "status" in record else ""
        within = within if _UUID.fullmatch(within) else activity.agent or self.session
        activity.source = own_id if _UUID.fullmatch(own_id) else f"{within}:{own_id}"
        return activity
