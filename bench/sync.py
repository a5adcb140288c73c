"""Time syncing one new memory on a ledger of many segments, against the same on an empty one."""

from __future__ import annotations

import argparse
import itertools
import json
import os
import re
import statistics
from pathlib import Path

import harness
from harness import HINDMARK, Sample, run

from hindmark import clock, ids

_SEGMENTS_A_DAY = 25


def history(segments: int) -> bytes:
    """A fast-import stream: one commit for each segment, which holds a memory and a change to it."""
    start, stream = clock.now() - (segments // _SEGMENTS_A_DAY + 1) * clock.DAY, []
    for number in range(segments):
        moment = start + number * clock.DAY // _SEGMENTS_A_DAY
        stamp, subject = clock.stamp(moment), "m-" + ids.random_id()
        said = f"Job {number} of the importer needs its queue {number % 97} drained before a deploy"
        data = {
            "memory": {"kind": "lesson", "text": said, "scope": "project"},
            "memory.change": {"confirmed": stamp},
        }
        common = {"v": 1, "subject": subject, "thread": "trunk", "time": stamp, "origin": "person"}
        common["author"] = "Bench <bench@example.com>"
        lines = (
            {"id": "e-" + ids.random_id(), "kind": kind, "clock": moment + order, "data": fields}
            for order, (kind, fields) in enumerate(data.items())
        )
        content = "".join(json.dumps(common | line) + "\n" for line in lines)
        stream.append(
            f"commit refs/hindmark/memory\ncommitter H <h@localhost> {moment // clock.SECOND} +0000\n"
            f"data 4\nSeal\nM 644 inline {stamp[:7]}/{stamp[8:10]}/{ids.random_id()}.jsonl\n"
            f"data {len(content)}\n{content}\n"
        )
    return "".join(stream).encode()


class Pair:
    """Two clones and their remote. The writer's ledger and the remote have all the segments."""

    def __init__(self, folder: Path, segments: int) -> None:
        folder.mkdir()
        self.writer, self.reader = folder / "writer", folder / "reader"
        self._numbers = itertools.count()
        run(folder, "git", "init", "--quiet", "writer")
        run(self.writer, "git", "commit", "--quiet", "--allow-empty", "--message=Start")
        run(folder, "git", "clone", "--quiet", "--bare", "writer", "remote.git")
        run(self.writer, "git", "remote", "add", "origin", str(folder / "remote.git"))
        run(folder, "git", "clone", "--quiet", "remote.git", "reader")
        ledger, stream = self.writer / ".git/hindmark/ledger.git", history(segments)
        run(folder, "git", "init", "--quiet", "--bare", str(ledger))
        for store in (ledger, folder / "remote.git"):
            run(store, "git", "fast-import", "--quiet", stdin=stream)
        run(self.writer, HINDMARK, "sync")
        self.first_pull = harness.measure(self.reader, [HINDMARK, "pull"])
        for clone in (self.writer, self.reader):
            run(clone, HINDMARK, "index")
        for store in (ledger, folder / "remote.git"):
            run(store, "git", "gc", "--quiet")

    def send(self) -> Sample:
        run(self.writer, HINDMARK, "remember", f"New fact number {next(self._numbers)}")
        sample = harness.measure(self.writer, [HINDMARK, "sync"])
        assert sample.output.endswith("Pushed to origin: 1 memory\n"), sample.output
        return sample

    def receive(self) -> Sample:
        sample = harness.measure(self.reader, [HINDMARK, "sync"])
        assert sample.output.startswith("Pulled from origin: 1 memory\n"), sample.output
        return sample

    def objects(self) -> list[int]:
        """In each pack that crosses, to the remote and then from it, as git's trace gives them."""
        trace = self.writer.with_name("trace")
        os.environ["GIT_TRACE"] = str(trace)
        self.send()
        self.receive()
        del os.environ["GIT_TRACE"]
        return [int(n) for n in re.findall(r"built-in:.*--pack_header=\d,(\d+)", trace.read_text())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--segments", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        os.environ["HINDMARK_BACKGROUND"] = "0"
        full = f"{options.segments:,} segments"
        pairs = {"empty": Pair(folder / "empty", 0), full: Pair(folder / "full", options.segments)}
        cases = {}
        for name, pair in pairs.items():
            cases |= {f"sending, {name}": pair.send, f"receiving, {name}": pair.receive}
        timings = harness.Timings()
        timings.take(folder, cases, options.rounds)
        objects = {name: pair.objects() for name, pair in pairs.items()}
    print(f"{harness.machine()}\n")
    timings.report()
    print()
    for way in ("sending", "receiving"):
        sides = [timings.samples[f"{way}, {name}"] for name in pairs]
        wall, cpu = (
            [statistics.median(getattr(sample, part) for sample in side) for side in sides]
            for part in ("seconds", "cpu_seconds")
        )
        print(f"{way}, full against empty: {wall[1] / wall[0]:.2f} wall, {cpu[1] / cpu[0]:.2f} CPU")
    print(f"objects sent and received: {objects}")
    first = pairs[full].first_pull
    print(
        f"first pull: {first.seconds:.1f} s, {first.cpu_seconds:.1f} s CPU, {first.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main()
