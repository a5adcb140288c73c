import pytest


@pytest.fixture
def bank(repo):
    """A repository with a committed three-file bank that has opted in, and imports nothing."""
    repo.commit(
        "Add the bank",
        {
            "CLAUDE.md": "# Rules\n\n- Format with ruff.\n",
            "PROGRESS.md": "# Progress\n",
            "LESSONS.md": "# Lessons\n\n- Seed the database only after the migrations have run.\n",
        },
    )
    repo.run("config", "set", "bank.write_lessons", "true", "--scope", "local")
    return repo
