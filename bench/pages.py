"""Time each view of `hindmark ui` over HTTP, in a project with a long past."""

from __future__ import annotations

import argparse
import contextlib
import http.client
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import harness
import stores
from harness import HINDMARK, run

from hindmark.clients.claude import memory_folder
from hindmark.guards.rules import checks
from hindmark.memory import changes, threads
from hindmark.store import project as projects
from hindmark.upkeep import opening

TARGET = 0.3
_BRANCHES, _COMMITS, _SNAPSHOTS, _CHANGED_FILES = 20, 5, 10, 5
_LEARNED_SESSIONS = 25
_MODEL = r"""
import json, random, re, sys
words = re.findall(r"Changed ([a-z ]{200,})", sys.stdin.read())[-1].split()
quotes = [" ".join(words[n : n + 8]) for n in range(20)]
items = [{"text": " ".join(random.Random(q).sample(words, 8)), "quote": q} for q in quotes]
print(json.dumps({"memories": [item | {"kind": "lesson"} for item in items]}))
"""
_PROPOSED = (
    {"command": "pytest*"},
    {"command": "npm install*"},
    {"edit": "src/module_1*.py"},
    {"adding": "TODO"},
    {"require": "make lint", "before": "git commit*"},
)


class Client:
    def __init__(self, address: str, server: int) -> None:
        self.accounts = Path(f"/proc/{server}/stat")
        launch = urlsplit(address)
        self.project = launch.path
        self.connection = http.client.HTTPConnection(launch.netloc)
        self.headers = {"Origin": f"http://{launch.netloc}"}
        self.connection.request("GET", f"{launch.path}?{launch.query}")
        response = self.connection.getresponse()
        response.read()
        self.headers["Cookie"] = response.headers["Set-Cookie"].partition(";")[0]

    def visit(self, path: str, form: dict[str, str] | None = None) -> str:
        """With the page that a change leads to."""
        body = None if form is None else urlencode(form)
        self.connection.request("GET" if form is None else "POST", path, body, self.headers)
        response = self.connection.getresponse()
        page = response.read().decode()
        if response.status == 303:
            return self.visit(response.headers["Location"])
        if response.status != 200:
            sys.exit(f"{path} gave {response.status}, so its time means nothing: {page}")
        return page

    def server_cpu_seconds(self) -> float:
        """With its runs of git. Only Linux tells, and in ticks too coarse for a single view."""
        if not self.accounts.exists():
            return float("nan")
        ticks = self.accounts.read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def first(self, view: str, part: str) -> str:
        """The address of the first of a list."""
        return re.findall(
            rf'href="([^"]*/{part}/[^"]*)" data-row', self.visit(self.project + view)
        )[0]


def build(folder: Path, memory_count: int, session_count: int, session_steps: int) -> Path:
    root = stores.repository(folder)
    branches = [f"feature/{number}" for number in range(_BRANCHES - 1)]
    for branch in branches:
        run(root, "git", "branch", branch)
    steps = session_count * session_steps
    stores.fill(root, ["main", *branches], memory_count, steps, session_steps)
    add_learned(root)
    return add_recent_work(root, branches)


def add_learned(root: Path) -> None:
    """Learn from the newest sessions, through a command that quotes each request back."""
    run(
        root, HINDMARK, "config", "set", "learn.command", shlex.join([sys.executable, "-c", _MODEL])
    )
    run(root, HINDMARK, "learn", "--yes", "--limit", str(_LEARNED_SESSIONS))
    for pattern in _PROPOSED:
        check = checks.parse(pattern).stored()
        with opening.workspace_of(projects.locate(str(root))) as workspace:
            statement = changes.Statement(f"Avoid {check}", "lesson", check=check)
            changes.remember(workspace, threads.current(workspace), statement)


def add_recent_work(root: Path, branches: list[str]) -> Path:
    """Commits and landings for the graph, snapshots, and changed code for the review."""
    rng, notes = random.Random(2), Path(memory_folder.of(str(root), str(root)))
    for number, branch in enumerate(branches):
        run(root, "git", "checkout", "--quiet", branch)
        for _ in range(_COMMITS):
            (root / f"feature_{number}.txt").write_text(stores.phrase(rng, 20))
            run(root, "git", "add", ".")
            run(root, "git", "commit", "--quiet", "--message", stores.phrase(rng, 6))
    run(root, "git", "checkout", "--quiet", "main")
    for branch in branches[::2]:
        run(root, "git", "merge", "--quiet", "--no-ff", "--no-edit", branch)
    notes.mkdir(parents=True)
    for number in range(_SNAPSHOTS):
        (notes / f"{number}.md").write_text("\n".join(stores.phrase(rng, 9) for _ in range(40)))
        run(root, HINDMARK, "snapshot", "take")
    for number in range(_CHANGED_FILES):
        (root / f"src/module_{number}.py").write_text("def other():\n    return None\n")
    run(root, HINDMARK, "index")
    return root


