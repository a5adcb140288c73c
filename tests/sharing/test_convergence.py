"""Any order of work, and any number of clones at once, ends in one state."""

import random
import subprocess
import sys

import pytest

from tests.support.team import MEMORY, holders, lesson

pytestmark = pytest.mark.slow

# Forked once all is imported, which is quicker than sixteen starts and makes the race closer.
_PUSH_IN_EACH = """
import os, sys
from hindmark.cli import main, share
for folder in sys.argv[1:]:
    if not os.fork():
        os.chdir(folder)
        sys.exit(main.run(["push"]))
sys.exit(any([os.wait()[1] for _ in sys.argv[1:]]))
"""


def test_sixteen_clones_that_push_at_once_all_converge(team):
    clones = [team.clone(f"clone{number}") for number in range(16)]
    for number, clone in enumerate(clones):
        lesson(clone, f"Lesson {number}")
    command = [sys.executable, "-c", _PUSH_IN_EACH, *(clone.path for clone in clones)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, "Pushed to origin: 1 memory\n" * 16), done.stderr
    for clone in clones:
        clone.run("pull")
        assert clone.texts() == [f"Lesson {number}" for number in reversed(range(16))]
    assert len(team.lines()) == 16
    assert team.remote.git("rev-list", "--count", "--no-merges", MEMORY) == "16"


@pytest.mark.parametrize("seed", range(2))
def test_any_order_of_remember_forget_purge_and_sync_converges(team, seed):
    chance = random.Random(seed)
    clones = [team.clone(name) for name in ("ann", "bob", "cara")]
    words, forgotten, purged = {}, set(), set()
    actions = ["remember"] * 4 + ["sync"] * 4 + ["forget", "purge"] * 2 + ["push", "pull", "lose"]
    for number in range(30):
        clone, action = chance.choice(clones), chance.choice(actions)
        if action == "remember":
            words[lesson(clone, f"Fact q{number}z")] = f"Fact q{number}z"
        elif action == "lose":
            team.remote.git("update-ref", "-d", MEMORY)
        elif action not in ("forget", "purge"):
            clone.run(action)
        elif known := [item["id"] for item in clone.json("list", "--all")["items"]]:
            memory = chance.choice(sorted(known, key=words.get))
            clone.run(action, memory, *["--yes"] * (action == "purge"))
            (purged if action == "purge" else forgotten).add(memory)
    for clone in (*clones, *clones[:-1]):
        clone.run("sync")

    assert purged and words.keys() - purged
    expected = sorted(words[memory] for memory in words.keys() - forgotten - purged)
    for clone in (*clones, fresh := team.clone("fresh")):
        assert "Nothing to push" in clone.run("sync")
        assert sorted(clone.texts()) == expected
    for memory in purged:
        assert words[memory].encode() not in team.history()
        assert holders(words[memory], *(clone.store for clone in (*clones, fresh))) == []
