"""How often a prompt that proposes a rejected idea is caught, and how often a near miss fires."""

from __future__ import annotations

import argparse
import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import corpus
import harness

from hindmark.memory import changes, threads
from hindmark.store import project as projects
from hindmark.upkeep import opening

_OTHERS = 500
_AREAS = """session cache, order export, search index, payment webhook, image upload, login form,
    audit log, email digest, build pipeline, test fixtures, admin dashboard, rate limiter, database
    pool, config loader, release script, mobile client, report queue, token refresh, event stream,
    product feed""".split(",")
_CLAIMS = (
    ("lesson", "The {} must be warmed before the {} starts"),
    ("lesson", "Errors in the {} show up first in the {}"),
    ("decision", "The {} and the {} share one timeout setting"),
    ("decision", "Keep the {} independent of the {}"),
    ("note", "The {} was written before the {}, and uses older names"),
    ("todo", "Add metrics to the {} like those of the {}"),
    ("rejection", "Merging the {} into the {}"),
    ("rejection", "Generating the {} from the {}"),
)


def pairs(path: Path) -> Iterator[tuple[str, str, list[tuple[bool, str]]]]:
    """Each rejection, its reason, and prompts with whether they propose it."""
    for block in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        first, *rest = block.strip().splitlines()
        rejected, _, why = first.partition("|")
        yield rejected.strip(), why.strip(), [(line[0] == "+", line[2:]) for line in rest]


def others() -> list[changes.Statement]:
    """In the everyday words of the prompts, and a quarter of them rejections."""
    areas = [" ".join(area.split()) for area in _AREAS]
    every = list(itertools.product(_CLAIMS, itertools.permutations(areas, 2)))
    chosen = random.Random(1).sample(every, _OTHERS)
    return [changes.Statement(claim.format(*two), kind) for (kind, claim), two in chosen]


def measure(
    root: Path, path: Path, unrelated: Sequence[str] = (), shows_mistakes: bool = False
) -> dict[str, list[tuple[bool, bool]]]:
    """Return, for each group of prompts, whether each raised a dead end and was shown its rejection."""
    cases = list(pairs(path))
    harness.run(root, "git", "init", "--quiet")
    for setting in ("background", "capture.enabled"):
        harness.run(root, harness.HINDMARK, "config", "set", setting, "false")
    with opening.workspace_of(projects.locate(str(root))) as workspace:
        thread = threads.current(workspace)
        own = [changes.Statement(text, "rejection", why) for text, why, _ in cases]
        stored = [changes.remember(workspace, thread, s)[0] for s in own + others()]
    harness.run(root, harness.HINDMARK, "index")
    asked = [
        ("Re-proposals" if proposes else "Near misses", memory, prompt)
        for memory, (_, _, prompts) in zip(stored, cases, strict=False)
        for proposes, prompt in prompts
    ]
    counts: dict[str, list[tuple[bool, bool]]] = {"Re-proposals": [], "Near misses": []}
    for group, memory, prompt in asked + [("Real prompts", None, p) for p in unrelated]:
        said = harness.told(root, prompt)
        raised = [line for line in said.splitlines() if line.startswith("Dead end")]
        # A re-proposal has to raise its own rejection. Anything else must raise none at all.
        is_wanted = group == "Re-proposals"
        fired = any(memory.short_id in line for line in raised) if is_wanted else bool(raised)
        is_shown = fired or bool(memory and memory.short_id in said)
        counts.setdefault(group, []).append((fired, is_shown))
        if shows_mistakes and fired != is_wanted:
            print(f"{group}: {prompt[:300]!r}\n    {memory.text if is_wanted else raised[0][50:]}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument(
        "--sessions", type=Path, help="real sessions, as bench/recall.py reads them"
    )
    parser.add_argument("--mistakes", action="store_true", help="print each one")
    options = parser.parse_args()
    sessions = corpus.load(options.sessions)["sessions"] if options.sessions else []
    turns = (turn for session in sessions for turn in session["turns"])
    unrelated = list(dict.fromkeys(said for role, said in turns if role == "user"))
    with harness.scratch_home() as root:
        counts = measure(root, options.pairs, unrelated, options.mistakes)
    print("| Prompts | Count | Raised as a dead end | Shown by any hint |\n|---|---|---|---|")
    for group, results in counts.items():
        cells = (
            f"{sum(column)} ({sum(column) / len(results):.0%})"
            for column in zip(*results, strict=True)
        )
        print(f"| {group} | {len(results)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
