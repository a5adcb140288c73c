"""Random git operations, against a simple model of which branch's history holds which decision."""

import os
import random
import subprocess
from dataclasses import dataclass, field

import pytest

from tests.support.forge import code
from tests.support.world import OUTER_ENVIRONMENT, faults

SEEDS = range(int(OUTER_ENVIRONMENT.get("HISTORIES", "8")))


@dataclass
class Line:
    parent: "Line | None" = None
    sees: set = field(default_factory=set)
    children: int = 0
    is_shared: bool = False  # with a branch other than its parent, so never to be rewritten

    @property
    def is_private(self):
        return not (self.children or self.is_shared)

    def take(self, other):
        self.sees |= other.sees


class World:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.lines, self.on, self.count, self.all = {"main": Line()}, "main", 0, set()
        self.story = []

    def git(self, *arguments):
        self.story.append("git " + " ".join(arguments))
        # Times move on as they do for people; git breaks ties within a second arbitrarily.
        self.count += 1
        moment = f"{1_700_000_000 + self.count * 5} +0000"
        environment = os.environ | {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        done = subprocess.run(
            ["git", *arguments], cwd=self.repo.path, env=environment, capture_output=True
        )
        assert done.returncode == 0, (done.stderr, self.story)

    @property
    def here(self):
        return self.lines[self.on]

    def name_of(self, line):
        return next(name for name, other in self.lines.items() if other is line)

    def free_name(self):
        return self.random.choice([name for name in "abcdefgh" if name not in self.lines] or [None])

    def switch(self, name=None):
        self.on = name or self.random.choice(list(self.lines))
        self.git("switch", self.on)

    def commit(self):
        self.repo.write(f"file_{self.count}.py", code(f"value{self.count}"))
        self.git("add", ".")
        self.git("commit", "--message", f"Change number {self.count} of the shop")

    def decide(self):
        """Followed by a commit, so that git's history says who has it."""
        text = f"Decision {len(self.all)}"
        self.story.append(f"remember {text}")
        self.repo.remember(text, "--kind", "decision")
        for group in (self.here.sees, self.all):
            group.add(text)
        self.commit()

    def cut(self):
        if name := self.free_name():
            self.git("switch", "--create", name)
            self.lines[name] = Line(self.here)
            self.lines[name].take(self.here)
            self.here.children += 1
            self.on = name
            self.decide()

    def rename(self):
        old, new = self.random.choice(list(self.lines)), self.free_name()
        if new and old != "main":
            self.git("branch", "--move", old, new)
            self.lines[new] = self.lines.pop(old)
            self.on = new if self.on == old else self.on

    def update(self):
        if self.here.parent:
            may_rewrite = self.here.is_private and self.random.random() < 0.5
            way = ["rebase"] if may_rewrite else ["merge", "--no-edit"]
            self.git(*way, self.name_of(self.here.parent))
            self.here.take(self.here.parent)

    def borrow(self):
        """Merge any other branch: a sibling, a cousin, or one further up or down the stack."""
        name = self.random.choice(list(self.lines))
        if self.on not in (name, "main"):
            self.git("merge", "--no-edit", name)
            self.here.take(self.lines[name])
            self.here.is_shared = self.lines[name].is_shared = True

    def amend(self):
        if self.here.parent and self.here.is_private:
            self.commit()
            self.repo.write(f"file_{self.count}.py", code(f"value{self.count}"))
            self.git("add", ".")
            self.git("commit", "--amend", "--no-edit")

    def leaf(self):
        leaves = [name for name, line in self.lines.items() if line.parent and not line.children]
        return self.random.choice(leaves) if leaves else None

    def land(self):
        if name := self.leaf():
            line = self.lines[name]
            way = self.random.choice(["--no-ff", "--ff", *["--squash", "rebase"] * line.is_private])
            if way == "rebase":
                self.git("rebase", self.name_of(line.parent), name)
            self.switch(self.name_of(line.parent))
            self.git("merge", "--no-edit", "--ff" if way == "rebase" else way, name)
            if way == "--squash":
                self.git("commit", "--message", "Land it")
            line.parent.take(line)
            self.delete(name)

    def delete(self, name=None):
        if name := name or self.leaf():
            if self.on == name:
                self.switch("main")
            self.git("branch", "-D", name)
            self.lines.pop(name).parent.children -= 1

    def pack(self):
        self.git("pack-refs", "--all")

    def check(self, name=None):
        name = name or self.on
        self.story.append(f"check {name}")
        seen = set(self.repo.texts("--thread", name))
        assert seen == self.lines[name].sees, "\n".join(self.story)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_no_memory_is_lost_and_none_leaks(repo, seed):
    world = World(repo, seed)
    weights = {"cut": 4, "decide": 3, "commit": 2, "switch": 4, "update": 3, "land": 3}
    weights |= {"rename": 2, "delete": 1, "pack": 1, "check": 2, "borrow": 2, "amend": 1}
    for operation in world.random.choices(list(weights), list(weights.values()), k=40):
        getattr(world, operation)()
    for name in world.lines:
        world.check(name)
    assert set(repo.texts("--all")) == world.all
    assert faults() == []
