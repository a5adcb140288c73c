"""Work must not grow with the store. It is counted in SQLite's instructions, which never waver."""

import random
import uuid

import pytest

from hindmark.memory import changes, threads
from hindmark.store import database
from tests.support.transcript import Transcript
from tests.support.world import run_hook_here

EVENTS = {
    "SessionStart": {"source": "startup"},
    "UserPromptSubmit": {"prompt": "Add a token check to the refresh endpoint"},
    "PostToolUse": {"tool_name": "Edit", "tool_input": {"file_path": "auth.py"}},
    "Stop": {"last_assistant_message": "Added the check."},
}


def grow(repo, numbers):
    rng = random.Random(numbers[0])
    with repo.workspace() as workspace, workspace.journal.transaction():
        trunk = threads.current(workspace)
        side = threads.create(workspace, {"type": "side", "name": f"idea {numbers[0]}"})
        for number in numbers:
            kind = ("rejection", "lesson", "decision")[number % 3]
            words = " ".join("".join(rng.choices("bdgkmaeiou", k=7)) for _ in range(4))
            statement = changes.Statement(f"{words} in cart.py", kind)
            changes.remember(workspace, side if number % 2 else trunk, statement)
    for number in numbers[::10]:
        Transcript(repo.path, f"s{number}").prompt(f"Round total {number}").edit("cart.py")
    repo.run("index")
    repo.run("index")


def instructions(work, monkeypatch):
    counted, connect = [], database._connect

    def counting(*arguments):
        connection = connect(*arguments)
        connection.set_progress_handler(lambda: counted.append(1), 1)
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(database, "_connect", counting)
        work()
    return len(counted)


@pytest.mark.slow
def test_a_hook_or_an_idle_catch_up_at_most_counts_the_memories_in_an_index(repo, monkeypatch):
    def hook(event):
        name = str(uuid.uuid4())
        common = {"hook_event_name": event, "session_id": name, "tool_use_id": name}
        return lambda: run_hook_here(common | {"cwd": str(repo.path)} | EVENTS[event])

    def costs():
        works = {"index": lambda: repo.run("index")} | {event: hook(event) for event in EVENTS}
        return {name: instructions(work, monkeypatch) for name, work in works.items()}

    repo.commit("Add the cart", {"cart.py": "PRICES = {}\n", "auth.py": ""})
    grow(repo, range(150))
    small = costs()
    grow(repo, range(150, 450))

    for_each_memory = {name: (cost - small[name]) / 300 for name, cost in costs().items()}
    assert all(small.values())
    assert max(for_each_memory.values()) < 20, for_each_memory  # reading one takes far more


def test_what_was_worked_out_about_a_memory_goes_with_it(repo):
    repo.commit("Add the cart", {"cart.py": "PRICES = {}\n"})
    grow(repo, range(1))
    tables = ("cues", "dead_ends", "found_anchors", "checks")

    def filled(journal):
        return [table for table in tables if journal.value(f"SELECT 1 FROM {table}")]

    with repo.workspace() as workspace, workspace.journal.transaction():
        assert filled(workspace.journal) == list(tables)
        workspace.journal.run("DELETE FROM memories")  # as when an entry leaves its file
    repo.run("index")
    with repo.workspace() as workspace:
        assert filled(workspace.journal) == []
