"""Ten plausible rules against the commands of real sessions. It prints each denial, to be judged."""

from __future__ import annotations

import argparse
from pathlib import Path

import corpus
import harness

from hindmark.clients import replay
from hindmark.guards.rules import checks
from hindmark.guards.rules.calls import Call
from hindmark.store import project as projects

_RULES = (
    *(
        {"command": glob}
        for glob in ("npm install*", "pip install*", "git push*--force*", "rm -rf *")
    ),
    *({"command": glob} for glob in ("git commit*--no-verify*", "git add -A*", "go test *")),
    *({"edit": glob} for glob in ("go.sum", "docs/**")),
    {"adding": "//nolint", "in": "*.go"},
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with transcripts/")
    paths = sorted((parser.parse_args().data / "transcripts").rglob("*.jsonl"))
    clients = {
        path: next(c for c in ("codex", "gemini", "claude") if c in path.parts) for path in paths
    }
    tools = (a.tool for path in paths for _, a in replay.activities(clients[path], "s", str(path)))
    commands = [tool for tool in tools if tool and tool.action == "command"]
    with harness.scratch_home() as folder:
        project = projects.locate(str(corpus.repository(folder / "project")))
        calls = [Call(tool, project.root, project) for tool in commands]
        print(f"{len(calls):,} commands")
        for check in map(checks.parse, _RULES):
            denied = [call.breach(check, lambda _: False) for call in calls]
            print(f"\n{check}: {sum(map(bool, denied))}")
            for tool, subject in zip(commands, denied, strict=True):
                if subject:
                    print(f"  {tool.text[:150]!r}")


if __name__ == "__main__":
    main()
