"""Hints at a file and at a dead end, in the real Claude Code."""

import pytest

from tests.support.claude import call, say

pytestmark = pytest.mark.slow


def test_hints_reach_the_model_at_the_file_and_at_the_dead_end(claude, repo):
    repo.commit("Add tax", {"tax.py": "def round_half(amount):\n    return round(amount)\n"})
    repo.run("config", "set", "briefing.depth", "0")
    repo.remember("Banks want round_half to go to even", "--kind", "lesson")
    for rejected, why in (
        ("Redis for session storage", "one more service to run"),
        ("biscuit tokens", "the client library is unmaintained"),
    ):
        repo.remember(rejected, "--kind", "rejection", "--why", why)
    script = [
        call("Read", file_path=str(repo.path / "tax.py")),
        call("Bash", command="false && npm install biscuit-auth"),
        call("Bash", command="cat tax.py"),
        say("Done."),
    ]

    run = claude.run(repo, "What if we kept the sessions in Redis?", script)

    assert [len(run.told(request)) for request in range(4)] == [1, 2, 3, 3]
    at_prompt, at_file, at_command = run.told(3)
    assert "rejected: Redis for session storage, because one more service to run" in at_prompt
    assert "Lesson, on tax.py: Banks want round_half to go to even" in at_file
    assert "rejected: biscuit tokens, because the client library is unmaintained" in at_command


def test_a_memory_is_not_made_stale_by_the_rest_of_its_turn(claude, repo):
    repo.commit("Add tax", {"tax.py": "def round_half(amount):\n    return round(amount)\n"})
    script = [
        call("mcp__hindmark__remember", text="round_half keeps cents", kind="decision"),
        call("Bash", command="printf 'def round_half(a):\\n    return round(a, 2)\\n' > tax.py"),
        say("Done."),
    ]
    claude.run(repo, "Keep the cents when rounding", script)
    repo.wait_for_catch_up()
    assert repo.texts("--stale") == []

    repo.write("tax.py", "def round_half(a):\n    return a\n")
    (briefing,) = claude.run(repo, "hello", [say("Hello.")]).told()
    assert "round_half keeps cents" in briefing and "may be stale" in briefing
