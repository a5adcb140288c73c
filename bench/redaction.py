"""What redaction removes from real sessions, and how long it takes."""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import corpus

from hindmark.redaction import redact


def strings(value: object) -> Iterator[str]:
    """Yield every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    data = parser.parse_args().data
    paths = [data / "recall/coding-sessions.json.gz", *data.glob("transcripts/claude/**/*.jsonl")]
    texts = sorted({redact.without_colour(s) for path in paths for s in strings(corpus.load(path))})
    started = time.process_time()
    redacted = [redact.redact(text) for text in texts]
    seconds, size = time.process_time() - started, sum(map(len, texts))
    lines = {
        line.strip()
        for before, after in zip(texts, redacted, strict=True)
        for line in set(after.splitlines()) - set(before.splitlines())
    }
    for line in sorted(lines):
        place = max(line.find(redact.MARK), 0)
        print(line[max(place - 60, 0) : place + 40])
    changed = sum(before != after for before, after in zip(texts, redacted, strict=True))
    print(f"{changed} of {len(texts):,} texts changed, in {len(lines)} distinct lines")
    print(f"{size / 1e6:.1f} million characters in {seconds:.1f} s")


if __name__ == "__main__":
    main()
