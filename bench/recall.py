"""How well search and the prompt hook rank past sessions, and what they cost.

    python bench/recall.py DATA [--only quality|hook|index]

docs/benchmarks/recall.md says what DATA holds.
"""

from __future__ import annotations

import argparse
import itertools
import os
import statistics
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import corpus
import harness

from hindmark import clock
from hindmark.actions import search
from hindmark.capture import drafts
from hindmark.clients.claude import prompts
from hindmark.hints import pipeline, pressure
from hindmark.hints.hint import Hint, Occasion
from hindmark.memory.workspace import Workspace
from hindmark.search import ranking
from hindmark.search.prompts import read as read_prompt
from hindmark.store import index as indexes
from hindmark.store import project as projects
from hindmark.upkeep import opening

Question = tuple[str, set[str]]


def row(measure: str, *shares: float, target: str = "") -> None:
    figures = " / ".join(f"{100 * share:.1f}" for share in shares)
    print(f"| {measure} | {figures} | {target} |", flush=True)


def opened(repo: Path):
    return opening.workspace_of(projects.locate(str(repo)), "agent", "bench")


def by_search(workspace: Workspace, query: str) -> list[str]:
    return [item["id"] for item in search.search(workspace, search.Request(query)).items]


def by_hook(workspace: Workspace, query: str) -> list[str]:
    """The hook's bounded ranking, before it decides whether to speak."""
    with indexes.Index() as index:
        scope = ranking.Scope(index.shelves(indexes.SESSIONS, [workspace.project.id]))
        hits = ranking.rank(index, scope, read_prompt(query, clock.now())).hits
    return [hit.document.name for hit in hits]


def recall(asked: dict[Path, list[Question]], find: Callable[[Workspace, str], list[str]]):
    shares = []
    for repo, questions in asked.items():
        with opened(repo) as workspace:
            for query, gold in questions:
                found = find(workspace, query)
                shares.append([len(gold.intersection(found[:k])) / len(gold) for k in (1, 5, 10)])
    return map(statistics.mean, zip(*shares, strict=True))


def choices(repo: Path, said: list[str]) -> list[dict[str, list[Hint]]]:
    """Return the hints that each source finds for each prompt."""
    steps = [{"step": "PROMPT", "text": drafts.prose(prompt)} for prompt in said]
    with opened(repo) as workspace:
        return [pipeline.gather(Occasion(workspace, step, str(repo))) for step in steps]


def offered_sessions(repo: Path, said: list[str]) -> list[set[str]]:
    return [{h.subject for h in found["hints.sessions"]} for found in choices(repo, said)]


def looking_back(repo: Path, subjects: list[Question], unrelated: Path) -> None:
    """What the hook really offers, and what it offers in a project where nothing is relevant."""
    asked = [f"Do you remember this: {' '.join(subject.split())}?" for subject, _ in subjects]
    offered = offered_sessions(repo, asked)
    found = [bool(names & gold) for names, (_, gold) in zip(offered, subjects, strict=True)]
    row(
        "coding-sessions as questions: any session offered / a gold one",
        statistics.mean(map(bool, offered)),
        statistics.mean(found),
    )
    wrong = map(bool, offered_sessions(unrelated, asked))
    row("the same in an unrelated project: any session offered", statistics.mean(wrong))


def install_skills(data: Path) -> None:
    skills = corpus.load(data / "routing/skills.jsonl")
    folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "skills")
    corpus.write_skills(folder, (skill["front_matter"] for skill in skills))


def quality(data: Path, scratch: Path) -> None:
    coding = corpus.load(data / "recall/coding-sessions.json.gz")
    repo = corpus.repository(scratch / "coding")
    corpus.write_coding_sessions(repo, coding["sessions"])
    subjects = [(asked["query"], set(asked["gold"])) for asked in coding["queries"]]
    locomo = {}
    for sample in corpus.load(data / "recall/locomo-0-4.json.gz"):
        place = corpus.repository(scratch / sample["sample_id"])
        locomo[place] = list(corpus.write_locomo(place, sample))
    harness.run(repo, harness.HINDMARK, "index")

    print("| Measure, in percent | Result | Target |\n|---|---|---|")
    for name, asked, target in (
        ("coding-sessions", {repo: subjects}, "57 / 79"),
        ("LoCoMo 0-4", locomo, "71 / 89"),
    ):
        row(f"{name}, `search`, recall@1 / 5 / 10", *recall(asked, by_search), target=target)
        row(f"{name}, the hook's ranking", *recall(asked, by_hook))
    looking_back(repo, subjects, unrelated=next(iter(locomo)))
    turns = (turn for session in coding["sessions"] for turn in session["turns"])
    typed = [
        said for role, words in turns if role == "user" and (said := prompts.human_part(words))
    ]
    pressed = (bool(pressure.pressures(drafts.prose(prompt))) for prompt in typed)
    row(
        f"{len(typed)} real prompts that get the hygiene line",
        statistics.mean(pressed),
        target="at most 0.5",
    )


