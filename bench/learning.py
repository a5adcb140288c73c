"""How many known facts a model's reading of real sessions captures.

Give the model as a command, or in two steps: write the requests to a folder, have any model answer
each one in a file of the same name ending in .json, and then give the folder of replies.
"""

from __future__ import annotations

import argparse
import json
import shlex
import statistics
from pathlib import Path

import corpus
import harness


def stored_sessions(folder: Path, data: Path) -> tuple[Path, list[dict]]:
    """Return a project that has the labelled sessions, and their facts."""
    labels = corpus.load(data / "knowledge" / "facts.json")
    sessions = corpus.load(data / "recall" / "coding-sessions.json.gz")["sessions"]
    repo = corpus.repository(folder / "project")
    corpus.write_coding_sessions(repo, [s for s in sessions if s["id"] in labels["sessions"]])
    return repo, labels["facts"]


def hindmark(repo: Path, *arguments: str) -> dict:
    return json.loads(harness.run(repo, harness.HINDMARK, *arguments, "--json"))


def requests(repo: Path) -> dict[str, str]:
    """Return each request by its name, SESSION-N, in the order in which they are sent."""
    named: dict[str, str] = {}
    for item in hindmark(repo, "learn", "--dry-run")["items"]:
        earlier = sum(name.startswith(item["session"]) for name in named)
        named[f"{item['session']}-{earlier + 1}"] = item["request"]
    return named


def learn(repo: Path, command: str) -> dict:
    harness.run(repo, harness.HINDMARK, "config", "set", "learn.command", command)
    return hindmark(repo, "learn", "--yes")


def learn_from_replies(repo: Path, replies: Path) -> dict:
    """Learn from a folder of replies, which a command plays in the order of the requests."""
    queue = repo.parent / "queue"
    queue.write_text("".join(f"{replies.resolve() / name}.json\n" for name in requests(repo)))
    listed = shlex.quote(str(queue))
    take = f"tail -n +2 {listed} > {listed}.rest && mv {listed}.rest {listed}"
    return learn(repo, f'reply=$(head -n 1 {listed}) && {take} && cat "$reply"')


def is_captured(fact: dict, memories: list[dict]) -> bool:
    """Return whether one memory of the fact's session holds all of its keys."""
    own = (m for m in memories if fact["session"] in (e["session"] for e in m["evidence"]))
    wordings = (f"{memory['text']} {memory['why'] or ''}".casefold() for memory in own)
    return any(all(key.casefold() in wording for key in fact["keys"]) for wording in wordings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with knowledge/ and recall/")
    way = parser.add_mutually_exclusive_group(required=True)
    way.add_argument("--command", help="gets a request on standard input, and prints the reply")
    way.add_argument("--write-requests", type=Path, metavar="FOLDER")
    way.add_argument("--replies", type=Path, metavar="FOLDER")
    parser.add_argument("--write-memories", type=Path, metavar="FILE", help="for a judge")
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        repo, facts = stored_sessions(folder, options.data)
        asked = requests(repo)
        sizes: dict[str, int] = {}
        for name, request in asked.items():
            session = name.rpartition("-")[0]
            sizes[session] = sizes.get(session, 0) + len(request)
        print(f"{len(asked)} requests for {len(sizes)} sessions")
        print(f"Characters a session: {statistics.mean(sizes.values()):,.0f} on average")
        if options.write_requests:
            options.write_requests.mkdir(parents=True, exist_ok=True)
            for name, request in asked.items():
                (options.write_requests / f"{name}.txt").write_text(request)
            return
        report = (
            learn(repo, options.command)
            if options.command
            else learn_from_replies(repo, options.replies)
        )
        listed = hindmark(repo, "list", "--all", "--limit", "100000")["items"]
    memories = [memory for memory in listed if memory["learned"]]
    captured = sum(is_captured(fact, memories) for fact in facts)
    print(f"Memories: {len(memories)}; dropped: {report['dropped'] or 'none'}")
    print(f"Facts captured: {captured} of {len(facts)} ({captured / len(facts):.0%})")
    if options.write_memories:
        options.write_memories.write_text(json.dumps(memories, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
