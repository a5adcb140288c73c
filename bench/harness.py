"""What the benchmarks share: a scratch machine, and timing whole processes against Python's start."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hindmark import files
from hindmark.hook.respond import respond

BIN = Path(sys.executable).parent
HINDMARK, HOOK = str(BIN / "hindmark"), str(BIN / "hindmark-hook")

# A child's peak memory includes its parent's at the fork, so a small parent does the measuring.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(status, seconds, usage.ru_utime + usage.ru_stime, peak, file=sys.stderr)
"""


@contextlib.contextmanager
def scratch_home() -> Iterator[Path]:
    """A temporary folder, with this process's environment replaced by one that lives in it."""
    outer = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="hindmark-bench-") as name:
        folder = Path(name).resolve()
        home = folder / "home"
        home.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n"
            "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        os.environ.clear()
        os.environ.update(
            PATH=outer["PATH"],
            HOME=str(home),
            CLAUDE_CONFIG_DIR=str(home / ".claude"),
            XDG_CONFIG_HOME=str(home / ".config"),
            XDG_DATA_HOME=str(home / ".local/share"),
            XDG_CACHE_HOME=str(home / ".cache"),
            GIT_CONFIG_NOSYSTEM="1",
            LANG="C.UTF-8",
        )
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(outer)


def run(folder: Path, *command: str, stdin: bytes = b"") -> str:
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed: {done.stderr.decode()}")
    return done.stdout.decode().strip()


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def measure(folder: Path, command: Sequence[str], stdin: str = "") -> Sample:
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _MEASURE, *command],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    status, seconds, cpu_seconds, megabytes = map(float, done.stderr.splitlines()[-1].split())
    if status:
        sys.exit(f"{' '.join(command)} failed: {done.stderr}")
    return Sample(seconds, cpu_seconds, megabytes, done.stdout)


def measure_hook(folder: Path, event: str, session: str, **fields: object) -> Sample:
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder)} | fields
    return measure(folder, [HOOK, "claude"], json.dumps(payload))


def told(folder: Path, prompt: str | None) -> str:
    """Return what the hook, run in this process, tells a new session at a prompt or at its start."""
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    event = (
        event if prompt is not None else {"hook_event_name": "SessionStart", "source": "startup"}
    )
    payload, said = event | {"session_id": str(uuid.uuid4()), "cwd": str(folder)}, list[str]()
    respond(["claude"], json.dumps(payload).encode(), said.append)
    return json.loads(said[0])["hookSpecificOutput"]["additionalContext"] if said[0] else ""


@contextlib.contextmanager
def hook_server(folder: Path) -> Iterator[int]:
    """Run the MCP server as a client does, so that hooks run warm. Yield the hook server's id."""
    hello = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([HINDMARK, "mcp"], cwd=folder, text=True, **pipes) as server:
        print(json.dumps(hello), file=server.stdin, flush=True)
        server.stdout.readline()
        yield int(run(folder, "pgrep", "-P", str(server.pid)))


@dataclass
class Timings:
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    baselines: dict[str, list[Sample]] = field(default_factory=dict)  # each taken just before

    def take(self, folder: Path, cases: Mapping[str, Callable[[], Sample]], rounds: int) -> None:
        """Cases take turns with the baseline, so that a busy spell weighs on all alike."""
        for number in range(rounds + 1):
            for name, case in cases.items():
                baseline, sample = measure(folder, [sys.executable, "-c", "pass"]), case()
                if number:  # the first round fills the caches
                    self.baselines.setdefault(name, []).append(baseline)
                    self.samples.setdefault(name, []).append(sample)
        log = Path(os.environ["XDG_DATA_HOME"], "hindmark", "faults.jsonl")
        if log.exists():
            sys.exit(f"a hook failed, so its time means nothing: {log.read_text()[-600:]}")

    def report(self) -> None:
        """A ratio is to the baseline just before it, since a machine's speed wavers."""
        usual = statistics.median(s.seconds for own in self.baselines.values() for s in own)
        print(f"`python -c pass`: {usual * 1000:.0f} ms\n")
        print("| Process | Median ms | Ratio | 95th percentile | CPU ratio | Peak MB |")
        print("|---|---|---|---|---|---|")
        for name, samples in self.samples.items():
            pairs = list(zip(samples, self.baselines[name], strict=True))
            ratios = sorted(own.seconds / base.seconds for own, base in pairs)
            cpu = statistics.median(own.cpu_seconds / base.cpu_seconds for own, base in pairs)
            median = statistics.median(sample.seconds for sample in samples)
            print(
                f"| {name} | {median * 1000:.0f} | {statistics.median(ratios):.1f}"
                f" | {ratios[int(len(ratios) * 0.95)]:.1f} | {cpu:.1f}"
                f" | {max(sample.megabytes for sample in samples):.0f} |"
            )


def wait_for_catch_up(store: Path) -> None:
    """A hook's detached process must not compete with the next measurement."""
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        if not (store / "catch-up.wanted").exists():
            with files.Lock(str(store / "catch-up.lock"), 300):
                return
        time.sleep(0.01)
    sys.exit("catch-up never ran")


def machine() -> str:
    git = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.strip()
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,"
        f" Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {git}"
    )