def hook(data: Path, scratch: Path, sessions: int, rounds: int) -> None:
    """All sessions are in one project, which is the worst case."""
    coding = corpus.load(data / "recall/coding-sessions.json.gz")
    repo = corpus.repository(scratch / "big")
    for number, session in zip(range(sessions), itertools.cycle(coding["sessions"])):
        start = datetime.now(UTC) - timedelta(hours=2 * (sessions - number))
        corpus.write_session(repo, str(uuid.uuid4()), start, session["turns"])
    install_skills(data)
    harness.run(repo, harness.HINDMARK, "index")
    with harness.hook_server(repo):
        time_prompts(data, repo, sessions, rounds)


def time_prompts(data: Path, repo: Path, sessions: int, rounds: int) -> None:
    coding = corpus.load(data / "recall/coding-sessions.json.gz")
    subjects = [asked["query"] for asked in coding["queries"]]
    turns = [turn for session in coding["sessions"] for turn in session["turns"]]
    kinds = {
        "everyday prompt": corpus.load(data / "routing/everyday-prompts.json")["everyday"],
        "real prompt": [words for role, words in turns if role == "user"][::7],
        "looking back": [f"What did we do last week about this: {subject}" for subject in subjects],
        "skill prompt": [p["query"] for p in corpus.load(data / "routing/skill-prompts.jsonl")][
            ::3
        ],
    }

    def case(said: list[str]) -> Callable[[], harness.Sample]:
        turn = itertools.cycle(said)
        return lambda: harness.measure_hook(
            repo, "UserPromptSubmit", str(uuid.uuid4()), prompt=next(turn)
        )

    timings = harness.Timings()
    timings.take(repo, {name: case(said) for name, said in kinds.items()}, rounds)
    print(f"The prompt hook, warm, with {sessions:,} sessions\n")
    timings.report()
    time_commands(repo, subjects, sessions, rounds // 4)
    time_extremes(repo, " ".join(words for _, words in turns)[:1_000_000], rounds // 4)


def time_extremes(repo: Path, pasted: str, rounds: int) -> None:
    described = (
        f"name: report-{n}\ndescription: Write the report on region {n}" for n in range(5_000)
    )
    corpus.write_skills(repo / ".claude/skills", described)
    harness.run(repo, harness.HINDMARK, "skills")

    def case(prompt: str) -> Callable[[], harness.Sample]:
        return lambda: harness.measure_hook(
            repo, "UserPromptSubmit", str(uuid.uuid4()), prompt=prompt
        )

    timings = harness.Timings()
    timings.take(
        repo, {"short prompt": case("Write a report"), "1 MB prompt": case(pasted)}, rounds
    )
    print("\nThe prompt hook with 5,000 more skills\n")
    timings.report()


def time_commands(repo: Path, subjects: list[str], sessions: int, rounds: int) -> None:
    turn, timings = itertools.cycle(subjects), harness.Timings()
    cases = {
        "hindmark list": lambda: harness.measure(repo, [harness.HINDMARK, "list"]),
        "hindmark search": lambda: harness.measure(repo, [harness.HINDMARK, "search", next(turn)]),
    }
    timings.take(repo, cases, rounds)
    print(f"\nCommands with {sessions:,} sessions\n")
    timings.report()


def first_index(data: Path, scratch: Path, megabytes: int) -> None:
    repos = [corpus.repository(scratch / f"project-{number}") for number in range(10)]
    sources = sorted((data / "transcripts/claude").glob("*.jsonl"))
    copies = corpus.copy_transcripts(sources, repos, megabytes * 10**6)
    sample = harness.measure(repos[0], [harness.HINDMARK, "index"])
    print(
        f"First index of {megabytes:,} MB in {copies:,} transcripts: {sample.seconds:.0f} s"
        f" ({sample.cpu_seconds:.0f} s of CPU), {sample.megabytes:.0f} MB."
        f" Target for 1,000 MB: 60 s, 200 MB\n{sample.output}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", choices=("quality", "hook", "index"))
    parser.add_argument("--sessions", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--megabytes", type=int, default=1_000)
    given = parser.parse_args()
    parts = {
        "quality": lambda scratch: quality(given.data, scratch),
        "hook": lambda scratch: hook(given.data, scratch, given.sessions, given.rounds),
        "index": lambda scratch: first_index(given.data, scratch, given.megabytes),
    }
    print(harness.machine())
    for name in [given.only] if given.only else parts:
        with harness.scratch_home() as scratch:
            os.environ["TZ"] = "UTC"
            time.tzset()
            print()
            parts[name](scratch)


if __name__ == "__main__":
    main()
