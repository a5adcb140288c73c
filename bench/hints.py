"""When the prompt hook speaks, and whether it is right: memories, dead ends, skills and briefings.

    python bench/hints.py DATA --replies FOLDER [--part report|tune] [--only NAME]

The data is split in two by the order of its ids. Constants are chosen on the part `tune` alone.
bench/learning.py says how the replies are made.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

import corpus
import dead_ends
import harness
import learning
import recall

from hindmark.clients.claude import prompts
from hindmark.memory import changes, threads

_MORE_EVERYDAY = Path(__file__).parent / "data/everyday_prompts.txt"
_JUDGED = 50
_BRIEFED_MEMORIES = 500


def row(measure: str, results: Iterable[object], target: str = "") -> None:
    outcomes = list(map(bool, results))
    share = f"{sum(outcomes)} of {len(outcomes)} ({statistics.mean(outcomes):.1%})"
    print(f"| {measure} | {share} | {target} |", flush=True)


def part_of(items: Sequence, part: str) -> Sequence:
    return items[part == "report" :: 2]


def typed(sessions: Iterable[dict]) -> list[str]:
    """Return what people typed in some sessions."""
    turns = (turn for session in sessions for turn in session["turns"])
    return [said for role, words in turns if role == "user" and (said := prompts.human_part(words))]


def stop_recording() -> None:
    """Keep one probe from being recalled by the next."""
    os.environ.update(HINDMARK_BACKGROUND="0", HINDMARK_CAPTURE_ENABLED="0")


def memory_lines(repo: Path, prompt: str) -> list[str]:
    lines = harness.told(repo, prompt).splitlines()
    return [line for line in lines if "(m-" in line and not line.startswith("Session ")]


def skills(repo: Path, prompt: str) -> list[str]:
    opening = "Skill that may fit: "
    lines = (line for line in harness.told(repo, prompt).splitlines() if line.startswith(opening))
    return [line.removeprefix(opening).partition(" (/")[0] for line in lines]


def everyday(data: Path) -> list[str]:
    more = _MORE_EVERYDAY.read_text().splitlines()
    listed = itertools.chain(*corpus.load(data / "routing/everyday-prompts.json").values())
    return [*listed, *(line for line in more if not line.startswith("#"))]


def of_memories(options: argparse.Namespace, folder: Path) -> None:
    repo, facts = learning.stored_sessions(folder, options.data)
    learning.learn_from_replies(repo, options.replies)
    harness.run(repo, harness.HINDMARK, "index")
    stop_recording()
    stored = learning.hindmark(repo, "list", "--all", "--limit", "100000")["items"]
    labelled = sorted(corpus.load(options.data / "knowledge/facts.json")["sessions"])
    facts = [fact for fact in facts if fact["session"] in part_of(labelled, options.part)]
    own = [[m["id"][:8] for m in stored if learning.is_captured(fact, [m])] for fact in facts]
    told = [
        any(short in line for line in memory_lines(repo, fact["prompt"]) for short in ids)
        for fact, ids in zip(facts, own, strict=True)
    ]
    row(
        "Prompts that walk into a learned fact and are told it",
        itertools.compress(told, own),
        "72%",
    )
    row("The same, counting facts that were not learned", told)
    row("Near misses that draw a memory", (memory_lines(repo, f["near_miss"]) for f in facts), "8%")
    sessions = corpus.load(options.data / "recall/coding-sessions.json.gz")["sessions"]
    others = sorted((s for s in sessions if s["id"] not in labelled), key=lambda s: s["id"])
    drawn = [(said, memory_lines(repo, said)) for said in typed(part_of(others, options.part))]
    row("Real prompts of other sessions that draw a memory", (lines for _, lines in drawn), "20%")
    spoken = (harness.told(repo, prompt) for prompt in everyday(options.data))
    row(f"Everyday prompts that get any hint, with {len(stored)} memories", spoken, "0%")
    if options.write_hints:
        hints = [{"prompt": said, "hint": line} for said, lines in drawn for line in lines]
        sample = random.Random(1).sample(hints, min(_JUDGED, len(hints)))
        options.write_hints.write_text(json.dumps(sample, indent=1, ensure_ascii=False))
    briefings(repo, len(stored), [fact["prompt"] for fact in facts])


def briefings(repo: Path, stored: int, goals: list[str]) -> None:
    """Brief a new branch for each goal, once the project has been filled up with memories."""
    with recall.opened(repo) as workspace:
        for statement in dead_ends.others()[: _BRIEFED_MEMORIES - stored]:
            changes.remember(workspace, threads.current(workspace), statement)
    harness.run(repo, harness.HINDMARK, "index")
    sizes = [len(harness.told(repo, None))]
    for number, goal in enumerate(goals[:10]):
        harness.run(repo, "git", "checkout", "--quiet", "-b", f"work-{number}", "main")
        harness.run(repo, harness.HINDMARK, "goal", goal)
        sizes.append(len(harness.told(repo, None)))
    spread = f"median {statistics.median(sizes):,.0f}, at most {max(sizes):,}"
    print(f"| Characters in a briefing, with {_BRIEFED_MEMORIES} memories | {spread} | 3,000 |")


def of_skills(options: argparse.Namespace, folder: Path) -> None:
    """The project has one half of the sessions as its past, and is asked the other half's prompts."""
    data, part = options.data, options.part
    sessions = corpus.load(data / "recall/coding-sessions.json.gz")["sessions"]
    asked = part_of(sorted(sessions, key=lambda session: session["id"]), part)
    repo, new = corpus.repository(folder / "coding"), corpus.repository(folder / "new")
    corpus.write_coding_sessions(repo, [session for session in sessions if session not in asked])
    harness.run(repo, harness.HINDMARK, "index")
    stop_recording()
    toole = corpus.load(data / "routing/toole.json")
    described = (json.dumps({"name": n, "description": d}) for n, d in toole["tools"].items())
    corpus.write_skills(new / ".claude/skills", described)
    harness.run(new, harness.HINDMARK, "skills")
    hits = (name in skills(new, query) for query, name in part_of(toole["queries"], part))
    row("ToolE among its own tools, hit@3 as offered", hits, "45%")
    (new / ".claude").rename(new / "unused")
    recall.install_skills(data)
    harness.run(repo, harness.HINDMARK, "skills")
    labelled = part_of(corpus.load(data / "routing/skill-prompts.jsonl"), part)
    hits = (one["skill"] in skills(repo, one["query"]) for one in labelled)
    row("skill-prompts, hit@3 as offered", hits, "78%")
    row("Real prompts that are offered a skill", (skills(repo, p) for p in typed(asked)), "5%")
    row("The same in a project with no past", (skills(new, p) for p in typed(asked)))
    spoken = (harness.told(repo, said) or harness.told(new, said) for said in everyday(data))
    row("Everyday prompts that get any hint in either, with 647 skills", spoken, "0%")


