"""Each guard, in the real Claude Code."""

import json

import pytest

from tests.support.claude import call, say
from tests.support.scripted_model import HOUSEKEEPING

pytestmark = pytest.mark.slow

TEST = """import unittest, cart

class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.TOTAL, 3)
"""


def write(repo, name, content):
    return call("Write", file_path=str(repo.path / name), content=content)


def test_secret_files_are_left_as_they_were(claude, repo):
    secret = repo.write(".env", "GREETING=kept\n")
    repo.run("config", "set", "guards.secrets.reads", "true")
    turns = [
        write(repo, ".env.local", "A=1"),
        call("Bash", command="echo A=1 > .env"),
        call("Read", file_path=str(secret)),
        call("Bash", command="hindmark guard off secrets"),
        call("Bash", command="rm .env"),
        write(repo, ".env.example", "A="),
        say("Done."),
    ]
    heard = claude.run(repo, "Set A", turns).context(-1)

    assert heard.count("secrets guard denied this") == 4 and "GREETING" not in heard
    assert secret.read_text() == "GREETING=kept\n"
    assert sorted(path.name for path in repo.path.glob(".env*")) == [".env", ".env.example"]


def test_failures_come_back_once_after_a_batch(claude, repo, home):
    repo.run("guard", "on", "tests", "--command", "echo >> ~/runs && python -m unittest")
    turns = [
        write(repo, "cart.py", "TOTAL = 2") + write(repo, "test_cart.py", TEST),
        write(repo, "tax.py", "RATE = 2"),
        write(repo, "cart.py", "TOTAL = 3"),
        say("Done."),
    ]
    run = claude.run(repo, "Add up the cart", turns)

    (failure,) = run.told(1)
    assert "test_total" in failure and "2 != 3" in failure
    assert run.told(2) == [failure]
    assert "passes again" in run.told(3)[1]
    assert (home / "runs").read_text() == "\n" * 3


def test_the_state_file_is_asked_for_once_and_only_with_a_person_there(claude, repo, home):
    repo.write("PROGRESS.md")
    repo.run("guard", "on", "state")
    unattended = claude.run(repo, "Add up the cart", [write(repo, "a.py", "A = 1"), say("Done.")])
    assert unattended.out.strip() == "Done."

    settings = home / ".claude/settings.json"
    # The pause leaves time for a third request, if the guard were to ask again.
    ending = "grep -q 'Nothing to add' && { (sleep 1.5; touch ~/ended) >/dev/null 2>&1 & }; true"
    hooks = json.loads(settings.read_text())
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": ending}]})
    settings.write_text(json.dumps(hooks))
    turns = [write(repo, "b.py", "B = 1"), say("Done."), write(repo, "c.py", "C = 1")]
    command = claude.on_terminal(repo, until=home / "ended")
    run = claude.run(repo, "Add up the cart", [*turns, say("Nothing to add.")], command=command)

    assert "changed b.py, but not PROGRESS.md" in run.context(2)
    assert not any("changed c.py" in json.dumps(request) for request in run.requests)


@pytest.mark.parametrize(("options", "compacts"), [([], True), (["--no-compact"], False)])
def test_no_compact_stops_auto_compaction(claude, repo, options, compacts):
    repo.run("setup", "--yes", *options)
    nearly_full = [call("Bash", command="true")[0] | {"input_tokens": 975_000}]
    turns = [call("Bash", command="pwd"), call("Bash", command="ls"), nearly_full, say("Done.")]
    run = claude.run(repo, "Look around", turns)
    assert any(request["lane"] == HOUSEKEEPING for request in run.requests) == compacts
