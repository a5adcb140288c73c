import time

import pytest

from tests.support.recall import write_past
from tests.support.world import Repo


@pytest.fixture(autouse=True)
def zone(home):
    """Sets the user's time zone, which starts as UTC."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()


@pytest.fixture
def shop(repo):
    """A project with a few past sessions, indexed."""
    repo.transcripts = write_past(repo)
    repo.run("index")
    return repo


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "depot")
