"""The bank, in the real Claude Code."""

import pytest

from tests.support.claude import call, say

pytestmark = pytest.mark.slow


def test_the_skills_set_up_a_bank_whose_lesson_the_model_then_hears_once(claude, repo):
    state = "## In progress\n- Refunds\n## Blockers\n- No sandbox keys\n"
    first = claude.run(
        repo,
        "initialise memory bank",
        [
            call("Skill", skill="hindmark-bank-init"),
            call("Bash", command="hindmark bank init"),
            call("mcp__hindmark__remember", text="Pin the base image", kind="lesson"),
            call("Skill", skill="hindmark-bank-update"),
            say("Done."),
        ],
        "--allowedTools=Skill",
    )
    assert '"update memory bank"' in first.context(0)
    assert "Run `hindmark bank init`" in first.context(1)
    assert "Questions that remain" in first.context(2)
    assert "hindmark bank update --verify" in first.context(4)
    repo.wait_for_catch_up()
    repo.write("memory-bank/active-context.md", state)

    second = claude.run(repo, "Should we pin the base image?", [say("Yes.")])

    assert second.context().count("Pin the base image") == 1
    assert "Blockers: No sandbox keys" in second.told()[0]
