"""Recall at the prompt, in the real Claude Code."""

import pytest

from tests.support.claude import call, say
from tests.support.recall import offered, skills_in, user_skills, write_past, write_skill

pytestmark = pytest.mark.slow


def test_a_past_session_and_a_skill_reach_the_model_and_thanks_add_nothing(claude, repo):
    write_past(repo)
    write_skill(user_skills(), "jwt-refresh", "Debug the refresh of JWT tokens")
    repo.run("config", "set", "briefing.enabled", "false")
    repo.run("index")
    script = [call("mcp__hindmark__recall", query="Swiss francs"), say("With a mutex.")]

    run = claude.run(repo, "How did we fix the JWT token refresh 9 days ago?", script)

    (hint,) = run.told(0)
    assert offered(hint) == ["token"] and "with a mutex" in hint
    assert skills_in(hint) == ["jwt-refresh"]
    assert offered(run.told(1)[-1]) == ["invoice"]
    assert [item["text"] for item in repo.json("explain")["items"]] == [hint]
    assert claude.run(repo, "Looks good, thanks", [say("Good.")]).told() == []
