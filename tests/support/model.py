"""A scripted model for `learn.command`. As a program, it logs its request and plays the next reply."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path


def item(text, quote, kind="lesson", **more):
    return {"kind": kind, "text": text, "quote": quote} | more


class Model:
    def __init__(self, repo):
        self.folder = Path(os.environ["HOME"], "model")
        self.folder.mkdir()
        self._planned = 0
        command = shlex.join([sys.executable, "-I", "-S", __file__, str(self.folder)])
        repo.run("config", "set", "learn.command", command)

    def replies(self, *items, **summary):
        return self.prints(json.dumps({"memories": items} | summary))

    def prints(self, output, status=0, errors="", first=""):
        """Plan the next reply. `first` is a shell command that runs before it is given."""
        self._planned = max(self._planned, len(self.requests)) + 1
        plan = {"output": output, "status": status, "errors": errors, "first": first}
        (self.folder / f"{self._planned:04}.reply").write_text(json.dumps(plan))
        return self

    @property
    def requests(self):
        return [path.read_text() for path in sorted(self.folder.glob("*.request"))]


def play(folder):
    number = len(list(folder.glob("*.request"))) + 1
    (folder / f"{number:04}.request").write_bytes(sys.stdin.buffer.read())
    path = folder / f"{number:04}.reply"
    plan = json.loads(path.read_text()) if path.exists() else {"output": '{"memories": []}'}
    subprocess.run(plan.get("first", ""), shell=True, stdout=sys.stderr)
    sys.stdout.write(plan["output"])
    sys.stderr.write(plan.get("errors", ""))
    sys.exit(plan.get("status", 0))


if __name__ == "__main__":
    play(Path(sys.argv[1]))