@contextlib.contextmanager
def served(root: Path) -> Iterator[Client]:
    command = [HINDMARK, "ui", "--no-open"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Client(server.stdout.readline().strip(), server.pid)
        finally:
            server.terminate()


def views(client: Client, rng: random.Random) -> dict[str, tuple[str, dict[str, str] | None]]:
    """Other words each round, so that no search is answered from a cache."""
    home, words = client.project, urlencode({"q": stores.phrase(rng, 2)})
    stale = client.first("/memories?state=stale", "memories")
    session = client.first(f"/sessions?skip={rng.randrange(20)}", "sessions")
    addresses = {
        "Projects": home.rpartition("/")[0] + "/",
        "Threads and briefing": home,
        "Threads, with prompts": f"{home}?prompts=1",
        "Another thread": f"{home}?thread=feature/1",
        "Memories": f"{home}/memories",
        "Memories, a late page": f"{home}/memories?state=all&skip={rng.randrange(5_000, 9_000)}",
        "Memories, stale": f"{home}/memories?state=stale",
        "Memories, one word": f"{home}/memories?q={stores.phrase(rng, 1)}",
        "Memories, ranked search": f"{home}/memories?{urlencode({'q': stores.phrase(rng, 6)})}",
        "A stale memory": stale,
        "Its form": f"{stale}/edit",
        "Review": f"{home}/review?at={rng.randrange(20)}",
        "The count on its tab": f"{home}/review/count",
        "Sessions": f"{home}/sessions",
        "Sessions, searched": f"{home}/sessions?{words}",
        "Sessions, nothing found": f"{home}/sessions?q=absent{rng.randrange(1000)}x",
        "A session": f"{session}?{words}&{urlencode({'quote': stores.phrase(rng, 40)})}",
        "Snapshots": f"{home}/snapshots",
        "Learned, by topic": f"{home}/learned?skip={rng.randrange(100)}",
        "Learned, by session": f"{home}/learned?by=session",
        "Rules, five proposed": f"{home}/rules",
        "Learning": f"{home}/learning",
    }
    return {name: (address, None) for name, address in addresses.items()} | {
        "A verdict, and the next": (f"{stale}/confirm", {"back": f"{home}/review"}),
        "Adding, and its page": (f"{home}/memories/new", {"text": stores.phrase(rng, 10)}),
    }


def measure(root: Path, rounds: int) -> bool:
    rng, times, starts = random.Random(3), dict[str, list[float]](), []
    cpu = Counter[str]()
    with served(root) as client:
        for _ in range(rounds):
            starts.append(harness.measure(root, [sys.executable, "-c", "pass"]).seconds)
            for name, (address, form) in views(client, rng).items():
                cpu[name] -= client.server_cpu_seconds()
                start = time.perf_counter()
                client.visit(address, form)
                times.setdefault(name, []).append(time.perf_counter() - start)
                cpu[name] += client.server_cpu_seconds()
    base = statistics.median(starts)
    print(f"`python -c pass`: {base * 1000:.0f} ms; load average {os.getloadavg()[0]:.1f}\n")
    print("| View | Median ms | Ratio | Slowest ms | Mean CPU ms |\n|---|---|---|---|---|")
    for name, taken in times.items():
        median = statistics.median(taken)
        print(
            f"| {name} | {median * 1000:.0f} | {median / base:.1f} | {max(taken) * 1000:.0f}"
            f" | {cpu[name] / rounds * 1000:.0f} |"
        )
    return all(statistics.median(taken) < TARGET for taken in times.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--sessions", type=int, default=5_000)
    parser.add_argument("--session-steps", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        root = build(folder, options.memories, options.sessions, options.session_steps)
        status = json.loads(run(root, HINDMARK, "status", "--json"))
        print(harness.machine())
        print(", ".join(f"{status[name]:,} {name}" for name in ("sessions", "steps", "threads")))
        if not measure(root, options.rounds):
            sys.exit(f"a view's median is not under {TARGET * 1000:.0f} ms")


if __name__ == "__main__":
    main()
