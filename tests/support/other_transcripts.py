"""Writing transcripts as Codex CLI and Gemini CLI do, and sending the hook what they would."""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.world import run_hook_here


class _Transcript:
    def __init__(self, folder, minutes_ago):
        self.folder = str(folder)
        self.session = str(uuid.uuid4())
        self.time = datetime.now(UTC) - timedelta(minutes=minutes_ago)

    def stamp(self):
        self.time += timedelta(milliseconds=1)
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def write(self, record):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)
        return self

    def hook(self, event, **fields):
        """In this process, which is many times quicker. Gives the reply."""
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": self.folder}
        return run_hook_here(payload | {"transcript_path": str(self.path)} | fields, self.client)


class Rollout(_Transcript):
    client = "codex"

    def __init__(self, folder, minutes_ago=0, **meta):
        super().__init__(folder, minutes_ago)
        name = f"rollout-{self.time:%Y-%m-%dT%H-%M-%S}-{self.session}.jsonl"
        self.path = Path(os.environ["HOME"], ".codex/sessions", f"{self.time:%Y/%m/%d}", name)
        usual = {
            "id": self.session,
            "cwd": self.folder,
            "source": "cli",
            "history_mode": "paginated",
        }
        self.record("session_meta", **usual | meta)

    def record(self, kind, **payload):
        return self.write({"timestamp": self.stamp(), "type": kind, "payload": payload})

    def event(self, name, **payload):
        return self.record("event_msg", type=name, **payload)

    def item(self, kind, **fields):
        return self.event("item_completed", item={"type": kind, "id": str(uuid.uuid4())} | fields)

    def prompt(self, text):
        self.event("task_started", turn_id=str(uuid.uuid4()))
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def say(self, text, **fields):
        return self.item("AgentMessage", content=[{"type": "Text", "text": text}], **fields)

    def edit(self, name):
        changes = {f"{self.folder}/{name}": {"type": "update"}}
        return self.item("FileChange", changes=changes, status="completed")

    def call(self, name, arguments, output):
        """As versions without items record one."""
        call = {"call_id": str(uuid.uuid4()), "name": name, "arguments": json.dumps(arguments)}
        self.record("response_item", type="function_call", **call)
        return self.record(
            "response_item", type="function_call_output", call_id=call["call_id"], output=output
        )


class Chat(_Transcript):
    client = "gemini"

    def __init__(self, folder, minutes_ago=0):
        super().__init__(folder, minutes_ago)
        project = Path(os.environ["HOME"], ".gemini/tmp", os.path.basename(folder))
        self.path = (
            project / "chats" / f"session-{self.time:%Y-%m-%dT%H-%M}-{self.session[:8]}.jsonl"
        )
        self.write({"sessionId": self.session, "kind": "main"})
        (project / ".project_root").write_text(self.folder)

    def message(self, kind, content, **fields):
        self.last = {"id": str(uuid.uuid4()), "timestamp": self.stamp(), "type": kind}
        self.last |= {"content": content} | fields
        return self.write(self.last)

    def prompt(self, *parts):
        return self.message("user", [{"text": part} for part in parts])

    def say(self, text, **fields):
        return self.message("gemini", text, model="gemini", **fields)

    def schedule(self, *calls):
        """Each call is a name and its arguments."""
        listed = [
            {"id": f"{name}_{uuid.uuid4().hex}", "name": name, "args": given, "status": "scheduled"}
            for name, given in calls
        ]
        return self.say("", toolCalls=listed)

    def complete(self, status="success", **response):
        for call in self.last["toolCalls"]:
            call |= {"status": status, "result": [{"functionResponse": {"response": response}}]}
        return self.write(self.last)

    def edit(self, name):
        return self.schedule(("replace", {"file_path": name})).complete(
            output="Successfully modified"
        )