def of_dead_ends(options: argparse.Namespace, folder: Path) -> None:
    name = "held_out" if options.part == "report" else "tuned_on"
    counts = dead_ends.measure(folder, Path(__file__).parent / f"data/dead_ends_{name}.txt")
    row("Dead ends that are caught", (fired for fired, _ in counts["Re-proposals"]), "85%")
    row("Their near misses that fire", (fired for fired, _ in counts["Near misses"]), "5%")


def of_sessions(options: argparse.Namespace, folder: Path) -> None:
    coding = corpus.load(options.data / "recall/coding-sessions.json.gz")
    repo = corpus.repository(folder / "coding")
    corpus.write_coding_sessions(repo, coding["sessions"])
    harness.run(repo, harness.HINDMARK, "index")
    asked = [(one["query"], set(one["gold"])) for one in part_of(coding["queries"], options.part)]
    shares = recall.recall({repo: asked}, recall.by_search)
    recall.row("coding-sessions, `search`, recall@1 / 5 / 10", *shares, target="57 / 79")


def main() -> None:
    measures = {
        "memories": of_memories,
        "dead-ends": of_dead_ends,
        "skills": of_skills,
        "sessions": of_sessions,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--replies", type=Path, metavar="FOLDER", help="for the memories")
    parser.add_argument("--part", choices=("report", "tune"), default="report")
    parser.add_argument("--only", choices=measures)
    parser.add_argument("--write-hints", type=Path, metavar="FILE", help="a sample, for a judge")
    options = parser.parse_args()
    if options.only in (None, "memories") and not options.replies:
        parser.error("the memories need --replies")
    print("| Measure | Result | Target |\n|---|---|---|")
    for name in [options.only] if options.only else measures:
        with harness.scratch_home() as folder:
            measures[name](options, folder)


if __name__ == "__main__":
    main()
