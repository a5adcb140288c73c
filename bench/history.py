"""Build a history with known truth, clone it afresh, and only then let Hindmark read it."""

from __future__ import annotations

import argparse
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import harness

from tests.support.past import Past
from tests.support.transcript import Transcript

ADDRESSES = ["Bench <bench@example.com>", "Bench <bench@example.org>", "B <b@example.net>"]
FILES = [f"src/{area}/{name}.py" for area in ("cart", "tax", "auth") for name in "abcdefgh"]
LANDINGS = ["merge", "merge", "merge, own words", "squash, list", "squash, title", "rebase"]
DROPPINGS = ["abandoned", "still open", "one picked", "name used by another"]
MERGES = [
    "Merge pull request #{number} from org/{name}",
    "Merge branch '{name}' into 'main'",
    "Merged in {name} (pull request #{number})",
]


@dataclass
class Branch:
    name: str
    number: int
    fate: str
    subjects: list[str] = field(default_factory=list)
    sessions: set[str] = field(default_factory=set)
    last: Transcript | None = None


class Builder:
    def __init__(self, path: Path, seed: int) -> None:
        self.past, self.random = Past(path, days_ago=200), random.Random(seed)
        # Branches share files, and nobody is there to resolve their conflicts.
        self.past.commit("Merge by union", {".gitattributes": "* merge=union\n"})
        self.truth: dict[str, set[str]] = {}  # each subject's sessions

    def commit(self, others: list[str]) -> tuple[str, Transcript]:
        """One or two sessions edit, and the last of them or a person commits."""
        past, chance = self.past, self.random
        subject = f"Change number {len(self.truth)} of the shop"
        free, sessions = [file for file in FILES if file not in others], []
        files = chance.sample(free, chance.randint(1, 3))
        for _ in range(chance.choice([1, 1, 1, 2])):
            sessions.append(
                past.edit(past.begin(subject), *chance.sample(files, chance.randint(1, len(files))))
            )
        changed = [file for file in files if past.git("status", "--porcelain", file)]
        author = f"--author={chance.choice(ADDRESSES)}"
        if chance.random() < 0.6:
            past.commit_in(sessions[-1], subject, author, only=changed, quiet=chance.random() < 0.2)
        else:
            past.wait(chance.choice([5, 60, 900]))
            past.git("add", *changed)
            past.git("commit", "--message", subject, author)
        self.truth[subject] = {transcript.session for transcript in sessions}
        return subject, sessions[-1]

    def work_on(self, branch: Branch) -> None:
        self.past.git("switch", "--quiet", *([] if branch.subjects else ["--create"]), branch.name)
        subject, branch.last = self.commit([])
        branch.subjects.append(subject)
        branch.sessions |= self.truth[subject]
        self.past.git("switch", "--quiet", "main")

    def work_on_main(self) -> None:
        """A session runs beside another, whose edit is committed later or thrown away."""
        past, file = self.past, self.random.choice(FILES)
        beside = past.edit(past.begin("Try something"), file)
        self.commit([file])
        if self.random.random() < 0.3:
            past.git("stash", "--quiet", "--include-untracked")
        else:
            subject = f"Change number {len(self.truth)} of the shop"
            past.commit_in(beside, subject)
            self.truth[subject] = {beside.session}

    def teammate(self) -> None:
        past, subject = self.past, f"A teammate's change number {len(self.truth)}"
        past.wait()
        file = past.path / self.random.choice(FILES)
        past.write(file, (file.read_text() if file.exists() else "") + f"# {subject}\n")
        past.git("add", "--all")
        past.git("commit", "--message", subject, "--author=Other <other@example.com>")
        self.truth[subject] = set()

    def finish(self, branch: Branch) -> None:
        past, name, title = self.past, branch.name, f"Feature {branch.name} (#{branch.number})"
        if branch.last and self.random.random() < 0.6:
            address = f"https://example.com/org/shop/pull/{branch.number}"
            past.act(branch.last, lambda: branch.last.bash("gh pr create --fill", address))
        if branch.fate == "merge":
            past.merge(name, self.random.choice(MERGES).format(name=name, number=branch.number))
        elif branch.fate == "merge, own words":
            past.merge(name, "Bring the feature in")
        elif branch.fate.startswith("squash"):
            listed = "".join(f"\n\n* {subject}" for subject in branch.subjects)
            past.squash(name, title + listed * (branch.fate == "squash, list"))
            self.truth[title] = branch.sessions
        elif branch.fate == "rebase":
            past.rebase(name)
        elif branch.fate == "one picked":
            self.work_on(branch)
            past.git("cherry-pick", f"{name}~{len(branch.subjects) - 1}")
        elif branch.fate == "name used by another":
            past.git("switch", "--quiet", "--force-create", name)
            self.teammate()
            past.git("switch", "--quiet", "main")
            past.merge(name, f"Merge pull request #{branch.number + 1000} from fork/{name}")

    def build(self, count: int) -> list[Branch]:
        """Up to three branches are open at once."""
        chance, done, active = self.random, [], []
        while len(done) < count:
            if len(active) < 3 and len(done) + len(active) < count:
                number = len(done) + len(active) + 1
                fate = chance.choice(LANDINGS if chance.random() < 0.75 else DROPPINGS)
                active.append(Branch(f"feat/part-{number}", number, fate))
            branch = chance.choice(active)
            self.work_on(branch)
            if chance.random() < 0.5:
                self.finish(branch)
                active.remove(branch)
                done.append(branch)
            if chance.random() < 0.3:
                chance.choice([self.work_on_main, self.teammate])()
        return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--branches", type=int, default=60)
    options = parser.parse_args()
    with harness.scratch_home() as folder:
        builder = Builder(folder / "shop", options.seed)
        branches = builder.build(options.branches)
        kept = [
            b.name for b in branches if b.fate == "still open" or builder.random.random() < 0.15
        ]
        repo = builder.past.cloned_afresh(keep=kept)
        repo.run("index")
        states = {item["name"]: item["state"] for item in repo.json("thread", "list")["items"]}
        total = Counter(branch.fate for branch in branches)
        landed = Counter(branch.fate for branch in branches if states[branch.name] == "landed")
        for fate in sorted(total):
            print(f"{fate}: {landed[fate]} of {total[fate]} landed")
        for title, fates in (("Merged", set(LANDINGS)), ("Unmerged", DROPPINGS)):
            print(
                f"{title}: {sum(landed[f] for f in fates)} of {sum(total[f] for f in fates)} landed"
            )
        results = Counter()
        for line in repo.git("log", "--no-merges", "--format=%H %s").splitlines():
            commit, _, subject = line.partition(" ")
            named = {session["id"] for session in repo.json("show", commit)["sessions"]}
            true = builder.truth.get(subject, set())
            results["exact" if named == true else "too few" if named < true else "a wrong one"] += 1
        print(f"Of {results.total()} commits: {dict(results.most_common())}")


if __name__ == "__main__":
    main()
