import pytest

from tests.support.claude import Claude
from tests.support.world import faults


@pytest.fixture
def claude(claude_executable, repo, monkeypatch):
    """The real client, set up as a user would have it, with catch-up running by itself."""
    repo.run("setup", "--yes")
    monkeypatch.delenv("HINDMARK_BACKGROUND")
    yield Claude(claude_executable)
    repo.wait_for_catch_up()
    assert faults() == []
