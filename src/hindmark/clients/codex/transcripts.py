"""Codex CLI's transcripts. Newer ones list finished items; older ones only calls and outputs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import islice

from hindmark.clients import lines, payloads
from hindmark.clients.activity import Activity, Kind, Tool
from hindmark.clients.codex import locations, oldest, tools
from hindmark.clients.codex.hooks import NAME, human_part
from hindmark.clients.reading import Opening, Reading, text_of
from hindmark.jsontext import Json, as_object, as_text

_OPENING_RECORDS = 5
_STATUS = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)
_OLDER_ITEMS = {"user_message": "UserMessage", "agent_message": "AgentMessage"}
_SUMMARY_PREFACE = "Another language model started to solve this problem"


def paths() -> list[str]:
    return locations.rollouts("archived_sessions") + locations.rollouts("sessions")


def opening(path: str, _folders: Collection[str] = ()) -> Opening | None:
    if path.endswith(".json"):  # from before the client recorded any folder
        return Opening("", "", False)
    for record, _ in islice(lines.records(path), _OPENING_RECORDS):
        if record and oldest.is_header(record):
            return Opening(record["id"], oldest.folder_of(path), False)
        if record and record.get("type") == "session_meta":
            meta = as_object(record.get("payload"))
            session = as_text(meta.get("session_id")) or _parent(meta) or as_text(meta.get("id"))
            # The client also runs threads of its own, to review commands and to tidy its memory.
            is_work = _parent(meta) or not isinstance(meta.get("source"), dict)
            if session and is_work and (folder := as_text(meta.get("cwd"))):
                return Opening(session, folder, bool(meta.get("forked_from_id")))
            break
    return None


def _parent(meta: Json) -> str:
    spawn = as_object(as_object(meta.get("source")).get("subagent")).get("thread_spawn")
    return as_text(as_object(spawn).get("parent_thread_id"))


class Reader(Reading):
    client = NAME
    records_branch = False  # only the one that the session began on
    _stamp = ""

    def feed(self, record: Json) -> Iterator[Activity]:
        if "payload" not in record:
            record = oldest.enveloped(record)
        # An allow-list: `response_item` messages repeat the events, and hold hooks' output.
        kind, payload = record.get("type"), as_object(record.get("payload"))
        self._stamp, event = as_text(record.get("timestamp")), as_text(payload.get("type"))
        if kind == "session_meta" and "thread" not in self.context:
            self._begin(payload)
        elif kind == "turn_context" or event == "task_started":
            self._enter_turn(payload)
        elif kind == "compacted":
            yield from self._summary(as_text(payload.get("message")))
        elif kind == "response_item" and event in ("function_call", "custom_tool_call"):
            yield from self._remark()
            self._calls[as_text(payload.get("call_id"))] = payload
        elif kind == "response_item" and event.endswith("_call_output"):
            yield from self._output(as_text(payload.get("call_id")), text_of(payload.get("output")))
        elif kind == "event_msg":
            yield from self._event(event, payload)

    def _begin(self, meta: Json) -> None:
        self._timed("nothing", self._stamp, "")  # the only time that the oldest transcripts have
        self.context |= {
            "thread": as_text(meta.get("id")),
            "folder": as_text(meta.get("cwd")),
            "began_on": as_text(as_object(meta.get("git")).get("branch")),
            "is_subagent": bool(_parent(meta)),
            "is_scripted": meta.get("source") == "exec",
            "has_items": meta.get("history_mode") == "paginated",
        }

    def _enter_turn(self, payload: Json) -> None:
        self.context["folder"] = as_text(payload.get("cwd")) or self.context.get("folder", "")
        if (turn := as_text(payload.get("turn_id"))) and turn != self.context.get("turn"):
            self.context |= {"turn": turn, "count": 0}

    def _event(self, event: str, payload: Json) -> Iterator[Activity]:
        if event == "item_completed":
            yield from self._item(as_object(payload.get("item")))
        elif event in _OLDER_ITEMS and not self.context.get("has_items"):
            item = {"type": _OLDER_ITEMS[event], "content": payload.get("message")}
            yield from self._item(payload | item)
        elif event == "agent_reasoning" and not self.context.get("has_items"):
            yield self._activity("thought", as_text(payload.get("text")))
        elif event == "task_complete":
            self._calls.clear()
            yield from self.finish()
        elif event == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            yield from self.finish()
            rewind = self._activity("rewind", source=self._stamp)
            self.context["count"] -= 1  # so that the ids of later records do not depend on it
            yield from self._rewind(rewind, payload["num_turns"])
        elif event == "turn_aborted":
            self._calls.clear()
            yield from self._remark()
            if payload.get("reason") == "interrupted" and not self.context.get("is_subagent"):
                yield self._activity("interrupt")

    def _item(self, item: Json) -> Iterator[Activity]:
        kind, source = item.get("type"), as_text(item.get("id"))
        words, is_subagent = text_of(item.get("content")).strip(), self.context.get("is_subagent")
        if kind in ("UserMessage", "HookPrompt"):
            yield from self.finish()
            if (typed := human_part(words)) and not is_subagent:
                yield self._note_prompt(self._activity("prompt", typed, source), [])
        elif kind == "AgentMessage" and words:
            yield from self._remark()
            self._said = self._activity(
                "subagent_answer" if is_subagent else "answer", words, source
            )
            if item.get("phase") == "commentary":
                yield from self._remark()
        elif kind == "Reasoning":
            yield self._activity(
                "thought", "\n".join(payloads.texts(item.get("summary_text"))), source
            )
        elif kind == "Plan":
            plan = Tool(source, "plan")
            plan.action, plan.text = "plan", as_text(item.get("text"))
            yield self._call(plan, {})
        elif tool := tools.of_item(item):
            self._calls.pop(tool.id, None)
            yield self._call(tool, item)

    def _output(self, call_id: str, output: str) -> Iterator[Activity]:
        """Yield a call that has an output, but got no item."""
        call = self._calls.pop(call_id, None)
        if call is None:
            return
        name, namespace = as_text(call.get("name")), as_text(call.get("namespace"))
        arguments = payloads.object_in(call.get("arguments")) or {"command": call.get("input")}
        name = f"{namespace.rstrip('_')}__{name}" if namespace.startswith("mcp__") else name
        tool = tools.describe(call_id, name, arguments, output)
        if tool.action in ("command", "edit"):
            _judge(tool, output)
            # There, a command that is still running gets its item when it ends.
            if self.context.get("has_items") and tool.denial is None:
                return
        elif output.startswith("unsupported call"):
            return
        yield self._call(tool, arguments)

    def _summary(self, message: str) -> Iterator[Activity]:
        if message.startswith(_SUMMARY_PREFACE):
            message = message.partition("\n")[2]
        if message.strip() and not self.context.get("is_subagent"):
            yield self._activity("summary", message.strip())

    def _call(self, tool: Tool, details: Json) -> Activity:
        activity = self._activity("tool", source=tool.id)
        activity.tool, activity.folder = tool, tools.folder_of(details, activity.folder)
        return activity

    def _activity(self, kind: Kind, text: str = "", source: str = "") -> Activity:
        activity, context = self._timed(kind, self._stamp, text), self.context
        activity.turn, activity.folder = context.get("turn"), context.get("folder", "")
        activity.branch = context.get("began_on") or None
        activity.agent = context.get("thread") if context.get("is_subagent") else None
        # Some providers number items afresh in each turn. A fork's copy keeps its turn's id.
        context["count"] = context.get("count", 0) + 1
        activity.source = f"{activity.turn or context.get('thread')}:{source or context['count']}"
        activity.is_attended = not self.context.get("is_scripted")
        return activity


def _judge(tool: Tool, output: str) -> None:
    """Set a call's output and status from what the model was shown: a header, or in early versions JSON."""
    early = payloads.object_in(output)
    header, divider, body = output.partition("Output:\n")
    if "metadata" in early:
        tool.output = as_text(early.get("output"))
        tool.failed, tool.has_status = bool(as_object(early["metadata"]).get("exit_code")), True
    elif status := _STATUS.search(header):
        tool.output, tool.failed, tool.has_status = body, int(status[1]) != 0, True
    elif not divider and "rejected by user" in output[:200]:
        tool.failed, tool.denial = True, ""
    else:
        tool.output, tool.finished = body, False
        tool.failed = tool.action == "edit" and not output.startswith("Success")
