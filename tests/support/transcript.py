"""Writing transcripts as Claude Code does."""

import json
import os
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Transcript:
    def __init__(self, folder, session=None, branch="main", days_ago=1.0):
        self.folder = str(folder)
        self.session = session or str(uuid.uuid4())
        self.branch = branch
        self.time = datetime.now(UTC) - timedelta(days=days_ago)
        self.turn = None
        self.leaf = None  # the record that the next one descends from; a rewind sets it back
        projects = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects")
        self.path = projects / re.sub("[^A-Za-z0-9]", "-", self.folder) / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def record(self, kind, **fields):
        self.time += timedelta(seconds=1)
        common = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.leaf,
            "sessionId": self.session,
            "cwd": self.folder,
            "gitBranch": self.branch,
            "timestamp": self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }
        if self.leaf is None and self.path.exists():  # it goes on from another writer's records
            del common["parentUuid"]
        self.leaf = (common | fields)["uuid"]
        return self.raw(json.dumps(common | fields, ensure_ascii=False).encode() + b"\n")

    def prompt(self, text, turn=None, **fields):
        self.turn = turn or str(uuid.uuid4())
        message = {"role": "user", "content": text}
        return self.record("user", promptId=self.turn, message=message, **fields)

    def say(self, text, **fields):
        return self._assistant({"type": "text", "text": text}, **fields)

    def tool(self, name, arguments, shown="", result=None, is_error=False, id=None):
        id = id or f"toolu_{uuid.uuid4().hex}"
        self._assistant({"type": "tool_use", "id": id, "name": name, "input": arguments})
        block = {"type": "tool_result", "tool_use_id": id, "content": shown, "is_error": is_error}
        message = {"role": "user", "content": [block]}
        return self.record("user", promptId=self.turn, message=message, toolUseResult=result)

    def edit(self, name):
        return self.tool("Edit", {"file_path": f"{self.folder}/{name}", "old_string": "a"})

    def bash(self, command, output="", status=0, **options):
        shown = f"Exit code {status}\n{output}" if status else output
        return self.tool("Bash", {"command": command}, shown, is_error=bool(status), **options)

    def _assistant(self, block, **fields):
        message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "content": [block]}
        return self.record("assistant", message=message, **fields)
